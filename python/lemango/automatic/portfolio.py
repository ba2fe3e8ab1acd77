"""The kernels that are worth trying on some graphs.

They were chosen, and are ordered, by how much each lowered the held-out error of the blend over
many kinds of data. No kernel wins everywhere, and most win somewhere.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lemango.automatic.effort import Effort
from lemango.automatic.problem import coordinates_of, viewed
from lemango.data.graphs import Graphs
from lemango.kernels import (
    NSPDK,
    RBF,
    Descriptors,
    EdgeHistogram,
    Graphlet,
    HashGraphKernel,
    HigherOrderWL,
    Kernel,
    MeanEmbedding,
    RandomWalk,
    ShortestPath,
    SlicedWasserstein,
    Tanimoto,
    VertexHistogram,
    WassersteinWL,
    WeisfeilerLeman,
)

_SMALL_COLLECTION_STEPS = 2500
"""Times an effort's steps per graph: what a member may spend in all, however few the graphs are."""
_MOST_NEIGHBOURS = 40


class Candidate(NamedTuple):
    """A kernel to try."""

    tier: int
    name: str
    kernel: Kernel
    steps: float = 0
    """An estimate of its counting, per graph, if that is more than linear."""
    standardizes: bool = False
    """Whether it learns the means of attributes or descriptors, which no two folds share."""
    cutoff: float = 0.0
    """If positive, it sees edges between the vertices that are so close."""


class Sizes(NamedTuple):
    """The mean numbers of things in a graph."""

    pairs: float
    wedges: float
    near_pairs: float
    """About how many are within six edges of each other."""
    walks: float
    """Of four edges, roughly."""

    @classmethod
    def of(cls, graphs: Graphs) -> Sizes:
        """Measure graphs."""
        n, edges = graphs.n_nodes.astype(float), graphs._edges
        first = graphs._nodes.start[edges.owners()]
        ends = np.concatenate([first + edges.columns["source"], first + edges.columns["target"]])
        degrees, owners = np.bincount(ends, minlength=int(n.sum())).astype(float), graphs._nodes.owners()
        arcs, wedges = (np.bincount(owners, degrees**power, len(n)) for power in (1, 2))
        branching = (wedges / arcs.clip(1) - 1).clip(1)
        reached = np.minimum(n, 2 * sum(branching**step for step in range(1, 7)))
        return cls(
            (n * (n + arcs / 4)).mean(), wedges.mean(), (n * reached).mean(), (wedges * branching**2).mean()
        )


def _raw(n_iter: int, labels: Any = True) -> Kernel:
    return WeisfeilerLeman(n_iter, node_labels=labels, normalize=False)


def _wl(n_iter: int, labels: Any = True) -> Kernel:
    return Tanimoto(WeisfeilerLeman(n_iter, node_labels=labels))


def _paths(n_iter: int, labels: Any = True, within: int | None = None) -> Kernel:
    return Tanimoto(ShortestPath(n_iter, max_distance=within, node_labels=labels))


def _laplace(base: Kernel) -> Kernel:
    return RBF(base, power=1)


def _size() -> Kernel:
    return VertexHistogram(node_labels=False, normalize=False)


@dataclass
class _Portfolio:
    graphs: Graphs
    classifies: bool
    seed: int

    def __post_init__(self) -> None:
        self.sizes = Sizes.of(self.graphs)

    def _mean(self, n_iter: int, gamma: float, attributes: bool = False, **options: Any) -> Kernel:
        options = {"n_features": 256, "structure": not attributes} | options
        return MeanEmbedding(n_iter, gamma, random_state=self.seed, attributes=attributes, **options)

    def _sliced(self, n_iter: int, attributes: bool = False) -> Kernel:
        return SlicedWasserstein(n_iter, 32, 8, not attributes, self.seed, attributes=attributes)

    def _hashed(self, base: Kernel, width: float, n_hashes: int = 10, **options: Any) -> Kernel:
        return Tanimoto(HashGraphKernel(base, n_hashes, width=width, random_state=self.seed, **options))

    def of_molecules(self) -> Iterator[Candidate]:
        """Yield kernels over several labellings of the atoms, from coarse to the user's own."""
        coarse, polar = ["element", "aromatic"], ["element", "hydrogens", "charge", "aromatic"]
        shape, sizes = ["hydrogens", "ring", "hybridization"], self.sizes
        atoms = _raw(0) + _raw(1, coarse) + _raw(0, polar) + _raw(0, shape)
        yield Candidate(0, "Tanimoto WL 2, elements", _wl(2, coarse))
        yield Candidate(0, "Tanimoto WL 3", _wl(3))
        yield Candidate(0, "Gaussian of atom counts", RBF(atoms))
        yield Candidate(0, "Tanimoto near paths 1", _paths(1, within=6), 2 * sizes.near_pairs)
        counts = _raw(1) + _raw(2, coarse) + _raw(1, polar) + _raw(1, shape)
        yield Candidate(int(self.classifies), "linear in WL counts", counts)
        yield Candidate(1, "Tanimoto WL 8", _wl(8))
        yield Candidate(1, "Tanimoto WL 1", _wl(1))
        yield Candidate(1, "Tanimoto WL 1, elements", _wl(1, coarse))
        yield Candidate(1, "Tanimoto WL 5, elements", _wl(5, coarse))
        yield Candidate(1, "Gaussian of WL 1", RBF(_raw(1)))
        yield Candidate(1, "Gaussian of WL 1, elements", RBF(_raw(1, coarse)))
        yield Candidate(1, "Gaussian of WL 1, shape", RBF(_raw(1, shape)))
        yield Candidate(1, "Laplace of atom counts", _laplace(atoms))
        yield Candidate(1, "Tanimoto paths 0, polarity", _paths(0, polar, 10), 2 * sizes.near_pairs)
        yield Candidate(1, "Tanimoto near paths 1, elements", _paths(1, coarse, 6), 2 * sizes.near_pairs)
        yield Candidate(1, "Tanimoto paths 2, elements", _paths(2, coarse), 3 * sizes.pairs)
        yield Candidate(1, "Laplace of mean embedding 2", _laplace(self._mean(2, 16)))
        if not self.classifies:  # a smooth trend in the composition, and local corrections to it
            kinds = (
                _size() + _raw(0, ["element"]) + _raw(0, coarse) + _raw(0, polar) + _raw(0, shape) + _raw(0)
            )
            corrected = RBF(kinds) + 0.1 * _wl(1, coarse) + 0.05 * _wl(2)
            yield Candidate(1, "Gaussian of composition plus Tanimoto", corrected)
        yield Candidate(2, "Tanimoto WL 3, shape", _wl(3, shape))
        yield Candidate(2, "Tanimoto edges 1, elements", Tanimoto(EdgeHistogram(1, node_labels=coarse)))
        yield Candidate(2, "Tanimoto walks, elements", Tanimoto(RandomWalk(node_labels=coarse)), sizes.walks)
        yield Candidate(2, "Tanimoto graphlets", Tanimoto(Graphlet()), sizes.wedges)
        yield Candidate(2, "NSPDK", NSPDK(2, 5), 10 * sizes.near_pairs)

    def of_structure(self) -> Iterator[Candidate]:
        """Yield kernels on the edges and any labels."""
        sizes, labelled = self.sizes, "labels" in self.graphs._nodes.columns
        yield Candidate(0, "Tanimoto WL 3", _wl(3))
        yield Candidate(0, "Laplace of mean embedding 0", _laplace(self._mean(0, 1)))
        yield Candidate(0, "Tanimoto WL 1", _wl(1))
        yield Candidate(0, "Laplace of size", _laplace(_size()))
        yield Candidate(1, "Tanimoto WL 6", _wl(6))
        yield Candidate(1, "WL 5", WeisfeilerLeman(5))
        yield Candidate(1, "Laplace of mean embedding 3", _laplace(self._mean(3, 4, n_features=512)))
        yield Candidate(1, "Gaussian of mean embedding 0", RBF(self._mean(0, 4)))
        yield Candidate(1, "Laplace of sliced Wasserstein 0", _laplace(self._sliced(0)))
        yield Candidate(1, "Tanimoto edges 1", Tanimoto(EdgeHistogram(1)))
        yield Candidate(1, "Tanimoto paths 1", _paths(1), 2 * sizes.pairs)
        yield Candidate(1, "Tanimoto paths 2", _paths(2), 3 * sizes.pairs)
        yield Candidate(1, "Tanimoto graphlets", Tanimoto(Graphlet()), sizes.wedges)
        yield Candidate(1, "Tanimoto local 2-WL", Tanimoto(HigherOrderWL(n_iter=2)), 6 * sizes.pairs)
        if labelled:
            yield Candidate(1, "Laplace of label counts", _laplace(_raw(0)))
            yield Candidate(1, "Tanimoto near paths 0", _paths(0, within=4), sizes.near_pairs / 4)
            yield Candidate(1, "Tanimoto walks", Tanimoto(RandomWalk()), 2 * sizes.walks)
            yield Candidate(1, "Tanimoto WL 2, no labels", _wl(2, False))
        if not self.classifies:  # these can extrapolate a sum
            yield Candidate(0, "linear in WL counts", _raw(2))
            yield Candidate(0, "Gaussian of WL 1", RBF(_raw(1)))
            yield Candidate(1, "linear in path counts", ShortestPath(normalize=False), sizes.pairs)
        yield Candidate(2, "Laplace of sliced Wasserstein 2", _laplace(self._sliced(2)))
        yield Candidate(2, "Laplace of sharp mean embedding 1", _laplace(self._mean(1, 16, n_features=1024)))
        yield Candidate(2, "mean embedding 0 times Tanimoto WL 1", _laplace(self._mean(0, 1)) * _wl(1))
        yield Candidate(2, "Wasserstein WL 5", WassersteinWL(5))
        yield Candidate(2, "NSPDK", NSPDK(2, 4), 10 * (sizes.near_pairs + sizes.walks))

    def of_vertex_attributes(self) -> Iterator[Candidate]:
        """Yield kernels on the attributes, alone and with the structure."""
        alone = self._mean(0, 1, True, n_features=512)
        joint = self._mean(0, 1, True, n_features=1024, structure=True)
        sliced = _laplace(SlicedWasserstein(2, structure=True, random_state=self.seed))
        vertices, edges = self._hashed(VertexHistogram(), 1), self._hashed(EdgeHistogram(), 3)
        everything = vertices + edges + sliced + RBF(joint) * (vertices + RBF(_raw(0))) + _wl(1)
        yield Candidate(0, "attributes: Laplace of mean embedding 0", _laplace(alone))
        yield Candidate(0, "attributes times structure", RBF(joint) * vertices)
        yield Candidate(1, "attributes plus structure", everything)
        yield Candidate(1, "attributes and structure: Laplace of sliced Wasserstein 2", sliced)
        yield Candidate(1, "attributes times size", RBF(joint) * RBF(_raw(0)))
        yield Candidate(1, "attributes: Gaussian of mean embedding 2", RBF(self._mean(2, 4, True)))
        yield Candidate(1, "attributes: Gaussian of sliced Wasserstein 2", RBF(self._sliced(2, True)))
        yield Candidate(1, "attributes: hashed edges", edges)
        yield Candidate(1, "attributes: hashed vertices", vertices)
        yield Candidate(2, "attributes: finely hashed WL 1", self._hashed(WeisfeilerLeman(1), 0.3))
        yield Candidate(
            2, "attributes: hashed paths", self._hashed(ShortestPath(), 3, 5), 5 * self.sizes.pairs
        )

    def of_edge_numbers(self, what: str, **options: Any) -> Iterator[Candidate]:
        """Yield kernels on the edges' attributes or weights."""
        triples = self._hashed(Graphlet(), 0.5, 3, **options)
        yield Candidate(0, f"{what}: finely hashed edges", self._hashed(EdgeHistogram(), 0.15, **options))
        yield Candidate(1, f"{what}: hashed edges", self._hashed(EdgeHistogram(), 1, **options))
        yield Candidate(1, f"{what}: hashed graphlets", triples, 3 * self.sizes.wedges)
        yield Candidate(1, f"{what}: hashed WL 1", self._hashed(WeisfeilerLeman(1), 2, **options))

    def of_descriptors(self, structure: Kernel) -> Iterator[Candidate]:
        """Yield kernels on the descriptors, alone and with the structure."""
        yield Candidate(0, "descriptors times structure", RBF(Descriptors()) * (_wl(2) + 0.25 * RBF(_size())))
        yield Candidate(0, "descriptors plus structure", RBF(Descriptors()) + structure)
        yield Candidate(1, "descriptors: Laplace", _laplace(Descriptors()))
        yield Candidate(1, "descriptors: linear, plus structure", Descriptors() + structure + _wl(2))
        yield Candidate(1, "descriptors: Gaussian times counts", RBF(Descriptors()) * structure)

    def of_numbers(self) -> Iterator[Candidate]:
        """Yield kernels on whichever real numbers the vertices and edges have."""
        edges = self.graphs._edges.columns
        if "attributes" in self.graphs._nodes.columns:
            yield from self.of_vertex_attributes()
        if "attributes" in edges:
            yield from self.of_edge_numbers("edge attributes")
        if "weights" in edges and not np.isnan(edges["weights"]).any():
            yield from self.of_edge_numbers("weights", weighted=True)


def radius(graphs: Graphs) -> float:
    """Return the distance within which vertices are joined for the members that see geometry, or 0.

    It is three times the usual length of an edge or, without edges, what a vertex's share of space suggests.
    """
    columns = coordinates_of(graphs)
    if not columns or np.isnan(graphs._nodes.columns["attributes"]).any():
        return 0.0
    points, edges = graphs._nodes.columns["attributes"][:, columns], graphs._edges
    first = graphs._nodes.start[edges.owners()]
    steps = points[first + edges.columns["source"]] - points[first + edges.columns["target"]]
    if not steps.any():
        steps = np.diff(points, axis=0)[np.diff(graphs._nodes.owners()) == 0]
        steps = steps / max(1, graphs.n_nodes.mean()) ** (1 / len(columns))
    if not steps.any():
        return 0.0
    cutoff = 2 ** (np.round(4 * np.log2(3 * np.linalg.norm(steps, axis=1).mean())) / 4)
    some = graphs[: max(1, np.searchsorted(graphs._nodes.start, 5000) - 1)]
    for _ in range(8):
        if 2 * viewed(some, cutoff, columns).n_edges.sum() <= _MOST_NEIGHBOURS * some.n_nodes.sum():
            return float(f"{cutoff:.3g}")
        cutoff /= 1.5
    return 0.0


def candidates(graphs: Graphs, n_graphs: int, classifies: bool, effort: Effort, seed: int) -> list[Candidate]:
    """Return the candidates that suit these graphs, which are a sample of so many."""
    own, cutoff = _Portfolio(graphs, classifies, seed), radius(graphs)
    molecules = {"element", "hydrogens", "charge", "aromatic", "ring", "hybridization"} <= set(
        graphs._nodes.parts
    )
    found = list(own.of_molecules() if molecules else own.of_structure())
    numeric = [] if graphs._n_coordinates else list(own.of_numbers())  # a position alone means nothing
    if graphs._packed.descriptors is not None:
        numeric += own.of_descriptors(RBF(_raw(1)))
    if cutoff:
        near = _Portfolio(viewed(graphs, cutoff, coordinates_of(graphs)), classifies, seed)
        numeric += [
            c._replace(
                name=f"{c.name}, within {cutoff:g}".replace("edge attributes", "distances"), cutoff=cutoff
            )
            for c in near.of_numbers()
        ]
    found += [candidate._replace(standardizes=True) for candidate in numeric]
    steps = effort.steps * max(1, _SMALL_COLLECTION_STEPS / n_graphs)
    return [candidate for candidate in found if candidate.tier <= effort.tier and candidate.steps <= steps]


def familiarity_kernel(graphs: Graphs, seed: int) -> Kernel:
    """Return a similarity from 0 to 1 that looks at the structure, the attributes and the descriptors."""
    kernel = _wl(2)
    if "attributes" in graphs._nodes.columns and not graphs._n_coordinates:
        kernel = kernel * _laplace(SlicedWasserstein(0, 16, 4, random_state=seed))
    if graphs._packed.descriptors is not None:
        kernel = kernel * RBF(Descriptors())
    return kernel
