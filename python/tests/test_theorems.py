"""The papers' theorems and counterexamples."""

import itertools
import random

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import biclique, cycles, mixed, random_graph, renumbered

import lemango as lm


def test_independent_hashes_converge_to_the_implicit_kernel():
    """Theorem 3.2.7, where k(x, y) is the chance that independent binnings give x and y the same bin."""
    x = np.array([0.0, 0.4, 1.3, 0.2, 0.9, 1.0, 0.1])
    X = lm.Graphs.from_edges([(0, 1), (1, 2), (3, 4), (4, 5), (4, 6)], [3, 4], attributes=x)
    options = {"n_hashes": 40_000, "hashing": "binning", "width": 2, "independent": True, "normalize": False}
    got = lm.HashGraphKernel(lm.ShortestPath(), random_state=0, **options).fit_transform(X)[0, 1]

    chance = np.maximum(0, 1 - abs((x - x.mean())[:, None] / x.std() / 2 - np.arange(-5, 6) - 1))
    k = chance @ chance.T
    first, second = (dict(nx.shortest_path_length(graph)) for graph in X.to_networkx())
    pairs = itertools.product(itertools.permutations(range(3), 2), itertools.permutations(range(4), 2))
    want = sum(k[u, 3 + w] * k[v, 3 + z] for (u, v), (w, z) in pairs if first[u][v] == second[w][z])
    assert got == pytest.approx(want, rel=0.03)


@pytest.mark.parametrize("k", [1, 2, 3])
def test_sampled_frequencies_stay_within_the_bound(k):
    """Theorem 3.3.11, for all rounds at once."""
    graph, epsilon = [nx.path_graph(5) if k < 3 else nx.cycle_graph(4)], 0.5
    exact = lm.FeatureMap(lm.HigherOrderWL(k, n_iter=1) if k > 1 else lm.WeisfeilerLeman(1))
    want = exact.set_params(kernel__normalize=False).fit_transform(graph).toarray()[0] / len(graph[0]) ** k
    size = lm.SampledWL.sample_size(epsilon, 0.01, len(want))
    for seed in range(5):
        sampled = lm.FeatureMap(lm.SampledWL(k, 1, size, seed, count_explored=False, normalize=False))
        got = sampled.fit_transform(graph).toarray()[0]
        assert_array_equal(sampled.vocabulary_, exact.vocabulary_)
        assert abs(got - want).max() <= epsilon / len(want)


def test_enough_samples_explore_every_tuple_once():
    graphs = [nx.path_graph(5), nx.star_graph(3), nx.cycle_graph(4)]
    got = lm.SampledWL(2, n_samples=1000, random_state=0).fit_transform(graphs)
    assert got == pytest.approx(lm.HigherOrderWL(2).fit_transform(graphs))


def test_sample_size_is_equation_3_14():
    assert lm.SampledWL.sample_size(0.5, 0.1, 10) == 1060  # ⌈ln 200 / (2 · 0.05²)⌉
    with pytest.raises(ValueError, match="delta"):
        lm.SampledWL.sample_size(0.5, 1, 10)


@pytest.mark.parametrize(
    "base", [lm.WeisfeilerLeman(), lm.ShortestPath(), lm.KDisc(), lm.OptimalAssignment()], ids=repr
)
def test_a_filtration_of_one_level_is_its_base(base):
    want = base.set_params(normalize=False).fit_transform(mixed()[0])
    assert_array_equal(lm.FiltrationKernel(base, n_steps=1, normalize=False).fit_transform(mixed()[0]), want)


def test_walk_weights_tell_the_skip_link_classes_apart():
    X, y = lm.make_csl()
    assert len(set(lm.wl_hash(X))) == 1
    K = lm.FiltrationKernel(weights="walks", walk_length=7, n_steps=None).fit_transform(X)
    assert_array_equal(K > 1 - 1e-9, y[:, None] == y)


def subdivided(graph):
    return nx.Graph((end, edge) for edge in graph.edges for end in edge)


PRISM, K33 = nx.circular_ladder_graph(3), biclique(3)
PROPERTIES = {
    "connected": nx.is_connected,
    "planar": nx.is_planar,
    "bipartite": nx.is_bipartite,
    "triangle-free": lambda graph: not any(nx.triangles(graph).values()),
}


@pytest.mark.parametrize(
    ("kernel", "name", "pair"),
    [
        *(
            (kernel, name, (cycles(6), cycles(3, 3)) if name == "connected" else (K33, PRISM))
            for kernel in (lm.WeisfeilerLeman(6), lm.RandomWalk(8), lm.RandomWalk(decay=0.05))
            for name in PROPERTIES
        ),
        *((lm.ShortestPath(unreachable=True), name, (K33, PRISM)) for name in list(PROPERTIES)[1:]),
        (lm.Graphlet(), "connected", (cycles(8), cycles(4, 4))),
        (lm.Graphlet(), "planar", (subdivided(K33), subdivided(PRISM))),
        (lm.Graphlet(), "bipartite", (cycles(10), cycles(5, 5))),
    ],
)
def test_each_cross_of_table_3_11(kernel, name, pair):
    assert PROPERTIES[name](pair[0]) != PROPERTIES[name](pair[1])
    assert lm.KernelDistance(kernel.set_params(normalize=False)).fit_transform(pair)[0, 1] == 0
    assert lm.KDisc(radius=5).fit_transform(pair)[0, 1] == 0


def test_unreachable_pairs_show_connectivity():
    pair = [nx.complete_graph(3), cycles(3, 3)]
    assert_allclose(lm.ShortestPath().fit_transform(pair), 1)
    assert lm.ShortestPath(unreachable=True).fit_transform(pair)[0, 1] < 0.6


def test_discs_are_exact_where_refinement_is_not():
    rng = random.Random(0)
    graphs = [nx.random_regular_graph(3, 10, seed) for seed in range(25)]
    cones = [
        nx.compose(graph, nx.star_graph(["apex", *graph]))
        for graph in graphs + [renumbered(g, rng) for g in graphs]
    ]
    same = lm.KDisc(2).fit_transform(cones) > 1 - 1e-12
    assert_array_equal(same, [[nx.is_isomorphic(a, b) for b in graphs] * 2 for a in graphs] * 2)


def test_hubs_and_cliques():
    graphs = [nx.star_graph(20_000), nx.complete_graph(80), biclique(30)]
    assert_allclose(lm.KDisc(2, normalize=False).diag(graphs), [(20_000**2 + 1) / 20_001**2, 1, 1])
    assert_array_equal(lm.Graphlet(normalize=False).diag(graphs[:2]), [199_990_000**2, 82_160**2])


def test_counts_beyond_single_precision():
    n = 300
    K = lm.HigherOrderWL(3, n_iter=0, normalize=False).fit_transform([nx.empty_graph(n)] * 2)
    assert int(K[0, 1]) == (n * (n - 1) * (n - 2)) ** 2 + 3 * (n * (n - 1)) ** 2 + n**2


def test_wl_hash_is_the_stable_coloring():
    rng = random.Random(0)
    graphs = [random_graph(rng, 5, labels=0, edge_labels=0) for _ in range(60)] + [cycles(6), cycles(3, 3)]
    hashes, K = lm.wl_hash(graphs), lm.WeisfeilerLeman(12, normalize=False)
    assert_array_equal(hashes[:, None] == hashes, lm.KernelDistance(K).fit_transform(graphs) == 0)
    colors = lm.wl_colors(graphs, 12)
    assert colors[-1].shape == (13, 6) and colors[-1].dtype == np.uint64
    assert set(np.concatenate(colors, axis=None)) == set(lm.FeatureMap(K).fit(graphs).vocabulary_)
