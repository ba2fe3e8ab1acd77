"""Equal graphs, as replicates and oversampling give. Held out one by one, each would be predicted by its copy."""

from __future__ import annotations

import numpy as np

from lemango.automatic.problem import scrambled
from lemango.data.graphs import Graphs
from lemango.data.items import Items
from lemango.features.colors import wl_colors

_ROUNDS = 4
_LEAST_DISTINCT = 10
"""Per class, and twice that at the least."""


def _sums(keys: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Add up each graph's keys, modulo 2⁶⁴."""
    return np.diff(np.concatenate([np.zeros(1, np.uint64), np.cumsum(keys)])[start])


def _with_numbers(keys: np.ndarray, numbers: np.ndarray | None) -> np.ndarray:
    """Mix a row of real numbers into each key."""
    for column in [] if numbers is None or not len(keys) else numbers.reshape(len(keys), -1).T:
        keys = scrambled(keys + (column.astype(float) + 0.0).view(np.uint64))  # −0 + 0 is 0
    return keys


def _keys_of(items: Items, keys: np.ndarray) -> np.ndarray:
    for name in ("attributes", "weights"):
        keys = _with_numbers(keys, items.columns.get(name))
    return _sums(keys, items.start)


def copies(graphs: Graphs, threads: int) -> np.ndarray:
    """Return a number for each graph that it shares with its copies, however their vertices are numbered."""
    colors = np.concatenate([rounds[-1] for rounds in wl_colors(graphs, _ROUNDS, n_jobs=threads)])
    of_edges = _keys_of(graphs._edges, np.zeros(graphs.n_edges.sum(), np.uint64))
    keys = _with_numbers(scrambled(_keys_of(graphs._nodes, colors)) + of_edges, graphs._packed.descriptors)
    return np.unique(keys, return_inverse=True)[1]


def are_diverse(numbers: np.ndarray, n_classes: int) -> bool:
    """Return whether to hold copies out together. If only a few graphs recur, new ones will be among them."""
    return len(np.unique(numbers)) >= _LEAST_DISTINCT * max(2, n_classes)
