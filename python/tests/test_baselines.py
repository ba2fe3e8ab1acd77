"""The kernels of other papers than the thesis, against their plain definitions and against peers."""

import random

import naive
import networkx as nx
import numpy as np
import ot
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from samples import PLAIN, collections, cycles, random_graph, renumbered
from sklearn.base import clone
from test_definitions import LABELLINGS, check, pairwise

import lemango as lm

SYMMETRIC = [
    *map(nx.cycle_graph, (4, 5, 12)),
    *map(nx.star_graph, (3, 9)),
    nx.grid_2d_graph(3, 4),
    nx.grid_2d_graph(4, 4),
    nx.petersen_graph(),
    nx.complete_graph(6),
    nx.disjoint_union(nx.cycle_graph(5), nx.cycle_graph(5)),
]
KERNELS = [
    lm.NSPDK(),
    lm.WassersteinWL(),
    lm.CoreFramework(lm.ShortestPath()),
    lm.PyramidMatch(),
    lm.OddSth(),
    lm.SubgraphMatching(),
    lm.MultiscaleLaplacian(),
]


def with_twins(rng, cls):
    """A graph with a hub, in which some vertices are copies of others, joined to them or not."""
    graph = random_graph(rng, 3, cls, edge_labels=rng.choice([0, 2]), p=0.6)
    for copy in range(3, 6):
        original = rng.randrange(1, copy)
        graph.add_node(copy, **graph.nodes[original])
        for u, v, data in list(graph.edges(data=True)):
            if original in (u, v):
                graph.add_edge(*(copy if end == original else end for end in (u, v)), **data)
        if not nx.get_edge_attributes(graph, "label") and rng.random() < 0.5:
            graph.add_edge(copy, original)
    hub = {"label": 0} if nx.get_edge_attributes(graph, "label") else {}
    graph.add_edges_from([(0, v) for v in range(1, 6) if not graph.has_edge(0, v)], **hub)
    return graph


def twinned():
    rng = random.Random(0)
    graphs = [with_twins(rng, rng.choice([nx.Graph, nx.Graph, nx.DiGraph])) for _ in range(16)]
    labelled = [graph for graph in graphs if nx.get_edge_attributes(graph, "label")]
    return [labelled, [graph for graph in graphs if graph not in labelled]]


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_numbering_does_not_matter(kernel):
    want = kernel(SYMMETRIC)
    for seed in range(3):
        others = [renumbered(graph, random.Random(seed)) for graph in SYMMETRIC]
        assert_allclose(kernel(others), want, atol=1e-8)
        assert_allclose(kernel(others, SYMMETRIC), want, atol=1e-8)


@settings(max_examples=15)
@given(collections(most=5), LABELLINGS, st.integers(0, 3), st.integers(0, 4))
def test_nspdk(graphs, labelling, radius, distance):
    derived = [naive.derive(graph, **labelling) for graph in graphs]
    kernel = lm.NSPDK(radius, distance, **labelling, normalize=False)
    check(kernel, graphs, naive.gram([naive.nspdk(g, radius, distance) for g in derived]))
    overlap = naive.gram([naive.disc_pairs(g, radius, distance) for g in derived], min)
    check(lm.OptimalAssignment(kernel, normalize=False), graphs, overlap)
    union = overlap.diagonal()[:, None] + overlap.diagonal() - overlap
    check(lm.Tanimoto(kernel), graphs, overlap / np.maximum(union, 1), features=False)


@pytest.mark.parametrize("graphs", twinned())
def test_twins_count_like_other_vertices(graphs):
    want = naive.gram([naive.nspdk(naive.derive(graph), 1, 2) for graph in graphs])
    check(lm.NSPDK(1, 2, normalize=False), graphs, want)
    check(
        lm.OddSth(normalize=False),
        graphs,
        naive.gram([naive.odd_sth(naive.derive(graph), 3, 1) for graph in graphs]),
    )


@settings(max_examples=5)
@given(collections(most=5))
def test_nspdk_keeps_its_scaling_in_a_filtration(graphs):
    kernel = lm.FiltrationKernel(lm.NSPDK(1, 2), thresholds=[3, 2, 0], normalize=False)
    want = naive.filtration(graphs, lambda g: naive.nspdk(g, 1, 2), "degree", [3, 2, 0], 1, False)
    check(kernel, graphs, want, features=False)


@given(collections(), st.integers(0, 4))
def test_wasserstein_wl(graphs, n_iter):
    want = pairwise(graphs, lambda g, h: naive.wasserstein_wl(g, h, n_iter, 2.5))
    check(lm.WassersteinWL(n_iter, 2.5), graphs, want, features=False)


def test_wasserstein_wl_is_the_exact_transport(tu):
    graphs = tu("MUTAG")[0][:12].to_networkx()

    def colors(g):
        return np.array([list(colors.values()) for colors in naive.wl_rounds(g, 3)]).T

    want = pairwise(graphs, lambda g, h: ot.emd2([], [], (colors(g)[:, None] != colors(h)).mean(axis=2)))
    assert_allclose(-np.log(lm.WassersteinWL()(graphs)), want, atol=1e-12)


CORE_BASES = [
    (lm.ShortestPath(), True),
    (lm.OptimalAssignment(), True),
    (lm.Sum([lm.KDisc(), lm.VertexHistogram()], [2, 1]), True),
    (lm.WassersteinWL(), False),
    (lm.RandomWalk(2) * lm.Tanimoto(), False),
    (lm.CustomKernel(lambda X, Y: np.outer(X.n_nodes, Y.n_nodes)), False),
]


@pytest.mark.parametrize(
    ("base", "features"), CORE_BASES, ids=[type(base).__name__ for base, _ in CORE_BASES]
)
@settings(max_examples=4)
@given(graphs=collections())
def test_core_framework(base, features, graphs):
    raw = clone(base).set_params(normalize=False)
    want = naive.core_framework(graphs, lambda g, h: raw(lm.Graphs.from_networkx([g, h]))[0, 1])
    kernel = lm.CoreFramework(base, normalize=False)
    check(kernel, graphs, want, features)
    X = lm.Graphs.from_networkx(graphs)
    assert_allclose(kernel(X[:2], X[2:]), want[:2, 2:])


@settings(max_examples=8)
@given(collections(classes=PLAIN, labels=0))
def test_cores_keep_the_whole_degrees_and_have_counts(graphs):
    got = lm.Tanimoto(lm.CoreFramework(lm.WeisfeilerLeman(1, node_labels="degree")))(graphs)
    for graph in graphs:
        nx.set_node_attributes(graph, dict(graph.degree), "label")
    overlap = naive.core_framework(
        graphs,
        lambda *pair: naive.gram([naive.weisfeiler_lehman(naive.derive(g), 1) for g in pair], min)[0, 1],
    )
    assert_allclose(got, overlap / np.maximum(1, overlap.diagonal()[:, None] + overlap.diagonal() - overlap))


def test_a_core_explains_its_own_vertices():
    tailed = nx.Graph([(0, 1), (1, 2), (2, 3), (3, 1)])
    features = lm.FeatureMap(lm.CoreFramework(lm.VertexHistogram(), normalize=False)).fit([tailed])
    assert features.transform_vertices([tailed]).toarray().sum(axis=1).tolist() == [2, 3, 3, 3]


def test_cores_do_not_nest():
    with pytest.raises(ValueError, match="no meaning"):
        lm.CoreFramework(lm.RBF(lm.CoreFramework())).fit(SYMMETRIC)


@given(collections(), LABELLINGS, st.sampled_from([0, 1, 2, None]), st.sampled_from([0.5, 1, 1.4]))
def test_odd_sth(graphs, labelling, depth, decay):
    want = naive.gram([naive.odd_sth(naive.derive(graph, **labelling), depth, decay) for graph in graphs])
    check(lm.OddSth(depth, decay, **labelling, normalize=False), graphs, want)


@given(collections(most=7), st.integers(0, 4), st.integers(1, 6))
def test_pyramid_match(graphs, n_levels, n_dimensions):
    want = naive.pyramid_match(graphs, n_levels, n_dimensions)
    check(lm.PyramidMatch(n_levels, n_dimensions, normalize=False), graphs, want, features=False)


def test_pyramid_match_on_graphs_that_are_not_decomposed_whole():
    graphs = [
        nx.cycle_graph(150),
        nx.star_graph(130),
        nx.grid_2d_graph(12, 12),
        nx.empty_graph(120),
        nx.complete_graph(110),
        nx.lollipop_graph(20, 110),
        nx.barabasi_albert_graph(200, 1, seed=0),
        nx.gnp_random_graph(160, 0.05, seed=0),
        cycles(*[6] * 25),
    ]
    want = naive.pyramid_match(graphs, 8, 6)
    assert_allclose(lm.PyramidMatch(8, normalize=False)(graphs), want)


@pytest.mark.parametrize(("attributes", "edge_attributes"), [(0, 0), (2, 0), (0, 1), (1, 2)])
@settings(max_examples=8)
@given(data=st.data())
def test_subgraph_matching(attributes, edge_attributes, data):
    graphs, rng = data.draw(collections(most=5, attributes=attributes)), random.Random(0)
    for graph in graphs if edge_attributes else ():
        for *_, edge in graph.edges(data=True):
            edge["attributes"] = [rng.gauss(0, 1) for _ in range(edge_attributes)]
    weights = [1, 0, 2, 0.5, 3]
    want = np.array(
        [[naive.subgraph_matching(g, h, weights, 0.3, 0.2) for h in graphs] for g in graphs], float
    )
    kernel = lm.SubgraphMatching(5, weights, 0.3, 0.2, standardize=False, normalize=False)
    check(kernel, graphs, want, features=not attributes and not edge_attributes)


@pytest.mark.parametrize("n_levels", [0, 1, 2])
@pytest.mark.parametrize("cls", [nx.Graph, nx.DiGraph])
def test_multiscale_laplacian(n_levels, cls):
    rng = random.Random(n_levels)
    graphs = [random_graph(rng, n, cls, attributes=1, p=0.35) for n in (3, 5, 6, 6)]
    kernel = lm.MultiscaleLaplacian(n_levels, n_dimensions=20, n_landmarks=20, eta=0.5, gamma=1)
    assert_allclose(kernel(graphs), naive.multiscale_laplacian(graphs, n_levels, 0.5, 1), rtol=1e-4)


def test_multiscale_laplacian_learns_the_same_in_any_order(tu):
    graphs = tu("MUTAG")[0][:30].to_networkx()
    others = [renumbered(graph, random.Random(0)) for graph in reversed(graphs)]
    kernel = lm.MultiscaleLaplacian()
    assert_allclose(kernel(others)[::-1, ::-1], kernel(graphs), atol=1e-8)


@pytest.mark.parametrize(
    "kernel",
    [
        lm.NSPDK(),
        lm.Tanimoto(lm.NSPDK()),
        lm.WassersteinWL(),
        lm.CoreFramework(),
        lm.OddSth(),
        lm.SubgraphMatching(),
    ],
    ids=repr,
)
def test_explanations_add_up(kernel, tu):
    X, y = tu("MUTAG")
    model = lm.KernelRidge(kernel).fit(X[:40], y[:40].astype(float))
    shares, base = model.kernel_._shares(X[40:45], model._dual())
    totals = np.add.reduceat(shares, np.cumsum([0, *X.n_nodes[40:44]])) + base + model.intercept_
    assert_allclose(totals.ravel(), model.predict(X[40:45]), atol=1e-9)
    assert shares[: X.n_nodes[40]].std() > 0


@pytest.mark.parametrize("kernel", [lm.KDisc(2), lm.NSPDK(2, 2)], ids=repr)
def test_discs_that_are_the_whole_graph(kernel):
    """A vertex apart keeps the discs from being whole, and so from being typed through automorphisms."""
    hubs = [
        nx.wheel_graph(41),
        nx.complete_multipartite_graph(12, 13, 14),
        cycles(10, 10, 20),
        nx.path_graph(40),
    ]
    kernel = clone(kernel).set_params(normalize=False)
    for graph in hubs:
        graph = nx.Graph(graph.edges)
        graph.add_edges_from(("hub", v) for v in list(graph))
        graph = renumbered(graph, random.Random(0))
        apart = nx.disjoint_union(graph, nx.empty_graph(1))
        whole, parts = lm.FeatureMap(kernel).fit_transform([graph, apart]).toarray()
        assert (parts[whole > 0] > 0).all() and 0 < (parts > 0).sum() - (whole > 0).sum() <= 2


@pytest.mark.parametrize(
    "kernel", [lm.NSPDK(), lm.OddSth(), lm.SubgraphMatching(), lm.MultiscaleLaplacian()], ids=repr
)
def test_hubs_that_would_take_hours_are_refused(kernel):
    rim = np.arange(1, 200_001)
    edges = np.vstack([np.column_stack([0 * rim, rim]), np.column_stack([rim, np.roll(rim, 1)])])
    X = lm.Graphs.from_edges([(0, 1)], [2]) + lm.Graphs.from_edges(edges, [len(rim) + 1])
    with pytest.raises(MemoryError, match="graph 1: .* limit is"):
        kernel(X)
