"""Folds that spread each stratum evenly and keep each group together, dealt by Go's package ``fold``."""

from __future__ import annotations

from typing import Any

import numpy as np

from lemango.core import native

Split = tuple[np.ndarray, np.ndarray]
"""The indices of the graphs that train, and of those that are tested."""


def _numbered(values: np.ndarray) -> np.ndarray:
    """Return a number for each entry, or for each row, that is the same for equal ones."""
    if values.ndim == 2:
        return np.unique(values, axis=0, return_inverse=True)[1].ravel().astype(np.int32)
    return np.unique(values, return_inverse=True)[1].astype(np.int32)


def _request(strata: np.ndarray, groups: np.ndarray | None, seed: int) -> dict[str, Any]:
    return {
        "strata": _numbered(strata),
        "groups": None if groups is None else _numbered(groups),
        "seed": seed % 2**64,
    }


def deal_folds(strata: np.ndarray, n_folds: int, seed: int, groups: np.ndarray | None = None) -> np.ndarray:
    """Give each graph a fold. With fewer groups than folds, the last folds stay empty.

    ``strata`` has each graph's class, or its row of classes for several tasks; give zeros for regression.
    """
    return native.call("deal_folds", folds=int(n_folds), **_request(strata, groups, seed))


def check_groups_differ(groups: np.ndarray | None) -> None:
    """Refuse training graphs of which none can be held out."""
    if groups is not None and (groups == groups[0]).all():
        raise ValueError(
            "the graphs that train are all of one group, so none can be held out; give finer groups"
        )


def inner_folds(strata: np.ndarray, n_folds: int, seed: int, groups: np.ndarray | None) -> np.ndarray:
    """Return ``deal_folds`` for a choice, which needs two groups at least."""
    check_groups_differ(groups)
    return deal_folds(strata, n_folds, seed, groups)


def hold_out(strata: np.ndarray, fraction: float, seed: int, groups: np.ndarray | None = None) -> np.ndarray:
    """Return a mask of about this fraction of the graphs, which leaves every stratum a graph to train on."""
    return native.call("hold_out", fraction=float(fraction), **_request(strata, groups, seed))


def splits(folds: np.ndarray) -> list[Split]:
    """Return a split for each fold that has graphs, in which that fold is tested."""
    return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)]
