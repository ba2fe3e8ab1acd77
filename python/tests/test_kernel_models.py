"""KernelSVC and KernelRidge: their contracts, weights, groups, tasks and uncertainty."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import mixed
from sklearn.calibration import CalibratedClassifierCV
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct
from sklearn.metrics import get_scorer, top_k_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.svm import SVC
from test_persistence import FIXTURES

import lemango as lm

GRAPHS, Y = mixed(60)
X, Y = lm.Graphs.from_networkx(GRAPHS), np.array(Y)
K = lm.WeisfeilerLeman().fit_transform(X)
SIZES = X.n_edges + 0.5
WEIGHTS = np.random.default_rng(0).integers(0, 4, len(Y))
TASKS = np.column_stack([Y, X.n_nodes % 2, X.n_edges > np.median(X.n_edges)]).astype(float)
BLANKS = np.where(np.random.default_rng(0).random(TASKS.shape) < [0, 0.3, 0.5], np.nan, 0)


@pytest.mark.parametrize("n_classes", [2, 3, 7])
@pytest.mark.parametrize("kernel", [lm.WeisfeilerLeman(), lm.VertexHistogram(node_labels=False)], ids=repr)
def test_all_answers_agree(n_classes, kernel):
    y = np.array(list("gfedcba"))[np.arange(60) % n_classes]  # noise, so that votes tie
    model = lm.KernelSVC(kernel, Cs=[10]).fit(X[:42], y[:42])
    predicted, values, probabilities = model.predict(X), model.decision_function(X), model.predict_proba(X)
    assert values.shape == ((60,) if n_classes == 2 else (60, n_classes))
    assert_array_equal(
        model.classes_[(values > 0) * 1 if n_classes == 2 else values.argmax(axis=1)], predicted
    )
    assert_array_equal(model.classes_[probabilities.argmax(axis=1)], predicted)
    assert_allclose(probabilities.sum(axis=1), 1)


def test_scikit_learn_reads_the_columns_as_classes():
    chains = [atom * n for atom in "CNO" for n in range(2, 12)]
    y = [chain[0] for chain in chains]
    model = lm.KernelSVC().fit(chains, y)
    assert top_k_accuracy_score(y, model.decision_function(chains), k=1) == 1
    assert CalibratedClassifierCV(model, cv=3).fit(chains, y).score(chains, y) == 1
    with pytest.raises(ValueError, match="decision_function_shape"):
        lm.KernelSVC(decision_function_shape="pairs").fit(chains, y)


@pytest.mark.parametrize("name", ["PROTEINS", "ENZYMES"])
def test_probabilities_are_calibrated(name, tu):
    X, y = tu(name)
    confidence, right = [], []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        model = lm.KernelSVC(lm.WeisfeilerLeman(n_jobs=1), Cs=[10]).fit(X[train], y[train])
        confidence.extend(model.predict_proba(X[test]).max(axis=1))
        right.extend(model.predict(X[test]) == y[test])
    gaps = [np.subtract(confidence, right)[part].mean() for part in np.array_split(np.argsort(confidence), 3)]
    assert np.abs(gaps).mean() < 0.08 and np.ptp(confidence) > 0.4


def test_a_model_of_format_1_has_no_probabilities():
    folder = FIXTURES / "version-1"
    with pytest.raises(ValueError, match="without a calibration"):
        lm.load(folder / "KernelSVC.lemango").predict_proba(lm.load(folder / "Graphs.lemango"))


def test_a_solver_that_does_not_converge_gives_no_model(tu):
    X, y = tu("PROTEINS")
    X, y, kernel = X[::8], y[::8], lm.VertexHistogram(normalize=False, n_jobs=1)
    assert lm.KernelSVC(kernel).fit(X, y).score(X, y) > 0.65
    assert lm.KernelSVC(kernel, Cs=[1e-5, 1e9]).fit(X, y).best_params_["C"] == 1e-5
    with pytest.raises(ValueError, match="did not converge.*smaller Cs"):
        lm.KernelSVC(kernel, Cs=[1e9]).fit(X, y)


def test_defaults_follow_the_scale_of_the_weights():
    for model, y, name, factor in [(lm.KernelSVC(), Y, "C", 1e-6), (lm.KernelRidge(), SIZES, "alpha", 1e6)]:
        plain, chosen = model.fit(X, y).predict(X), model.best_params_[name]
        assert_allclose(model.fit(X, y, np.full(60, 1e6)).predict(X), plain)
        assert model.best_params_[name] == pytest.approx(chosen * factor)


def test_weights_count_as_copies():
    copies = np.repeat(np.arange(60), WEIGHTS)
    svc = lm.KernelSVC(Cs=[2]).fit(X, Y, WEIGHTS)
    want = SVC(C=2, kernel="precomputed", tol=1e-6).fit(K[np.ix_(copies, copies)], Y[copies])
    assert_allclose(svc.decision_function(X), want.decision_function(K[:, copies]), atol=5e-3)
    assert WEIGHTS[svc.support_].all()
    weighted = lm.KernelRidge(alphas=[0.1]).fit(X, SIZES, WEIGHTS)
    copied = lm.KernelRidge(alphas=[0.1]).fit(X[copies], SIZES[copies])
    assert_allclose(weighted.predict(X), copied.predict(X))


@pytest.mark.parametrize("model", [lm.KernelSVC(), lm.KernelRidge(), lm.KernelRidge(cv=4)], ids=repr)
def test_twins_in_one_group_do_not_flatter_the_score(model):
    twins = np.tile(np.arange(60), 3)
    noise = np.random.default_rng(1).integers(2, size=60)[twins]
    assert model.fit(X[twins], noise).best_score_ > model.fit(X[twins], noise, groups=twins).best_score_ + 0.2
    with pytest.raises(ValueError, match="one group"):
        model.fit(X, Y, groups=np.zeros(60))


def test_several_tasks_are_each_their_own_problem(tmp_path):
    svc, ridge = lm.KernelSVC().fit(X, TASKS + BLANKS), lm.KernelRidge(alphas=[0.1]).fit(X, TASKS + BLANKS)
    for model in (svc, ridge):
        lm.save(model, tmp_path / type(model).__name__)
    svc, ridge, accuracies = lm.load(tmp_path / "KernelSVC"), lm.load(tmp_path / "KernelRidge"), []
    for task, column in enumerate((TASKS + BLANKS).T):
        known = ~np.isnan(column)
        alone = lm.KernelSVC().fit(X[known], column[known])
        assert svc.best_params_["C"][task] == alone.best_params_["C"]
        assert_array_equal(svc.predict(X)[:, task], alone.predict(X))
        assert_allclose(svc.decision_function(X)[:, task], alone.decision_function(X), atol=1e-9)
        assert_allclose(svc.predict_proba(X)[:, task], alone.predict_proba(X)[:, 1], atol=1e-6)
        accuracies.append(alone.score(X[known], column[known]))
        want = lm.KernelRidge(alphas=[0.1]).fit(X[known], column[known]).predict(X, return_std=True)
        assert_allclose(np.array(ridge.predict(X, return_std=True))[:, :, task], want)
    assert svc.score(X, TASKS + BLANKS) == pytest.approx(np.mean(accuracies))
    shares = np.array([share.sum(axis=0) for share in lm.explain(svc, X)])
    assert_allclose(shares + svc.intercept_, svc.decision_function(X), atol=1e-9)
    assert cross_val_score(lm.KernelSVC(), X, TASKS, cv=2, scoring="roc_auc", error_score="raise").min() > 0.5


def test_a_task_with_one_class_predicts_it():
    rare = np.column_stack([Y, np.zeros(60), [1] + [np.nan] * 59])
    assert (lm.KernelSVC().fit(X, rare).predict(X)[:, 1:] == [0, 1]).all()


def test_deviations_are_a_gaussian_process():
    model = lm.KernelRidge(alphas=[0.1]).fit(X[:40], SIZES[:40])
    features, centred = lm.FeatureMap().fit_transform(X).toarray(), SIZES[:40] - SIZES[:40].mean()
    process = GaussianProcessRegressor(DotProduct(0, "fixed"), alpha=0.1).fit(features[:40], centred)
    mean, std = process.predict(features, return_std=True)
    errors = []
    for i, others in enumerate(~np.eye(40, dtype=bool)):
        [guess], [spread] = process.fit(features[:40][others], centred[others]).predict(features[[i]], True)
        errors.append(abs(guess - centred[i]) / np.sqrt(spread**2 + 0.1))
    amplitude = (np.quantile(errors, 0.9) / 1.6448536269514722) ** 2
    want = mean + SIZES[:40].mean(), np.sqrt(amplitude * (std**2 + 0.1))
    assert_allclose(model.predict(X, return_std=True), want)
    assert_allclose(model.fit(X[:40], 3 * SIZES[:40]).predict(X, return_std=True)[1], 3 * want[1])


@pytest.mark.parametrize(
    ("model", "y", "scoring"),
    [
        (lm.KernelSVC, Y, "roc_auc"),
        (lm.KernelSVC, X.n_nodes % 3, "neg_log_loss"),
        (lm.KernelRidge, SIZES, "r2"),
    ],
)
def test_a_scorer_makes_the_choice(model, y, scoring):
    grid, seen = {"n_iter": [0, 2]}, []

    def contrary(*arguments):
        seen.append(get_scorer(scoring)(*arguments))
        return -seen[-1]

    best, worst = (model(None, grid, scoring=scorer).fit(X, y) for scorer in (scoring, contrary))
    assert len(seen) == 14 and best.best_params_ != worst.best_params_
    assert (best.best_score_, worst.best_score_) == (max(seen), -min(seen))
