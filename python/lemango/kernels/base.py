"""The one mechanism behind every kernel: a description that Go computes."""

from __future__ import annotations

import copy
import numbers
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np
from sklearn.base import TransformerMixin, clone

from lemango.core import native
from lemango.core.params import for_json, seed
from lemango.core.progress import Bar, Progress
from lemango.data.graphs import Graphs
from lemango.estimator import GraphEstimator, overridden
from lemango.objects import Reader, State, Writer

NodeLabels = bool | Literal["degree"] | Sequence[str]
Description = dict[str, Any]
Function = Callable[[Graphs, Graphs], Any]

_kept: weakref.WeakKeyDictionary[Kernel, dict[str, native.Handle]] = weakref.WeakKeyDictionary()
"""What Go has prepared of a kernel's fitted graphs, by operation. It is never pickled."""


def as_part(name: str, value: Any) -> Kernel:
    """Return a parameter that must be a kernel which Go can compute."""
    if not isinstance(value, Kernel):
        raise ValueError(f"{name} must be a lemango kernel such as WeisfeilerLeman(), not {value!r}")
    if replaced := overridden(value, ("fit", "transform", "fit_transform", "diag", "__call__")):
        raise ValueError(
            f"{name} is a {type(value).__name__}, which overrides {replaced[0]}, and that would be ignored here; "
            "give your function to CustomKernel instead"
        )
    return value


@dataclass(eq=False, repr=False)
class Kernel(TransformerMixin, GraphEstimator):
    """The base of all kernels. A subclass only lists its parameters; Go knows it by its name.

    ``a + b``, ``a * b`` and ``2 * a`` are kernels too; see ``Sum`` and ``Product``.

    Parameters
    ----------
    normalize
        Whether to give cosines. A graph without features then gets zeros.
    n_jobs
        The number of threads. ``None`` is every core, at most ``OMP_NUM_THREADS``. That of the
        outermost kernel applies to all its parts.
    progress
        Whether to show a bar. ``"auto"`` does once work proves long and a person is watching.

    Attributes
    ----------
    graphs_ : Graphs
        The graphs of ``fit``.
    description_ : dict
        The parameters, with all that ``fit`` learnt and drew.
    """

    _: KW_ONLY
    normalize: bool = True
    n_jobs: int | None = None
    progress: Progress = "auto"

    _functions: tuple[Function, ...] = field(default=(), init=False)
    """Those of the custom kernels within, by the numbers that the description gives them."""
    _learns: bool = field(default=True, init=False)
    """Whether a fit on other graphs could give another kernel."""

    _operators: ClassVar[dict[str, Callable[..., Kernel]]] = {}
    """What ``+`` and ``*`` build. The classes that they need are built on this one, and fill it in."""
    __array_ufunc__ = None  # so that a NumPy number leaves its product with a kernel to the kernel

    def __add__(self, other: Any) -> Kernel:
        return self._operators["add"](self, other) if isinstance(other, Kernel) else NotImplemented

    def __radd__(self, other: Any) -> Kernel:
        return self if isinstance(other, int) and other == 0 else NotImplemented  # as sum() starts

    def __mul__(self, other: Any) -> Kernel:
        if isinstance(other, Kernel):
            return self._operators["multiply"](self, other)
        return self._operators["scale"](self, other) if isinstance(other, numbers.Real) else NotImplemented

    __rmul__ = __mul__

    def _parts(self) -> dict[str, Kernel | list[Kernel]]:
        """Return the parameters that hold kernels."""
        return {}

    def _describe(self, functions: list[Function]) -> Description:
        """Return the description that Go reads, and list the functions that it names."""
        own: Any = next(cls for cls in type(self).__mro__ if cls.__module__.startswith("lemango."))
        description: Description = {"name": own.__name__}
        for name, part in self._parts().items():
            if isinstance(part, list):
                description[name] = [one._describe(functions) for one in part]
            else:
                description[name] = part._describe(functions)
        for name in sorted(set(own._get_param_names()) - {"n_jobs", "progress", *description}):
            description[name] = self._describe_parameter(name, functions)
        return description

    def _describe_parameter(self, name: str, functions: list[Function]) -> Any:
        value = getattr(self, name)
        return seed(value) if name == "random_state" else for_json(name, value)

    def _answer(self, question: dict[str, Any]) -> np.ndarray:
        """Run the function of a custom kernel for Go."""
        like = self.graphs_._n_coordinates, self.graphs_._reading
        rows = Graphs._from_reply(question["rows"], *like)
        columns = Graphs._from_reply(question["columns"], *like) if "columns" in question else rows
        result = self._functions[question["function"]](rows, columns)
        matrix = np.asarray(result.toarray() if hasattr(result, "toarray") else result, float)
        if matrix.shape != (len(rows), len(columns)):
            raise ValueError(
                f"CustomKernel's function returned the shape {matrix.shape} for {len(rows)} by {len(columns)} graphs"
            )
        return matrix

    def _run(self, operation: str, graphs: Graphs, **request: Any) -> Any:
        """Call Go on this kernel's threads."""
        return native.call(
            operation, self.n_jobs, self.progress, self._answer, graphs=graphs._request(), **request
        )

    def _call(self, operation: str, graphs: Graphs, **request: Any) -> Any:
        """Apply the fitted kernel to graphs."""
        return self._run(operation, graphs, kernel=self.description_, **request)

    def _learned(self, X: Any) -> Kernel:
        """Return a fitted copy, which has not yet done the graphs' share of the work."""
        fitted, functions = copy.copy(self), list[Function]()
        fitted.graphs_, fitted.reading_ = self._training_graphs(X)
        description = self._describe(functions)
        fitted._functions = tuple(functions)
        reply = fitted._run("fit", fitted.graphs_, kernel=description)
        fitted.description_, fitted._learns = reply["description"], reply["learns"]
        return fitted

    def _become(self, fitted: Kernel) -> Kernel:
        """Take over the fit of a copy, all at once."""
        names = "description_", "graphs_", "reading_", "_functions", "_learns"
        self.__dict__.update({name: getattr(fitted, name) for name in names})
        _kept[self] = _kept.get(fitted, {})
        return self

    def _learn(self, X: Any) -> Kernel:
        """Fit without an index, for callers that will not ``transform`` against these graphs."""
        fitted = self._learned(X)
        fitted._call("check", fitted.graphs_)
        return self._become(fitted)

    def _state(self, write: Writer) -> State:
        return {"description": self.description_, "graphs": write.object(self.graphs_)}

    def _restore(self, state: State, read: Reader) -> None:
        self.description_, self.graphs_ = state["description"], read.object(state["graphs"])

    def _comparing_with(self, graphs: Graphs) -> Kernel:
        """Return a copy that keeps what was learnt, but compares with these graphs."""
        other = copy.copy(self)
        other.graphs_ = graphs
        return clone(self)._become(other)

    def _seeded(self, fallback: int) -> Kernel:
        """Return a copy in which each ``random_state`` that is ``None`` is ``fallback``."""
        unset = [
            name
            for name, value in self.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        return clone(self).set_params(**dict.fromkeys(unset, fallback))

    def _prepared(self, operation: str, **request: Any) -> int:
        """Return the handle of what an operation keeps of the fitted graphs, running it on first use."""
        kept = _kept.setdefault(self, {})
        if operation not in kept:
            handle = native.Handle()
            self._run(operation, self.graphs_, handle=handle.number, **request)
            kept.setdefault(operation, handle)
        return kept[operation].number

    def _index(self) -> int:
        return self._prepared("index", kernels=[self.description_])

    def _batches(self, graphs: Graphs, size: int) -> Iterator[tuple[slice, Graphs]]:
        """Yield so many graphs at a time, with their places."""
        if len(graphs) <= size:
            yield from [(slice(0, len(graphs)), graphs)] if len(graphs) else []
            return
        self._call("check", graphs)  # so that an error names the graph among all of them
        with Bar(self.progress) as bar:
            for first in range(0, len(graphs), size):
                bar.show("transforming", first / len(graphs))
                yield slice(first, first + size), graphs[first : first + size]

    def _blocks(self, graphs: Graphs) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield ``transform(graphs)`` in blocks of rows, so that it is never held whole."""
        for rows, batch in self._batches(graphs, max(1, 2**23 // max(1, len(self.graphs_)))):
            yield rows, self._cross(batch)

    def _cross(self, graphs: Graphs) -> np.ndarray:
        index = self._index()
        native.reserve_matrix(len(graphs), len(self.graphs_))
        out = np.empty((len(graphs), len(self.graphs_)))
        self._run("cross", graphs, handle=index, out=out)
        return out

    def _square(self, graphs: Graphs) -> np.ndarray:
        native.reserve_matrix(len(graphs), len(graphs))
        out = np.empty((len(graphs), len(graphs)))
        self._run("matrices", graphs, kernels=[self.description_], out=out)
        return out

    def _shares(self, graphs: Graphs, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Split ``transform(graphs) @ coefficients`` into a row per vertex, and a base value per column."""
        explainer = self._prepared("explainer", kernel=self.description_)
        shares, base = self._run("explain", graphs, handle=explainer, coefficients=native.rows(coefficients))
        return native.matrix(shares), base  # type: ignore[return-value]

    def fit(self, X: Any, y: Any = None) -> Kernel:
        """Remember the graphs ``X``, learn from them what the kernel needs, and do their share of the work."""
        fitted = self._learned(X)
        fitted._index()
        return self._become(fitted)

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit, and return the kernel matrix of ``X`` with itself."""
        fitted = self._learned(X)
        matrix = fitted._square(fitted.graphs_)
        self._become(fitted)
        return matrix

    def transform(self, X: Any) -> np.ndarray:
        """Return the kernel matrix of the graphs ``X`` (rows) by those of ``fit``."""
        return self._cross(self._new_graphs(X))

    def __call__(self, X: Any, Y: Any = None) -> np.ndarray:
        """Return the kernel matrix of the graphs ``X`` by the graphs ``Y``, or by themselves.

        A kernel that is not fitted learns from the columns' graphs, for this call alone.
        """
        if overridden(self, ("fit", "transform", "fit_transform")):
            return clone(self).fit_transform(X) if Y is None else clone(self).fit(Y).transform(X)
        fitted = self._applied_to(X if Y is None else Y)
        return fitted._square(fitted.graphs_) if Y is None else fitted._cross(fitted._new_graphs(X))

    def diag(self, X: Any) -> np.ndarray:
        """Return k(G, G) for each graph. A kernel that is not fitted learns from ``X`` for this call."""
        fitted = self._applied_to(X)
        return fitted._call("diagonal", fitted.graphs_)

    def _applied_to(self, X: Any) -> Kernel:
        """Return a copy that compares with ``X``, and has learnt from it unless this one is fitted."""
        if not hasattr(self, "description_"):
            return self._learned(X)
        other = copy.copy(self)
        other.graphs_ = self._new_graphs(X)
        return other


@dataclass(eq=False, repr=False)
class LabelledKernel(Kernel):
    """The base of the kernels that read graphs themselves. See ``Kernel`` for the other shared parameters.

    Parameters
    ----------
    node_labels
        Whether to use vertex labels if the graphs have them; ``"degree"`` to use degrees
        instead; or for molecules a list of the invariants that label an atom, such as
        ``["element", "aromatic"]``.
    edge_labels
        Whether to use edge labels if the graphs have them.
    """

    _: KW_ONLY
    node_labels: NodeLabels = True
    edge_labels: bool = True
