"""Writing rows as they come, so that no text can be taken for a spreadsheet's formula."""

from __future__ import annotations

import csv
import gzip
import io
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO, TextIO, cast

from lemango.core.files import replacing
from lemango.core.params import extra
from lemango.files.table import Typed

_NUMBER = re.compile(r"[-+]?[\d.,]*([eE][-+]?\d+)?%?")
_EXCEL_ROWS = 1 << 20
_UNDECODED = re.compile("[\ud800-\udfff]")
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

Rows = Iterable[Sequence[Any]]


def _inert(cell: Any) -> Any:
    risky = isinstance(cell, str) and cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if risky and not _NUMBER.fullmatch(cell.strip(" ")) else cell


def check_encoded(cell: str) -> None:
    """Refuse a cell with bytes that the input's encoding could not explain. Only text files can pass them on."""
    if _UNDECODED.search(cell):
        raise ValueError(
            f"the input has the cell {cell.encode(errors='surrogateescape')!r:.100}, which is not UTF-8; "
            "name its encoding, as in --encoding cp1252"
        )


def _write_csv(text: TextIO, rows: Rows, separator: str) -> None:
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(map(_inert, row) for row in rows)


def _write_text(file: BinaryIO, rows: Rows, separator: str) -> None:
    # Bytes that the input's encoding could not explain go out as they came in.
    text = io.TextIOWrapper(file, "utf-8", "surrogateescape", newline="")
    try:
        _write_csv(text, rows, separator)
    finally:
        text.detach()


def _write_workbook(file: BinaryIO, rows: Rows) -> None:
    book, cells = extra("openpyxl", "tables").Workbook(write_only=True), extra("openpyxl.cell", "tables")
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if isinstance(value, Typed) and value.value is not None:
            typed = cells.WriteOnlyCell(sheet, value.value)
            typed.number_format = value.number_format
            return typed
        check_encoded(value)
        if re.fullmatch(r"-?(0|[1-9]\d{0,8})(\.\d{0,5}[1-9])?", value):  # it shows just as it was typed
            return float(value)
        text = cells.WriteOnlyCell(sheet, _NOT_IN_XML.sub("\ufffd", value))
        text.data_type = "s"
        return text if value else None

    with closing(sheet):  # also after an error, or openpyxl complains when it is collected
        for number, row in enumerate(rows):
            if number == _EXCEL_ROWS:
                raise ValueError(f"a sheet holds only {_EXCEL_ROWS} rows; write .csv instead")
            sheet.append(list(map(cell, row)))
    book.save(file)


def joined_header(own: list[str], added: list[str]) -> list[str]:
    """Return the input's names, and the new ones so that they differ from those."""
    header = list(own)
    for name in added:
        while name in header:
            name += "_new"
        header.append(name)
    return header


def write_rows(path: Path | None, rows: Rows) -> None:
    """Write a header and rows in the format that the name says, or as CSV to standard output.

    A file appears complete or not at all.
    """
    if path is None:
        sys.stdout.flush()
        if hasattr(sys.stdout, "buffer"):
            _write_text(sys.stdout.buffer, rows, ",")
        else:  # as in a notebook
            _write_csv(sys.stdout, rows, ",")
        return
    suffixes = [suffix.lower() for suffix in path.suffixes[-2:]] or [""]
    if suffixes[-1] in (".xls", ".parquet", ".sdf", ".zip", ".bz2", ".xz"):
        raise ValueError(
            f"{path} cannot be written in the format that its name says; use .csv, .tsv, .csv.gz or .xlsx"
        )
    separator = "\t" if ".tsv" in suffixes else ","
    with replacing(path) as file:
        if suffixes[-1] == ".xlsx":
            _write_workbook(file, rows)
        elif suffixes[-1] == ".gz":
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                _write_text(cast(BinaryIO, packed), rows, separator)
        else:
            _write_text(file, rows, separator)
