"""To PyTorch Geometric, with the k-sets of a k-GNN."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lemango.core import native
from lemango.core.params import extra, plain, seed
from lemango.data.graphs import Graphs
from lemango.data.items import Items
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


def _exporter(items: Items, main: str, labels: str) -> Callable[[int, Any], dict[str, Any]]:
    """Return a function from a graph and its rows to tensors: attributes under ``main``, or else labels."""
    table, reals = items.integer_labels(), {}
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
            tensors[main] = torch.tensor(codes[:, None].astype(np.int64) if table is None else table[codes])
            tensors[labels] = [items.values[code] for code in codes] if table is None else tensors[main]
        for name in reals.keys() & own.keys():
            tensors[main if name == "attributes" else "edge_weight"] = torch.tensor(
                own[name][rows], dtype=reals[name]
            )
        return tensors

    return export


def to_pyg(X: Graphs, orders: Sequence[int], y: Any, set_options: dict[str, Any]) -> list[Any]:
    """See ``Graphs.to_pyg``."""
    targets = None if y is None else torch.tensor(check_targets(y, len(X)))
    node_tensors, edge_tensors = (
        _exporter(X._nodes, "x", "node_labels"),
        _exporter(X._edges, "edge_attr", "edge_labels"),
    )
    graphs = []
    for i, n in enumerate(X.n_nodes.tolist()):
        edges = X._edges.of(i)
        ends = np.array([edges["source"], edges["target"]], np.int64)
        back = np.flatnonzero((ends[0] != ends[1]) & ~X._directed[i])
        rows = np.concatenate([np.arange(ends.shape[1]), back])
        data = SetData(
            num_nodes=n,
            edge_index=torch.tensor(np.hstack([ends, ends[::-1, back]])),
            **node_tensors(i, slice(None)),
            **edge_tensors(i, rows),
        )
        if X._n_coordinates and data.x is not None and data.x.is_floating_point():
            data.x, data.pos = data.x[:, : -X._n_coordinates], data.x[:, -X._n_coordinates :]
        if targets is not None:
            data.y = targets[i : i + 1]
        graphs.append(data)
    config = {name: plain(name, value) for name, value in set_options.items() if name != "random_state"}
    config["random_state"] = seed(set_options.get("random_state", 0))
    for k in plain("orders", orders):
        if k != 1:
            _add_sets(
                graphs, k, native.call("gnn_sets", None, "auto", graphs=X._request(), config=config, order=k)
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
