"""What each level of effort may spend. Costs are estimated, never timed, so that a seed fixes the result."""

from __future__ import annotations

from typing import Any, NamedTuple


class Effort(NamedTuple):
    """The limits of one level."""

    tier: int
    """The portfolio's candidates up to this tier are tried."""
    steps: float
    """That a member may spend on counting, per graph. Small collections get more."""
    pilot: int
    """The graphs on which all candidates are tried, with all alphas."""
    flops: float
    """For the exact solves on all graphs."""
    least_members: int
    """That are trained on all graphs, whatever they cost."""
    exact: int
    """The most graphs for an exact solve."""
    landmarks: int
    """That stand in for more graphs."""


_EFFORTS = {
    "quick": Effort(tier=0, steps=1e4, pilot=1000, flops=1e11, least_members=2, exact=5000, landmarks=2048),
    "normal": Effort(
        tier=1, steps=4e4, pilot=1500, flops=6.5e11, least_members=3, exact=12_000, landmarks=4096
    ),
    "best": Effort(tier=2, steps=4e5, pilot=3000, flops=1e13, least_members=6, exact=16_000, landmarks=8192),
}


def effort_of(name: Any) -> Effort:
    """Return the limits for the parameter ``effort``."""
    if not isinstance(name, str) or name not in _EFFORTS:
        raise ValueError(f'effort must be "quick", "normal" or "best", not {name!r}')
    return _EFFORTS[name]
