"""From PyTorch Geometric."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import numpy as np

from lemango.data.adapters.arrays import fold_arcs, node_offsets
from lemango.data.adapters.kinds import as_list, dataset_of
from lemango.data.items import Items, by_number, offsets
from lemango.data.packed import Packed, pack

Role = Literal["auto", "one_hot", "labels", "attributes"] | int | None
Blocks = list[list[int]]
"""The one-hot blocks that end a tensor: for each, the label of its first column and its width."""

_LABEL_KEYS = {
    "vertex": ("node_labels", "z", "node_type", "node_label", "label"),
    "edge": ("edge_labels", "edge_type", "edge_label", "label"),
}
_NO_DATA = re.compile(
    r"x|y|pos|edge_attr|edge_weight|batch|ptr|[ne]_id|name|idx|smiles|.*(index|mask)|(members|edge_index|type|type_hash)_\d+"
)
"""Keys that are read by name, or that hold targets or bookkeeping."""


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


def _is_one_hot(values: np.ndarray) -> np.ndarray:
    return ((values == 1).sum(axis=1) == 1) & ((values != 0).sum(axis=1) == 1)


def _known_blocks(dataset: Any, kind: str, width: int) -> Blocks | None:
    """Return the blocks of a ``TUDataset``. It numbers each column of labels from 0, so look up what it subtracted."""
    prefix = "node" if kind == "vertex" else "edge"
    sizes = getattr(dataset, "sizes", None)
    n_labels = sizes.get(f"num_{prefix}_labels") if isinstance(sizes, dict) else None
    if not n_labels or width not in (n_labels, n_labels + dataset.sizes[f"num_{prefix}_attributes"]):
        return None
    path = Path(dataset.raw_dir, f"{dataset.name}_{prefix}_labels.txt")
    if not path.is_file():
        return [[0, n_labels]]
    labels = np.loadtxt(path, np.int64, delimiter=",", ndmin=2)
    return np.column_stack([labels.min(axis=0), np.ptp(labels, axis=0) + 1]).tolist()


def _guess_role(kind: str, key: str, values: np.ndarray, dataset: Any) -> Role | Blocks:
    """Return what a tensor holds, going by its dataset, its type and lastly its values."""
    if values.dtype.kind != "f":
        return "labels"
    width = values.shape[1]
    blocks = _known_blocks(dataset, kind, width)
    if blocks:
        return "one_hot" if blocks == [[0, width]] else blocks
    if width > 1 and _is_one_hot(values).all():
        return "one_hot"
    binary = int(np.append(((values == 0) | (values == 1)).all(axis=0)[::-1], False).argmin())
    ending = np.flatnonzero((values[:, ::-1][:, :binary].cumsum(axis=1) == 1).all(axis=0)) + 1
    if len(ending) and ending[0] > 1:
        raise ValueError(
            f"the last {ending[-1]} columns of {key} look like one-hot labels after attributes. Pass the dataset itself, "
            f'or say which it is with Graphs.from_pyg(data, {key}={ending[-1]}) or {key}="attributes"'
        )
    return "attributes"


def _split(
    kind: str, key: str, values: np.ndarray, start: np.ndarray, role: Role | Blocks
) -> tuple[list[Any], Any]:
    """Return the columns of labels, and the attributes, that a tensor holds in a role."""
    if role == "attributes":
        return [], values
    if role == "labels":
        return [values], None
    width = values.shape[1]
    blocks = role if isinstance(role, list) else [[0, role if isinstance(role, int) else width]]
    first = width - sum(size for _, size in blocks)
    if first < 0:
        raise ValueError(f"{key} has {width} columns, but its last {width - first} are read as one-hot")
    attributes, labels = values[:, :first], []
    for lowest, size in blocks:
        block, first = values[:, first : first + size], first + size
        if not _is_one_hot(block).all():
            where = by_number(kind, start)(int(_is_one_hot(block).argmin()))
            raise ValueError(f"{key} is read as one-hot, but that of {where} is not")
        labels.append(lowest + block.argmax(axis=1)[:, None])
    return [np.hstack(labels)], attributes if attributes.size else None


def _keys_per_item(graphs: list[Any], keys: set[str], start: np.ndarray) -> set[str]:
    """Return those of the keys that have a row for each vertex, or for each edge."""

    def rows(graph: Any, key: str) -> int:
        value: Any = getattr(graph, key, None)
        return len(value) if isinstance(value, list | tuple) or len(getattr(value, "shape", ())) else 0

    sizes = np.diff(start).tolist()
    return {key for key in keys if start[-1] and [rows(graph, key) for graph in graphs] == sizes}


def _tuples(columns: list[Any]) -> Any:
    """Return a label per item from arrays or lists of them, side by side."""
    if columns and all(isinstance(column, np.ndarray) for column in columns):
        table = np.hstack(columns)
        return table.ravel() if table.shape[1] == 1 else table
    if len(columns) > 1:
        return list(zip(*(_tuples([column]) for column in columns), strict=True))
    return columns[0] if columns else None


class _Side:
    """The labels and attributes of the vertices or of the edges, and the options that they were read with."""

    def __init__(
        self, kind: str, graphs: list[Any], start: np.ndarray, role: Any, label: Any, dataset: Any
    ) -> None:
        key = "x" if kind == "vertex" else "edge_attr"
        counted = isinstance(role, int) and not isinstance(role, bool) and role > 0
        if not (
            counted or isinstance(role, list) or role in ("auto", "one_hot", "labels", "attributes", None)
        ):
            raise ValueError(
                f'{key} must be "auto", "one_hot", "labels", "attributes", a number of one-hot columns or None, not {role!r}'
            )
        self.kind, self.role, self.attributes, self.n_indices = kind, role, None, 0
        self.keys = [label] if isinstance(label, str) else list(label or [])
        columns = [_gather(graphs, name, start) for name in self.keys]
        for name, column in zip(self.keys, columns, strict=True):
            if column is None and start[-1]:
                raise ValueError(f"no graph has the key {name!r}, which should hold the {kind} labels")
        columns = [column for column in columns if column is not None]
        values = None if role is None else _gather(graphs, key, start)
        if values is not None and np.size(values):
            values = np.asarray(values).reshape(len(values), -1)
            if role == "auto" and _LABEL_KEYS[kind][0] in self.keys:  # as to_pyg writes them
                self.attributes = values if values.dtype.kind == "f" else None
            else:
                self.role = _guess_role(kind, key, values, dataset) if role == "auto" else role
                own, self.attributes = _split(kind, key, values, start, self.role)
                columns = own + columns
                if self.role == "one_hot" and _known_blocks(dataset, kind, values.shape[1]) is None:
                    self.n_indices = values.shape[1]
        self.labels = _tuples(columns)

    def check_used(self, unused: set[str]) -> None:
        """Refuse to leave out data that may be the only labels."""
        if unused and self.labels is None:
            option = "label" if self.kind == "vertex" else "edge_label"
            raise ValueError(
                f"{self.kind} data under the keys {', '.join(map(repr, sorted(unused)))} would be ignored. Choose from "
                f"them, as in Graphs.from_pyg(data, {option}={min(unused)!r}), or pass {option}=None to use none"
            )


def _label_keys(kind: str, found: set[str], role: Any) -> list[str]:
    """Return the usual keys of labels among those found."""
    exported, *others = _LABEL_KEYS[kind]
    if exported in found:
        return [exported] if role in ("auto", "attributes") else []
    return [key for key in others if key in found]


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
    data: Iterable[Any],
    x: Role | Blocks = "auto",
    edge_attr: Role | Blocks = "auto",
    pos: bool = True,
    label: str | list[str] | None = "auto",
    edge_label: str | list[str] | None = "auto",
) -> Packed:
    """See ``Graphs.from_pyg``."""
    graphs, dataset = as_list(data, "PyG"), dataset_of(data)
    sizes = [graph.num_nodes or 0 for graph in graphs]
    start = node_offsets(sizes)
    ends = [_ends(graph, i, sizes[i]) for i, graph in enumerate(graphs)]
    edge_start = offsets([part.shape[1] for part in ends])
    source, target = np.hstack([np.empty((2, 0), np.int64), *ends])

    all_keys = set().union(*(graph.keys() for graph in graphs))
    keys = {key for key in all_keys if not _NO_DATA.fullmatch(key)}
    # With as many arcs as vertices, only its name tells what a key describes.
    node_keys = {
        key for key in _keys_per_item(graphs, keys, start) if not key.startswith(("edge_", "weight"))
    }
    edge_keys = _keys_per_item(graphs, keys, edge_start) - node_keys
    if "edge_label_index" in all_keys:
        edge_keys -= {"edge_label"}  # the targets of link prediction
    node_labels = _label_keys("vertex", node_keys, x) if label == "auto" else label
    edge_labels = _label_keys("edge", edge_keys, edge_attr) if edge_label == "auto" else edge_label
    nodes = _Side("vertex", graphs, start, x, node_labels, dataset)
    edges = _Side("edge", graphs, edge_start, edge_attr, edge_labels, dataset)
    nodes.check_used(node_keys - {"node_labels"} if label == "auto" else set())
    edges.check_used(edge_keys - {"edge_labels", "weight"} if edge_label == "auto" else set())

    points, attributes = (
        _gather(graphs, "pos", start) if pos and "pos" in all_keys else None,
        nodes.attributes,
    )
    if points is not None:
        attributes = points if attributes is None else np.hstack([attributes, points])
    # PyG's from_networkx keeps networkx's name for weights.
    weight = "weight" if "weight" in edge_keys and "edge_weight" not in all_keys else "edge_weight"
    weights = _gather(graphs, weight, edge_start) if weight in all_keys else None
    arcs = Items.build(
        "edge", edge_start, edges.labels, edges.attributes, weights, source=source, target=target
    )
    packed = pack(
        "PyG",
        Items.build("vertex", start, nodes.labels, attributes),
        *fold_arcs(arcs),
        x=nodes.role,
        edge_attr=edges.role,
        pos=points is not None,
        label=nodes.keys if start[-1] else "auto",
        edge_label=edges.keys if edge_start[-1] else "auto",
    )
    packed = packed.noting(one_hot={"node_labels": nodes.n_indices, "edge_labels": edges.n_indices})
    return packed._replace(n_coordinates=0 if points is None else points.shape[1])
