"""To and from networkx."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from lemango.core.params import extra
from lemango.data.adapters.keyed import KeyNames, Records, pack_keyed
from lemango.data.adapters.kinds import as_list
from lemango.data.items import Where, offsets
from lemango.data.packed import Packed


def from_networkx(graphs: Iterable[Any], keys: KeyNames) -> Packed:
    """See ``Graphs.from_networkx``."""
    graphs = as_list(graphs, "networkx")
    node_data: list[Any] = []
    edge_data: list[Any] = []
    source: list[int] = []
    target: list[int] = []
    edge_start = [0]
    for graph in graphs:
        number = {name: v for v, name in enumerate(graph)}
        node_data.extend(data for _, data in graph.nodes(data=True))
        directed, multi = graph.is_directed(), graph.is_multigraph()
        for name, neighbors in graph.adjacency():  # twice as fast as graph.edges
            u = number[name]
            for other, data in neighbors.items():
                if (v := number[other]) < u and not directed:
                    continue
                for one in data.values() if multi else (data,):
                    source.append(u)
                    target.append(v)
                    edge_data.append(one)
        edge_start.append(len(source))
    starts = {"vertex": offsets([len(graph) for graph in graphs]), "edge": np.array(edge_start, np.int64)}

    def by_name(kind: str) -> Where:
        def where(i: int) -> str:
            g = int(np.searchsorted(starts[kind], i, side="right")) - 1
            names = list(graphs[g])
            name = names[i - starts[kind][g]] if kind == "vertex" else (names[source[i]], names[target[i]])
            return f"{kind} {name!r} of graph {g}"

        return where

    return pack_keyed(
        "Graphs.from_networkx",
        Records(starts["vertex"], node_data, by_name("vertex")),
        Records(starts["edge"], edge_data, by_name("edge")),
        (source, target),
        np.array([graph.is_directed() for graph in graphs], bool),
        map(list, graphs),
        keys,
    )


def _records(columns: dict[str, Any], n: int) -> list[dict[str, Any]]:
    keys = {"labels": "label", "attributes": "attributes", "weights": "weight"}
    lists = {
        key: columns[c] if c == "labels" else columns[c].tolist() for c, key in keys.items() if c in columns
    }
    return [{key: values[i] for key, values in lists.items()} for i in range(n)]


def to_networkx(X: Packed) -> list[Any]:
    """See ``Graphs.to_networkx``."""
    nx = extra("networkx", "networkx")
    graphs = []
    for i, (n, directed) in enumerate(zip(X.nodes.sizes, X.directed, strict=True)):
        edges = X.edges.of(i)
        pairs = list(zip(edges["source"].tolist(), edges["target"].tolist(), strict=True))
        parallel = len(set(pairs if directed else map(frozenset, pairs))) < len(pairs)
        graph = getattr(nx, "Multi" * parallel + "Di" * bool(directed) + "Graph")()
        graph.add_nodes_from(enumerate(_records(X.nodes.of(i), n)))
        graph.add_edges_from(
            (*pair, data) for pair, data in zip(pairs, _records(edges, len(pairs)), strict=True)
        )
        graphs.append(graph)
    return graphs
