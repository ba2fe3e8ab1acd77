"""A candidate with its bandwidths chosen, and the kernel ridge regression that it becomes."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from lemango.automatic.portfolio import Candidate
from lemango.automatic.problem import Problem, power_of_two
from lemango.data.graphs import Graphs
from lemango.kernels import RBF, Kernel, MeanEmbedding
from lemango.models.ridge import KernelRidge

ALPHAS = (0.003, 0.02, 0.1, 0.5, 2)
"""As shares of a graph's kernel with itself."""
_MEDIAN_SAMPLE = 200


class Member(NamedTuple):
    """A kernel that is ready to train."""

    name: str
    kernel: Kernel
    """As a user would write it."""
    fitted: Kernel
    cutoff: float
    identity: Hashable
    """Equal for the members of different splits that have the same matrix."""

    def alpha_unit(self, diagonal: np.ndarray, weights: np.ndarray) -> float:
        """Return what ``ALPHAS`` are multiplied by, given the training graphs' k(G, G) and weights.

        Most of a kernel that is not normalised is the graphs' size, and not what tells them apart.
        """
        size = power_of_two(diagonal.mean())
        return (size if size <= 8 else size / 10) * power_of_two(weights.mean())

    def model(self, alpha: float) -> KernelRidge:
        """Return the estimator that a user would fit to get this member."""
        return KernelRidge(self.kernel, alphas=[alpha])

    def solved(
        self, alpha: float, graphs: Graphs, dual: np.ndarray, mean: np.ndarray, weights: np.ndarray
    ) -> KernelRidge:
        """Return that estimator, fitted, from its coefficients for some graphs."""
        model = self.model(alpha)
        model.kernel_, model.reading_ = self.fitted._comparing_with(graphs), self.fitted.reading_
        model.dual_coef_, model.intercept_, model.sample_weight_ = dual, mean, weights
        model.best_params_, model.best_score_ = {"alpha": alpha}, np.nan
        return model


def _with_bandwidths(kernel: Kernel, graphs: Graphs, chosen: list[float], threads: int) -> Kernel:
    """Return a copy whose bandwidths follow from the graphs only to a power of two, and list those powers."""
    kernel = clone(kernel)
    for name, part in kernel._parts().items():
        if isinstance(part, list):
            kernel.set_params(**{name: [_with_bandwidths(one, graphs, chosen, threads) for one in part]})
        else:
            kernel.set_params(**{name: _with_bandwidths(part, graphs, chosen, threads)})
    if isinstance(kernel, MeanEmbedding):
        variance = _learned(kernel, graphs, threads).variance_
        chosen.append(power_of_two(variance))
        kernel.gamma *= variance / chosen[-1]
    if isinstance(kernel, RBF):
        chosen.append(power_of_two(_learned(kernel, graphs[:_MEDIAN_SAMPLE], threads).gamma_))
        kernel.gamma = chosen[-1]
    return kernel


def _learned(kernel: Kernel, graphs: Graphs, threads: int) -> Any:
    return clone(kernel).set_params(n_jobs=threads, progress=False)._learned(graphs)


def settle(problem: Problem, candidates: list[Candidate], sample: np.ndarray, split: int) -> list[Member]:
    """Fit the candidates on some training rows of a split."""
    views = {
        cutoff: problem.view(cutoff, sample) for cutoff in {candidate.cutoff for candidate in candidates}
    }
    members = []
    for candidate in candidates:
        graphs, chosen = views[candidate.cutoff], list[float]()
        kernel = _with_bandwidths(candidate.kernel, graphs, chosen, problem.threads)
        identity = candidate.name, *chosen, split if candidate.standardizes else None
        fitted = _learned(kernel, graphs, problem.threads)
        members.append(Member(candidate.name, kernel, fitted, candidate.cutoff, identity))
    return members
