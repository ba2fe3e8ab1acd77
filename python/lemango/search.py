"""Finding the graphs of a library that are most like some others."""

from __future__ import annotations

import math
import numbers
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from sklearn.base import TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from lemango.core.params import count
from lemango.data.graphs import Graphs
from lemango.kernels import Kernel, Tanimoto, WeisfeilerLeman
from lemango.kernels.holder import KernelHolder
from lemango.objects import Reader, State, Writer


def _library(kernel: Kernel) -> int:
    return kernel._prepared("library", kernel=kernel.description_)


def _threshold(value: Any) -> float:
    if not isinstance(value, numbers.Real) or isinstance(value, bool) or not math.isfinite(value):
        raise ValueError(f"threshold must be a number such as 0.7, not {value!r}")
    return float(value)


class _Found(NamedTuple):
    """The arrays of a CSR matrix of similarities, with the best first in each row."""

    data: np.ndarray
    indices: np.ndarray
    indptr: np.ndarray
    shape: tuple[int, int]

    def matrix(self) -> scipy.sparse.csr_matrix:
        return scipy.sparse.csr_matrix(self[:3], shape=self.shape)


def _as_distances(found: _Found) -> scipy.sparse.csr_matrix:
    if found.data.max(initial=0) > 1 + 1e-9:
        raise ValueError(
            f"distances are 1 - similarity, but this kernel reaches {found.data.max():g}; set its normalize=True"
        )
    distances = (1 - found.data).round(12).clip(0)  # so that 0.7 gives 0.3, and not a little more
    return found._replace(data=distances).matrix()


class NearestGraphs(TransformerMixin, KernelHolder):
    """Exact search of a library of graphs, under any kernel and without holding its matrix.

    The similarity of two graphs is their kernel. Of equally similar graphs, the earlier comes
    first. Where a method is given no queries ``Y``, it takes the library's own graphs, and none
    of them is its own neighbour.

    Parameters
    ----------
    kernel
        Any kernel; ``Tanimoto(WeisfeilerLeman(n_iter=2))`` by default, which on molecules is much like
        Morgan counts of radius 2. A ``Tanimoto`` has an index of its own, and is by far the quickest.
        The kernel's ``n_jobs`` applies.
    n_neighbors
        How many graphs to find for each query; at most those of the library.

    Attributes
    ----------
    kernel_ : Kernel
        The fitted kernel, whose ``graphs_`` are the library.
    columns_ : list of dict
        In a file from ``lemango index``, the ``name`` of each of the library's columns, and its ``cells`` as text.

    Examples
    --------
    >>> library = NearestGraphs(n_neighbors=2).fit(["CCO", "c1ccccc1O", "CCCO", "CCN"])
    >>> similarities, indices = library.kneighbors(["CCCCO"])
    >>> similarities.round(2), indices
    (array([[0.59, 0.26]]), array([[2, 0]]))
    """

    columns_: list[dict[str, Any]]

    def __init__(self, kernel: Kernel | None = None, n_neighbors: int = 10) -> None:
        self.kernel = kernel
        self.n_neighbors = n_neighbors

    def _default_kernel(self) -> Kernel:
        return Tanimoto(WeisfeilerLeman(n_iter=2))

    def _state(self, write: Writer) -> State:
        return {"kernel": write.object(self.kernel_), "columns": self.columns_}

    def _restore(self, state: State, read: Reader) -> None:
        self.kernel_, self.columns_ = read.object(state["kernel"]), state["columns"] or []

    def fit(self, X: Any, y: Any = None) -> NearestGraphs:
        """Index the graphs ``X``, which are the library."""
        count("n_neighbors", self.n_neighbors)
        kernel = clone(self._inner_kernel())._learned(X)
        _library(kernel)
        self.kernel_, self.columns_, self.reading_ = kernel, [], kernel.reading_
        return self

    def fit_transform(self, X: Any, y: Any = None) -> scipy.sparse.csr_matrix:
        """Fit, and return ``transform`` of the same graphs."""
        return self.fit(X).transform(self.kernel_.graphs_)

    def _own_graphs(self) -> Graphs:
        check_is_fitted(self)
        return self.kernel_.graphs_

    def _search(self, Y: Any, n_neighbors: int | None, threshold: float | None) -> _Found:
        """Return the graphs that meet both conditions."""
        queries = self._own_graphs() if Y is None else self._new_graphs(Y)
        own = self.kernel_.graphs_
        data, indices, indptr = self.kernel_._run(
            "search",
            queries,
            handle=_library(self.kernel_),
            n_neighbors=min(n_neighbors or 0, len(own)),
            threshold=threshold,
            others=Y is None,
        )
        return _Found(data, indices, indptr, (len(queries), len(own)))

    def kneighbors(self, Y: Any = None, n_neighbors: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return the similarities of the nearest graphs, best first, and their indices, with a row per query."""
        wanted = count("n_neighbors", self.n_neighbors if n_neighbors is None else n_neighbors)
        found = self._search(Y, wanted, None)
        shape = found.shape[0], min(wanted, found.shape[1] - (Y is None))
        return found.data.reshape(shape), found.indices.astype(np.intp).reshape(shape)

    def within(self, Y: Any = None, threshold: float = 0.7) -> scipy.sparse.csr_matrix:
        """Return the similarities of at least ``threshold``, as a CSR matrix of the queries by the library."""
        return self._search(Y, None, _threshold(threshold)).matrix().sorted_indices()

    def distances_within(self, Y: Any = None, threshold: float = 0.7) -> scipy.sparse.csr_matrix:
        """Return 1 − similarity for the pairs of ``within``, as ``DBSCAN(metric="precomputed")`` takes it.

        Each row has its nearest first, and a distance of 0 is stored.
        """
        return _as_distances(self._search(Y, None, _threshold(threshold)))

    def transform(self, X: Any) -> scipy.sparse.csr_matrix:
        """Return 1 − similarity for each graph's nearest, as scikit-learn takes a precomputed sparse graph.

        As in its ``KNeighborsTransformer``, a row has ``n_neighbors + 1`` entries, since
        one of them may be the graph itself.
        """
        return _as_distances(self._search(X, count("n_neighbors", self.n_neighbors) + 1, None))

    def pick_diverse(self, n: int, picked: Any = ()) -> np.ndarray:
        """Return the indices of ``n`` graphs of the library that are unlike each other, or of as many as are left.

        By the MaxMin rule, each is the graph that is least similar to its nearest among those
        before it, so any leading part of the result is diverse too. Graphs without vertices are passed over.

        Parameters
        ----------
        n
            How many to pick.
        picked
            The indices of graphs that count as picked already, and are not returned. Without any,
            picking starts at the library's first graph.
        """
        own, earlier = self._own_graphs(), np.atleast_1d(picked)
        if earlier.size and (
            earlier.dtype.kind not in "iu" or earlier.min() < 0 or earlier.max() >= len(own)
        ):
            raise ValueError(f"picked must be indices from 0 to {len(own) - 1}, not {picked!r:.80}")
        picks = self.kernel_._run(
            "pick_diverse",
            own,
            handle=_library(self.kernel_),
            count=min(count("n", n), len(own)),
            picked=earlier.astype(np.int32),
        )
        return picks.astype(np.intp)
