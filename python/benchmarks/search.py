"""Similarity search beside FPSim2 and RDKit: ``python python/benchmarks/search.py [peers] [scale]``.

Times are CPU time on one thread, with both sides' molecules parsed beforehand. FPSim2's queries are
fingerprints already, while ours are still counted within the time.
"""

from __future__ import annotations

import csv
import gzip
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from measure import DATA, heading, row

import lemango as lm


def smiles(name: str, column: str) -> list[str]:
    """Return a column of a table of the test data."""
    with gzip.open(DATA / "molecules" / name, "rt") as file:
        return [record[column] for record in csv.DictReader(file)]


def cpu(work: Callable[[], object], runs: int = 3) -> float:
    """Return the least CPU time of some runs."""
    times = []
    for _ in range(runs):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def nearest(X: lm.Graphs) -> lm.NearestGraphs:
    """Return the default index, on one thread."""
    return lm.NearestGraphs().set_params(kernel__n_jobs=1).fit(X)


def fpsim2(library: list[str]) -> Any:
    """Return FPSim2's engine over Morgan fingerprints of radius 2 and 2,048 bits, in memory."""
    from FPSim2 import FPSim2Engine
    from FPSim2.io import create_db_file

    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "library.h5"))
        numbered = [[text, i] for i, text in enumerate(library)]
        create_db_file(numbered, path, "smiles", "Morgan", {"radius": 2, "fpSize": 2048})
        return FPSim2Engine(path)


def peers(library: list[str], X: lm.Graphs, queries: list[str]) -> None:
    """Search HIV for the molecules of BACE, and pick a diverse part of it."""
    from rdkit import Chem
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator
    from rdkit.SimDivFilters import MaxMinPicker

    morgan = GetMorganGenerator(radius=2, fpSize=2048).GetFingerprint
    ours, theirs = nearest(X), fpsim2(library)
    Y, prints = lm.Graphs.from_smiles(queries), [morgan(Chem.MolFromSmiles(text)) for text in queries]
    # Its methods would first turn each fingerprint into words, which belongs to preparing.
    words = {id(one): theirs.load_query(one) for one in prints}
    theirs.load_query = lambda one, **_: words[id(one)]
    singles = list(Y)

    def top_k() -> object:
        return [theirs.top_k(one, 10, 0.0, n_workers=1) for one in prints]

    def above() -> object:
        return [theirs.similarity(one, 0.7, n_workers=1) for one in prints]

    heading(f"{len(Y)} queries, {len(X)} molecules", "µs per query", "lemango", "FPSim2", "Ratio")
    ten_nearest = cpu(top_k, 2)
    for name, own, peer in (
        ("Ten nearest", cpu(lambda: ours.kneighbors(Y)), ten_nearest),
        ("Ten nearest, a call per query", cpu(lambda: list(map(ours.kneighbors, singles))), ten_nearest),
        ("All from 0.7", cpu(lambda: ours.within(Y, 0.7)), cpu(above, 2)),
    ):
        row(name, round(1e6 * own / len(Y)), round(1e6 * peer / len(Y)), peer / own)

    pool = [morgan(Chem.MolFromSmiles(text)) for text in library]
    heading("MaxMin", "Seconds", "lemango", "RDKit", "Ratio")
    own = cpu(lambda: ours.pick_diverse(1000))
    peer = cpu(lambda: MaxMinPicker().LazyBitVectorPick(pool, len(pool), 1000, [0]), 1)
    row("1,000 picks", own, peer, peer / own)


def mutated(X: lm.Graphs, random: np.random.Generator) -> lm.Graphs:
    """Return the molecules with one atom in ten given the label of another of its degree."""
    degrees = np.bincount(X.edges.ravel(), minlength=X.n_nodes.sum())
    codes = X._nodes.columns["labels"].copy()
    for degree in np.unique(degrees):
        chosen = np.flatnonzero((degrees == degree) & (random.random(len(codes)) < 0.1))
        codes[chosen] = random.permutation(codes[chosen])
    return lm.Graphs(X._nodes.replace(labels=codes), *X._packed[1:])


def grown(X: lm.Graphs, copies: int, Y: lm.Graphs) -> None:
    """Print a row for a library of the molecules and some changed copies."""
    random = np.random.default_rng(0)
    library = lm.Graphs.concatenate([X, *(mutated(X, random) for _ in range(copies - 1))])
    began = time.process_time()
    index = nearest(library)
    built = time.process_time() - began
    times = cpu(lambda: index.kneighbors(Y), 2), cpu(lambda: index.within(Y, 0.7), 2)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    row(len(library), built, *(round(1e6 * seconds / len(Y)) for seconds in times), peak / 1e9)


def scale(X: lm.Graphs, queries: list[str]) -> None:
    """Grow the library to a million molecules."""
    heading(
        "Growth", "Molecules", "Index, s", "Ten nearest, µs", "All from 0.7, µs", "Peak of the process, GB"
    )
    for copies in 1, 5, 25:
        grown(X, copies, lm.Graphs.from_smiles(queries))


def main() -> None:
    """Run the parts that the command line names, or both."""
    parts, texts = sys.argv[1:] or ["scale", "peers"], smiles("HIV.csv.gz", "smiles")
    X, queries = lm.Graphs.from_smiles(texts, errors="empty"), smiles("bace.csv.gz", "mol")
    parsed = np.flatnonzero(X.n_nodes)
    if "scale" in parts:
        scale(X[parsed], queries)
    if "peers" in parts:
        peers([texts[i] for i in parsed], X[parsed], queries)


if __name__ == "__main__":
    main()
