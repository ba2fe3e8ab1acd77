"""What ``fit`` and ``evaluate`` learn from: the graphs, their targets, weights, groups and splits."""

from __future__ import annotations

import argparse
from typing import NamedTuple

import numpy as np

from lemango.cli.arguments import options_of
from lemango.data.examples import Examples, examples
from lemango.data.scaffolds import scaffolds
from lemango.data.targets import Task, encode_classes, guess_task, real_targets
from lemango.files.columns import read_cells, read_numbers
from lemango.files.loading import load_rows
from lemango.files.places import by_place
from lemango.files.table import Table

_PARTS = {
    "train": ("train", "training"),
    "valid": ("valid", "validation", "val", "dev"),
    "test": ("test", "testing"),
}


class Problem(NamedTuple):
    """The rows of a file that can be learnt from."""

    data: Examples
    task: Task
    targets: list[str]
    """The names of the targets' columns, as the file spells them."""
    parts: np.ndarray | None
    """From ``--split``: ``"train"``, ``"valid"`` or ``"test"`` for each graph, or else the name of its fold."""


def add_problem(parser: argparse.ArgumentParser) -> None:
    """Add the columns that say what to learn, and from which rows."""
    group = parser.add_argument_group("what to learn")
    add = group.add_argument
    add(
        "--target",
        action="append",
        default=[],
        metavar="COLUMN",
        help="the column to predict; may be repeated",
    )
    add("--task", choices=["classification", "regression"], help="by default, as the targets imply")
    add("--sample-weight", metavar="COLUMN", help="a column of weights")
    add("--split", metavar="COLUMN", help="a column that says train, valid or test, or names each row's fold")
    groups = group.add_mutually_exclusive_group().add_argument
    groups("--groups", metavar="COLUMN", help="a column of groups, each of which stays in one fold")
    groups("--scaffolds", action="store_true", help="keep molecules with one Murcko scaffold in one fold")


def _parts(table: Table, column: str) -> np.ndarray:
    usual = {spelling: part for part, spellings in _PARTS.items() for spelling in spellings}
    cells = read_cells(table, column)
    named = [cell.lower() in usual for cell in cells]
    if any(named) and not all(named):
        row = named.index(False)
        raise ValueError(f"{table.where(row)}: {column} is {cells[row]!r:.60}, not train, valid or test")
    return np.array([usual.get(cell.lower(), cell) for cell in cells])


def _summary(data: Examples, task: Task) -> str:
    tasks = f", {data.y.shape[1]} targets" if data.y.ndim == 2 else ""
    start = f"{task} of {len(data.y)} graphs{tasks}"
    if task == "regression":
        values = real_targets(data.y)
        return f"{start}, from {np.nanmin(values):.4g} to {np.nanmax(values):.4g}"
    classes, numbers = encode_classes(data.y, fractions=True)
    counts = np.bincount(numbers[numbers >= 0])
    shown = [f"{name!r} ({count})" for name, count in zip(classes.tolist()[:12], counts, strict=False)]
    return f"{start}, in {len(classes)} classes: {', '.join(shown)}{', ...' * (len(classes) > 12)}"


def read_problem(args: argparse.Namespace) -> Problem:
    """Read the data, and say which task and which classes it has."""
    options, columns = (
        options_of(args),
        [name for name in (args.sample_weight, args.groups, args.split) if name],
    )
    graphs, y, table, classes = load_rows(args.data, args.target, options, args.task, columns)
    if y is None:
        raise ValueError(f"{args.data} gives nothing to predict; name the column with --target")
    weights = read_numbers(table, args.sample_weight, options.decimal) if args.sample_weight else None
    groups = read_cells(table, args.groups) if args.groups else None
    with by_place(table.where):
        data = examples(graphs, y, weights, scaffolds(graphs) if args.scaffolds else groups, blanks=True)
    stated: Task | None = (
        "classification" if classes and y.ndim == 1 and 2 * len(np.unique(y)) <= len(y) else None
    )
    task = guess_task(data.y, args.task or stated)
    print(_summary(data, task), flush=True)
    names = [table.names[table.find(name)].strip() for name in args.target]
    return Problem(data, task, names, _parts(table, args.split)[data.rows] if args.split else None)
