"""Reads data that vertices or edges hold under keys, as in networkx and igraph."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lemango.data.items import Items, Where, encode_reals
from lemango.data.packed import Packed, pack

Keys = Hashable | list[Hashable] | None


class _Unchosen(str):
    """A default key, as opposed to the same key named by the user."""


LABEL = _Unchosen("label")


class KeyNames(NamedTuple):
    """The arguments of ``Graphs.from_networkx``."""

    label: Keys = LABEL
    attributes: Keys = "attributes"
    edge_label: Keys = "label"
    edge_attributes: Keys = "attributes"
    weight: Keys = "weight"


class Records(NamedTuple):
    """The data of all vertices, or of all edges."""

    start: np.ndarray
    data: Sequence[Mapping[Hashable, Any]]
    where: Where


_ARGUMENTS = {
    "vertex": {"labels": "label", "attributes": "attributes"},
    "edge": {"labels": "edge_label", "attributes": "edge_attributes", "weights": "weight"},
}
_NAMING_KEYS = {
    "Graphs.from_igraph": {"name", "id", "_nx_name", "_nx_multiedge_key"},
    "Graphs.from_networkx": {"id", "_igraph_index", "networkx_key"},
}
"""Where each library, and its readers of files, put the names of vertices and edges. Names are no data."""


def listed(given: Keys) -> list[Hashable]:
    """Return none, one or several keys as a list."""
    if isinstance(given, list | tuple):
        return list(given)
    return [] if given is None else [given]


def _choose(function: str, kind: str, records: Records, keys: KeyNames) -> dict[str, list[Hashable]]:
    """Return the keys of each column that the records have, and refuse to leave their only labels out."""
    found = set().union(*records.data)
    chosen: dict[str, list[Hashable]] = {}
    unused = found - _NAMING_KEYS[function]
    for column, argument in _ARGUMENTS[kind].items():
        given, default = getattr(keys, argument), KeyNames._field_defaults[argument]
        names = listed(given)
        unused -= set(names or [default])
        if names and found.issuperset(names):
            chosen[column] = names
        elif records.data and names and given != default:
            missing = next(name for name in names if name not in found)
            keys_found = ", ".join(sorted(map(repr, found))) or "none"
            raise ValueError(
                f"{argument}: no {kind} has the key {missing!r}; the keys found are {keys_found}"
            )
    labels, attributes = (_ARGUMENTS[kind][column] for column in ("labels", "attributes"))
    if unused and "labels" not in chosen and getattr(keys, labels) is not None:
        raise ValueError(
            f"{kind} data under the keys {', '.join(sorted(map(repr, unused)))} would be ignored. Choose from them, "
            f"as in {function}(graphs, {labels}={min(map(repr, unused))}) or with {attributes}=, "
            f"or pass {labels}=None to use none"
        )
    return chosen


def _items(function: str, kind: str, records: Records, keys: KeyNames, **ends: Any) -> Items:
    start, where = records.start, records.where

    def values(column: str, name: Hashable) -> list[Any]:
        items = [record.get(name) for record in records.data]
        missing = [i for i, item in enumerate(items) if item is None]
        if missing and column == "weights":  # whole graphs may be unweighted
            absent = np.bincount(np.searchsorted(start, missing, side="right") - 1, minlength=len(start) - 1)
            unweighted[:] = np.repeat(absent == np.diff(start), np.diff(start))
            missing = [i for i in missing if not unweighted[i]]
            items = [0 if item is None else item for item in items]
        if missing:
            raise ValueError(
                f"{where(missing[0])} has no {name!r}, though others do; "
                f"give it one, or pass {_ARGUMENTS[kind][column]}=None"
            )
        return items

    unweighted = np.zeros(len(records.data), bool)
    data: dict[str, Any] = {}
    for column, names in _choose(function, kind, records, keys).items():
        parts = [values(column, name) for name in names]
        if len(parts) == 1:
            data[column] = parts[0]
        elif column == "labels":
            data[column] = list(zip(*parts, strict=True))
        else:
            data[column] = np.hstack([encode_reals(part, column, where) for part in parts])
    items = Items.build(kind, start, where=where, **data, **ends)
    if not unweighted.any():
        return items
    return items.replace(weights=np.where(unweighted, np.nan, items.columns["weights"]))


def _labels_are_names(nodes: Items, names: Iterable[Sequence[Any]]) -> bool:
    """Return whether the labels look like those of GML and GEXF, which name each vertex.

    Then they are strings that never repeat within a graph, and either spell the names or never repeat at all.
    """
    if nodes.sizes.max() < 3 or not all(isinstance(value, str) for value in nodes.values):
        return False
    if len(nodes.values) < nodes.sizes.max():
        return False
    if len(nodes.values) == nodes.start[-1] and len(nodes.sizes) > 1 and nodes.sizes.min() > 3:
        return True
    for (first, last), own in zip(itertools.pairwise(nodes.start.tolist()), names, strict=True):
        labels = [nodes.values[code] for code in nodes.columns["labels"][first:last].tolist()]
        if len(set(labels)) < len(labels) or labels != list(map(str, own)):
            return False
    return True


def _plain(given: Keys) -> Any:
    names = [name if isinstance(name, int) else str.__str__(f"{name}") for name in listed(given)]
    return names[0] if len(names) == 1 else names or None


def recorded(keys: KeyNames) -> dict[str, Any]:
    """Return keys as a reading keeps them."""
    return {name: _plain(key) for name, key in keys._asdict().items()}


def pack_keyed(
    function: str,
    nodes: Records,
    edges: Records,
    ends: Any,
    directed: np.ndarray,
    names: Iterable[Sequence[Any]],
    keys: KeyNames,
) -> Packed:
    """Pack the data under ``keys``.

    ``ends`` has the edges' sources and their targets, ``names`` the names of each graph's vertices,
    and ``function`` is the one that errors advise.
    """
    vertices = _items(function, "vertex", nodes, keys)
    if isinstance(keys.label, _Unchosen) and vertices.values and _labels_are_names(vertices, names):
        raise ValueError(
            f"every vertex has a 'label' of its own, such as {vertices.values[0]!r:.60}, which looks like its name. "
            f"Use {function}(graphs, label=None) to leave names out, or label='label' to compare graphs by them"
        )
    arcs = _items(function, "edge", edges, keys, source=ends[0], target=ends[1])
    return pack("keys", vertices, arcs, directed, **recorded(keys))
