"""Times kernels beside GraKeL, from graphs in memory to the normalised matrix, on one thread.

Arguments, if any, select the rows whose kernel contains one of them.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import grakel
import numpy as np
from measure import dataset, heading, row, seconds
from threadpoolctl import threadpool_limits

import lemango as lm

FIVE = ("ENZYMES", "PROTEINS", "IMDB-BINARY", "NCI1", "REDDIT-BINARY")

AGAINST_WL: list[tuple[str, Any, dict[str, float]]] = [
    ("WL, 5 rounds", lm.WeisfeilerLeman(5), dict.fromkeys(FIVE, 0.05)),
    ("WL-OA, 5 rounds", lm.OptimalAssignment(lm.WeisfeilerLeman(5)), dict.fromkeys(FIVE, 0.1)),
    ("δ-2-LWL, 3 rounds", lm.HigherOrderWL(), dict(zip(FIVE, (0.45, 1.5, 0.4, 0.15), strict=False))),
    ("2-WL, 3 rounds", lm.HigherOrderWL(variant="global"), {"ENZYMES": 1.0, "IMDB-BINARY": 0.3}),
    ("δ-3-LWL, 3 rounds", lm.HigherOrderWL(k=3), {"MUTAG": 5.0}),
    ("HGK-WL, 20 hashes", lm.HashGraphKernel(random_state=0), {"ENZYMES": 1.5}),
    ("HGK-SP, 20 hashes", lm.HashGraphKernel(lm.ShortestPath(), random_state=0), {"ENZYMES": 1.5}),
    ("Filtration, 3 rounds, 3 steps", lm.FiltrationKernel(), {"ENZYMES": 0.35, "NCI1": 1.25}),
    ("Graphlet, size 3", lm.Graphlet(), {"NCI1": 0.07}),
]

# Ours, GraKeL's, whether it takes attributes, the target, and the datasets with the number of graphs used.
SAME_KERNEL: list[tuple[str, Any, Callable[[], Any], bool, float, dict[str, int | None]]] = [
    (
        "Shortest path",
        lm.ShortestPath(),
        grakel.ShortestPath,
        False,
        0.02,
        dict.fromkeys(FIVE[:2] + FIVE[3:4]),
    ),
    (
        "GraphHopper",
        lm.GraphHopper(0.001, standardize=False, node_labels=False),
        lambda: grakel.GraphHopper(kernel_type=("gaussian", 0.001)),
        True,
        0.02,
        {"ENZYMES": 37},  # the next graph has an isolated vertex, on which GraKeL fails
    ),
    (
        "Geometric walks, unlabelled",
        lm.RandomWalk(decay=0.01, node_labels=False, edge_labels=False),
        lambda: grakel.RandomWalk(lamda=0.01),
        False,
        0.02,
        {"MUTAG": None},
    ),
    (
        "Geometric walks, labelled",
        lm.RandomWalk(decay=0.01, edge_labels=False),
        lambda: grakel.RandomWalkLabeled(lamda=0.01),
        False,
        0.02,
        {"MUTAG": 60},
    ),
    (
        "Walks up to length 4, labelled",
        lm.RandomWalk(edge_labels=False),
        lambda: grakel.RandomWalkLabeled(p=4),
        False,
        0.02,
        {"MUTAG": 30},
    ),
    (
        "Propagation of labels",
        lm.Propagation(4, width=0.01, attributes=False, random_state=0),
        grakel.Propagation,
        False,
        0.05,
        {"ENZYMES": None},
    ),
]


def for_grakel(X: lm.Graphs, attributes: bool = False) -> list[Any]:
    """Return the graphs as adjacency dictionaries with vertex labels, which keeps isolated vertices."""
    key = "attributes" if attributes else "label"
    return [
        [{v: dict.fromkeys(graph[v], 1) for v in graph}, dict(graph.nodes(data=key, default=0))]
        for graph in X.to_networkx()
    ]


def grakel_wl() -> Any:
    """Return GraKeL's WL kernel of 5 rounds."""
    return grakel.WeisfeilerLehman(n_iter=5, normalize=True)


@cache
def unit(name: str) -> float:
    """Return GraKeL's time for WL with 5 rounds."""
    graphs = for_grakel(dataset(name)[0])
    return seconds(lambda: grakel_wl().fit_transform(graphs), runs=3)


def ours(kernel: Any, X: lm.Graphs, n_jobs: int = 1) -> float:
    """Return our time for the matrix."""
    return seconds(lambda: kernel.set_params(n_jobs=n_jobs, progress=False).fit_transform(X))


def theirs(make: Callable[[], Any], graphs: list[Any]) -> float:
    """Return GraKeL's time for the normalised matrix."""
    return seconds(lambda: make_normalized(make).fit_transform(graphs), runs=3)


def make_normalized(make: Callable[[], Any]) -> Any:
    """Return one of GraKeL's kernels, set to normalise."""
    kernel = make()
    kernel.normalize = True
    return kernel


def ladders(n: int) -> lm.Graphs:
    """Return 20 circular ladders of ``n`` vertices with random labels."""
    v = np.arange(n)
    edges = np.vstack([np.column_stack([v, (v + 1) % n]), np.column_stack([v, v + n // 2])[: n // 2]])
    labels = np.random.default_rng(0).integers(3, size=20 * n)
    return lm.Graphs.from_edges(np.vstack([edges + i * n for i in range(20)]), [n] * 20, labels=labels)


def main(wanted: list[str]) -> None:
    """Print the tables."""

    def chosen(name: str) -> bool:
        return not wanted or any(word in name for word in wanted)

    columns = ("Kernel", "Data", "lemango, s", "GraKeL, s", "Ratio", "Target")
    heading("Against GraKeL's WL with 5 rounds", *columns)
    for name, kernel, targets in AGAINST_WL:
        for data, target in targets.items() if chosen(name) else ():
            time = ours(kernel, dataset(data)[0])
            row(name, data, time, unit(data), time / unit(data), target)
    heading("Against the same kernel in GraKeL", *columns)
    for name, kernel, make, attributes, target, sizes in SAME_KERNEL:
        for data, size in sizes.items() if chosen(name) else ():
            X = dataset(data)[0][:size]
            time, peer = ours(kernel, X), theirs(make, for_grakel(X, attributes))
            row(name, f"{data}, {size} graphs" if size else data, time, peer, time / peer, target)
    if chosen("Expressions"):
        heading("Expressions on NCI1", "Kernel", "Seconds", "Over WL with 5 rounds")
        wl = lm.WeisfeilerLeman
        for name, kernel in (
            ("`Tanimoto(WL(5))`", lm.Tanimoto(wl(5))),
            ("`WL(1) + WL(3) + WL(5)`", wl(1) + wl(3) + wl(5)),
        ):
            time = ours(kernel, dataset("NCI1")[0])
            row(name, time, time / ours(wl(5), dataset("NCI1")[0]))
    if chosen("Scaling"):
        heading("Scaling", "Comparison", "First, s", "Second, s", "Ratio")
        one, two = (ours(lm.HigherOrderWL(), dataset("NCI1")[0], n_jobs) for n_jobs in (1, 2))
        row("δ-2-LWL on NCI1: one thread, two threads", one, two, one / two)
        large, small = (ours(lm.SampledWL(random_state=0), ladders(n)) for n in (10_000, 1000))
        row("Sampled δ-3-LWL on 3-regular graphs: 10,000 vertices, 1,000", large, small, large / small)
        many, few = (ours(lm.FiltrationKernel(lm.WeisfeilerLeman(h)), ladders(10_000)) for h in (11, 5))
        row("Filtration on those of 10,000: 12 colourings, 6", many, few, many / few)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:])
