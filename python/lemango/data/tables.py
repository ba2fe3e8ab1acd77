"""Tables of SMILES for the command line."""

from __future__ import annotations

import csv
import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from lemango.core.params import extra
from lemango.data.graphs import Graphs

_NUMBER = r"[-+]?[\d.,]*\d[\d.,]*([eE][-+]?\d+)?"


def _read(path: Path, **options: Any) -> Any:
    pd = extra("pandas", "chem")
    options |= {"encoding": "utf-8-sig", "encoding_errors": "replace", "skip_blank_lines": False}
    try:
        return pd.read_csv(path, header=None, dtype=str, keep_default_na=False, **options).fillna("")
    except (ValueError, EOFError) as error:
        raise ValueError(f"{path} cannot be read as a table: {error}") from None


def _find_header(path: Path, smiles: str) -> tuple[int, str]:
    """Return the number of lines above the one that names the SMILES column, and the separator."""
    lines = _read(path, sep="\x1f", quoting=csv.QUOTE_NONE, nrows=20, names=[0], usecols=[0])[0].tolist()
    for above, line in enumerate(lines):
        for separator in sorted(",;\t|", key=line.count, reverse=True):
            names = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if smiles.casefold() in (name.strip().casefold() for name in names):
                return above, separator
    raise ValueError(
        f"{path} has no column {smiles!r}; name it with --smiles, and save the file as UTF-8. "
        f"It starts with {next(filter(None, lines), '')!r:.300}"
    )


def _column(table: Any, names: list[str], name: str, path: Path) -> Any:
    places = [i for i, n in enumerate(names) if n == name] or [
        i for i, n in enumerate(names) if n.casefold() == name.casefold()
    ]
    if len(places) != 1:
        raise ValueError(
            f"{path} has {len(places) or 'no'} columns named {name!r}; its columns are {names!r:.500}"
        )
    return table[places[0]].str.strip()


def _targets(values: Any, name: str, path: Path, decimal: str) -> np.ndarray:
    """Return a column as numbers if any of it is, and otherwise as the names of classes."""
    text = values.str.replace("\N{MINUS SIGN}", "-").str.translate(
        {ord(decimal): "."} if decimal == "." else {44: ".", 46: ","}
    )
    numbers = extra("pandas", "chem").to_numeric(text, errors="coerce")
    numeric = numbers.notna().any() or values.str.fullmatch(_NUMBER).any()
    bad = ~np.isfinite(numbers) if numeric else (values == "") | values.str.contains("\ufffd")
    if bad.any():
        line, value = bad.idxmax(), values[bad].iloc[0]
        advice = "check --decimal" if re.fullmatch(_NUMBER, value) else "correct or remove the row"
        advice = "save the file as UTF-8" if "\ufffd" in value else advice
        raise ValueError(
            f"{path}, line {line}: {name} is {value!r}, which is no {'number' if numeric else 'class'}; {advice}"
        )
    return numbers.to_numpy() if numeric else values.to_numpy(str)


def read_molecules(
    path: Path, smiles: str, targets: list[str], errors: str, decimal: str
) -> tuple[Graphs, Any, list[str]]:
    """Return a table's molecules, their targets or ``None``, and their SMILES."""
    above, separator = _find_header(path, smiles)
    table = _read(path, sep=separator, skiprows=above, skipinitialspace=True)
    table.index += above + 1
    names, table = [name.strip() for name in table.iloc[0]], table[1:]
    table = table[table.apply(lambda column: column.str.strip() != "").any(axis=1)]
    if table.empty:
        raise ValueError(f"{path} has no rows below its header")
    texts = _column(table, names, smiles, path)
    columns = [_targets(_column(table, names, name, path), name, path, decimal) for name in targets]
    graphs = Graphs.from_smiles(texts, "empty")
    if errors == "raise" and (failed := graphs.n_nodes == 0).any():
        raise ValueError(
            f"{path}, line {texts.index[failed][0]}: the SMILES {texts[failed].iloc[0]!r:.200} cannot be parsed "
            f"({failed.sum()} in all); with --errors empty such rows become empty graphs"
        )
    y = None if not columns else columns[0] if len(columns) == 1 else np.column_stack(columns)
    return graphs, y, texts.tolist()


def to_csv(columns: dict[str, list[Any]]) -> str:
    """Return columns as CSV, in which no text can be taken for a spreadsheet's formula."""

    def inert(cell: Any) -> Any:
        return (
            f"'{cell}"
            if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
            else cell
        )

    text = io.StringIO()
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in rows)
    return text.getvalue()
