"""The networks as users see them. Gradients are checked in Go, and against PyTorch in test_torch.py."""

import random

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import biclique, cycles, mixed, random_graph, renumbered
from scipy.special import expit, softmax
from sklearn.base import clone
from sklearn.metrics import get_scorer

import lemango as lm

ARCHITECTURES = ["gin", "dgcnn", "dcnn", "patchy-san", "mpnn", "dtnn"]
GRAPHS, Y = mixed(40)
X = lm.Graphs.from_networkx(GRAPHS)


@pytest.mark.parametrize(("orders", "accuracy"), [((1,), 0.5), ((1, 2), 1), ((1, 3), 1)])
def test_higher_orders_learn_what_vertices_cannot(orders, accuracy):
    rng = random.Random(0)
    pairs = [(cycles(3, 3), cycles(6)), (cycles(3, 4), cycles(7)), (nx.circular_ladder_graph(3), biclique(3))]
    graphs, y = [renumbered(g, rng) for _ in range(20) for pair in pairs for g in pair], [0, 1] * 60
    model = lm.KGNNClassifier(orders, 150, validation_fraction=0, random_state=0).fit(graphs[:96], y[:96])
    assert model.score(graphs[96:], y[96:]) == accuracy


@pytest.mark.parametrize("data", [{"label": 1}, {"attributes": 2.0}, {"weight": 2.0}, None], ids=str)
def test_edge_data_and_direction_are_used(data):
    plain = nx.DiGraph() if data is None else nx.Graph()
    plain.add_edges_from([(0, 1), (1, 2)], **dict.fromkeys(data or (), 0))
    other = nx.DiGraph([(0, 1), (2, 1)]) if data is None else nx.Graph([(0, 1, data), (1, 2, data)])
    model = lm.KGNNClassifier((1,), 60, random_state=0).fit([plain, other] * 8, ["a", "b"] * 8)
    assert model.predict([plain, other]).tolist() == ["a", "b"]


def test_missing_sets_and_unseen_types():
    model = lm.KGNNClassifier(epochs=1, random_state=0).fit(X, Y)
    small, strange = (
        random_graph(random.Random(0), n, labels=99, edge_labels=99, attributes=2, weights=True, p=1)
        for n in (2, 5)
    )
    Z = model.transform([nx.Graph(), small, strange]).reshape(3, 3, 64)
    assert Z.any(axis=2).tolist() == [[False] * 3, [True, True, False], [True] * 3]
    assert_allclose(model.predict_proba([nx.Graph(), strange]).sum(axis=1), 1)


def test_the_best_epoch_is_kept_and_the_rate_decays():
    noise = np.random.default_rng(0).normal(size=len(X))
    options = {
        "orders": (1,),
        "random_state": 0,
        "validation_fraction": 0.3,
        "patience": 2,
        "learning_rate": 0.01,
    }
    model = lm.KGNNRegressor(n_iter_no_change=6, **options).fit(X, noise)
    history, best = model.history_, model.best_epoch_
    assert best == history["validation_loss"].argmin() and len(history["loss"]) == best + 7
    assert history["learning_rate"][-1] == pytest.approx(history["learning_rate"][best] * 0.7**2)
    assert_array_equal(
        lm.KGNNRegressor(epochs=best + 1, **options).fit(X, noise).predict(X), model.predict(X)
    )
    assert lm.KGNNRegressor(epochs=3, validation_fraction=0).fit(X, noise).best_epoch_ == 2


def test_targets_of_any_scale():
    y = np.column_stack([1e6 + 1e3 * X.n_nodes, 1e-6 * X.n_edges])
    assert (
        lm.KGNNRegressor(epochs=150, validation_fraction=0, random_state=0).fit(X, y).score(X[:-3], y[:-3])
        > 0.95
    )


def test_class_weights():
    graphs, y = [nx.path_graph(3)] * 40, [0] * 30 + [1] * 10
    for weights, want in ((None, 0.25), ("balanced", 0.5), ({1: 9}, 0.75)):
        model = lm.KGNNClassifier((1,), 150, 40, 0, 0, dropout=0, class_weight=weights).fit(graphs, y)
        assert model.predict_proba(graphs[:1])[0, 1] == pytest.approx(want, abs=0.02)


def test_head_only_leaves_the_layers():
    short, long = (
        lm.KGNNClassifier(epochs=n, validation_fraction=0, head_only=True, random_state=0).fit(X, Y)
        for n in (1, 30)
    )
    assert_array_equal(short.transform(X), long.transform(X))
    assert long.history_["loss"][-1] < short.history_["loss"][-1]


@pytest.mark.parametrize("sets", ["auto", "all"])
def test_a_cap_lets_large_graphs_train(sets):
    graphs = [nx.star_graph(20_000), nx.path_graph(20_000), nx.path_graph(30)]
    with pytest.raises(MemoryError, match="max_sets"):
        lm.KGNNClassifier(sets=sets).fit(graphs, [0, 1, 1])
    model = lm.KGNNClassifier(epochs=1, sets=sets, max_sets=100, random_state=0).fit(graphs, [0, 1, 1])
    assert model.network_["mean_sets"][1] == pytest.approx(100)
    assert_array_equal(model.transform(graphs[1:]), model.transform(graphs)[1:])


def test_divergence_is_an_error():
    with pytest.raises(ValueError, match="diverged.*learning_rate"):
        lm.KGNNRegressor(learning_rate=1e12, epochs=1, batch_size=64, validation_fraction=0).fit(X, Y)


@pytest.mark.parametrize("model", [lm.KGNNClassifier(), lm.KGNNRegressor(), lm.GNNClassifier()], ids=repr)
def test_go_has_the_same_defaults(model):
    y = np.array(Y, np.int32)
    targets = {"values": lm.core.native.rows(y[:, None] * 1.0)} if hasattr(model, "loss") else {"classes": y}
    request = {"training": {"graphs": X._request(), "targets": targets}, "config": {"epochs": 1}}
    theirs = lm.core.native.call("gnn_train", architecture=model._architecture(), **request)["network"]
    assert theirs["config"] == model.set_params(epochs=1, random_state=0).fit(X, Y).network_["config"]


def test_sample_weights():
    graphs = [nx.path_graph(3)] * 40
    options = {"epochs": 150, "batch_size": 40, "validation_fraction": 0, "dropout": 0, "random_state": 0}
    y, weights = [0] * 20 + [1] * 10 + [2] * 10, [1] * 20 + [6] * 10 + [0] * 10
    model = lm.KGNNClassifier((1,), **options).fit(graphs, y, sample_weight=weights)
    assert_allclose(model.predict_proba(graphs[:1]), [[0.25, 0.75, 0]], atol=0.02)


def test_groups_are_held_out_whole():
    """Each graph has three copies and a random target, so only a leak can lower the validation loss."""
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(30), 4)
    graphs = lm.Graphs.from_edges([], [1] * 120, labels=groups)
    y = rng.normal(size=30)[groups]
    model = lm.KGNNRegressor((1,), 60, 16, 0.2, 0, linear_start=False)
    assert model.fit(graphs, y).history_["validation_loss"].min() < 0.3
    assert model.fit(graphs, y, groups=groups).history_["validation_loss"].min() > 0.5


def test_a_validation_set_chooses_but_does_not_teach():
    model, y = lm.KGNNRegressor((1,), 1, random_state=0, linear_start=False), X.n_edges * 1.0
    alone = clone(model).set_params(validation_fraction=0).fit(X[:30], y[:30])
    model.fit(X[:30], y[:30], X_val=GRAPHS[30:], y_val=y[30:])
    assert_array_equal(model.predict(X), alone.predict(X))
    error = abs(model.predict(X[30:]) - y[30:]).mean() / y[:30].std()
    assert model.history_["validation_loss"][0] == pytest.approx(error, rel=1e-4)
    with pytest.raises(ValueError, match="together"):
        model.fit(X, y, X_val=X)
    with pytest.raises(ValueError, match="validation set.*other tasks"):
        model.fit(X, y, X_val=X, y_val=np.c_[y, y])
    with pytest.raises(ValueError, match="y_val.*class 7"):
        lm.GNNClassifier().fit(X, Y, X_val=X[:1], y_val=[7])


@pytest.mark.parametrize("cls", [lm.GNNClassifier, lm.GNNRegressor])
def test_tasks_with_blanks(cls, tmp_path):
    smiles = [first + "C" * n + last for first in "CN" for last in "CO" for n in range(1, 11)]
    truth = np.array([[s[0] == "N", s[-1] == "O"] for s in smiles], float)
    y = np.where(np.random.default_rng(0).random(truth.shape) < 0.3, np.nan, truth)
    model = cls(epochs=60, batch_size=8, random_state=0).fit(smiles, y)
    assert (model.predict(smiles).round() == truth)[np.isnan(y)].mean() > 0.9
    assert model.score(smiles, y) > 0.9
    lm.save(model, tmp_path / "model")
    assert_array_equal(lm.load(tmp_path / "model").predict(smiles), model.predict(smiles))
    if cls is lm.GNNClassifier:
        assert_allclose(model.predict_proba(smiles), expit(model.decision_function(smiles)))
        assert get_scorer("roc_auc")(model, smiles, truth) > 0.95
        assert cls(epochs=1, class_weight="balanced").fit(smiles, y).predict(smiles).shape == (40, 2)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_probabilities_of_noise_are_calibrated_and_agree(n_classes):
    """The network is sure of what it has learnt by heart, and the validation graphs show that this is worthless."""
    rng = np.random.default_rng(0)
    graphs = lm.Graphs.from_edges([], [1] * 400, attributes=rng.normal(size=(400, 30)))
    model = lm.GNNClassifier(epochs=5, validation_fraction=0, learning_rate=0.01, random_state=0)
    y = rng.integers(n_classes, size=400)
    model.set_params(epochs=40).fit(graphs[:100], y[:100])
    assert model.predict_proba(graphs[300:]).max(axis=1).mean() > 0.8
    model.set_params(epochs=1, warm_start=True).fit(
        graphs[:100], y[:100], X_val=graphs[100:300], y_val=y[100:300]
    )
    probabilities, decisions = model.predict_proba(graphs[300:]), model.decision_function(graphs[300:])
    assert probabilities.max(axis=1).mean() < 1 / n_classes + 0.12
    assert_allclose(probabilities, softmax(np.c_[np.zeros(100), decisions][:, -n_classes:], axis=1))
    assert_array_equal(model.predict(graphs[300:]), probabilities.argmax(axis=1))


@pytest.mark.parametrize("architecture", ["gin", "dcnn"])
def test_descriptors_reach_the_head(architecture):
    temperature = np.linspace(250, 350, 200)
    graphs = lm.Graphs.from_smiles(["CCO", "CCC"] * 100).with_descriptors(temperature[:, None])
    y = (temperature - 300) * np.tile([1, -1], 100)
    model = lm.GNNRegressor(architecture, 60, random_state=0, learning_rate=0.01).fit(graphs, y)
    assert model.score(graphs, y) > 0.9
    with pytest.raises(ValueError, match="descriptors"):
        model.predict(["CCO"])


def test_parts_of_a_label():
    smiles, model = ["CCO", "c1ccccc1N", "CC(C)[O-]"], lm.GNNRegressor(epochs=2, random_state=0)
    parsed = lm.Graphs.from_smiles(smiles, invariants=["element", "aromatic"])
    want = clone(model).fit(parsed, [1, 2, 3]).predict(parsed)
    assert_array_equal(
        model.set_params(node_labels=["element", "aromatic"]).fit(smiles, [1, 2, 3]).predict(smiles), want
    )


def test_the_linear_start_is_taken_where_it_helps():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=(200, 6))
    graphs = lm.Graphs.from_edges([], [6] * 200, labels=labels.ravel())
    y = np.c_[np.array([-500, 3, 40])[labels].sum(axis=1), rng.normal(size=200)]
    model = lm.KGNNRegressor((1,), 1, random_state=0).fit(graphs, y)
    assert_allclose(model.predict(graphs)[:, 0], y[:, 0], atol=0.1)
    assert not model.network_["linear"].reshape(-1, 2)[:, 1].any()
    assert abs(model.set_params(linear_start=False).fit(graphs, y).predict(graphs) - y)[:, 0].mean() > 100


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_warm_start_goes_on_and_learns_new_labels(architecture):
    model = lm.GNNClassifier(architecture, 40, 4, 0, 0, warm_start=True, dropout=0, learning_rate=0.01)
    old, new = ["CCO", "CCC"] * 4, ["CS", "FF"] * 4
    before = model.fit(old, ["a", "b"] * 4).decision_function(old)
    model.set_params(learning_rate=1e-12, epochs=1).fit(new[:1], ["a"])
    assert_allclose(model.decision_function(old), before, rtol=1e-4)
    assert (
        model.set_params(learning_rate=0.01, epochs=60).fit(new, ["a", "b"] * 4).score(new, ["a", "b"] * 4)
        == 1
    )
    assert len(model.history_["loss"]) == model.best_epoch_ + 1 == 101
    with pytest.raises(ValueError, match="cannot change width"):
        model.set_params(width=5).fit(old, ["a", "b"] * 4)


def test_weight_decay_and_the_cosine():
    model = lm.KGNNRegressor((1,), 10, 4, 0, 0, cosine_decay=True, learning_rate=0.01)
    free = np.linalg.norm(model.fit(X, Y).network_["weights"])
    assert np.linalg.norm(model.set_params(weight_decay=2).fit(X, Y).network_["weights"]) < 0.6 * free
    assert_allclose(model.history_["learning_rate"][[4, 9]], [0.005, 1e-5], rtol=0.07)


@pytest.mark.parametrize("model", [lm.KGNNRegressor(), *map(lm.GNNClassifier, ARCHITECTURES)], ids=repr)
def test_explanations_add_up(model):
    model.set_params(epochs=2, random_state=0).fit(X, Y)
    want = getattr(model, "decision_function", model.predict)(X)
    shares = lm.explain(model, X)
    assert [len(s) for s in shares] == X.n_nodes.tolist()
    assert_allclose([s.sum(axis=0) + model.base_value_ for s in shares], want, atol=1e-4)


def test_an_explanation_finds_the_cause():
    smiles = ["C" * a + middle + "C" * b for middle in "CO" for a in range(1, 6) for b in range(1, 6)]
    model = lm.GNNClassifier(epochs=40, n_layers=1, random_state=0).fit(smiles, ["O" in s for s in smiles])
    assert abs(lm.explain(model, ["CCCCCOCCCC"])[0].argmax() - 5) <= 1


def test_features_of_vertices_pool_to_the_embedding():
    model = lm.KGNNClassifier((1, 2), 1, random_state=0, pooling="mean").fit(X, Y)
    rows = np.split(model.transform_vertices(X), np.cumsum(X.n_nodes)[:-1])
    for got, want in zip(rows, model.transform(X), strict=True):
        assert_allclose(got.sum(axis=0) / max(1, len(got)), want, atol=1e-5)


def test_architectures_are_named():
    with pytest.raises(ValueError, match='architecture must be one of.*"patchy-san"'):
        lm.GNNClassifier("gcn").fit(X, Y)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_graphs_with_nothing_in_them(architecture):
    graphs = [nx.Graph(), nx.empty_graph(1), nx.empty_graph(3), nx.path_graph(2)] * 3
    for X in (graphs, graphs[:1] * 12):
        model = lm.GNNRegressor(architecture, 2, random_state=0).fit(X, range(12))
        assert np.isfinite(model.predict([*graphs, nx.star_graph(300)])).all()
        assert len(model.transform_vertices(graphs)) == sum(map(len, lm.explain(model, graphs))) == 18
        assert model.predict(graphs[:1])[0] == pytest.approx(model.base_value_)
    assert model.predict([]).shape == (0,)


@pytest.mark.parametrize("model", [lm.KGNNRegressor(), lm.GNNRegressor("dtnn")], ids=repr)
def test_rotation_changes_nothing_but_stretching_does(model):
    rng = np.random.default_rng(0)
    points, turn = rng.normal(size=(60, 3)), np.linalg.qr(rng.normal(size=(3, 3)))[0]

    def clouds(points):
        return lm.Graphs.from_edges([], [6] * 10, attributes=points).with_radius_edges(
            2, keep_coordinates=True
        )

    want = model.set_params(epochs=2, random_state=0).fit(clouds(points), range(10)).predict(clouds(points))
    assert_allclose(model.predict(clouds(points @ turn + 7)), want, atol=1e-4)
    assert abs(model.predict(clouds(points * 1.001)) - want).max() > 1e-4


@pytest.mark.parametrize(("factor", "shift"), [(100, 5000), (1e-3, 0), (1, 0)])
def test_a_warm_start_follows_targets_to_another_scale(factor, shift):
    smiles = [first + "C" * n for first in "CNO" for n in range(1, 13)]
    y = np.array([np.sqrt(len(s)) + (s[0] == "O") for s in smiles])
    model = lm.GNNRegressor(epochs=15, warm_start=True, random_state=0).fit(smiles, y)
    before = model.network_["targets"]["mean"].tolist()
    assert model.fit(smiles, factor * y + shift).score(smiles, factor * y + shift) > 0.9
    assert (model.network_["targets"]["mean"].tolist() == before) == (factor == 1)
    with pytest.raises(ValueError, match="node_labels from true to false"):
        model.set_params(node_labels=False).fit(smiles, y)
