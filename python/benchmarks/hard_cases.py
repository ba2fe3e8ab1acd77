"""Inputs on which a plain algorithm is slow, each beside its yardstick. Times are CPU seconds on one thread.

python python/benchmarks/hard_cases.py [CASE ...] [--share 0.1] [--earlier PYTHON]
"""

from __future__ import annotations

import argparse
import signal
import subprocess
import sys
import tempfile
import threading
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from measure import DATA, dataset, heading, row, seconds

import lemango as lm

#: What is timed, its seconds, and the yardstick with its seconds.
Result = tuple[str, float, str, float]


def cpu(work: Callable[..., object], *arguments: Any, runs: int = 5) -> float:
    """Return the least CPU time of a call."""
    return seconds(partial(work, *arguments), runs, 1, time.process_time)


def part(name: str, share: float) -> tuple[lm.Graphs, Any]:
    """Return a share of a dataset, evenly spread."""
    X, y = dataset(name)
    return X[:: round(1 / share)], y[:: round(1 / share)]


def star(leaves: int) -> lm.Graphs:
    """Return one star, with its hub last."""
    return lm.Graphs.from_edges([(leaf, leaves) for leaf in range(leaves)], [leaves + 1])


def path(n: int) -> lm.Graphs:
    """Return one path."""
    return lm.Graphs.from_edges([(v, v + 1) for v in range(n - 1)], [n])


def interrupts(share: float) -> Iterator[Result]:
    """Seconds on the clock from Ctrl-C to the exception."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it as ignored
    n = 2000
    clique = lm.Graphs.from_edges(np.transpose(np.triu_indices(n, 1)), [n])
    for kernel in (
        lm.Graphlet(),
        lm.FiltrationKernel(weights="triangles"),
        lm.FiltrationKernel(weights="walks"),
        lm.ShortestPath(),
        lm.SampledWL(),
    ):
        timer, began = threading.Timer(1, signal.raise_signal, [signal.SIGINT]), time.perf_counter()
        try:
            timer.start()
            while True:
                kernel.fit_transform(clique)
        except KeyboardInterrupt:
            yield f"Ctrl-C in {kernel} on a 2,000-clique", time.perf_counter() - began - 1, "a second", 1.0


def graphlets(share: float) -> Iterator[Result]:
    """Subgraphs of four vertices around hubs."""
    from grakel import WeisfeilerLehman

    count = lm.Graphlet(4, n_jobs=1).fit_transform
    yield "Graphlet(4), star of 40,000", cpu(count, star(40_000)), "of 4,000", cpu(count, star(4000))
    X, _ = part("REDDIT-BINARY", share)
    theirs = [[{v: list(g[v]) for v in g}, dict.fromkeys(g, 0)] for g in X.to_networkx()]
    peer = cpu(WeisfeilerLehman(n_iter=3).fit_transform, theirs, runs=1)
    yield "Graphlet(4), REDDIT-BINARY", cpu(count, X), "GraKeL's WL", peer


def explanations(share: float) -> Iterator[Result]:
    """Explaining one graph, the first time and again."""
    for name, kernel in [
        ("REDDIT-BINARY", lm.Graphlet(n_jobs=1)),
        ("Cuneiform", lm.HashGraphKernel(random_state=0, n_jobs=1)),
        ("ENZYMES", lm.HigherOrderWL(n_jobs=1)),
    ]:
        X, _ = dataset(name)
        largest = X[[X.n_nodes.argmax()]]
        model = lm.KernelSVC(kernel, Cs=[1]).fit(*part(name, share))
        title, first = f"{type(kernel).__name__}, {name}'s largest", cpu(lm.explain, model, largest, runs=1)
        yield f"first explain, {title}", first, "fit", cpu(model.fit, *part(name, share), runs=1)
        yield f"explain, {title}", cpu(lm.explain, model, largest), "predict", cpu(model.predict, largest)


def beside_earlier(X: lm.Graphs, setup: str, work: str, calls: int = 1) -> tuple[float, str, float]:
    """Time a statement on ``X`` in this version, and in that of ``--earlier`` if given."""
    program = (
        f"import sys, time, timeit; from lemango import *; X = load_tu(sys.argv[1])[0]; {setup}\n"
        f"times = timeit.repeat({work!r}, timer=time.process_time, repeat={calls}, number={calls}, globals=globals())\n"
        f"print(min(times) / {calls})"
    )
    with tempfile.TemporaryDirectory() as folder:
        lm.save_tu(X, np.zeros(len(X), int), Path(folder, "X"))
        command = ["-c", program, str(Path(folder, "X"))]
        ours = float(subprocess.check_output([sys.executable, *command]))
        if not OPTIONS.earlier:
            return ours, "no earlier version", np.nan
        return ours, "the earlier version", float(subprocess.check_output([OPTIONS.earlier, "-I", *command]))


def single(share: float) -> Iterator[Result]:
    """What a call on one graph costs."""
    X = dataset("NCI1")[0][:5]
    kernel = "x = X[:1]; k = WeisfeilerLeman(n_jobs=1).fit(X)"
    ridge = f"{kernel}; ridge = KernelRidge(k, alphas=[1]).fit(X, range(5))"
    yield "transform, one graph of NCI1", *beside_earlier(X, kernel, "k.transform(x)", 50)
    yield "KernelRidge.predict, one graph of NCI1", *beside_earlier(X, ridge, "ridge.predict(x)", 50)


def paths(share: float) -> Iterator[Result]:
    """Shortest paths in large graphs and in long molecules."""
    sizes = np.random.default_rng(0).integers(500, 5000, round(100 * share))
    sparse = [nx.barabasi_albert_graph(int(n), 2, seed=int(n)) for n in sizes]
    calls = [nx.DiGraph(list(g.edges)) for g in sparse]
    peptides = pd.read_csv(DATA / "benchmarks" / "peptides-func.csv.gz").smiles[:: round(4 / share)]
    molecules = lm.Graphs.from_smiles(list(peptides))
    for name, X, kernel in [
        ("sparse graphs of up to 5,000", lm.Graphs.from_networkx(sparse), "ShortestPath()"),
        ("the same, directed", lm.Graphs.from_networkx(calls), "ShortestPath()"),
        ("a quarter of the peptides", molecules, "OptimalAssignment(ShortestPath())"),
    ]:
        yield (
            f"{kernel}, {name}",
            *beside_earlier(X, f"k = {kernel}.set_params(n_jobs=1)", "k.fit_transform(X)"),
        )


def sampling(share: float) -> Iterator[Result]:
    """Sampling where the graphs are dense."""
    sampled, exact = lm.SampledWL(random_state=0, n_jobs=1), lm.HigherOrderWL(3, n_jobs=1)
    clique = lm.Graphs.from_edges(np.transpose(np.triu_indices(63, 1)), [63])
    for name, X in [("IMDB-BINARY", part("IMDB-BINARY", share)[0]), ("a 63-clique", clique)]:
        yield f"SampledWL(), {name}", cpu(sampled.fit_transform, X), "exact", cpu(exact.fit_transform, X)


def writing(share: float) -> Iterator[Result]:
    """Saving a large dataset."""
    X, y = dataset("NCI1")
    rows = np.arange(round(33_500 * share)) % len(X)  # a million vertices
    X, y = X[rows], y[rows]
    with tempfile.TemporaryDirectory() as folder:
        for place in Path(folder, "X"), Path(folder, "X.zip"):
            yield f"save_tu to {place.name}", cpu(lm.save_tu, X, y, place), "load_tu", cpu(lm.load_tu, place)
        tracemalloc.start()
        lm.save_tu(X, y, Path(folder, "X"))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        size = sum(file.stat().st_size for file in Path(folder, "X").iterdir())
        yield "save_tu, MB that Python holds", peak / 1e6, "MB written", size / 1e6


def growth(share: float) -> Iterator[Result]:
    """Long paths and large hubs, at two sizes."""

    def locate(X: lm.Graphs) -> Callable[[], object]:
        features = lm.FeatureMap(lm.OptimalAssignment(n_jobs=1)).fit(X)
        return partial(features.locate, features.n_features_out_ - 1, X)

    walks = lm.FiltrationKernel(weights="walks", n_jobs=1).fit_transform
    yield "wl_hash, path of 30,000", cpu(lm.wl_hash, path(30_000)), "of 3,000", cpu(lm.wl_hash, path(3000))
    yield "locate, path of 8,000", cpu(locate(path(8000))), "of 2,000", cpu(locate(path(2000)))
    yield "walk weights, star of 12,000", cpu(walks, star(12_000)), "of 3,000", cpu(walks, star(3000))


CASES = {
    f.__name__: f for f in (interrupts, graphlets, explanations, single, paths, sampling, writing, growth)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=", ".join(CASES))
    parser.add_argument("--share", type=float, default=1, help="the part of each dataset to take")
    parser.add_argument("--earlier", help="a Python with an earlier lemango, as a yardstick")
    OPTIONS = parser.parse_args()
    heading("Hard cases", "Case", "Seconds", "Yardstick", "Its seconds", "Ratio")
    for case in OPTIONS.cases or CASES:
        for title, ours, yardstick, theirs in CASES[case](OPTIONS.share):
            row(title, ours, yardstick, theirs, ours / theirs)
