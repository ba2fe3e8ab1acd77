"""Every way in and out."""

import pickle
import random

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from rdkit import Chem
from samples import collections, mixed, random_graph, renumbered

import lemango as lm
from lemango import Graphs


def labelled(cls, edges, labels="aa"):
    graph = cls()
    graph.add_nodes_from((v, {"label": label}) for v, label in enumerate(labels))
    graph.add_edges_from(edges)
    return graph


def hashes(*graphs, **options):
    return [lm.wl_hash([graph], **options)[0] for graph in graphs]


@pytest.mark.parametrize("cls", [nx.Graph, nx.DiGraph])
def test_all_routes_give_one_matrix(cls, tmp_path):
    rng = random.Random(0)
    graphs = [
        random_graph(rng, n, cls, edge_labels=0, attributes=2, weights=True, loops=True)
        for n in (5, 0, 1, 7, 6, 0)
    ]
    labels, attributes = (
        [[x for _, x in g.nodes(data=key)] for g in graphs] for key in ("label", "attributes")
    )
    matrices, union = [nx.to_numpy_array(graph) for graph in graphs], nx.disjoint_union_all(graphs)
    edges, X = rng.sample(list(union.edges(data="weight")), union.size()), Graphs.from_networkx(graphs)
    lm.save_tu(X, None, tmp_path / "D")
    routes = [
        tuple(graphs),
        pd.Series(graphs, index=range(10, 16)),
        np.fromiter(graphs, object),
        np.asarray(X),
        X.to_networkx(),
        pickle.loads(pickle.dumps(X)),
        [igraph.Graph.from_networkx(graph) for graph in graphs],
        Graphs.from_adjacency(matrices, labels, attributes),
        Graphs.from_adjacency(map(scipy.sparse.csr_matrix, matrices), labels, attributes),
        Graphs.from_edges(
            [edge[:2] for edge in edges],
            X.n_nodes,
            labels=np.concatenate(labels),
            attributes=[x for part in attributes for x in part],
            weights=[edge[2] for edge in edges],
            directed=cls is nx.DiGraph,
        ),
        lm.load_tu(tmp_path / "D", directed=cls is nx.DiGraph)[0],
    ]
    for kernel in (
        lm.HashGraphKernel(lm.ShortestPath(1, weighted=True), random_state=0),
        lm.SampledWL(random_state=0),
    ):
        want = kernel.fit_transform(graphs)
        for route in routes:
            assert_allclose(kernel.fit_transform(route), want)
            assert_allclose(kernel.transform(graphs), want)


@given(graphs=collections(attributes=2, weights=True))
def test_networkx_round_trip(graphs):
    for graph, back in zip(graphs, Graphs.from_networkx(graphs).to_networkx(), strict=True):
        graph = nx.convert_node_labels_to_integers(graph)
        assert back.is_directed() == graph.is_directed()
        assert list(back.nodes(data=True)) == list(graph.nodes(data=True))
        assert sorted(map(str, back.edges(data=True))) == sorted(map(str, graph.edges(data=True)))


def test_structure_and_labels_that_must_differ():
    graphs = [
        labelled(nx.Graph, [(0, 1)], "ab"),
        labelled(nx.DiGraph, [(0, 1)], "ab"),
        labelled(nx.DiGraph, [(1, 0)], "ab"),
        labelled(nx.Graph, [(0, 1), (0, 0)], "ab"),
        labelled(nx.MultiGraph, [(0, 1), (0, 1)], "ab"),
        *(labelled(nx.Graph, [(0, 1, {"label": label})], "ab") for label in (0, "a")),
        *(
            labelled(nx.Graph, [(0, 1)], pair)
            for pair in [(1, 111), (11, 11), (0, 0), ("0", "0"), ((0,), (0,))]
        ),
        *(
            labelled(nx.Graph, [], [pair])
            for pair in [(1, 111), (11, 11), ("1,1",), ("1", "1"), 2**70, 2**70 + 1]
        ),
        nx.path_graph(2),
    ]
    assert len(set(hashes(*graphs))) == len(graphs)
    assert hashes(*graphs) == hashes(*(renumbered(graph, random.Random(2)) for graph in graphs))
    assert len(set(hashes(*graphs[:5], node_labels=False, edge_labels=False))) == 4
    assert hashes(labelled(nx.DiGraph, [(0, 1), (1, 0)], "ab")) == hashes(graphs[0])


def test_equal_labels_are_one_label():
    for labels in ([1, 1.0, True, np.int64(1), np.float32(1)], [(1, "a"), [1.0, np.str_("a")]]):
        assert len(set(hashes(*(labelled(nx.Graph, [], [label]) for label in labels)))) == 1


def test_keys():
    graph = nx.Graph([("x", (1, 2), {"bond": "=", "length": 1.5})])
    nx.set_node_attributes(
        graph, {"x": {"z": 6, "q": 0, "at": [0, 1]}, (1, 2): {"z": 8, "q": -1, "at": [2, 3]}}
    )
    (back,) = Graphs.from_networkx([graph], ["z", "q"], ["at", "q"], "bond", weight="length").to_networkx()
    assert back.nodes[1] == {"label": (8, -1), "attributes": [2, 3, -1]}
    assert back.edges[0, 1] == {"label": "=", "weight": 1.5}
    assert not Graphs.from_networkx([graph], label=None, edge_label=None).to_networkx()[0].nodes[0]
    for options, message in [
        ({}, "keys 'at', 'q', 'z'.*label=None"),
        ({"label": "z"}, "keys 'bond', 'length'.*edge_label=None"),
        ({"label": "Z"}, "no vertex has the key 'Z'"),
    ]:
        with pytest.raises(ValueError, match=message):
            Graphs.from_networkx([graph], **options)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (nx.path_graph(3), "put it in a list"),
        (np.eye(3), "put it in a list"),
        ("CCO", "put it in a list"),
        (Chem.MolFromSmiles("C"), "put it in a list"),
        (pd.DataFrame({"smiles": ["C"], "y": [1]}), "pass the column"),
        (7, "sequence of graphs"),
        ([7], "graph 0 is 7"),
        ([nx.path_graph(3), None], "graph 1 is None"),
        (
            [labelled(nx.Graph, []), labelled(nx.Graph, [(1, "new")])],
            "vertex 'new' of graph 1 has no 'label'",
        ),
        ([labelled(nx.Graph, [], [1, 0.5])], "vertex 1 of graph 0 has the label 0.5"),
        ([labelled(nx.Graph, [], [1, np.nan])], "vertex 1 of graph 0 has the label nan"),
        ([nx.Graph([(0, 1, {"weight": 1}), (1, 2, {})])], r"edge \(1, 2\) of graph 0 has no 'weight'"),
        ([nx.Graph([(0, 1, {"attributes": [1]}), (1, 2, {"attributes": [1, 2]})])], "has 2 attributes"),
        ([nx.Graph([(0, 1, {"attributes": [np.inf]})])], "graph 0.*finite"),
        ([np.eye(2), np.ones((2, 3))], "graph 1 must be a square"),
        ([np.full((2, 2), np.nan)], "graph 0.*finite"),
        (["C", "C1", None, "CC O"], r"graph 1 \('C1'\), graph 2 \(None\), graph 3"),
    ],
)
def test_bad_input_is_named(X, message):
    with pytest.raises(ValueError, match=message):
        lm.WeisfeilerLeman().fit(X)


@pytest.mark.parametrize(
    ("edges", "message"),
    [([(0, 4)], "edge 0"), ([(0, 1), (1, 2)], "graph 0 and graph 1"), ([(0, 0.5)], "integers")],
)
def test_bad_edges(edges, message):
    with pytest.raises(ValueError, match=message):
        Graphs.from_edges(edges, [2, 2])


def test_unweighted_matrices_after_weighted_ones():
    kernel = lm.ShortestPath(weighted=True).fit([[[0, 2], [2, 0]], [[0, 1], [1, 0]]])
    assert_array_equal(kernel.transform([[[0, 1], [1, 0]]]), [[0, 1]])


def test_indexing():
    graphs = mixed()[0]
    X, numbers = Graphs.from_networkx(graphs), np.arange(len(graphs))
    assert X.n_edges.tolist() == [graph.size() for graph in graphs]
    for key in (
        3,
        -1,
        slice(2, 9),
        slice(None, None, -3),
        numbers % 3 == 0,
        [5, 5, -2],
        [],
        (numbers[:4], ...),
    ):
        assert_array_equal(lm.wl_hash(X[key]), np.atleast_1d(lm.wl_hash(X)[key]))
    assert_array_equal(lm.wl_hash(X[9:] + X[:9]), np.roll(lm.wl_hash(X), -9))
    for key in (len(X), 0.5, [True], "a", (0, 1)):
        with pytest.raises(IndexError):
            X[key]


def test_inputs_are_copied():
    weights = np.array([1.0])
    X = Graphs.from_edges([(0, 1)], [2], weights=weights)
    weights[0] = 2
    assert X.to_networkx()[0].edges[0, 1] == {"weight": 1}


def test_labels_stay_text_in_displays():
    X = Graphs.from_edges([], [2], labels=["<script>", "\x1b[2J"])
    assert "<script>" not in X._repr_html_() and "&lt;script&gt;" in X._repr_html_() and "\x1b" not in repr(X)


def test_molecules():
    X = Graphs.from_smiles([" CC=O\t", "[Na+].[Cl-]", "O", "c1ccccc1", "C1", np.nan, ""], errors="empty")
    assert X.n_nodes.tolist() == [3, 2, 1, 6, 0, 0, 0] and X.n_edges.tolist() == [2, 0, 0, 6, 0, 0, 0]
    graph = X.to_networkx()[0]
    assert list(graph.nodes(data="label")) == [
        (0, ("C", 4, 3, 0, 0, 0)),
        (1, ("C", 3, 1, 0, 0, 0)),
        (2, ("O", 1, 0, 0, 0, 0)),
    ]
    assert list(graph.edges(data="label")) == [(0, 1, "SINGLE"), (1, 2, "DOUBLE")]
    assert lm.wl_hash([Chem.MolFromSmiles("O=CC")]) == lm.wl_hash(X[0])
    assert Graphs.from_smiles(["O"], hydrogens=True).n_nodes == 3
    assert Graphs.from_smiles(["C" * 1200]).n_edges == 1199
    for invariants, pair in {
        "morgan": ["[NH4+]", "N"],
        ("element", "chirality"): ["N[C@H](C)O", "N[C@@H](C)O"],
    }.items():
        assert len(set(lm.wl_hash(Graphs.from_smiles(pair, invariants="element")))) == 1
        assert len(set(lm.wl_hash(Graphs.from_smiles(pair, invariants=invariants)))) == 2


def test_coordinates_become_edge_lengths():
    X = Graphs.from_rdkit([Chem.MolFromSmiles("CO |(0,0,0;3,4,0)|")], coordinates=True)
    graph = X.with_edge_lengths().to_networkx()[0]
    assert graph.edges[0, 1]["attributes"] == [5] and "attributes" not in graph.nodes[0]


@pytest.mark.slow
def test_all_molecule_files_load(shared):
    folder = shared / "data" / "molecules"
    for path in set(folder.glob("*.csv*")) - {folder / "qm9_mini.sdf.csv"}:
        table = pd.read_csv(path)
        X = Graphs.from_smiles(table["mol" if "mol" in table else "smiles"], errors="empty")
        assert len(X) == len(table) and (X.n_nodes == 0).sum() == {"BBBP.csv": 11, "HIV.csv.gz": 7}.get(
            path.name, 0
        )
    assert (
        len(Graphs.from_rdkit(Chem.SDMolSupplier(str(folder / "qm9_mini.sdf")), "empty", coordinates=True))
        == 21
    )


def test_data_beside_no_label_is_not_ignored():
    weighted, described = nx.Graph([(0, 1, {"weight": 1, "order": 2})]), nx.Graph()
    described.add_node(0, attributes=[1], element="C")
    for graph, advice in (weighted, "edge_label='order'"), (described, "label='element'"):
        with pytest.raises(ValueError, match=rf"from_networkx\(graphs, {advice}"):
            lm.wl_hash([graph])
        with pytest.raises(ValueError, match=rf"from_igraph\(graphs, {advice}"):
            lm.wl_hash([igraph.Graph.from_networkx(graph)])
    assert lm.wl_hash([igraph.Graph.from_networkx(nx.path_graph(3))]) == lm.wl_hash([nx.path_graph(3)])


def test_names_are_not_labels(tmp_path):
    paths = [str(tmp_path / names) for names in ("abcd", "wxyz")]
    for path in paths:
        nx.write_gml(nx.cycle_graph(path[-4:]), path)
        nx.write_gexf(nx.cycle_graph(path[-4:]), f"{path}.gexf")
    for graphs in (
        [nx.read_gml(path, label="id") for path in paths],
        [igraph.Graph.Read_GML(paths[0])],
        [nx.read_gexf(f"{paths[0]}.gexf")],
    ):
        with pytest.raises(ValueError, match="looks like its name"):
            lm.wl_hash(graphs)
    assert Graphs.from_networkx(graphs, label="label").labels.tolist() == list("abcd")


def test_lists_of_edges_are_no_matrices():
    for X in ([[(0, 1), (1, 2)], [(0, 1), (0, 2)]], np.array([[[0, 1], [1, 2]]]), [[(0, 1), (1, 2), (2, 0)]]):
        with pytest.raises(ValueError, match="from_edges"):
            lm.wl_hash(X)


def test_accessors_and_edits():
    X = Graphs.from_networkx(mixed()[0])
    rebuilt = Graphs.from_edges(X.edges, X.n_nodes, edge_labels=X.edge_labels)
    assert rebuilt.labels is rebuilt.attributes is rebuilt.descriptors is None
    for labels in (X.labels, np.split(X.labels, np.cumsum(X.n_nodes)[:-1])):
        edited = rebuilt.with_labels(labels).with_attributes(X.attributes)
        assert_array_equal(lm.wl_hash(edited), lm.wl_hash(X))
        assert_array_equal(edited.attributes, X.attributes)
    assert_array_equal(lm.wl_hash(X.with_labels(None)), lm.wl_hash(rebuilt))
    described = X.with_descriptors(range(len(X)))
    assert (described[5:7] + described[1]).descriptors.tolist() == [[5], [6], [1]]
    for edit in (
        lambda: X.with_labels([1]),
        lambda: X.with_attributes([1]),
        lambda: X.with_descriptors([1]),
        lambda: X.with_descriptors([np.nan] * len(X)),
        lambda: X + described,
    ):
        with pytest.raises(ValueError):
            edit()


@pytest.mark.parametrize("cutoff", [0.3, 1, 1e300])
def test_radius_edges(cutoff):
    sizes = [5, 0, 1, 140, 7, 7, 0]
    points, owner = np.random.default_rng(0).random((sum(sizes), 3)), np.repeat(range(len(sizes)), sizes)
    X = Graphs.from_edges([(0, 1)], sizes, attributes=points).with_radius_edges(cutoff)
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    close = np.triu((distances <= cutoff) & (owner[:, None] == owner), 1)
    assert_array_equal(X.edges, np.argwhere(close))
    assert_allclose(X.edge_attributes[:, 0], distances[close])
    assert X.attributes is None and X.with_edge_lengths().edge_attributes.shape[1] == 1


def test_coordinates_must_be_known():
    X = Graphs.from_edges([(0, 1)], [2], attributes=[(6, 0, 0, 0), (8, 1, 3, 4)])
    with pytest.raises(ValueError, match="name them"):
        X.with_edge_lengths()
    measured = X.with_edge_lengths(columns=[2, 3])
    assert measured.edge_attributes.tolist() == [[5]] and measured.attributes.tolist() == [[6, 0], [8, 1]]
