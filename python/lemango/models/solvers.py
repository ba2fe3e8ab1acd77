"""Models on a kernel matrix that choose their own regularisation.

Both solvers take splits. A split gives each graph its inner fold, or -1 to hold
it out, and the target of a graph that is held out is never read for that split.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy.linalg

from lemango.core import native
from lemango.kernels import Kernel

DEFAULT_CS = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)
DEFAULT_ALPHAS = (1e-5, 1e-4, 0.001, 0.01, 0.1, 1.0, 10.0)


class Solution(NamedTuple):
    """The best model for one split."""

    score: float
    """Cross-validated within the split; higher is better."""
    regularization: float
    predicted: np.ndarray
    """For the graphs held out."""
    model: Any


def solve_svm(
    kernel: Kernel,
    matrix: np.ndarray,
    classes: np.ndarray,
    splits: list[np.ndarray],
    Cs: np.ndarray,
    weights: Any = None,
) -> list[Solution]:
    """Train C-SVMs in Go, on the kernel's threads."""
    request = {"kernel": matrix, "classes": classes, "splits": splits, "cs": Cs, "weights": weights}
    replies = native.call("svm_fit", kernel.n_jobs, kernel.progress, **request)
    return [
        Solution(reply["score"], float(reply["C"]), reply["predicted"], reply["machines"])
        for reply in replies
    ]


def _inverses(matrix: np.ndarray, alphas: np.ndarray) -> Iterator[tuple[float, np.ndarray]]:
    """Yield (K + alpha·I)⁻¹ from the largest alpha down, for as long as it can be computed."""
    native.reserve_matrix(len(matrix), len(matrix), 3)
    for alpha in alphas[::-1]:
        factor = _cholesky(matrix, alpha)
        if factor is None:
            if alpha == alphas[-1]:
                raise ValueError(
                    "the kernel matrix is too ill-conditioned; normalise it, or give larger alphas"
                )
            return
        inverse = np.empty_like(factor)
        for first in range(0, len(matrix), _BLOCK):  # by blocks, between which Ctrl-C is noticed
            unit = np.eye(len(matrix) - first, min(_BLOCK, len(matrix) - first))
            block = scipy.linalg.cho_solve((factor[first:, first:], True), unit, check_finite=False)
            inverse[first:, first : first + _BLOCK] = block
            inverse[first : first + _BLOCK, first:] = block.T
        yield float(alpha), inverse


_BLOCK = 256


def _cholesky(matrix: np.ndarray, alpha: float) -> np.ndarray | None:
    """Return the lower factor of K + alpha·I, block by block, or ``None`` if rounding swamps alpha."""
    if alpha < 1e-14 * matrix.trace():
        return None
    factor = np.zeros(matrix.shape, order="F")
    for first in range(0, len(matrix), _BLOCK):
        block = slice(first, first + _BLOCK)
        panel = matrix[first:, block] - factor[first:, :first] @ factor[block, :first].T
        width = panel.shape[1]
        try:
            corner = scipy.linalg.cholesky(panel[:width] + alpha * np.eye(width), lower=True)
        except np.linalg.LinAlgError:
            return None
        factor[first:, block] = np.vstack(
            [corner, scipy.linalg.solve_triangular(corner, panel[width:].T, lower=True).T]
        )
    return factor


def solve_ridge(
    matrix: np.ndarray, targets: np.ndarray, splits: list[np.ndarray], alphas: np.ndarray
) -> list[Solution]:
    """Solve kernel ridge regressions around the training mean, all from one inverse per alpha.

    With H = (K + alpha·I)⁻¹ and c = H·y, the errors on any set F of a model trained
    without F are (H_FF)⁻¹·c_F. The inverse without the held-out set T is
    H − H_·T·(H_TT)⁻¹·H_T·. So no fold needs a fit of its own.
    """
    best: list[Solution | None] = [None] * len(splits)
    for alpha, inverse in _inverses(matrix, alphas):
        for s, folds in enumerate(splits):
            train, test = folds >= 0, np.flatnonzero(folds < 0)
            mean, deviation = targets[train].mean(axis=0), targets[train].std(axis=0)
            centred = np.zeros_like(targets)
            centred[train] = targets[train] - mean
            across = inverse[test]
            removal = np.linalg.solve(across[:, test], across)
            dual = inverse @ centred - removal.T @ (across @ centred)
            if folds.max() + 1 == train.sum():  # each graph is its own fold
                errors = dual[train] / (inverse.diagonal() - (removal * across).sum(axis=0))[train, None]
            else:
                members = (np.flatnonzero(folds == fold) for fold in range(folds.max() + 1))
                errors = np.vstack(
                    [
                        np.linalg.solve(inverse[np.ix_(f, f)] - removal[:, f].T @ across[:, f], dual[f])
                        for f in members
                    ]
                )
            score = -float((abs(errors) / np.where(deviation > 0, deviation, 1)).mean())
            if (old := best[s]) is None or score > old.score:
                best[s] = Solution(score, alpha, mean - removal @ centred, (dual, mean))
    return [solution for solution in best if solution is not None]
