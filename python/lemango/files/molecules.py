"""Molecules in tables, SMILES files and SDF."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from typing import Any

from lemango.core.params import extra
from lemango.data.adapters.rdkit import from_molecules
from lemango.data.graphs import Graphs
from lemango.files.options import Options
from lemango.files.places import by_place
from lemango.files.sources import Source
from lemango.files.table import Batch, Table, in_batches, simplified

SMILES_FILES, SD_FILES = (".smi", ".smiles", ".ism", ".cxsmiles"), (".sdf", ".sd", ".mol")

_SMILES_AND_REST = re.compile(r"(\S+(?: \|[^|]*\|(?=\s|$))?)\s?(.*)", re.DOTALL)
_FIELD = re.compile(r">.*?<(.+)>")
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
        graphs = Graphs(*from_molecules(molecules, "empty", options.chemistry))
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


def read_smiles(source: Source, options: Options) -> Iterator[Batch]:
    """Yield the molecules of a file with SMILES and a name on each line, or with further columns under a header."""
    numbered = ((f"line {i}", line.strip()) for i, line in enumerate(source.lines(options.encoding), 1))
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

    for table in in_batches(source.name, names, ((place, cells(line)) for place, line in lines)):
        yield _batch(table, table.cells(0), options)


def _records(source: Source, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each record's first line number and its lines, so that a broken one cannot take the next with it."""
    first, record = 1, list[str]()
    for number, line in enumerate(source.lines(encoding, "replace"), 1):
        if not line.startswith("$$$$"):
            record.append(line)
            continue
        yield first, record
        first, record = number + 1, []
    if any(map(str.strip, record)):
        yield first, record


def _field_names(source: Source, encoding: str) -> list[str]:
    names: dict[str, None] = {}
    for line in source.lines(encoding, "replace"):
        if line.startswith(">") and (match := _FIELD.match(line)):
            names[match[1]] = None
    return list(names)


def read_sdf(source: Source, options: Options) -> Iterator[Batch]:
    """Yield the molecules of an SDF, with a column for their titles and for each data field."""
    chem, fields = extra("rdkit.Chem", "chem"), _field_names(source, options.encoding)
    names = ["title" if "name" in map(simplified, fields) else "name", *fields]
    records, total = _records(source, options.encoding), 0
    while batch := list(itertools.islice(records, _SDF_BATCH)):
        molecules, rows, places = [], [], []
        with extra("rdkit.rdBase", "chem").BlockLogs():
            for first, lines in batch:
                supplier = chem.SDMolSupplier()
                supplier.SetData("".join(lines) + "\n$$$$\n", sanitize=False, removeHs=False)
                molecule = next(supplier, None)
                values = [
                    molecule.GetProp(name) if molecule and molecule.HasProp(name) else "" for name in fields
                ]
                molecules.append(molecule)
                rows.append(["".join(lines[:1]).rstrip("\n"), *values])
                places.append(f"line {first}")
        total += len(rows)
        yield _batch(Table(source.name, names, rows, places), molecules, options)
    if not total:
        raise ValueError(f"{source.name} has no molecules")
