"""GraKeL's forms of input, and its matrices where they are right."""

import math

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import lemango as lm
from lemango.data.convert import as_graphs

A = np.array([[0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]])
ARCS = [(0, 1), (1, 0), (1, 2), (2, 1)]
LABELS = {3: "N", 0: "C", 1: "C", 2: "O"}
BONDS = {(0, 1): "single", (2, 1): "double"}
FORMS = [
    A,
    A.tolist(),
    scipy.sparse.csr_matrix(A),
    ARCS,
    set(ARCS),
    [(*arc, 1.0) for arc in ARCS],
    dict.fromkeys(ARCS, 1),
    {0: [1], 1: [0, 2], 2: [1]},
    {0: {1: 1.0}, 1: {0: 1.0, 2: 1.0}, 2: {1: 1.0}},
]
WANTED = lm.Graphs.from_edges([(0, 1), (1, 2)], [4], labels=list("CCON"), edge_labels=["single", "double"])


@pytest.fixture
def grakel():
    return pytest.importorskip("grakel")


@pytest.mark.parametrize("edges", FORMS, ids=lambda edges: type(edges).__name__)
def test_every_form_is_the_same_graph(edges):
    assert lm.wl_hash([[edges, LABELS, BONDS]]) == lm.wl_hash(WANTED)
    assert lm.WeisfeilerLeman(edge_labels=False).fit(WANTED).transform([(edges, LABELS)]) == 1
    assert as_graphs([[edges]]).edges.shape == as_graphs([[edges, None, {}]]).edges.shape == (2, 2)


def test_graph_objects(grakel):
    graphs = [grakel.Graph(edges, LABELS, BONDS) for edges in (A, ARCS)]
    graphs.append(grakel.Graph(A, LABELS, BONDS, graph_format="all"))
    assert set(lm.wl_hash([*graphs, [graphs[0]]])) == set(lm.wl_hash(WANTED))


def test_directions_weights_and_attributes():
    one_way, weighted, uneven = as_graphs([[[("a", "b")]], [2 * A], [{(0, 1): 2, (1, 0): 3}]]).to_networkx()
    assert isinstance(one_way, nx.DiGraph) and list(one_way.edges(data="weight")) == [(0, 1, 1)]
    assert not weighted.is_directed() and list(weighted.edges(data="weight")) == [(0, 1, 2), (1, 2, 2)]
    assert list(uneven.edges(data="weight")) == [(0, 1, 2), (1, 0, 3)]
    X = as_graphs(
        [[A, {v: np.array([v, 1]) for v in range(4)}, {arc: np.array([0.5, sum(arc)]) for arc in ARCS}]]
    )
    assert X.labels is None and X.attributes[:, 0].tolist() == [0, 1, 2, 3]
    assert X.edge_attributes.tolist() == [[0.5, 1], [0.5, 3]]
    assert as_graphs([[[0]], [[0, 0], [0, 0]]]).n_nodes.tolist() == [1, 2]  # these remain matrices


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ([A, {0: "C"}], "vertex 1 of graph 1 has no label"),
        (
            [A, {v + 1: "C" for v in range(4)}],
            "graph 1 has a label for 4, but its matrix has the vertices 0 to 3",
        ),
        ([[("a", "b")], {"a": "C", "b": 0.5}], "vertex 'b' of graph 1 has the label 0.5"),
        ([ARCS, LABELS, {(0, 1): "single"}], r"edge \(1, 2\) of graph 1 has no label"),
        ([{1, 2}, LABELS], "graph 1 has the edge 1"),
        ([[[0, 1], [1, 2], [2, 0]], LABELS], "graph 1 must be a square matrix"),
        ([[(0, 1, "heavy")], LABELS, BONDS], "graph 1 has 'heavy' as its weight"),
        (A, "graph 1 is .* should be a GraKeL graph"),
    ],
)
def test_bad_input_is_named(graph, message):
    with pytest.raises(ValueError, match=f"(?s){message}"):
        as_graphs([[A, LABELS, BONDS], graph])


def as_lists(X):
    return [
        [
            {v: list(graph[v]) for v in graph},
            dict(graph.nodes(data="label")),
            {(u, v): graph[u][v]["label"] for u in graph for v in graph[u]},
        ]
        for graph in X.to_networkx()
    ]


@pytest.mark.filterwarnings("ignore")
def test_matrices_equal_grakels(grakel, tu):
    graphs = as_lists(tu("MUTAG")[0])
    ours = lm.CoreFramework(lm.ShortestPath(), normalize=False)
    assert_array_equal(ours(graphs), grakel.CoreFramework().fit_transform(graphs))
    assert_allclose(
        lm.CoreFramework(lm.ShortestPath())(graphs[:30]),
        grakel.CoreFramework(normalize=True).fit_transform(graphs[:30]),
    )
    theirs = grakel.CoreFramework(base_graph_kernel=(grakel.WeisfeilerLehman, {"n_iter": 2}))
    assert_array_equal(
        ours.set_params(base=lm.WeisfeilerLeman(2, edge_labels=False))(graphs[:30]),
        theirs.fit_transform(graphs[:30]),
    )
    assert_allclose(
        lm.SubgraphMatching(normalize=False)(graphs[:8]), grakel.SubgraphMatching().fit_transform(graphs[:8])
    )


@pytest.mark.filterwarnings("ignore")
def test_subgraph_matching_on_attributes_equals_grakels(grakel, tu):
    X = tu("BZR")[0][:3]
    graphs = [
        [
            {v: list(graph[v]) for v in graph},
            {v: (data["label"], data["attributes"]) for v, data in graph.nodes(data=True)},
            {(u, v): 0 for u in graph for v in graph[u]},
        ]
        for graph in X.to_networkx()
    ]
    theirs = grakel.SubgraphMatching(
        k=4, kv=lambda a, b: (a[0] == b[0]) * math.exp(-(math.dist(a[1], b[1]) ** 2))
    )
    assert_allclose(
        lm.SubgraphMatching(4, gamma=1, standardize=False, normalize=False)(X), theirs.fit_transform(graphs)
    )
