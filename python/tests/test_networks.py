"""The k-GNNs as users see them. Gradients are checked in Go, and against PyTorch in test_torch.py."""

import random

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import biclique, cycles, mixed, random_graph, renumbered

import lemango as lm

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


def test_go_has_the_same_defaults():
    request = {"graphs": X._request(), "config": {"epochs": 1}, "classes": np.array(Y, np.int32)}
    ours = lm.KGNNClassifier(epochs=1, random_state=0).fit(X, Y).network_
    np.testing.assert_equal(lm.core.native.call("gnn_train", **request)["network"], ours)
