"""Saving estimators and graphs in a file that runs no code. Go writes and reads it; see docs/format.md."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from lemango.core import native
from lemango.core.files import PathLike
from lemango.data.graphs import Graphs
from lemango.estimator import GraphEstimator
from lemango.kernels import CustomKernel
from lemango.objects import Writer
from lemango.saving import values


def _estimators(base: type = GraphEstimator) -> dict[str, Any]:
    """Return lemango's own classes of estimators by name, without their bases."""
    subclasses: list[type] = base.__subclasses__()
    own = [cls for cls in subclasses if cls.__module__.startswith("lemango.")]
    if not own:
        return {base.__name__: base}
    return {name: leaf for cls in own for name, leaf in _estimators(cls).items()}


class _FileWriter(Writer):
    def object(self, thing: Any) -> dict[str, Any]:
        if type(thing) is Graphs:
            return super().object(thing) | {"reading": thing._reading}
        if _estimators().get(type(thing).__name__) is not type(thing):
            raise ValueError(
                f"only lemango's estimators and Graphs can be saved, and not {thing!r:.80}; pickle it instead"
            )
        if isinstance(thing, CustomKernel):
            raise ValueError(
                "a CustomKernel cannot be saved, as a saved file holds no code; pickle it instead"
            )
        return super().object(thing) | {
            "parameters": self.parameters(thing.get_params(deep=False)),
            "reading": getattr(thing, "reading_", None),
            "notes": self.parameters({name: getattr(thing, name) for name in getattr(thing, "_notes", ())}),
        }

    def parameters(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return {name: values.encode(value, self.object) for name, value in given.items()}

    def classes(self, classes: np.ndarray) -> dict[str, Any]:
        if classes.dtype.kind not in "biufU":
            raise ValueError(f"classes can be saved if they are strings or numbers, not {classes!r:.80}")
        return {"type": "str" if classes.dtype.kind == "U" else classes.dtype.name, "names": classes.tolist()}


class _FileReader:
    def object(self, written: dict[str, Any]) -> Any:
        kind, state = written["kind"], written["fitted"]
        if kind == "Graphs":
            return Graphs._from_reply(state["collection"], state["n_coordinates"], written["reading"])
        if kind not in _estimators():
            raise ValueError(f"this version of lemango has no {kind!r}")
        estimator = _estimators()[kind](**self.parameters(written["parameters"]))
        for name, value in self.parameters(written.get("notes")).items():
            if not name.endswith("_") or name.startswith("_"):
                raise ValueError(f"the attribute {name!r}")
            vars(estimator)[name] = value
            estimator._notes = tuple(written["notes"])
        if state is not None:
            estimator._restore(state, self)
            estimator.reading_ = written["reading"]
        return estimator

    def parameters(self, written: dict[str, Any] | None) -> dict[str, Any]:
        return {name: values.decode(value, self.object) for name, value in (written or {}).items()}

    def classes(self, written: dict[str, Any]) -> np.ndarray:
        return np.array(written["names"], written["type"])

    def score(self, written: float | None) -> float:
        return math.nan if written is None else float(written)


def save(estimator: Any, path: PathLike) -> None:
    """Write an estimator, fitted or not, or ``Graphs`` to one file.

    The file holds arrays and JSON. It appears complete or not at all. Go and C
    open it too, as does every later version of lemango.
    """
    written = _FileWriter().object(estimator)
    native.call("save", path=os.fsencode(Path(path).expanduser().resolve()), object=written)


def load(path: PathLike) -> Any:
    """Read what ``save``, Go or C wrote. A truncated, altered or newer file is a ``ValueError``."""
    written = native.call("load", path=os.fsencode(Path(path).expanduser()))
    try:
        return _FileReader().object(written)
    except MemoryError:
        raise
    except Exception as error:  # Go has checked all but what only Python knows: its classes and values
        raise ValueError(f"{path} does not hold what lemango saves: {error!r:.200}") from error
