"""From PyTorch Geometric."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from lemango.data.convert.arrays import node_offsets
from lemango.data.convert.kinds import as_list
from lemango.data.graphs import Graphs, Role
from lemango.data.items import Items, by_number, offsets


def _array(value: Any) -> Any:
    if not hasattr(value, "detach"):
        return value
    value = value.detach().cpu().to_dense()
    return (value.double() if value.is_floating_point() else value).numpy()


def _gather(graphs: list[Any], key: str, start: np.ndarray) -> Any:
    """Return a key's rows over all graphs, or ``None`` if no graph has any."""
    parts = [_array(getattr(graph, key, None)) for graph in graphs]
    present = [part for part in parts if part is not None and len(part)]
    if not present:
        return None
    for i, (part, n) in enumerate(zip(parts, np.diff(start), strict=True)):
        if (rows := 0 if part is None else len(part)) != n:
            raise ValueError(f"graph {i} has {rows} rows of {key}, not {n}")
    if not all(isinstance(part, np.ndarray) for part in present):
        return [label for part in present for label in part]
    present = [part.reshape(len(part), -1) for part in present]
    for i, part in enumerate(parts):
        if part is not None and len(part) and part[0].size != present[0].shape[1]:
            raise ValueError(f"graph {i} has {part[0].size} columns of {key}, not {present[0].shape[1]}")
    return np.concatenate(present)


def _read(kind: str, graphs: list[Any], start: np.ndarray, key: str, role: Role) -> tuple[Any, Any, Role]:
    """Return labels, attributes and the role that the tensor under ``key`` was given."""
    if role not in ("auto", "one_hot", "labels", "attributes", None):
        raise ValueError(f'{key} must be "auto", "one_hot", "labels", "attributes" or None, not {role!r}')
    if role is None:
        return None, None, None
    labels = _gather(
        graphs, "node_labels" if kind == "vertex" else "edge_labels", start
    )  # as to_pyg writes them
    values, attributes = _gather(graphs, key, start), None
    if values is not None and (values := np.asarray(values)).size:
        one_hot = ((values == 1).sum(axis=1) == 1) & ((values != 0).sum(axis=1) == 1)
        if role == "auto" and labels is not None:
            attributes = values if values.dtype.kind == "f" else None
        elif role == "auto" and values.shape[1] > 1 and one_hot.all():
            role = "one_hot"
        elif role == "auto":
            role = "attributes" if values.dtype.kind == "f" else "labels"
        if role == "one_hot" and not one_hot.all():
            raise ValueError(
                f"{key} is read as one-hot, but that of {by_number(kind, start)(one_hot.argmin())} is not"
            )
        if role == "attributes":
            attributes = values
        elif role != "auto":
            labels = values.argmax(axis=1) if role == "one_hot" else values
    if isinstance(labels, np.ndarray) and labels.shape[1:] == (1,):
        labels = labels.ravel()
    return labels, attributes, role


def _fold_arcs(arcs: Items) -> tuple[Items, np.ndarray]:
    """Make undirected each graph whose arcs come in opposite pairs with equal data."""
    source, target, owner = arcs.columns["source"], arcs.columns["target"], arcs.owners()
    data = [column for name, column in arcs.columns.items() if name not in ("source", "target")]
    forward, backward = (
        np.column_stack([*data, *ends, owner]) for ends in ((source, target), (target, source))
    )
    differs = (forward[np.lexsort(forward.T)] != backward[np.lexsort(backward.T)]).any(axis=1)
    directed = np.bincount(owner[differs], minlength=len(arcs.sizes)) > 0
    kept = directed[owner] | (source <= target)
    return arcs.select(kept, offsets(np.bincount(owner[kept], minlength=len(directed)))), directed


def _ends(graph: Any, i: int, n: int) -> np.ndarray:
    ends = _array(graph.edge_index)
    if ends is None and any(key in graph for key in ("adj", "adj_t")):
        raise ValueError(
            f"graph {i} has an adjacency matrix but no edge_index; load it without ToSparseTensor"
        )
    if ends is None or not ends.size:
        return np.empty((2, 0), np.int64)
    if ends.shape[:-1] != (2,) or ends.dtype.kind not in "iu" or ends.min() < 0 or ends.max() >= n:
        raise ValueError(f"edge_index of graph {i} must be two rows of its vertices 0 to {n - 1}")
    return ends


def from_pyg(
    data: Iterable[Any], x: Role = "auto", edge_attr: Role = "auto", pos: bool = True
) -> tuple[Graphs, dict[str, Any]]:
    """See ``Graphs.from_pyg``."""
    graphs = as_list(data, "PyG")
    sizes = [graph.num_nodes or 0 for graph in graphs]
    start = node_offsets(sizes)
    ends = [_ends(graph, i, sizes[i]) for i, graph in enumerate(graphs)]
    edge_start = offsets([part.shape[1] for part in ends])
    source, target = np.hstack([np.empty((2, 0), np.int64), *ends])

    labels, attributes, x = _read("vertex", graphs, start, "x", x)
    points = _gather(graphs, "pos", start) if pos else None
    if points is not None:
        attributes = points if attributes is None else np.hstack([attributes, points])
    edge_labels, edge_attributes, edge_attr = _read("edge", graphs, edge_start, "edge_attr", edge_attr)
    weights = _gather(graphs, "edge_weight", edge_start)
    arcs = Items.build(
        "edge", edge_start, edge_labels, edge_attributes, weights, source=source, target=target
    )
    nodes = Items.build("vertex", start, labels, attributes)
    packed = Graphs(nodes, *_fold_arcs(arcs), 0 if points is None else points.shape[1])
    return packed, {"x": x, "edge_attr": edge_attr, "pos": points is not None}
