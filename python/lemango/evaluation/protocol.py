"""One set of graphs, folds and measure, on which estimators are evaluated."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone

from lemango.core.progress import Bar, Progress
from lemango.data.examples import Examples
from lemango.data.folds import Split, hold_out, inner_folds, splits
from lemango.data.targets import Task, missing
from lemango.evaluation.fitting import fit_clone, fold_models, prepared, shares_work
from lemango.evaluation.result import ACCURACY, ERROR, Evaluation
from lemango.kernels import Kernel
from lemango.models.grid import expand
from lemango.models.kernel_model import KernelModel
from lemango.models.ridge import KernelRidge
from lemango.models.scoring import check_scoring, mean_of_defined, score, score_tasks
from lemango.models.svc import KernelSVC
from lemango.networks import Network

_VALIDATION_FRACTION = 0.1

Outcome = tuple[Any, dict[str, Any]]
"""The model of one fold, and the parameters that were chosen without its test graphs."""


@dataclass(frozen=True)
class Protocol:
    """The arguments of ``evaluate``, checked. Every index is into ``data``."""

    data: Examples
    n_given: int
    """The number of graphs, with those that ``data`` leaves out."""
    task: Task
    strata: np.ndarray
    repeats: list[list[Split]]
    n_inner_folds: int
    scoring: Any
    seed: int
    Cs: Sequence[float] | None
    alphas: Sequence[float] | None
    single_matrix: bool
    n_jobs: int | None
    progress: Progress

    @property
    def folds(self) -> list[Split]:
        """The folds of one repetition after another."""
        return [fold for repeat in self.repeats for fold in repeat]

    def run(self, estimator: Any, param_grid: Any) -> Evaluation:
        """Evaluate an estimator."""
        began, scores, predicted, chosen = time.perf_counter(), [], [], []
        with Bar(self.progress) as bar:
            for (model, params), (_, test) in zip(
                self._outcomes(estimator, param_grid), self.folds, strict=True
            ):
                tested = self.data.take(test)
                predicted.append(np.asarray(model.predict(tested.graphs)).reshape(tested.y.shape))
                scores.append(self._score(model, tested, predicted[-1]))
                chosen.append(getattr(model, "best_params_", {}) | params)
                bar.show("evaluating", len(scores) / len(self.folds))
        n_folds, rows = len(self.repeats[0]), self.data.rows
        return Evaluation(
            np.reshape(scores, (-1, n_folds)),
            self.task,
            *self._by_graph(predicted),
            [chosen[first : first + n_folds] for first in range(0, len(chosen), n_folds)],
            time.perf_counter() - began,
            self._measure(),
            [(rows[train], rows[test]) for train, test in self.folds],
        )

    def _measure(self) -> str:
        if self.scoring is None:
            return ACCURACY if self.task == "classification" else ERROR
        return (
            self.scoring
            if isinstance(self.scoring, str)
            else getattr(self.scoring, "__name__", repr(self.scoring))
        )

    def _by_graph(self, predicted: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Return each graph's fold and prediction in each repetition."""
        folds = np.full((len(self.repeats), self.n_given), -1, np.int32)
        values = np.concatenate(predicted)
        predictions = np.zeros(folds.shape + values.shape[1:], values.dtype)
        for s, (_, test) in enumerate(self.folds):
            repeat, fold = divmod(s, len(self.repeats[0]))
            folds[repeat, self.data.rows[test]] = fold
            predictions[repeat, self.data.rows[test]] = predicted[s]
        if (folds < 0).any():
            predictions = predictions.astype(float if self.task == "regression" else object)
            predictions[folds < 0] = np.nan if self.task == "regression" else None
        return folds, predictions

    def _score(self, model: Any, tested: Examples, predicted: np.ndarray | None = None) -> float:
        """Return the scorer's verdict, or else the mean over the tasks of the accuracy or the absolute error."""
        scorer = check_scoring(self.scoring)
        if scorer is not None:
            judge = score_tasks if self._has_blanks else score
            return judge(scorer, model, tested.graphs, tested.y, tested.weights)
        if predicted is None:
            predicted = np.asarray(model.predict(tested.graphs)).reshape(tested.y.shape)
        values = predicted == tested.y if self.task == "classification" else abs(predicted - tested.y)
        weights = np.ones(len(values)) if tested.weights is None else tested.weights
        columns = zip(
            values.reshape(len(values), -1).T, ~missing(tested.y).reshape(len(values), -1).T, strict=True
        )
        return mean_of_defined(
            [
                np.average(column[known], weights=weights[known])
                for column, known in columns
                if weights[known].any()
            ]
        )

    @cached_property
    def _has_blanks(self) -> bool:
        return bool(missing(self.data.y).any())

    def _prepared(self, estimator: Any, fold: int = 0) -> Any:
        options: dict[str, Any] = {} if self.n_jobs is None else {"n_jobs": self.n_jobs}
        if not self.progress:
            options["progress"] = False
        return prepared(estimator, self.seed + fold, **options)

    def _kernel_model(self, kernel: Kernel, param_grid: Any) -> KernelModel:
        shared = {"random_state": self.seed, "scoring": self.scoring}
        if self.task == "classification":
            return KernelSVC(kernel, param_grid, self.Cs, self.n_inner_folds, **shared)
        return KernelRidge(kernel, param_grid, self.alphas, **shared)

    def _outcomes(self, estimator: Any, param_grid: Any) -> Iterator[Outcome]:
        data = self.data
        if isinstance(estimator, Kernel):
            model = self._prepared(self._kernel_model(estimator, param_grid))
            models = model._fold_models(
                data.graphs, data.y, self.folds, data.weights, data.groups, self.single_matrix
            )
            return ((model, {}) for model in models)
        if self.single_matrix:
            raise ValueError(f"single_matrix is for kernels, not for a {type(estimator).__name__}")
        grid = expand(param_grid)
        if len(grid) == 1 and shares_work(estimator):
            models = fold_models(self._prepared(_with(estimator, grid[0])), data, self.folds)
            return ((model, grid[0]) for model in models)
        return (self._tuned(estimator, grid, fold) for fold in range(len(self.folds)))

    def _tuned(self, estimator: Any, grid: list[dict[str, Any]], fold: int) -> Outcome:
        """Choose a point of the grid within a fold's training graphs, and fit it on all of them."""
        train = self.folds[fold][0]
        data, best = self.data.take(train), 0
        points = [self._prepared(_with(estimator, params), fold) for params in grid]
        if len(grid) > 1:
            inner = self._inner_splits(estimator, self.strata[train], data.groups)
            merits = [self._merit(point, data, inner) for point in points]
            best = int(np.argmax(np.nan_to_num(merits, nan=-np.inf)))
        return fit_clone(points[best], data), grid[best]

    def _inner_splits(self, estimator: Any, strata: np.ndarray, groups: np.ndarray | None) -> list[Split]:
        """Return inner folds or, for a network, which takes too long for that, one validation part."""
        if isinstance(estimator, Network):
            held = hold_out(strata, _VALIDATION_FRACTION, self.seed, groups)
            if held.any():
                return [(np.flatnonzero(~held), np.flatnonzero(held))]
        return splits(inner_folds(strata, self.n_inner_folds, self.seed, groups))

    def _merit(self, estimator: Any, data: Examples, folds: list[Split]) -> float:
        models = zip(fold_models(estimator, data, folds), folds, strict=True)
        mean = mean_of_defined([self._score(model, data.take(test)) for model, (_, test) in models])
        return -mean if self._measure() == ERROR else mean


def _with(estimator: Any, params: dict[str, Any]) -> Any:
    return clone(estimator).set_params(**clone(params, safe=False))
