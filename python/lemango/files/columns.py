"""Columns of text as targets and numbers, with errors that name the line."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from lemango.data.missing import is_missing
from lemango.data.targets import Task, check_targets, looks_measured, parse_text, several_decimals
from lemango.files.decimals import plain_numbers
from lemango.files.places import by_place
from lemango.files.table import Table

_UNDECODED = re.compile("[\ud800-\udfff\ufffd]")
_SPREADSHEET_ERRORS = ("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#SPILL!", "#CALC!")


def is_blank(cell: str) -> bool:
    """Return whether a cell holds no value."""
    return is_missing(cell) or cell in _SPREADSHEET_ERRORS


def _word(cell: str) -> str:
    """Return a word without its case, width and final full stop. Short ones may be codes, such as Co and CO."""
    word = unicodedata.normalize("NFKC", cell).casefold().removesuffix(".")
    return word if word[:1].isalpha() and (len(word) > 2 or word == "no") else cell


def _one_spelling(cells: list[str]) -> list[str]:
    """Give each word its commonest spelling."""
    usual: dict[str, str] = {}
    spellings = {cell: usual.setdefault(_word(cell), cell) for cell, _ in Counter(cells).most_common()}
    return [spellings[cell] for cell in cells]


def _refuse_cell(table: Table, row: int, column: int, problem: str) -> ValueError:
    return ValueError(
        f"{table.where(row)}: {table.names[column].strip()} is {table.rows[row][column].strip()!r:.100}, {problem}"
    )


def check_decoded(table: Table, column: int) -> None:
    """Refuse a column with bytes that the encoding could not explain."""
    problem = "which is not UTF-8; save the file so, or name its --encoding"
    if _UNDECODED.search(table.names[column]):
        raise ValueError(f"{table.source} has the column {table.names[column]!r:.100}, {problem}")
    for row, cell in enumerate(table.cells(column)):
        if _UNDECODED.search(cell):
            raise _refuse_cell(table, row, column, problem)


def _values(table: Table, column: int, decimal: str | None, task: Task | None) -> list[object]:
    """Return a column as all numbers or all classes, with ``None`` for blanks."""
    cells = table.cells(column)
    rows = [i for i, cell in enumerate(cells) if not is_blank(cell)]
    if not rows:
        raise ValueError(f"{table.source} has no value in the column {table.names[column]!r}")
    texts = _one_spelling(plain_numbers(table.take(rows), column, decimal))
    check_decoded(table, column)
    with by_place(table.take(rows).where):
        present = check_targets(texts, len(texts), keep_text=False)
    if present.dtype.kind == "U" and (task == "regression" or (task is None and looks_measured(present))):
        row = next(row for row, text in zip(rows, texts, strict=True) if isinstance(parse_text(text), str))
        advice = "say which --decimal mark it has" if "," in cells[row] else "correct or remove the row"
        advice += "" if task or several_decimals(texts) else ", or say --task classification"
        raise _refuse_cell(table, row, column, f"which is no number; {advice}")
    values: list[object] = [None] * len(cells)
    for row, value in zip(rows, present.tolist(), strict=True):
        values[row] = value
    return values


def read_targets(table: Table, names: Sequence[str], decimal: str | None, task: Task | None) -> np.ndarray:
    """Return one column, or several side by side, of which each row has at least one."""
    columns = [_values(table, table.find(name), decimal, task) for name in names]
    given = columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))
    if len({any(isinstance(value, str) for value in column) for column in columns}) > 1:
        raise ValueError(f"{table.source}: of the targets {list(names)}, some are numbers and some are not")
    return check_targets(given, len(table.rows), blanks=True)


def read_cells(table: Table, name: str) -> list[str]:
    """Return a column in which no cell is empty."""
    column = table.find(name)
    cells = table.cells(column)
    if "" in cells:
        raise _refuse_cell(table, cells.index(""), column, "but every row needs one")
    return cells


def read_numbers(table: Table, name: str, decimal: str | None) -> np.ndarray:
    """Return a column with a number in every row."""
    values = _values(table, table.find(name), decimal, "regression")
    if None in values:
        raise _refuse_cell(table, values.index(None), table.find(name), "but every row needs a number there")
    return np.array(values, float)


def typed(cells: list[str]) -> list[object]:
    """Return the data of vertices or edges: reals if all cells are numbers and some are not whole, and otherwise labels.

    A label is an integer if it is written as Python writes one, whatever the other cells hold.
    """
    values = {cell: parse_text(cell) for cell in set(cells) if cell}
    kinds = set(map(type, values.values()))
    if float in kinds and str not in kinds:
        return [float(values[cell]) if cell else None for cell in cells]
    labels = {
        cell: value if type(value) is int and str(value) == cell else cell for cell, value in values.items()
    }
    return [labels.get(cell) for cell in cells]
