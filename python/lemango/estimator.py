"""What all estimators share."""

from __future__ import annotations

import functools
import inspect
import warnings
import weakref
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from lemango.core.progress import Progress
from lemango.data.convert import Reading, conform, convert, gather, holds_molecules, read, record
from lemango.data.examples import unparsed
from lemango.data.graphs import Graphs
from lemango.data.recovery.from_colors import ways_from_colors
from lemango.data.recovery.from_graphs import ways_from_graphs
from lemango.data.recovery.ways import Way, read_unrecorded
from lemango.objects import Reader, State, Writer, compute, open_model

_recovered: weakref.WeakKeyDictionary[GraphEstimator, tuple[Any, dict[str, Any]]] = (
    weakref.WeakKeyDictionary()
)
"""Each estimator's ``reading_``, and what has been worked out about the things that it does not record."""


def _giving_arrays(method: Callable[..., Any]) -> Callable[..., Any]:
    """Keep data frames out of a transforming method.

    scikit-learn's ``set_output`` puts the index of ``X`` on an array, but leaves alone a frame that
    an inner call has made from packed graphs, whose rows are numbered from 0.
    """

    @functools.wraps(method)
    def unframed(self: Any, X: Any, *args: Any, **kwargs: Any) -> Any:
        if get_config()["transform_output"] == "default":
            result = method(self, X, *args, **kwargs)
        else:
            with config_context(transform_output="default"):
                result = method(self, X, *args, **kwargs)
        return np.asarray(result) if hasattr(result, "columns") else result

    return unframed


def overridden(estimator: Any, names: Iterable[str]) -> list[str]:
    """Return those of the named methods that a user's subclass has replaced."""
    owners = {name: next((c for c in type(estimator).__mro__ if name in vars(c)), None) for name in names}
    ours = ("lemango.", "sklearn.")
    return [name for name, owner in owners.items() if owner and not owner.__module__.startswith(ours)]


class GraphEstimator(BaseEstimator):
    """An estimator whose samples are graphs.

    Subclasses set their fitted attributes together and last, so that a failed or
    interrupted ``fit`` leaves the earlier one in place.
    """

    reading_: Reading

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        for name in ("transform", "fit_transform"):
            if inspect.isfunction(vars(cls).get(name)) and cls.__module__.startswith("lemango."):
                setattr(cls, name, _giving_arrays(vars(cls)[name]))

    @available_if(lambda self: hasattr(self, "transform"))
    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return a name for each column of ``transform``: the class's name and the column's number."""
        check_is_fitted(self)
        owner: Any = next(cls for cls in type(self).__mro__ if cls.__module__.startswith("lemango."))
        with config_context(transform_output="default"):
            width = inspect.unwrap(owner.transform)(self, Graphs.concatenate([])).shape[1]
        return np.array([f"{type(self).__name__.lower()}{i}" for i in range(width)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def _state(self, write: Writer) -> State:
        """Return what ``fit`` gave, but for ``reading_``, as this kind's struct in ``gonative/model`` has it."""
        raise NotImplementedError

    def _restore(self, state: State, read: Reader) -> None:
        """Set the fitted attributes from a state that Go has checked."""
        raise NotImplementedError

    def _resources(self) -> tuple[int | None, Progress]:
        """Return the ``n_jobs`` and ``progress`` for predicting: the estimator's own, or its fitted kernel's."""
        owner: Any = self if hasattr(self, "n_jobs") else vars(self)["kernel_"]
        return owner.n_jobs, owner.progress

    def _answer(self, question: dict[str, Any]) -> np.ndarray:
        """Run for Go the function of a custom kernel within the fitted one."""
        return vars(self)["kernel_"]._answer(question)

    def _prepare(self) -> None:
        """Give the fitted model to Go now, so that the first prediction is as quick as the rest."""
        open_model(self, *self._resources())

    def _compute(self, X: Any, *outputs: str) -> list[np.ndarray]:
        """Return a matrix, with a row per graph, for each of the model's outputs that is named."""
        graphs = self._new_graphs(X)
        if failed := np.flatnonzero(unparsed(graphs)).tolist():
            warnings.warn(
                f"the molecules {failed!r:.80} could not be parsed; what is predicted for them means nothing",
                stacklevel=3,
            )
        return compute(self, graphs, outputs, *self._resources())

    def _parsing_jobs(self) -> int | None:
        """Return the ``n_jobs`` for parsing SMILES: the estimator's own, or its kernel's."""
        owner: Any
        for owner in self, vars(self).get("kernel"), vars(self).get("kernel_"):
            if getattr(owner, "n_jobs", None) is not None:
                return owner.n_jobs
        return None

    def _as_graphs(self, X: Any) -> Graphs:
        return read(X, {}, self._parsing_jobs())

    def _training_graphs(self, X: Any) -> tuple[Graphs, Reading]:
        graphs, reading = convert(X, self._parsing_jobs())
        if not len(graphs):
            raise ValueError("there are no graphs to fit")
        return graphs, reading

    def _new_graphs(self, X: Any) -> Graphs:
        if "reading_" not in vars(self):  # which spares a call on one graph the slower check
            check_is_fitted(self)
        reading, given = self._full_reading(), gather(X)
        if "molecules" not in reading and holds_molecules(given):
            ways = self._recover(self._ways_of_reading)
            if ways or self._uses_labels("node_labels"):
                given = read_unrecorded(given, ways, format_1="source" not in reading)
        return conform(read(given, reading, self._parsing_jobs()), reading, self._uses_labels)

    def _recover(self, find: Callable[[], Any]) -> Any:
        """Return the result of a method, which is called once for each ``fit``."""
        reading, found = _recovered.get(self, (None, {}))
        if reading is not self.reading_:
            found = {}
        if find.__name__ not in found:
            found[find.__name__] = find()
            _recovered[self] = self.reading_, found
        return found[find.__name__]

    def _held_graphs(self) -> Graphs:
        """Return those graphs of ``fit`` that are kept, which may be none."""
        return getattr(getattr(self, "kernel_", self), "graphs_", None) or Graphs.concatenate([])

    def _full_reading(self) -> Reading:
        """Return ``reading_``; where it was not recorded, with the direction that the kept graphs show."""
        reading = self.reading_ or {}
        if "source" not in reading and self._recover(self._holds_directed):
            return reading | {"directed": True}
        return reading

    def _holds_directed(self) -> bool:
        return bool(record(self._held_graphs()).get("directed"))

    def _ways_of_reading(self) -> list[Way]:
        """Return how the graphs of ``fit`` may have been made from molecules, going by what is left of them."""
        if len(self._held_graphs()):
            return ways_from_graphs(self._held_graphs())
        return ways_from_colors(self._n_known_colors, self._uses_labels("node_labels"))

    def _n_known_colors(self, graphs: Graphs) -> int:
        """Return how many distinct colours of ``graphs`` were seen in ``fit``, if colours are all that is kept."""
        return 0

    def _uses_labels(self, option: str) -> bool:
        """Return whether the graphs' own ``"node_labels"``, or their ``"edge_labels"``, may affect the result."""
        settings = {name: value for name, value in self.get_params().items() if name.endswith(option)}
        # A kernel with a base leaves its labels to the base.
        own = [
            v for name, v in settings.items() if f"{name.removesuffix(option)}base__{option}" not in settings
        ]
        return not own or any(value is not False and value != "degree" for value in own)
