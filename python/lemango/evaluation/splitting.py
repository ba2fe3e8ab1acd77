"""The outer folds of an evaluation: dealt at random, or the user's own."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from lemango.data.examples import Examples
from lemango.data.folds import Split, deal_folds, splits
from lemango.data.graphs import Graphs


def dealt_splits(
    strata: np.ndarray, groups: np.ndarray | None, n_repeats: int, n_folds: int, seed: int
) -> list[list[Split]]:
    """Return the folds of each repetition."""
    if len(strata) < n_folds:
        raise ValueError(f"there are {len(strata)} graphs for {n_folds} folds; lower n_folds")
    if groups is not None and len(np.unique(groups)) < n_folds:
        raise ValueError(f"there are {len(np.unique(groups))} groups for {n_folds} folds; lower n_folds")
    seeds = np.random.default_rng(seed).integers(2**63, size=n_repeats).tolist()
    return [splits(deal_folds(strata, n_folds, drawn, groups)) for drawn in seeds]


def given_splits(cv: Any, graphs: Graphs, data: Examples) -> list[Split]:
    """Return the folds of a splitter or a list, which index all ``graphs``, as indices into ``data``."""
    places = np.full(len(graphs), -1)
    places[data.rows] = np.arange(len(data.rows))
    if hasattr(cv, "split") and not isinstance(cv, str):
        filled = np.maximum(places, 0)  # a graph that is left out borrows the first one's target and group
        cv = cv.split(graphs, data.y[filled], None if data.groups is None else data.groups[filled])
    if isinstance(cv, str) or not isinstance(cv, Iterable):
        raise ValueError(f"cv must be a scikit-learn splitter or a list of (train, test) indices, not {cv!r}")
    folds = []
    for number, pair in enumerate(cv):
        if not hasattr(pair, "__len__") or len(pair) != 2:
            raise ValueError(f"fold {number} of cv must be a pair (train, test) of indices")
        train, test = (places[_indices(part, len(graphs), number)] for part in pair)
        train, test = train[train >= 0], test[test >= 0]
        if not len(train) or not len(test):
            raise ValueError(f"fold {number} of cv has no graph to {'test' if len(train) else 'train on'}")
        both = np.intersect1d(train, test)
        if len(both):
            raise ValueError(f"fold {number} of cv both trains on graph {data.rows[both[0]]} and tests it")
        folds.append((train, test))
    if not folds:
        raise ValueError("cv has no folds; if it is a generator, it may have been used up")
    return folds


def _indices(given: Any, n_graphs: int, number: int) -> np.ndarray:
    indices = np.asarray(given)
    if indices.dtype == bool and indices.shape == (n_graphs,):
        return np.flatnonzero(indices)
    whole = indices.dtype.kind in "iu" or not indices.size
    if indices.ndim != 1 or not whole or ((indices < 0) | (indices >= n_graphs)).any():
        raise ValueError(
            f"fold {number} of cv must hold indices from 0 to {n_graphs - 1}, or a mask of {n_graphs}"
        )
    return indices.astype(int)
