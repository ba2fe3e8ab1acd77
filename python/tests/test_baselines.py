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
from samples import collections, random_graph, renumbered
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
KERNELS = [lm.NSPDK(), lm.WassersteinWL()]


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
def test_nspdk_with_twins(graphs):
    want = naive.gram([naive.nspdk(naive.derive(graph), 1, 2) for graph in graphs])
    check(lm.NSPDK(1, 2, normalize=False), graphs, want)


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


@pytest.mark.parametrize("kernel", [lm.NSPDK(), lm.Tanimoto(lm.NSPDK()), lm.WassersteinWL()], ids=repr)
def test_explanations_add_up(kernel, tu):
    X, y = tu("MUTAG")
    model = lm.KernelRidge(kernel).fit(X[:40], y[:40].astype(float))
    shares, base = model.kernel_._shares(X[40:45], model._dual())
    totals = np.add.reduceat(shares, np.cumsum([0, *X.n_nodes[40:44]])) + base + model.intercept_
    assert_allclose(totals.ravel(), model.predict(X[40:45]), atol=1e-9)
    assert shares[: X.n_nodes[40]].std() > 0
