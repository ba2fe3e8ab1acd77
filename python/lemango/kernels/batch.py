"""Several fitted kernels at once, so that Go computes what they have in common once."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lemango.core import native
from lemango.data.graphs import Graphs
from lemango.kernels.base import Kernel


def related(kernels: Sequence[Kernel]) -> list[list[int]]:
    """Return the kernels' places, in groups that share work. A custom kernel's numbers are its own, so it is alone."""
    numbers = native.call("kinship", kernels=[kernel.description_ for kernel in kernels])
    groups: dict[int, list[int]] = {}
    for place, number in enumerate(numbers):
        groups.setdefault(-1 - place if kernels[place]._functions else number, []).append(place)
    return list(groups.values())


def squares(kernels: Sequence[Kernel], graphs: Graphs) -> np.ndarray:
    """Return the matrix of each kernel of one group, on the first one's threads."""
    native.reserve_matrix(len(graphs), len(graphs), len(kernels))
    out = np.empty((len(kernels), len(graphs), len(graphs)))
    kernels[0]._run("matrices", graphs, kernels=[kernel.description_ for kernel in kernels], out=out)
    return out


def triangles(kernels: Sequence[Kernel], graphs: Graphs, dtype: np.dtype) -> np.ndarray:
    """Return ``squares`` in single or double precision, with zeros above each diagonal."""
    if dtype == np.float64:
        return np.tril(squares(kernels, graphs))
    native.reserve_matrix(len(graphs), len(graphs), len(kernels) / 2)
    out = np.zeros((len(kernels), len(graphs), len(graphs)), dtype)
    kernels[0]._run("triangles", graphs, kernels=[kernel.description_ for kernel in kernels], out=out)
    return out
