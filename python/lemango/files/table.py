"""Rows of text under a header, whatever file they came from."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from lemango.data.graphs import Graphs

BATCH_ROWS = 25_000
"""Enough SMILES for several processes."""
_BATCH_CELLS = 1_000_000

Score = Callable[[list[str]], int]
"""How surely some cells are the header that is sought; 0 if they are not."""


def simplified(name: str) -> str:
    """Return a column's name without what people vary."""
    return " ".join(name.casefold().split())


class Typed(str):
    """The text of a cell that its file holds as a number, a date or a truth value. No decimal mark applies to it."""

    value: Any = None
    """What a workbook held, to be written to another one in its ``number_format``."""
    number_format = "General"


def as_cell(value: Any) -> str:
    """Return the text of a value from a file that has types."""
    if isinstance(value, float):
        return Typed(value) if value == value else ""
    return "" if value is None else str(value)


@dataclass(frozen=True)
class Table:
    """Cells as they were typed. Every row has at least a cell per name."""

    source: str
    names: list[str]
    rows: list[list[str]]
    places: list[str]
    """Where each row is in the source, such as ``"line 7"``."""
    separator: str = ""
    """That of a text file's cells."""
    marks: dict[str, Callable[[], set[str]]] = field(default_factory=dict)
    """By a column's simplified name, a function that gives the decimal marks that its whole file suggests."""

    def where(self, row: int) -> str:
        """Name a row for a message."""
        return f"{self.source}, {self.places[row]}"

    def find(self, name: str) -> int:
        """Return the number of the column with this name; failing that, with it in another case."""
        found = [i for i, own in enumerate(self.names) if own.strip() == name]
        found = found or [i for i, own in enumerate(self.names) if simplified(own) == simplified(name)]
        if len(found) != 1:
            raise ValueError(
                f"{self.source} has {len(found) or 'no'} columns named {name!r}; its columns are {self.names!r:.500}"
            )
        return found[0]

    def cells(self, column: int) -> list[str]:
        """Return a column without the white space around its cells."""
        return [row[column].strip() for row in self.rows]

    def take(self, rows: Iterable[int]) -> Table:
        """Return some rows."""
        rows = list(rows)
        return replace(self, rows=[self.rows[i] for i in rows], places=[self.places[i] for i in rows])

    def only(self, columns: Sequence[int]) -> Table:
        """Return some columns."""
        rows = [[row[j] for j in columns] for row in self.rows]
        return replace(self, names=[self.names[j] for j in columns], rows=rows)


def stacked(tables: Sequence[Table]) -> Table:
    """Return the rows of one or more tables with the same header."""
    rows = [row for table in tables for row in table.rows]
    return replace(tables[0], rows=rows, places=[place for table in tables for place in table.places])


def batch_rows(names: list[str]) -> int:
    """Return how many rows with these columns are held at a time."""
    return min(BATCH_ROWS, 1 + _BATCH_CELLS // max(1, len(names)))


def in_batches(
    source: str, names: list[str], rows: Iterable[tuple[str, list[str]]], separator: str = ""
) -> Iterator[Table]:
    """Yield rows, each with its place, some thousands at a time.

    Empty rows are skipped, as are repeats of the header and PubChem's descriptions of the columns.
    """

    def is_data(cells: list[str]) -> bool:
        described = names[0] == "PUBCHEM_RESULT_TAG" and cells[0].startswith("RESULT_")
        return any(map(str.strip, cells)) and cells != names and not described

    padded = ((place, cells + [""] * (len(names) - len(cells))) for place, cells in rows)
    data, empty = ((place, cells) for place, cells in padded if is_data(cells)), True
    while batch := list(itertools.islice(data, batch_rows(names))):
        empty = False
        yield Table(source, names, [cells for _, cells in batch], [place for place, _ in batch], separator)
    if empty:
        raise ValueError(f"{source} has no rows of data")


def numbered(source: str, n_graphs: int) -> Table:
    """Return the table of graphs that have nothing but their numbers."""
    return Table(
        source, ["graph"], [[str(i)] for i in range(n_graphs)], [f"graph {i}" for i in range(n_graphs)]
    )


class Batch(NamedTuple):
    """Some of a file's graphs, with a row for each."""

    graphs: Graphs
    table: Table
    y: np.ndarray | None = None
    """The targets of a format that has a place for them."""
    classes: bool = False
    """Whether the format says that they are classes."""
    molecules: list[object] | None = None
    """The SMILES or RDKit molecules that the graphs were made from."""
