"""Tables in any format."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import pandas as pd

from lemango.core.params import extra
from lemango.files.delimited import read_delimited
from lemango.files.options import Options
from lemango.files.sources import Source, check_expansion
from lemango.files.table import BATCH_ROWS, Score, Table, in_batches

TEXT, EXCEL, PARQUET = (".csv", ".tsv", ".tab"), (".xlsx", ".xlsm", ".xls"), (".parquet", ".pq")
TABLES = TEXT + EXCEL + PARQUET


def _text(value: Any) -> str:
    return "" if value is None or (isinstance(value, float) and value != value) else str(value)


def _sheets(source: Source, sheet: str | None) -> dict[str, Any]:
    content = io.BytesIO(source.read())
    extra("xlrd" if source.suffix == ".xls" else "openpyxl", "tables")
    try:
        if zipfile.is_zipfile(content):
            with zipfile.ZipFile(content) as archive:
                check_expansion(archive, source.name, source.size)
        chosen = None if sheet is None else [sheet]
        return pd.read_excel(content, chosen, header=None, dtype=object, keep_default_na=False)
    except MemoryError:
        raise
    except Exception as error:  # each engine has errors of its own
        raise ValueError(f"{source.name} cannot be read as a workbook: {error}") from None


def _read_excel(source: Source, sheet: str | None, score: Score, sought: str) -> Iterator[Table]:
    found = {}
    for name, frame in _sheets(source, sheet).items():
        rows = [list(map(_text, row)) for row in frame.to_numpy().tolist()]
        ranks = [(score(row), sum(map(bool, row)) > 1) for row in rows[:100]]
        if any(surely for surely, _ in ranks):
            found[name] = max(ranks), rows, ranks.index(max(ranks))
    if not found:
        raise ValueError(f"{source.name} has no {sought}")
    best = [name for name in found if found[name][0] == max(rank for rank, _, _ in found.values())]
    if len(best) > 1:
        raise ValueError(
            f"{source.name} has data in the sheets {best}; choose one with --sheet, or sheet= in Python"
        )
    _, rows, header = found[best[0]]
    return in_batches(
        source.name, rows[header], ((f"row {i + 1}", rows[i]) for i in range(header + 1, len(rows)))
    )


def _read_parquet(source: Source, score: Score, sought: str) -> Iterator[Table]:
    arrow, parquet = extra("pyarrow", "tables"), extra("pyarrow.parquet", "tables")
    with source.open() as file:
        try:
            table = parquet.ParquetFile(file)
            names = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]
            if not score(names):
                raise ValueError(f"{source.name} has no {sought}. Its columns are {names!r:.500}")
            batches = table.iter_batches(BATCH_ROWS, columns=names)
            rows = (
                row for batch in batches for row in zip(*(c.to_pylist() for c in batch.columns), strict=True)
            )
            yield from in_batches(
                source.name, names, ((f"row {i}", list(map(_text, row))) for i, row in enumerate(rows, 1))
            )
        except arrow.ArrowException as error:
            raise ValueError(f"{source.name} cannot be read as Parquet: {error}") from None


def read_table(source: Source, options: Options, score: Score, sought: str) -> Iterator[Table]:
    """Yield the rows below the header that ``score`` prefers. ``sought`` describes it, in case there is none."""
    if source.suffix in EXCEL:
        return _read_excel(source, options.sheet, score, sought)
    if source.suffix in PARQUET:
        return _read_parquet(source, score, sought)
    return read_delimited(source, options.encoding, score, sought)
