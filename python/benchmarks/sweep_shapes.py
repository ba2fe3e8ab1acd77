"""The sweep's inputs, and the sizes in which the manual states costs."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from math import isqrt

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import shortest_path

import lemango as lm

#: The tiny graphs that go with two large ones, so that models have enough to learn from.
COMPANIONS = 18


def _graph(first: np.ndarray, second: np.ndarray) -> lm.Graphs:
    n = max(first.max(), second.max()) + 1
    return lm.Graphs.from_edges(np.column_stack([first, second]), [n], labels=np.zeros(n, int))


def star(m: int) -> lm.Graphs:
    """Return a star of m edges, with its hub last."""
    return _graph(np.arange(m), np.full(m, m))


def path(m: int) -> lm.Graphs:
    """Return a path of m edges."""
    return _graph(np.arange(m), np.arange(m) + 1)


def clique(m: int) -> lm.Graphs:
    """Return a clique of about m edges."""
    return _graph(*np.triu_indices(isqrt(2 * m) + 1, 1))


def grid(m: int) -> lm.Graphs:
    """Return a square grid of about m edges."""
    side = isqrt(m // 2) + 1
    v = np.arange(side * side).reshape(side, side)
    return _graph(np.append(v[:-1], v[:, :-1]), np.append(v[1:], v[:, 1:]))


def tree(m: int) -> lm.Graphs:
    """Return a tree of m edges, in which each vertex hangs from a random earlier one."""
    children = np.arange(m) + 1
    return _graph(np.random.default_rng(0).integers(children), children)


def windmill(m: int) -> lm.Graphs:
    """Return triangles that share one vertex, with about m edges."""
    rim = np.arange(m // 3 * 2) + 1
    return _graph(np.append(0 * rim, rim[::2]), np.append(rim, rim[1::2]))


def tiny(count: int) -> lm.Graphs:
    """Return so many random trees of 4 to 8 vertices, with three labels."""
    random = np.random.default_rng(0)
    sizes = random.integers(4, 9, count)
    roots = np.repeat(np.cumsum(sizes) - sizes, sizes)
    children = np.flatnonzero(np.arange(sizes.sum()) > roots)
    edges = np.column_stack([random.integers(roots[children], children), children])
    return lm.Graphs.from_edges(edges, sizes, labels=random.integers(3, size=sizes.sum()))


def _two(graph: Callable[[int], lm.Graphs]) -> Callable[[int], lm.Graphs]:
    return lambda m: graph(m * 6 // 10) + graph(m * 4 // 10) + tiny(COMPANIONS)


def _many(m: int) -> lm.Graphs:
    return tiny(COMPANIONS + m // 5)


def _distinct(shape: Callable[[int], lm.Graphs], directed: bool = False) -> Callable[[int], lm.Graphs]:
    def collection(m: int) -> lm.Graphs:
        X = shape(m)
        vertices, edges = np.arange(X.n_nodes.sum()), np.arange(len(X.edges))
        return lm.Graphs.from_edges(X.edges, X.n_nodes, labels=vertices, edge_labels=edges, directed=directed)

    return collection


#: Each gives a collection that grows by about so many edges.
SHAPES: dict[str, Callable[[int], lm.Graphs]] = {
    "star": _two(star),
    "path": _two(path),
    "clique": _two(clique),
    "grid": _two(grid),
    "tree": _two(tree),
    "windmill": _two(windmill),
    "distinct-tree": _distinct(_two(tree)),
    "distinct-star": _distinct(_two(star)),
    "sink": _distinct(_two(star), directed=True),
    "tiny": _many,
    "distinct-tiny": _distinct(_many),
}


def with_numbers(X: lm.Graphs) -> lm.Graphs:
    """Return the graphs with random coordinates, at a fixed density, and with edge weights and descriptors."""
    random = np.random.default_rng(0)
    sides = np.repeat(np.cbrt(X.n_nodes), X.n_nodes)
    return lm.Graphs.from_edges(
        X.edges,
        X.n_nodes,
        labels=X.labels,
        attributes=random.random((len(sides), 3)) * sides[:, None],
        edge_labels=X.edge_labels,
        directed=bool(X._directed.any()),
        weights=1 + random.random(len(X.edges)),
    ).with_descriptors(random.random((len(X), 2)))


def classes(X: lm.Graphs) -> np.ndarray:
    """Return two classes in turn."""
    return np.arange(len(X)) % 2


class Sizes:
    """The sizes of a collection's graphs. A cost is an expression in these, summed over its entries."""

    def __init__(self, X: lm.Graphs) -> None:
        self._graphs = X
        self.graphs, self.labels = float(len(X)), len(np.unique(np.asarray(X.labels)))
        self.n, self.m = X.n_nodes.astype(float), X.n_edges.astype(float)

    @cached_property
    def _arcs(self) -> scipy.sparse.csr_array:
        edges, n = self._graphs.edges, int(self.n.sum())
        arcs = scipy.sparse.csr_array((np.ones(len(edges)), tuple(edges.T)), shape=(n, n))
        return arcs if self._graphs._directed.any() else arcs + arcs.T

    def _per_vertex(self, values: np.ndarray) -> np.ndarray:
        return np.repeat(values, self._graphs.n_nodes)

    @cached_property
    def degrees(self) -> np.ndarray:
        """The degree of each vertex."""
        return np.bincount(self._graphs.edges.ravel()).astype(float)

    @cached_property
    def diameter(self) -> float:
        """The largest distance from the first vertex, which is at least half the first graph's diameter."""
        distances = shortest_path(self._arcs, directed=False, indices=0, unweighted=True)
        return distances[np.isfinite(distances)].max()

    def walks(self, length: int) -> np.ndarray:
        """Return the number of walks of up to so many edges from each vertex, which may also stand still."""
        walks = np.ones(len(self.degrees))
        for _ in range(length):
            walks = walks + self._arcs @ walks
        return walks

    def disc_vertices(self, radius: int) -> np.ndarray:
        """Return a bound on the vertices within ``radius`` of each vertex."""
        return np.minimum(self.walks(radius), self._per_vertex(self.n))

    def discs(self, radius: int) -> np.ndarray:
        """Return a bound on the edges between those vertices."""
        by_paths = np.minimum(self.walks(radius + 1), self.disc_vertices(radius) ** 2)
        return np.minimum(by_paths, self._per_vertex(self.m))

    def subgraphs(self, size: int) -> np.ndarray:
        """Return the stars of so many vertices around each vertex, which bound the connected subgraphs."""
        return self.degrees ** (size - 1)

    @cached_property
    def kinds(self) -> np.ndarray:
        """A bound on the kinds of neighbours of each vertex."""
        return np.minimum(self.degrees, self.labels)

    @cached_property
    def columns(self) -> float:
        """The columns that the embeddings give to the labels."""
        return min(4096, self.labels)

    @cached_property
    def cores(self) -> float:
        """A bound on the largest core number: an edge's lesser degree, and the root of the edges."""
        return min(self.degrees[self._graphs.edges].min(axis=1).max(), np.sqrt(2 * self.m.max()))

    def label_sequences(self, length: int) -> float:
        """Return a bound on the pairs of an edge and the labels of a walk from it."""
        walks = np.ones(len(self.degrees))
        for _ in range(length):
            walks = self._arcs @ walks
        return min(self.m.sum() * float(self.labels) ** length, walks.sum())
