"""Parameters and targets as users give them, turned into plain values."""

from __future__ import annotations

import importlib
import math
import numbers
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

Seed = int | np.random.RandomState | np.random.Generator | None


def for_json(name: str, value: Any) -> Any:
    """Return a parameter as JSON can hold it."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return [for_json(name, item) for item in value]
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise ValueError(f"{name} cannot be {value!r}")


def count(name: str, value: Any, least: int = 1) -> int:
    """Return a parameter that must be an integer of at least ``least``."""
    if not isinstance(value, numbers.Integral) or isinstance(value, bool) or int(value) < least:
        raise ValueError(f"{name} must be an integer of at least {least}, not {value!r}")
    return int(value)


def positives(name: str, values: Any) -> np.ndarray:
    """Return the distinct candidates for a positive parameter, in increasing order."""
    try:
        array = np.unique(np.asarray(values, dtype=float))
    except (TypeError, ValueError):
        array = np.empty(0)
    if not len(array) or not np.all((array > 0) & np.isfinite(array)):
        raise ValueError(f"{name} must be one or more positive numbers, not {values!r}")
    return array


def seed(random_state: Seed) -> int:
    """Return the integer that stands for a ``random_state``, drawing one if need be."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31))
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return count("random_state", random_state, 0)


def extra(module: str, name: str) -> Any:
    """Import an optional dependency, or say which extra has it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f'this needs {module}; in your clone of lemango, run pip install ".[{name}]"'
        ) from error
