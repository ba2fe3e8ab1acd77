"""Small graphs for tests."""

import itertools
import random

import networkx as nx
from hypothesis import strategies as st

PLAIN = (nx.Graph,)
ALL_CLASSES = (nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph)


def random_graph(
    rng, n, cls=nx.Graph, labels=2, edge_labels=2, attributes=0, weights=False, loops=False, p=None
):
    graph = cls()
    p = rng.choice([0.2, 0.4, 0.7]) if p is None else p
    for v in range(n):
        graph.add_node(v, **({"label": rng.randrange(labels)} if labels else {}))
        if attributes:
            graph.nodes[v]["attributes"] = [rng.gauss(0, 1) for _ in range(attributes)]
    for u, v in itertools.product(range(n), repeat=2):
        if (u > v and not graph.is_directed()) or (u == v and not (loops and rng.random() < 0.3)):
            continue
        for _ in range((rng.random() < p) * (rng.choice([1, 1, 2]) if graph.is_multigraph() else 1)):
            data = {"label": rng.randrange(edge_labels)} if edge_labels else {}
            graph.add_edge(
                u, v, **data, **({"weight": rng.choice([0.1, 0.2, 0.3, 1.0, 2.5])} if weights else {})
            )
    return graph


def renumbered(graph, rng):
    """The same graph with its vertices and edges in another order."""
    copy = type(graph)()
    copy.add_nodes_from(rng.sample(list(graph.nodes(data=True)), len(graph)))
    copy.add_edges_from(rng.sample(list(graph.edges(data=True)), graph.number_of_edges()))
    return copy


@st.composite
def collections(draw, most=6, classes=ALL_CLASSES, **options):
    """Random graphs, with an isomorphic copy and a near copy among them so that deep colours meet."""
    rng = random.Random(draw(st.integers(0, 2**32)))
    defaults = {
        "labels": rng.choice([0, 1, 2]),
        "edge_labels": rng.choice([0, 0, 2]),
        "loops": len(classes) > 1,
    }
    graphs = [
        random_graph(rng, rng.randint(0, most), rng.choice(classes), **defaults | options) for _ in range(4)
    ]
    largest = max(graphs, key=len)
    near = renumbered(largest, rng)
    near.remove_edges_from(list(near.edges)[:1])
    return [*graphs, renumbered(largest, rng), near]


def mixed(count=24, seed=0):
    """Graphs with every kind of data, among them an empty, an edgeless and a disconnected one."""
    rng = random.Random(seed)
    options = {"attributes": 2, "weights": True}
    graphs = [
        random_graph(rng, rng.randint(3, 8), p=0.3 + 0.3 * (i % 2), **options) for i in range(count - 3)
    ]
    odd = [nx.Graph(), random_graph(rng, 3, p=0, **options), nx.disjoint_union(graphs[0], graphs[1])]
    return graphs + odd, [i % 2 for i in range(count)]


def biclique(n):
    return nx.Graph(nx.complete_bipartite_graph(n, n).edges)


def cycles(*lengths):
    return nx.disjoint_union_all([nx.cycle_graph(n) for n in lengths])
