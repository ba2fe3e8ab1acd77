"""The packed collection of graphs."""

from __future__ import annotations

import html
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np

from lemango.core import native
from lemango.data.items import Items

Keys = Hashable | list[Hashable] | None
Role = Literal["auto", "one_hot", "labels", "attributes"] | None


class Graphs:
    """An immutable collection of graphs, packed into flat arrays.

    Make one with a ``from_...`` method or a function such as ``load_tu``. Indexing
    by an integer, a slice, a mask or an array of indices gives a ``Graphs``, and
    ``+`` joins two. Vertices keep their order, and are numbered from 0 in each graph.

    Examples
    --------
    >>> X = Graphs.from_edges([(0, 1), (1, 2), (3, 4)], n_nodes=[3, 2], labels=list("CCOCN"))
    >>> len(X), X.n_nodes.tolist(), X[1].n_edges.tolist()
    (2, [3, 2], [1])
    """

    def __init__(self, nodes: Items, edges: Items, directed: np.ndarray, n_coordinates: int = 0) -> None:
        self._nodes, self._edges, self._directed = nodes, edges, directed
        self._n_coordinates = n_coordinates  # how many of the last vertex attributes are a position

    @classmethod
    def _from_reply(cls, reply: dict[str, Any]) -> Graphs:
        nodes, edges = Items.from_reply(reply["nodes"]), Items.from_reply(reply["edges"], "source", "target")
        directed = reply["directed"] if len(reply["directed"]) else np.zeros(len(nodes.sizes), bool)
        return cls(nodes, edges, directed)

    def _request(self) -> dict[str, Any]:
        return {"nodes": self._nodes.request(), "edges": self._edges.request(), "directed": self._directed}

    @staticmethod
    def from_networkx(
        graphs: Iterable[Any],
        label: Keys = "label",
        attributes: Keys = "attributes",
        edge_label: Keys = "label",
        edge_attributes: Keys = "attributes",
        weight: Keys = "weight",
    ) -> Graphs:
        """Pack networkx graphs of any of its four classes.

        Each other argument is the key under which vertices or edges hold that data,
        a list of keys, or ``None`` to leave it out. Several labels make a tuple, and
        several attributes are put side by side. A default key may be absent, but data
        under other keys only is an error, so that none is ignored by accident.
        """
        from lemango.data.convert.networkx import from_networkx

        return from_networkx(graphs, label, attributes, edge_label, edge_attributes, weight)

    @staticmethod
    def from_igraph(
        graphs: Iterable[Any],
        label: Keys = "label",
        attributes: Keys = "attributes",
        edge_label: Keys = "label",
        edge_attributes: Keys = "attributes",
        weight: Keys = "weight",
    ) -> Graphs:
        """Pack igraph graphs, with the arguments of ``from_networkx``."""
        from lemango.data.convert.igraph import from_igraph

        return from_igraph(graphs, label, attributes, edge_label, edge_attributes, weight)

    @staticmethod
    def from_smiles(
        smiles: Iterable[str],
        errors: Literal["raise", "empty"] = "raise",
        invariants: Sequence[str] = ("element",),
        hydrogens: bool = False,
    ) -> Graphs:
        """Parse molecules with RDKit, and label atoms by element and bonds by type.

        Parameters
        ----------
        smiles
            The molecules. White space around them is ignored.
        errors
            With ``"empty"``, a missing or unparsable molecule becomes a graph without
            vertices, so that rows stay aligned with their targets.
        invariants
            What labels an atom: any of ``"element"``, ``"degree"``, ``"hydrogens"``,
            ``"charge"``, ``"isotope"``, ``"ring"``, ``"aromatic"``, ``"hybridization"`` and
            ``"chirality"``; or ``"morgan"`` for the first six, as in Morgan fingerprints.
        hydrogens
            Whether to add hydrogen atoms as vertices.
        """
        from lemango.data.convert.rdkit import from_smiles

        return from_smiles(smiles, errors, invariants, hydrogens)

    @staticmethod
    def from_rdkit(
        molecules: Iterable[Any],
        errors: Literal["raise", "empty"] = "raise",
        invariants: Sequence[str] = ("element",),
        coordinates: bool = False,
    ) -> Graphs:
        """Pack RDKit molecules, as ``from_smiles`` does.

        With ``coordinates``, the atoms' positions in the first conformer are their attributes.
        """
        from lemango.data.convert.rdkit import from_rdkit

        return from_rdkit(molecules, errors, invariants, coordinates)

    @staticmethod
    def from_pyg(data: Iterable[Any], x: Role = "auto", edge_attr: Role = "auto", pos: bool = True) -> Graphs:
        """Pack PyTorch Geometric graphs: a dataset, a batch or a list of ``Data``.

        ``x`` and ``edge_attr`` say what those tensors hold: ``"one_hot"`` labels,
        integer ``"labels"``, real ``"attributes"``, or ``None`` to leave them out. By
        default they are one-hot if they have two or more columns and look so, otherwise
        labels if they have an integer type, and otherwise attributes. ``pos`` gives
        coordinates, which follow the other attributes, and ``edge_weight`` gives weights.
        """
        from lemango.data.convert.pyg import from_pyg

        return from_pyg(data, x=x, edge_attr=edge_attr, pos=pos)[0]

    @staticmethod
    def from_adjacency(
        matrices: Iterable[Any], labels: Iterable[Any] | None = None, attributes: Iterable[Any] | None = None
    ) -> Graphs:
        """Pack dense or sparse adjacency matrices.

        An asymmetric matrix is a directed graph. If any entry is other than 0 and 1, the
        entries are weights. ``labels`` and ``attributes`` have a sequence for each graph.
        """
        from lemango.data.convert.arrays import from_adjacency

        return from_adjacency(matrices, labels, attributes)[0]

    @staticmethod
    def from_edges(
        edges: Any,
        n_nodes: Any,
        *,
        labels: Any = None,
        attributes: Any = None,
        edge_labels: Any = None,
        edge_attributes: Any = None,
        weights: Any = None,
        directed: bool = False,
    ) -> Graphs:
        """Pack flat arrays that describe a whole collection.

        Parameters
        ----------
        edges
            A row of two vertices per edge, in any order. Vertices are numbered from 0
            through all graphs. List an undirected edge once; twice makes parallel edges.
        n_nodes
            The number of vertices of each graph.
        labels, attributes
            An entry or a row per vertex.
        edge_labels, edge_attributes, weights
            An entry or a row per edge.
        directed
            Whether edges run from their first vertex to their second.
        """
        from lemango.data.convert.arrays import from_edges

        return from_edges(edges, n_nodes, labels, attributes, edge_labels, edge_attributes, weights, directed)

    @staticmethod
    def concatenate(parts: Iterable[Graphs]) -> Graphs:
        """Join any number of collections, in time linear in their total size."""
        parts = list(parts) or [Graphs.from_edges([], [])]
        return Graphs(
            Items.concatenate("vertex", [part._nodes for part in parts]),
            Items.concatenate("edge", [part._edges for part in parts]),
            np.concatenate([part._directed for part in parts]),
            max(part._n_coordinates for part in parts),
        )

    def to_networkx(self) -> list[Any]:
        """Return a networkx graph for each, with data under the default keys of ``from_networkx``."""
        from lemango.data.convert.networkx import to_networkx

        return to_networkx(self)

    def to_pyg(self, orders: Sequence[int] = (), y: Any = None, **set_options: Any) -> list[Any]:
        """Return a PyTorch Geometric ``Data`` for each graph, which ``from_pyg`` reads back.

        For each k ≥ 2 in ``orders`` it also holds the k-sets of a k-GNN, and batches correctly:

        - ``members_k``: the k vertices of each set;
        - ``edge_index_k``: the pairs of sets that are local neighbours;
        - ``type_k``: each set's labelled isomorphism type, numbered from 0 within this call;
        - ``type_hash_k``: the same as a 64-bit hash, which is the same in every call.

        ``set_options`` are ``sets``, ``max_sets``, ``node_labels``, ``edge_labels`` and
        ``random_state`` of ``KGNNClassifier``.
        """
        from lemango.data.convert.pyg_export import to_pyg

        return to_pyg(self, orders, y, set_options)

    def with_edge_lengths(self, keep_coordinates: bool = False) -> Graphs:
        """Return the graphs with the distance between its ends as each edge's last attribute.

        The coordinates are those from RDKit or PyG's ``pos``, or else all vertex attributes.
        They are dropped unless ``keep_coordinates``, as they change when a graph is rotated.
        """
        nodes, edges = dict(self._nodes.columns), dict(self._edges.columns)
        points = nodes.get("attributes")
        if points is None:
            raise ValueError("the graphs have no coordinates; give them as vertex attributes")
        others = points.shape[1] - (self._n_coordinates or points.shape[1])
        first = self._nodes.start[self._edges.owners()]
        steps = points[first + edges["source"], others:] - points[first + edges["target"], others:]
        old = edges.get("attributes", np.empty((len(steps), 0)))
        edges["attributes"] = np.column_stack([old, np.linalg.norm(steps, axis=1)])
        if not keep_coordinates:
            del nodes["attributes"]
            nodes.update({"attributes": points[:, :others].copy()} if others else {})
        return Graphs(
            Items(self._nodes.start, nodes, self._nodes.values),
            Items(self._edges.start, edges, self._edges.values),
            self._directed,
            self._n_coordinates if keep_coordinates else 0,
        )

    @property
    def n_nodes(self) -> np.ndarray:
        """The number of vertices of each graph."""
        return self._nodes.sizes

    @cached_property
    def n_edges(self) -> np.ndarray:
        """The number of joined pairs of distinct vertices in each graph."""
        counts = native.call("count_edges", graphs=self._request())
        counts.flags.writeable = False
        return counts

    @property
    def shape(self) -> tuple[int]:
        """The number of graphs, as scikit-learn asks for it."""
        return (len(self),)

    def __len__(self) -> int:
        return len(self._directed)

    def __getitem__(self, key: Any) -> Graphs:
        if isinstance(key, tuple) and len(key) == 2 and key[1] is Ellipsis:
            key = key[0]
        if isinstance(key, slice):
            indices = np.arange(*key.indices(len(self)))
        else:
            indices = np.atleast_1d(key)
            if indices.dtype == bool and np.shape(key) == self.shape:
                indices = np.flatnonzero(indices)
            if (
                isinstance(key, tuple)
                or indices.ndim > 1
                or (indices.size and indices.dtype.kind not in "iu")
            ):
                raise IndexError(f"index by an integer, a slice, a mask of length {len(self)} or integers")
            if (outside := (indices < -len(self)) | (indices >= len(self))).any():
                raise IndexError(f"there is no graph {indices[outside][0]} among {len(self)}")
            indices = indices.astype(np.int64) % max(1, len(self))
        nodes, edges = self._nodes.take(indices), self._edges.take(indices)
        return Graphs(nodes, edges, self._directed[indices], self._n_coordinates)

    def __iter__(self) -> Iterator[Graphs]:
        return (self[i] for i in range(len(self)))

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.fromiter(self, object, len(self))

    def __add__(self, other: Graphs) -> Graphs:
        return Graphs.concatenate([self, other]) if isinstance(other, Graphs) else NotImplemented

    def __reduce__(self) -> tuple[Any, ...]:
        return Graphs, (self._nodes, self._edges, self._directed, self._n_coordinates)

    def _facts(self) -> dict[str, str]:
        facts = {}
        for one, many, items in (("vertex", "vertices", self._nodes), ("edge", "edges", self._edges)):
            if len(self):
                facts[many] = (
                    f"{items.sizes.mean():.1f} on average, {items.sizes.min()} to {items.sizes.max()}"
                )
            if "labels" in items.columns:
                used = np.flatnonzero(np.bincount(items.columns["labels"] + 1)[1:])
                shown = [f"{items.values[i]!r:.30}" for i in used[:6]] + ["..."] * (len(used) > 6)
                facts[f"{one} labels"] = f"{len(used)} ({', '.join(shown)})"
            if "attributes" in items.columns:
                facts[f"{one} attributes"] = str(items.columns["attributes"].shape[1])
        if "weights" in self._edges.columns:
            facts["edge weights"] = "yes"
        if self._directed.any():
            facts["directed"] = f"{self._directed.sum()} of them"
        return facts

    def __repr__(self) -> str:
        return "\n  ".join(
            [f"Graphs: {len(self)}", *(f"{name}: {fact}" for name, fact in self._facts().items())]
        )

    def _repr_html_(self) -> str:
        return facts_table({"graphs": str(len(self)), **self._facts()})


def facts_table(facts: dict[str, str]) -> str:
    """Return names and values as an HTML table in which they stay text."""
    cell = '<{0} style="text-align: left" class="tex2jax_ignore mathjax_ignore">{1}</{0}>'
    rows = (cell.format("th", html.escape(k)) + cell.format("td", html.escape(v)) for k, v in facts.items())
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
