"""From a table of edges and one of vertices."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lemango.data.adapters.arrays import fold_arcs
from lemango.data.adapters.choice import choose_keys
from lemango.data.adapters.keyed import KeyNames, listed, recorded
from lemango.data.items import Items, encode_reals, offsets
from lemango.data.packed import Packed, pack

USUAL_NAMES = {
    "graph": ("graph", "graph_id", "graph id", "graphid", "graph_name"),
    "source": ("source", "src", "from"),
    "target": ("target", "dst", "to"),
    "vertex": ("vertex", "node", "vertex_id", "node_id", "id", "name"),
}


class Frame(NamedTuple):
    """A data frame, and how messages name it and its rows."""

    data: Any
    name: str
    where: Callable[[int], str]

    @classmethod
    def of(cls, given: Any, name: str) -> Frame:
        """Take a user's frame, or a dict of columns."""
        data = given.to_pandas() if hasattr(given, "to_pandas") else pd.DataFrame(given)
        return cls(data, name, lambda row: f"row {row} of {name}")

    def find(self, role: str, given: Any) -> Any:
        """Return the column that the user named for a role, or else the one with a usual name."""
        columns = list(self.data.columns)
        found = [column for column in columns if column == given]
        for usual in USUAL_NAMES[role] if given is None else ():
            found = found or [column for column in columns if str(column).strip().casefold() == usual]
        if len(found) != 1:
            raise ValueError(
                f"{self.name} must have one column {given or role!r}, but has the columns {columns!r:.300}"
            )
        return found[0]

    def column(self, name: Any) -> np.ndarray:
        """Return a column in which nothing is missing."""
        if list(self.data.columns).count(name) != 1:
            raise ValueError(
                f"{self.name} must have one column {name!r}, but has the columns {list(self.data.columns)!r:.300}"
            )
        absent = self.data[name].isna().to_numpy()
        if absent.any():
            raise ValueError(f"{self.where(int(absent.argmax()))} has no {name!r}")
        return self.data[name].to_numpy()

    def of_graphs(self, graph: Any, skipped: Sequence[Any]) -> list[Any]:
        """Return the columns that describe whole graphs, as they differ between graphs but within none."""
        others = [column for column in self.data.columns if column not in (graph, *skipped)]
        if not self.data[graph].duplicated().any():
            return [column for column in others if column not in ("label", "weight", "attributes")]
        texts = self.data[others].apply(lambda column: column.map(ascii))
        varies = texts.groupby(self.data[graph].to_numpy()).nunique().max()
        return [column for column in others if varies[column] <= 1 < texts[column].nunique(dropna=False)]


def _candidates(frame: Frame, graph: Any, named: list[Any], option: str, given: Any) -> dict[Any, list[Any]]:
    """Return the columns that may hold the data of vertices or edges."""
    whole = frame.of_graphs(graph, named)
    if "label" in whole and given == "auto":
        raise ValueError(
            f"in {frame.name}, 'label' is the same throughout each graph, so it may be the target. "
            f"Say {option}=None if it is, and otherwise {option}='label'"
        )
    skipped = {graph, *named, *(column for column in whole if column != "weight"), "id", "name", ""}
    return {column: frame.data[column].tolist() for column in frame.data.columns if column not in skipped}


def _items(
    kind: str, frame: Frame, n: int, label: Any, attributes: Any, weight: Any = None, **ends: Any
) -> Items:
    """Return an item per row, all in one graph."""

    def columns(names: Any, default: str) -> list[np.ndarray]:
        return (
            []
            if not n or (names == default and default not in frame.data)
            else list(map(frame.column, listed(names)))
        )

    parts, weights = columns(label, "label"), columns(weight, "weight")
    reals = [
        encode_reals(part.tolist(), "attributes", frame.where) for part in columns(attributes, "attributes")
    ]
    labels = (
        parts[0] if len(parts) == 1 else list(zip(*(part.tolist() for part in parts), strict=True)) or None
    )
    return Items.build(
        kind,
        offsets([n]),
        labels,
        np.hstack(reals) if reals else None,
        weights[0] if weights else None,
        frame.where,
        **ends,
    )


def _by_graph(items: Items, owner: np.ndarray, n_graphs: int) -> Items:
    return items.select(np.argsort(owner, kind="stable"), offsets(np.bincount(owner, minlength=n_graphs)))


def from_frames(
    edges: Frame, vertices: Frame | None, names: dict[str, Any], keys: KeyNames, directed: bool
) -> tuple[Packed, list[Any]]:
    """See ``Graphs.from_frames``; ``names`` has the columns that the user named. Also return the graphs' names."""
    graph, source, target = (edges.find(role, names.get(role)) for role in ("graph", "source", "target"))
    ends = pd.MultiIndex.from_arrays(
        [
            np.repeat(edges.column(graph), 2),
            np.column_stack([edges.column(source).astype(object), edges.column(target)]).ravel(),
        ]
    )
    if vertices is None:
        known, node_data = ends.unique(), {}
        vertices = Frame(pd.DataFrame(), "the table of vertices, which was not given,", str)
    else:
        own, name = vertices.find("graph", names.get("graph")), vertices.find("vertex", names.get("vertex"))
        known = pd.MultiIndex.from_arrays([vertices.column(own), vertices.column(name)])
        if known.has_duplicates:
            raise ValueError(
                f"{vertices.where(int(known.duplicated().argmax()))} repeats a vertex of its graph"
            )
        node_data = _candidates(vertices, own, [name], "label", keys.label)
    rows = known.get_indexer(ends)
    if (rows < 0).any():
        first = int(rows.argmin())
        raise ValueError(
            f"{edges.where(first // 2)} has the vertex {ends[first][1]!r}, which {vertices.name} lacks for its graph"
        )
    owner, graph_names = pd.factorize(known.get_level_values(0))
    local = pd.Series(owner).groupby(owner).cumcount().to_numpy()
    keys = choose_keys(
        keys, node_data, _candidates(edges, graph, [source, target], "edge_label", keys.edge_label)
    )
    nodes = _by_graph(
        _items("vertex", vertices, len(known), keys.label, keys.attributes), owner, len(graph_names)
    )
    data = keys.edge_label, keys.edge_attributes, keys.weight
    arcs = _items("edge", edges, len(edges.data), *data, source=local[rows[::2]], target=local[rows[1::2]])
    arcs = _by_graph(arcs, owner[rows[::2]], len(graph_names))
    if not directed:
        arcs = fold_arcs(arcs)[0]  # where every edge is listed both ways
    return pack(
        "keys", nodes, arcs, np.full(len(graph_names), bool(directed)), **recorded(keys)
    ), graph_names.tolist()
