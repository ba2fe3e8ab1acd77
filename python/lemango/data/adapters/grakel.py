"""From GraKeL's input: ``[edges, vertex labels, edge labels]`` per graph, or its ``Graph``."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from lemango.data.adapters.arrays import matrix_entries
from lemango.data.adapters.kinds import as_list, is_matrix
from lemango.data.items import Items, offsets
from lemango.data.packed import Packed, pack

Arcs = dict[tuple[Hashable, Hashable], Any]
"""The weight of each arc."""


class _Graph(NamedTuple):
    """One graph, with each undirected edge once. Data that it lacks is ``None`` for each item."""

    names: list[Hashable]
    node_data: list[Any]
    arcs: Arcs
    edge_data: list[Any]
    directed: bool


def _parts(item: Any) -> tuple[Any, Mapping[Any, Any], Mapping[Any, Any]]:
    """Return the edges, the vertices' data and the edges' data."""
    given: list[Any] = list(item) if isinstance(item, list | tuple) else [item]
    edges, node_data, edge_data, *_ = given + [None] * 2
    if not hasattr(edges, "edge_dictionary"):
        return edges, node_data or {}, edge_data or {}
    if edges.edge_dictionary is None:
        own = edges.adjacency_matrix, edges.index_node_labels, edges.index_edge_labels
    else:
        own = edges.edge_dictionary, edges.node_labels, edges.edge_labels
    return own[0], node_data or own[1] or {}, edge_data or own[2] or {}


def _structure(edges: Any, i: int) -> tuple[Iterable[Hashable], Arcs]:
    """Return any vertices that are listed beside the arcs, and the arcs."""
    if is_matrix(edges):
        n, rows, columns, weights = matrix_entries(edges, i)
        return range(n), dict(
            zip(zip(rows.tolist(), columns.tolist(), strict=True), weights.tolist(), strict=True)
        )
    if isinstance(edges, Mapping) and all(isinstance(others, Iterable) for others in edges.values()):
        arcs: Arcs = {}
        for u, others in edges.items():
            weighted = isinstance(others, Mapping)
            for v in others:
                arcs[u, v] = others[v] if weighted else 1
        return edges, arcs
    for edge in edges:
        if not isinstance(edge, tuple) or len(edge) not in (2, 3):
            raise ValueError(f"graph {i} has the edge {edge!r:.60}, which must be (u, v) or (u, v, weight)")
    if isinstance(edges, Mapping):
        return (), {edge[:2]: weight for edge, weight in edges.items()}
    return (), {edge[:2]: edge[2] if len(edge) == 3 else 1 for edge in edges}


def _same(a: Any, b: Any) -> bool:
    return a is b or bool(np.array_equal(a, b) if isinstance(a, np.ndarray) else a == b)


def _graph(item: Any, i: int) -> _Graph:
    edges, node_data, edge_data = _parts(item)
    listed, arcs = _structure(edges, i)
    names = dict.fromkeys([*listed, *node_data, *(end for arc in arcs for end in arc)])
    if isinstance(listed, range) and len(names) > len(listed):
        raise ValueError(
            f"graph {i} has a label for {list(names)[len(listed)]!r:.60}, but its matrix has the vertices 0 to {len(listed) - 1}"
        )
    data = {(u, v): edge_data.get((u, v), edge_data.get((v, u))) for u, v in arcs}
    directed = not all(
        (v, u) in arcs and _same(arcs[v, u], weight) and _same(data[v, u], data[u, v])
        for (u, v), weight in arcs.items()
    )
    number = {name: v for v, name in enumerate(names)}
    kept = [(u, v) for u, v in arcs if directed or number[u] <= number[v]]
    return _Graph(
        list(names),
        [node_data.get(name) for name in names],
        {(number[u], number[v]): arcs[u, v] for u, v in kept},
        [data[arc] for arc in kept],
        directed,
    )


def _items(kind: str, graphs: list[_Graph], by_graph: list[list[Any]], **columns: Any) -> Items:
    """Pack the data as attributes if it is lists or arrays, and otherwise as labels."""
    start, data = offsets([len(own) for own in by_graph]), [value for own in by_graph for value in own]

    def where(item: int) -> str:
        i = int(np.searchsorted(start, item, side="right")) - 1
        names, own = graphs[i].names, item - start[i]
        if kind == "vertex":
            return f"vertex {names[own]!r} of graph {i}"
        return f"edge {tuple(names[end] for end in list(graphs[i].arcs)[own])!r} of graph {i}"

    types = set(map(type, data))
    if types <= {type(None)}:
        return Items.build(kind, start, where=where, **columns)
    if type(None) in types:
        first = next(item for item, value in enumerate(data) if value is None)
        raise ValueError(f"{where(first)} has no label, though others do; give it one, or give none any")
    column = "attributes" if any(issubclass(cls, list | np.ndarray) for cls in types) else "labels"
    return Items.build(kind, start, where=where, **{column: data}, **columns)


def from_grakel(items: Iterable[Any]) -> Packed:
    """Pack graphs in any of GraKeL's forms. As in a matrix, an arc without its equal opposite makes a graph directed."""
    graphs = [_graph(item, i) for i, item in enumerate(as_list(items, "GraKeL"))]
    source, target = np.array([arc for graph in graphs for arc in graph.arcs], np.int32).reshape(-1, 2).T
    weights = [weight for graph in graphs for weight in graph.arcs.values()]
    weighted = not all(_same(weight, 1) for weight in weights)
    return pack(
        "matrix",
        _items("vertex", graphs, [graph.node_data for graph in graphs]),
        _items(
            "edge",
            graphs,
            [graph.edge_data for graph in graphs],
            weights=weights if weighted else None,
            source=source,
            target=target,
        ),
        np.array([graph.directed for graph in graphs], bool),
        weighted=weighted,
    )
