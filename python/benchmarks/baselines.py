"""The baselines from other papers: their CPU time beside GraKeL's, and their accuracy where it is published.

The arguments ``speed`` and ``accuracy`` select a table.
"""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import grakel
import numpy as np
from measure import dataset, heading, row, seconds
from sklearn.base import clone
from threadpoolctl import threadpool_limits

import lemango as lm

# Ours, GraKeL's, and the datasets with the number of graphs used.
SAME_KERNEL: list[tuple[Any, Callable[..., Any], dict[str, int]]] = [
    (lm.NSPDK(), grakel.NeighborhoodSubgraphPairwiseDistance, {"MUTAG": 188, "NCI1": 200, "ENZYMES": 100}),
    (
        lm.CoreFramework(lm.ShortestPath()),
        grakel.CoreFramework,
        {"MUTAG": 188, "NCI1": 200, "IMDB-BINARY": 100},
    ),
    (lm.OddSth(), partial(grakel.OddSth, h=3), {"MUTAG": 188, "NCI1": 400, "ENZYMES": 150}),
    (lm.SubgraphMatching(), grakel.SubgraphMatching, {"MUTAG": 30, "NCI1": 15}),
    (lm.PyramidMatch(), grakel.PyramidMatch, {"MUTAG": 188, "NCI1": 200, "PROTEINS": 200}),
    (lm.MultiscaleLaplacian(), grakel.MultiscaleLaplacian, {"MUTAG": 15}),
]

ACCURACY: list[tuple[str, Any, dict[str, Any]]] = [
    ("NCI1", lm.NSPDK(), {"radius": [2, 3]}),
    ("NCI1", lm.WassersteinWL(), {"n_iter": [5, 8]}),
    ("IMDB-BINARY", lm.ShortestPath(), {}),
    ("IMDB-BINARY", lm.CoreFramework(lm.ShortestPath()), {}),
]


def for_grakel(X: lm.Graphs, one_hot: bool) -> list[Any]:
    """Return the graphs with the labels of their vertices, or one-hot rows for those, and of their edges."""
    graphs = []
    for graph in X.to_networkx():
        labels = dict(graph.nodes(data="label", default=0))
        if one_hot:
            labels = {v: label == np.unique(np.asarray(X.labels)) for v, label in labels.items()}
        edge_labels = {(u, v): graph[u][v].get("label", 0) for u in graph for v in graph[u]}
        graphs.append([{v: dict.fromkeys(graph[v], 1) for v in graph}, labels, edge_labels])
    return graphs


def spaced(name: str, size: int) -> lm.Graphs:
    """Return so many evenly spaced graphs of a dataset."""
    X = dataset(name)[0]
    return X[np.arange(size) * len(X) // size]


def race(data: str, kernel: Any, X: lm.Graphs, peer: Any, graphs: list[Any]) -> None:
    """Print a row with the time of our kernel on ``X``, and of GraKeL's on its form of them."""
    ours = seconds(partial(clone(kernel).set_params(n_jobs=1).fit_transform, X), clock=time.process_time)
    theirs = seconds(partial(peer.fit_transform, graphs), budget=1, clock=time.process_time)
    row(f"`{kernel}`", data, ours, theirs, round(theirs / ours))


def speed() -> None:
    """Print the times from graphs in memory to the normalised matrix."""
    heading("Speed", "Kernel", "Data", "lemango, s", "GraKeL, s", "Times as fast")
    for kernel, make, sizes in SAME_KERNEL:
        for name, size in sizes.items():
            X = spaced(name, size).with_attributes(None)
            graphs = for_grakel(X, one_hot=isinstance(kernel, lm.MultiscaleLaplacian))
            race(f"{name}, {size} graphs", kernel, X, make(normalize=True), graphs)
    X = spaced("BZR", 8)
    graphs = for_grakel(X, one_hot=False)
    for own, graph in zip(graphs, X.to_networkx(), strict=True):
        own[1] = {v: (data["label"], data["attributes"]) for v, data in graph.nodes(data=True)}
    peer = grakel.SubgraphMatching(
        normalize=True, kv=lambda a, b: (a[0] == b[0]) * math.exp(-(math.dist(a[1], b[1]) ** 2))
    )
    race("BZR with attributes, 8 graphs", lm.SubgraphMatching(gamma=1, standardize=False), X, peer, graphs)


def accuracy() -> None:
    """Print the results of one nested cross-validation each."""
    heading("Accuracy", "Kernel", "Data", "Grid", "Accuracy, %")
    for name, kernel, grid in ACCURACY:
        result = lm.evaluate(kernel, *dataset(name), grid, n_repeats=1, n_jobs=1)
        row(f"`{kernel}`", name, grid or "", 100 * result.mean)


if __name__ == "__main__":
    with threadpool_limits(1):
        for table in speed, accuracy:
            if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
                table()
