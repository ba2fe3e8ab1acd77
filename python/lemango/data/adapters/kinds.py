"""Tells the kinds of input apart, without importing their libraries."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cache
from typing import Any

import numpy as np
import scipy.sparse

_CLASSES = {
    ("lemango", "Graphs"): "Graphs",
    ("networkx", "Graph"): "networkx",
    ("igraph", "Graph"): "igraph",
    ("rdkit", "Mol"): "RDKit",
    ("torch_geometric", "Data"): "PyG",
    ("grakel", "Graph"): "GraKeL",
    ("builtins", "str"): "SMILES",
}


@cache
def _kind_of_class(cls: type) -> str | None:
    names = ((base.__module__.partition(".")[0], base.__name__) for base in cls.__mro__)
    return next(filter(None, map(_CLASSES.get, names)), None)


def is_matrix(edges: Any) -> bool:
    """Return whether the edges of a graph for GraKeL are a matrix. A list of tuples is a list of edges."""
    if isinstance(edges, list | tuple):
        return len(edges) > 0 and all(isinstance(row, list | np.ndarray) for row in edges)
    return scipy.sparse.issparse(edges) or getattr(edges, "ndim", 0) == 2


def _is_for_grakel(item: Any) -> bool:
    """Return whether ``item`` is a graph's edges, followed by up to two dictionaries of labels."""
    if not (isinstance(item, list | tuple) and 1 <= len(item) <= 3):
        return False
    edges, *labels = item
    if not all(part is None or isinstance(part, Mapping) for part in labels):
        return False
    if isinstance(edges, list | tuple) and all(isinstance(edge, tuple) for edge in edges):
        return True
    return isinstance(edges, Mapping | Set) or is_matrix(edges) or _is(edges, "grakel", "Graph")


def kind_of(item: Any) -> str | None:
    """Return the kind of graph that ``item`` is, or ``None``."""
    cls: Any = type(item)
    if kind := _kind_of_class(cls):
        return kind
    if _is_for_grakel(item):
        return "GraKeL"
    nested = isinstance(item, list | tuple) and all(
        isinstance(row, list | tuple | np.ndarray) for row in item
    )
    return "matrix" if nested or scipy.sparse.issparse(item) or getattr(item, "ndim", 0) == 2 else None


def _is(item: Any, module: str, name: str) -> bool:
    return any(base.__name__ == name and base.__module__.startswith(module) for base in type(item).__mro__)


def dataset_of(graphs: Any) -> Any:
    """Return the PyG dataset that ``graphs`` is or loads, or ``None``."""
    if _is(graphs, "torch", "DataLoader"):
        batches = graphs.batch_sampler
        sampler = graphs.sampler if batches is None else getattr(batches, "sampler", None)
        in_order = _is(sampler, "torch", "SequentialSampler") or _is(
            graphs.dataset, "torch", "IterableDataset"
        )
        if not in_order or getattr(batches, "drop_last", False):
            raise ValueError(
                "this DataLoader shuffles or drops graphs, so rows would not match their targets; pass its dataset"
            )
        graphs = graphs.dataset
    return graphs if _is(graphs, "torch_geometric", "Dataset") else None


def _unbatched(items: Iterable[Any]) -> Iterator[Any]:
    """Yield each graph. Being a generator, this also hides a length that RDKit's suppliers find by reading to their end."""
    for item in items:
        if hasattr(type(item), "to_data_list"):
            yield from item.to_data_list()
        else:
            yield item


def as_iterator(graphs: Any) -> Iterator[Any]:
    """Iterate over a sequence of graphs, and refuse what only looks like one."""
    if hasattr(graphs, "to_data_list"):
        return iter(graphs.to_data_list())
    if isinstance(graphs, os.PathLike):
        raise ValueError("expected graphs, not a path; read the file with load_data")
    if _is(graphs, "torch", "DataLoader"):
        dataset_of(graphs)  # refuses one that shuffles
        return _unbatched(graphs.dataset)
    if hasattr(graphs, "columns") or getattr(getattr(graphs, "dtype", None), "kind", "") in ("O", "U", "T"):
        if len(getattr(graphs, "shape", ())) == 2 and graphs.shape[1] != 1:
            raise ValueError("expected a sequence of graphs, not a table; pass the column that holds them")
        return _unbatched(np.asanyarray(graphs).ravel())
    if not isinstance(graphs, list | tuple) and (kind := kind_of(graphs)) not in (None, "Graphs"):
        raise ValueError(f"expected a sequence of graphs, not a single {kind} graph; put it in a list")
    if isinstance(graphs, Mapping | Set | bytes) or not (
        isinstance(graphs, Iterable) or hasattr(graphs, "__getitem__")
    ):
        raise ValueError(f"expected an ordered sequence of graphs, not {type(graphs).__name__}")
    return _unbatched(graphs)


def as_list(graphs: Any, kind: str | None = None) -> list[Any]:
    """List a sequence of graphs, which must all be of ``kind`` if that is given."""
    items = list(as_iterator(graphs))
    for i, item in enumerate(items if kind else ()):
        if kind_of(item) != kind:
            raise ValueError(f"graph {i} is {item!r:.60}, but should be a {kind} graph like the others")
    return items
