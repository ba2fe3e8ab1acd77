"""What ``KernelSVC`` and ``KernelRidge`` share: the search through a kernel's grid."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
from sklearn.base import clone

from lemango.core.params import seed
from lemango.core.progress import Bar
from lemango.data.convert import record
from lemango.data.examples import Examples
from lemango.data.folds import Split
from lemango.data.graphs import Graphs
from lemango.kernels import Kernel
from lemango.kernels.holder import KernelHolder
from lemango.models.fold_model import FoldModel
from lemango.models.grid import Candidate, expand, kernel_matrices
from lemango.objects import Reader, State, Writer


class Solution(NamedTuple):
    """The best model for one matrix and one split."""

    score: float
    """Cross-validated within the training graphs; higher is better."""
    params: dict[str, Any]
    model: Any


class Solver(Protocol):
    """Trains on the same splits of one matrix after another. It never reads a test graph's target."""

    def solve(self, kernel: Kernel, matrix: np.ndarray) -> list[Solution | str | None]:
        """Return for each split its solution, the reason why it has none, or ``None`` if an earlier one is better."""


class Winner(NamedTuple):
    """The best point of the grid for one split."""

    kernel: Kernel
    solution: Solution
    merit: tuple[float, int]
    """The score, and the place from the end of the grid, which breaks ties."""


def _entry(point: Candidate, solution: Solution) -> Winner:
    score = -np.inf if np.isnan(solution.score) else solution.score
    return Winner(point.kernel, solution._replace(params=point.params | solution.params), (score, point.rank))


class KernelModel(KernelHolder):
    """A model on a kernel that chooses its regularisation and the kernel's parameters."""

    param_grid: Any
    random_state: Any
    kernel_: Kernel
    intercept_: Any
    best_params_: dict[str, Any]
    best_score_: float

    def _solver(self, data: Examples, splits: list[Split], drawn: int) -> Solver:
        """Return a solver for these splits, whose training graphs are in increasing order."""
        raise NotImplementedError

    def _adopt(self, data: Examples, winner: Winner) -> None:
        """Set the fitted attributes that are the subclass's own, and ``kernel_``."""
        raise NotImplementedError

    def _fold_model(self, solution: Solution) -> FoldModel:
        """Return what a solution says about its test graphs."""
        raise NotImplementedError

    def _dual(self) -> Any:
        """Return the coefficients of the decision values, by graph of ``kernel_`` and by output."""
        raise NotImplementedError

    def _fit(self, data: Examples) -> Any:
        if data.weights is not None and not data.weights.all():
            data = data.take(np.flatnonzero(data.weights))
        [winner] = self._search(data, [(np.arange(len(data.y)), np.arange(0))])
        self._adopt(data, winner)
        self.best_params_, self.best_score_ = winner.solution.params, winner.solution.score
        self.reading_ = data.reading
        self._prepare()
        return self

    def _search(self, data: Examples, splits: list[Split]) -> list[Winner]:
        """Compute each matrix of the grid once, and return the best point for each split."""
        drawn, grid = seed(self.random_state), expand(self.param_grid)
        solver = _Dispatcher(self, data, splits, drawn)
        winners: dict[int, Winner] = {}
        failure = ""
        kernel = self._inner_kernel()
        with Bar(kernel.progress if len(grid) > 1 else False) as bar:
            # Grids tend to end with their richest kernel, against which the others can be abandoned early.
            for done, (point, matrix) in enumerate(kernel_matrices(kernel, data.graphs, grid[::-1], drawn)):
                for s, solution in enumerate(solver.solve(point.kernel, matrix)):
                    if isinstance(solution, str):
                        failure = solution
                    elif solution is not None:
                        entry = _entry(point, solution)
                        if s not in winners or entry.merit > winners[s].merit:
                            winners[s] = entry
                bar.show("searching the grid", (done + 1) / len(grid))
        if len(winners) < len(splits):
            raise ValueError(failure)
        return [winners[s] for s in range(len(splits))]

    def _kernel_learns(self, graphs: Graphs) -> bool:
        """Return whether any kernel of the grid takes something from the graphs of its ``fit``."""
        kernel = self._inner_kernel()
        points = (clone(kernel).set_params(**clone(params, safe=False)) for params in expand(self.param_grid))
        return any(point._seeded(0)._learned(graphs)._learns for point in points)

    def _fold_models(
        self,
        graphs: Graphs,
        y: np.ndarray,
        folds: list[Split],
        sample_weight: np.ndarray | None = None,
        groups: np.ndarray | None = None,
        single_matrix: bool = False,
    ) -> Iterator[Any]:
        """Yield, for each fold, what a clone that was fitted on its training graphs says about its test graphs.

        The folds share each matrix unless the kernel learns from graphs, or even then with ``single_matrix``.
        """
        data = Examples(graphs, record(graphs), y, sample_weight, groups, np.arange(len(y)))
        if sample_weight is not None:
            folds = [(train[sample_weight[train] > 0], test) for train, test in folds]
        if single_matrix or not self._kernel_learns(graphs):
            yield from (self._fold_model(winner.solution) for winner in self._search(data, folds))
            return
        for train, _ in folds:
            yield clone(self)._fit(data.take(train))

    def _state(self, write: Writer) -> State:
        return {
            "kernel": write.object(self.kernel_),
            "best_params": write.parameters(self.best_params_),
            "best_score": write.score(self.best_score_),
        }

    def _restore(self, state: State, read: Reader) -> None:
        self.kernel_ = read.object(state["kernel"])
        self.best_params_ = read.parameters(state["best_params"])
        self.best_score_ = read.score(state["best_score"])


class _Dispatcher:
    """A solver for any splits. One whose training graphs repeat or are out of order gets a matrix of its own."""

    def __init__(self, model: KernelModel, data: Examples, splits: list[Split], drawn: int) -> None:
        self._n_splits = len(splits)
        self._ordered = [s for s, (train, _) in enumerate(splits) if (np.diff(train) > 0).all()]
        self._shared = (
            model._solver(data, [splits[s] for s in self._ordered], drawn) if self._ordered else None
        )
        self._own = {}
        for s in sorted(set(range(len(splits))) - set(self._ordered)):
            rows, n_train = np.concatenate(splits[s]), len(splits[s][0])
            split = np.arange(n_train), np.arange(n_train, len(rows))
            self._own[s] = rows, model._solver(data.take(rows), [split], drawn)

    def solve(self, kernel: Kernel, matrix: np.ndarray) -> list[Solution | str | None]:
        solutions = {}
        if self._shared is not None:
            solutions = dict(zip(self._ordered, self._shared.solve(kernel, matrix), strict=True))
        for s, (rows, solver) in self._own.items():
            [solutions[s]] = solver.solve(kernel, matrix[np.ix_(rows, rows)])
        return [solutions[s] for s in range(self._n_splits)]
