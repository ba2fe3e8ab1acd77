"""Later input is read as that of fit was, or is refused."""

import itertools
import json
import pickle
import random
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from rdkit import Chem
from rdkit.Chem import AllChem
from samples import random_graph
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import ColumnTransformer

import lemango as lm
from lemango import Graphs

SMILES = [
    *(
        "CCO",
        "CC(=O)[O-]",
        "Oc1ccccc1",
        "Cc1c[nH]cn1",
        "N[C@@H](C)C(=O)O",
        "C/C=C\\CCl",
        "[Na+].[Cl-]",
        "[2H]CO",
    ),
    *("C[C@H]1CC[C@@H](C)CC1", "C[CH2]", "N->[Pt]", "O=c1cccc[nH]1", "C[N+](=O)[O-]", "c1ccc2ccccc2c1"),
]
Y = np.linspace(0, 1, len(SMILES))
OLD = Path(__file__).parent / "saved" / "version-1" / "molecules"


def estimators():
    return [
        lm.KernelRidge(),
        lm.KGNNRegressor(orders=(1,), epochs=1, width=4, random_state=0),
        lm.FeatureMap(),
        lm.Nystroem(random_state=0),
        lm.KernelDistance(),
        lm.ShortestPath(),
    ]


def output(estimator, X):
    result = getattr(estimator, "predict", None) or estimator.transform
    result = result(X)
    return result.toarray() if hasattr(result, "toarray") else result


def named(estimator):
    return type(estimator).__name__


@pytest.mark.parametrize("estimator", estimators(), ids=named)
@pytest.mark.parametrize("options", [{"invariants": "element"}, {"hydrogens": True}], ids=str)
def test_molecules_are_read_as_in_fit(estimator, options, tmp_path):
    X = Graphs.from_smiles(SMILES, **options)
    want = output(estimator.fit(X, Y), X)
    lm.save(estimator, tmp_path / "model")
    for model in (estimator, lm.load(tmp_path / "model"), pickle.loads(pickle.dumps(estimator))):
        assert_array_equal(output(model, SMILES), want)
        assert_array_equal(output(model, map(Chem.MolFromSmiles, SMILES)), want)
        with pytest.raises(ValueError, match=f"read with {next(iter(options))}="):
            output(model, Graphs.from_smiles(SMILES))


def test_molecules_and_their_copies_in_other_libraries():
    X = Graphs.from_smiles(SMILES, invariants=["element", "aromatic"])
    kernel, copies = lm.WeisfeilerLeman(), X.to_networkx()
    want = kernel.fit_transform(X)
    assert_array_equal(kernel.transform(copies), want)
    assert_array_equal(kernel.fit(copies).transform(SMILES), want)
    with pytest.raises(ValueError, match="labelled by"):
        kernel.fit(SMILES).transform(copies)
    with pytest.raises(ValueError, match="how to label the atoms"):
        kernel.fit([nx.path_graph(3)]).transform(SMILES)
    assert (
        kernel.set_params(node_labels=False, edge_labels=False).fit([nx.path_graph(3)]).transform(["CCO"])
        == 1
    )


@pytest.mark.parametrize("path", sorted(OLD.glob("*.lemango")), ids=lambda path: path.stem)
def test_format_1_keeps_its_predictions(path):
    saved, model = json.loads((OLD / "outputs.json").read_text("utf-8")), lm.load(path)
    smiles, options, want = saved["smiles"], saved[path.stem]["options"], saved[path.stem]["outputs"]

    def outputs(X):
        values = output(model, X)
        return values if values.ndim == 1 else values @ np.arange(values.shape[1])

    # The last molecule has a hydrogen that only format 1 kept as a vertex.
    packed = Graphs.from_smiles(smiles[:-1], **{"invariants": "element"} | options)
    assert_allclose(outputs(packed), want[:-1], atol=1e-5)
    if path.stem.startswith("hashed"):
        with pytest.raises(ValueError, match="invariants="):
            outputs(smiles)
    else:
        assert_allclose(outputs(smiles), want, atol=1e-5)
    if options != {"invariants": "morgan"}:
        with pytest.raises(ValueError, match="invariants="):
            outputs(Graphs.from_smiles(smiles))


@pytest.mark.parametrize("orders", [(1,), (1, 2)])
@pytest.mark.parametrize("extra", ["[H+].[Cl-].FCCS", "[2H]C(F)S"])
def test_protons_and_deuterium_do_not_pass_for_added_hydrogens(orders, extra):
    X = Graphs.from_smiles(["CCO", "CCN", "Oc1ccccc1", extra], invariants="element")
    model = lm.KGNNRegressor(orders, epochs=1, width=4, random_state=0).fit(X.to_networkx(), range(4))
    if orders == (1, 2) and "+" in extra:
        assert_array_equal(model.predict(["CCO"]), model.predict(X[0]))
    else:
        with pytest.raises(ValueError, match="depends on how"):
            model.predict(["CCO"])


def test_a_molecule_that_the_labels_leave_open_is_refused():
    X = Graphs.from_smiles(["CCO", "CCN"], invariants=["element", "charge"])
    kernel = lm.WeisfeilerLeman().fit(X.to_networkx())  # zeros may be charges or isotopes
    assert_allclose(kernel.transform(["CCO"])[0, 0], 1)
    with pytest.raises(ValueError, match="graph 1 depends on how"):
        kernel.transform(["CCO", "CC[O-]"])


@pytest.mark.parametrize("estimator", estimators(), ids=named)
def test_direction(estimator):
    directed = [nx.path_graph(n, nx.DiGraph) for n in range(2, 8)]
    undirected = [graph.to_undirected() for graph in directed]
    for first, second in (directed, undirected), (undirected, directed):
        with pytest.raises(ValueError, match="graph 0 is (un)?directed"):
            output(estimator.fit(first, range(6)), second)
    assert_array_equal(
        output(estimator, [graph.to_directed() for graph in undirected]), output(estimator, undirected)
    )
    mixed = Graphs.from_networkx(undirected + directed)
    assert len(output(estimator.fit(mixed[:6], range(6)), mixed[6:])) == 6


def test_strings_do_not_pass_for_integers():
    def labelled(labels):
        graph = nx.path_graph(3)
        nx.set_node_attributes(graph, dict(enumerate(labels)), "label")
        return [graph]

    for first, second in itertools.permutations([[1, 1, 2], ["1", "1", "2"]]):
        with pytest.raises(ValueError, match="label both alike"):
            lm.WeisfeilerLeman().fit(labelled(first)).transform(labelled(second))
    assert lm.WeisfeilerLeman().fit(labelled([1, 1, 2])).transform(labelled([1, 1, "x"]))[0, 0] > 0


def test_format_1_takes_kekulised_molecules_as_they_are():
    molecules = [Chem.MolFromSmiles(text) for text in ("c1ccccc1", "Oc1ccccc1")]
    for molecule in molecules:
        Chem.Kekulize(molecule, True)
    model = lm.load(Path(__file__).parent / "saved" / "kekulised_in_format_1.lemango")
    assert_allclose(model.predict(molecules), [1.55790357, 2.4668206])
    unsanitised = Chem.MolFromSmiles("C1=CC=CC=C1", sanitize=False)  # as from an SDF
    assert_array_equal(model.predict([unsanitised]), model.predict(["c1ccccc1"]))


def test_keys_are_kept():
    graphs = [nx.path_graph(3), nx.path_graph(4)]
    for graph in graphs:
        nx.set_node_attributes(graph, {v: {"kind": v % 2, "size": v} for v in graph})
    kernel = lm.WeisfeilerLeman()
    want = kernel.fit_transform(Graphs.from_networkx(graphs, label="kind"))
    assert_array_equal(kernel.transform(graphs), want)
    assert_array_equal(kernel.transform(map(igraph.Graph.from_networkx, graphs)), want)
    with pytest.raises(ValueError, match="label='size'.*label='kind'"):
        kernel.transform(Graphs.from_networkx(graphs, label="size"))
    with pytest.raises(ValueError, match="labelled by nothing"):
        kernel.fit(Graphs.from_networkx(graphs, label=None)).transform(
            Graphs.from_networkx(graphs, label="kind")
        )


def test_weights_of_matrices_do_not_depend_on_the_batch():
    A, kernel = nx.to_numpy_array(nx.path_graph(3)), lm.ShortestPath(weighted=True)
    want = kernel.fit_transform([2 * A, A])
    assert_array_equal(kernel.transform(Graphs.from_adjacency([A])), want[1:])
    assert_array_equal(
        kernel.fit_transform(Graphs.from_adjacency([2 * A]) + Graphs.from_adjacency([A])), want
    )


def test_steps_are_repeated_on_raw_molecules():
    molecules = [Chem.AddHs(Chem.MolFromSmiles(text)) for text in SMILES[:4]]
    for molecule in molecules:
        AllChem.EmbedMolecule(molecule, randomSeed=1)
    X, kernel = Graphs.from_rdkit(molecules, coordinates=True, hydrogens=True), lm.WeisfeilerLeman()
    assert_array_equal(kernel.fit_transform(X.with_radius_edges(2)), kernel.transform(molecules))
    for other in (X, X.with_radius_edges(3)):
        with pytest.raises(ValueError, match="cutoff=2"):
            kernel.transform(other)
    with pytest.raises(ValueError, match="with_labels"):
        kernel.fit(X.with_labels(X.labels[::-1])).transform(molecules)


def test_descriptors_go_by_name():
    X, table = Graphs.from_smiles(SMILES[:2]), pd.DataFrame({"T": [1, 2], "pH": [3, 4]})
    kernel = lm.WeisfeilerLeman().fit(X.with_descriptors(table))
    assert_array_equal(kernel._new_graphs(X.with_descriptors(table[["pH", "T"]])).descriptors, table)
    with pytest.raises(ValueError, match="descriptors"):
        kernel.transform(X.with_descriptors({"T": [1, 2], "p": [3, 4]}))


@pytest.mark.parametrize(
    "estimator", [e for e in estimators() if named(e) not in ("KernelRidge", "FeatureMap")], ids=named
)
def test_frames_keep_their_index(estimator):
    frame = pd.DataFrame({"smiles": SMILES, "y": Y}).sample(frac=1, random_state=0)
    want = clone(estimator).fit_transform(frame["smiles"], frame["y"])
    columns = ColumnTransformer([("graph", estimator, "smiles")], remainder="passthrough")
    with config_context(transform_output="pandas"):
        results = [clone(columns).fit_transform(frame, frame["y"])]
    results += [
        columns.set_output(transform="pandas").fit_transform(frame, frame["y"]),
        columns.transform(frame),
    ]
    for result in results:
        assert result.index.equals(frame.index)
        assert_allclose(result, np.column_stack([want, frame["y"]]), atol=1e-7)


def saved(X, folder):
    lm.save(X, folder / "X")
    return lm.load(folder / "X")


def through_tu(graphs, folder):
    lm.save_tu(graphs, None, folder / "D.zip")
    return lm.load_tu(folder / "D.zip")[0]


def through_matrices(graphs, _):
    labels = [[label for _, label in graph.nodes(data="label")] for graph in graphs]
    unlabelled = any(None in own for own in labels) or not any(labels)
    return Graphs.from_adjacency(map(nx.to_numpy_array, graphs), None if unlabelled else labels)


def through_arrays(graphs, _):
    union = nx.disjoint_union_all(graphs)
    return Graphs.from_edges(
        list(union.edges),
        list(map(len, graphs)),
        labels=list(nx.get_node_attributes(union, "label").values()) or None,
        weights=list(nx.get_edge_attributes(union, "weight").values()) or None,
        directed=union.is_directed(),
    )


GRAPH_ROUTES = [
    lambda graphs, _: graphs,
    lambda graphs, _: iter(graphs),
    lambda graphs, _: [igraph.Graph.from_networkx(graph) for graph in graphs],
    lambda graphs, folder: saved(Graphs.from_networkx(graphs), folder),
    through_tu,
    through_matrices,
    through_arrays,
]


def kekulised(text):
    molecule = Chem.MolFromSmiles(text)
    Chem.Kekulize(molecule, clearAromaticFlags=True)
    return molecule


def each(function):
    return lambda smiles, _: list(map(function, smiles))


MOLECULE_ROUTES = [
    each(str),
    each(kekulised),
    each(lambda text: Chem.MolToSmiles(kekulised(text), kekuleSmiles=True, allHsExplicit=True)),
    each(lambda text: Chem.MolToSmiles(Chem.AddHs(Chem.MolFromSmiles(text)))),
    each(lambda text: Chem.AddHs(Chem.MolFromSmiles(text))),
    each(lambda text: Chem.MolFromSmiles(text, sanitize=False)),
    each(lambda text: pickle.loads(pickle.dumps(Chem.MolFromSmiles(text)))),
    each(lambda text: Chem.MolFromMolBlock(Chem.MolToMolBlock(Chem.MolFromSmiles(text)), sanitize=False)),
]


def check_routes(routes, items, kernel, want, rng, folder, prepare=lambda X: X):
    """Fit through one route, and transform in random batches through every route."""
    kernel.fit(prepare(rng.choice(routes)(items, folder)))
    for route in routes:
        cuts = sorted({0, len(items), *rng.sample(range(len(items)), 2)})
        rows = [kernel.transform(route(items[a:b], folder)) for a, b in itertools.pairwise(cuts)]
        assert_allclose(np.vstack(rows), want, atol=1e-12)


def check_graph_routes(routes, seed, folder):
    rng = random.Random(seed)
    cls, weights = rng.choice([nx.Graph, nx.DiGraph]), rng.random() < 0.5
    options = {"labels": rng.choice([0, 3]), "edge_labels": 0, "weights": weights, "loops": True}
    graphs = [random_graph(rng, rng.randint(0, 6), cls, **options) for _ in range(4)]
    graphs.append(random_graph(rng, 7, cls, **options, p=0.5))
    kernel = lm.ShortestPath(n_iter=1, weighted=weights)
    check_routes(routes, graphs, kernel, clone(kernel).fit_transform(graphs), rng, folder)


@given(seed=st.integers(0, 2**32))
def test_every_route_for_graphs(seed, tmp_path_factory):
    check_graph_routes(GRAPH_ROUTES, seed, tmp_path_factory.mktemp("routes"))


@pytest.mark.torch
@given(seed=st.integers(0, 2**32))
def test_every_route_with_pyg(seed, tmp_path_factory):
    through_pyg = [lambda graphs, _: Graphs.from_networkx(graphs).to_pyg()]
    check_graph_routes(GRAPH_ROUTES[2:] + 3 * through_pyg, seed, tmp_path_factory.mktemp("routes"))


@given(seed=st.integers(0, 2**32))
def test_every_route_for_molecules(seed):
    rng = random.Random(seed)
    smiles = rng.sample(SMILES, 6)
    invariants = rng.choice([None, "element", ["chirality", "morgan"], ["hybridization", "aromatic"]])
    options = {"invariants": invariants, "hydrogens": rng.random() < 0.3}
    want = lm.WeisfeilerLeman().fit_transform(Graphs.from_smiles(smiles, **options))
    check_routes(
        MOLECULE_ROUTES,
        smiles,
        lm.WeisfeilerLeman(),
        want,
        rng,
        None,
        lambda X: Graphs.from_rdkit(X, **options),
    )
