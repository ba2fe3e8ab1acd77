"""From adjacency matrices and from flat arrays of edges."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy.sparse

from lemango.core import native
from lemango.data.adapters.kinds import as_list, kind_of
from lemango.data.items import Items, offsets
from lemango.data.packed import Packed, pack

_LARGE = 2**20
"""Go is asked at once whether it can take a graph of more vertices, before anything of that size is made."""


def node_offsets(n_nodes: Any) -> np.ndarray:
    """Return where each graph's vertices start, after checking their numbers."""
    sizes = _whole("n_nodes", n_nodes)
    if sizes.ndim != 1 or (sizes < 0).any():
        raise ValueError("n_nodes must list the number of vertices of each graph")
    start = offsets(sizes)
    if sizes.max(initial=0) > _LARGE:
        native.call("validate", graphs={"nodes": {"start": start}, "edges": {"start": np.zeros_like(start)}})
    return start


def _whole(name: str, values: Any) -> np.ndarray:
    array = np.asarray(values)
    if array.dtype.kind == "f" and (array == np.trunc(array)).all() and (abs(array) < 2**62).all():
        return array.astype(np.int64)
    if array.dtype.kind not in "iu":
        raise ValueError(f"{name} must be integers")
    return array


def _flat(values: Any) -> Any:
    if np.ma.isMaskedArray(values):
        return values.tolist()  # with None where it is masked, which is then refused
    return np.asarray(values) if hasattr(values, "__array__") else values


def from_edges(
    edges: Any,
    n_nodes: Any,
    labels: Any,
    attributes: Any,
    edge_labels: Any,
    edge_attributes: Any,
    weights: Any,
    directed: bool,
) -> Packed:
    """See ``Graphs.from_edges``."""
    start, ends = node_offsets(n_nodes), _whole("edges", edges)
    ends = ends if ends.size else np.empty((0, 2), np.int64)
    if ends.shape[1:] != (2,):
        raise ValueError(f"edges must have a row of two vertices per edge, not the shape {ends.shape}")
    if (outside := (ends < 0) | (ends >= start[-1])).any():
        row = np.argwhere(outside)[0, 0]
        raise ValueError(
            f"edge {row} is {ends[row].tolist()}, but n_nodes gives the vertices 0 to {start[-1] - 1}"
        )
    owner = np.searchsorted(start, ends[:, 0], side="right") - 1
    source, target = (ends[:, side].astype(np.int64) - start[owner] for side in (0, 1))
    if (across := (target < 0) | (target >= np.diff(start)[owner])).any():
        row = np.argmax(across)
        other = np.searchsorted(start, ends[row, 1], side="right") - 1
        raise ValueError(
            f"edge {row} is {ends[row].tolist()}, which joins graph {owner[row]} and graph {other}"
        )
    given = Items.build(
        "edge",
        offsets([len(ends)]),
        _flat(edge_labels),
        _flat(edge_attributes),
        _flat(weights),
        where=lambda row: f"edge {row}, in graph {owner[row]},",
        source=source,
        target=target,
    )
    graphs = pack(
        "arrays",
        Items.build("vertex", start, _flat(labels), _flat(attributes)),
        given.select(np.argsort(owner, kind="stable"), offsets(np.bincount(owner, minlength=len(start) - 1))),
        np.full(len(start) - 1, bool(directed)),
    )
    if graphs.nodes.sizes.max(initial=0) > _LARGE:
        native.call("validate", graphs=graphs.request())
    return graphs


def fold_arcs(arcs: Items) -> tuple[Items, np.ndarray]:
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


def matrix_entries(matrix: Any, i: int) -> tuple[int, np.ndarray, np.ndarray, np.ndarray]:
    """Return the size of a matrix, and the rows, columns and values of its nonzero entries, row by row."""
    try:
        matrix = (
            scipy.sparse.coo_matrix(matrix, copy=True)
            if scipy.sparse.issparse(matrix)
            else np.asarray(matrix)
        )
    except ValueError:
        raise ValueError(f"graph {i} has rows of different lengths") from None
    shape = matrix.shape if matrix.shape != (0,) else (0, 0)
    if len(shape) != 2 or shape[0] != shape[1] or matrix.dtype.kind not in "biuf":
        raise ValueError(
            f"graph {i} must be a square matrix of real numbers, not {shape} of {matrix.dtype}; "
            "for lists of edges, use Graphs.from_edges"
        )
    if isinstance(matrix, np.ndarray):
        rows, columns = np.nonzero(matrix.reshape(shape))
        values = matrix.reshape(shape)[rows, columns]
    else:
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        order = np.lexsort((matrix.col, matrix.row))
        rows, columns, values = matrix.row[order], matrix.col[order], matrix.data[order]
    if not np.isfinite(values).all():
        raise ValueError(f"graph {i} has entries that are not finite")
    return shape[0], rows, columns, values


def _per_vertex(name: str, parts: Iterable[Any] | None, sizes: list[int]) -> list[Any] | None:
    if parts is None:
        return None
    parts = list(parts)
    if len(parts) != len(sizes):
        raise ValueError(f"{name} must have a sequence for each of the {len(sizes)} graphs, not {len(parts)}")
    for i, (part, n) in enumerate(zip(parts, sizes, strict=True)):
        if not hasattr(part, "__len__") or isinstance(part, dict) or len(part) != n:
            raise ValueError(
                f"{name} of graph {i} must be a sequence with an entry for each of its {n} vertices"
            )
    return [entry for part in parts for entry in part]


def from_adjacency(
    matrices: Iterable[Any],
    labels: Iterable[Any] | None = None,
    attributes: Iterable[Any] | None = None,
) -> Packed:
    """See ``Graphs.from_adjacency``."""
    sizes, directed, edges = [], [], []
    for i, matrix in enumerate(as_list(matrices, "matrix")):
        n, rows, columns, values = matrix_entries(matrix, i)
        mirror = np.lexsort((rows, columns))
        symmetric = np.array_equal([rows, columns], [columns[mirror], rows[mirror]])
        directed.append(not (symmetric and np.array_equal(values, values[mirror])))
        kept = directed[-1] | (rows <= columns)
        sizes.append(n)
        edges.append(np.array([rows[kept], columns[kept], values[kept]], float))
    start = node_offsets(sizes)
    source, target, weights = np.hstack([np.empty((3, 0)), *edges])
    weighted = bool((weights != 1).any())
    edge_start = offsets([part.shape[1] for part in edges])
    return pack(
        "matrix",
        Items.build(
            "vertex",
            start,
            _per_vertex("labels", labels, sizes),
            _per_vertex("attributes", attributes, sizes),
        ),
        Items.build("edge", edge_start, weights=weights if weighted else None, source=source, target=target),
        np.array(directed, bool),
        weighted=weighted,
    )


def refuse_edge_lists(matrices: list[Any]) -> None:
    """Refuse 2 by 2 matrices whose rows are just as likely two edges, unless larger ones show what is meant."""
    if any(
        scipy.sparse.issparse(matrix) or kind_of(matrix) != "matrix" or len(matrix) > 2 for matrix in matrices
    ):
        return
    for i, matrix in enumerate(matrices):
        if len(matrix) == 2 and all(len(row) == 2 for row in matrix):
            ends = np.asarray(matrix)
            edges = {frozenset(row) for row in ends.tolist()}
            if ends.dtype.kind in "iu" and len(edges) == 2 and all(len(edge) == 2 for edge in edges):
                raise ValueError(
                    f"graph {i} is {ends.tolist()}, which may be a matrix or two edges; "
                    "say which with Graphs.from_adjacency or Graphs.from_edges"
                )
