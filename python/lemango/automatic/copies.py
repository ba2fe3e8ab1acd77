"""Equal graphs, as replicates and oversampling give. Held out one by one, each would be predicted by its copy."""

from __future__ import annotations

import numpy as np

from lemango.data.graphs import Graphs
from lemango.data.items import Items
from lemango.features.colors import wl_colors

_ROUNDS = 4
_LEAST_DISTINCT = 10
"""Per class, and twice that at the least."""


def scrambled(x: np.ndarray) -> np.ndarray:
    """Scramble 64-bit numbers, as SplitMix64 does."""
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        x = (x ^ (x >> np.uint64(shift))) * np.uint64(factor)
    return x ^ (x >> np.uint64(31))


def _sums(keys: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Add up each graph's keys, modulo 2⁶⁴."""
    return np.diff(np.concatenate([np.zeros(1, np.uint64), np.cumsum(keys)])[start])


def with_numbers(keys: np.ndarray, numbers: np.ndarray | None) -> np.ndarray:
    """Mix a row of real numbers into each key."""
    for column in [] if numbers is None or not len(keys) else numbers.reshape(len(keys), -1).T:
        keys = scrambled(keys + (column.astype(float) + 0.0).view(np.uint64))  # −0 + 0 is 0
    return keys


def shapes_of(graphs: Graphs, threads: int) -> np.ndarray:
    """Return a hash of each graph's edges and labels, which does not depend on the numbering of its vertices."""
    colors = np.concatenate([rounds[-1] for rounds in wl_colors(graphs, _ROUNDS, n_jobs=threads)])
    return _sums(colors, graphs._nodes.start)


def _numbers_of(items: Items) -> np.ndarray:
    keys = np.ones(items.start[-1], np.uint64)
    for name in ("attributes", "weights"):
        keys = with_numbers(keys, items.columns.get(name))
    return _sums(keys, items.start)


def copies(graphs: Graphs, shapes: np.ndarray) -> np.ndarray:
    """Return a number for each graph, which it shares with those of the same shape and the same real numbers."""
    keys = scrambled(scrambled(shapes + _numbers_of(graphs._nodes)) + _numbers_of(graphs._edges))
    return np.unique(with_numbers(keys, graphs._packed.descriptors), return_inverse=True)[1]


def are_diverse(numbers: np.ndarray, n_classes: int) -> bool:
    """Return whether to hold copies out together. If only a few graphs recur, new ones will be among them."""
    return len(np.unique(numbers)) >= _LEAST_DISTINCT * max(2, n_classes)
