"""Runs the thesis's tables, cheapest cells first, and writes docs/reproduction.md.

Each cell runs on one thread in a process of its own and is kept in
build/reproduction, so the script can be stopped and started again. Delete that
folder after a change that alters results.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import multiprocessing
import resource
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from measure import DATA, dataset
from published import TABLES, Row, Table
from sklearn.base import clone, is_classifier
from sklearn.svm import SVC

import lemango as lm

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "build" / "reproduction"
PAGE = ROOT / "docs" / "reproduction.md"
GAPS = "## Gaps"
"""The page's text from this heading on is written by hand, and kept."""


@dataclass(frozen=True)
class Cell:
    """One experiment. Tables that ask for the same one share it."""

    kind: str
    data: str
    estimator: Any
    grid: dict[str, Any]

    @property
    def path(self) -> Path:
        """Where its result is kept."""
        params = sorted((k, repr(v)) for k, v in self.estimator.get_params().items() if k != "base")
        name = f"{self.kind}-{self.data}-{type(self.estimator).__name__}"
        text = repr((params, self.grid, type(getattr(self.estimator, "base", None)).__name__))
        return RESULTS / f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:10]}.json"

    def result(self) -> dict[str, Any] | None:
        """Return its result, if it has been run."""
        return json.loads(self.path.read_text("utf-8")) if self.path.exists() else None

    def work(self) -> float:
        """Return a rough number of seconds, by which cells are ordered."""
        n = dataset(self.data)[0].n_nodes.astype(float)
        if hasattr(self.estimator, "orders"):
            return (
                1e-5
                * (1 if self.estimator.head_only else 15)
                * (n ** min(2, max(self.estimator.orders))).sum()
            )
        tuples = (n ** (1 if hasattr(self.estimator, "n_samples") else getattr(self.estimator, "k", 1))).sum()
        return 1e-7 * tuples + (self.kind != "time") * (1 + 4 * bool(self.grid)) * 1e-6 * len(n) ** 2


@cache
def available(name: str, offline: bool) -> bool:
    """Return whether a dataset is at hand or can be fetched."""
    try:
        return (not offline or (DATA / "tu" / f"{name}.zip").exists()) and bool(dataset(name))
    except (OSError, ValueError) as error:
        print(f"{name} is left out: {error}", file=sys.stderr)
        return False


def cell_of(table: Table, row: Row, column: str) -> Cell:
    """Return the experiment behind a cell."""
    if table.kind == "errors":
        return Cell(table.kind, "QM9_5k", row.estimator, {})
    estimator = clone(row.estimator)
    if not is_classifier(estimator):
        innermost = getattr(estimator, "base", estimator).set_params(edge_labels=False)
        if table.degrees and column not in ("ENZYMES", "PROTEINS"):
            innermost.set_params(node_labels="degree")
        if column == "Synthie" and hasattr(estimator, "n_hashes"):
            estimator.set_params(n_hashes=100)
    return Cell("time" if table.kind == "time" else "accuracy", column, estimator, row.grid)


def training_accuracy(kernel: Any, X: lm.Graphs, y: Any, result: lm.Evaluation) -> float:
    """Return the first repetition's accuracy on its training folds."""
    matrix = cache(lambda n_iter: clone(kernel).set_params(n_iter=n_iter).fit_transform(X))
    scores = []
    for fold, params in enumerate(result.best_params[0]):
        train = result.folds[0] != fold
        K = matrix(params["n_iter"])[np.ix_(train, train)]
        scores.append(SVC(C=params["C"], kernel="precomputed").fit(K, y[train]).score(K, y[train]))
    return float(np.mean(scores))


def measure(cell: Cell, repeats: int) -> dict[str, Any]:
    """Run an experiment."""
    X, y = dataset(cell.data)
    estimator = clone(cell.estimator).set_params(n_jobs=1, progress=False)
    if isinstance(estimator, lm.GraphHopper | lm.GraphInvariant | lm.Propagation):
        lm.HashGraphKernel().diag(X[0])  # refuses a copy without the attributes, which these would go without
    began = time.process_time()
    if cell.kind == "time":
        estimator.fit_transform(X)
        facts: dict[str, Any] = {"peak": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024}
    elif cell.kind == "errors":
        X, test = X.with_edge_lengths(), np.random.default_rng(0).permutation(len(X)) < len(X) // 10
        estimator.set_params(validation_fraction=1 / 9, random_state=0).fit(X[~test], y[~test])
        facts = {"errors": abs(estimator.predict(X[test]) - y[test]).mean(axis=0).tolist()}
    else:
        n_repeats = (
            1
            if is_classifier(estimator)
            else max(1, min(repeats, int(repeats * 12 / (5 + len(X) / 50) ** 1.15)))
        )
        draws = (
            n_repeats if hasattr(estimator, "random_state") else 1
        )  # a random kernel is drawn anew each time
        is_kernel = isinstance(estimator, lm.kernels.Kernel)
        results = [
            lm.evaluate(
                estimator, X, y, cell.grid, n_repeats // draws, draw, single_matrix=is_kernel, progress=False
            )
            for draw in range(draws)
        ]
        facts = {"accuracy": np.mean([result.mean for result in results]), "repeats": n_repeats}
        if any(
            t.kind == "training" and cell_of(t, r, cell.data).path == cell.path
            for t in TABLES
            for r in t.rows
        ):
            facts["training"] = training_accuracy(estimator, X, y, results[0])
    return facts | {"seconds": time.process_time() - began}


def run(job: tuple[Cell, int]) -> str:
    """Run an experiment unless it has a result, and keep that."""
    cell, repeats = job
    if not cell.path.exists():
        try:
            facts = measure(cell, repeats)
        except (ValueError, MemoryError) as error:
            facts = {"refused": str(error)}
        cell.path.with_suffix(".part").write_text(json.dumps(facts), "utf-8")
        cell.path.with_suffix(".part").replace(cell.path)
    return f"{cell.path.stem}: {cell.result()}"


def ours(table: Table, row: Row, place: int) -> str:
    """Return our entry in a cell."""
    facts = cell_of(table, row, table.columns[place]).result()
    if facts is None or "refused" in facts:
        return "not run"
    if table.kind == "errors":
        return f"**{facts['errors'][place]:.3g}**" + (f" in {facts['seconds']:.0f} s" if place == 0 else "")
    if table.kind == "training":
        return f"**{100 * facts['training']:.1f}**"
    if table.kind == "time":
        return f"**{facts['seconds']:.3g}**" + (
            f", {facts['peak'] / 1e9:.1f} GB" if facts["peak"] > 1e9 else ""
        )
    return f"**{100 * facts['accuracy']:.1f}** ×{facts['repeats']} in {facts['seconds']:.0f} s"


def write_page() -> None:
    """Write the tables between the page's introduction and its explanations."""
    text = PAGE.read_text("utf-8")
    lines = [text[: text.index("\n## ")]]
    for table in TABLES:
        lines += [f"## {table.title}\n\n{table.protocol}\n", "| | " + " | ".join(table.columns) + " |"]
        lines.append("|---" * (len(table.columns) + 1) + "|")
        for row in table.rows:
            published = row.published.replace("<", "&lt;").split() or [""] * len(table.columns)
            if row.estimator is not None:
                published = [
                    f"{figure}<br>" * bool(figure) + ours(table, row, i) for i, figure in enumerate(published)
                ]
            lines.append(
                f"| {row.name}{' (quoted)' * (row.estimator is None)} | " + " | ".join(published) + " |"
            )
        lines.append("")
    PAGE.write_text("\n".join([*lines, text[text.index(GAPS) :]]), "utf-8")


def main() -> None:
    """Run what is missing, within the time given."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=180, help="stop after so long (default: 180)")
    parser.add_argument("--jobs", type=int, default=1, help="cells to run side by side")
    parser.add_argument(
        "--repeats", type=int, default=10, help="for the smallest datasets; larger ones get fewer"
    )
    parser.add_argument(
        "--only", nargs="*", default=[""], help="run cells whose file name contains one of these"
    )
    parser.add_argument("--offline", action="store_true", help="download nothing")
    args = parser.parse_args()
    RESULTS.mkdir(parents=True, exist_ok=True)
    wanted = (cell_of(t, r, c) for t in TABLES for r in t.rows if r.estimator is not None for c in t.columns)
    cells = {
        c.path: c for c in wanted if not c.path.exists() and any(word in c.path.name for word in args.only)
    }
    todo = sorted((c for c in cells.values() if available(c.data, args.offline)), key=Cell.work)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["lemango", "sklearn.svm"])
    deadline = time.monotonic() + 60 * args.minutes
    try:
        with context.Pool(args.jobs, maxtasksperchild=1) as pool:
            finished = pool.imap_unordered(run, [(cell, args.repeats) for cell in todo])
            for _ in todo:
                print(finished.next(max(0, deadline - time.monotonic())), flush=True)
    except multiprocessing.TimeoutError:
        print("Time is up; run again to go on.")
    finally:
        if any(RESULTS.glob("*.json")):
            write_page()


if __name__ == "__main__":
    main()
