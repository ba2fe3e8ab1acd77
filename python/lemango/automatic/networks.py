"""Networks as members. They cost too much to hold out graph by graph, so each holds out a fold."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import clone

from lemango.automatic.effort import Effort
from lemango.automatic.problem import Problem, Trained
from lemango.data.folds import Split
from lemango.networks import KGNNRegressor

_LEAST_GRAPHS = 200
_LEAST_FOR_GEOMETRY = 2000
_MOST_VERTICES = 200
"""On average, for a network whose only reason is that the task is a regression."""
_SMALL_STEPS = 4e6
"""Vertices times epochs, for each of the small networks."""


def _is_small(train: np.ndarray, cutoff: float, effort: Effort) -> bool:
    """Return whether kernels are likely to do most of the work, so that a network must be cheap."""
    return (
        effort.tier < 2 and len(train) <= effort.exact and not (cutoff and len(train) >= _LEAST_FOR_GEOMETRY)
    )


def n_networks(problem: Problem, train: np.ndarray, cutoff: float, effort: Effort) -> int:
    """Return how many networks are likely to earn their time."""
    if effort.tier == 0 or len(train) < _LEAST_GRAPHS:
        return 0
    if _is_small(train, cutoff, effort):  # they seldom gain on kernels for classes
        return 0 if problem.classifies or problem.graphs.n_nodes[train].mean() > _MOST_VERTICES else 3
    return 5 if effort.tier == 2 and len(train) <= effort.exact else 1


def _network(problem: Problem, train: np.ndarray, cutoff: float, effort: Effort) -> Any:
    model = KGNNRegressor((1,), cosine_decay=True, validation_fraction=0.05, random_state=problem.seed)
    if _is_small(train, cutoff, effort):
        epochs = int(np.clip(_SMALL_STEPS / max(1, problem.graphs.n_nodes[train].sum()), 15, 40))
        return model.set_params(epochs=epochs, n_layers=3, learning_rate=0.005, loss="squared")
    epochs = int(np.clip(300_000 / len(train), 20, 100)) * (
        2 if effort.tier == 2 and len(train) > effort.exact else 1
    )
    return model.set_params(
        epochs=epochs, n_layers=4, learning_rate=0.003, loss="squared" if problem.classifies else "absolute"
    )


def train_networks(
    problem: Problem, split: Split, cutoff: float, folds: list[np.ndarray], effort: Effort
) -> Iterator[Trained]:
    """Train a network without each of the folds, which are masks of the training rows, and yield their mean so far."""
    began, (train, test) = time.perf_counter(), split
    model, name = (
        _network(problem, train, cutoff, effort),
        f"network, within {cutoff:g}" if cutoff else "network",
    )
    held_out, fitted, tested = np.full((len(train), problem.targets.shape[1]), np.nan), [], []
    for number, held in enumerate(folds):
        rows = train[~held]
        if np.isnan(problem.targets[rows]).all(axis=0).any():
            continue
        network = clone(model).set_params(
            random_state=problem.seed + number, n_jobs=problem.threads, progress=False
        )
        groups = None if problem.groups is None else problem.groups[rows]
        fitted.append(
            network.fit(problem.view(cutoff, rows), problem.targets[rows], problem.weights[rows], groups)
        )
        held_out[held] = network._compute(problem.view(cutoff, train[held]), "values")[0]
        tested.append(network._compute(problem.view(cutoff, test), "values")[0])
        seconds = time.perf_counter() - began
        yield Trained(name, model, cutoff, held_out, np.mean(tested, axis=0), seconds, fitted.copy)
