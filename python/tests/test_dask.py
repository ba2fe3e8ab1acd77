"""Dask on a cluster of two worker processes on loopback."""

import functools
import os
import signal
import time

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster, futures_of
from numpy.testing import assert_allclose, assert_array_equal
from samples import mixed
from sklearn.base import clone

import lemango as lm
from lemango.dask import feature_matrix, kernel_matrix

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
