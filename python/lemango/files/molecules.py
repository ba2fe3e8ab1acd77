"""Molecules in tables, SMILES files and SDF."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from lemango.core.params import extra
from lemango.data.adapters.rdkit import from_molecules
from lemango.data.graphs import Graphs
from lemango.files.decimals import with_marks
from lemango.files.options import Options
from lemango.files.places import by_place
from lemango.files.sources import Source
from lemango.files.table import Batch, Table, in_batches, simplified

SMILES_FILES, SD_FILES = (".smi", ".smiles", ".ism", ".cxsmiles"), (".sdf", ".sd", ".mol")

_SMILES_AND_REST = re.compile(r"(\S+(?: \|[^|]*\|(?=\s|$))?)\s?(.*)", re.DOTALL)
_FIELD = re.compile(r">.*?<(.+)>")
_COUNTS = re.compile(r"[ \d]{12,}[Vv][23]000")
"""The fourth line of a molecule."""
_SDF_BATCH = 500  # RDKit's molecules are large


def smiles_columns(names: list[str], wanted: str | None) -> tuple[int, list[int]]:
    """Return how surely a header has the molecules, from 0 to 3, and the columns that may."""
    plain = list(map(simplified, names))
    exact = [i for i, name in enumerate(plain) if name == simplified(wanted or "smiles")]
    if exact or wanted:
        return 3 * bool(exact), exact
    loose = [i for i, name in enumerate(plain) if "smiles" in name]
    loose = loose or [i for i, name in enumerate(plain) if name in ("mol", "smi", "structure")]
    return int(bool(loose)), loose


def _batch(table: Table, molecules: list[Any], options: Options) -> Batch:
    with by_place(table.where):
        graphs = Graphs(*from_molecules(molecules, "empty", options.chemistry, options.n_jobs))
    return Batch(graphs, table, molecules=molecules)


def molecules_of(table: Table, options: Options) -> Batch:
    """Return the molecules in a table's column of SMILES."""
    columns = smiles_columns(table.names, options.smiles)[1]
    if len(columns) != 1:
        raise ValueError(
            f"{table.source} may have its molecules in any of the columns {[table.names[i] for i in columns]}; "
            "choose one with --smiles, or smiles= in Python"
        )
    return _batch(table, table.cells(columns[0]), options)


def _smiles_tables(source: Source, encoding: str) -> Iterator[Table]:
    numbered = ((f"line {i}", line.strip()) for i, line in enumerate(source.lines(encoding), 1))
    lines = ((place, line) for place, line in numbered if line and not line.startswith("#"))
    first = list(itertools.islice(lines, 1))
    text = first[0][1] if first else ""
    names = text.split("\t") if "\t" in text else text.split()
    if not names or "smiles" not in names[0].casefold():
        names = ["smiles", "name", *(f"column {j + 1}" for j in range(2, text.count("\t") + 1))]
        lines = (pair for pair in itertools.chain(first, lines))

    def cells(line: str) -> list[str]:
        smiles, rest = _SMILES_AND_REST.findall(line)[0]
        if "\t" in line or len(names) < 3:
            return [smiles, *rest.split("\t")]
        return [smiles, *rest.rsplit(None, len(names) - 2)]  # only the name may have spaces

    return in_batches(source.name, names, ((place, cells(line)) for place, line in lines))


def read_smiles(source: Source, options: Options) -> Iterator[Batch]:
    """Yield the molecules of a file with SMILES and a name on each line, or with further columns under a header."""
    for table in with_marks(partial(_smiles_tables, source, options.encoding)):
        yield _batch(table, table.cells(0), options)


def _records(source: Source, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each record's first line number and its lines, so that a broken one cannot take the next with it."""
    first, record, counted, ended = 1, list[str](), False, False
    for number, line in enumerate(source.lines(encoding), 1):
        if line.startswith("$$$$"):
            yield first, record
            first, record, counted, ended = number + 1, [], False, False
            continue
        if _COUNTS.match(line):
            if counted:  # the next molecule has begun without a $$$$
                yield first, record[:-3]
                first, record, ended = number - 3, record[-3:], False
            counted = True
        elif line.startswith("M  END"):
            if ended:
                raise ValueError(
                    f"{source.name}, line {number} ends a second molecule in the record from line {first}; "
                    "put a line with $$$$ between them"
                )
            ended = True
        record.append(line)
    if any(map(str.strip, record)):
        yield first, record


def _fields(record: list[str]) -> dict[str, str]:
    """Return a record's data, also if its molecule is broken."""
    fields, lines = {}, iter(record[3:])
    for line in lines:
        match = _FIELD.match(line)
        if match:
            fields[match[1]] = "".join(itertools.takewhile(str.strip, lines)).removesuffix("\n")
    return fields


def _sdf_tables(source: Source, encoding: str) -> Iterator[Table]:
    """Yield a row per record: its title and its fields, and after these the record itself."""
    matches = (_FIELD.match(line) for line in source.lines(encoding) if line.startswith(">"))
    fields = list(dict.fromkeys(match[1] for match in matches if match))
    names = ["title" if "name" in map(simplified, fields) else "name", *fields]
    records = _records(source, encoding)
    while batch := list(itertools.islice(records, _SDF_BATCH)):
        rows = []
        for _, lines in batch:
            title, values = "".join(lines[:1]).rstrip("\n"), _fields(lines)
            rows.append([title, *(values.get(name, "") for name in fields), "".join(lines)])
        yield Table(source.name, names, rows, [f"line {first}" for first, _ in batch])


def read_sdf(source: Source, options: Options) -> Iterator[Batch]:
    """Yield the molecules of an SDF, with a column for their titles and for each data field."""
    chem, table = extra("rdkit.Chem", "chem"), None
    for table in with_marks(partial(_sdf_tables, source, options.encoding)):
        records = (row[-1].encode(errors="replace") for row in table.rows)
        with extra("rdkit.rdBase", "chem").BlockLogs():
            molecules = [chem.MolFromMolBlock(record, sanitize=False, removeHs=False) for record in records]
        yield _batch(table.only(range(len(table.names))), molecules, options)
    if table is None:
        raise ValueError(f"{source.name} has no molecules")
