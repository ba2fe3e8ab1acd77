"""Kernel ridge regression on all training graphs, with exact held-out predictions.

Splits whose members have the same matrix share it and, where that is cheaper, its inverse.
So do targets that are measured for different graphs; see ``models.inverses``.
"""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from lemango.automatic.member import Member
from lemango.automatic.problem import Problem, Trained
from lemango.automatic.workers import in_parallel
from lemango.core import lapack, native
from lemango.kernels.batch import related, triangles
from lemango.models.inverses import Factored, Regression, Without, alike_columns, members_by_size

_DOUBLE_ROWS = 700
"""Up to so many training graphs, double precision costs next to nothing."""
_HELD_BYTES = 1.2e9
"""For the matrices that are held at once, and again for the solves that run at once."""


class Request(NamedTuple):
    """One member of one split."""

    member: Member
    alphas: Sequence[float]
    train: np.ndarray
    """In increasing order."""
    test: np.ndarray


def _flops(whole: int, parts: Sequence[int]) -> tuple[float, float]:
    """Return the costs of solving on parts of some rows: one by one, and from one inverse of all."""
    removed = whole - np.array(parts, float)
    return sum(2 / 3 * float(n) ** 3 for n in parts), float(whole) ** 3 + float(
        (removed**2 * (2 * whole + removed)).sum()
    )


def solve_flops(targets: np.ndarray) -> float:
    """Return the cost of one member with one alpha."""
    measured = ~np.isnan(targets)
    return min(_flops(len(targets), [measured[:, columns[0]].sum() for columns in alike_columns(measured)]))


@dataclass
class _Solution:
    """One request with one alpha. The arrays have a row for each of the matrix."""

    request: Request
    relative: float
    alpha: float
    train: np.ndarray
    """A mask."""
    mean: np.ndarray
    dual: np.ndarray
    errors: np.ndarray
    failed: bool = False
    seconds: float = 0.0


class _Matrix:
    """The lower triangle of one member's matrix, on the rows of all its requests."""

    def __init__(self, problem: Problem, requests: list[Request]) -> None:
        self.problem, self.requests, self.member = problem, requests, requests[0].member
        self.rows = np.unique(np.concatenate([rows for r in requests for rows in (r.train, r.test)]))
        self.dtype = np.dtype(float if len(requests[0].train) <= _DOUBLE_ROWS else np.float32)
        self.lower, self.seconds = np.empty((0, 0)), 0.0

    @property
    def n_bytes(self) -> int:
        return len(self.rows) ** 2 * self.dtype.itemsize

    def solutions(self) -> list[list[_Solution]]:
        """Return the unsolved solutions, in batches of equal alpha."""
        problem, batches = self.problem, defaultdict(list)
        for request in self.requests:
            train = np.isin(self.rows, request.train)
            unit = self.member.alpha_unit(self.lower.diagonal()[train], problem.weights[request.train])
            mean, shape = problem.mean(request.train), (len(self.rows), problem.targets.shape[1])
            for relative in request.alphas:
                solution = _Solution(
                    request, relative, relative * unit, train, mean, np.zeros(shape), np.zeros(shape)
                )
                batches[solution.alpha].append(solution)
        return list(batches.values())

    def solve(self, batch: list[_Solution]) -> None:
        """Solve a regression for each solution and each set of targets that are measured alike."""
        began, measured = time.perf_counter(), ~np.isnan(self.problem.targets[self.rows])
        jobs = [
            (solution, columns, solution.train & measured[:, columns[0]])
            for solution in batch
            for columns in alike_columns(measured)
        ]
        union = np.any([used for _, _, used in jobs], axis=0)
        apart, shared = _flops(union.sum(), [used.sum() for _, _, used in jobs])
        ridge = batch[0].alpha / self.problem.weights[self.rows].clip(1e-30)
        try:
            inverse = lapack.inverse(self._part(union), ridge[union]) if shared < apart else None
            for solution, columns, used in jobs:
                if inverse is None:
                    self._regress(
                        solution,
                        columns,
                        used,
                        used,
                        Factored(lapack.inverse_factor(self._part(used), ridge[used])),
                    )
                else:
                    self._regress(
                        solution, columns, used, union, Without(inverse, np.flatnonzero(~used[union]))
                    )
        except np.linalg.LinAlgError:  # rounding swamps this alpha
            for solution in batch:
                solution.failed = True
        for solution in batch:
            solution.seconds = (time.perf_counter() - began) / len(batch)

    def _part(self, mask: np.ndarray) -> np.ndarray:
        return self.lower if mask.all() else self.lower[mask][:, mask]

    def _regress(
        self,
        solution: _Solution,
        columns: np.ndarray,
        used: np.ndarray,
        within: np.ndarray,
        inverse: Factored | Without,
    ) -> None:
        """Solve for the rows that are used, given the inverse for them on the rows within."""
        problem, rows, trains = self.problem, self.rows[within], used[within]
        centred = np.where(
            trains[:, None], problem.targets[np.ix_(rows, columns)] - solution.mean[columns], 0
        )
        scale = abs(centred).max(axis=0, initial=0).clip(1e-300)  # single precision has a narrow range
        folds = np.where(trains, rows if problem.groups is None else problem.groups[rows], -1)
        regression = Regression(
            (centred / scale).astype(self.dtype), np.flatnonzero(~trains), members_by_size(folds)
        )
        dual, errors = regression.solve(inverse)
        solution.dual[np.ix_(within, columns)], solution.errors[np.ix_(within, columns)] = (
            dual * scale,
            errors * scale,
        )

    def error(self, solution: _Solution) -> float:
        """Return a solution's held-out error."""
        train = solution.request.train
        return self.problem.error(train, self.problem.targets[train] - solution.errors[solution.train])

    def trained(self, solution: _Solution) -> Trained:
        """Return what a solution predicts."""
        problem, request, member = self.problem, solution.request, solution.request.member
        test = np.searchsorted(self.rows, request.test)
        across = self.lower[test].astype(float) + self.lower[:, test].T
        across[np.arange(len(test)), test] /= 2
        targets, dual = problem.targets[request.train], solution.dual[solution.train]
        weights = problem.weights[request.train, None] * ~np.isnan(targets)
        fit = partial(member.solved, solution.alpha, dual=dual, mean=solution.mean, weights=weights)
        return Trained(
            member.name,
            member.model(solution.alpha),
            member.cutoff,
            targets - solution.errors[solution.train],
            across @ solution.dual + solution.mean,
            self.seconds + solution.seconds * len(request.alphas),
            lambda: [fit(problem.view(member.cutoff, request.train))],
        )


def _waves(matrices: list[_Matrix]) -> Iterator[list[list[_Matrix]]]:
    """Yield as many matrices as may be held at once, in families that Go computes together."""
    alike = defaultdict(list)
    for matrix in matrices:
        alike[matrix.member.cutoff, matrix.dtype, matrix.rows.tobytes()].append(matrix)
    wave: list[list[_Matrix]] = []
    for group in alike.values():
        most = max(1, int(_HELD_BYTES // max(1, group[0].n_bytes)))
        for places in related([matrix.member.fitted for matrix in group]):
            for first in range(0, len(places), most):
                family = [group[place] for place in places[first : first + most]]
                if wave and sum(m.n_bytes for some in [*wave, family] for m in some) > _HELD_BYTES:
                    yield wave
                    wave = []
                wave.append(family)
    yield wave


def _compute(problem: Problem, family: list[_Matrix]) -> None:
    began, first = time.perf_counter(), family[0]
    graphs = problem.view(first.member.cutoff, first.rows)
    lowers = triangles([matrix.member.fitted for matrix in family], graphs, first.dtype)
    for matrix, lower in zip(family, lowers, strict=True):
        matrix.lower, matrix.seconds = lower, (time.perf_counter() - began) / len(family)


def train_exactly(
    problem: Problem, requests: list[Request], advance: Callable[[float], None]
) -> list[tuple[float, Trained] | None]:
    """Return for each request its best alpha, as ``ALPHAS`` has it, with the member; or ``None`` if none could be solved.

    ``advance`` is told the share of the work that is done.
    """
    shared: dict[Hashable, list[Request]] = defaultdict(list)
    for request in requests:
        shared[request.member.identity, len(request.train) <= _DOUBLE_ROWS].append(request)
    best: dict[int, tuple[float, Trained]] = {}
    for wave in _waves([_Matrix(problem, some) for some in shared.values()]):
        for family in wave:
            _compute(problem, family)
        matrices = [matrix for family in wave for matrix in family]
        tasks = [(matrix, batch) for matrix in matrices for batch in matrix.solutions()]
        largest = max((matrix.n_bytes for matrix in matrices), default=0)
        threads = min(problem.threads, max(2, int(_HELD_BYTES // max(1, largest))))
        native.reserve(2 * threads * largest, "solving for the members", 'use effort="quick"')
        in_parallel(lambda task: task[0].solve(task[1]), tasks, threads)
        for matrix in matrices:
            solved = [s for own, batch in tasks if own is matrix for s in batch if not s.failed]
            for request in matrix.requests:
                options = [solution for solution in solved if solution.request is request]
                if options:
                    chosen = min(options, key=matrix.error)
                    best[id(request)] = chosen.relative, matrix.trained(chosen)
            matrix.lower = np.empty((0, 0))
        advance(len(best) / max(1, len(requests)))
    return [best.get(id(request)) for request in requests]
