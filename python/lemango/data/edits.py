"""Putting other labels, attributes or descriptors on packed graphs."""

from __future__ import annotations

from typing import Any

import numpy as np

from lemango.data.items import Items, encode_reals
from lemango.data.packed import Packed


def _per_vertex(graphs: Packed, values: Any) -> Any:
    """Return an entry per vertex, from that or from a sequence of entries per graph."""
    if values is None:
        return None
    values = np.asarray(values) if hasattr(values, "__array__") else list(values)
    sizes = graphs.nodes.sizes.tolist()
    one_each = len(values) == graphs.nodes.start[-1] and any(isinstance(part, tuple) for part in values[:1])
    if len(values) == len(sizes) and not one_each:
        nested = (hasattr(part, "__len__") and not isinstance(part, str) for part in values)
        if all(nested) and list(map(len, values)) == sizes:
            return [entry for part in values for entry in part]
    return values


def _noting_replacement(graphs: Packed, column: str) -> Packed:
    if column not in graphs.nodes.columns:
        return graphs
    return graphs.noting(replaced=sorted({column, *graphs.reading.get("replaced", [])}))


def with_labels(graphs: Packed, labels: Any) -> Packed:
    """See ``Graphs.with_labels``."""
    new = Items.build("vertex", graphs.nodes.start, labels=_per_vertex(graphs, labels))
    nodes = new.replace(attributes=graphs.nodes.columns.get("attributes"))
    return _noting_replacement(graphs, "labels")._replace(nodes=nodes)


def with_attributes(graphs: Packed, attributes: Any) -> Packed:
    """See ``Graphs.with_attributes``."""
    new = Items.build("vertex", graphs.nodes.start, attributes=_per_vertex(graphs, attributes))
    nodes = graphs.nodes.replace(attributes=new.columns.get("attributes"))
    return _noting_replacement(graphs, "attributes")._replace(nodes=nodes, n_coordinates=0)


def with_descriptors(graphs: Packed, table: Any) -> Packed:
    """See ``Graphs.with_descriptors``."""
    if table is None:
        return graphs._replace(descriptors=None).noting(descriptors=None)
    names = list(getattr(table, "columns", []))
    if isinstance(table, dict):
        names, table = list(table), list(zip(*table.values(), strict=True))
    if np.ma.isMaskedArray(table):
        table = np.ma.filled(table.astype(float), np.nan)
    table = np.asarray(table) if hasattr(table, "__array__") else list(table)
    if len(table) != len(graphs.directed):
        raise ValueError(
            f"there must be a row of descriptors for each of {len(graphs.directed)} graphs, not {len(table)}"
        )
    rows = encode_reals(table, "descriptors", "graph {}".format)
    named = len(set(names)) == len(names) > 0 and all(isinstance(name, str) for name in names)
    return graphs._replace(descriptors=rows if rows.size else None).noting(
        descriptors=names if named else None
    )
