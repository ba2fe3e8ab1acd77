"""Graphs from a table of edges and one of vertices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pandas as pd

from lemango.data.adapters.frames import USUAL_NAMES, Frame, from_frames
from lemango.data.graphs import Graphs
from lemango.files.columns import check_decoded, is_blank, typed
from lemango.files.decimals import plain_numbers
from lemango.files.options import Options
from lemango.files.table import Batch, Table, simplified

_ENDS = ("graph", "source", "target")


def _has(names: list[str], *roles: str) -> bool:
    return all(set(map(simplified, names)) & set(USUAL_NAMES[role]) for role in roles)


def lists_edges(names: list[str]) -> bool:
    """Return whether a header is that of a table of edges."""
    return _has(names, "source", "target")


def lists_vertices(names: list[str]) -> bool:
    """Return whether a header may be that of a table of vertices."""
    return _has(names, "graph", "vertex") and not lists_edges(names)


class _Parts:
    """A table's columns: those that name things, those that describe whole graphs, and the rest."""

    def __init__(
        self, table: Table, roles: Sequence[str], wanted: Sequence[str], decimal: str | None
    ) -> None:
        names = [
            simplified(name) if simplified(name) in ("label", "weight") else name.strip()
            for name in table.names
        ]
        cells = {name: table.cells(table.find(name)) for name in names if name}
        for column in range(len(names)):
            check_decoded(table, column)
        text = Frame(pd.DataFrame(cells, dtype=object), table.source, table.where)
        naming = [text.find(role, None) for role in roles]
        asked = [name for name in cells if simplified(name) in map(simplified, wanted) and name not in naming]
        self.table, self.cells, self.graph = table, cells, naming[0]
        self.of_graphs = list(dict.fromkeys(asked + text.of_graphs(naming[0], [*naming, "weight"])))
        columns: dict[str, Any] = {name: [cell or None for cell in cells[name]] for name in naming}
        for name in cells:
            if name not in naming + asked and any(cells[name]):
                columns[name] = typed(plain_numbers(table, table.find(name), decimal))
        self.frame = text._replace(data=pd.DataFrame(columns, dtype=object))

    def by_graph(self, name: str) -> dict[str, str]:
        """Return each graph's cell in a column, which need be filled in only one of its rows."""
        values: dict[str, str] = {}
        column = self.table.find(name)
        for row, (graph, cell) in enumerate(zip(self.cells[self.graph], self.cells[name], strict=True)):
            if not is_blank(cell) and values.setdefault(graph, self.table.rows[row][column]).strip() != cell:
                raise ValueError(
                    f"{self.table.where(row)}: {name} is {cell!r}, but was {values[graph]!r} for the same graph"
                )
        return values


def read_edges(edges: Table, vertices: Table | None, wanted: Sequence[str], options: Options) -> Batch:
    """Return the graphs, with their names and the columns that describe whole graphs, which ``wanted`` must."""
    tables = [_Parts(edges, _ENDS, wanted, options.decimal)]
    if vertices is not None:
        tables.append(_Parts(vertices, ("graph", "vertex"), wanted, options.decimal))
    frames = [parts.frame for parts in tables]
    graphs, names = from_frames(
        frames[0], frames[1] if vertices else None, {}, options.keys, options.directed
    )
    columns = {name: parts.by_graph(name) for parts in tables for name in parts.of_graphs}
    rows = [[graph, *(column.get(graph, "") for column in columns.values())] for graph in names]
    places = [f"graph {graph!r}" for graph in names]
    marks = {
        simplified(name): parts.table.marks[simplified(name)] for parts in tables for name in parts.of_graphs
    }
    return Batch(Graphs(*graphs), Table(edges.source, [tables[0].graph, *columns], rows, places, marks=marks))
