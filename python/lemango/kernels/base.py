"""The one mechanism behind every kernel: a description that Go computes."""

from __future__ import annotations

import copy
import weakref
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from sklearn.base import TransformerMixin, clone

from lemango.core import native
from lemango.core.params import plain, seed
from lemango.core.progress import Bar, Progress
from lemango.data.convert import Reading, as_graphs
from lemango.data.graphs import Graphs
from lemango.estimator import GraphEstimator
from lemango.objects import Reader, State, Writer

NodeLabels = bool | Literal["degree"]
Description = dict[str, Any]

_indexes: weakref.WeakKeyDictionary[Kernel, tuple[Description, native.Handle]] = weakref.WeakKeyDictionary()
"""Go's index of a kernel's fitted graphs, built by ``fit`` or on first use, and never pickled."""


class Kernel(TransformerMixin, GraphEstimator):
    """The base of all kernels. A subclass only stores its parameters; Go knows it by its name.

    Parameters
    ----------
    node_labels
        Whether to use vertex labels if the graphs have them, or ``"degree"`` to use
        degrees instead. A kernel with a ``base`` leaves this to the base.
    edge_labels
        Whether to use edge labels if the graphs have them. Likewise.
    normalize
        Whether to give cosines. A graph without features then gets zeros.
    n_jobs
        The number of threads. ``None`` is every core, at most ``OMP_NUM_THREADS``.
    progress
        Whether to show a bar. ``"auto"`` does once work proves long and a person is watching.

    Attributes
    ----------
    graphs_ : Graphs
        The graphs of ``fit``.
    description_ : dict
        The parameters, with all that ``fit`` learnt and drew.
    """

    normalize: bool
    n_jobs: int | None
    progress: Progress

    def _describe(self) -> Description:
        own = next(cls for cls in type(self).__mro__ if cls.__module__.startswith(__package__))
        description: Description = {"name": own.__name__}
        for name in own._get_param_names():  # type: ignore[attr-defined]
            if name == "base":
                description[name] = self._inner_kernel()._describe()
            elif name not in ("n_jobs", "progress"):
                value = getattr(self, name)
                description[name] = seed(value) if name == "random_state" else plain(name, value)
        return description

    def _call(self, operation: str, description: Description, graphs: Graphs, **request: Any) -> Any:
        return native.call(
            operation, self.n_jobs, self.progress, kernel=description, graphs=graphs._request(), **request
        )

    def _remember(self, description: Description, graphs: Graphs, reading: Reading) -> Kernel:
        self.description_, self.graphs_, self.reading_ = description, graphs, reading
        _indexes.pop(self, None)
        return self

    def _state(self, write: Writer) -> State:
        return {"description": self.description_, "graphs": write.object(self.graphs_)}

    def _restore(self, state: State, read: Reader) -> None:
        self.description_, self.graphs_ = state["description"], read.object(state["graphs"])

    def _over(self, graphs: Graphs) -> Kernel:
        """Return a copy that keeps what was learnt, but compares with these graphs."""
        return clone(self)._remember(self.description_, graphs, self.reading_)

    def _seeded(self, fallback: int) -> Kernel:
        """Return a copy in which each ``random_state`` that is ``None`` is ``fallback``."""
        unset = [
            name
            for name, value in self.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        return clone(self).set_params(**dict.fromkeys(unset, fallback))

    def _batches(self, graphs: Graphs, size: int) -> Iterator[tuple[slice, Graphs]]:
        """Yield so many graphs at a time, with their places."""
        if len(graphs) <= size:
            yield from [(slice(0, len(graphs)), graphs)] if len(graphs) else []
            return
        self._call("check", self.description_, graphs)  # so that an error names the graph among all of them
        with Bar(self.progress) as bar:
            for first in range(0, len(graphs), size):
                bar.show("transforming", first / len(graphs))
                yield slice(first, first + size), graphs[first : first + size]

    def _blocks(self, graphs: Graphs) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield ``transform(graphs)`` in blocks of rows, so that it is never held whole."""
        for rows, batch in self._batches(graphs, max(1, 2**23 // max(1, len(self.graphs_)))):
            yield rows, self._cross(batch)

    def _cross(self, graphs: Graphs) -> np.ndarray:
        native.reserve_matrix(len(graphs), len(self.graphs_))
        index, out = self._index(), np.empty((len(graphs), len(self.graphs_)))
        native.call(
            "cross", self.n_jobs, self.progress, graphs=graphs._request(), index=index.number, out=out
        )
        return out

    def _matrices(
        self, description: Description, graphs: Graphs, rounds: list[int] | None = None
    ) -> tuple[np.ndarray, Description]:
        """Return a stack of square matrices, one for each of ``rounds``, and the fitted description."""
        n, copies = len(graphs), len(rounds) if rounds else 1
        native.reserve_matrix(n, n, copies)
        out = np.empty((copies, n, n))
        return out, self._call("matrices", description, graphs, rounds=rounds, out=out)

    def _learn(self, X: Any) -> Kernel:
        """Fit without an index, for callers that will not ``transform`` against these graphs."""
        graphs, reading = self._training_graphs(X)
        return self._remember(self._call("fit", self._describe(), graphs)["description"], graphs, reading)

    def _index(self) -> native.Handle:
        description = self.description_
        indexed, index = _indexes.get(self, (None, None))
        if index is None or indexed is not description:
            index = native.Handle()
            self._call("index", description, self.graphs_, index=index.number)
            _indexes[self] = description, index
        return index

    def fit(self, X: Any, y: Any = None) -> Kernel:
        """Remember the graphs ``X``, learn from them what the kernel needs, and do their share of the work."""
        fitted = copy.copy(self)._learn(X)
        index = fitted._index()
        _indexes[self._remember(fitted.description_, fitted.graphs_, fitted.reading_)] = (
            fitted.description_,
            index,
        )
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit, and return the kernel matrix of ``X`` with itself."""
        graphs, reading = self._training_graphs(X)
        matrices, description = self._matrices(self._describe(), graphs)
        self._remember(description, graphs, reading)
        return matrices[0]

    def transform(self, X: Any) -> np.ndarray:
        """Return the kernel matrix of the graphs ``X`` (rows) by those of ``fit``."""
        return self._cross(self._new_graphs(X))

    def diag(self, X: Any) -> np.ndarray:
        """Return k(G, G) for each graph. A kernel that is not fitted learns from ``X`` for this call."""
        if hasattr(self, "description_"):
            return self._call("diagonal", self.description_, self._new_graphs(X))
        return self._call("diagonal", self._describe(), as_graphs(X))
