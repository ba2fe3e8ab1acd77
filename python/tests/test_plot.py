"""Pictures hold what they are given."""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import mixed

import lemango as lm

GRAPHS, Y = mixed()
HOSTILE = r"$\notacommand$"


@pytest.fixture
def ax():
    figure, ax = plt.subplots()
    yield ax
    figure.canvas.draw()  # fails if a user's text was taken for mathematics
    plt.close("all")


@pytest.mark.parametrize("graph", [*GRAPHS[-3:], nx.MultiDiGraph([(0, 1), (0, 1), (1, 1)])])
def test_graphs(graph, ax):
    values = np.arange(len(graph)) - 1.0
    assert lm.plot.shares(graph, values, ax=ax) is ax
    red, _, blue, _ = ax.collections[-1].get_facecolor()[: len(graph)].T
    assert_array_equal(np.sign((red - blue).round(1)), np.sign(values))
    assert f" {len(set(lm.wl_colors([graph], 2)[0][2]))} colour" in lm.plot.wl_round(graph, 2).get_title()


def test_filtration(ax):
    star = lm.Graphs.from_edges([(0, 1), (0, 2), (0, 3)], [4], labels=[HOSTILE] * 4, weights=[1, 2, 3])
    axes = lm.plot.filtration(star, lm.FiltrationKernel(weights="edge"), vertex=1)
    axes[0].figure.canvas.draw()
    assert [bar.get_height() for bar in axes[-1].patches] == [2, 2, 3]


def test_matrices(ax):
    K, y = lm.WeisfeilerLeman().fit_transform(GRAPHS), np.array([HOSTILE, "_b"])[Y]
    assert_array_equal(lm.plot.kernel_matrix(K, y, ax).images[0].get_array()[:12, :12], K[::2, ::2])
    points = lm.plot.embedding(K, y)
    points.figure.canvas.draw()
    assert [len(group.get_offsets()) for group in points.collections] == [12, 12]


def test_results(ax):
    result = lm.evaluate(lm.WeisfeilerLeman(), GRAPHS, Y, n_repeats=1)
    assert lm.plot.accuracy_vs_time({HOSTILE: result}, ax=ax).lines[0].get_ydata() == 100 * result.mean
    network = lm.KGNNClassifier(epochs=3).fit(GRAPHS, Y)
    assert_array_equal(lm.plot.history(network).lines[0].get_ydata(), network.history_["loss"])
    assert "accuracy" in repr(result) and "<table>" in result._repr_html_()


def test_molecules_are_structures(ax):
    X = lm.Graphs.from_smiles(["OCCCCCCN", "?", "C." * 500 + "C"], errors="empty")
    red, _, blue = lm.plot.shares(X[0], [1, 0, 0, 0, 0, 0, 0, 0], ax).images[0].get_array()[..., :3].T
    assert (red - blue).max() > 0.5 and (blue - red).max() < 0.01
    assert lm.plot.wl_round("F/C=C/F").images and not lm.plot.wl_round(X[2], 0).images
    assert lm.plot.filtration(X[0], lm.FiltrationKernel(weights="degree"))[0].images
    assert X._repr_html_().count("<img") == 2 and "<img" not in X.with_labels(None)._repr_html_()


def test_shares_of_a_molecule_with_its_hydrogens():
    assert lm.plot.shares("CO", np.arange(6)).images
    with pytest.raises(ValueError, match="hydrogens"):
        lm.plot.shares("CO", np.arange(5))
