"""The kernel matrices of a parameter grid, each computed once."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from lemango.core import native
from lemango.data.graphs import Graphs
from lemango.kernels import Kernel
from lemango.kernels.batch import related, squares

_SHARED_BYTES = 2 << 30


class Candidate(NamedTuple):
    """One point of a grid."""

    rank: int
    """Its place in the grid, which breaks ties."""
    params: dict[str, Any]
    kernel: Kernel
    """Fitted."""


def expand(param_grid: Any) -> list[dict[str, Any]]:
    """List the points of a grid, as ``GridSearchCV`` would."""
    try:
        return list(ParameterGrid({} if param_grid is None else param_grid)) or [{}]
    except TypeError as error:
        raise ValueError(f"param_grid must map parameter names to lists of values: {error}") from None


def _fits(n_bytes: int) -> bool:
    try:
        native.reserve(3 * n_bytes, "", "")
    except MemoryError:
        return False
    return n_bytes <= _SHARED_BYTES


def kernel_matrices(
    kernel: Kernel, graphs: Graphs, grid: list[dict[str, Any]], seed: int
) -> Iterator[tuple[Candidate, np.ndarray]]:
    """Yield each point with its matrix. Those that can share work, as by differing only in rounds, do."""
    native.reserve_matrix(len(graphs), len(graphs), 1.5)
    points = [  # all are fitted first, so that a bad one fails early
        Candidate(
            rank, params, clone(kernel).set_params(**clone(params, safe=False))._seeded(seed)._learn(graphs)
        )
        for rank, params in enumerate(grid)
    ]
    for ranks in related([point.kernel for point in points]):
        family = [points[rank] for rank in ranks]
        together = _fits(8 * len(graphs) ** 2 * len(family))
        for batch in [family] if together else [[point] for point in family]:
            yield from zip(batch, squares([point.kernel for point in batch], graphs), strict=True)
