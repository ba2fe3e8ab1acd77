"""Networks as members. They cost too much to hold out graph by graph, so each holds out a fold."""

from __future__ import annotations

import time
from typing import Any

import numpy as np
from sklearn.base import clone

from lemango.automatic.effort import Effort
from lemango.automatic.problem import Problem, Trained
from lemango.data.folds import Split
from lemango.networks import KGNNRegressor

_LEAST_GRAPHS = 200
_LEAST_FOR_GEOMETRY = 2000
"""Below this a network seldom gains on kernels, unless the effort is the highest."""


def wants_network(n_graphs: int, cutoff: float, effort: Effort) -> bool:
    """Return whether a network is likely to earn its time."""
    if effort.tier == 2:
        return n_graphs >= _LEAST_GRAPHS
    return effort.tier == 1 and (n_graphs > effort.exact or (cutoff > 0 and n_graphs >= _LEAST_FOR_GEOMETRY))


def train_network(
    problem: Problem, split: Split, cutoff: float, folds: list[np.ndarray], effort: Effort
) -> Trained | None:
    """Train a network without each of the folds, which are masks of the training rows. The member is their mean."""
    began, (train, test) = time.perf_counter(), split
    epochs = int(np.clip(300_000 / len(train), 20, 100)) * (2 if effort.tier == 2 and len(folds) == 1 else 1)
    model: Any = KGNNRegressor(
        (1,), epochs, n_layers=4, learning_rate=0.003, cosine_decay=True, random_state=problem.seed
    )
    model.set_params(validation_fraction=0.05, loss="squared" if problem.classifies else "absolute")
    held_out, fitted = np.full((len(train), problem.targets.shape[1]), np.nan), []
    for number, held in enumerate(folds):
        rows = train[~held]
        if np.isnan(problem.targets[rows]).all(axis=0).any():
            return None
        network = clone(model).set_params(
            random_state=problem.seed + number, n_jobs=problem.threads, progress=False
        )
        groups = None if problem.groups is None else problem.groups[rows]
        fitted.append(
            network.fit(problem.view(cutoff, rows), problem.targets[rows], problem.weights[rows], groups)
        )
        held_out[held] = network._compute(problem.view(cutoff, train[held]), "values")[0]
    tested = np.mean(
        [network._compute(problem.view(cutoff, test), "values")[0] for network in fitted], axis=0
    )
    name = f"network, within {cutoff:g}" if cutoff else "network"
    return Trained(name, model, cutoff, held_out, tested, time.perf_counter() - began, lambda: fitted)
