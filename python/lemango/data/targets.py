"""Classes, regression targets and folds."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from sklearn.utils.class_weight import compute_class_weight

Task = Literal["classification", "regression"]


def check_targets(y: Any, n_graphs: int) -> np.ndarray:
    """Return an entry or a row per graph, none of them missing."""
    if y is None:
        raise ValueError("y is None, but there must be a target for each graph")
    targets = np.asarray(y)
    if targets.ndim not in (1, 2) or len(targets) != n_graphs or not targets.size:
        raise ValueError(
            f"y must have a target for each of the {n_graphs} graphs, but has shape {targets.shape}"
        )
    if targets.dtype == object:
        values = targets.ravel().tolist()
        for i, value in enumerate(values):
            if not isinstance(value, str | int | float | np.number | np.bool_) or value != value:
                raise ValueError(f"y of graph {i * n_graphs // len(values)} is {value!r}; drop or fill it")
        if len({isinstance(value, str) for value in values}) > 1:
            raise ValueError("y mixes strings and numbers")
        targets = np.array(values).reshape(targets.shape)
    if targets.dtype.kind == "f" and not np.isfinite(targets).all():
        raise ValueError(
            f"y of graph {np.argwhere(~np.isfinite(targets))[0, 0]} is not finite; drop or fill it"
        )
    return targets


def _continuous(y: np.ndarray) -> bool:
    return y.dtype.kind == "f" and bool((y != np.round(y)).any())


def guess_task(y: np.ndarray, task: Task | None) -> Task:
    """Return the task that was asked for, or else the one that the targets imply."""
    if task is not None:
        if task not in ("classification", "regression"):
            raise ValueError(f'task must be "classification" or "regression", not {task!r}')
        return task
    if y.dtype.kind not in "iuf":
        return "classification"
    if _continuous(y) or y.size > len(y):
        return "regression"
    occurrences = np.unique(y, return_counts=True)[1]
    if 2 * np.count_nonzero(occurrences == 1) > len(occurrences):
        raise ValueError(
            'most values of y are whole numbers that occur once; say task="regression" or task="classification"'
        )
    return "classification"


def encode_classes(y: np.ndarray, fractions: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct classes, and each graph's number among them."""
    if y.size > len(y):
        raise ValueError(f"y must have one class per graph, but has shape {y.shape}")
    if _continuous(y) and not fractions:
        raise ValueError("y is continuous; use KernelRidge or KGNNRegressor")
    classes, numbers = np.unique(y.ravel(), return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"y must have at least two classes, but has only {classes.tolist()}")
    return classes, numbers.astype(np.int32)


def class_weights(class_weight: Any, classes: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Return a weight per class from ``None``, ``"balanced"`` or a dict."""
    if isinstance(class_weight, dict):
        if unknown := set(class_weight) - set(classes.tolist()):
            raise ValueError(f"class_weight names {unknown}, but the classes are {classes.tolist()}")
        return np.array([class_weight.get(c, 1) for c in classes.tolist()], dtype=float)
    return compute_class_weight(class_weight, classes=np.arange(len(classes)), y=numbers).astype(float)


def real_targets(y: np.ndarray) -> np.ndarray:
    """Return regression targets as a row per graph."""
    if y.dtype.kind not in "biuf":
        raise ValueError(f"y must be numbers for regression, not {y.ravel()[0].item()!r}")
    return y.astype(float).reshape(len(y), -1)


def deal_folds(strata: np.ndarray, n_folds: int, random: np.random.Generator) -> np.ndarray:
    """Give each item a fold at random, with every stratum spread evenly, however small."""
    order = random.permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    folds = np.empty(len(strata), np.int32)
    folds[order] = np.arange(len(strata)) % n_folds
    return folds
