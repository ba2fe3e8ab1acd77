"""Tells the formats apart, and reads any of them as batches."""

from __future__ import annotations

import io
import itertools
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from lemango.core.files import PathLike
from lemango.data.datasets import load_graph6, load_tu
from lemango.data.graphs import Graphs
from lemango.files.edge_tables import lists_edges, lists_vertices, read_edges
from lemango.files.graph_files import GRAPH_FILES, read_graph_files
from lemango.files.graph_texts import read_dgcnn, read_gspan, text_format
from lemango.files.joining import SideTable
from lemango.files.molecules import (
    SD_FILES,
    SMILES_FILES,
    molecules_of,
    read_sdf,
    read_smiles,
    smiles_columns,
)
from lemango.files.options import Options
from lemango.files.sources import Source, in_folder, in_zip, visible
from lemango.files.table import Batch, Table, numbered, stacked
from lemango.files.tables import TABLES, read_table
from lemango.saving.persistence import load

FORMATS = (
    "a table of SMILES or of edges (.csv, .tsv, .xlsx, .parquet); molecules (.sdf, .smi); a folder or zip of "
    ".graphml, .gml, .gexf or .dot files; a TU folder or zip; graph6 (.g6, .s6, .d6); DGCNN's or gSpan's text; "
    "or Graphs from lemango.save"
)
_GRAPH6 = (".g6", ".s6", ".d6", ".graph6", ".sparse6", ".digraph6")
_TEXTS = (".txt", ".dat", ".data", ".gspan", ".lg", "")
_TU_EDGES = re.compile(r"_a(_sparse)?\.txt$", re.IGNORECASE)
_NOTES = re.compile(r"readme|licen[cs]e|notes?\b", re.IGNORECASE)


def _unknown(name: object, problem: str = "is in no format that lemango knows") -> ValueError:
    return ValueError(f"{name} {problem}. It reads {FORMATS}")


def _whole(source: Source, options: Options) -> Table:
    """Read a table that goes with another file."""

    def score(names: list[str]) -> int:
        return sum(bool(name.strip()) for name in names) > 1

    return stacked(list(read_table(source, replace(options, sheet=None), score, "header with two columns")))


def _given(path: PathLike) -> Source:
    return Source.of(Path(path).expanduser())


def _names_of_vertices(edges: str) -> set[str]:
    name = edges.lower()
    return {
        name.replace("edges", "vertices"),
        name.replace("edges", "nodes"),
        name.replace("edge", "node"),
    } - {name}


def _vertices_beside(source: Source, others: Sequence[Source], options: Options) -> Source | None:
    """Return the table of vertices: the user's, or the one that is named like the edges'."""
    if options.vertices is not None:
        return _given(options.vertices)
    names = _names_of_vertices(source.path.name)
    return next((other for other in others if other.path.name.lower() in names), None)


def _tables(
    source: Source, others: Sequence[Source], wanted: Sequence[str], options: Options
) -> Iterator[Batch]:
    def score(names: list[str]) -> int:
        return max(smiles_columns(names, options.smiles)[0], 2 * (lists_edges(names) and not options.smiles))

    sought = (
        f"column {options.smiles or 'smiles'!r}; name it with --smiles, or smiles= in Python. "
        "A table of edges needs the columns graph, source and target"
    )
    tables = read_table(source, options, score, sought)
    first = next(tables)
    if score(first.names) != 2:
        yield from (molecules_of(table, options) for table in itertools.chain([first], tables))
        return
    beside = _vertices_beside(source, others, options)
    vertices = None if beside is None else _whole(beside, options)
    if vertices is not None and not lists_vertices(vertices.names):
        raise ValueError(
            f"{vertices.source} must have the columns graph and vertex, but has {vertices.names!r:.300}"
        )
    yield read_edges(stacked([first, *tables]), vertices, wanted, options)


def _one_file(
    source: Source, others: Sequence[Source], wanted: Sequence[str], options: Options
) -> Iterator[Batch]:
    if not source.size:
        raise ValueError(f"{source.name} is empty")
    if source.suffix in SD_FILES:
        return read_sdf(source, options)
    if source.suffix in SMILES_FILES:
        return read_smiles(source, options)
    if source.suffix in GRAPH_FILES:
        return iter([read_graph_files(source.name, [source], options)])
    if source.suffix in TABLES:
        return _tables(source, others, wanted, options)
    try:
        kind = text_format(source, options.encoding)
    except ValueError:
        if source.suffix == ".txt":
            raise
        kind = None
    if kind is not None:
        return iter([(read_dgcnn if kind == "DGCNN" else read_gspan)(source, options)])
    if source.suffix != ".txt":
        raise _unknown(source.name)
    return _or_unknown(_tables(source, others, wanted, options))


def _or_unknown(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Add the list of formats to an error in a file that may be no table at all."""
    try:
        yield next(batches)
    except ValueError as error:
        raise ValueError(f"{error}. lemango reads {FORMATS}") from None
    yield from batches


def _joined(batches: Iterator[Batch], side: Source | None, options: Options) -> Iterator[Batch]:
    side = side if options.table is None else _given(options.table)
    table = None if side is None else SideTable(_whole(side, options))
    for batch in batches:
        if table is not None:
            batch = batch._replace(table=table.extend(batch.table))
        yield batch
    if table is not None:
        table.warn_of_unused_rows()


def _only(path: Path, sources: list[Source], what: str) -> Source | None:
    if len(sources) > 1:
        raise ValueError(
            f"{path} has several {what}: {sorted(str(source.path) for source in sources)!r:.300}"
        )
    return sources[0] if sources else None


def _several_files(
    path: Path, sources: list[Source], wanted: Sequence[str], options: Options
) -> Iterator[Batch]:
    """Read a folder or a zip."""
    if any(_TU_EDGES.search(source.path.name) for source in sources):
        graphs, y = load_tu(path, options.directed)
        return _joined(
            iter([Batch(graphs, numbered(str(path), len(graphs)), y, y is not None and y.dtype.kind == "i")]),
            None,
            options,
        )
    sources = [source for source in sources if not _NOTES.match(source.path.name)]
    tables = [source for source in sources if source.suffix in TABLES]
    graph_files = [source for source in sources if source.suffix in GRAPH_FILES]
    if graph_files:
        batches = iter([read_graph_files(str(path), graph_files, options)])
    else:
        main = [source for source in sources if source.suffix in SD_FILES + SMILES_FILES]
        main = main or [source for source in tables if "edge" in source.path.name.lower()] or tables
        main = main or [source for source in sources if source.suffix in _TEXTS]
        source = _only(path, main, "files of data; give one of them")
        if source is None:
            raise _unknown(path, "has no file in a format that lemango knows")
        batches = _one_file(source, tables, wanted, options)
        tables = [
            table for table in tables if table not in (source, _vertices_beside(source, tables, options))
        ]
    side = (
        None
        if options.table
        else _only(path, tables, "tables; choose the one with the targets by --table, or table= in Python")
    )
    return _joined(batches, side, options)


def _may_be_data(source: Source, folder: list[Source]) -> bool:
    """Return whether reading a folder with these files may take this one."""
    name = source.path.name.lower()
    datasets = [
        _TU_EDGES.sub("_", other.path.name).lower() for other in folder if _TU_EDGES.search(other.path.name)
    ]
    if datasets:
        return name.startswith(tuple(datasets)) and source.suffix in (".txt", ".json")
    if _NOTES.match(name) or not visible(source.path):
        return False
    usual = (*TABLES, *GRAPH_FILES, *SD_FILES, *SMILES_FILES)
    return source.suffix in usual or (
        source.suffix in _TEXTS and not any(other.suffix in usual for other in folder)
    )


def would_read(data: Path, file: Path) -> bool:
    """Return whether reading ``data`` may take ``file`` with it, now or once that exists."""
    places = {file.resolve(), file.parent.resolve() / file.name}  # which differ for a link
    if not data.is_dir():
        names = _names_of_vertices(data.name)
        beside = (
            [other.resolve() for other in data.parent.glob("*") if other.name.lower() in names]
            if names
            else []
        )
        return any(
            p in beside or (p.parent == data.parent.resolve() and p.name.lower() in names) for p in places
        )
    folder = in_folder(data)
    sources = [source for source in folder if (data / source.path).resolve() in places]
    for place in places:
        if place.is_relative_to(data.resolve()):
            inner = PurePosixPath(place.relative_to(data.resolve()).as_posix())
            sources.append(Source(str(place), inner, 0, io.BytesIO))
    return any(_may_be_data(source, folder) for source in sources)


def is_saved(path: Path) -> bool:
    """Return whether a file is from ``lemango.save``, by its name or by the comment of its zip."""
    if path.suffix.lower() == ".lemango":
        return True
    if not path.is_file():  # a pipe can be read only once
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment.startswith(b"lemango ")
    except (OSError, zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError):
        return False


def _saved(path: Path) -> Batch:
    graphs = load(path)
    if not isinstance(graphs, Graphs):
        raise ValueError(f"{path} holds a {type(graphs).__name__}, not graphs")
    return Batch(graphs, numbered(str(path), len(graphs)))


def read_batches(path: PathLike, options: Options, wanted: Sequence[str] = ()) -> Iterator[Batch]:
    """Yield the graphs of a file or a folder in any format, a few thousand at a time where the format allows.

    ``wanted`` names the columns that describe whole graphs, so that none is taken for data of their edges.
    """
    path = Path(path).expanduser()
    if path.is_dir():
        yield from _several_files(path, in_folder(path), wanted, options)
        return
    source = Source.of(path)
    if source.suffix in _GRAPH6:
        graphs = load_graph6(path)
        yield from _joined(iter([Batch(graphs, numbered(str(path), len(graphs)))]), None, options)
    elif is_saved(path):
        yield from _joined(iter([_saved(path)]), None, options)
    elif source.suffix == ".zip" or (source.suffix not in TABLES and zipfile.is_zipfile(path)):
        try:
            archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
            raise ValueError(f"{path} is no whole zip file ({error})") from None
        with archive:
            yield from _several_files(path, in_zip(archive, path), wanted, options)
    else:
        beside = [
            Source.of(other)
            for other in path.parent.glob(f"*{path.suffix}")
            if "edge" in path.name.lower() and other.is_file()
        ]
        yield from _joined(_one_file(source, beside, wanted, options), None, options)
