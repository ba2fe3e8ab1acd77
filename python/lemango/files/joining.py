"""Columns for graphs from a second table, by name."""

from __future__ import annotations

import re
import warnings
from dataclasses import replace
from pathlib import PurePosixPath

from lemango.files.table import Table, simplified

_IDENTIFIER = re.compile(
    r"(.*[\W_])?(graph|file|mol|molecule|compound|[cs])?(id|identifier|name|title|key|path)|graph|file|mol|molecule|compound"
)


def _spellings(name: str) -> list[str]:
    """Return what a table may call a graph or its file: with less and less of its path, and of its endings."""
    parts = PurePosixPath(name).parts
    tails = ["/".join(parts[i:]) for i in range(len(parts))]
    return [name, *(tail.rsplit(".", cut)[0] for cut in range(3) for tail in tails)]


def _row_of(spellings: list[str], rows: dict[str, int]) -> int | None:
    return next((rows[spelling] for spelling in spellings if spelling in rows), None)


class SideTable:
    """A table with a row per graph, in any order, and a column that names it."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.key: int | None = None
        self.rows: dict[str, int] = {}
        self.claimed: dict[int, str] = {}

    def _cells(self, column: int) -> list[str]:
        return [cell.replace("\\", "/").removeprefix("./") for cell in self.table.cells(column)]

    def _fitting(self, known: set[str]) -> list[int]:
        """Return the columns that may name the graphs, starting with the one that names the most."""
        found = [[cell for cell in self._cells(j) if cell in known] for j in range(len(self.table.names))]
        hits = [len(set(cells)) for cells in found]
        fitting = [j for j in range(len(hits)) if hits[j] and 2 * hits[j] >= max(hits)]
        fitting.sort(key=lambda j: -hits[j])
        named = [j for j in fitting if _IDENTIFIER.fullmatch(simplified(self.table.names[j]))]
        return named or [j for j in fitting if hits[j] == len(found[j])] or fitting

    def _disagree(self, first: int, second: int, names: list[list[str]]) -> bool:
        """Return whether two columns give some graph different rows."""
        both = [{cell: row for row, cell in enumerate(self._cells(j)) if cell} for j in (first, second)]
        matches = ({_row_of(spellings, rows) for rows in both} - {None} for spellings in names)
        return any(len(rows) > 1 for rows in matches)

    def _choose_key(self, names: list[list[str]]) -> int:
        fitting = self._fitting({spelling for own in names for spelling in own if spelling})
        if not fitting:
            raise ValueError(
                f"{self.table.source} has no column that names the graphs, such as {names[0][0]!r}"
            )
        key, *others = fitting
        for other in others:
            if self._disagree(key, other, names):
                raise ValueError(
                    f"{self.table.source} may name the graphs in the column {self.table.names[key]!r} or in "
                    f"{self.table.names[other]!r}, which disagree; call the right one 'id', and the other one 'other'"
                )
        for row, name in enumerate(self._cells(key)):
            if name and self.table.rows[self.rows.setdefault(name, row)] != self.table.rows[row]:
                raise ValueError(f"{self.table.where(row)}: {name!r} has another row before this one")
        return key

    def extend(self, graphs: Table) -> Table:
        """Return a table of graphs with the other columns of this one; blank where it has no row."""
        own = next(
            (graphs.names.index(name) for name in ("file", "name", "title") if name in graphs.names), 0
        )
        names = [_spellings(name) if graphs.names[own] == "file" else [name] for name in graphs.cells(own)]
        if self.key is None:
            self.key = self._choose_key(names)
        added = [j for j in range(len(self.table.names)) if j != self.key]
        replaced = {simplified(self.table.names[j]) for j in added}
        graphs = graphs.only(
            [j for j, name in enumerate(graphs.names) if j == own or simplified(name) not in replaced]
        )
        rows = []
        for spellings, row in zip(names, graphs.rows, strict=True):
            match = _row_of(spellings, self.rows)
            if match is not None and self.claimed.setdefault(match, spellings[0]) != spellings[0]:
                raise ValueError(
                    f"{self.table.where(match)} may mean {self.claimed[match]!r} or {spellings[0]!r}; give the whole path"
                )
            rows.append(row + ["" if match is None else self.table.rows[match][j] for j in added])
        header = graphs.names + [self.table.names[j] for j in added]
        return replace(graphs, names=header, rows=rows, marks=graphs.marks | self.table.marks)

    def warn_of_unused_rows(self) -> None:
        """Count the rows that named no graph."""
        unused = [name for name, row in self.rows.items() if row not in self.claimed]
        if unused:
            warnings.warn(
                f"{len(unused)} rows of {self.table.source} name no graph, such as {unused[0]!r}",
                stacklevel=1,
            )
