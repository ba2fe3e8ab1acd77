"""Tables in any format."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemango.core.params import extra
from lemango.files.decimals import with_marks
from lemango.files.delimited import read_delimited
from lemango.files.options import Options
from lemango.files.sources import Source
from lemango.files.table import Score, Table, as_cell, batch_rows, in_batches
from lemango.files.workbooks import read_workbook

TEXT, EXCEL, PARQUET = (".csv", ".tsv", ".tab"), (".xlsx", ".xlsm", ".xls"), (".parquet", ".pq")
TABLES = TEXT + EXCEL + PARQUET


def _read_parquet(source: Source, score: Score, sought: str) -> Iterator[Table]:
    arrow, parquet = extra("pyarrow", "tables"), extra("pyarrow.parquet", "tables")
    with source.open() as file:
        try:
            table = parquet.ParquetFile(file)
            names = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]
            if not score(names):
                raise ValueError(f"{source.name} has no {sought}. Its columns are {names!r:.500}")
            batches = table.iter_batches(batch_rows(names), columns=names)
            rows = (
                row for batch in batches for row in zip(*(c.to_pylist() for c in batch.columns), strict=True)
            )
            yield from in_batches(
                source.name, names, ((f"row {i}", list(map(as_cell, row))) for i, row in enumerate(rows, 1))
            )
        except arrow.ArrowException as error:
            raise ValueError(f"{source.name} cannot be read as Parquet: {error}") from None


def read_table(source: Source, options: Options, score: Score, sought: str) -> Iterator[Table]:
    """Yield the rows below the header that ``score`` prefers. ``sought`` describes it, in case there is none."""
    if source.suffix in EXCEL:
        return with_marks(partial(read_workbook, source, options.sheet, score, sought))
    if source.suffix in PARQUET:
        return with_marks(partial(_read_parquet, source, score, sought))
    return with_marks(partial(read_delimited, source, options.encoding, score, sought))
