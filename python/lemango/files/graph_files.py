"""GraphML, GML, GEXF and DOT, which networkx reads."""

from __future__ import annotations

import contextlib
import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from xml.parsers import expat

from lemango.core.params import extra
from lemango.data.adapters.choice import choose_keys
from lemango.data.adapters.networkx import from_networkx
from lemango.data.graphs import Graphs
from lemango.files.columns import typed
from lemango.files.options import Options
from lemango.files.places import by_place
from lemango.files.sources import Source
from lemango.files.table import Batch, Table

GRAPH_FILES = (".graphml", ".gml", ".gexf", ".dot", ".gv")

_NO_DATA = {"id", "name", "networkx_key", "key", "viz", "graphics", "LabelGraphics"}
_DOT_LAYOUT = {"pos", "lp", "width", "height", "fontname", "fontsize"}


def _refuse_entities(content: bytes) -> None:
    """Refuse XML that defines entities, by which a small file can expand without end."""

    def refuse(name: str, *_: Any) -> None:
        raise ValueError(f"it defines the XML entity {name!r}, which may expand absurdly")

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = refuse
    parser.Parse(content, True)


def _read_graphml(nx: Any, content: bytes) -> list[Any]:
    _refuse_entities(content)
    # read_graphml would return only the first graph of several.
    graphs = list(nx.GraphMLReader()(string=content)) or [nx.read_graphml(io.BytesIO(content))]
    for graph in graphs:
        for records, defaults in (
            (graph.nodes(data=True), "node_default"),
            (graph.edges(data=True), "edge_default"),
        ):
            for *_, data in records:
                data.update(graph.graph.get(defaults, {}) | data)
    return graphs


def _read_gml(nx: Any, text: str) -> Any:
    try:
        return nx.parse_gml(text, label=None)
    except nx.NetworkXError as error:
        if "multigraph 1" not in str(error):
            raise
    # Only networkx declares that a graph has parallel edges.
    return nx.parse_gml(re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1), label=None)


def _read_dot(nx: Any, text: str) -> list[Any]:
    pydot = extra("pydot", "networkx")
    with contextlib.redirect_stdout(io.StringIO()) as complaint:
        parsed = pydot.graph_from_dot_data(text)
    if not parsed:
        raise ValueError(" ".join(complaint.getvalue().split()) or "it has no graph")
    graphs = []
    for dot in parsed:
        graph = nx.MultiDiGraph() if dot.get_type() == "digraph" else nx.MultiGraph()
        _add_dot(pydot, graph, dot.obj_dict, {"node": {}, "edge": {}})
        graph.graph.update(_unquoted(dot.get_attributes()))
        graphs.append((nx.DiGraph if graph.is_directed() else nx.Graph)(graph) if dot.get_strict() else graph)
    return graphs


def _unquoted(data: dict[str, Any]) -> dict[str, str]:
    return {_dot_text(key): _dot_text(value) for key, value in data.items() if key not in _DOT_LAYOUT}


def _dot_text(text: Any) -> str:
    text = str(text)
    return text[1:-1].replace('\\"', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text


def _add_dot(pydot: Any, graph: Any, dot: Any, defaults: dict[str, dict[str, str]]) -> list[str]:
    """Add a graph or subgraph of pydot's, and return its vertices. networkx would leave out subgraphs and defaults."""
    defaults, members = dict(defaults), []

    def vertices(end: Any) -> list[str]:
        if not isinstance(end, str):
            return _add_dot(pydot, graph, end, defaults)
        name = _dot_text(re.findall(r'"(?:\\.|[^"\\])*"|[^:]*', end)[0])  # without its port
        if name not in graph:
            graph.add_node(name)
            graph.nodes[name].update(defaults["node"])
        return [name]

    groups = (group for kind in ("nodes", "edges", "subgraphs") for group in dot[kind].values())
    for item in sorted((item for group in groups for item in group), key=lambda item: item["sequence"]):
        data = _unquoted(item["attributes"])
        if item["type"] == "edge":
            sources, targets = map(vertices, item["points"])
            graph.add_edges_from([(u, v, defaults["edge"] | data) for u in sources for v in targets])
            members += sources + targets
        elif item["type"] != "node":
            members += vertices(item)
        elif item["name"] in ("node", "edge"):
            defaults[item["name"]] = defaults[item["name"]] | data
        elif item["name"] != "graph":
            members += vertices(item["name"])
            graph.nodes[members[-1]].update(data)
    return list(dict.fromkeys(members))


def _read(source: Source, encoding: str) -> list[Any]:
    nx, content = extra("networkx", "networkx"), source.read()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if source.suffix == ".graphml":
                return _read_graphml(nx, content)
            if source.suffix == ".gexf":
                _refuse_entities(content)
                return [nx.read_gexf(io.BytesIO(content))]
            text = content.decode(encoding).removeprefix("\ufeff")
            return [_read_gml(nx, text)] if source.suffix == ".gml" else _read_dot(nx, text)
    except (MemoryError, ImportError):
        raise
    except Exception as error:  # the readers raise whatever a damaged file leads them to
        raise ValueError(
            f"{source.name} cannot be read as {source.suffix[1:].upper()}: {error!s:.300}"
        ) from None


def _columns(records: Iterable[dict[str, Any]]) -> dict[str, list[Any]]:
    columns = defaultdict(list)
    for record in records:
        for key in record.keys() - _NO_DATA:
            columns[key].append(record[key])
    return dict(sorted(columns.items()))


def _retype(records: list[dict[str, Any]], keys: Iterable[str]) -> None:
    """Read as numbers the values that a format can only hold as text."""
    for key in keys:
        holders = [record for record in records if isinstance(record.get(key), str)]
        for record, value in zip(holders, typed([record[key] for record in holders]), strict=True):
            record[key] = "" if value is None else value


def _labels_are_names(graph: Any, suffix: str) -> bool:
    """In GML and GEXF, ``label`` is the vertex's name unless it repeats. Elsewhere it may just spell the name."""
    labels = {name: str(label) for name, label in graph.nodes(data="label") if label is not None}
    if suffix in (".gml", ".gexf"):
        return len(set(labels.values())) == len(labels)
    return all(label in (str(name), "\\N") for name, label in labels.items())


def _natural(source: Source) -> list[Any]:
    """Sort g2 before g10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", str(source.path)))]


def read_graph_files(name: str, sources: Sequence[Source], options: Options) -> Batch:
    """Return the graphs in order of their files' names, with columns for the file, its folder and the graph's own data."""
    read = [
        (source, graph)
        for source in sorted(sources, key=_natural)
        for graph in _read(source, options.encoding)
    ]
    graphs = [graph for _, graph in read]

    def records(kind: str, suffixes: Sequence[str] = GRAPH_FILES) -> list[dict[str, Any]]:
        views = (getattr(graph, kind)(data=True) for source, graph in read if source.suffix in suffixes)
        return [item[-1] for view in views for item in view]

    for kind in ("nodes", "edges"):
        texts = records(kind, (".dot", ".gv"))
        _retype(texts, _columns(texts))
        _retype(records(kind, (".gexf", ".gml")), ["label"])
    nodes = _columns(records("nodes"))
    if all(_labels_are_names(graph, source.suffix) for source, graph in read):
        nodes.pop("label", None)
    keys = choose_keys(options.keys, nodes, _columns(records("edges")))
    own = [
        {k: str(v) for k, v in graph.graph.items() if isinstance(v, str | int | float)} for graph in graphs
    ]
    fields = sorted(set().union(*own) - {"file", "folder", "mode", "edge_default", "node_default"})
    folders = len({source.path.parent for source in sources}) > 1
    rows = [
        [str(source.path), *[source.path.parent.name] * folders, *(data.get(field, "") for field in fields)]
        for (source, _), data in zip(read, own, strict=True)
    ]
    table = Table(name, ["file", *["folder"] * folders, *fields], rows, [f"file {row[0]}" for row in rows])
    with by_place(table.where):
        return Batch(Graphs(*from_networkx(graphs, keys)), table)
