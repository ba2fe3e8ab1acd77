"""Kernel ridge regressions for many splits, all from one inverse per alpha.

For graphs with weights w, let H = (K + alpha·diag(1/w))⁻¹ and c = H·(y − mean). Then

- a graph x is predicted as mean + k(x, ·)·c;
- a model that is trained without a set F has the errors (H_FF)⁻¹·c_F on it;
- the inverse without a set T is H − H_·T·(H_TT)⁻¹·H_T·.

So neither an inner nor an outer fold needs a fit of its own.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lemango.core import lapack, native
from lemango.core.params import count, positives
from lemango.data.examples import Examples
from lemango.data.folds import Split, inner_folds
from lemango.data.targets import real_targets
from lemango.kernels import Kernel
from lemango.models.fold_model import FoldModel
from lemango.models.kernel_model import Solution
from lemango.models.scoring import check_scoring, score, score_tasks, take

_LEAST_ALPHA = 1e-14
"""As a share of the matrix's trace: rounding swamps anything less."""


class Trained(NamedTuple):
    """The regression for one split, with a column per target."""

    dual: np.ndarray
    """A row per graph of the matrix."""
    mean: np.ndarray
    predicted: np.ndarray
    """For the test graphs, in the shape of their targets."""


def alike_columns(measured: np.ndarray) -> list[np.ndarray]:
    """Return the sets of columns that are measured for the same graphs, and so can share an inverse."""
    sets: dict[bytes, list[int]] = {}
    for number, column in enumerate(measured.T):
        sets.setdefault(column.tobytes(), []).append(number)
    return [np.array(numbers) for numbers in sets.values()]


class _Factored:
    """H as Mᵀ·M, which is cheaper to get than H itself."""

    def __init__(self, factor: np.ndarray) -> None:
        self._factor = factor

    def times(self, columns: np.ndarray) -> np.ndarray:
        return self._factor.T @ (self._factor @ columns)

    def blocks(self, members: np.ndarray) -> np.ndarray:
        """Return H_FF for each row F of ``members``."""
        if members.shape[1] == 1:
            return np.einsum("ij,ij->j", self._factor, self._factor)[members, None]
        columns = self._factor.T[members]
        return columns @ columns.swapaxes(1, 2)


class _Without:
    """H without a set T, as H − Bᵀ·B, where B = M·H_T· and Mᵀ·M = (H_TT)⁻¹."""

    def __init__(self, inverse: np.ndarray, removed: np.ndarray) -> None:
        self._inverse = inverse
        self._b = lapack.inverse_factor(inverse[np.ix_(removed, removed)]) @ inverse[removed]

    def times(self, columns: np.ndarray) -> np.ndarray:
        return self._inverse @ columns - self._b.T @ (self._b @ columns)

    def blocks(self, members: np.ndarray) -> np.ndarray:
        """Return H_FF for each row F of ``members``."""
        columns = self._b.T[members]
        return self._inverse[members[:, :, None], members[:, None, :]] - columns @ columns.swapaxes(1, 2)


def _members_by_size(folds: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the members of the folds that are not negative, as a matrix for each size of fold."""
    order = np.argsort(folds, kind="stable")
    order = order[folds[order] >= 0]
    _, starts, sizes = np.unique(folds[order], return_index=True, return_counts=True)
    for size in np.unique(sizes):
        yield order[starts[sizes == size, None] + np.arange(size)]


@dataclass
class _Fit:
    """One split's regression with one alpha. Each array has a column per target, and a row per graph."""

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

    def _deal(self, train: np.ndarray, drawn: int) -> np.ndarray:
        """Return the inner fold of each graph, or -1 if it does not train."""
        if not self._measured[train].any(axis=0).all():
            raise ValueError(
                f"column {self._measured[train].any(axis=0).argmin()} of y is missing for every graph that trains"
            )
        n_folds = len(train) if self._model.cv is None else count("cv", self._model.cv, 2)
        groups = None if self._data.groups is None else self._data.groups[train]
        folds = np.full(len(self._targets), -1)
        folds[train] = inner_folds(np.zeros(len(train)), n_folds, drawn, groups)
        return folds

    def _average(self, values: np.ndarray, train: np.ndarray) -> np.ndarray:
        """Return each column's weighted mean over the training graphs that are measured there."""
        weights = self._weights[train, None] * self._measured[train]
        return np.average(np.where(weights > 0, values[train], 0), axis=0, weights=weights)

    def _candidates(self, matrix: np.ndarray, train: np.ndarray) -> list[float]:
        """Return the alphas to try that rounding does not swamp."""
        sizes = abs(matrix.diagonal()[train]) * self._weights[train]
        shift = round(np.log10(sizes.mean())) if sizes.any() else 0
        alphas = (
            [float(f"1e{power + shift}") for power in range(-5, 2)] if self._alphas is None else self._alphas
        )
        return [float(alpha) for alpha in alphas if alpha >= _LEAST_ALPHA * sizes.sum()]

    def solve(self, kernel: Kernel, matrix: np.ndarray) -> list[Solution | str | None]:
        """Return the solution for each split. Of alphas that tie, the largest wins."""
        native.reserve_matrix(len(matrix), len(matrix), 3)
        candidates = [self._candidates(matrix, train) for train, _ in self._splits]
        best: dict[int, tuple[float, float, np.ndarray]] = {}
        for alpha in sorted(set().union(*candidates), reverse=True):
            try:
                fits = self._fits(
                    matrix, alpha, [s for s, alphas in enumerate(candidates) if alpha in alphas]
                )
            except np.linalg.LinAlgError:
                break
            for s, fit in fits.items():
                merit = self._score(s, fit.errors)
                if s not in best or merit > best[s][0] or np.isnan(best[s][0]):
                    best[s] = merit, alpha, fit.dual
        failure = (
            "the kernel matrix is indefinite or too ill-conditioned; normalise it, or give larger alphas"
        )
        return [
            self._solution(matrix, s, *best[s]) if s in best else failure for s in range(len(self._splits))
        ]

    def _solution(self, matrix: np.ndarray, s: int, merit: float, alpha: float, dual: np.ndarray) -> Solution:
        predicted = matrix[self._splits[s][1]] @ dual + self._means[s]
        trained = Trained(dual, self._means[s], predicted.reshape(-1, *self._data.y.shape[1:]))
        return Solution(merit, {"alpha": alpha}, trained)

    def _fits(self, matrix: np.ndarray, alpha: float, splits: list[int]) -> dict[int, _Fit]:
        fits = {s: _Fit(np.zeros(self._targets.shape), np.zeros(self._targets.shape)) for s in splits}
        trains = np.any([self._folds[s] >= 0 for s in splits], axis=0)
        for columns in alike_columns(self._measured):
            rows = np.flatnonzero(trains & self._measured[:, columns[0]])
            part = matrix if len(rows) == len(matrix) else matrix[np.ix_(rows, rows)]
            folds = [self._folds[s][rows] for s in splits]
            inverses = _inverses(part, alpha / self._weights[rows], folds)
            for s, inner, inverse in zip(splits, folds, inverses, strict=True):
                places = np.ix_(rows, columns)
                centred = self._targets[places] - self._means[s][columns]
                fits[s].dual[places], fits[s].errors[places] = _solve(inverse, centred, inner)
        return fits

    def _score(self, s: int, errors: np.ndarray) -> float:
        """Return the scorer's verdict, or the negated mean absolute error of targets of unit deviation."""
        train = self._splits[s][0]
        if self._scorer is None:
            deviations = np.sqrt(self._average((self._targets - self._means[s]) ** 2, train))
            return -float(
                np.mean(self._average(abs(errors), train) / np.where(deviations > 0, deviations, 1))
            )
        shape = (len(train), *self._data.y.shape[1:])
        truth, predicted = self._targets[train], (self._targets - errors)[train]
        model = FoldModel(self._model, {"predict": predicted.reshape(shape)})
        weights = None if self._data.weights is None else self._data.weights[train]
        judge = score if self._measured[train].all() else score_tasks
        return judge(self._scorer, model, take(self._data.graphs, train), truth.reshape(shape), weights)


def _inverses(
    matrix: np.ndarray, ridge: np.ndarray, splits: list[np.ndarray]
) -> Iterator[_Factored | _Without]:
    """Yield H for the graphs of each split whose fold is not negative."""
    if len(splits) == 1:  # then the matrix has no others
        yield _Factored(lapack.inverse_factor(matrix, ridge))
        return
    inverse = lapack.inverse(matrix, ridge)
    for folds in splits:
        yield _Without(inverse, np.flatnonzero(folds < 0))


def _solve(
    inverse: _Factored | _Without, centred: np.ndarray, folds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return c, and each graph's error when its fold is held out. Both are 0 where the fold is negative."""
    trains = folds[:, None] >= 0
    dual = np.where(trains, inverse.times(np.where(trains, centred, 0)), 0)
    errors = np.zeros_like(dual)
    for members in _members_by_size(folds):
        errors[members] = np.linalg.solve(inverse.blocks(members), dual[members])
    return dual, errors
