"""``lemango search``, ``index`` and ``pick``."""

from __future__ import annotations

import argparse
import heapq
import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from lemango.cli.arguments import add_table_output, options_of
from lemango.cli.library import add_library, names_of, new_index, parsed_batches, row_of, saved_index
from lemango.cli.output import check_encoded, joined_header, write_rows
from lemango.core.params import count
from lemango.data.graphs import Graphs
from lemango.files.columns import is_blank, read_numbers
from lemango.files.formats import read_batches
from lemango.files.loading import for_model
from lemango.files.molecules import molecules_of
from lemango.files.options import Options
from lemango.files.places import by_place
from lemango.files.table import Batch, Table, stacked
from lemango.saving.persistence import save
from lemango.search import NearestGraphs


def add_index(parser: argparse.ArgumentParser) -> None:
    """Save a library with its columns, so that searching it need not read it again."""
    add_library(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, help="such as library.lemango")
    parser.set_defaults(run=_index)


def _index(args: argparse.Namespace) -> None:
    index = new_index(args)
    for column in index.columns_:
        for cell in column["name"], *column["cells"]:
            check_encoded(cell)
    save(index, args.output)
    print(f"{len(index.kernel_.graphs_)} graphs saved as {args.output}")


def add_pick(parser: argparse.ArgumentParser) -> None:
    """Write a diverse part of a library, picked by the MaxMin rule."""
    add_library(parser)
    add_table_output(parser)
    parser.add_argument("-n", "--number", type=int, required=True, help="how many to pick")
    parser.set_defaults(run=_pick)


def _pick(args: argparse.Namespace) -> None:
    number, index = count("--number", args.number), saved_index(args) or new_index(args)
    write_rows(args.output, [names_of(index), *(row_of(index, j) for j in index.pick_diverse(number))])


def add_search(parser: argparse.ArgumentParser) -> None:
    """Write the graphs of a library that are most like each query."""
    add_library(parser)
    add_table_output(parser)
    add = parser.add_argument
    queries = add(
        "queries", type=Path, metavar="QUERIES", help="a file of graphs; without one, the library's own"
    )
    queries.required = False  # with nargs="?", it could not follow an option
    add("--like", action="append", metavar="SMILES", help="a query in place of a file; may be repeated")
    add(
        "-n",
        "--neighbors",
        type=int,
        help="the most to find per query (default: 10, or with --threshold all)",
    )
    add("-t", "--threshold", type=float, help="the least similarity")
    add(
        "--query-smiles",
        metavar="COLUMN",
        help="the queries' column of molecules, if it is not as in the library",
    )
    add("--query-sheet", metavar="SHEET", help="the sheet of a workbook of queries")
    ends = parser.add_mutually_exclusive_group().add_argument
    ends("--highest", metavar="COLUMN", help="take only the --top queries with the highest numbers there")
    ends("--lowest", metavar="COLUMN", help="or with the lowest")
    add("--top", type=int, help="how many those are (default: 10)")
    parser.set_defaults(run=_search)


class _Queries(NamedTuple):
    table: Table
    graphs: Graphs | None
    """``None`` stands for the library's own."""


def _parsed(index: NearestGraphs, batches: Iterable[Batch], options: Options) -> Iterator[_Queries]:
    for batch, rows in parsed_batches(batches, options):
        table = batch.table.take(rows)
        with by_place(table.where):
            graphs = for_model(index, batch, rows, options)
        yield _Queries(table, graphs)


def _top(batches: Iterator[_Queries], args: argparse.Namespace) -> _Queries:
    """Return the queries with the best numbers, best first, holding no others. Blanks do not count."""
    column, sign = (args.lowest, 1) if args.highest is None else (args.highest, -1)
    best: list[tuple[float, Table, Graphs]] = []
    for table, graphs in batches:
        assert graphs is not None
        filled = [i for i, cell in enumerate(table.cells(table.find(column))) if not is_blank(cell)]
        values = sign * read_numbers(table.take(filled), column, options_of(args).decimal) if filled else []
        top = heapq.nsmallest(args.top or 10, zip(values, filled, strict=True))
        best += [(value, table.take([i]), graphs[i]) for value, i in top]
        best = heapq.nsmallest(args.top or 10, best, key=lambda entry: entry[0])
    if not best:
        raise ValueError(f"{args.queries} has no number in the column {column!r}")
    _, tables, singles = zip(*best, strict=True)
    return _Queries(stacked(tables), Graphs.concatenate(singles))


def _queries(index: NearestGraphs, args: argparse.Namespace, saved: bool) -> Iterator[_Queries]:
    options = options_of(args, index._full_reading())
    if args.like:
        places = [f"number {i + 1}" for i in range(len(args.like))]
        table = Table("--like", ["smiles"], [[text] for text in args.like], places)
        return _parsed(index, [molecules_of(table, replace(options, smiles=None))], options)
    if args.queries is None:
        rows = [row_of(index, j) for j in range(len(index.kernel_.graphs_))]
        places = [f"graph {j}" for j in range(len(rows))]
        return iter([_Queries(Table(str(args.data), names_of(index), rows, places), None)])
    if not saved:  # then these were meant for the library
        options = replace(options, table=None, vertices=None, sheet=None)
    options = replace(
        options, smiles=args.query_smiles or options.smiles, sheet=args.query_sheet or options.sheet
    )
    batches = _parsed(index, read_batches(args.queries, options, options.descriptors), options)
    return iter([_top(batches, args)]) if args.highest or args.lowest else batches


def _hits(index: NearestGraphs, batches: Iterator[_Queries], args: argparse.Namespace) -> Iterator[list[Any]]:
    most = index.n_neighbors if args.neighbors is None and args.threshold is None else args.neighbors
    for number, (table, graphs) in enumerate(batches):
        with by_place(table.where):
            found = index._search(graphs, most, args.threshold)
        if not number:
            own = [f"query_{name}" for name in table.names]
            yield joined_header([*own, "rank", "similarity"], names_of(index))
        for row, (lo, hi) in zip(table.rows, itertools.pairwise(found.indptr), strict=True):
            hits = zip(found.data[lo:hi].tolist(), found.indices[lo:hi].tolist(), strict=True)
            for rank, (similarity, j) in enumerate(hits, 1):
                yield [*row[: len(table.names)], rank, similarity, *row_of(index, j)]


def _search(args: argparse.Namespace) -> None:
    for name in "neighbors", "top":
        if getattr(args, name) is not None:
            count(f"--{name}", getattr(args, name))
    if not math.isfinite(args.threshold or 0):
        raise ValueError(f"--threshold must be a number such as 0.7, not {args.threshold}")
    ranked = args.highest or args.lowest
    if args.like and args.queries:
        raise ValueError("give either a file of queries or --like")
    if (ranked and not args.queries) or (args.top and not ranked):
        raise ValueError(
            "to take the --top queries, give a file of them, and a column with --highest or --lowest"
        )
    saved = saved_index(args)
    index = saved or new_index(args)
    write_rows(args.output, _hits(index, _queries(index, args, saved is not None), args))
