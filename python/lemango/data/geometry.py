"""Edges and their lengths from the coordinates of vertices."""

from __future__ import annotations

import numbers
from typing import Any

import numpy as np

from lemango.core import native
from lemango.data.items import Items
from lemango.data.packed import Packed


def _columns(graphs: Packed, named: Any) -> list[int]:
    """Return the vertex attributes that are coordinates."""
    attributes = graphs.nodes.columns.get("attributes")
    if attributes is None:
        raise ValueError("the graphs have no coordinates; give them as vertex attributes")
    width = attributes.shape[1]
    if np.isnan(attributes[:, 0]).any():
        raise ValueError(
            f"graph {graphs.nodes.owners()[np.isnan(attributes[:, 0]).argmax()]} has no coordinates"
        )
    if named is not None:
        try:
            columns = np.arange(width)[named].ravel().tolist()
        except IndexError:
            columns = []
        if not columns or len(set(columns)) < len(columns):
            raise ValueError(f"columns must be some of the vertex attributes 0 to {width - 1}, not {named!r}")
        return columns
    if not graphs.n_coordinates and width not in (2, 3):
        raise ValueError(
            f"the vertices have {width} attributes, and it is not known which are coordinates; "
            "name them, as in columns=[0, 1]"
        )
    return list(range(width - (graphs.n_coordinates or width), width))


def _measured(graphs: Packed, edges: Items, columns: list[int], keep: bool) -> Packed:
    """Return the graphs with ``edges`` and their lengths; coordinates that are kept become the last attributes."""
    attributes = graphs.nodes.columns["attributes"]
    points, others = attributes[:, columns], np.delete(attributes, columns, axis=1)
    first = graphs.nodes.start[edges.owners()]
    steps = points[first + edges.columns["source"]] - points[first + edges.columns["target"]]
    old = edges.columns.get("attributes", np.empty((len(steps), 0)))
    kept = np.hstack([others, points]) if keep else others
    return graphs._replace(
        nodes=graphs.nodes.replace(attributes=kept if kept.size else None),
        edges=edges.replace(attributes=np.column_stack([old, np.linalg.norm(steps, axis=1)])),
        n_coordinates=len(columns) if keep else 0,
    )


def _noted(graphs: Packed, name: str, **arguments: Any) -> Packed:
    given = {key: value for key, value in arguments.items() if value}
    return graphs.noting(steps=[*graphs.reading.get("steps", []), [name, given]])


def with_edge_lengths(graphs: Packed, keep_coordinates: bool = False, columns: Any = None) -> Packed:
    """See ``Graphs.with_edge_lengths``."""
    if graphs.reading.get("steps") and not graphs.n_coordinates and columns is None:
        return graphs  # an earlier step has measured the edges, and used up the coordinates
    if graphs.nodes.start[-1]:
        found = _columns(graphs, columns)
        graphs, columns = (
            _measured(graphs, graphs.edges, found, keep_coordinates),
            columns is not None and found,
        )
    return _noted(graphs, "with_edge_lengths", keep_coordinates=bool(keep_coordinates), columns=columns)


def with_radius_edges(
    graphs: Packed, cutoff: float, keep_coordinates: bool = False, columns: Any = None
) -> Packed:
    """See ``Graphs.with_radius_edges``."""
    if not isinstance(cutoff, numbers.Real) or isinstance(cutoff, bool) or not 0 < cutoff < np.inf:
        raise ValueError(f"cutoff must be a positive, finite distance, not {cutoff!r}")
    nodes, n = graphs.nodes, len(graphs.directed)
    if nodes.start[-1]:
        found = _columns(graphs, columns)
        reply = native.call(
            "radius_edges", None, "auto", graphs=graphs.request(), columns=found, cutoff=float(cutoff)
        )
        edges = Items.build("edge", reply["start"], source=reply["source"], target=reply["target"])
        graphs, columns = _measured(graphs, edges, found, keep_coordinates), columns is not None and found
    graphs = graphs._replace(directed=np.zeros(n, bool)).noting(directed=False)
    return _noted(
        graphs,
        "with_radius_edges",
        cutoff=float(cutoff),
        keep_coordinates=bool(keep_coordinates),
        columns=columns,
    )


STEPS: dict[str, Any] = {"with_edge_lengths": with_edge_lengths, "with_radius_edges": with_radius_edges}
"""The steps that a reading may record."""
