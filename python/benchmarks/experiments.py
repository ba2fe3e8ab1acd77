"""The experiment behind each cell of the thesis's tables."""

from __future__ import annotations

import resource
import time
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from measure import dataset
from published import TABLES, Row, Table
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

import lemango as lm
from lemango.kernels import Kernel

Facts = dict[str, Any]


class Budget(NamedTuple):
    """The most repetitions of a kernel's evaluation, folds of a model's, and epochs on QM9."""

    repeats: int
    folds: int
    epochs: int


@dataclass(frozen=True)
class Cell:
    """One experiment. Tables that ask for the same one share it."""

    kind: str
    data: str
    estimator: Any
    grid: dict[str, Any]
    cutoff: float | None = None

    @property
    def name(self) -> str:
        """What its result is kept under."""
        return " ".join(f"{self.kind} {self.data} {self.estimator!r} {self.grid or ''}".split())

    def work(self) -> float:
        """Return a rough number of seconds, by which cells are ordered."""
        n = dataset(self.data)[0].n_nodes.astype(float)
        if hasattr(self.estimator, "epochs"):
            order = min(2, max(getattr(self.estimator, "orders", [1])))
            return 1e-5 * (1 if self.estimator.head_only else 15) * (n**order).sum()
        tuples = (n ** (1 if hasattr(self.estimator, "n_samples") else getattr(self.estimator, "k", 1))).sum()
        return 1e-7 * tuples + (self.kind != "time") * (1 + 4 * bool(self.grid)) * 1e-6 * len(n) ** 2


def cell_of(table: Table, row: Row, column: str) -> Cell:
    """Return the experiment behind a cell."""
    if table.kind == "errors":
        return Cell(table.kind, "QM9_3D", row.estimator, {}, row.cutoff)
    estimator = clone(row.estimator)
    if isinstance(estimator, Kernel):
        innermost: Any = getattr(estimator, "base", estimator)
        innermost.set_params(edge_labels=False)
        if table.degrees and column not in ("ENZYMES", "PROTEINS"):
            innermost.set_params(node_labels="degree")
        if column == "Synthie" and hasattr(estimator, "n_hashes"):
            estimator.set_params(n_hashes=100)
    return Cell("time" if table.kind == "time" else "accuracy", column, estimator, row.grid)


def training_accuracy(kernel: Any, X: lm.Graphs, y: Any, result: lm.Evaluation) -> float:
    """Return the first repetition's accuracy on its training folds."""
    matrix = cache(lambda n_iter: clone(kernel).set_params(n_iter=n_iter).fit_transform(X))
    scores = []
    for fold, params in enumerate(result.best_params[0]):
        train = result.folds[0] != fold
        K = matrix(params["n_iter"])[np.ix_(train, train)]
        scores.append(SVC(C=params["C"], kernel="precomputed").fit(K, y[train]).score(K, y[train]))
    return float(np.mean(scores))


def kernel_accuracy(cell: Cell, kernel: Any, X: lm.Graphs, y: Any, most_repeats: int) -> Facts:
    """Follow §3.3.7. A random kernel is drawn anew for each repetition."""
    repeats = max(1, min(most_repeats, int(most_repeats * 12 / (5 + len(X) / 50) ** 1.15)))
    draws = repeats if hasattr(kernel, "random_state") else 1
    results = [
        lm.evaluate(kernel, X, y, cell.grid, repeats // draws, draw, single_matrix=True, progress=False)
        for draw in range(draws)
    ]
    facts = {"accuracy": np.mean([result.mean for result in results]), "repeats": repeats}
    if any(
        cell_of(t, r, cell.data).name == cell.name for t in TABLES if t.kind == "training" for r in t.rows
    ):
        facts["training"] = training_accuracy(kernel, X, y, results[0])
    return facts


def model_accuracy(model: Any, X: lm.Graphs, y: Any, n_folds: int) -> Facts:
    """Test a model on the first of ten folds."""
    folds = list(StratifiedKFold(10, shuffle=True, random_state=0).split(y, y))[:n_folds]
    accuracy = lm.evaluate(model, X, y, cv=folds, progress=False).mean
    return {"accuracy": accuracy} | ({"repeats": 1} if len(folds) == 10 else {"folds": len(folds)})


def errors(cell: Cell, network: Any, X: lm.Graphs, y: Any, most_epochs: int) -> Facts:
    """Follow §4.5.4."""
    X = X.with_radius_edges(cell.cutoff) if cell.cutoff else X.with_edge_lengths()
    tenth = len(X) // 10
    test, validation, train = np.split(np.random.default_rng(0).permutation(len(X)), [tenth, 2 * tenth])
    network.set_params(epochs=min(network.epochs, most_epochs), random_state=0)
    network.fit(X[train], y[train], X_val=X[validation], y_val=y[validation])
    return {"errors": abs(network.predict(X[test]) - y[test]).mean(axis=0).tolist(), "epochs": network.epochs}


def measure(cell: Cell, budget: Budget) -> Facts:
    """Run an experiment."""
    X, y = dataset(cell.data)
    estimator = clone(cell.estimator).set_params(n_jobs=1, progress=False)
    began, facts = time.process_time(), {}
    if cell.kind == "time":
        estimator.fit_transform(X)
    elif cell.kind == "errors":
        facts = errors(cell, estimator, X, y, budget.epochs)
    elif isinstance(estimator, Kernel):
        facts = kernel_accuracy(cell, estimator, X, y, budget.repeats)
    else:
        facts = model_accuracy(estimator, X, y, budget.folds)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return facts | {"seconds": time.process_time() - began, "peak": peak}
