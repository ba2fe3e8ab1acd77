"""To PyTorch Geometric, with the k-sets of a k-GNN."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lemango.core import native
from lemango.core.params import extra, for_json, seed
from lemango.data.items import Items, Label
from lemango.data.packed import Packed
from lemango.data.targets import check_targets

torch = extra("torch", "pyg")
Data: Any = extra("torch_geometric.data", "pyg").Data


class SetData(Data):
    """``Data`` that knows how to batch its sets."""

    def __inc__(self, key: str, value: Any, *args: Any, **kwargs: Any) -> Any:
        if key.startswith("members_"):
            return self.num_nodes
        if key.startswith("edge_index_"):
            return len(self["members_" + key.removeprefix("edge_index_")])
        return super().__inc__(key, value, *args, **kwargs)


def _hashed(label: Label) -> int:
    return int.from_bytes(hashlib.sha256(ascii(label).encode()).digest()[:8], "little") >> 1


def _chemical_numbers() -> dict[Label, int]:
    """Return RDKit's numbers for the names in molecules' labels; an element's is its atomic number."""
    chem = extra("rdkit.Chem", "chem")
    elements = {chem.GetPeriodicTable().GetElementSymbol(z): z for z in range(119)}
    names = chem.HybridizationType.names | chem.BondType.names
    return {"": 0} | {name: int(value) for name, value in names.items()} | elements


def _numbers(items: Items, numbering: Items | None, molecules: bool) -> np.ndarray:
    """Return a row of integers for each of the label values, which is the same in every call."""
    if numbering is not None:
        known = {value: i for i, value in enumerate(sorted(set(numbering.values), key=ascii), 1)}
        return np.array([[known.get(value, 0)] for value in items.values], np.int64)
    table = items.integer_labels()
    if table is not None:
        return table
    if not molecules:
        return np.array([[_hashed(value)] for value in items.values], np.int64)
    known = _chemical_numbers()
    rows = (value if isinstance(value, tuple) else (value,) for value in items.values)
    return np.array(
        [[p if isinstance(p, int) else known.get(p, _hashed(p)) for p in row] for row in rows], np.int64
    )


def _exporter(
    items: Items, table: np.ndarray, main: str, labels: str
) -> Callable[[int, Any], dict[str, Any]]:
    """Return a function from a graph and its rows to tensors: attributes under ``main``, or else labels."""
    reals, exact = {}, np.array_equal(table, items.integer_labels())  # type: ignore[arg-type]
    for name in {"attributes", "weights"} & items.columns.keys():
        with np.errstate(over="ignore"):
            single = items.columns[name].astype(np.float32)
        reals[name] = (
            torch.float32 if np.array_equal(single, items.columns[name], equal_nan=True) else torch.float64
        )

    def export(i: int, rows: Any) -> dict[str, Any]:
        own, tensors = items.of(i), dict[str, Any]()
        if "labels" in own:
            codes = items.columns["labels"][items.start[i] : items.start[i + 1]][rows]
            tensors[main] = torch.tensor(table[codes])
            tensors[labels] = tensors[main] if exact else [items.values[code] for code in codes]
        for name in reals.keys() & own.keys():
            tensors[main if name == "attributes" else "edge_weight"] = torch.tensor(
                own[name][rows], dtype=reals[name]
            )
        return tensors

    return export


def to_pyg(
    X: Packed, orders: Sequence[int], y: Any, numbering: Packed | None, set_options: dict[str, Any]
) -> list[Any]:
    """See ``Graphs.to_pyg``."""
    targets = (
        None if y is None else torch.tensor(check_targets(y, len(X.directed), blanks=True, keep_text=False))
    )
    molecules = X.reading.get("source") == "molecules" and "labels" not in X.reading.get("replaced", [])
    node_tensors, edge_tensors = (
        _exporter(
            X.nodes,
            _numbers(X.nodes, None if numbering is None else numbering.nodes, molecules),
            "x",
            "node_labels",
        ),
        _exporter(
            X.edges,
            _numbers(X.edges, None if numbering is None else numbering.edges, molecules),
            "edge_attr",
            "edge_labels",
        ),
    )
    graphs = []
    for i, n in enumerate(X.nodes.sizes.tolist()):
        edges = X.edges.of(i)
        ends = np.array([edges["source"], edges["target"]], np.int64)
        back = np.flatnonzero((ends[0] != ends[1]) & ~X.directed[i])
        rows = np.concatenate([np.arange(ends.shape[1]), back])
        data = SetData(
            num_nodes=n,
            edge_index=torch.tensor(np.hstack([ends, ends[::-1, back]])),
            **node_tensors(i, slice(None)),
            **edge_tensors(i, rows),
        )
        if X.n_coordinates and data.x is not None and data.x.is_floating_point():
            data.x, data.pos = data.x[:, : -X.n_coordinates], data.x[:, -X.n_coordinates :]
        if targets is not None:
            data.y = targets[i : i + 1]
        graphs.append(data)
    config = {name: for_json(name, value) for name, value in set_options.items() if name != "random_state"}
    config["random_state"] = seed(set_options.get("random_state", 0))
    for k in for_json("orders", orders):
        if k != 1:
            _add_sets(
                graphs, k, native.call("gnn_sets", None, "auto", graphs=X.request(), config=config, order=k)
            )
    return graphs


def _add_sets(graphs: list[Any], k: int, sets: list[list[np.ndarray]]) -> None:
    known = np.unique(np.concatenate([np.empty(0, np.uint64), *(types for _, types, _, _ in sets)]))
    for data, (members, types, start, neighbors) in zip(graphs, sets, strict=True):
        own = np.repeat(np.arange(len(types)), np.diff(start))
        data[f"members_{k}"] = torch.tensor(np.sort(members.reshape(-1, k)).astype(np.int64))
        data[f"edge_index_{k}"] = torch.tensor(np.array([neighbors, own], np.int64))
        data[f"type_{k}"] = torch.tensor(np.searchsorted(known, types))
        data[f"type_hash_{k}"] = torch.tensor(types.view(np.int64))
