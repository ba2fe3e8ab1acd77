"""Kernel ridge regressions for many splits, all from one inverse per alpha.

See ``inverses`` for the identities.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from lemango.core import lapack, native
from lemango.core.params import count, positives
from lemango.data.examples import Examples
from lemango.data.folds import Split, inner_folds
from lemango.data.targets import real_targets
from lemango.kernels import Kernel
from lemango.models.fold_model import FoldModel
from lemango.models.inverses import Factored, Regression, Without, alike_columns, members_by_size
from lemango.models.kernel_model import Solution
from lemango.models.scoring import check_scoring, score, score_tasks, take

_FAILURE = "the kernel matrix is indefinite or too ill-conditioned; normalise it, or give larger alphas"
_LEAST_ALPHA = 1e-14
"""As a share of the matrix's trace: rounding swamps anything less."""


class Trained(NamedTuple):
    """The regression for one split, with a column per target."""

    dual: np.ndarray
    """A row per graph of the matrix."""
    mean: np.ndarray
    predicted: np.ndarray
    """For the test graphs, in the shape of their targets."""


class _Batch(NamedTuple):
    """The regressions that share each inverse: those of some splits, for targets that are measured alike."""

    rows: np.ndarray
    columns: np.ndarray
    regressions: dict[int, Regression]

    def inverses(self, matrix: np.ndarray, ridge: np.ndarray) -> Iterator[Factored | Without]:
        """Yield H for each regression, given the matrix of all graphs and alpha / w of the rows."""
        if len(self.rows) < len(matrix):
            matrix = matrix[np.ix_(self.rows, self.rows)]
        if len(self.regressions) == 1:  # then it removes no row
            yield Factored(lapack.inverse_factor(matrix, ridge))
            return
        inverse = lapack.inverse(matrix, ridge)
        for regression in self.regressions.values():
            yield Without(inverse, regression.removed)


class _Fit(NamedTuple):
    """One split's regression with one alpha. Each array has a row per graph, and a column per target."""

    dual: np.ndarray
    errors: np.ndarray
    """Of each training graph when its inner fold is held out."""


class RidgeSolver:
    """The solver of a ``KernelRidge``."""

    def __init__(self, model: Any, data: Examples, splits: list[Split], drawn: int) -> None:
        self._model, self._data, self._splits = model, data, splits
        self._scorer = check_scoring(model.scoring)
        self._alphas = None if model.alphas is None else positives("alphas", model.alphas)
        self._targets = real_targets(data.y)
        self._measured = ~np.isnan(self._targets)
        self._weights = np.ones(len(data.y)) if data.weights is None else data.weights
        self._folds = [self._deal(train, drawn) for train, _ in splits]
        self._means = [self._average(self._targets, train) for train, _ in splits]
        self._losses = [
            self._loss_weights(train, mean) for (train, _), mean in zip(splits, self._means, strict=True)
        ]
        self._batches: dict[tuple[int, ...], list[_Batch]] = {}

    def _deal(self, train: np.ndarray, drawn: int) -> np.ndarray:
        """Return the inner fold of each graph, or -1 if it does not train."""
        known = self._measured[train].any(axis=0)
        if not known.all():
            raise ValueError(f"column {known.argmin()} of y is missing for every graph that trains")
        n_folds = len(train) if self._model.cv is None else count("cv", self._model.cv, 2)
        groups = None if self._data.groups is None else self._data.groups[train]
        folds = np.full(len(self._targets), -1)
        folds[train] = inner_folds(np.zeros(len(train)), n_folds, drawn, groups)
        return folds

    def _average(self, values: np.ndarray, train: np.ndarray) -> np.ndarray:
        """Return each column's weighted mean over the training graphs that are measured there."""
        weights = self._weights[train, None] * self._measured[train]
        return np.average(np.where(weights > 0, values[train], 0), axis=0, weights=weights)

    def _loss_weights(self, train: np.ndarray, mean: np.ndarray) -> np.ndarray:
        """Return each training error's weight in the mean absolute error of targets of unit deviation."""
        deviations = np.sqrt(self._average((self._targets - mean) ** 2, train))
        weights = self._weights[train, None] * self._measured[train]
        return weights / weights.sum(axis=0) / np.where(deviations > 0, deviations, 1) / len(mean)

    def _batch(self, splits: tuple[int, ...], columns: np.ndarray) -> _Batch:
        trains = np.any([self._folds[s] >= 0 for s in splits], axis=0)
        rows, regressions = np.flatnonzero(trains & self._measured[:, columns[0]]), {}
        for s in splits:
            folds = self._folds[s][rows]
            centred = self._targets[np.ix_(rows, columns)] - self._means[s][columns]
            centred[folds < 0] = 0
            regressions[s] = Regression(centred, np.flatnonzero(folds < 0), members_by_size(folds))
        return _Batch(rows, columns, regressions)

    def _candidates(self, matrix: np.ndarray, train: np.ndarray) -> list[float]:
        """Return the alphas to try that rounding does not swamp."""
        sizes = abs(matrix.diagonal()[train]) * self._weights[train]
        shift = round(np.log10(sizes.mean())) if sizes.any() else 0
        defaults = [float(f"1e{power + shift}") for power in range(-5, 2)]
        alphas = defaults if self._alphas is None else self._alphas.tolist()
        return [alpha for alpha in alphas if alpha >= _LEAST_ALPHA * sizes.sum()]

    def solve(self, kernel: Kernel, matrix: np.ndarray) -> list[Solution | str | None]:
        """Return the solution for each split. Of alphas that tie, the largest wins."""
        native.reserve_matrix(len(matrix), len(matrix), 3)
        candidates = [self._candidates(matrix, train) for train, _ in self._splits]
        best: dict[int, tuple[float, float, np.ndarray]] = {}
        for alpha in sorted(set().union(*candidates), reverse=True):
            splits = tuple(s for s, alphas in enumerate(candidates) if alpha in alphas)
            for s, fit in self._possible_fits(matrix, alpha, splits).items():
                merit = self._score(s, fit.errors)
                if s not in best or merit > best[s][0] or np.isnan(best[s][0]):
                    best[s] = merit, alpha, fit.dual
        return [
            self._solution(matrix, s, *best[s]) if s in best else _FAILURE for s in range(len(self._splits))
        ]

    def _solution(self, matrix: np.ndarray, s: int, merit: float, alpha: float, dual: np.ndarray) -> Solution:
        predicted = matrix[self._splits[s][1]] @ dual + self._means[s]
        trained = Trained(dual, self._means[s], predicted.reshape(-1, *self._data.y.shape[1:]))
        return Solution(merit, {"alpha": alpha}, trained)

    def _possible_fits(self, matrix: np.ndarray, alpha: float, splits: tuple[int, ...]) -> dict[int, _Fit]:
        """Return the fits of the splits whose own matrix has a factor, even if that of all graphs has none."""
        try:
            return self._fits(matrix, alpha, splits)
        except np.linalg.LinAlgError:
            alone = [self._possible_fits(matrix, alpha, (s,)) for s in splits if len(splits) > 1]
            return {s: fit for fits in alone for s, fit in fits.items()}

    def _fits(self, matrix: np.ndarray, alpha: float, splits: tuple[int, ...]) -> dict[int, _Fit]:
        if splits not in self._batches:
            self._batches[splits] = [
                self._batch(splits, columns) for columns in alike_columns(self._measured)
            ]
        fits = {s: _Fit(np.zeros(self._targets.shape), np.zeros(self._targets.shape)) for s in splits}
        for batch in self._batches[splits]:
            places = np.ix_(batch.rows, batch.columns)
            inverses = batch.inverses(matrix, alpha / self._weights[batch.rows])
            for (s, regression), inverse in zip(batch.regressions.items(), inverses, strict=True):
                dual, errors = lapack.interruptible(regression.solve, inverse, rows=len(batch.rows))
                fits[s].dual[places], fits[s].errors[places] = dual, errors
        return fits

    def _score(self, s: int, errors: np.ndarray) -> float:
        """Return the scorer's verdict, or the negated mean absolute error of targets of unit deviation."""
        train = self._splits[s][0]
        if self._scorer is None:
            return -float(np.vdot(self._losses[s], abs(errors[train])))
        shape = (len(train), *self._data.y.shape[1:])
        truth, predicted = self._targets[train], (self._targets - errors)[train]
        model = FoldModel(self._model, {"predict": predicted.reshape(shape)})
        weights = None if self._data.weights is None else self._data.weights[train]
        judge = score if self._measured[train].all() else score_tasks
        return judge(self._scorer, model, take(self._data.graphs, train), truth.reshape(shape), weights)
