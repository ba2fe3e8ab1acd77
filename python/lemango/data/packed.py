"""The arrays behind ``Graphs``, as the adapters make them and as Go takes them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lemango.core import native
from lemango.data.items import Items
from lemango.data.reading import Reading, check_descriptors, merge


class Packed(NamedTuple):
    """A collection of graphs, and a record of how it was read."""

    nodes: Items
    edges: Items
    directed: np.ndarray
    n_coordinates: int
    """How many of the last vertex attributes are a position."""
    descriptors: np.ndarray | None
    reading: Reading

    def request(self) -> dict[str, Any]:
        """Describe the graphs for Go."""
        return {
            "nodes": self.nodes.request(),
            "edges": self.edges.request(),
            "directed": self.directed,
            "descriptors": native.rows(self.descriptors),
        }

    def take(self, indices: np.ndarray) -> Packed:
        """Return the graphs at these indices."""
        return self._replace(
            nodes=self.nodes.take(indices),
            edges=self.edges.take(indices),
            directed=self.directed[indices],
            descriptors=None if self.descriptors is None else self.descriptors[indices],
        )

    def noting(self, **entries: Any) -> Packed:
        """Return the graphs with these entries in their reading."""
        return self._replace(reading=self.reading | entries)

    def one_way(self) -> np.ndarray:
        """Return whether each graph has an arc without an opposite one."""
        if not self.directed.any():
            return self.directed
        owner = self.edges.owners()
        source, target = (self.nodes.start[owner] + self.edges.columns[end] for end in ("source", "target"))
        size = self.nodes.start[-1]
        forward, backward = np.sort(source * size + target), np.sort(target * size + source)
        return self.directed & (np.bincount(owner[forward != backward], minlength=len(self.directed)) > 0)

    def aligned(self, reading: Reading) -> Packed:
        """Return the graphs with what others that were read as ``reading`` settle for them.

        Beside weighted matrices, entries of 1 are weights too. Named descriptors take the others' order.
        """
        graphs = self
        if reading.get("matrix") == {"weighted": True} and self.reading.get("matrix") == {"weighted": False}:
            edges = self.edges.replace(weights=np.ones(self.edges.start[-1]))
            graphs = graphs._replace(edges=edges).noting(matrix=reading["matrix"])
        own, wanted = self.reading.get("descriptors"), reading.get("descriptors")
        if own and wanted and own != wanted and self.descriptors is not None:
            check_descriptors(own, wanted)
            columns = self.descriptors[:, [own.index(name) for name in wanted]]
            graphs = graphs._replace(descriptors=columns).noting(descriptors=wanted)
        return graphs


def pack(source: str, nodes: Items, edges: Items, directed: np.ndarray, **options: Any) -> Packed:
    """Return newly read graphs, which record their ``source`` and the ``options`` that it was read with."""
    kinds = np.unique(directed[edges.sizes > 0]).tolist()
    reading: Reading = {"source": source}
    if kinds:
        reading["directed"] = kinds[0] if len(kinds) == 1 else None
    if options:
        reading[source] = options
    return Packed(nodes, edges, directed, 0, None, reading)


def join(parts: Sequence[Packed]) -> Packed:
    """Return one or more collections, one after the other."""
    parts = [part for part in parts if len(part.directed)] or parts[:1]
    reading = merge([part.reading for part in parts])
    parts = [part.aligned(reading) for part in parts]
    widths = {0 if part.descriptors is None else part.descriptors.shape[1] for part in parts}
    if len(widths) > 1:
        raise ValueError(f"graphs with {min(widths)} and with {max(widths)} descriptors cannot be joined")
    tables = [part.descriptors for part in parts if part.descriptors is not None]
    return Packed(
        Items.concatenate("vertex", [part.nodes for part in parts]),
        Items.concatenate("edge", [part.edges for part in parts]),
        np.concatenate([part.directed for part in parts]),
        max(part.n_coordinates for part in parts),
        np.concatenate(tables) if tables else None,
        reading,
    )
