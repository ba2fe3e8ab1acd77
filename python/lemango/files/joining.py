"""Columns for graphs from a second table, by name."""

from __future__ import annotations

import warnings
from dataclasses import replace
from pathlib import PurePosixPath

from lemango.files.table import Table, simplified


def _spellings(name: str) -> list[str]:
    """Return what a table may call a graph or its file: with less and less of its path, and of its endings."""
    parts = PurePosixPath(name).parts
    tails = ["/".join(parts[i:]) for i in range(len(parts))]
    return [name, *(tail.rsplit(".", cut)[0] for cut in range(3) for tail in tails)]


class SideTable:
    """A table with a row per graph, in any order, and a column that names it."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.key: int | None = None
        self.rows: dict[str, int] = {}
        self.claimed: dict[int, str] = {}

    def _cells(self, column: int) -> list[str]:
        return [cell.replace("\\", "/").removeprefix("./") for cell in self.table.cells(column)]

    def _choose_key(self, names: list[list[str]]) -> int:
        known = {spelling for own in names for spelling in own}
        hits = [len(known.intersection(self._cells(j))) for j in range(len(self.table.names))]
        if not any(hits):
            raise ValueError(
                f"{self.table.source} has no column that names the graphs, such as {names[0][0]!r}"
            )
        key = hits.index(max(hits))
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
            match = next((self.rows[spelling] for spelling in spellings if spelling in self.rows), None)
            if match is not None and self.claimed.setdefault(match, spellings[0]) != spellings[0]:
                raise ValueError(
                    f"{self.table.where(match)} may mean {self.claimed[match]!r} or {spellings[0]!r}; give the whole path"
                )
            rows.append(row + ["" if match is None else self.table.rows[match][j] for j in added])
        return replace(graphs, names=graphs.names + [self.table.names[j] for j in added], rows=rows)

    def warn_of_unused_rows(self) -> None:
        """Count the rows that named no graph."""
        unused = [name for name, row in self.rows.items() if row not in self.claimed]
        if unused:
            warnings.warn(
                f"{len(unused)} rows of {self.table.source} name no graph, such as {unused[0]!r}",
                stacklevel=1,
            )
