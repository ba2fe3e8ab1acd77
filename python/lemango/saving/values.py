"""The values of parameters in a saved file, where anything but a scalar or a list is ``{type: content}``."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

_DTYPE = re.compile(r"[<|][biufU][1-9]\d*")
_BIT_GENERATORS = ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")


def encode(value: Any, write_object: Callable[[Any], Any]) -> Any:
    """Return a value as JSON. ``write_object`` gets whatever is of no type known here."""

    def each(values: Any) -> list[Any]:
        return [encode(item, write_object) for item in values]

    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else {"float": repr(value)}
    if isinstance(value, list):
        return each(value)
    if isinstance(value, tuple):
        return {"tuple": each(value)}
    if isinstance(value, range):
        return {"range": [value.start, value.stop, value.step]}
    if isinstance(value, dict):
        return {"dict": [each(pair) for pair in value.items()]}
    if isinstance(value, np.ndarray) and _DTYPE.fullmatch(value.dtype.newbyteorder("<").str):
        little = value.astype(value.dtype.newbyteorder("<"))
        return {"array": [little.dtype.str, little.shape, {"bytes": little.tobytes()}]}
    if isinstance(value, np.random.RandomState):
        return {"random_state": encode(value.get_state(legacy=False), write_object)}
    if isinstance(value, np.random.Generator):
        return {"generator": encode(value.bit_generator.state, write_object)}
    return {"object": write_object(value)}


def decode(written: Any, read_object: Callable[[Any], Any]) -> Any:
    """Undo ``encode``."""
    if isinstance(written, list):
        return [decode(item, read_object) for item in written]
    if not isinstance(written, dict):
        return written
    ((kind, content),) = written.items()
    if kind == "object":
        return read_object(content)
    return _BUILDERS[kind](decode(content, read_object))


def _array(content: list[Any]) -> np.ndarray:
    dtype, shape, data = content
    if not _DTYPE.fullmatch(dtype) or not isinstance(shape, list):
        raise ValueError(f"an array of {dtype!r}")
    return np.frombuffer(data, dtype).reshape(shape).copy()


def _bit_generator(state: dict[str, Any]) -> Any:
    if state["bit_generator"] not in _BIT_GENERATORS:
        raise ValueError(f"a random state of {state['bit_generator']!r}")
    # NumPy indexes its buffers by these without a check.
    if not (0 <= state["state"].get("pos", 0) <= 624 and 0 <= state.get("buffer_pos", 0) <= 4):
        raise ValueError("a random state out of range")
    bits = getattr(np.random, state["bit_generator"])(0)
    bits.state = state
    return bits


def _random_state(state: dict[str, Any]) -> np.random.RandomState:
    random = np.random.RandomState(_bit_generator(state))
    random.set_state(state)
    return random


_BUILDERS: dict[str, Callable[[Any], Any]] = {
    "float": float,
    "tuple": tuple,
    "range": lambda content: range(*content),
    "dict": lambda pairs: {key: value for key, value in pairs},  # noqa: C416 (dict would expand a long range)
    "bytes": bytes,
    "array": _array,
    "random_state": _random_state,
    "generator": lambda state: np.random.Generator(_bit_generator(state)),
}
