"""What holds for every estimator. A newly exported one is checked without being listed here."""

import copy
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from samples import mixed, renumbered
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import lemango as lm
from lemango.core import native
from lemango.kernels import Kernel

GRAPHS, Y = mixed()
X = lm.Graphs.from_networkx(GRAPHS)
DESCRIBED = X.with_descriptors(np.arange(len(X)))
CLASSES = [
    cls
    for cls in map(lm.__dict__.get, lm.__all__)
    if isinstance(cls, type) and issubclass(cls, BaseEstimator)
]


def sizes(X, Y):
    return np.minimum(X.n_nodes[:, None], Y.n_nodes)


def quick(cls):
    defaults = cls().get_params()
    settings = {"function": sizes, "effort": "quick", "random_state": 0, "epochs": 2, "n_components": 8}
    return cls(**{name: value for name, value in settings.items() if name in defaults})


ESTIMATORS = [
    *(quick(cls) for cls in CLASSES if cls is not lm.Descriptors),  # it needs Graphs; see test_expressions.py
    lm.Sum([lm.RBF(power=1), lm.Tanimoto() * lm.GraphHopper()], [1, 2]),
    lm.RandomWalk(decay=0.01),
    lm.HashGraphKernel(lm.HigherOrderWL(n_iter=1), 3, random_state=0),
    lm.HashGraphKernel(lm.OptimalAssignment(), 3, separate=True, random_state=0),
    lm.FiltrationKernel(lm.ShortestPath(weighted=True), "edge"),
    lm.FiltrationKernel(lm.HashGraphKernel(n_hashes=2, random_state=0)),
    lm.OptimalAssignment(lm.HigherOrderWL(3, n_iter=1)),
    lm.FeatureMap(n_features=64),
    lm.KernelSVC(lm.HashGraphKernel(), {"base__n_iter": [0, 2]}, class_weight="balanced"),
]
KERNELS = [estimator for estimator in ESTIMATORS if isinstance(estimator, Kernel)]


def over(estimators, name="estimator"):
    return pytest.mark.parametrize(name, list(estimators), ids=lambda e: " ".join(repr(e).split()))


def output(estimator, graphs):
    method = next(m for m in ("transform", "decision_function", "predict") if hasattr(estimator, m))
    result = getattr(estimator, method)(graphs)
    return result.toarray() if scipy.sparse.issparse(result) else result


def close(got, want, estimator):
    if hasattr(estimator, "epochs"):  # single precision, whose rounding grows with the values
        assert_allclose(got, want, rtol=1e-5, atol=1e-5)
    else:
        assert_allclose(got, want, rtol=0, atol=1e-9)


def with_jobs(estimator, n_jobs):
    name = "n_jobs" if hasattr(estimator, "n_jobs") else "kernel__n_jobs"
    return clone(estimator).set_params(**{name: n_jobs})


@over(ESTIMATORS)
def test_rows_depend_on_their_graph_alone(estimator):
    fitted = clone(estimator).fit(X[4:], Y[4:])
    want = output(fitted, X)
    assert len(want) == len(X) and np.isfinite(want).all()
    assert len(output(fitted, [])) == 0
    close(np.concatenate([output(fitted, graph) for graph in X]), want, estimator)
    close(output(fitted, iter(GRAPHS)), want, estimator)
    assert_array_equal(output(with_jobs(estimator, 1).fit(X[4:], Y[4:]), X), want)
    assert_array_equal(output(with_jobs(estimator, 5).fit(X[4:], Y[4:]), X), want)
    if not isinstance(estimator, lm.SampledWL):
        close(output(fitted, [renumbered(graph, random.Random(1)) for graph in GRAPHS]), want, estimator)


@over(ESTIMATORS)
def test_fitting(estimator):
    given, fresh = copy.deepcopy(GRAPHS), clone(estimator)
    with pytest.raises(NotFittedError):
        output(fresh, X)
    with pytest.raises(ValueError, match="no graphs"):
        fresh.fit([], [])
    want = output(fresh.fit(given, Y), X)
    assert all(map(nx.utils.graphs_equal, given, GRAPHS))
    assert repr(fresh) == repr(estimator)
    refitted = clone(estimator).fit(X[:6], Y[:6])
    output(refitted, X)
    assert_array_equal(output(refitted.fit(X, Y), X), want)
    if hasattr(estimator, "fit_transform"):
        got = clone(estimator).fit_transform(iter(GRAPHS), Y)
        close(got.toarray() if scipy.sparse.issparse(got) else got, want, estimator)


@over(ESTIMATORS)
def test_copies_and_threads(estimator, tmp_path):
    fitted = clone(estimator).fit(X, Y)
    with ThreadPoolExecutor(4) as pool:
        want, *others = pool.map(lambda _: output(fitted, X), range(4))
    copies = [pickle.loads(pickle.dumps(fitted)), copy.deepcopy(fitted)]
    if not isinstance(estimator, lm.CustomKernel):
        lm.save(fitted, tmp_path / "model")
        copies.append(lm.load(tmp_path / "model"))
    for got in others + [output(other, X) for other in copies]:
        assert_array_equal(got, want)
    assert repr(copies[-1]) == repr(estimator)


@over(ESTIMATORS)
def test_numpy_scalars_as_parameters(estimator):
    params = {
        k: np.array(v)[()] for k, v in estimator.get_params().items() if isinstance(v, int | float | str)
    }
    assert_array_equal(
        output(clone(estimator).set_params(**params).fit(X, Y), X), output(clone(estimator).fit(X, Y), X)
    )


@over(map(quick, CLASSES))
def test_bad_parameters_are_named(estimator):
    for name, default in estimator.get_params(deep=False).items():
        negative = isinstance(default, int | float) and not isinstance(default, bool)
        for value in ["nonsense", float("nan"), *([-1] if negative else [])]:
            with pytest.raises(ValueError, match=name):
                clone(estimator).set_params(**{name: value}).fit(DESCRIBED, Y)


@over(ESTIMATORS)
def test_new_graphs_need_what_fit_used(estimator):
    if isinstance(estimator, lm.CustomKernel):
        estimator = estimator + lm.VertexHistogram()
    with pytest.raises(ValueError, match="graph 1 lacks the vertex labels"):
        output(clone(estimator).fit(X, Y), X[0] + lm.Graphs.from_networkx([nx.path_graph(2)]))


@over(KERNELS, "kernel")
def test_kernel_matrices(kernel):
    raw = clone(kernel).set_params(normalize=False).fit_transform(X)
    kernel = clone(kernel).set_params(normalize=True)
    K, norms = clone(kernel).fit_transform(X), np.sqrt(raw.diagonal())
    assert K.dtype == np.float64 and (K == K.T).all() and np.linalg.eigvalsh(K)[0] > -1e-9
    assert_array_equal(K.diagonal(), norms > 0)
    assert_array_equal(kernel.diag(X), norms > 0)
    assert_allclose(K * np.outer(norms, norms), raw)
    fitted = clone(kernel).fit(X[:10])
    if not fitted._learns:
        assert_allclose(fitted.transform(X[10:]), K[10:, :10])


@over([quick(cls) for cls in CLASSES if issubclass(cls, Kernel) and cls is not lm.CustomKernel], "kernel")
def test_go_has_the_same_defaults(kernel):
    by_name = native.call("fit", kernel={"name": type(kernel).__name__}, graphs=DESCRIBED._request())
    if "base" in kernel.get_params():
        assert kernel.base is None and kernel.get_params()["base__n_iter"] == 3
    assert by_name["description"] == kernel.fit(DESCRIBED).description_


@over(map(quick, CLASSES))
def test_grid_search_in_processes(estimator):
    name = next((k for k in estimator.get_params() if k.endswith(("n_iter", "width", "effort"))), "normalize")
    if not hasattr(estimator, "predict"):
        step = SVC(kernel="precomputed" if isinstance(estimator, Kernel | lm.KernelDistance) else "linear")
        estimator, name = make_pipeline(estimator, step), f"{type(estimator).__name__.lower()}__{name}"
    grid = {name: {"normalize": [True, False], "effort": ["quick"]}.get(name.rpartition("__")[2], [1, 2])}
    search = GridSearchCV(estimator, grid, cv=2, n_jobs=2, error_score="raise").fit(DESCRIBED, Y)
    assert np.isfinite(search.best_score_) and len(search.predict(DESCRIBED)) == len(X)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (lm.OptimalAssignment(lm.FiltrationKernel()), "cannot be the base"),
        (lm.HashGraphKernel(lm.GraphHopper()), "cannot be the base"),
        (lm.HashGraphKernel(lm.HashGraphKernel()), "no meaning"),
        (lm.HashGraphKernel(independent=True), "binning"),
        (lm.FeatureMap(lm.FiltrationKernel(), 16), "Nystroem"),
        (lm.FeatureMap(lm.RandomWalk(decay=0.01)), "Nystroem"),
        (lm.RandomWalk(decay=0.9), r"graph \d+: .*diverges"),
        (lm.RandomWalk(decay=0.9, node_labels=False, edge_labels=False), "diverges"),
        (lm.RandomWalk(2000, node_labels=False, edge_labels=False), "overflow"),
    ],
    ids=repr,
)
def test_combinations_without_meaning(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit_transform(X)


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        (lm.HashGraphKernel(), "needs vertex or edge attributes"),
        (lm.ShortestPath(weighted=True), "graph 0 has no edge weights"),
        (lm.FiltrationKernel(weights="edge"), "graph 0 has no edge weights"),
        (lm.RandomWalk(decay=0.01), "directed"),
    ],
    ids=repr,
)
def test_data_that_a_kernel_cannot_take(kernel, message):
    with pytest.raises(ValueError, match=message):
        kernel.fit_transform([nx.DiGraph([(0, 1)])])
