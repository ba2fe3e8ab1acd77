"""Graphs and their targets from any file."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lemango.core.files import PathLike
from lemango.data.convert import after_steps
from lemango.data.examples import unparsed
from lemango.data.graphs import Graphs
from lemango.data.targets import Task
from lemango.estimator import GraphEstimator
from lemango.files.columns import is_blank, read_numbers, read_targets
from lemango.files.formats import read_batches
from lemango.files.options import Options
from lemango.files.table import Batch, Table, stacked


class Loaded(NamedTuple):
    """The graphs of a file that have a target, or all of them if none was asked for."""

    graphs: Graphs
    y: np.ndarray | None
    table: Table
    """A row per graph, with the columns that were asked for."""
    classes: bool
    """Whether the format says that the targets are classes."""


def check_parsed(batch: Batch, rows: Sequence[int], options: Options) -> None:
    """Refuse the first of these rows whose molecule could not be parsed, unless that is allowed."""
    failed = unparsed(batch.graphs)
    first = next((i for i in rows if failed[i]), None) if failed.any() and options.errors == "raise" else None
    if first is not None:
        given = None if batch.molecules is None else batch.molecules[first]
        what = f"the SMILES {given!r:.200}" if isinstance(given, str) else "the molecule"
        raise ValueError(
            f'{batch.table.where(first)}: {what} cannot be parsed. With --errors empty, or errors="empty" in Python, '
            "such rows are left out of training and get no prediction"
        )


def described(graphs: Graphs, table: Table, options: Options) -> Graphs:
    """Return the graphs with the columns that ``options`` names as their descriptors."""
    if not options.descriptors or graphs.descriptors is not None or not len(graphs):
        return graphs
    return graphs.with_descriptors(
        {name: read_numbers(table, name, options.decimal) for name in options.descriptors}
    )


def for_model(model: GraphEstimator, batch: Batch, rows: list[int], options: Options) -> Graphs:
    """Return some rows of a batch as a fitted model takes them."""
    reading = model._full_reading()
    if batch.molecules is not None and "molecules" not in reading and options.invariants is None:
        graphs = model._new_graphs([batch.molecules[i] for i in rows])  # it has to work out how
    else:
        graphs = after_steps(batch.graphs if len(rows) == len(batch.graphs) else batch.graphs[rows], reading)
    return described(graphs, batch.table.take(rows), options)


def load_rows(
    path: PathLike,
    targets: Sequence[str],
    options: Options,
    task: Task | None = None,
    columns: Sequence[str] = (),
) -> Loaded:
    """Read a whole file, and warn of the rows that have none of the ``targets``. Keep further ``columns`` as text."""
    wanted = [*targets, *columns, *options.descriptors]
    parts, tables, total, blanks = [], [], 0, set[str]()
    for batch in read_batches(path, options, wanted):
        table = batch.table
        target_cells = [table.cells(table.find(name)) for name in targets]
        rows = [
            i for i in range(len(table.rows)) if not targets or not all(is_blank(c[i]) for c in target_cells)
        ]
        # A broken record of an SDF may have lost its target too.
        broken = [i for i, molecule in enumerate(batch.molecules or ()) if molecule is None]
        check_parsed(batch, sorted(rows + broken), options)
        blanks.update(
            cells[i] for i in set(range(len(table.rows))).difference(rows) for cells in target_cells
        )
        parts.append(batch.graphs if len(rows) == len(table.rows) else batch.graphs[rows])
        tables.append(table.only(sorted(set(map(table.find, wanted)))).take(rows))
        total += len(table.rows)
    graphs, table = parts[0] if len(parts) == 1 else Graphs.concatenate(parts), stacked(tables)
    graphs = described(graphs, table, options)
    if not targets:
        return Loaded(graphs, batch.y, table, batch.classes)
    names = " or ".join(map(repr, targets))
    if not len(graphs):
        raise ValueError(f"{table.source} has no row with a value for {names}")
    y = read_targets(table, targets, options.decimal, task)
    if len(graphs) < total:
        message = f"{total - len(graphs)} of {total} rows have no value for {names}, and are left out"
        spelled = " and ".join(map(repr, sorted(blanks - {""})))
        if spelled:
            message += f". No value is also what {spelled} stands for; if that is a class, rename it"
        warnings.warn(message, stacklevel=3)
    return Loaded(graphs, y, table, False)


def load_data(
    path: PathLike, target: str | Sequence[str] | None = None, *, task: Task | None = None, **options: Any
) -> tuple[Graphs, Any]:
    """Read graphs and their targets from any file or folder that the command reads.

    Rows without a target are left out, with a warning that counts them. Among several targets, a blank is NaN.

    Parameters
    ----------
    path
        A table of SMILES or of edges (CSV, TSV, Excel, Parquet), an SDF or ``.smi`` file, a folder or zip of
        GraphML, GML, GEXF or DOT files, a TU dataset, graph6, DGCNN's or gSpan's text, or saved ``Graphs``.
    target
        The column or columns to predict. Without it, ``y`` is the targets of a format that has a place
        for them, and otherwise ``None``.
    task
        With ``"classification"``, text that looks like measurements is taken as classes.
    smiles
        The column of molecules. By default it is the one that is called ``smiles``, or has that in its name.
    errors, invariants, hydrogens, coordinates
        As in ``Graphs.from_rdkit``.
    label, attributes, edge_label, edge_attributes, weight
        The keys or columns with these data, as in ``Graphs.from_frames``.
    directed
        Whether the rows of a table of edges, a TU dataset or a text format are arcs.
    descriptors
        Columns of numbers for ``Graphs.with_descriptors``.
    table
        A second table with columns for the graphs, and one that names each graph or its file.
        By default it is the one table in a folder or zip of graphs.
    vertices
        The table of vertices for a table of edges. By default it is ``vertices.csv`` or ``nodes.csv`` beside ``edges.csv``.
    sheet, decimal, encoding
        A workbook's sheet, the decimal mark where the numbers leave it open, and the encoding if it is not UTF-8.
    n_jobs
        As in ``Graphs.from_smiles``.

    Returns
    -------
    X : Graphs
    y : ndarray or None
    """
    targets = [target] if isinstance(target, str) else list(target or [])
    if isinstance(options.get("descriptors"), str):
        options["descriptors"] = [options["descriptors"]]
    return load_rows(path, targets, Options(**options), task)[:2]
