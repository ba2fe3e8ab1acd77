"""Which mark is the decimal one. All batches of a file get the same answer."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from lemango.files.table import Table, Typed, simplified

_GROUPED = {
    mark: re.compile(rf"[-+−]?[1-9]\d{{0,2}}([{group}' \xa0\u202f]\d{{3}})+(\{mark}\d+)?")
    for mark, group in ((".", ","), (",", "."))
}
"""By decimal mark, a number whose thousands are marked."""
_FRACTION = {mark: re.compile(rf"[-+−]?\d*\{mark}\d+([eE][-+]?\d+)?\s*%?") for mark in ".,"}
_OPEN = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
"""A number that either mark explains."""


def _texts(table: Table, column: int) -> set[str]:
    """Return the distinct cells that the file holds as text."""
    return {row[column].strip() for row in table.rows if not isinstance(row[column], Typed)}


def _proven(cells: Iterable[str]) -> set[str]:
    """Return the marks that are the only explanation of some cell."""
    proven = set()
    for cell in cells:
        marks = [mark for mark in ".," if _FRACTION[mark].fullmatch(cell) or _GROUPED[mark].fullmatch(cell)]
        if len(marks) == 1:
            proven.add(marks[0])
    return proven


def with_marks(read: Callable[[], Iterator[Table]]) -> Iterator[Table]:
    """Yield a file's tables, which can ask all of it for their columns' marks. The first question reads it again."""

    @functools.cache
    def survey() -> tuple[dict[str, set[str]], str]:
        proven = defaultdict[str, set[str]](set)
        for table in read():
            for column, name in enumerate(table.names):
                proven[simplified(name)] |= _proven(_texts(table, column))
        return proven, table.separator

    def possible(name: str) -> set[str]:
        proven, separator = survey()
        if proven[name]:
            return proven[name]
        others = set[str]().union(*proven.values())
        if separator == "," and "," in others:  # in such a file, "2,4" may as well be a list
            return {"."} if "." in others else {".", ","}
        return others or ({".", ","} if separator == ";" else set())

    for table in read():
        names = map(simplified, table.names)
        yield replace(table, marks={name: functools.partial(possible, name) for name in names})


def _mark(table: Table, column: int, texts: set[str]) -> str | None:
    """Return a column's decimal mark if that is known, and refuse a number whose value depends on a guess."""
    marks, doubtful = _proven(texts), set(filter(_OPEN.fullmatch, texts))
    name = simplified(table.names[column])
    if doubtful and name in table.marks:
        marks = table.marks[name]()
    if doubtful and len(marks) > 1:
        row, cell = next((i, cell) for i, cell in enumerate(table.cells(column)) if cell in doubtful)
        raise ValueError(
            f"{table.where(row)}: {table.names[column].strip()} is {cell!r}, which may be a fraction or thousands; "
            "say which --decimal mark the file has, or decimal= in Python"
        )
    return min(marks) if len(marks) == 1 else None


def plain_numbers(table: Table, column: int, decimal: str | None) -> list[str]:
    """Return a column with each number spelled as Python does, where that is beyond doubt."""
    texts, cells = _texts(table, column), table.cells(column)
    mark = decimal or _mark(table, column, texts)
    if mark is None:
        return cells
    plain = {}
    for text in texts:
        if _GROUPED[mark].fullmatch(text):
            plain[text] = re.sub(rf"[^-+−\d\{mark}]", "", text).replace(",", ".")
        elif _FRACTION[mark].fullmatch(text):
            plain[text] = text.replace(",", ".")
    return [
        cell if isinstance(row[column], Typed) else plain.get(cell, cell)
        for row, cell in zip(table.rows, cells, strict=True)
    ]
