"""Search gives the whole matrix's answer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import mixed
from sklearn.base import clone
from sklearn.cluster import DBSCAN
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import lemango as lm

GRAPHS, Y = mixed()
X = lm.Graphs.from_networkx(GRAPHS)
LIBRARY = X[4:] + X[6:9]  # with ties
KERNELS = [
    lm.Tanimoto(),
    lm.Tanimoto(lm.HigherOrderWL(n_iter=1)),
    lm.Tanimoto(lm.NSPDK(1, 2)),
    lm.Tanimoto(lm.OptimalAssignment()),
    lm.Tanimoto(lm.RandomWalk()),
    lm.Tanimoto(lm.HashGraphKernel(n_hashes=3, random_state=0)),
    lm.Tanimoto(lm.WeisfeilerLeman() + 3 * lm.ShortestPath()),
    lm.Tanimoto(lm.WeisfeilerLeman() + 0.3 * lm.ShortestPath()),
    lm.WeisfeilerLeman(normalize=False),
    lm.RBF() * lm.GraphHopper(),
    lm.CustomKernel(lambda A, B: np.outer(A.n_nodes - 5.5, B.n_nodes - 5.5), normalize=False),
]


def check(index, queries, K):
    order = np.argsort(-K, axis=1, kind="stable")[:, :7]
    similarities, indices = index.kneighbors(queries, 7)
    assert_array_equal(indices, order)
    assert_array_equal(similarities, np.take_along_axis(K, order, 1))
    for threshold in 0.7, 1, similarities[0, 3]:
        found = index.within(queries, threshold)
        assert found.nnz == (threshold <= K).sum()
        assert_array_equal(found.toarray(), np.where(threshold <= K, K, 0))


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda k: " ".join(repr(k).split())[:70])
def test_any_kernel(kernel):
    index, fitted = lm.NearestGraphs(kernel).fit(LIBRARY), clone(kernel).fit(LIBRARY)
    check(index, X, fitted.transform(X))
    K, picks = fitted.transform(LIBRARY), [5]
    for _ in range(8):
        largest = K[picks].max(axis=0)
        largest[[*picks, *np.flatnonzero(LIBRARY.n_nodes == 0)]] = np.inf
        picks.append(largest.argmin())
    assert_array_equal(index.pick_diverse(8, picked=[5]), picks[1:])
    np.fill_diagonal(K, -np.inf)
    check(index, None, K)


@pytest.mark.parametrize("name", ["NCI1", "REDDIT-BINARY"])
def test_real_graphs(tu, name):
    graphs = tu(name)[0]
    K = lm.Tanimoto(lm.WeisfeilerLeman(n_iter=2))(graphs[::40], graphs)
    check(lm.NearestGraphs().fit(graphs), graphs[::40], K)


def test_small_libraries():
    index = lm.NearestGraphs().fit(lm.Graphs.from_smiles(["?", "CCO", "OCC", "N"], errors="empty"))
    assert index.kneighbors(["CCO"])[1].tolist() == [[1, 2, 0, 3]]
    assert index.kneighbors([])[0].shape == (0, 4) and index.kneighbors()[0].shape == (4, 3)
    assert index.pick_diverse(10**30).tolist() == [1, 3, 2]
    assert lm.NearestGraphs().fit(["C"]).kneighbors()[1].shape == (1, 0)


@pytest.mark.filterwarnings("error")
def test_graphs_for_scikit_learn(tu):
    graphs, y = tu("MUTAG")
    index = lm.NearestGraphs().fit(graphs)
    D = (1 - index.kernel_.transform(graphs)).round(12)
    clustering = DBSCAN(0.3, min_samples=3, metric="precomputed")
    clusters = clustering.fit_predict(index.distances_within(graphs, 0.7))
    assert clusters.max() > 1
    assert_array_equal(clusters, clustering.fit_predict(D))
    nearest = make_pipeline(lm.NearestGraphs(), KNeighborsClassifier(metric="precomputed")).fit(graphs, y)
    assert_allclose(nearest[1].kneighbors(nearest[0].transform(graphs))[0], np.sort(D)[:, :5])


def test_bad_requests():
    index = lm.NearestGraphs(lm.WeisfeilerLeman(normalize=False)).fit(X)
    for message, call in {
        "threshold": lambda: index.within(X, np.nan),
        "n_neighbors": lambda: index.kneighbors(X, 0),
        "picked": lambda: index.pick_diverse(2, [len(X)]),
        "normalize=True": lambda: index.transform(X),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()
