"""Runs the thesis's tables, cheapest cells first, and writes docs/reproduction.md.

Each cell runs on one thread in a process of its own, and its result is kept in
reproduction.json. So the script can be stopped and started again, and only runs
what is missing. After a change that alters results, select those cells with --only
and add --again.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import re
import sys
import time
from functools import cache
from pathlib import Path

from experiments import Budget, Cell, Facts, cell_of, measure
from measure import DATA, dataset
from published import TABLES, WITHOUT_DATA, Row, Table

RESULTS = Path(__file__).with_name("reproduction.json")
PAGE = Path(__file__).parents[2] / "docs" / "reproduction.md"
GAPS = "## Gaps"
"""The page's text from this heading on is written by hand, and kept."""


@cache
def available(name: str, offline: bool) -> bool:
    """Return whether a dataset is at hand or can be fetched."""
    try:
        return (not offline or (DATA / "tu" / f"{name}.zip").exists()) and bool(dataset(name))
    except (OSError, ValueError) as error:
        print(f"{name} is left out: {error}", file=sys.stderr)
        return False


def run(job: tuple[Cell, Budget]) -> tuple[str, Facts]:
    """Run an experiment, and return its name and result."""
    cell, budget = job
    try:
        return cell.name, measure(cell, budget)
    except MemoryError as error:
        return cell.name, {"refused": str(error)}


def write_results(results: dict[str, Facts]) -> None:
    """Write a line per cell, all or nothing."""
    lines = [f"{json.dumps(name)}: {json.dumps(results[name])}" for name in sorted(results)]
    RESULTS.with_suffix(".part").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    RESULTS.with_suffix(".part").replace(RESULTS)


def ours(kind: str, facts: Facts | None, place: int) -> str:
    """Return our entry in a cell."""
    if facts is None:
        return "not run"
    if "refused" in facts:
        return "too large"
    if kind == "errors":
        return f"**{facts['errors'][place]:.3g}**"
    if kind == "training":
        return f"**{100 * facts['training']:.1f}**"
    if kind == "time":
        memory = f", {facts['peak'] / 1e9:.1f} GB" if facts.get("peak", 0) >= 1e9 else ""
        return f"**{facts['seconds']:.3g}**{memory}"
    extent = f"on {facts['folds']} folds" if "folds" in facts else f"×{facts['repeats']}"
    return f"**{100 * facts['accuracy']:.1f}** {extent}"


def row_name(table: Table, row: Row, results: dict[str, Facts]) -> str:
    """Return a row's first cell, which for QM9 says what our network saw and took."""
    facts = results.get(cell_of(table, row, table.columns[0]).name, {})
    if "errors" not in facts:
        return row.name
    edges = f"within {row.cutoff} Å" if row.cutoff else "bonds"
    return f"{row.name}<br>{edges}; {facts['epochs']} epochs in {facts['seconds'] / 60:.1f} min"


def write_page(results: dict[str, Facts]) -> None:
    """Write the tables between the page's introduction and its explanations."""
    text = PAGE.read_text("utf-8")
    lines = [text[: text.index("\n## ")]]
    for table in TABLES:
        columns = {place: name for place, name in enumerate(table.columns) if name not in WITHOUT_DATA}
        lines += [f"## {table.title}\n\n{table.protocol}\n", "| | " + " | ".join(columns.values()) + " |"]
        lines.append("|---" * (len(columns) + 1) + "|")
        for row in table.rows:
            published, cells = row.published.replace("<", "&lt;").split(), [row_name(table, row, results)]
            for place, column in columns.items():
                entry = ours(table.kind, results.get(cell_of(table, row, column).name), place)
                cells.append(f"{published[place]}<br>{entry}" if published else entry)
            lines.append("| " + " | ".join(cells) + " |")
        lines.append("")
    PAGE.write_text("\n".join([*lines, text[text.index(GAPS) :]]), "utf-8")


def arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=180, help="stop after so long (default: 180)")
    parser.add_argument("--jobs", type=int, default=1, help="cells to run side by side")
    parser.add_argument(
        "--repeats", type=int, default=10, help="for the smallest datasets; larger ones get fewer"
    )
    parser.add_argument("--folds", type=int, default=10, help="of a model's ten folds, how many to run")
    parser.add_argument("--epochs", type=int, default=200, help="the most for a network on QM9")
    parser.add_argument("--only", default="", help="run the cells whose names match this regular expression")
    parser.add_argument("--again", action="store_true", help="also run those that have a result")
    parser.add_argument("--offline", action="store_true", help="download nothing")
    return parser.parse_args()


def main() -> None:
    """Run what is missing, within the time given."""
    args, results = arguments(), json.loads(RESULTS.read_text("utf-8"))
    every = (cell_of(t, r, c) for t in TABLES for r in t.rows for c in t.columns if c not in WITHOUT_DATA)
    cells = {
        c.name: c for c in every if (args.again or c.name not in results) and re.search(args.only, c.name)
    }
    todo = sorted((c for c in cells.values() if available(c.data, args.offline)), key=Cell.work)
    budget = Budget(args.repeats, args.folds, args.epochs)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["lemango", "sklearn.svm"])
    deadline = time.monotonic() + 60 * args.minutes
    try:
        with context.Pool(args.jobs, maxtasksperchild=1) as pool:
            finished = pool.imap_unordered(run, [(cell, budget) for cell in todo])
            for _ in todo:
                name, facts = finished.next(max(0, deadline - time.monotonic()))
                results[name] = facts
                write_results(results)
                print(name, facts, flush=True)
    except multiprocessing.TimeoutError:
        print("Time is up; run again to go on.")
    finally:
        write_page(results)


if __name__ == "__main__":
    main()
