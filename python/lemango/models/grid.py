"""The kernel matrices of a parameter grid, each computed once."""

from __future__ import annotations

import copy
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from lemango.core import native
from lemango.data.graphs import Graphs
from lemango.kernels import Kernel
from lemango.kernels.base import Description

_MAX_SHARED_ROUND = 254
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


def _innermost(description: Description) -> Description:
    return _innermost(description["base"]) if "base" in description else description


def _fits(n_bytes: int) -> bool:
    try:
        native.reserve(3 * n_bytes, "", "")
    except MemoryError:
        return False
    return n_bytes <= _SHARED_BYTES


def kernel_matrices(
    kernel: Kernel, graphs: Graphs, grid: list[dict[str, Any]], seed: int
) -> Iterator[tuple[Candidate, np.ndarray]]:
    """Yield each point with its matrix. Those that differ only in ``n_iter`` share one refinement."""
    native.reserve_matrix(len(graphs), len(graphs), 1.5)
    families: dict[str, list[tuple[int, Candidate]]] = {}
    for rank, params in enumerate(grid):  # all are fitted first, so that a bad one fails early
        point = clone(kernel).set_params(**clone(params, safe=False))._seeded(seed)
        reply = point._call("fit", point._describe(), graphs)
        point._remember(reply["description"], graphs, {})
        rest = copy.deepcopy(point.description_)
        rounds = _innermost(rest).pop("n_iter", -1)
        del rest["fitted"]
        shared = 0 <= rounds <= _MAX_SHARED_ROUND and not reply["implicit"]
        family = json.dumps(rest, sort_keys=True) if shared else str(rank)
        families.setdefault(family, []).append((rounds, Candidate(rank, params, point)))
    for members in families.values():
        together = _fits(8 * len(graphs) ** 2 * len(members))
        for batch in [members] if together else [[member] for member in members]:
            deepest = max(batch, key=lambda member: member[0])[1].kernel
            cuts = [rounds for rounds, _ in batch] if len(batch) > 1 else None
            matrices = deepest._matrices(deepest.description_, graphs, cuts)[0]
            yield from zip((candidate for _, candidate in batch), matrices, strict=True)
            del matrices
