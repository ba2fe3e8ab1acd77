"""Kernel ridge regression on many graphs, in linear time: only some landmarks get coefficients.

With K the kernel of the training graphs by the landmarks, L that of the landmarks and W the
weights, the coefficients solve (Kᵀ·W·K + alpha·L)·c = Kᵀ·W·(y − mean). K is never held whole.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.linalg

from lemango.automatic.member import Member
from lemango.automatic.problem import Problem, Trained
from lemango.automatic.workers import in_parallel
from lemango.core import lapack, native
from lemango.data.folds import Split
from lemango.models.inverses import alike_columns

_BLOCK_ROWS = 4096
_PANEL = 256
_SUMS_BYTES = 1e9


def affordable_landmarks(targets: np.ndarray, most: int) -> int:
    """Return how many landmarks cost as much as so many would without blanks."""
    measured = ~np.isnan(targets)
    sets = alike_columns(measured)
    passes = sum(measured[:, columns[0]].mean() for columns in sets)
    return max(2, int(min(most / np.sqrt(max(1, passes)), np.sqrt(_SUMS_BYTES / 8 / len(sets)))))


@dataclass
class _Sums:
    """Kᵀ·W·K, below its diagonal, and Kᵀ·W·(y − mean) for targets that are measured alike."""

    columns: np.ndarray
    left: np.ndarray
    right: np.ndarray

    def add(self, block: np.ndarray, centred: np.ndarray, weights: np.ndarray, threads: int) -> None:
        """Add the rows of a block for which the targets are measured."""
        used = ~np.isnan(centred[:, self.columns[0]])
        if not used.all() or (weights != 1).any():
            roots = np.sqrt(weights[used, None])
            block, centred = block[used] * roots, centred[used] * roots

        def add_panel(first: int) -> None:
            end = first + _PANEL
            self.left[first:end, :end] += block[:, first:end].T @ block[:, :end]

        in_parallel(add_panel, range(0, len(self.left), _PANEL)[::-1], threads)
        self.right += block.T @ centred[:, self.columns]

    def solve(self, penalty: np.ndarray) -> np.ndarray:
        """Return c for as many leading landmarks as the penalty has. The least of ridges makes up for equal ones."""
        n = len(penalty)
        matrix = self.left[:n, :n] + penalty
        factor = lapack.cholesky(matrix, 1e-14 * matrix.trace() + 1e-300)
        return scipy.linalg.cho_solve((factor.T, False), self.right[:n], check_finite=False)


def train_on_landmarks(
    problem: Problem, member: Member, relative: float, split: Split, held: np.ndarray, landmarks: np.ndarray
) -> Trained:
    """Train a member on all training rows, after choosing its alpha by the ``held`` ones, which are a mask of those.

    Landmarks among the held rows get coefficients only in the end. Rare classes need every one of them.
    """
    began, (train, test) = time.perf_counter(), split
    is_held = np.isin(landmarks, train[held])
    landmarks, n_unheld = np.concatenate([landmarks[~is_held], landmarks[is_held]]), (~is_held).sum()
    n, n_targets = len(landmarks), problem.targets.shape[1]
    sets = alike_columns(~np.isnan(problem.targets[train]))
    n_bytes = 8 * n * (n * (len(sets) + 3 + min(3, problem.threads) * 2) + held.sum() + 2 * _BLOCK_ROWS)
    native.reserve(n_bytes, f"solving on {n} landmarks", 'use effort="quick"')
    kernel = member.fitted._comparing_with(problem.view(member.cutoff, landmarks))
    mean, sums = problem.mean(train), [_Sums(c, np.zeros((n, n)), np.zeros((n, len(c)))) for c in sets]

    def blocks(rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for first in range(0, len(rows), _BLOCK_ROWS):
            some = rows[first : first + _BLOCK_ROWS]
            yield some, kernel._cross(problem.view(member.cutoff, some))

    def add(rows: np.ndarray, block: np.ndarray) -> None:
        for own in sums:
            own.add(block, problem.targets[rows] - mean, problem.weights[rows], problem.threads)

    def solve(alpha: float, used: int = n) -> np.ndarray:
        dual = np.zeros((n, n_targets))
        for own in sums:
            dual[:used, own.columns] = own.solve(alpha * among[:used, :used])
        return dual

    among = kernel._square(kernel.graphs_)
    for rows, block in blocks(train[~held]):
        add(rows, block)
    unit = member.alpha_unit(among.diagonal(), problem.weights[train])
    alphas = [float(f"{relative * unit * factor:.3g}") for factor in (0.03, 0.3, 1, 5)]
    duals = in_parallel(lambda alpha: solve(alpha, n_unheld), alphas, min(3, problem.threads))
    kept = list(blocks(train[held]))
    predicted = [np.vstack([block @ dual for _, block in kept]) + mean for dual in duals]
    best = int(np.argmin([problem.error(train[held], values) for values in predicted]))
    for rows, block in kept:
        add(rows, block)
    alpha, dual = alphas[best], solve(alphas[best])
    held_out = np.full((len(train), n_targets), np.nan)
    held_out[held] = predicted[best]
    tested = np.vstack([np.empty((0, n_targets)), *(block @ dual + mean for _, block in blocks(test))])
    model = member.solved(alpha, kernel.graphs_, dual, mean, np.ones(dual.shape))
    return Trained(
        member.name,
        member.model(alpha),
        member.cutoff,
        held_out,
        tested,
        time.perf_counter() - began,
        lambda: [model],
    )
