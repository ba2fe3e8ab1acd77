"""Every kernel against its plain definition, on random small graphs."""

import itertools
import random

import naive
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from samples import PLAIN, collections, random_graph

import lemango as lm

COUNTING = [
    *((lm.WeisfeilerLeman, naive.weisfeiler_lehman, {"n_iter": h}) for h in (0, 4)),
    *(
        (lm.HigherOrderWL, naive.higher_order, {"k": k, "variant": variant, "n_iter": 2})
        for k in (2, 3, 4)
        for variant in ("local", "local+", "delta", "global")
    ),
    *(
        (lm.SetWL, naive.set_wl, {"k": k, "n_iter": 2, "local": local})
        for k in (1, 2, 3)
        for local in (False, True)
    ),
    (lm.VertexHistogram, lambda g: naive.weisfeiler_lehman(g, 0), {}),
    *((lm.EdgeHistogram, naive.edge_histogram, {"n_iter": h}) for h in (0, 2)),
    *(
        (lm.ShortestPath, naive.shortest_path, p)
        for p in ({}, {"n_iter": 2}, {"weighted": True}, {"unreachable": True})
    ),
    *((lm.Graphlet, naive.graphlet, {"size": size}) for size in (3, 4, 5)),
    *((lm.KDisc, naive.k_disc, {"radius": radius}) for radius in (0, 1, 3)),
    (lm.RandomWalk, naive.random_walk, {"walk_length": 3}),
]
LABELLINGS = st.fixed_dictionaries(
    {"node_labels": st.sampled_from([True, False, "degree"]), "edge_labels": st.sampled_from([True, False])}
)


def check(kernel, graphs, want, features=True):
    """Compare all the ways in which a kernel's values can be asked for."""
    assert_allclose(kernel.fit_transform(graphs), want, rtol=1e-11)
    assert_allclose(kernel.transform(graphs), want, rtol=1e-11)
    assert_allclose(kernel.diag(graphs), want.diagonal(), rtol=1e-11)
    if features:
        F = lm.FeatureMap(kernel).fit_transform(graphs)
        assert_allclose((F @ F.T).toarray(), want, rtol=1e-11)


@pytest.mark.parametrize(
    ("cls", "features", "params"), COUNTING, ids=[f"{c.__name__}{p}" for c, _, p in COUNTING]
)
@settings(max_examples=15)
@given(data=st.data(), labelling=LABELLINGS)
def test_counting_kernels(cls, features, params, data, labelling):
    graphs = data.draw(collections(most=4 if params.get("k") == 4 else 6, weights=True))
    counts = [features(naive.derive(graph, **labelling), **params) for graph in graphs]
    kernel = cls(**params, **labelling, normalize=False)
    check(kernel, graphs, naive.gram(counts))
    if cls is not lm.KDisc:
        assert_array_equal(kernel.fit_transform(graphs), naive.gram(counts))
        check(lm.OptimalAssignment(kernel, normalize=False), graphs, naive.gram(counts, min))


@pytest.mark.parametrize("k", [5, 6])
@settings(max_examples=3)
@given(graphs=collections(most=3))
def test_long_tuples(k, graphs):
    want = naive.gram([naive.higher_order(naive.derive(graph), k, "delta", 1) for graph in graphs])
    check(lm.HigherOrderWL(k, "delta", 1, normalize=False), graphs, want)


@given(graphs=collections())
def test_propagation(graphs):
    want = naive.gram([naive.propagation(naive.derive(graph), 3) for graph in graphs])
    check(lm.Propagation(width=1e-7, random_state=0, normalize=False), graphs, want)


def pairwise(graphs, kernel):
    derived = [naive.derive(graph) for graph in graphs]
    return np.array([[kernel(g, h) for h in derived] for g in derived], float)


@given(graphs=collections(classes=(nx.Graph, nx.MultiGraph)))
def test_geometric_walk(graphs):
    want = pairwise(graphs, lambda g, h: naive.geometric_walk(g, h, 0.035))
    check(lm.RandomWalk(decay=0.035, normalize=False), graphs, want, features=False)


@pytest.mark.parametrize("attributes", [0, 3])
@settings(max_examples=10)
@given(data=st.data())
def test_vertex_pair_kernels(attributes, data):
    graphs = data.draw(collections(attributes=attributes))
    options = {"gamma": 0.3, "standardize": False, "normalize": False}
    check(
        lm.GraphHopper(**options),
        graphs,
        pairwise(graphs, lambda g, h: naive.graph_hopper(g, h, 0.3)),
        not attributes,
    )
    want = pairwise(graphs, lambda g, h: naive.graph_invariant(g, h, 2, 0.3))
    check(lm.GraphInvariant(2, **options), graphs, want, not attributes)


def test_vertex_pair_kernels_standardize_and_span_panels():
    graphs = [
        random_graph(random.Random(i), 19, labels=0, edge_labels=0, attributes=2, p=0.1) for i in range(3)
    ]
    x = np.array([x for graph in graphs for _, x in graph.nodes(data="attributes")])
    got = lm.GraphInvariant(normalize=False).fit_transform(graphs)
    for data in (data for graph in graphs for _, data in graph.nodes(data=True)):
        data["attributes"] = list((data["attributes"] - x.mean(axis=0)) / x.std(axis=0))
    assert_allclose(got, pairwise(graphs, lambda g, h: naive.graph_invariant(g, h, 3, 1 / 2)))


BASES = [
    (lm.WeisfeilerLeman(2), lambda g: naive.weisfeiler_lehman(g, 2)),
    (lm.ShortestPath(), naive.shortest_path),
    (lm.HigherOrderWL(n_iter=1), lambda g: naive.higher_order(g, 2, "local", 1)),
    (lm.KDisc(), lambda g: naive.k_disc(g, 1)),
]


@pytest.mark.parametrize("weights", ["degree", "core", "triangles", "walks", "edge"])
@given(
    graphs=collections(weights=True),
    base=st.sampled_from(BASES),
    n_steps=st.sampled_from([2, 3, None]),
    gamma=st.sampled_from([0, 1, 150, 1e4, 1e300]),
    ascending=st.booleans(),
)
def test_filtration(weights, graphs, base, n_steps, gamma, ascending):
    kernel = lm.FiltrationKernel(base[0], weights, n_steps, gamma=gamma, ascending=ascending, normalize=False)
    thresholds = kernel.fit(graphs).thresholds_.tolist() or [0]
    if gamma > 1e100:  # where rounding decides whether two histograms are equal
        assert np.isfinite(kernel.fit_transform(graphs)).all()
        return
    want = naive.filtration(graphs, base[1], weights, thresholds, gamma, ascending)
    assert_allclose(kernel.fit_transform(graphs), want, rtol=1e-9, atol=1e-200)
    assert_allclose(kernel.transform(graphs), want, rtol=1e-9, atol=1e-200)


@given(weights=st.lists(st.integers(-50, 50), min_size=4, max_size=12), ascending=st.booleans())
def test_thresholds_are_an_optimal_clustering(weights, ascending):
    star = lm.Graphs.from_edges(
        [(0, v + 1) for v in range(len(weights))], [len(weights) + 1], weights=weights
    )
    got = lm.FiltrationKernel(weights="edge", ascending=ascending).fit(star).thresholds_
    w, ends = (np.array(weights), got) if ascending else (-np.array(weights), -got)

    def spread(ends):
        cluster = np.searchsorted(ends, w)
        return sum(w[cluster == c].var() * (cluster == c).sum() for c in set(cluster))

    assert len(got) == min(3, len(set(weights))) and ends[-1] == w.max()
    options = itertools.combinations(sorted(set(w))[:-1], len(got) - 1)
    assert spread(ends) == pytest.approx(min(spread([*cuts, w.max()]) for cuts in options))


@pytest.mark.parametrize("hashing", ["lsh", "binning"])
@pytest.mark.parametrize("on", ["vertices", "edges"])
@given(
    graphs=collections(classes=PLAIN, labels=2, edge_labels=2),
    base=st.sampled_from(BASES),
    seed=st.integers(0, 99),
)
@settings(max_examples=10)
def test_hashes_of_distant_attributes_are_labels(hashing, on, graphs, base, seed):
    rng, (kernel, features) = random.Random(seed), base
    graphs = [*graphs, random_graph(rng, 4, p=1)]
    joined, apart = [graph.copy() for graph in graphs], [graph.copy() for graph in graphs]
    for graph, both, hashes in zip(graphs, joined, apart, strict=True):
        for data in (*hashes.nodes.values(), *hashes.edges.values()):
            del data["label"]
        views = [g.nodes if on == "vertices" else g.edges for g in (graph, both, hashes)]
        for item in views[0]:
            x = views[2][item]["label"] = rng.randrange(2)
            views[0][item]["attributes"], views[1][item]["label"] = [x, -x], (views[0][item]["label"], x)

    def want(graphs):
        return naive.gram([features(naive.derive(graph)) for graph in graphs])

    hashed = lm.HashGraphKernel(kernel, 3, hashing, width=1e-6, random_state=seed, normalize=False)
    check(hashed, graphs, want(joined))
    check(hashed.set_params(separate=True), graphs, want(graphs) + want(apart))


@pytest.mark.parametrize(("k", "n"), [(1, 300), (2, 60), (3, 8), (3, 40)])
def test_explored_tuples_are_those_around_the_sample(k, n):
    """With a label for each vertex, the last round names the one sample, and a colour one tuple."""
    graph = nx.gnm_random_graph(n, 2 * n, seed=0)
    nx.set_node_attributes(graph, {v: v for v in graph}, "label")

    def ball(centre, steps):
        tuples = {centre}
        for _ in range(steps):
            tuples |= {(*t[:j], w, *t[j + 1 :]) for t in tuples for j in range(k) for w in graph[t[j]]}
        return tuples

    def frequencies(**options):
        features = lm.FeatureMap(lm.SampledWL(k, 3, 1, 0, normalize=False, **options))
        return features.fit_transform([graph]).data, features

    _, alone = frequencies(count_explored=False)
    places = sorted(alone.transform_vertices([graph]).sum(axis=1).nonzero()[0].tolist())
    got, explored = frequencies()
    assert set(alone.vocabulary_) <= set(explored.vocabulary_) and len(places) == k
    sizes = [len(ball(tuple(places), steps)) for steps in (2, 2, 1, 0)]
    assert sorted(got) == pytest.approx([4 / sum(sizes)] * sum(sizes))


@pytest.mark.parametrize("count_explored", [False, True])
@pytest.mark.parametrize("k", [1, 2, 3])
@given(graphs=collections())
def test_samples_get_the_exact_colors(k, count_explored, graphs):
    exact = lm.WeisfeilerLeman(normalize=False) if k == 1 else lm.HigherOrderWL(k, normalize=False)
    sampled = lm.SampledWL(k, n_samples=130, random_state=0, count_explored=count_explored, normalize=False)
    for graph in [
        *graphs,
        nx.complete_graph(27),
        nx.complete_graph(27, nx.DiGraph).edge_subgraph([(0, v) for v in range(1, 27)]),
    ]:
        features = lm.FeatureMap(sampled)
        assert features.fit_transform([graph]).sum() == pytest.approx(4 * bool(graph))
        assert set(features.vocabulary_) <= set(lm.FeatureMap(exact).fit([graph]).vocabulary_)


@pytest.mark.parametrize("options", [{}, {"n_iter": 1, "max_distance": 3}, {"unreachable": True}])
@pytest.mark.parametrize("over", [lm.Tanimoto, lm.OptimalAssignment, lambda base: base])
def test_paths_of_undirected_graphs_alone_are_those_among_directed_ones(over, options):
    graphs = [nx.gnm_random_graph(n, n + 15, seed=n) for n in (8, 9, 70, 90)]
    graphs.append(nx.DiGraph(list(graphs[2].edges)))
    for g in graphs:
        nx.set_node_attributes(g, {v: v % 3 for v in g}, "label")
    X, kernel = lm.Graphs.from_networkx(graphs), over(lm.ShortestPath(**options))
    mixed = kernel.fit_transform(X)
    assert_allclose(kernel.transform(X), mixed, rtol=1e-12)
    assert_allclose(kernel.fit_transform(X[:4]), mixed[:4, :4], rtol=1e-12)
