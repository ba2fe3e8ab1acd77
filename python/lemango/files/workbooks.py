"""Tables in Excel's workbooks."""

from __future__ import annotations

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import pandas as pd

from lemango.core.params import extra
from lemango.files.sources import Source, check_expansion
from lemango.files.table import Score, Table, Typed, as_cell, in_batches


class _Sheet(NamedTuple):
    rows: list[list[str]]
    valueless: set[tuple[int, int]]
    """The row and column, from 1, of cells that are there without a value: formatted ones, or formulas."""


def _shown(value: Any, number_format: str) -> str:
    """Return a cell's text. Numbers keep all their digits, whatever the format hides."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        text = str(value).upper()
    elif isinstance(value, datetime.datetime) and value.time() == datetime.time():
        text = value.date().isoformat()
    elif isinstance(value, int | float) and value % 1 == 0:
        text = str(int(value)).zfill(len(number_format) if re.fullmatch("0+", number_format) else 0)
    else:
        text = str(value)
    cell = Typed(text)
    cell.value, cell.number_format = value, number_format
    return cell


@contextmanager
def _opened(source: Source) -> Iterator[io.BytesIO]:
    content = io.BytesIO(source.read())
    try:
        if zipfile.is_zipfile(content):
            with zipfile.ZipFile(content) as archive:
                check_expansion(archive, source.name, source.size)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*(extension|default style)", module="openpyxl")
            yield content
    except (MemoryError, ImportError):
        raise
    except Exception as error:  # each engine has errors of its own
        raise ValueError(f"{source.name} cannot be read as a workbook: {error}") from None


def _book(content: io.BytesIO, data_only: bool) -> Any:
    load = extra("openpyxl", "tables").load_workbook
    return closing(load(content, read_only=True, data_only=data_only, keep_links=False))


def _cells(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs declare wrong ones
    return sheet.iter_rows()


def _read_sheet(sheet: Any) -> _Sheet:
    absent = extra("openpyxl.cell.read_only", "tables").EMPTY_CELL
    rows, valueless = [], set()
    for cells in _cells(sheet):
        row = [_shown(cell.value, cell.number_format or "General") for cell in cells]
        while row and not row[-1]:
            row.pop()
        rows.append(row)
        # A formula whose result is empty text has the type "str".
        valueless |= {
            (c.row, c.column) for c in cells if c is not absent and c.value is None and c.data_type == "n"
        }
    width = max(map(len, rows), default=0)
    return _Sheet([row + [""] * (width - len(row)) for row in rows], valueless)


def _sheets(source: Source, sheet: str | None) -> dict[str, _Sheet]:
    with _opened(source) as content:
        if zipfile.is_zipfile(content):
            with _book(content, data_only=True) as book:
                chosen = book.worksheets if sheet is None else [book[sheet]]
                return {one.title: _read_sheet(one) for one in chosen}
        if source.suffix != ".xls":
            raise ValueError("it is no zip file")
        extra("xlrd", "tables")
        names = None if sheet is None else [sheet]
        frames = pd.read_excel(content, names, header=None, dtype=object, keep_default_na=False)
        return {
            name: _Sheet([list(map(as_cell, row)) for row in frame.to_numpy().tolist()], set())
            for name, frame in frames.items()
        }


def _check_computed(source: Source, sheet: str, valueless: set[tuple[int, int]]) -> None:
    with _opened(source) as content, _book(content, data_only=False) as book:
        formulas = (cell for cells in _cells(book[sheet]) for cell in cells if cell.data_type == "f")
        place = next((cell.coordinate for cell in formulas if (cell.row, cell.column) in valueless), None)
    if place is not None:
        raise ValueError(
            f"{source.name}, cell {place} has a formula that was never computed; "
            "open the workbook in a spreadsheet program, and save it"
        )


def read_workbook(source: Source, sheet: str | None, score: Score, sought: str) -> Iterator[Table]:
    """Yield the rows below the header that ``score`` prefers. ``sought`` describes it, in case there is none."""
    found = {}
    for name, content in _sheets(source, sheet).items():
        ranks = [(score(row), sum(map(bool, row)) > 1) for row in content.rows[:100]]
        if any(surely for surely, _ in ranks):
            found[name] = max(ranks), content, ranks.index(max(ranks))
    if not found:
        raise ValueError(f"{source.name} has no {sought}")
    best = [name for name in found if found[name][0] == max(rank for rank, _, _ in found.values())]
    if len(best) > 1:
        raise ValueError(
            f"{source.name} has data in the sheets {best}; choose one with --sheet, or sheet= in Python"
        )
    _, (rows, valueless), header = found[best[0]]
    valueless = {(row, column) for row, column in valueless if row > header}
    if valueless:
        _check_computed(source, best[0], valueless)
    return in_batches(
        source.name, rows[header], ((f"row {i + 1}", rows[i]) for i in range(header + 1, len(rows)))
    )
