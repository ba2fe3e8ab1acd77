"""From igraph."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from lemango.data.convert.keyed import keyed_items
from lemango.data.convert.kinds import as_list
from lemango.data.graphs import Graphs, Keys
from lemango.data.items import Items, by_number, offsets


def from_igraph(
    graphs: Iterable[Any],
    label: Keys,
    attributes: Keys,
    edge_label: Keys,
    edge_attributes: Keys,
    weight: Keys,
) -> Graphs:
    """See ``Graphs.from_igraph``."""
    graphs = as_list(graphs, "igraph")

    def pack(kind: str, sequences: list[Any], keys: dict[str, Keys], **ends: Any) -> Items:
        start = offsets([len(sequence) for sequence in sequences])
        records = [item.attributes() for sequence in sequences for item in sequence]
        if kind == "vertex" and label == "label" and attributes == "attributes":
            for record in records:
                record.pop("name", None)  # igraph's way of naming vertices, and no data
        return keyed_items(kind, start, records, by_number(kind, start), keys, **ends)

    ends = np.array([edge for graph in graphs for edge in graph.get_edgelist()], np.int32).reshape(-1, 2)
    edge_keys = {"labels": edge_label, "attributes": edge_attributes, "weights": weight}
    return Graphs(
        pack("vertex", [graph.vs for graph in graphs], {"labels": label, "attributes": attributes}),
        pack("edge", [graph.es for graph in graphs], edge_keys, source=ends[:, 0], target=ends[:, 1]),
        np.array([graph.is_directed() for graph in graphs], bool),
    )
