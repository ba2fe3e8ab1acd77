"""The networks against PyTorch, and the way to and from PyTorch Geometric."""

import itertools
import pickle
import random

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from samples import collections, mixed, random_graph

import lemango as lm
from lemango import Graphs
from lemango.core import native

pytestmark = pytest.mark.torch


@pytest.fixture(scope="module", autouse=True)
def _import_torch():
    global torch, Data, Batch, forward, by_name, batch_of, outputs, radial
    import torch
    from torch_architectures import batch_of, outputs, radial
    from torch_geometric.data import Batch, Data
    from torch_network import by_name, forward


def rows_of(known, colors):
    return torch.tensor(
        [known.tolist().index(c) + 1 if c in known.tolist() else 0 for c in colors], dtype=torch.long
    )


def type_of(graph, vertices):
    """The colour that names a set's type, found apart from its graph."""
    sets = native.call(
        "gnn_sets",
        graphs=Graphs.from_networkx([graph.subgraph(vertices)])._request(),
        config={"sets": "all"},
        order=len(vertices),
    )
    return int(sets[0][1][0])


def label_color(label):
    """Colours as gonative/color defines them."""

    def mix(x):
        x = (x + 0x9E3779B97F4A7C15) % 2**64
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
        return x ^ x >> 31

    vertex = mix(mix(1) ^ ord(str(label)))
    return vertex, mix(mix(vertex ^ 2**64 - 1) | 1)


def plain_levels(graphs, network):
    """List the sets and their neighbours from the definitions."""
    config, levels, lower = network["config"], {}, {}

    def standardized(rows):
        x = np.array(rows)
        return torch.tensor((x - x.mean(axis=0)) / x.std(axis=0))

    def distances(pairs):
        points = [[graphs[g].nodes[v]["attributes"][1:] for v in pair] for g, pair in pairs]
        return torch.tensor(np.linalg.norm(np.diff(points, axis=1)[:, 0], axis=1))

    def pairs(condition, first, second):
        found = [
            (i, j)
            for i, (g, s) in enumerate(first)
            for j, (h, t) in enumerate(second)
            if g == h and condition(graphs[g], s, t)
        ]
        return torch.tensor(found, dtype=torch.long).reshape(-1, 2).T

    for k, known in zip(config["orders"], network["types"], strict=False):
        sets = lower[k] = [
            (g, set(s))
            for g, graph in enumerate(graphs)
            for s in itertools.combinations(graph, k)
            if config["sets"] == "all" or k < 3 or nx.is_connected(graph.subgraph(s))
        ]
        colors = [
            type_of(graphs[g], s) if k > 1 else label_color(graphs[g].nodes[min(s)]["label"])[0]
            for g, s in sets
        ]
        level = levels[k] = {"types": rows_of(known, colors), "graph": torch.tensor([g for g, _ in sets])}
        level["local"] = pairs(lambda graph, s, t: len(s ^ t) == 2 and graph.has_edge(*s ^ t), sets, sets)
        if k > 1 and config["neighbors"] == "global":
            level["global"] = pairs(
                lambda graph, s, t: len(s ^ t) == 2 and not graph.has_edge(*s ^ t), sets, sets
            )
        if k > 1 and config["hierarchy"] != "none":
            level["below"] = pairs(
                lambda _, s, t: s < t, lower[1 if config["hierarchy"] == "vertices" else k - 1], sets
            )
        if k == 1:
            level["attributes"] = standardized([graphs[g].nodes[min(s)]["attributes"] for g, s in sets])
            level["attributes"] = level["attributes"][:, : 3 - config["n_coordinates"]]
        if k == 1 and network["messages"]:
            arcs = [
                graphs[sets[i][0]].edges[min(sets[i][1]), min(sets[j][1])]
                for i, j in level["local"].T.tolist()
            ]
            level["arc_types"] = rows_of(network["types"][-1], [label_color(arc["label"])[1] for arc in arcs])
            weights = standardized([[arc["weight"]] for arc in arcs])
            lengths = distances((sets[i][0], sets[i][1] | sets[j][1]) for i, j in level["local"].T.tolist())
            bases = radial(lengths if config["n_coordinates"] else weights[:, 0], network["arc_bases"])
            level["arc_attributes"] = torch.cat([weights, bases], 1)
        if k == 2 and config["n_coordinates"]:
            level["bases"] = radial(distances(sets), network["pair_bases"])
    return levels


@pytest.mark.parametrize("edge_data", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"orders": (1,), "pooling": "sum", "width": 21},
        {"neighbors": "global", "hierarchy": "subsets", "sets": "all"},
        {"neighbors": "global", "hierarchy": "subsets", "aggregation": "sum", "orders": (1, 2, 3, 4)},
        {"hierarchy": "none", "pooling": "mean"},
    ],
    ids=str,
)
def test_outputs_and_gradients_match(options, edge_data):
    rng = random.Random(0)
    graphs = [
        random_graph(rng, n, edge_labels=2 * edge_data, attributes=3, weights=edge_data, p=0.5)
        for n in (6, 0, 2, 7, 5)
    ]
    X = Graphs.from_networkx(graphs)
    if edge_data and "neighbors" in options:
        X = Graphs(*X._packed._replace(n_coordinates=2))
    model = (lm.KGNNRegressor(loss="squared") if edge_data else lm.KGNNClassifier()).set_params(**options)

    def theirs(w, network):
        return forward(w, plain_levels(graphs, network), network | network["config"], len(graphs))

    compare(model, X, theirs)


def compare(model, X, theirs):
    """Fit on five graphs, and compare outputs and gradients with those of ``theirs(weights, network)``."""
    y, regression = np.array([0, 1, 2, 1, 0], np.int32), hasattr(model, "loss")
    network = model.set_params(epochs=3, validation_fraction=0, random_state=0).fit(X, y).network_
    targets = {"values": native.rows(y[:, None].astype(float))} if regression else {"classes": y}
    ours = native.call("gnn_gradient", graphs=X._request(), network=network, targets=targets)

    flat = torch.tensor(network["weights"], dtype=torch.double, requires_grad=True)
    result = theirs(by_name(flat, ours["tensors"]), network)
    if regression:
        loss = ((result[:, 0] - torch.tensor((y - y.mean()) / y.std())) ** 2).mean()
        assert_allclose(model.predict(X), result.detach().numpy()[:, 0] * y.std() + y.mean(), 1e-5, 1e-5)
    else:
        loss = torch.nn.functional.cross_entropy(result, torch.tensor(y).long())
        assert_allclose(model.predict_proba(X), result.softmax(1).detach(), atol=1e-5)
    loss.backward()
    assert ours["loss"] == pytest.approx(loss.item(), rel=1e-5)
    rounding = 1e-6 * flat.grad.abs().max().item()  # small entries are float32 sums of large terms
    assert_allclose(ours["gradient"], flat.grad, rtol=1e-4, atol=rounding)


@pytest.mark.parametrize("edge_data", [False, True])
@pytest.mark.parametrize("architecture", ["gin", "dgcnn", "dcnn", "patchy-san", "mpnn", "dtnn"])
def test_the_published_architectures_match(architecture, edge_data):
    rng, attributes = random.Random(1), 0 if architecture == "gin" and not edge_data else 2
    graphs = [
        random_graph(rng, n, edge_labels=2 * edge_data, attributes=attributes, weights=edge_data, p=0.25)
        for n in (16, 0, 2, 25, 13)
    ]
    X = Graphs.from_networkx(graphs)

    def theirs(w, network):
        for graph, colors in zip(graphs, lm.wl_colors(X, 3), strict=True):
            for v, node in graph.nodes(data=True):
                node["row"] = rows_of(network["types"][0], [label_color(node["label"])[0]]).item()
                node["key"] = (-graph.degree(v), colors[:, v].tolist(), list(node.get("attributes", ())))
            for *_, edge in graph.edges(data=True) if edge_data else ():
                edge["row"] = rows_of(network["types"][1], [label_color(edge["label"])[1]]).item()
        return outputs(w, batch_of(graphs, network, torch.double), network)

    compare(
        lm.GNNRegressor(architecture, loss="squared") if edge_data else lm.GNNClassifier(architecture),
        X,
        theirs,
    )


@given(graphs=collections(attributes=2, weights=True) | collections())
def test_round_trip(graphs):
    X = Graphs.from_networkx(graphs)
    for kernel in (lm.WeisfeilerLeman(), lm.GraphHopper(), lm.SampledWL(random_state=0)):
        want = kernel.fit_transform(X)
        assert_allclose(kernel.transform(X.to_pyg()), want)


def test_labels_that_are_no_integers_round_trip():
    X = Graphs.from_smiles(["CC=O", "O"])
    for data in (X.to_pyg(), Batch.from_data_list(X.to_pyg())):
        assert_array_equal(lm.wl_hash(data), lm.wl_hash(X))


def test_tensors_get_their_roles():
    def read(values, **options):
        data = Data(
            torch.tensor(values),
            torch.tensor([[0, 1], [1, 0]]),
            torch.eye(3)[[2, 2]],
            pos=torch.tensor([[0.0], [2.0]]),
        )
        graph = Graphs.from_pyg([data], **options).with_edge_lengths().to_networkx()[0]
        assert list(graph.edges(data=True)) == [(0, 1, {"label": 2, "attributes": [2]})]
        return graph.nodes[0]

    assert read([[0.0, 1.0], [1.0, 0.0]]) == {"label": 1}
    assert read([[0.0, 1.0], [1.0, 0.0]], x="attributes") == {"attributes": [0, 1]}
    assert read([[6, 1], [8, 0]]) == {"label": (6, 1)}
    assert read([[1.0], [1.0]]) == {"attributes": [1]}


def test_an_estimator_keeps_its_reading():
    real, one_hot = Data(torch.tensor([[0.5, 1.0], [0.0, 1.0]])), Data(torch.eye(2))
    kernel = lm.GraphHopper()
    assert_allclose(kernel.fit_transform([real, one_hot])[1:], kernel.transform([one_hot]))
    with pytest.raises(ValueError, match="one-hot.*graph 1"):
        kernel.fit([one_hot]).transform([one_hot, real])
    with pytest.raises(ValueError, match="put it in a list"):
        kernel.fit(one_hot)


def test_sets_batch_correctly():
    graphs, y = mixed(8)
    batch = Batch.from_data_list(
        pickle.loads(pickle.dumps(Graphs.from_networkx(graphs).to_pyg((1, 2, 3), y)))
    )
    union = nx.disjoint_union_all(graphs)
    assert batch.y.tolist() == y and len(batch.members_2) == sum(len(g) * (len(g) - 1) // 2 for g in graphs)
    for k in (2, 3):
        sets = [set(row) for row in batch[f"members_{k}"].tolist()]
        want = {
            (i, j)
            for i, s in enumerate(sets)
            for j, t in enumerate(sets)
            if len(s ^ t) == 2 and union.has_edge(*s ^ t)
        }
        assert set(map(tuple, batch[f"edge_index_{k}"].T.tolist())) == want
        assert batch[f"type_hash_{k}"].numpy().view(np.uint64).tolist() == [type_of(union, s) for s in sets]
