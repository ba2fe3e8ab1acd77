"""From igraph."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from lemango.data.adapters.keyed import KeyNames, Records, pack_keyed
from lemango.data.adapters.kinds import as_list
from lemango.data.items import by_number, offsets
from lemango.data.packed import Packed


def _records(kind: str, sequences: list[Any]) -> Records:
    start = offsets([len(sequence) for sequence in sequences])
    return Records(
        start, [item.attributes() for sequence in sequences for item in sequence], by_number(kind, start)
    )


def _names(graph: Any) -> list[Any]:
    keys = graph.vs.attributes()
    # igraph's reader of GML keeps the numbers as "id", and the names as "label".
    candidates = [key for key in ("name", "_nx_name") if key in keys] + ["label"] * (
        {"id", "label"} <= set(keys)
    )
    return graph.vs[candidates[0]] if candidates else list(range(graph.vcount()))


def from_igraph(graphs: Iterable[Any], keys: KeyNames) -> Packed:
    """See ``Graphs.from_igraph``."""
    graphs = as_list(graphs, "igraph")
    ends = np.array([edge for graph in graphs for edge in graph.get_edgelist()], np.int32).reshape(-1, 2)
    return pack_keyed(
        "Graphs.from_igraph",
        _records("vertex", [graph.vs for graph in graphs]),
        _records("edge", [graph.es for graph in graphs]),
        ends.T,
        np.array([graph.is_directed() for graph in graphs], bool),
        map(_names, graphs),
        keys,
    )
