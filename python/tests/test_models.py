"""Models, the evaluation protocol, feature maps and explanations."""

import random

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import mixed
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

import lemango as lm
from lemango.data.folds import deal_folds
from lemango.models.grid import expand, kernel_matrices

GRAPHS, Y = mixed(60)
X, Y = lm.Graphs.from_networkx(GRAPHS), np.array(Y)
SIZES = X.n_edges + 0.5


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("class_weight", [None, "balanced", {1: 5}])
def test_svc_agrees_with_libsvm(n_classes, class_weight):
    y, K = X.n_nodes % n_classes, lm.WeisfeilerLeman().fit_transform(X)
    ours = lm.KernelSVC(Cs=[3], class_weight=class_weight, decision_function_shape="ovo").fit(X[:40], y[:40])
    theirs = SVC(
        C=3, kernel="precomputed", class_weight=class_weight, decision_function_shape="ovo", tol=1e-6
    )
    theirs.fit(K[:40, :40], y[:40])
    assert_allclose(ours.decision_function(X), theirs.decision_function(K[:, :40]), atol=5e-3)
    assert_array_equal(ours.predict(X), theirs.predict(K[:, :40]))
    assert_array_equal(ours.kernel_.graphs_.n_nodes, X.n_nodes[ours.support_])


@pytest.mark.parametrize("name", ["PROTEINS", pytest.param("NCI1", marks=pytest.mark.slow)])
@pytest.mark.parametrize("n_iter", [1, 4])
@pytest.mark.parametrize("Cs", [[0.01], [0.1, 1], [10, 100]], ids=str)
def test_svc_objective_on_real_data(name, n_iter, Cs, tu):
    (X, y), kernel = tu(name), lm.WeisfeilerLeman(n_iter)
    train = np.arange(len(y)) % 3 > 0
    ours, K = lm.KernelSVC(kernel, Cs=Cs, cv=3).fit(X[train], y[train]), kernel.fit(X[train]).transform(X)
    theirs = SVC(C=ours.best_params_["C"], kernel="precomputed").fit(K[train], y[train])

    def objective(coefficients, support):
        return abs(coefficients).sum() - coefficients @ K[train][np.ix_(support, support)] @ coefficients / 2

    want = objective(theirs.dual_coef_[0], theirs.support_)
    assert objective(ours._dual().toarray()[:, 0], ours.support_) == pytest.approx(want, rel=1e-4)
    assert (ours.predict(X[~train]) == theirs.predict(K[~train])).mean() >= 0.99


def plain_ridge(K, y, train, alpha, mean=None):
    mean = y[train].mean(axis=0) if mean is None else mean
    return (
        K[:, train] @ np.linalg.solve(K[np.ix_(train, train)] + alpha * np.eye(train.sum()), y[train] - mean)
        + mean
    )


@pytest.mark.parametrize("cv", [None, 5])
def test_ridge_is_its_definition(cv):
    y, K = np.column_stack([SIZES, X.n_nodes]), lm.WeisfeilerLeman().fit_transform(X)
    model = lm.KernelRidge(cv=cv).fit(X, y)
    alpha, everything = model.best_params_["alpha"], np.ones(len(y), bool)
    assert_allclose(model.predict(X), plain_ridge(K, y, everything, alpha), atol=1e-6)
    folds = deal_folds(np.zeros(len(y)), cv or len(y), 0)
    held_out = np.array(
        [plain_ridge(K, y, folds != folds[i], alpha, y.mean(axis=0))[i] for i in range(len(y))]
    )
    assert -model.best_score_ == pytest.approx((abs(held_out - y) / y.std(axis=0)).mean())


def test_evaluate_predicts_as_a_model_of_the_training_folds():
    matrices = {h: lm.WeisfeilerLeman(h).fit_transform(X) for h in range(3)}
    for y in (Y, SIZES):
        result = lm.evaluate(lm.WeisfeilerLeman(), X, y, {"n_iter": range(3)}, n_repeats=2, Cs=[1, 10])
        assert result.scores.shape == (2, 10) and result.std == result.scores.mean(axis=1).std()
        for fold, params in enumerate(result.best_params[1]):
            train, K = result.folds[1] != fold, matrices[params["n_iter"]]
            if y is Y:
                want = (
                    SVC(C=params["C"], kernel="precomputed")
                    .fit(K[train][:, train], y[train])
                    .predict(K[:, train])
                )
                assert result.scores[1, fold] == (want == y)[~train].mean()
            else:
                want = plain_ridge(K, y, train, params["alpha"])
                assert result.scores[1, fold] == pytest.approx(abs(want - y)[~train].mean())


@pytest.mark.parametrize(
    "estimator", [lm.WeisfeilerLeman(), lm.KernelRidge(), lm.KGNNRegressor((1,), 2)], ids=repr
)
def test_no_test_target_reaches_a_choice(estimator):
    name = next(key for key in estimator.get_params() if key.endswith(("n_iter", "n_layers")))
    first = lm.evaluate(estimator, X, SIZES, {name: [1, 2]}, 1, n_folds=3)
    tested = first.folds[0] == 0
    second = lm.evaluate(estimator, X, np.where(tested, -1e6, SIZES), {name: [1, 2]}, 1, n_folds=3)
    assert_array_equal(first.predictions[0, tested], second.predictions[0, tested])
    assert first.best_params[0][0] == second.best_params[0][0]


@pytest.mark.parametrize(
    "kernel",
    [
        lm.HigherOrderWL(),
        lm.SampledWL(count_explored=False),
        lm.SetWL(),
        lm.ShortestPath(),
        lm.Propagation(),
        lm.GraphInvariant(),
        lm.OptimalAssignment(),
        lm.HashGraphKernel(separate=True),
        lm.FiltrationKernel(lm.OptimalAssignment(lm.EdgeHistogram())),
    ],
    ids=repr,
)
def test_rounds_come_from_one_refinement(kernel, monkeypatch):
    name, calls, call = next(k for k in kernel.get_params() if k.endswith("n_iter")), [], lm.core.native.call
    monkeypatch.setattr(
        lm.core.native, "call", lambda *args, **request: calls.append(args[0]) or call(*args, **request)
    )
    results = list(kernel_matrices(kernel, X, expand({name: [2, 0, 3]}), 0))
    assert calls.count("matrices") == (3 if isinstance(kernel, lm.GraphInvariant) else 1)
    for point, matrix in results:
        assert_allclose(matrix, clone(point.kernel).fit_transform(X))


def test_tasks():
    def task(y, **options):
        return lm.evaluate(lm.VertexHistogram(), X, y, n_repeats=1, **options).task

    assert (
        task(Y.astype(float))
        == task(np.array(["a", "b"], object)[Y])
        == task(np.arange(60) // 3)
        == "classification"
    )
    assert (
        task(SIZES)
        == task(np.arange(60), task="regression")
        == task(np.column_stack([X.n_nodes, X.n_edges]))
        == "regression"
    )
    for y, message in [
        (np.arange(60), "task="),
        (Y[1:], "60 graphs"),
        (Y * 0, "two classes"),
        ([1, None] * 30, "graph 1"),
    ]:
        with pytest.raises(ValueError, match=message):
            task(y)


def test_a_seed_fixes_an_evaluation():
    first, again, other = (
        lm.evaluate(lm.HashGraphKernel(), X, Y, n_repeats=1, random_state=s, n_jobs=j)
        for s, j in ((0, 1), (0, 3), (1, 1))
    )
    assert_array_equal(first.predictions, again.predictions)
    assert (first.folds != other.folds).any()


@pytest.mark.parametrize("batch_size", [7, 1000])
def test_feature_maps(batch_size, monkeypatch):
    monkeypatch.setattr("lemango.features.feature_map._BATCH_SIZE", batch_size)
    features = lm.FeatureMap().fit(X[:20])
    F = features.transform(X)
    assert_allclose((F @ F[:20].T).toarray(), lm.WeisfeilerLeman().fit(X[:20]).transform(X))
    assert F.format == "csr" and F.has_canonical_format and F.indices.dtype == F.indptr.dtype == np.int32
    assert len(set(features.get_feature_names_out())) == F.shape[1]
    assert_array_equal(features.partial_fit(X[20:]).vocabulary_, lm.FeatureMap().fit(X).vocabulary_)
    hashed = lm.FeatureMap(lm.WeisfeilerLeman(normalize=False), 7).fit(X[:1])
    for source in (X, iter(GRAPHS)):
        batches = list(hashed.transform_batches(source, 25))
        assert [batch.shape for batch in batches] == [(25, 7), (25, 7), (10, 7)] and batches[
            0
        ].has_canonical_format
        assert_array_equal(np.vstack([batch.toarray() for batch in batches]).sum(axis=1), 4 * X.n_nodes)


def test_a_column_leads_to_its_subgraph():
    molecules = ["CC", "CCCNC"]
    features = lm.FeatureMap(lm.WeisfeilerLeman(1)).fit(molecules)
    column = features.vocabulary_.searchsorted(lm.wl_colors(molecules, 1)[1][1, 3])
    assert features.locate(column, molecules) == (1, [3], 1, [2, 3, 4])


@pytest.mark.parametrize("kernel", [lm.GraphHopper(), lm.FiltrationKernel()], ids=repr)
def test_nystroem_is_exact_on_landmarks(kernel):
    nystroem = lm.Nystroem(kernel, 10, random_state=0)
    Z, landmarks = nystroem.fit_transform(X), nystroem.component_indices_
    assert_allclose(Z @ Z[landmarks].T, clone(kernel).fit_transform(X)[:, landmarks], atol=1e-8)


COUNTING = [
    *(
        cls()
        for cls in (
            lm.WeisfeilerLeman,
            lm.HigherOrderWL,
            lm.SetWL,
            lm.EdgeHistogram,
            lm.ShortestPath,
            lm.Graphlet,
        )
    ),
    *(cls() for cls in (lm.KDisc, lm.RandomWalk, lm.SampledWL, lm.Propagation, lm.OptimalAssignment)),
    lm.Graphlet(4),
    lm.VertexHistogram(normalize=False),
    lm.HashGraphKernel(lm.OptimalAssignment(), 3, separate=True),
    lm.OptimalAssignment(lm.HashGraphKernel(lm.ShortestPath(), 3, separate=True)),
]


@pytest.mark.parametrize("kernel", COUNTING, ids=repr)
def test_shares_add_up_to_the_decision(kernel):
    for model, y in [
        (lm.KernelSVC(kernel, Cs=[5]), Y),
        (lm.KernelSVC(kernel, Cs=[5], decision_function_shape="ovo"), X.n_nodes % 3),
        (lm.KernelRidge(kernel, alphas=[0.1]), SIZES),
        (lm.KernelRidge(kernel, alphas=[0.1]), SIZES[:, None]),
        (make_pipeline(lm.FeatureMap(kernel), LinearSVC()), Y),
        (make_pipeline(lm.FeatureMap(kernel, 32), LogisticRegression()), X.n_nodes % 3),
        (make_pipeline(lm.FeatureMap(kernel), Ridge()), SIZES),
    ]:
        shares = lm.explain(model.fit(X[:40], y[:40]), X)
        want = getattr(model, "decision_function", model.predict)(X)
        intercept = (model[-1] if hasattr(model, "steps") else model).intercept_
        assert [len(share) for share in shares] == X.n_nodes.tolist()
        assert_allclose(
            np.array([share.sum(axis=0) for share in shares]) + intercept, want, rtol=0, atol=1e-9
        )


@pytest.mark.parametrize("kernel", [lm.WeisfeilerLeman(1), lm.ShortestPath(), lm.EdgeHistogram()], ids=repr)
def test_a_planted_motif_gets_the_largest_shares(kernel):
    rng, graphs = random.Random(0), []
    for i in range(80):
        graph = nx.cycle_graph(14)
        nx.set_node_attributes(graph, {v: rng.choice("ab") for v in graph}, "label")
        for v in (0, 1, 2) if i % 2 else (0, 5, 9):  # the same labels, together or apart
            graph.nodes[v]["label"] = "x"
        graphs.append(graph)
    model = lm.KernelSVC(kernel, Cs=[10]).fit(graphs[:60], [0, 1] * 30)
    assert all(set(np.argsort(-share)[:3]) == {0, 1, 2} for share in lm.explain(model, graphs[61::2]))


def test_models_that_cannot_be_explained():
    for model in (lm.KernelSVC(lm.FiltrationKernel(), Cs=[1]), make_pipeline(lm.FeatureMap(), SVC())):
        with pytest.raises(ValueError, match="no finite features|explain takes"):
            lm.explain(model.fit(X, Y), X)
