"""Support vector machines on a kernel matrix, trained by Go's package ``svm``."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from lemango.core import native
from lemango.core.params import count, positives
from lemango.data.examples import Examples
from lemango.data.folds import Split, inner_folds
from lemango.data.targets import class_weights, encode_classes
from lemango.kernels import Kernel
from lemango.models.fold_model import FoldModel
from lemango.models.grid import expand
from lemango.models.kernel_model import Solution
from lemango.models.scoring import check_scoring, mean_of_defined, score, take


class Trained(NamedTuple):
    """The machines for one split."""

    classes: np.ndarray
    tasks: list[dict[str, Any]]
    """Go's reply for each task: its ``"calibration"``, and its ``"machines"`` or the test graphs' ``"scores"``."""


def by_task(values: np.ndarray) -> np.ndarray:
    """Return an entry or a row per graph as a row per task."""
    return values.reshape(len(values), -1).T


class SVMSolver:
    """The solver of a ``KernelSVC``. Go runs one search for each split and task."""

    def __init__(self, model: Any, data: Examples, splits: list[Split], drawn: int) -> None:
        self._model, self._data, self._drawn = model, data, drawn
        self._scorer = check_scoring(model.scoring)
        self._Cs = None if model.Cs is None else positives("Cs", model.Cs)
        self._chooses = self._Cs is None or len(self._Cs) * len(expand(model.param_grid)) > 1
        self._n_tasks = len(by_task(data.y))
        self._classes: list[np.ndarray] = []
        self._searches: list[dict[str, Any]] = []
        for train, test in splits:
            classes, numbers = encode_classes(data.y[train], fractions=True)
            self._classes.append(classes)
            for task, column in enumerate(by_task(numbers)):
                if (column < 0).all():
                    raise ValueError(f"column {task} of y is missing for every graph that trains")
                search = self._search(train[column >= 0], classes, column[column >= 0])
                self._searches.append(search | {"test": test.astype(np.int32)})

    def _search(self, rows: np.ndarray, classes: np.ndarray, numbers: np.ndarray) -> dict[str, Any]:
        """Return Go's request to train on these graphs."""
        data, n = self._data, len(self._data.y)
        row_classes, folds, weights = np.zeros(n, np.int32), np.full(n, -1, np.int32), np.ones(n)
        row_classes[rows] = numbers
        groups = None if data.groups is None else data.groups[rows]
        folds[rows] = inner_folds(numbers, count("cv", self._model.cv, 2), self._drawn, groups)
        if data.weights is not None:
            weights[rows] = data.weights[rows]
        if numbers.min() < numbers.max():
            weights[rows] *= class_weights(self._model.class_weight, classes, numbers)[numbers]
        known = np.arange(len(classes), dtype=np.int32)
        return {"classes": row_classes, "known": known, "folds": folds, "weights": weights}

    def _judge(self, question: dict[str, Any]) -> np.ndarray:
        """Score what one C says about the graphs that were held out."""
        assert self._scorer is not None
        rows, answers = question["rows"], question["answers"]
        classes = self._classes[question["search"] // self._n_tasks]
        decisions = answers["decisions"].reshape(len(rows), -1)
        held_out = {
            "predict": classes[answers["classes"]],
            "predict_proba": answers["probabilities"].reshape(len(rows), -1),
            "decision_function": decisions[:, 0] if len(classes) == 2 else decisions,
        }
        truth = classes[self._searches[question["search"]]["classes"][rows]]
        weights = None if self._data.weights is None else self._data.weights[rows]
        model = FoldModel(self._model, held_out, classes)
        return np.array([score(self._scorer, model, take(self._data.graphs, rows), truth, weights)])

    def solve(self, kernel: Kernel, matrix: np.ndarray) -> list[Solution | str | None]:
        """Return the solution for each split."""
        replies = native.call(
            "svm_search",
            kernel.n_jobs,
            kernel.progress,
            self._judge,
            kernel=matrix,
            searches=self._searches,
            cs=self._Cs,
            ask=self._chooses and self._scorer is not None,
            unscored=not self._chooses,
            exhaustive=self._data.groups is not None,
        )
        if self._n_tasks == 1:  # of several, one may lose with a kernel that is best for their mean
            for search, reply in zip(self._searches, replies, strict=True):
                if "score" in reply and np.isfinite(reply["score"][0]):
                    search["rival"] = {"score": reply["score"][0], "right": reply["right"]}
        tasks = [replies[first : first + self._n_tasks] for first in range(0, len(replies), self._n_tasks)]
        return list(map(self._solution, self._classes, tasks))

    def _solution(self, classes: np.ndarray, tasks: list[dict[str, Any]]) -> Solution | str | None:
        for task in tasks:
            if "C" not in task:
                return task.get("failure")
        Cs = [float(task["C"]) for task in tasks]
        merit = mean_of_defined([task["score"][0] for task in tasks]) if self._chooses else np.nan
        return Solution(merit, {"C": Cs if self._n_tasks > 1 else Cs[0]}, Trained(classes, tasks))
