"""Kernels that are made of others equal their definitions, and work wherever a kernel does."""

import pickle
import random
from collections import Counter

import naive
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from samples import collections, mixed
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import lemango as lm

GRAPHS, Y = mixed(40)
TABLE = np.random.default_rng(0).normal(size=(len(GRAPHS), 2))
X = lm.Graphs.from_networkx(GRAPHS).with_descriptors(TABLE)


def smaller_size(A, B):
    return np.minimum(A.n_nodes[:, None], B.n_nodes)


def raw_counts(kernel):
    if isinstance(kernel, lm.Sum):
        weights = kernel.weights or [1] * len(kernel.kernels)
        return np.hstack([w * raw_counts(part) for w, part in zip(weights, kernel.kernels, strict=True)])
    return lm.FeatureMap(clone(kernel).set_params(normalize=False)).fit_transform(X).toarray()


def by_definition(kernel):
    if isinstance(kernel, lm.Tanimoto):
        counts = raw_counts(kernel.base)
        least, most = (join(counts[:, None], counts).sum(axis=2) for join in (np.minimum, np.maximum))
        return least / np.where(most > 0, most, 1)
    if isinstance(kernel, lm.RBF):
        K = by_definition(kernel.base)
        powers = (K.diagonal()[:, None] + K.diagonal() - 2 * K).round(11).clip(0) ** (kernel.power / 2)
        median = np.median(powers[np.triu_indices(len(K), 1)])
        return np.exp(-(1 / median if kernel.gamma == "median" else kernel.gamma) * powers)
    if isinstance(kernel, lm.Sum):
        K = np.tensordot(
            kernel.weights or [1] * len(kernel.kernels), list(map(by_definition, kernel.kernels)), 1
        )
    elif isinstance(kernel, lm.Product):
        K = np.prod(list(map(by_definition, kernel.kernels)), axis=0)
    elif isinstance(kernel, lm.Descriptors):
        standard = (TABLE - TABLE.mean(axis=0)) / TABLE.std(axis=0)
        K = standard @ standard.T
    elif isinstance(kernel, lm.CustomKernel):
        K = kernel.function(X, X)
    else:
        return clone(kernel).fit_transform(X)
    norms = np.sqrt(np.where(K.diagonal() > 0, K.diagonal(), 1))
    return K / np.outer(norms, norms) if kernel.normalize else K


def expression(rng, depth, explainable=False):
    def counting():
        options = {"node_labels": rng.choice([True, True, "degree"]), "normalize": rng.random() < 0.6}
        return rng.choice([lm.WeisfeilerLeman, lm.ShortestPath])(n_iter=rng.randrange(3), **options)

    def parts():
        return [expression(rng, depth - 1, explainable) for _ in range(rng.randint(1, 3))]

    normalize = rng.random() < 0.3
    leaves = [
        counting,
        lambda: lm.Tanimoto(counting()),
        lambda: lm.Tanimoto(counting() + 0.5 * counting()),
        lambda: lm.OptimalAssignment(counting()),
        lambda: lm.HashGraphKernel(counting(), 2, separate=True, random_state=0),
        lambda: lm.Descriptors(normalize=normalize),
        lambda: lm.MeanEmbedding(n_features=33, random_state=0, normalize=normalize),
        lambda: lm.SlicedWasserstein(1, 9, 4, True, 0, normalize=normalize),
    ]
    if not explainable:
        leaves += [
            lambda: lm.CustomKernel(smaller_size, normalize=normalize),
            lm.GraphHopper,
            lm.FiltrationKernel,
        ]
    inner = [
        lambda: lm.Sum(some := parts(), [rng.choice([1, 0.25, 3]) for _ in some], normalize=normalize),
        lambda: lm.Product(parts(), normalize=normalize),
        lambda: lm.RBF(parts()[0], rng.choice(["median", 0.1]), rng.choice([1, 2, 1.5])),
    ]
    return rng.choice(inner if depth else leaves)()


@pytest.mark.parametrize("seed", range(40))
def test_expressions_equal_their_definitions(seed):
    kernel = expression(random.Random(seed), seed % 4)
    want = by_definition(kernel)
    tolerances = {"rtol": 1e-6, "atol": 1e-7}
    assert_allclose(kernel(X), want, **tolerances)
    assert not hasattr(kernel, "description_")
    assert_allclose(kernel(X[5:9], X), want[5:9], **tolerances)
    assert_allclose(kernel.fit(X)(X[:7], X[30:]), want[:7, 30:], **tolerances)
    assert_allclose(kernel.diag(X[3:]), want.diagonal()[3:], **tolerances)
    assert_allclose(pickle.loads(pickle.dumps(kernel)).transform(X[-3:]), want[-3:], **tolerances)


@pytest.mark.parametrize("seed", range(20))
def test_shares_add_up_through_any_expression(seed):
    targets = np.column_stack([X.n_edges, TABLE[:, 0]])
    model = lm.KernelRidge(expression(random.Random(seed), seed % 3, True), alphas=[1e3]).fit(
        X[5:], targets[5:]
    )
    sums = [shares.sum(axis=0) for shares in lm.explain(model, X[:8])]
    assert_allclose(sums, model.predict(X[:8]) - model.intercept_, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize(
    "kernel",
    [
        lm.Tanimoto(),
        lm.RBF(),
        lm.WeisfeilerLeman() + lm.Tanimoto(lm.ShortestPath()),
        lm.Tanimoto() * lm.RBF(),
    ],
    ids=repr,
)
def test_shares_find_the_cause(kernel):
    chains = ["C" * n for n in range(2, 9)]
    model = lm.KernelRidge(kernel).fit(chains + [c + "O" for c in chains], [0.0] * 7 + [1.0] * 7)
    assert lm.explain(model, ["OCCCCCCCCC"])[0].argmax() == 0


def test_operators():
    a, b, c = lm.WeisfeilerLeman(n_jobs=1), lm.ShortestPath(), lm.Graphlet()
    total = np.float64(2) * (a + b * 3) + c
    assert (total.kernels, total.weights, total.n_jobs) == ([a, b, c], [2, 6, 1], 1)
    assert (a * b * c).kernels == sum([a, b, c]).kernels == [a, b, c]
    assert len((lm.Sum([a, b], normalize=True) + c).kernels) == 2
    with pytest.raises(TypeError):
        a + 1
    with pytest.raises(ValueError, match="not negative"):
        (-1 * a).fit(X)


def test_a_grid_reaches_the_parts():
    wl = lm.WeisfeilerLeman()
    kernel = (wl + lm.Tanimoto(wl)).set_params(kernels__0__n_iter=1, kernels__1__base__n_iter=2)
    assert [wl.n_iter, kernel.kernels[0].n_iter, kernel.get_params()["kernels__1__base__n_iter"]] == [3, 1, 2]
    grid = {"kernels__0": [lm.CustomKernel(smaller_size), lm.Descriptors()], "weights": [[1, 0], [0, 1]]}
    model = lm.KernelRidge(kernel, grid).fit(X, TABLE[:, 0])
    assert isinstance(model.best_params_["kernels__0"], lm.Descriptors) and model.best_params_["weights"] == [
        1,
        0,
    ]
    with pytest.raises(ValueError, match="numbered from 0"):
        kernel.set_params(kernels__2__n_iter=1)


def test_a_sum_has_features():
    parts = [lm.WeisfeilerLeman(1), lm.WeisfeilerLeman(2), lm.OptimalAssignment(), lm.Descriptors()]
    for normalize in (False, True):
        kernel = lm.Sum(parts, [1, 2, 3, 4], normalize=normalize)
        features = lm.FeatureMap(kernel).fit(X)
        F, V = features.transform(X).toarray(), features.transform_vertices(X[:30]).toarray()
        assert_allclose(F @ F.T, kernel(X), atol=1e-12)
        assert_allclose(
            [rows.sum(axis=0) for rows in np.split(V, X.n_nodes[:29].cumsum())], F[:30], atol=1e-12
        )
    with pytest.raises(ValueError, match="Tanimoto has no finite features"):
        lm.FeatureMap(lm.WeisfeilerLeman() + lm.Tanimoto()).fit(X)


def test_a_vertex_has_its_own_colours():
    features = lm.FeatureMap(lm.WeisfeilerLeman(2, normalize=False)).fit(X)
    rows = features.transform_vertices(X[3])
    for row, colors in zip(rows, lm.wl_colors(X[3], 2)[0].T, strict=True):
        assert sorted(features.vocabulary_[row.indices]) == sorted(colors)
        assert_allclose(row.data, 1)


def test_a_custom_kernel_in_models(tmp_path):
    kernel = lm.CustomKernel(lm.WeisfeilerLeman())
    for make in (lambda k: lm.KernelRidge(k), lambda k: lm.Nystroem(k, 9, 0)):
        own, native = (make(k).fit(X[9:], TABLE[9:, 0]) for k in (kernel, lm.WeisfeilerLeman()))
        method = "predict" if hasattr(own, "predict") else "transform"
        assert_allclose(getattr(own, method)(X[:9]), getattr(native, method)(X[:9]), atol=1e-9)
    scores = [lm.evaluate(k, X, Y, n_repeats=1, n_folds=3).scores for k in (kernel, lm.WeisfeilerLeman())]
    assert_array_equal(*scores)
    with pytest.raises(ValueError, match="pickle"):
        lm.save(own, tmp_path / "model")


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda A, B: np.ones(len(A)), ValueError, "shape"),
        (lambda A, B: smaller_size(A, B) * np.nan, ValueError, "not finite"),
        (lambda A, B: A.n_nodes[:, None] - B.n_nodes, ValueError, "not symmetric"),
        (lambda A, B: 1 / 0, ZeroDivisionError, "division"),
    ],
)
def test_bad_functions(function, error, message):
    with pytest.raises(error, match=message):
        (lm.WeisfeilerLeman() + lm.CustomKernel(function)).fit_transform(X)


@given(graphs=collections(weights=True), limit=st.sampled_from([0, 0.3, 1, 2, 2.6]), weighted=st.booleans())
def test_shortest_paths_up_to_a_distance(graphs, limit, weighted):
    def counts(g):
        found = nx.shortest_path_length(naive.arcs(g), weight="weight" if weighted else None)
        pairs = [(u, v, round(d, 9)) for u, row in found for v, d in row.items() if u != v]
        return Counter((g.nodes[u]["label"], g.nodes[v]["label"], d) for u, v, d in pairs if d <= limit)

    got = lm.ShortestPath(weighted=weighted, max_distance=limit, normalize=False)(graphs)
    assert_array_equal(got, naive.gram([counts(naive.derive(graph)) for graph in graphs]))


def test_parts_of_an_atoms_label():
    smiles = ["CC(=O)O", "CC(=O)[O-]", "c1ccccc1O", "C1CCCCC1O"]
    for parts in (["element"], ["aromatic", "element"], ["charge", "hybridization", "ring"]):
        parsed = lm.Graphs.from_smiles(smiles, invariants=parts)
        assert_array_equal(lm.wl_hash(smiles, node_labels=parts), lm.wl_hash(parsed))
        assert_array_equal(lm.WeisfeilerLeman(node_labels=parts)(smiles), lm.WeisfeilerLeman()(parsed))
    with pytest.raises(ValueError, match="colour"):
        lm.WeisfeilerLeman(node_labels=["colour"])(smiles)


def test_a_walk_sees_only_the_arcs_that_it_follows():
    one_way, both = nx.DiGraph([(0, 1)]), nx.DiGraph([(0, 1), (1, 0)])
    assert lm.RandomWalk(walk_length=1, normalize=False)([one_way, both])[0, 1] == 6


def test_pipelines_are_explained_or_refused():
    from sklearn import config_context

    three = np.arange(len(X)) % 3
    with config_context(transform_output="pandas"):
        features = lm.FeatureMap().set_output(transform="default")
        model = make_pipeline(features, LogisticRegression()).fit(X, three)
        sums = [shares.sum(axis=0) + model[1].intercept_ for shares in lm.explain(model, X[:3])]
        assert_allclose(sums, model.decision_function(X[:3]))
    for last in (SVC(kernel="linear"), PoissonRegressor()):
        with pytest.raises(ValueError, match="no shares add up"):
            lm.explain(make_pipeline(lm.FeatureMap(), last).fit(X, three), X[:3])
