"""evaluate and compare, against a clone that is fitted on each fold."""

from typing import ClassVar

import networkx as nx
import numpy as np
import pytest
import scipy.stats
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, mean_absolute_error, roc_auc_score
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    PredefinedSplit,
    ShuffleSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from test_kernel_models import BLANKS, GRAPHS, SIZES, TASKS, WEIGHTS, X, Y

import lemango as lm

GROUPS = np.arange(60) // 4
BOOTSTRAP = [(np.random.default_rng(0).integers(40, size=50), np.arange(59, 39, -1))]
TARGETS = {
    "two": Y,
    "three": X.n_nodes % 3,
    "tasks": TASKS + BLANKS,
    "real": SIZES,
    "reals": SIZES[:, None] + BLANKS,
}
OPTIONS = {
    "plain": {"cv": 3},
    "grouped": {"cv": 3, "groups": GROUPS, "sample_weight": WEIGHTS},
    "shuffled": {"cv": ShuffleSplit(1, test_size=0.3, train_size=0.6, random_state=0)},
    "bootstrap": {"cv": BOOTSTRAP},
}


@pytest.mark.parametrize(
    "kernel", [lm.WeisfeilerLeman(normalize=False), lm.HashGraphKernel(n_hashes=2)], ids=repr
)
@pytest.mark.parametrize("targets", TARGETS)
@pytest.mark.parametrize("options", OPTIONS)
def test_a_kernel_gives_what_a_clone_per_fold_does(kernel, targets, options):
    y, options = TARGETS[targets], OPTIONS[options]
    grid = {next(name for name in kernel.get_params() if name.endswith("n_iter")): [0, 2]}
    result = lm.evaluate(kernel, X, y, grid, **options)
    model = (lm.KernelSVC if result.task == "classification" else lm.KernelRidge)(kernel, grid)
    assert_allclose(lm.evaluate(model, X, y, **options).scores, result.scores)
    for fold, (train, test) in enumerate(result.splits):
        fitted = clone(model).fit(
            X[train], y[train], **{k: v[train] for k, v in options.items() if k != "cv"}
        )
        assert result.best_params[0][fold] == fitted.best_params_
        assert_allclose(result.predictions[0, test].astype(float), fitted.predict(X[test]), atol=1e-6)
        if y.ndim == 1:
            metric = accuracy_score if result.task == "classification" else mean_absolute_error
            weights = options["sample_weight"][test] if "groups" in options else None
            want = metric(y[test], fitted.predict(X[test]), sample_weight=weights)
            assert result.scores[0, fold] == pytest.approx(want)


def test_only_a_single_matrix_lets_test_graphs_move_a_fit():
    kernel, cv = lm.HashGraphKernel(n_hashes=3, random_state=0), [(np.arange(40), np.arange(40, 50))]

    def predictions(n_graphs, **options):
        return lm.evaluate(kernel, X[:n_graphs], SIZES[:n_graphs], cv=cv, **options).predictions[0, 40:50]

    assert_array_equal(predictions(50), predictions(60))
    assert not np.allclose(predictions(50, single_matrix=True), predictions(60, single_matrix=True))


@pytest.mark.parametrize(
    ("estimator", "y", "scoring"),
    [
        (lm.KernelSVC(), np.array(["no", "yes"])[Y], "roc_auc"),
        (lm.KernelSVC(Cs=[1]), X.n_nodes % 3, "neg_log_loss"),
        (lm.KernelSVC(), TASKS, "average_precision"),
        (lm.KernelRidge(), SIZES, "neg_root_mean_squared_error"),
        (make_pipeline(lm.FeatureMap(), LogisticRegression()), Y, "f1"),
    ],
)
def test_scores_are_scikit_learns(estimator, y, scoring):
    result = lm.evaluate(estimator, X, y, cv=GroupKFold(3), scoring=scoring, groups=np.arange(60))
    assert_allclose(
        result.scores, [cross_val_score(estimator, X, y, cv=result.splits, scoring=scoring)], rtol=1e-6
    )
    assert repr(result).startswith(scoring)


def test_blanks_are_not_scored():
    y, forest = TASKS + BLANKS, make_pipeline(lm.FeatureMap(), RandomForestClassifier(5, random_state=0))
    result = lm.evaluate(lm.KernelSVC(), X, y, cv=2, scoring="roc_auc")
    train, test = result.splits[0]
    values, known = lm.KernelSVC().fit(X[train], y[train]).decision_function(X[test]), ~np.isnan(y[test])
    by_task = [roc_auc_score(y[test][known[:, t], t], values[known[:, t], t]) for t in range(3)]
    assert result.scores[0, 0] == pytest.approx(np.mean(by_task))
    result = lm.evaluate(forest, X, TASKS, cv=2)
    assert result.mean == pytest.approx((result.predictions[0] == TASKS).mean())


class Spy(lm.KernelSVC):
    calls: ClassVar = []

    def fit(self, X, y, sample_weight=None, groups=None):
        self.calls.append(groups)
        return super().fit(X, y, sample_weight, groups)


def test_groups_reach_every_fit_whole():
    Spy.calls.clear()
    result = lm.evaluate(Spy(), X, Y, {"cv": [2, 3]}, 2, n_folds=3, groups=GROUPS)
    assert len(Spy.calls) == 2 * 3 * (2 * 3 + 1)
    assert all(set(np.unique(groups, return_counts=True)[1]) == {4} for groups in Spy.calls)
    assert (result.folds.reshape(2, -1, 4).std(axis=2) == 0).all()


def test_the_scorer_chooses_among_estimators():
    pipeline, grid = (
        make_pipeline(lm.FeatureMap(), KNeighborsClassifier()),
        {"kneighborsclassifier__n_neighbors": [1, 3, 5]},
    )
    result = lm.evaluate(
        pipeline, X, Y, grid, cv=2, n_folds=2, scoring=lambda model, X, y: -abs(model[-1].n_neighbors - 3)
    )
    assert result.to_frame()["param_kneighborsclassifier__n_neighbors"].tolist() == [3, 3]
    with pytest.raises(ValueError, match="takes none"):
        lm.evaluate(pipeline, X, Y, cv=2, sample_weight=WEIGHTS)


def test_a_networks_grid_has_one_measure():
    network, grid = lm.KGNNRegressor((1,), 2, width=16, n_jobs=1), {"loss": ["absolute", "squared"]}
    for wanted in grid["loss"]:
        result = lm.evaluate(
            network, X, SIZES, grid, cv=2, scoring=lambda model, X, y, w=wanted: model.loss == w
        )
        assert result.best_params == [[{"loss": wanted}] * 2]
    by_default, by_name = (
        lm.evaluate(network, X, SIZES, grid, cv=4, scoring=s) for s in (None, "neg_mean_absolute_error")
    )
    assert by_default.best_params == by_name.best_params


def test_the_table_and_the_deviation():
    once, twice = (lm.evaluate(lm.VertexHistogram(), X, Y, n_repeats=n, n_folds=4) for n in (1, 2))
    assert (
        once.std == once.scores.std() > 0 and "over folds" in repr(once) and "over repetitions" in repr(twice)
    )
    table = twice.to_frame()
    assert table.columns.tolist() == ["repeat", "fold", "n_train", "n_test", "score", "param_C"]
    assert_array_equal(table["score"], twice.scores.ravel())
    assert table.iloc[5, :4].tolist() == [1, 1, 45, 15]


def test_folds_keep_the_places_of_molecules_that_are_left_out():
    molecules = lm.Graphs.from_smiles(["C" * n if n != 3 else "bad(" for n in range(1, 13)], errors="empty")
    with pytest.warns(UserWarning, match="left out"):
        result = lm.evaluate(
            lm.WeisfeilerLeman(), molecules, np.arange(12) + 0.5, cv=PredefinedSplit([0, -1, 0, 1] * 3)
        )
    assert result.folds.tolist() == [[0, -1, -1, 1] + [0, -1, 0, 1] * 2]
    assert_array_equal(np.isnan(result.predictions), result.folds < 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": [([0, 1, 2], [2, 3])]}, "both trains on graph 2"),
        ({"cv": [([0, 1, 2], [60])]}, "from 0 to 59"),
        ({"cv": [([0, 1, 2], [])]}, "no graph to test"),
        ({"cv": iter([])}, "no folds"),
        ({"cv": "scaffold"}, "splitter"),
        ({"cv": Y}, "pair"),
        ({"cv": [([0, 2], [1])]}, "single class"),
        ({"groups": Y}, "2 groups for 10 folds"),
        ({"scoring": ["f1", "roc_auc"]}, "one scikit-learn scorer"),
        ({"scoring": roc_auc_score}, "make_scorer"),
        ({"scoring": "auc"}, "not a valid scoring"),
    ],
)
def test_bad_protocols_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        lm.evaluate(lm.VertexHistogram(), X, Y, **options)


def test_compare_is_the_corrected_paired_test():
    weak, strong = lm.VertexHistogram(node_labels=False), lm.WeisfeilerLeman()
    entries = {"weak": weak, "strong": (strong, {"n_iter": [1, 2]}), "again": weak}
    table = lm.compare(entries, X, SIZES, cv=KFold(5, shuffle=True, random_state=np.random.RandomState(0)))
    cv = list(KFold(5, shuffle=True, random_state=0).split(X))
    worse, better = (
        lm.evaluate(weak, X, SIZES, cv=cv),
        lm.evaluate(strong, X, SIZES, {"n_iter": [1, 2]}, cv=cv),
    )
    t = scipy.stats.ttest_rel(worse.scores[0], better.scores[0]).statistic / np.sqrt(1 + 5 / 4)
    assert table.index.tolist() == ["strong", "weak", "again"]
    assert_allclose(table["mean"], [better.mean, worse.mean, worse.mean])
    assert_allclose(table["p_value"], [1, *[2 * scipy.stats.t.sf(t, 4)] * 2])


def sizes_alike(rows, columns):
    return np.exp(-abs(np.subtract.outer(rows.n_nodes, columns.n_nodes)) / 3)


@pytest.mark.parametrize(
    ("kernel", "grid"),
    [
        (lm.WeisfeilerLeman() + 2 * lm.ShortestPath(), {"kernels__0__n_iter": [0, 2]}),
        (lm.Tanimoto(lm.WeisfeilerLeman()), {"base__n_iter": [0, 2]}),
        (lm.RBF(lm.WeisfeilerLeman()), {"power": [1, 2]}),
        (lm.CustomKernel(sizes_alike) * lm.WeisfeilerLeman(), None),
        (lm.FiltrationKernel(), None),
    ],
    ids=["sum", "tanimoto", "rbf", "custom", "filtration"],
)
def test_expressions_are_evaluated_as_their_models(kernel, grid):
    for model, y in [(lm.KernelSVC(kernel, grid), Y), (lm.KernelRidge(kernel, grid), SIZES)]:
        result = lm.evaluate(kernel, X, y, grid, cv=2)
        assert_allclose(result.predictions[0], cross_val_predict(model, X, y, cv=result.splits), atol=1e-6)
    assert (model.fit(X, y).predict(X, return_std=True)[1] > 0).all()


def test_a_kernel_that_overrides_a_method_is_refused():
    class Blind(lm.WeisfeilerLeman):
        def transform(self, X):
            return 0 * super().transform(X)

    for estimator in (Blind(), lm.KernelSVC(Blind()), lm.KernelRidge(Blind() + lm.ShortestPath())):
        with pytest.raises(ValueError, match="overrides transform"):
            lm.evaluate(estimator, X, Y, cv=2)


def test_a_graph_that_makes_the_matrix_indefinite_spoils_only_the_folds_that_it_trains():
    def spoilt(rows, columns):
        return sizes_alike(rows, columns) - 5 * np.outer(rows.n_nodes == 0, columns.n_nodes == 0)

    kernel, graphs = lm.CustomKernel(spoilt, normalize=False), lm.Graphs.from_networkx([*GRAPHS, nx.Graph()])
    y, filled = graphs.n_nodes + 0.5, graphs.n_nodes > 0
    result = lm.evaluate(
        kernel, graphs, y, cv=[(filled, ~filled), (np.arange(10, 61), np.arange(10))], alphas=[0.01, 1000]
    )
    assert result.best_params == [[{"alpha": 0.01}, {"alpha": 1000}]]
