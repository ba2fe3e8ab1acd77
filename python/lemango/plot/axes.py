"""What all pictures share."""

from __future__ import annotations

from typing import Any

from lemango.core.params import extra

plt = extra("matplotlib.pyplot", "plot")


def axes_of(ax: Any, size: tuple[float, float] = (5, 4)) -> Any:
    """Return ``ax``, or that of a new figure."""
    return plt.subplots(figsize=size, layout="constrained")[1] if ax is None else ax


def as_text(value: Any) -> str:
    """Keep matplotlib from reading a user's text as mathematics."""
    return str(value).replace("$", r"\$")
