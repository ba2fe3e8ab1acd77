"""Turns whatever an estimator was given into ``Graphs``, in one place."""

from __future__ import annotations

from typing import Any

from lemango.data.convert.arrays import from_adjacency
from lemango.data.convert.kinds import as_list, kind_of
from lemango.data.convert.pyg import from_pyg
from lemango.data.graphs import Graphs

Reading = dict[str, Any]
"""What a conversion decided from the data, by kind of input. An estimator keeps that of ``fit``."""


def convert(X: Any, reading: Reading | None = None) -> tuple[Graphs, Reading]:
    """Return ``X`` as ``Graphs``, read as ``reading`` says, and how it was read."""
    if isinstance(X, Graphs):
        return X, {}
    items = as_list(X)
    kind = next(filter(None, map(kind_of, items)), "Graphs" if not items else None)
    if kind is None:
        raise ValueError(
            f"graph 0 is {items[0]!r:.60}; give Graphs, or a sequence of networkx or igraph graphs, "
            "RDKit molecules, SMILES, PyG Data or adjacency matrices"
        )
    if kind in ("PyG", "matrix"):
        read: Any = from_pyg if kind == "PyG" else from_adjacency
        graphs, decided = read(items, **(reading or {}).get(kind, {}))
        return graphs, {kind: decided}
    readers: dict[str, Any] = {
        "Graphs": lambda parts: Graphs.concatenate(as_list(parts, "Graphs")),
        "networkx": Graphs.from_networkx,
        "igraph": Graphs.from_igraph,
        "RDKit": Graphs.from_rdkit,
        "SMILES": Graphs.from_smiles,
    }
    return readers[kind](items), {}


def as_graphs(X: Any, reading: Reading | None = None) -> Graphs:
    """Return ``X`` as ``Graphs``."""
    return convert(X, reading)[0]
