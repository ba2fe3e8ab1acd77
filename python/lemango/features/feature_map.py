"""Sparse features of a kernel that counts."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from sklearn.base import TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from lemango.core import native
from lemango.core.params import count
from lemango.data.adapters.kinds import as_iterator
from lemango.data.graphs import Graphs
from lemango.kernels import Kernel
from lemango.kernels.holder import KernelHolder
from lemango.objects import Reader, State, Writer

_BATCH_SIZE = 20_000


class Occurrence(NamedTuple):
    """A place where a feature is counted."""

    graph: int
    roots: list[int]
    """The vertices that form the feature."""
    round: int
    """The number of refinement rounds behind it."""
    vertices: list[int]
    """The vertices within ``round`` edges of the roots."""


class FeatureMap(TransformerMixin, KernelHolder):
    """Sparse features whose products are a kernel, for linear models on many graphs.

    Parameters
    ----------
    kernel
        Any kernel with finite features; ``WeisfeilerLeman()`` by default. Its ``normalize``
        and ``n_jobs`` apply. A new graph's norm includes the colours that ``fit`` did not see.
    n_features
        If given, colours are hashed into so many columns, and no vocabulary is kept.
        Colours that share a column add up.

    Examples
    --------
    >>> X = lm.Graphs.from_smiles(["CCO", "CCN"], invariants="element")
    >>> F = FeatureMap(lm.WeisfeilerLeman(n_iter=1, normalize=False)).fit_transform(X)
    >>> (F @ F.T).toarray()
    array([[8., 5.],
           [5., 8.]])
    """

    def __init__(self, kernel: Kernel | None = None, n_features: int | None = None) -> None:
        self.kernel = kernel
        self.n_features = n_features

    def _fit_like(self, kernel: Kernel, graphs: Graphs) -> FeatureMap:
        """Take what a fitted kernel learnt, and the vocabulary of ``graphs``."""
        hashed = 0 if self.n_features is None else count("n_features", self.n_features)
        kernel._call("features", graphs[:0], hashed=hashed)  # refuses a kernel without any
        batches = [] if hashed else [kernel._call("vocabulary", graphs)]
        self.kernel_, self.reading_ = kernel._comparing_with(Graphs.concatenate([])), kernel.reading_
        self._colors, self._hashed = batches, hashed
        return self

    @property
    def vocabulary_(self) -> np.ndarray | None:
        """The colour of each column, in increasing order, or ``None`` for hashed columns."""
        if len(self._colors) > 1:  # partial_fit only lists its batches, and so stays linear
            colors = np.sort(np.concatenate(self._colors))
            self._colors = [np.delete(colors, np.flatnonzero(colors[1:] == colors[:-1]))]
        return None if self._hashed else self._colors[0]

    @property
    def n_features_out_(self) -> int:
        """The number of columns."""
        return self._hashed if self.vocabulary_ is None else len(self.vocabulary_)

    def _state(self, write: Writer) -> State:
        return {"kernel": write.object(self.kernel_), "vocabulary": self.vocabulary_, "hashed": self._hashed}

    def _restore(self, state: State, read: Reader) -> None:
        self.kernel_ = read.object(state["kernel"])
        self._colors, self._hashed = [state["vocabulary"]], state["hashed"]

    def _n_known_colors(self, graphs: Graphs) -> int:
        return 0 if self.vocabulary_ is None else len(np.unique(self._call("features", graphs)[1]))

    def _call(self, operation: str, graphs: Graphs, **request: Any) -> Any:
        request |= (
            {"hashed": self.n_features_out_} if self.vocabulary_ is None else {"vocabulary": self.vocabulary_}
        )
        return self.kernel_._call(operation, graphs, **request)

    def fit(self, X: Any, y: Any = None) -> FeatureMap:
        """Fit the kernel and, without ``n_features``, list the colours of ``X``."""
        kernel = clone(self._inner_kernel())._learn(X)
        return self._fit_like(kernel, kernel.graphs_)

    def partial_fit(self, X: Any, y: Any = None) -> FeatureMap:
        """Add the colours of another batch. The kernel learns from the first batch alone.

        Columns are renumbered as colours are added, so transform only after the last batch.
        """
        if not hasattr(self, "kernel_"):
            return self.fit(X)
        if not self._hashed:
            fresh = self.kernel_._call("vocabulary", self._new_graphs(X))
            crowded = sum(map(len, self._colors)) > 2 * len(self._colors[0])
            self._colors = [self.vocabulary_, fresh] if crowded else [*self._colors, fresh]
        return self

    def fit_transform(self, X: Any, y: Any = None) -> scipy.sparse.csr_matrix:
        """Fit, and return the features of ``X``."""
        kernel = clone(self._inner_kernel())._learn(X)
        return self._fit_like(kernel, kernel.graphs_).transform(kernel.graphs_)

    def transform(self, X: Any) -> scipy.sparse.csr_matrix:
        """Return a CSR matrix with a row per graph."""
        return self._features(self._new_graphs(X))

    def _features(self, graphs: Graphs) -> scipy.sparse.csr_matrix:
        # Batches let Go reuse its memory. The arrays are sized by the batches so far, and trimmed in place.
        values, columns, start = np.empty(0), np.empty(0, np.int32), np.zeros(len(graphs) + 1, np.int64)
        for rows, batch in self.kernel_._batches(graphs, _BATCH_SIZE):
            new_values, new_columns, new_start = self._call("features", batch)
            filled, done = start[rows.start], rows.start + len(batch)
            start[rows.start : done + 1] = filled + new_start
            if len(batch) == len(graphs):
                values, columns = new_values, new_columns
                break
            if start[done] > len(values):
                room = int(start[done] * min(1.1 * len(graphs) / done, 64))
                native.reserve(12 * room, "the features", "use transform_batches, or lemango.dask")
                old, values, columns = (
                    (values[:filled], columns[:filled]),
                    np.empty(room),
                    np.empty(room, np.int32),
                )
                values[:filled], columns[:filled] = old
            values[filled : start[done]], columns[filled : start[done]] = new_values, new_columns
        for array in (values, columns):
            array.resize(start[-1], refcheck=False)
        index = start.astype(np.int32) if start[-1] < 2**31 else start
        return scipy.sparse.csr_matrix((values, columns, index), shape=(len(graphs), self.n_features_out_))

    def transform_vertices(self, X: Any) -> scipy.sparse.csr_matrix:
        """Return a CSR matrix with a row per vertex, graph after graph.

        A feature is divided among the vertices that form it, as in ``explain``, so
        a graph's rows add up to its row of ``transform``.
        """
        graphs = self._new_graphs(X)
        shape = graphs.n_nodes.sum(), self.n_features_out_
        return scipy.sparse.csr_matrix(tuple(self._call("vertex_features", graphs)), shape=shape)

    def transform_batches(self, X: Any, batch_size: int = 10_000) -> Iterator[scipy.sparse.csr_matrix]:
        """Yield the features of ``batch_size`` graphs at a time; ``X`` may be a generator of any length."""
        size = count("batch_size", batch_size)
        if isinstance(X, Graphs):
            return (self.transform(X[first : first + size]) for first in range(0, len(X), size))
        items = as_iterator(X)
        return map(self.transform, iter(lambda: list(itertools.islice(items, size)), []))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return each column's colour in hexadecimal, or for hashed columns ``hash0``, ``hash1``, ..."""
        check_is_fitted(self)
        native.reserve(100 * self.n_features_out_, "naming the columns", "lower n_features")
        if self.vocabulary_ is None:
            return np.array([f"hash{i}" for i in range(self.n_features_out_)], object)
        return np.array([f"{color:016x}" for color in self.vocabulary_.tolist()], object)

    def locate(self, column: int, X: Any) -> Occurrence:
        """Return the first place in the graphs ``X`` where a column's feature occurs."""
        graphs = self._new_graphs(X)
        found = self._call("locate", graphs, column=count("column", column, 0))
        if found is None:
            raise ValueError(f"column {column} does not occur in these graphs")
        return Occurrence(found["graph"], found["roots"].tolist(), found["round"], found["vertices"].tolist())
