"""Prediction intervals by normalised conformal prediction (Papadopoulos, Gammerman and Vovk, 2008).

A graph's scale of error grows with its distance from the training graphs and with the members'
disagreement. Held-out errors, over their scales, then say how many scales an interval must span.
"""

from __future__ import annotations

import math
import numbers
from typing import Any

import numpy as np
from scipy.optimize import lsq_linear

from lemango.automatic.blend import weighted_sum
from lemango.automatic.problem import Problem
from lemango.automatic.recipe import Blend
from lemango.kernels import Kernel

ErrorModel = dict[str, Any]
"""Go's ``model.ErrorModel``."""

_MOST_ROWS = 3000
_MOST_DISAGREEMENT = 2
"""Members that all but agree differ by a trace of the held-out target itself, which must not be magnified."""
_PRIOR = np.array([0.5, 1, 0])
"""The factors of 1, of unfamiliarity and of disagreement, before any error is seen."""
_PRIOR_ERRORS = 25
"""How many errors that is worth."""
_FLOORED = 1 / 3
"""The share of the held-out graphs that get the least scale."""


def _familiarity_without_self(problem: Problem, familiar: Kernel, rows: np.ndarray) -> np.ndarray:
    """Return the similarity of training graphs to the nearest one of another group."""
    groups = np.arange(len(problem.graphs)) if problem.groups is None else problem.groups
    nearest = np.empty(len(rows))
    for places, block in familiar._comparing_with(problem.graphs)._blocks(problem.graphs[rows]):
        block[groups[rows[places], None] == groups] = 0
        nearest[places] = block.max(axis=1).clip(0, 1)
    return nearest


def _error_model(errors: np.ndarray, unfamiliar: np.ndarray, spread: np.ndarray) -> ErrorModel:
    """Fit a scale to absolute errors. A fifth or more is fixed beforehand, so that it is positive and rises.

    It stops falling where the held-out graphs run out: a graph may be far more familiar than they, and still noisy.
    """
    size = errors.mean() if errors.any() else 0.0
    if not size:
        return {"base": 0.0, "unfamiliar": 0.0, "disagreement": 0.0, "least": 0.0, "ratios": errors}
    terms = np.column_stack([np.ones(len(errors)), unfamiliar, spread / size])
    fitted = lsq_linear(
        terms, errors / size, bounds=(0, [np.inf, np.inf, _MOST_DISAGREEMENT]), method="bvls"
    ).x
    trust = 0.8 * len(errors) / (len(errors) + _PRIOR_ERRORS)
    factors = trust * fitted + (1 - trust) * _PRIOR
    scales = size * terms @ factors
    least = np.quantile(scales, _FLOORED)
    return {
        "base": factors[0] * size,
        "unfamiliar": factors[1] * size,
        "disagreement": factors[2],
        "least": least,
        "ratios": np.sort(errors / scales.clip(least)),
    }


def error_models(problem: Problem, blend: Blend, familiar: Kernel) -> list[ErrorModel]:
    """Describe each target's errors, given the blend of all the problem's graphs."""
    mean = blend.held_out()
    known = ~np.isnan(mean - problem.targets)
    shuffled = np.random.default_rng(problem.seed).permutation(len(mean))
    by_target = [shuffled[column[shuffled]][:_MOST_ROWS] for column in known.T]
    rows, nearest = np.unique(np.concatenate(by_target)), np.zeros(len(mean))
    nearest[rows] = _familiarity_without_self(problem, familiar, rows)
    squares = (np.array([member.held_out for member in blend.members]) - mean) ** 2
    spread = np.sqrt(weighted_sum(squares, blend.weights))
    errors = abs(mean - problem.targets)
    return [_error_model(errors[own, t], 1 - nearest[own], spread[own, t]) for t, own in enumerate(by_target)]


def spans(models: list[ErrorModel], coverage: Any) -> np.ndarray:
    """Return how many scales each target's interval reaches to either side; infinitely many if too few errors are known."""
    if not isinstance(coverage, numbers.Real) or not 0 < float(coverage) < 1:
        raise ValueError(f"coverage must be between 0 and 1, not {coverage!r}")
    found = []
    for model in models:
        n = len(model["ratios"])
        rank = math.ceil((n + 1) * float(coverage) - 1e-9)
        found.append(model["ratios"][max(rank, 1) - 1] if rank <= n else np.inf)
    return np.array(found)
