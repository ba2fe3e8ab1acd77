"""What the members are trained on, and what training gives."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lemango.automatic.copies import scrambled, with_numbers
from lemango.data.graphs import Graphs
from lemango.models.scoring import take


def power_of_two(x: float) -> float:
    """Return the nearest power of two. The folds of one collection then mostly agree, and can share their work."""
    return float(2.0 ** np.round(np.log2(x))) if x > 0 else 1.0


def coordinates_of(graphs: Graphs) -> list[int]:
    """Return the vertex attributes that are coordinates, or that may be, as there are two or three."""
    attributes = graphs._nodes.columns.get("attributes")
    width = 0 if attributes is None else attributes.shape[1]
    return list(range(width - (graphs._n_coordinates or width * (width in (2, 3))), width))


def viewed(graphs: Graphs, cutoff: float, coordinates: list[int]) -> Graphs:
    """Return the graphs as a member with this cutoff sees them: with their own edges if it is 0."""
    return graphs.with_radius_edges(cutoff, columns=coordinates) if cutoff else graphs


@dataclass
class Problem:
    """A regression. A classifier's targets are its classes, one-hot."""

    graphs: Graphs
    shapes: np.ndarray
    """From ``copies.shapes_of``."""
    targets: np.ndarray
    """A row per graph, with NaN for what was not measured."""
    weights: np.ndarray
    groups: np.ndarray | None
    classifies: bool
    seed: int
    threads: int
    _views: dict[float, Graphs] = field(default_factory=dict)

    def view(self, cutoff: float, rows: np.ndarray) -> Graphs:
        """Return some of the graphs, as a member with this cutoff sees them."""
        if cutoff not in self._views:
            self._views[cutoff] = viewed(self.graphs, cutoff, coordinates_of(self.graphs))
        return take(self._views[cutoff], rows)

    def mean(self, rows: np.ndarray) -> np.ndarray:
        """Return each target's weighted mean over those of the rows where it is measured."""
        weights = self.weights[rows, None] * ~np.isnan(self.targets[rows])
        return (weights * np.nan_to_num(self.targets[rows])).sum(axis=0) / weights.sum(axis=0).clip(1e-300)

    def error(self, rows: np.ndarray, predicted: np.ndarray) -> float:
        """Return the weighted squared error where it is known, with a regression's targets scaled alike."""
        targets, weights = self.targets[rows], self.weights[rows, None]
        errors = np.nan_to_num(predicted - targets)
        if not self.classifies:
            errors /= abs(np.nan_to_num(targets - self.mean(rows))).mean(axis=0).clip(1e-150)
        return float((weights * errors**2).sum())

    def strata(self, rows: np.ndarray) -> np.ndarray:
        """Return what folds should spread evenly: the classes, or else which targets are measured."""
        targets = self.targets[rows]
        return np.nan_to_num(targets, nan=2.0) if self.classifies else np.isnan(targets)

    def by_priority(self, rows: np.ndarray) -> np.ndarray:
        """Return the rows in a random order that puts rare classes and rarely measured targets early.

        A graph's draw depends on its content and not on its place, so overlapping folds begin with the same graphs.
        """
        draws = _uniform(self.shapes, self.targets, rows, self.seed)
        kinds = [~np.isnan(self.targets[rows])]
        if self.classifies:
            kinds = [self.targets[rows] > 0, self.targets[rows] < 0]
        rarest = np.min([np.where(kind, kind.sum(axis=0), len(rows)).min(axis=1) for kind in kinds], axis=0)
        return rows[np.argsort(draws * rarest, kind="stable")]


def _uniform(shapes: np.ndarray, targets: np.ndarray, rows: np.ndarray, seed: int) -> np.ndarray:
    """Return a number in [0, 1) for each row, from its shape, its targets and how many such rows precede it."""
    key = with_numbers(shapes[rows] + np.uint64(seed % 2**64), np.nan_to_num(targets[rows]))
    order = np.argsort(key, kind="stable")
    earlier = np.empty(len(rows), np.uint64)
    earlier[order] = np.arange(len(rows)) - np.searchsorted(key[order], key[order])
    return scrambled(key + earlier) / 2.0**64


@dataclass
class Trained:
    """A member, trained on the training rows of one split."""

    name: str
    model: Any
    """The unfitted estimator that gives it."""
    cutoff: float
    held_out: np.ndarray
    """For each training row, what it predicts without that row or its group; NaN where that is unknown."""
    tested: np.ndarray
    """Its predictions for the test rows."""
    seconds: float
    fitted: Callable[[], list[Any]]
    """Returns the fitted regressors whose mean it is."""
