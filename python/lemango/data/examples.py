"""What a model is trained on."""

from __future__ import annotations

import warnings
from typing import Any, NamedTuple

import numpy as np

from lemango.data.convert import Reading, as_graphs, record
from lemango.data.graphs import Graphs
from lemango.data.targets import check_groups, check_targets, check_weights


class Examples(NamedTuple):
    """Graphs with their targets, and their weights and groups if there are any."""

    graphs: Graphs
    reading: Reading
    y: np.ndarray
    weights: np.ndarray | None
    groups: np.ndarray | None
    rows: np.ndarray
    """The place of each graph in what the user gave."""

    def take(self, places: np.ndarray) -> Examples:
        """Return some of the examples."""
        weights, groups = (
            None if column is None else column[places] for column in (self.weights, self.groups)
        )
        return Examples(self.graphs[places], self.reading, self.y[places], weights, groups, self.rows[places])


def unparsed(graphs: Graphs) -> np.ndarray:
    """Return whether each graph only stands in for a molecule that could not be parsed."""
    return (graphs.n_nodes == 0) & ("molecules" in graphs._reading)


def examples(X: Any, y: Any, sample_weight: Any = None, groups: Any = None, blanks: bool = False) -> Examples:
    """Check the arguments of a supervised ``fit``, and leave out the molecules that could not be parsed.

    With ``blanks``, a ``y`` of several columns may have missing entries.
    """
    graphs = as_graphs(X)
    if not len(graphs):
        raise ValueError("there are no graphs to fit")
    n, rows = len(graphs), np.flatnonzero(~unparsed(graphs))
    if not len(rows):
        raise ValueError(f"none of the {n} molecules could be parsed, so there is nothing to fit")
    targets = check_targets(y, n, blanks, rows)
    weights, numbers = check_weights(sample_weight, n, rows), check_groups(groups, n, rows)
    if len(rows) < n:
        warnings.warn(f"{n - len(rows)} of {n} molecules could not be parsed, and are left out", stacklevel=3)
        graphs = graphs[rows]
    reading, names = record(graphs), list(getattr(y, "columns", ()))
    if names and all(isinstance(name, str) for name in names) and len(set(names)) == len(names):
        reading["targets"] = names
    return Examples(graphs, reading, targets, weights, numbers, rows)
