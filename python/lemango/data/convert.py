"""Turns whatever an estimator was given into ``Graphs``, in one place, and holds later input to that reading."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from lemango.data.adapters.arrays import from_adjacency, refuse_edge_lists
from lemango.data.adapters.grakel import from_grakel
from lemango.data.adapters.igraph import from_igraph
from lemango.data.adapters.keyed import KeyNames
from lemango.data.adapters.kinds import as_list, dataset_of, kind_of
from lemango.data.adapters.networkx import from_networkx
from lemango.data.adapters.pyg import from_pyg
from lemango.data.adapters.rdkit import Chemistry, from_molecules
from lemango.data.geometry import STEPS
from lemango.data.graphs import Graphs
from lemango.data.items import Items, Label
from lemango.data.packed import Packed
from lemango.data.reading import Reading, differences

__all__ = [
    "Reading",
    "after_steps",
    "as_graphs",
    "conform",
    "convert",
    "gather",
    "holds_molecules",
    "read",
    "record",
]

UsesLabels = Callable[[str], bool]
"""Whether an estimator looks at its ``"node_labels"``, or at its ``"edge_labels"``."""

_UNLABELLED = "nothing"


def gather(X: Any) -> Any:
    """Return ``Graphs``, or a sequence of graphs of another kind that can be read more than once."""
    if isinstance(X, Graphs):
        return X
    dataset = dataset_of(X)
    if dataset is not None and len(dataset):
        return dataset  # it may know what its columns hold
    items = as_list(X)
    if _kind(items) == "Graphs":
        return Graphs.concatenate(as_list(items, "Graphs"))
    return items


def _kind(items: Any) -> str | None:
    return next(filter(None, map(kind_of, items)), None) if len(items) else "Graphs"


def holds_molecules(gathered: Any) -> bool:
    """Return whether the result of ``gather`` is molecules, raw or packed."""
    if isinstance(gathered, Graphs):
        return "molecules" in gathered._reading
    return _kind(gathered) in ("SMILES", "RDKit")


def _read(items: Any, reading: Reading, n_jobs: int | None) -> Packed:
    kind = _kind(items)
    if kind in ("SMILES", "RDKit"):
        return from_molecules(items, "raise", Chemistry.recorded(reading.get("molecules", {})), n_jobs)
    if kind in ("networkx", "igraph"):
        adapter = from_networkx if kind == "networkx" else from_igraph
        return adapter(items, KeyNames(**reading.get("keys", {})))
    if kind == "PyG":
        options = reading.get("PyG", {})
        if (
            options and "source" not in reading
        ):  # format 1 took labels only from tensors, or as to_pyg writes them
            exported = any("node_labels" in graph or "edge_labels" in graph for graph in items)
            options = options | dict.fromkeys(["label", "edge_label"], "auto" if exported else None)
        return from_pyg(items, **options)
    if kind == "GraKeL":
        return from_grakel(items)
    if kind == "matrix":
        if "matrix" not in reading:
            refuse_edge_lists(items)
        return from_adjacency(items)
    raise ValueError(
        f"graph 0 is {items[0]!r:.60}; give Graphs, or a sequence of networkx or igraph graphs, "
        "RDKit molecules, SMILES, PyG Data, adjacency matrices or GraKeL's [edges, labels]"
    )


def read(X: Any, reading: Reading, n_jobs: int | None = None) -> Graphs:
    """Return ``X`` as ``Graphs``. Raw input takes the options and the steps that ``reading`` has for its kind."""
    items = gather(X)
    if isinstance(items, Graphs):
        return items
    return after_steps(Graphs(*_read(items, reading, n_jobs)), reading)


def after_steps(fresh: Graphs, reading: Reading) -> Graphs:
    """Return newly read graphs after the steps that ``reading`` has for their kind."""
    graphs = fresh._packed
    if not graphs.reading.get("steps") and graphs.reading.get("source") == reading.get("source"):
        for name, arguments in reading.get("steps", []):
            graphs = STEPS[name](graphs, **arguments)
    return Graphs(*graphs)


def _form(label: Label) -> str:
    if isinstance(label, tuple):
        return f"({', '.join(map(_form, label))})"
    return "string" if isinstance(label, str) else "integer"


def _forms(items: Items) -> list[str]:
    """Return the kinds of value that label some vertices or edges."""
    forms = set(map(_form, items.values))
    if items.start[-1] and ("labels" not in items.columns or items.columns["labels"].min() < 0):
        forms.add(_UNLABELLED)
    return sorted(forms)


def _largest(items: Items) -> int:
    return min(max((value for value in items.values if isinstance(value, int)), default=0), 2**53)


def _sides(graphs: Packed) -> list[tuple[str, str, Items]]:
    return [("node_labels", "vertex", graphs.nodes), ("edge_labels", "edge", graphs.edges)]


def record(graphs: Graphs) -> Reading:
    """Return what an estimator that is fitted on ``graphs`` keeps of their reading."""
    reading = {"source": "arrays"} | graphs._reading
    if reading.get("directed") and not graphs._packed.one_way().any():
        reading["directed"] = None  # they equal undirected graphs
    sides = _sides(graphs._packed)
    forms = {option: _forms(items) for option, _, items in sides}
    largest = {option: _largest(items) for option, _, items in sides}
    return reading | {"forms": forms, "largest": largest}


def _check_direction(graphs: Packed, directed: bool | None) -> None:
    if directed is False and np.count_nonzero(graphs.directed) and graphs.one_way().any():
        raise ValueError(
            f"graph {graphs.one_way().argmax()} is directed, but the graphs of fit were not; make it undirected. "
            "To mix both kinds, convert them together with a Graphs.from_... method, and index that"
        )
    if not directed:
        return
    undirected = ~graphs.directed & (graphs.edges.sizes > 0)
    # A symmetric matrix, or PyG's pairs of arcs, cannot say that they are directed.
    if undirected.any() and graphs.reading.get("source") not in ("matrix", "PyG"):
        raise ValueError(
            f"graph {undirected.argmax()} is undirected, but the graphs of fit were directed; read it with "
            "directed=True, or give each of its edges as two arcs"
        )


def _check_forms(graphs: Packed, reading: Reading, uses: UsesLabels) -> None:
    """Refuse labels that cannot equal any of those in ``fit``, so that all graphs would look alike."""
    same_source = graphs.reading.get("source") == reading.get("source")
    for option, kind, items in _sides(graphs):
        known = reading.get("forms", {}).get(option)
        if not known or not items.values:
            continue
        if same_source and any(_form(value) in known for value in items.values):
            continue  # labels of a new kind among familiar ones are just new labels
        strange = np.array([_form(value) not in known for value in items.values] + [False])
        strange = strange[items.columns["labels"]]
        if strange.any() and uses(option):
            first = int(strange.argmax())
            raise ValueError(
                f"graph {items.owners()[first]} has the {kind} label {items.values[items.columns['labels'][first]]!r:.60}, "
                f"but those of fit were labelled by {' or '.join(known):.200}; label both alike, or fit with {option}=False"
            )


def _check_indices(graphs: Packed, reading: Reading, uses: UsesLabels) -> None:
    """Refuse to compare the indices of one-hot columns with labels from elsewhere that cannot be those indices."""
    if graphs.reading.get("source") == reading.get("source"):
        return
    for option, kind, items in _sides(graphs):
        given, fitted = (one.get("one_hot", {}).get(option) for one in (graphs.reading, reading))
        if not given and not fitted:
            continue
        largest = reading.get("largest", {}).get(option, 0) if given else _largest(items)
        if largest >= (given or fitted) and uses(option):
            raise ValueError(
                f"{given or fitted} one-hot columns cannot stand for {kind} labels up to {largest}, so these graphs "
                "are numbered otherwise than those of fit; pass a TUDataset itself, or read both the same way"
            )


def conform(graphs: Graphs, reading: Reading, uses: UsesLabels = lambda _: True) -> Graphs:
    """Return graphs as an estimator with this reading takes them, or refuse them."""
    if not len(graphs):
        return graphs
    for fitted, given in differences(reading, graphs._reading):
        raise ValueError(
            f"these graphs were read with {given}, but those of fit with {fitted}; read them the same way"
        )
    packed = graphs._packed
    _check_direction(packed, reading.get("directed"))
    _check_forms(packed, reading, uses)
    _check_indices(packed, reading, uses)
    aligned = packed.aligned(reading)
    return graphs if aligned is packed else Graphs(*aligned)


def convert(X: Any, n_jobs: int | None = None) -> tuple[Graphs, Reading]:
    """Return ``X`` as ``Graphs``, and the reading that an estimator keeps."""
    graphs = read(X, {}, n_jobs)
    return graphs, record(graphs)


def as_graphs(X: Any, reading: Reading | None = None, n_jobs: int | None = None) -> Graphs:
    """Return ``X`` as ``Graphs``, read as ``reading`` says if that is given."""
    graphs = read(X, reading or {}, n_jobs)
    return conform(graphs, reading) if reading else graphs
