"""Reads data that vertices or edges hold under keys, as in networkx and igraph."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from lemango.data.graphs import Keys
from lemango.data.items import Items, Where, encode_reals

_DEFAULT_KEYS = {"labels": "label", "attributes": "attributes", "weights": "weight"}
_ARGUMENTS = {
    "vertex": {"labels": "label", "attributes": "attributes"},
    "edge": {"labels": "edge_label", "attributes": "edge_attributes", "weights": "weight"},
}


def keyed_items(
    kind: str,
    start: np.ndarray,
    records: Sequence[Mapping[Hashable, Any]],
    where: Where,
    keys: dict[str, Keys],
    **ends: Any,
) -> Items:
    """Pack the data under ``keys``, which names the key or keys for each column."""
    found = set().union(*records)
    listed = ", ".join(sorted(map(repr, found))) or "none"
    arguments = _ARGUMENTS[kind]
    chosen: dict[str, list[Hashable]] = {}
    for column, given in keys.items():
        names = list(given) if isinstance(given, list | tuple) else [] if given is None else [given]
        if names and found.issuperset(names):
            chosen[column] = names
        elif records and names and given != _DEFAULT_KEYS[column]:
            missing = next(name for name in names if name not in found)
            raise ValueError(
                f"{arguments[column]}: no {kind} has the key {missing!r}; the keys found are {listed}"
            )
    declined = {_DEFAULT_KEYS[column] for column, given in keys.items() if given is None}
    if found - declined and not chosen and keys["labels"] is not None:
        raise ValueError(
            f"{kind} data was found only under the keys {listed}. Choose from them, as in "
            f"Graphs.from_networkx(graphs, {arguments['labels']}={min(map(repr, found - declined))}) or with "
            f"{arguments['attributes']}=, or pass {arguments['labels']}=None to use none"
        )

    def values(column: str, name: Hashable) -> list[Any]:
        items = [record.get(name) for record in records]
        missing = [i for i, item in enumerate(items) if item is None]
        if missing and column == "weights":  # whole graphs may be unweighted
            absent = np.bincount(np.searchsorted(start, missing, side="right") - 1, minlength=len(start) - 1)
            unweighted[:] = np.repeat(absent == np.diff(start), np.diff(start))
            missing = [i for i in missing if not unweighted[i]]
            items = [0 if item is None else item for item in items]
        if missing:
            raise ValueError(
                f"{where(missing[0])} has no {name!r}, though others do; "
                f"give it one, or pass {arguments[column]}=None"
            )
        return items

    unweighted = np.zeros(len(records), bool)
    data: dict[str, Any] = {}
    for column, names in chosen.items():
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
    weights = np.where(unweighted, np.nan, items.columns["weights"])
    return Items(start, {**items.columns, "weights": weights}, items.values)
