"""What a job of the sweep is, and the costs that several share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import lemango as lm

#: The terms of a cost, from ``Sizes``. The size of the input is always one more.
Cost = Callable[[Any], list[Any]]
Work = Callable[[], object]


def linear(s: Any) -> list[Any]:
    """Return no term beyond the input's size."""
    return []


def matrix(s: Any) -> list[Any]:
    """Return the pairs of graphs."""
    return [s.graphs**2]


def solve(s: Any) -> list[Any]:
    """Return the cost of solving with a kernel matrix."""
    return [s.graphs**3]


class Job(NamedTuple):
    """One thing to time."""

    name: str
    """Its words include the public names that it covers."""
    prepare: Callable[[lm.Graphs], Work]
    """Does what is not timed, in a folder of its own, and returns what is."""
    cost: Cost = linear
    shapes: Sequence[str] | None = None
    """Those to which it applies, if not all."""


def call(function: Callable[..., object], *makers: Callable[[lm.Graphs], Any]) -> Callable[[lm.Graphs], Work]:
    """Prepare a function's arguments, each by its maker. Without makers, the graphs are the only argument."""

    def prepare(X: lm.Graphs) -> Work:
        arguments = [make(X) for make in makers] or [X]
        return lambda: function(*arguments)

    return prepare


def same(X: lm.Graphs) -> lm.Graphs:
    """Return the graphs as they are."""
    return X
