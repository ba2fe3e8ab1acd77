"""The embeddings of vertex vectors estimate what they are defined to."""

import random

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import random_graph
from scipy.spatial.distance import cdist

import lemango as lm

RNG = random.Random(0)
GRAPHS = [random_graph(RNG, n, labels=40 if n > 50 else 3, attributes=2, p=0.3) for n in (1, 4, 6, 6, 12, 60)]


def vertex_vectors(n_iter, structure):
    everything = np.array([x for g in GRAPHS for _, x in g.nodes(data="attributes")])
    for g in GRAPHS:
        attributes = (
            np.array([x for _, x in g.nodes(data="attributes")]) - everything.mean(0)
        ) / everything.std(0)
        columns = [attributes, np.eye(40)[[label for _, label in g.nodes(data="label")]]]
        for_neighbours = [np.log1p([g.degree[w] for w in g[v]] or [0]) for v in g]
        if structure:
            columns += [
                np.log1p([g.degree[v] for v in g]),
                *([f(values) for values in for_neighbours] for f in (np.mean, np.std, np.min, np.max)),
                list(nx.clustering(g).values()),
                np.log1p(list(nx.triangles(g).values())),
            ]
        rounds = [np.column_stack(columns)]
        for _ in range(n_iter):
            rounds.append(np.array([(rounds[-1][v] + rounds[-1][list(g[v]) or [v]].mean(0)) / 2 for v in g]))
        yield np.hstack(rounds)


@pytest.mark.parametrize(("n_iter", "structure", "gamma"), [(0, False, 1), (2, True, 0.5), (1, False, 3)])
def test_mean_embedding(n_iter, structure, gamma):
    vectors = list(vertex_vectors(n_iter, structure))
    variance = np.vstack(vectors).var(axis=0).sum()
    want = [[np.exp(-gamma * cdist(a, b, "sqeuclidean") / variance).mean() for b in vectors] for a in vectors]
    kernel = lm.MeanEmbedding(n_iter, gamma, 40_001, structure, random_state=0)
    assert_allclose(kernel.fit_transform(GRAPHS), want, atol=0.015)
    assert kernel.variance_ == pytest.approx(variance, rel=0.01)


@pytest.mark.parametrize(("n_iter", "structure"), [(0, False), (2, True)])
def test_sliced_wasserstein(n_iter, structure):
    vectors = list(vertex_vectors(n_iter, structure))
    directions = np.random.default_rng(0).normal(size=(vectors[0].shape[1], 8000))
    levels = (np.arange(7) + 0.5) / 7
    quantiles = [np.sort(x @ directions, axis=0)[(levels * len(x)).astype(int)].ravel() for x in vectors]
    got = lm.KernelDistance(lm.SlicedWasserstein(n_iter, 8000, 7, structure, 0)).fit_transform(GRAPHS)
    assert_allclose(got, cdist(quantiles, quantiles) / np.sqrt(7 * 8000), rtol=0.03)


def test_attributes_can_be_left_out():
    bare = lm.Graphs.from_networkx(GRAPHS, attributes=None)
    for kernel in (lm.MeanEmbedding(random_state=0), lm.SlicedWasserstein(random_state=0)):
        assert_allclose(kernel(bare), kernel.set_params(attributes=False)(GRAPHS))


def test_weights_are_hashed_as_attributes_would_be():
    graphs = [random_graph(RNG, 6, weights=True) for _ in range(5)]
    as_attributes = lm.Graphs.from_networkx(graphs, edge_attributes="weight", weight=None)
    got = lm.HashGraphKernel(random_state=0, weighted=True)(graphs)
    assert_allclose(got, lm.HashGraphKernel(random_state=0)(as_attributes))
