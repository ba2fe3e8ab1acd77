"""The models that choose and blend their own members."""

import random

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import special_ortho_group
from sklearn.base import clone
from sklearn.model_selection import KFold

import lemango as lm
from lemango.automatic import effort, networks
from lemango.automatic.copies import copies, shapes_of

RNG = random.Random(0)
PIECES = ["C", "C", "CC", "C(C)", "C(O)", "C(=O)", "N", "C(Cl)", "c1ccc(cc1)", "C(N)"]
SMILES = ["C" + "".join(RNG.choices(PIECES, k=RNG.randint(2, 7))) + "C" for _ in range(260)]
X = lm.Graphs.from_smiles(SMILES)
NOISE = np.random.default_rng(0).normal(size=len(X))
VALUES = np.array([s.count("O") - 0.3 * s.count("C") + 1.5 * s.count("c1ccc") for s in SMILES]) + 0.2 * NOISE
CLASSES = np.array(["low", "middle", "high"])[np.digitize(VALUES, np.quantile(VALUES, [0.3, 0.7]))]
TASKS = np.where(
    np.random.default_rng(1).random((len(X), 2)) < 0.2, np.nan, np.column_stack([VALUES, -VALUES])
)
YES_OR_NO = np.where(np.isnan(TASKS), np.nan, np.nanmedian(TASKS, axis=0) < TASKS)
WEIGHTS, GROUPS = np.arange(len(X)) % 3 + 0.5, np.arange(len(X)) // 4
CASES = {
    "value": (lm.GraphRegressor("quick"), VALUES),
    "targets": (lm.GraphRegressor("quick"), TASKS),
    "classes": (lm.GraphClassifier("quick", "balanced"), CLASSES),
    "tasks": (lm.GraphClassifier("quick"), YES_OR_NO),
}


@pytest.fixture(params=["whole", "pilot", "landmarks"])
def regime(request, monkeypatch):
    """Reach each way of training with few graphs."""
    limits = {
        "whole": {},
        "pilot": {"pilot": 60, "flops": 1},
        "landmarks": {"pilot": 60, "exact": 80, "landmarks": 70},
    }
    monkeypatch.setitem(effort._EFFORTS, "quick", effort._EFFORTS["quick"]._replace(**limits[request.param]))
    return request.param


def output(model, graphs):
    return getattr(model, "decision_function", model.predict)(graphs)


@pytest.mark.parametrize("case", CASES)
def test_it_learns_explains_and_saves(case, regime, tmp_path):
    model, y = CASES[case]
    model = clone(model).fit(X[:200], y[:200], WEIGHTS[:200], GROUPS[:200])
    assert model.score(X[200:], y[200:]) > 0.7 and model.held_out_score_ > 0.6
    want = output(model, SMILES[200:205])
    sums = [shares.sum(axis=0) + model.base_value_ for shares in lm.explain(model, SMILES[200:205])]
    assert_allclose(sums, want, atol=1e-6)
    assert_allclose(model.weights_.sum(axis=0), 1)
    assert len(model.members_) == (model.report_["weight"] > 0).sum()
    lm.save(model, tmp_path / "model")
    loaded = lm.load(tmp_path / "model")
    assert_array_equal(output(loaded, X[200:205]), want)
    assert loaded.report_.astype(str).equals(model.report_.astype(str))
    threaded = clone(model).set_params(n_jobs=3).fit(X[:200], y[:200], WEIGHTS[:200], GROUPS[:200])
    assert_array_equal(output(threaded, X[200:205]), want)


@pytest.mark.parametrize("case", CASES)
def test_folds_equal_clones(case, regime):
    model, y = CASES[case]
    graphs = X[:150].with_descriptors(NOISE[:150])
    folds = list(KFold(8, shuffle=True, random_state=0).split(graphs))[:3]
    folds.append((folds[0][0][::-1], folds[0][1]))
    shared = model._fold_models(graphs, y[:150], folds, WEIGHTS[:150], GROUPS[:150])
    for (train, test), got in zip(folds, shared, strict=True):
        want = clone(model).fit(graphs[train], y[train], WEIGHTS[train], GROUPS[train])
        assert_allclose(output(got, graphs[test]), output(want, graphs[test]), atol=1e-5)


def test_members_can_be_rebuilt_from_the_report():
    model = lm.GraphRegressor().fit(X[:100], VALUES[:100])
    report = model.report_.query("weight > 0")
    rebuilt = [clone(member).fit(X[:100], VALUES[:100]).predict(X[100:]) for member in report["model"]]
    assert_allclose(report["weight"] @ np.array(rebuilt), model.predict(X[100:]), atol=1e-7)


def test_a_members_score_is_of_graphs_left_out():
    model = lm.GraphRegressor("quick").fit(X[:24], VALUES[:24], groups=GROUPS[:24])
    member, mean = model.report_["model"].iloc[0], VALUES[:24].mean()
    K, errors = member.kernel(X[:24]), []
    for held in GROUPS[:24] == np.arange(6)[:, None]:
        dual = np.linalg.solve(K[~held][:, ~held] + member.alphas[0] * np.eye(20), VALUES[:24][~held] - mean)
        errors += list(K[held][:, ~held] @ dual + mean - VALUES[:24][held])
    assert model.report_["score"].iloc[0] == pytest.approx(1 - np.mean(np.square(errors)) / VALUES[:24].var())


def test_groups_and_shuffled_targets_leave_no_hope():
    twice, noise = (
        lm.Graphs.from_smiles([*SMILES[:100], *(text + ".O" for text in SMILES[:100])]),
        np.tile(NOISE[:100], 2),
    )
    assert lm.GraphRegressor("quick").fit(twice, noise).held_out_score_ > 0.4
    assert lm.GraphRegressor("quick").fit(twice, noise, groups=np.arange(200) % 100).held_out_score_ < 0.1
    probabilities = lm.GraphClassifier().fit(X[:200], NOISE[:200] > 0).predict_proba(X[200:])
    assert abs(probabilities - 0.5).mean() < 0.12


def test_weights():
    spoilt = np.where(np.arange(200) < 60, 100, VALUES[:200])
    zero = lm.GraphRegressor("quick").fit(X[:200], spoilt, np.arange(200) >= 60)
    assert_array_equal(zero.predict(X), lm.GraphRegressor("quick").fit(X[60:200], spoilt[60:]).predict(X))
    scaled = lm.GraphRegressor("quick").fit(X[60:200], spoilt[60:] * 1e60, np.full(140, 1024))
    assert_allclose(scaled.predict(X) / 1e60, zero.predict(X), atol=1e-7)
    rare = VALUES + NOISE > 1
    plain, balanced = (lm.GraphClassifier("quick", w).fit(X[:200], rare[:200]) for w in (None, "balanced"))
    assert balanced.predict(X[200:]).sum() > plain.predict(X[200:]).sum()


def test_intervals_and_familiarity(regime):
    model = lm.GraphRegressor("quick").fit(X[:160], VALUES[:160])
    low, high = model.predict_interval(X[160:], 0.8)
    assert 0.65 <= ((low <= VALUES[160:]) & (VALUES[160:] <= high)).mean() <= 0.95
    probes = [SMILES[0], "FC(F)(F)S(=O)(=O)[O-]"]
    low, high = model.predict_interval(probes)
    assert (high - low)[1] > (high - low)[0] > 0
    assert_allclose(
        model.familiarity(probes), lm.Tanimoto(lm.WeisfeilerLeman(2))(probes, X[:160]).max(axis=1)
    )
    assert np.isinf(model.predict_interval(probes, 0.9999)).all()
    for coverage in (0, 90):
        with pytest.raises(ValueError, match="coverage"):
            model.predict_interval(probes, coverage)


def test_copies_are_held_out_together():
    rows = np.unique(lm.wl_hash(X), return_index=True)[1][:100]
    twice = np.tile(rows, 2)
    plain, doubled = (lm.GraphRegressor("quick").fit(X[r], VALUES[r]) for r in (rows, twice))
    assert doubled.held_out_score_ == pytest.approx(plain.held_out_score_, abs=0.05)
    widths = [np.diff(model.predict_interval(X[200:]), axis=0).mean() for model in (plain, doubled)]
    assert widths[1] == pytest.approx(widths[0], rel=0.3)
    few = [nx.cycle_graph(6), nx.path_graph(6)] * 20
    assert lm.GraphClassifier("quick").fit(few, [0, 1] * 20).predict_proba(few[:1])[0, 0] > 0.9


def test_copies_have_the_same_numbers_too():
    signal = np.repeat([1.0, 2, 1, 2], 6)
    for graphs in (
        rings(4, attributes=signal),
        rings(4, weights=signal),
        rings(4).with_descriptors(signal[::6]),
    ):
        a, b, c, d = copies(graphs, shapes_of(graphs, 1))
        assert a == c != b == d


def test_intervals_of_equal_graphs_and_of_rare_targets():
    y = np.random.default_rng(0).normal(size=(120, 2))
    y[6:, 1] = np.nan
    low, high = lm.GraphRegressor("quick").fit(["CCO"] * 120, y).predict_interval(["CCO"])
    assert_allclose([low[0], high[0]], [[-1.64, -np.inf], [1.64, np.inf]], atol=0.4)


def test_a_prediction_for_an_unparsed_molecule_is_warned_of():
    model = lm.GraphRegressor("quick").fit(X[:30], VALUES[:30])
    with pytest.warns(UserWarning, match=r"molecules \[1\] could not be parsed"):
        model.predict(lm.Graphs.from_smiles(["CCO", "xx"], errors="empty"))


def rings(count, **columns):
    """Equal graphs, which only their data tells apart."""
    edges = [(6 * i + v, 6 * i + (v + 1) % 6) for i in range(count) for v in range(6)]
    return lm.Graphs.from_edges(edges, [6] * count, **columns)


@pytest.mark.parametrize("carrier", ["attributes", "edge_attributes", "weights", "descriptors", "direction"])
def test_whatever_the_graphs_carry_is_used(carrier):
    y = np.arange(60) % 2
    signal = 3 + np.repeat(y, 6) + 0.2 * np.random.default_rng(0).normal(size=360)
    if carrier == "descriptors":
        graphs = rings(60).with_descriptors(signal[::6])
    elif carrier == "direction":
        graphs = lm.Graphs.from_networkx([nx.DiGraph([(0, 1), (2, 1) if c else (1, 2)]) for c in y])
    else:
        graphs = rings(60, **{carrier: signal})
    model = lm.GraphClassifier().fit(graphs[:40], y[:40])
    assert model.score(graphs[40:], y[40:]) >= 0.95
    assert lm.explain(model, graphs[40])[0].sum() + model.base_value_ == pytest.approx(
        model.decision_function(graphs[40])[0]
    )


def test_known_coordinates_enter_as_distances_and_networks_join(monkeypatch, tmp_path):
    monkeypatch.setattr(networks, "_LEAST_FOR_GEOMETRY", 10)
    monkeypatch.setattr(networks, "_LEAST_GRAPHS", 10)
    rng = np.random.default_rng(0)
    sizes, turns = rng.uniform(1, 1.5, 80), np.arange(6) * np.pi / 3
    points = np.vstack([size * np.column_stack([np.cos(turns), np.sin(turns), 0 * turns]) for size in sizes])

    def placed(rotation):
        return lm.Graphs(*rings(80, attributes=points @ rotation)._packed._replace(n_coordinates=3))

    model = lm.GraphRegressor().fit(placed(np.eye(3))[:60], sizes[:60])
    assert any(name.startswith("network, within") for name in model.report_.index)
    lm.save(model, tmp_path / "model")
    got = lm.load(tmp_path / "model").predict(placed(special_ortho_group.rvs(3, random_state=0))[60:])
    assert_allclose(got, model.predict(placed(np.eye(3))[60:]), atol=1e-5)
    assert_allclose(got, sizes[60:], atol=0.05)


def test_a_network_earns_its_weight(monkeypatch):
    monkeypatch.setattr(networks, "_LEAST_GRAPHS", 10)
    monkeypatch.setitem(effort._EFFORTS, "best", effort._EFFORTS["best"]._replace(steps=0))
    monkeypatch.setattr(
        "lemango.automatic.recipe.candidates",
        lambda *_: [lm.automatic.portfolio.Candidate(0, "size", lm.VertexHistogram(node_labels=False))],
    )
    model = lm.GraphRegressor("best").fit(X[:80], VALUES[:80])
    assert model.report_.loc["network", "weight"] > 0.8 and model.score(X[80:], VALUES[80:]) > 0.7
    assert lm.explain(model, X[90])[0].sum() + model.base_value_ == pytest.approx(
        model.predict(X[90])[0], abs=1e-3
    )


def test_awkward_collections():
    assert_allclose(lm.GraphRegressor().fit(X[:20], np.full(20, 3.5)).predict_interval(X[20:22]), 3.5)
    lone = lm.GraphClassifier().fit(X[:20], ["a"] * 10 + ["b"] * 9 + ["c"])
    assert_allclose(lone.predict_proba(X[20:22]).sum(axis=1), 1)
    empty = [nx.Graph()] * 5 + [nx.path_graph(3)] * 5
    assert lm.GraphClassifier().fit(empty, [0] * 5 + [1] * 5).predict(empty[4:6]).tolist() == [0, 1]
    assert_allclose(lm.GraphRegressor().fit(empty[:4], [1.0, 2, 3, 4]).predict(empty[:1]), 2.5)
    assert np.isfinite(lm.GraphRegressor().fit(X[:2], [0.5, 1]).predict(X[:3])).all()
    for model, graphs, y, groups, message in [
        (lm.GraphRegressor(), X[:1], [0.5], None, "two graphs"),
        (lm.GraphRegressor(), X[:4], NOISE[:4], [7] * 4, "one group"),
        (lm.GraphClassifier(), X[:4], [1] * 4, None, "two classes"),
        (lm.GraphClassifier(), X[:9], NOISE[:9], None, "continuous"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.fit(graphs, y, groups=groups)
