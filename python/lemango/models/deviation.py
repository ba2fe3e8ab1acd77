"""The uncertainty of a kernel ridge regression, read as a Gaussian process.

With H = (K + alpha·diag(1/w))⁻¹ on the graphs that are measured, a new measurement at x, of average
weight, has the variance

    s²·(k(x, x) − k(x, ·)·H·k(·, x) + alpha / mean(w)).

With c the dual coefficients, a graph that is left out has an error of c_i / √H_ii times its own deviation
over s. The amplitude s puts nine in ten of these errors within a Gaussian's 90% interval. The likeliest s
would not do: with a small alpha, a few equal graphs with different targets make it far too large.

A factor of H is as large as the kernel matrix, so it is computed on first use and never saved.
"""

from __future__ import annotations

import weakref
from typing import Any, NamedTuple

import numpy as np
import scipy.stats

from lemango.core import lapack, native
from lemango.data.graphs import Graphs
from lemango.models.inverses import alike_columns

_COVERAGE = 0.9


class _Process(NamedTuple):
    """The process of some targets that are measured for the same graphs."""

    rows: np.ndarray
    columns: np.ndarray
    factor: np.ndarray
    """M, with Mᵀ·M = H."""
    amplitudes: np.ndarray
    noise: float


_cache: weakref.WeakKeyDictionary[Any, tuple[np.ndarray, list[_Process]]] = weakref.WeakKeyDictionary()
"""Each model's processes, with the coefficients of the fit that they belong to."""


def _processes(model: Any) -> list[_Process]:
    coefficients, processes = _cache.get(model, (None, []))
    if coefficients is model.dual_coef_:
        return processes
    alpha, graphs = model.best_params_["alpha"], model.kernel_.graphs_
    alike = alike_columns(model.sample_weight_ > 0)
    native.reserve_matrix(len(graphs), len(graphs), 2 + len(alike))
    matrix, processes = model.kernel_._cross(graphs), []
    for columns in alike:
        rows = np.flatnonzero(model.sample_weight_[:, columns[0]])
        weights, dual = model.sample_weight_[rows, columns[0]], model._dual()[np.ix_(rows, columns)]
        factor = lapack.inverse_factor(matrix[np.ix_(rows, rows)], alpha / weights)
        errors = abs(dual) / np.sqrt(np.einsum("ij,ij->j", factor, factor))[:, None]
        amplitudes = np.quantile(errors, _COVERAGE, axis=0) / scipy.stats.halfnorm.ppf(_COVERAGE)
        processes.append(_Process(rows, columns, factor, amplitudes, alpha / weights.mean()))
    _cache[model] = model.dual_coef_, processes
    return processes


def deviations(model: Any, graphs: Graphs) -> np.ndarray:
    """Return the standard deviation of each target of each graph, for a fitted ``KernelRidge``."""
    processes, selves = _processes(model), model.kernel_.diag(graphs)
    result = np.empty((len(graphs), model.sample_weight_.shape[1]))
    for places, block in model.kernel_._blocks(graphs):
        for process in processes:
            whitened = lapack.interruptible(np.matmul, block[:, process.rows], process.factor.T)
            unexplained = np.maximum(selves[places] - np.einsum("ij,ij->i", whitened, whitened), 0)
            result[places, process.columns] = np.outer(
                np.sqrt(unexplained + process.noise), process.amplitudes
            )
    return result
