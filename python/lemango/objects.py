"""Estimators and graphs as the objects of ``gonative/model``, which predicts with them and saves them."""

from __future__ import annotations

import math
import weakref
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from lemango.core import native
from lemango.core.progress import Progress
from lemango.data.graphs import Graphs

State = dict[str, Any]
"""What ``fit`` gave, in the schema of its kind; see docs/format.md."""


def fitted_attributes(estimator: Any) -> dict[str, Any]:
    """Return the attributes that ``fit`` set, which are none before it."""
    return {name: value for name, value in vars(estimator).items() if name[-1] == "_" and name[0] != "_"}


class Writer:
    """Writes the parts of a state as far as prediction needs them, so that anything can predict.

    Saving uses a subclass that also writes parameters and names, and refuses what it cannot.
    """

    def object(self, thing: Any) -> dict[str, Any]:
        """Write ``Graphs`` or an estimator, fitted or not."""
        if isinstance(thing, Graphs):
            state = {"collection": thing._request(), "n_coordinates": thing._n_coordinates}
            return {"kind": "Graphs", "fitted": state}
        own = next(cls for cls in type(thing).__mro__ if cls.__module__.startswith("lemango."))
        return {"kind": own.__name__, "fitted": thing._state(self) if hasattr(thing, "reading_") else None}

    def parameters(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Write Python values by name."""
        return {}

    def classes(self, classes: np.ndarray) -> dict[str, Any]:
        """Write ``classes_``."""
        return {"type": "int64", "names": list(range(len(classes)))}

    def score(self, value: float) -> float | None:
        """Write a number that may be NaN."""
        return float(value) if math.isfinite(value) else None


class Reader(Protocol):
    """Undoes each method of ``Writer``."""

    def object(self, written: dict[str, Any]) -> Any:
        """Read ``Graphs`` or an estimator."""

    def parameters(self, written: dict[str, Any] | None) -> dict[str, Any]:
        """Read Python values by name."""

    def classes(self, written: dict[str, Any]) -> np.ndarray:
        """Read ``classes_``."""

    def score(self, written: float | None) -> float:
        """Read a number that may be NaN."""


_opened: weakref.WeakKeyDictionary[Any, tuple[list[Any], native.Handle]] = weakref.WeakKeyDictionary()
"""Go's copy of each model, with the attributes that it was made from. It is never pickled."""


def open_model(model: Any, n_jobs: int | None, progress: Progress) -> native.Handle:
    """Return Go's copy of a fitted model, which is made again whenever a fitted attribute is replaced."""
    attributes = list(fitted_attributes(model).values())
    copied, handle = _opened.get(model, ([], None))
    if handle is None or list(map(id, copied)) != list(map(id, attributes)):
        handle = native.Handle()
        native.call(
            "open_model", n_jobs, progress, model._answer, handle=handle.number, object=Writer().object(model)
        )
        _opened[model] = attributes, handle
    return handle


def compute(
    model: Any, graphs: Graphs, outputs: tuple[str, ...], n_jobs: int | None, progress: Progress
) -> list[np.ndarray]:
    """Return a matrix with a row per graph for each of the outputs, which ``model.Output`` lists in Go."""
    handle = open_model(model, n_jobs, progress)
    reply = native.call(
        "compute",
        n_jobs,
        progress,
        model._answer,
        handle=handle.number,
        graphs=graphs._request(),
        outputs=outputs,
    )
    return [reply[name]["data"].reshape(-1, reply[name]["width"]) for name in outputs]
