"""The library of ``lemango search``, ``index`` and ``pick``: a file of graphs, or a saved index."""

from __future__ import annotations

import argparse
import warnings
from collections.abc import Iterable, Iterator

import numpy as np

from lemango.cli.arguments import add_data, add_kernel, kernel_of, options_of
from lemango.data.examples import unparsed
from lemango.data.graphs import Graphs
from lemango.files.formats import FORMATS, is_saved, read_batches
from lemango.files.loading import check_parsed, described
from lemango.files.options import Options
from lemango.files.places import by_place
from lemango.files.table import Batch
from lemango.saving.persistence import load
from lemango.search import NearestGraphs


def add_library(parser: argparse.ArgumentParser) -> None:
    """Add the library, how to read it, and its kernel."""
    add_data(parser, "LIBRARY", f"a file from lemango index; {FORMATS}")
    add_kernel(parser)


def parsed_batches(batches: Iterable[Batch], options: Options) -> Iterator[tuple[Batch, list[int]]]:
    """Yield a file's batches, each with the rows that have a graph, and count the others aloud."""
    total = n_failed = 0
    for batch in batches:
        check_parsed(batch, range(len(batch.graphs)), options)
        rows = np.flatnonzero(~unparsed(batch.graphs)).tolist()
        total, n_failed = total + len(batch.graphs), n_failed + len(batch.graphs) - len(rows)
        yield batch, rows
    if n_failed:
        warnings.warn(
            f"{n_failed} of {total} molecules in {batch.table.source} could not be parsed, and are left out",
            stacklevel=1,
        )


def saved_index(args: argparse.Namespace) -> NearestGraphs | None:
    """Return the library if it is a saved index."""
    index = load(args.data) if is_saved(args.data.expanduser()) else None
    if not isinstance(index, NearestGraphs):
        return None
    if not hasattr(index, "kernel_"):
        raise ValueError(f"{args.data} holds a NearestGraphs that is not fitted")
    if args.kernel or args.param:
        raise ValueError(f"{args.data} has its kernel already; give --kernel and --param to lemango index")
    index.kernel_.set_params(n_jobs=args.jobs)
    numbers = map(str, range(len(index.kernel_.graphs_)))
    index.columns_ = index.columns_ or [{"name": "graph", "cells": list(numbers)}]
    return index


def new_index(args: argparse.Namespace) -> NearestGraphs:
    """Read and index the library, and keep its columns."""
    index = NearestGraphs(kernel_of(args, "Tanimoto(WeisfeilerLeman(n_iter=2))"))
    options, parts, places, columns = options_of(args), [], [], list[list[str]]()
    for batch, rows in parsed_batches(read_batches(args.data, options, options.descriptors), options):
        table = batch.table.take(rows)
        parts.append(described(batch.graphs[rows], table, options))
        places += table.places
        columns = columns or [[] for _ in table.names]
        for j, cells in enumerate(columns):
            cells.extend(row[j] for row in table.rows)
    graphs = Graphs.concatenate(parts)
    del parts
    with by_place(lambda i: f"{table.source}, {places[i]}"):
        index.fit(graphs)
    index.columns_ = [
        {"name": name, "cells": cells} for name, cells in zip(table.names, columns, strict=True)
    ]
    return index


def names_of(index: NearestGraphs) -> list[str]:
    """Return the names of the library's columns."""
    return [column["name"] for column in index.columns_]


def row_of(index: NearestGraphs, graph: int) -> list[str]:
    """Return the cells of one of the library's graphs."""
    return [column["cells"][graph] for column in index.columns_]
