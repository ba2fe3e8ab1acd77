"""Dask on a cluster of two worker processes on loopback."""

import functools
import os
import signal
import time

import dask
import dask.array as da
import networkx as nx
import numpy as np
import pytest
from distributed import Client, LocalCluster, futures_of
from numpy.testing import assert_allclose, assert_array_equal
from samples import mixed
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import lemango as lm
from lemango.dask import feature_matrix, kernel_matrix, predict

X = lm.Graphs.from_networkx(mixed(50)[0])
MEMORY_LIMIT = 600e6


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": MEMORY_LIMIT}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize(
    "kernel",
    [lm.HigherOrderWL(), lm.HashGraphKernel(random_state=0), lm.FiltrationKernel(), lm.GraphHopper()],
    ids=repr,
)
def test_kernel_matrix(kernel, client):
    assert_allclose(kernel_matrix(kernel, X, block_size=16).compute(), clone(kernel).fit_transform(X))
    assert_allclose(kernel_matrix(kernel, X[:20], X, 16).compute(), clone(kernel).fit(X[:20]).transform(X))


@pytest.mark.parametrize("n_features", [None, 128])
@pytest.mark.parametrize("kernel", [lm.WeisfeilerLeman(), lm.HashGraphKernel(random_state=0)], ids=repr)
def test_feature_matrix(kernel, n_features, client, tmp_path):
    lm.save(X[:10], tmp_path / "part")
    partitions = [
        functools.partial(lm.load, tmp_path / "part"),
        dask.delayed(X.__getitem__)(slice(10, 20)),
        client.submit(X.__getitem__, slice(20, 30)),
        X[:0],
        X[30:40].to_networkx(),
        X[40:],
    ]
    features = lm.FeatureMap(kernel, n_features)
    assert_array_equal(
        feature_matrix(features, partitions).compute().toarray(), features.fit_transform(X).toarray()
    )


def test_partitions_are_read_as_one_collection():
    A = nx.to_numpy_array(nx.path_graph(3))
    features = lm.FeatureMap(lm.ShortestPath(weighted=True))
    want = features.fit_transform([A, 2 * A, A]).toarray()
    for partitions in ([[A], [2 * A, A]], [iter([A, 2 * A]), (matrix for matrix in [A])]):
        assert_array_equal(feature_matrix(features, partitions).compute().toarray(), want)
    with pytest.raises(ValueError, match="cannot be joined"):
        feature_matrix(lm.FeatureMap(), [["CO"], lm.Graphs.from_smiles(["CN"], invariants="element")])
    once = iter([A, A])
    with dask.config.set(scheduler="sync"), pytest.raises(ValueError, match="readable again"):
        feature_matrix(lm.FeatureMap(), [lambda: once]).compute()


def test_predict(client):
    smiles, y = ["CCO", "CCCO", "CC(C)O", "CCN", "CCCN", "CC(C)N"], list("aaabbb")
    model = lm.KernelSVC(Cs=[10]).fit(lm.Graphs.from_smiles(smiles, hydrogens=True), y)
    partitions = [smiles[:2], [], dask.delayed(list)(smiles[2:4]), iter(smiles[4:])]
    assert predict(model, partitions).compute().tolist() == y
    decisions = predict(model, [model._new_graphs(smiles)], "decision_function")
    assert decisions.shape == (6,)
    assert_allclose(decisions.compute(), model.decision_function(smiles))
    pipeline = make_pipeline(lm.FeatureMap(), LogisticRegression()).fit(smiles, y)
    assert_allclose(predict(pipeline, [smiles], "predict_proba").compute(), pipeline.predict_proba(smiles))


def test_a_worker_is_killed_halfway(client):
    graphs, kernel = lm.make_csl()[0], lm.HigherOrderWL(n_iter=5)
    victim, matrix = (
        min(client.run(os.getpid).values()),
        kernel_matrix(kernel, graphs, block_size=10).persist(),
    )
    blocks = futures_of(matrix)
    while sum(block.done() for block in blocks) < len(blocks) / 2:
        time.sleep(0.005)
    os.kill(victim, signal.SIGKILL)
    assert_array_equal(matrix.compute(), kernel.fit_transform(graphs))


def test_a_matrix_beyond_a_workers_memory_goes_to_disk(client, tmp_path):
    client.wait_for_workers(2)
    graphs = X[np.arange(9000) % len(X)]
    matrix = kernel_matrix(lm.WeisfeilerLeman(), graphs, block_size=500)
    assert matrix.nbytes > MEMORY_LIMIT
    da.to_npy_stack(tmp_path / "K", matrix)
    last = np.load(tmp_path / "K" / "17.npy")
    assert_array_equal(last, lm.WeisfeilerLeman().fit(graphs).transform(graphs[8500:]))
    for file in (tmp_path / "K").iterdir():
        file.unlink()


def test_intervals_are_a_pair_of_arrays():
    X = ["C" * n + "O" for n in range(1, 13)]
    model = lm.GraphRegressor("quick", n_jobs=1, random_state=0).fit(X, np.arange(12) / 2)
    pair = predict(model, [X[:5], [], X[5:]], "predict_interval")
    assert_allclose([half.compute(scheduler="synchronous") for half in pair], model.predict_interval(X))
