"""The packed collection of graphs."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np

from lemango.core import native
from lemango.data import depiction, edits, geometry
from lemango.data.adapters.arrays import from_adjacency, from_edges
from lemango.data.adapters.frames import Frame, from_frames
from lemango.data.adapters.igraph import from_igraph
from lemango.data.adapters.keyed import LABEL, KeyNames, Keys
from lemango.data.adapters.networkx import from_networkx, to_networkx
from lemango.data.adapters.pyg import Role, from_pyg
from lemango.data.adapters.rdkit import Chemistry, from_molecules
from lemango.data.adapters.rdkit_export import to_rdkit
from lemango.data.items import Items
from lemango.data.packed import Packed, join, pack
from lemango.data.reading import Reading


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

    def __init__(
        self,
        nodes: Items,
        edges: Items,
        directed: np.ndarray,
        n_coordinates: int = 0,
        descriptors: np.ndarray | None = None,
        reading: Reading | None = None,
    ) -> None:
        self._packed = Packed(nodes, edges, directed, n_coordinates, descriptors, reading or {})
        self._nodes, self._edges, self._directed, self._n_coordinates, _, self._reading = self._packed
        if descriptors is not None:
            descriptors.flags.writeable = False

    @classmethod
    def _from_reply(
        cls, reply: dict[str, Any], n_coordinates: int = 0, reading: Reading | None = None
    ) -> Graphs:
        """Take graphs from Go. Without a ``reading``, they count as newly read arrays."""
        nodes, edges = Items.from_reply(reply["nodes"]), Items.from_reply(reply["edges"], "source", "target")
        directed = reply["directed"] if len(reply["directed"]) else np.zeros(len(nodes.sizes), bool)
        descriptors = native.matrix(reply["descriptors"]) if "descriptors" in reply else None
        if reading is None:
            reading = pack("arrays", nodes, edges, directed).reading
        return cls(nodes, edges, directed, n_coordinates, descriptors, reading)

    def _request(self) -> dict[str, Any]:
        return self._packed.request()

    @staticmethod
    def from_networkx(
        graphs: Iterable[Any],
        label: Keys = LABEL,
        attributes: Keys = "attributes",
        edge_label: Keys = "label",
        edge_attributes: Keys = "attributes",
        weight: Keys = "weight",
    ) -> Graphs:
        """Pack networkx graphs of any of its four classes.

        Each other argument is the key under which vertices or edges hold that data,
        a list of keys, or ``None`` to leave it out. Several labels make a tuple, and
        several attributes are put side by side. A default key may be absent. Where
        there are no labels, data under other keys is an error, so that none is ignored by accident.
        """
        return Graphs(
            *from_networkx(graphs, KeyNames(label, attributes, edge_label, edge_attributes, weight))
        )

    @staticmethod
    def from_igraph(
        graphs: Iterable[Any],
        label: Keys = LABEL,
        attributes: Keys = "attributes",
        edge_label: Keys = "label",
        edge_attributes: Keys = "attributes",
        weight: Keys = "weight",
    ) -> Graphs:
        """Pack igraph graphs, with the arguments of ``from_networkx``."""
        return Graphs(*from_igraph(graphs, KeyNames(label, attributes, edge_label, edge_attributes, weight)))

    @staticmethod
    def from_smiles(
        smiles: Iterable[str],
        errors: Literal["raise", "empty"] = "raise",
        invariants: str | Sequence[str] | None = None,
        hydrogens: bool = False,
        n_jobs: int | None = None,
    ) -> Graphs:
        """Parse molecules with RDKit, and label atoms by Morgan's invariants and bonds by type.

        Parameters
        ----------
        smiles
            The molecules. White space around them is ignored.
        errors
            With ``"empty"``, a missing or unparsable molecule becomes a graph without
            vertices, so that rows stay aligned with their targets. Models leave it out of training.
        invariants
            What labels an atom: any of ``"element"``, ``"degree"``, ``"hydrogens"``,
            ``"charge"``, ``"isotope"``, ``"ring"``, ``"aromatic"``, ``"hybridization"`` and
            ``"chirality"``, which adds R and S to atoms and E and Z to bonds. ``"morgan"``, the default,
            stands for the first six, as in Morgan fingerprints. Their order does not matter.
        hydrogens
            Whether hydrogen atoms are vertices.
        n_jobs
            The most processes that parse a list or column of several thousand molecules. By default there
            is one per core. With ``"chirality"`` there is only one.
        """
        return Graphs(*from_molecules(smiles, errors, Chemistry.chosen(invariants, hydrogens), n_jobs))

    @staticmethod
    def from_rdkit(
        molecules: Iterable[Any],
        errors: Literal["raise", "empty"] = "raise",
        invariants: str | Sequence[str] | None = None,
        coordinates: bool = False,
        hydrogens: bool = False,
    ) -> Graphs:
        """Pack RDKit molecules as ``from_smiles`` would their SMILES, with the atoms in their order.

        With ``coordinates``, the atoms' positions in the first conformer are their attributes.
        A 2-D drawing is refused.
        """
        return Graphs(
            *from_molecules(molecules, errors, Chemistry.chosen(invariants, hydrogens, coordinates))
        )

    @staticmethod
    def from_pyg(
        data: Iterable[Any],
        x: Role = "auto",
        edge_attr: Role = "auto",
        pos: bool = True,
        label: str | list[str] | None = "auto",
        edge_label: str | list[str] | None = "auto",
    ) -> Graphs:
        """Pack PyTorch Geometric graphs: a dataset, a loader that keeps its order, a batch or a list of ``Data``.

        Parameters
        ----------
        x, edge_attr
            What those tensors hold: ``"one_hot"`` labels, integer ``"labels"``, real ``"attributes"``,
            attributes followed by so many one-hot columns, or ``None`` to leave them out. By default integers
            are labels, and a ``TUDataset`` says what its columns are. Other reals are one-hot if they have
            two or more columns and look so, and otherwise attributes.
        pos
            Whether ``pos`` gives coordinates, which follow the other attributes.
        label, edge_label
            Further keys that hold labels. By default these are ``z``, ``node_type`` and ``label``, and
            ``edge_type`` and ``edge_label``. Where there are no labels, data under other keys is an error.
        """
        return Graphs(*from_pyg(data, x, edge_attr, pos, label, edge_label))

    @staticmethod
    def from_adjacency(
        matrices: Iterable[Any], labels: Iterable[Any] | None = None, attributes: Iterable[Any] | None = None
    ) -> Graphs:
        """Pack dense or sparse adjacency matrices.

        An asymmetric matrix is a directed graph. If any entry is other than 0 and 1, the
        entries are weights. ``labels`` and ``attributes`` have a sequence for each graph.
        """
        return Graphs(*from_adjacency(matrices, labels, attributes))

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
        return Graphs(
            *from_edges(edges, n_nodes, labels, attributes, edge_labels, edge_attributes, weights, directed)
        )

    @staticmethod
    def from_frames(
        edges: Any,
        vertices: Any = None,
        *,
        graph: Any = None,
        source: Any = None,
        target: Any = None,
        vertex: Any = None,
        label: Keys = "auto",
        attributes: Keys = "auto",
        edge_label: Keys = "auto",
        edge_attributes: Keys = "auto",
        weight: Keys = "auto",
        directed: bool = False,
    ) -> Graphs:
        """Pack a data frame of edges, and perhaps one of vertices, in which graphs and vertices have names.

        Graphs and vertices come in the order of their first rows, in ``vertices`` if that is given.

        Parameters
        ----------
        graph, source, target, vertex
            The columns that name an edge's or a vertex's graph, an edge's ends, and a vertex within its graph.
            By default they have these names, or others as usual, such as ``src`` or ``node``.
        label, attributes, edge_label, edge_attributes, weight
            A column, a list of columns, or ``None``. By default the labels are ``label``, or else the only
            column of integers or text; the weights are ``weight``; and other real numbers are attributes.
            A column that is the same throughout each graph, as a target is, is not chosen.
        directed
            Whether rows are arcs. Otherwise, a graph whose rows all come in opposite pairs has an edge per pair.

        Examples
        --------
        >>> edges = {"graph": ["g", "g", "h"], "source": ["a", "b", "a"], "target": ["b", "c", "b"]}
        >>> Graphs.from_frames(edges).n_nodes.tolist()
        [3, 2]
        """
        names = {"graph": graph, "source": source, "target": target, "vertex": vertex}
        keys = KeyNames(label, attributes, edge_label, edge_attributes, weight)
        nodes = None if vertices is None else Frame.of(vertices, "vertices")
        return Graphs(*from_frames(Frame.of(edges, "edges"), nodes, names, keys, directed)[0])

    @staticmethod
    def concatenate(parts: Iterable[Graphs]) -> Graphs:
        """Join any number of collections, in time linear in their total size."""
        return Graphs(*join([part._packed for part in list(parts) or [Graphs.from_edges([], [])]]))

    def to_networkx(self) -> list[Any]:
        """Return a networkx graph for each, with data under the default keys of ``from_networkx``."""
        return to_networkx(self._packed)

    def to_rdkit(self) -> list[Any]:
        """Return an RDKit molecule for each graph that was read from one, with its atoms in their order.

        Stereochemistry and coordinates are left out. A molecule that could not be parsed has no atoms.
        """
        return list(to_rdkit(self._packed))

    def to_pyg(
        self, orders: Sequence[int] = (), y: Any = None, numbering: Graphs | None = None, **set_options: Any
    ) -> list[Any]:
        """Return a PyTorch Geometric ``Data`` for each graph, which ``from_pyg`` reads back.

        Labels become integers that are the same in every call: integers stay, molecules' get a
        column per invariant with RDKit's numbers, and others are hashed. For an embedding layer,
        give the training graphs as ``numbering``: their labels are 1, 2, ..., and all others 0.

        For each k ≥ 2 in ``orders`` it also holds the k-sets of a k-GNN, and batches correctly:

        - ``members_k``: the k vertices of each set;
        - ``edge_index_k``: the pairs of sets that are local neighbours;
        - ``type_k``: each set's labelled isomorphism type, numbered from 0 within this call;
        - ``type_hash_k``: the same as a 64-bit hash, which is the same in every call.

        ``set_options`` are ``sets``, ``max_sets``, ``node_labels``, ``edge_labels`` and
        ``random_state`` of ``KGNNClassifier``.
        """
        from lemango.data.adapters.pyg_export import to_pyg

        return to_pyg(self._packed, orders, y, None if numbering is None else numbering._packed, set_options)

    def with_labels(self, labels: Any) -> Graphs:
        """Return the graphs with other vertex labels: one per vertex, a sequence per graph, or ``None``.

        Examples
        --------
        >>> X = Graphs.from_smiles(["CO", "N"], invariants="element")
        >>> X.with_labels(X.labels != "C").labels.tolist()
        [0, 1, 1]
        """
        return Graphs(*edits.with_labels(self._packed, labels))

    def with_attributes(self, attributes: Any) -> Graphs:
        """Return the graphs with other vertex attributes: a row per vertex, a matrix per graph, or ``None``."""
        return Graphs(*edits.with_attributes(self._packed, attributes))

    def with_descriptors(self, table: Any) -> Graphs:
        """Return the graphs with a number or a row of numbers each, for ``Descriptors`` and the networks.

        Rows go by position. The columns of a data frame or a dict go by name, so later ones may have another order.
        """
        return Graphs(*edits.with_descriptors(self._packed, table))

    def with_edge_lengths(self, keep_coordinates: bool = False, columns: Any = None) -> Graphs:
        """Return the graphs with the distance between its ends as each edge's last attribute.

        Parameters
        ----------
        keep_coordinates
            Whether the vertices keep their coordinates, which change when a graph is rotated.
        columns
            The vertex attributes that are coordinates. By default they are those from RDKit or PyG's
            ``pos``, or else all attributes if there are two or three.
        """
        return Graphs(*geometry.with_edge_lengths(self._packed, keep_coordinates, columns))

    def with_radius_edges(self, cutoff: float, keep_coordinates: bool = False, columns: Any = None) -> Graphs:
        """Return the graphs with an edge between any two vertices at most ``cutoff`` apart, and no others.

        An edge's length is its attribute. The other arguments are those of ``with_edge_lengths``.

        Examples
        --------
        >>> X = Graphs.from_edges([], [3], attributes=[(0, 0), (3, 4), (9, 9)]).with_radius_edges(5)
        >>> X.edges.tolist(), X.edge_attributes.tolist()
        ([[0, 1]], [[5.0]])
        """
        return Graphs(*geometry.with_radius_edges(self._packed, cutoff, keep_coordinates, columns))

    @property
    def labels(self) -> np.ndarray | None:
        """The label of each vertex, through all graphs, or ``None``."""
        return self._nodes.labels()

    @property
    def attributes(self) -> np.ndarray | None:
        """A row of attributes per vertex, through all graphs, or ``None``."""
        return self._nodes.columns.get("attributes")

    @property
    def edges(self) -> np.ndarray:
        """A row of two vertices per edge, numbered through all graphs as in ``from_edges``."""
        ends = np.column_stack([self._edges.columns["source"], self._edges.columns["target"]])
        return ends + self._nodes.start[self._edges.owners(), None]

    @property
    def edge_labels(self) -> np.ndarray | None:
        """The label of each of ``edges``, or ``None``."""
        return self._edges.labels()

    @property
    def edge_attributes(self) -> np.ndarray | None:
        """A row of attributes for each of ``edges``, or ``None``."""
        return self._edges.columns.get("attributes")

    @property
    def descriptors(self) -> np.ndarray | None:
        """A row of descriptors per graph, or ``None``."""
        return self._packed.descriptors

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
        return Graphs(*self._packed.take(indices))

    def __iter__(self) -> Iterator[Graphs]:
        return (self[i] for i in range(len(self)))

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.fromiter(self, object, len(self))

    def __add__(self, other: Graphs) -> Graphs:
        return Graphs.concatenate([self, other]) if isinstance(other, Graphs) else NotImplemented

    def __reduce__(self) -> tuple[Any, ...]:
        return Graphs, tuple(self._packed)

    def _facts(self) -> dict[str, str]:
        facts = {}
        for one, many, items in (("vertex", "vertices", self._nodes), ("edge", "edges", self._edges)):
            if len(self):
                facts[many] = (
                    f"{items.sizes.mean():.1f} on average, {items.sizes.min()} to {items.sizes.max()}"
                )
            if "labels" in items.columns:
                used = np.flatnonzero(np.bincount(items.columns["labels"] + 1)[1:])
                values = list(dict.fromkeys(items.values[i] for i in used))
                shown = [f"{value!r:.30}" for value in values[:6]] + ["..."] * (len(values) > 6)
                facts[f"{one} labels"] = f"{len(values)} ({', '.join(shown)})"
            if "attributes" in items.columns:
                facts[f"{one} attributes"] = str(items.columns["attributes"].shape[1])
        if "weights" in self._edges.columns:
            facts["edge weights"] = "yes"
        if self.descriptors is not None:
            facts["descriptors"] = str(self.descriptors.shape[1])
        if self._directed.any():
            facts["directed"] = f"{self._directed.sum()} of them"
        return facts

    def __repr__(self) -> str:
        return "\n  ".join(
            [f"Graphs: {len(self)}", *(f"{name}: {fact}" for name, fact in self._facts().items())]
        )

    def _repr_html_(self) -> str:
        return facts_table({"graphs": str(len(self)), **self._facts()}) + depiction.preview(self._packed)


def facts_table(facts: dict[str, str]) -> str:
    """Return names and values as an HTML table in which they stay text."""
    cell = '<{0} style="text-align: left" class="tex2jax_ignore mathjax_ignore">{1}</{0}>'
    rows = (cell.format("th", html.escape(k)) + cell.format("td", html.escape(v)) for k, v in facts.items())
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
