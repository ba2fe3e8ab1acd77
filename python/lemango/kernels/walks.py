"""Kernels built on paths and walks."""

from __future__ import annotations

from dataclasses import dataclass

from lemango.core.params import Seed
from lemango.kernels.base import LabelledKernel


@dataclass(eq=False, repr=False)
class ShortestPath(LabelledKernel):
    """Counts the triples (label, label, distance) over ordered pairs of distinct vertices (eq. 3.4).

    Parameters
    ----------
    n_iter
        If positive, also count under the WL colours of rounds 1 to ``n_iter`` (§3.1.1).
    weighted
        Whether a distance is the sum of edge weights, to nine digits, rather than a number of edges.
    unreachable
        Whether pairs without a path count too, at infinite distance.
    max_distance
        If given, pairs that are farther apart are left out. The time is then linear on sparse graphs.

    Examples
    --------
    >>> ShortestPath(normalize=False).diag(lm.Graphs.from_smiles(["CCC"], invariants="element"))  # 4² + 2²
    array([20.])
    """

    n_iter: int = 0
    weighted: bool = False
    unreachable: bool = False
    max_distance: float | None = None


@dataclass(eq=False, repr=False)
class RandomWalk(LabelledKernel):
    """Counts the pairs of walks, one in each graph, with the same vertex and edge labels (§3.1.4).

    Parameters
    ----------
    walk_length
        Walks of 0 to this many edges count equally.
    decay
        If given, walks of every length l count instead, with the weight ``decay**l``. This refuses
        directed graphs, and graphs on which the series diverges; below 1/d² for the largest
        degree d it never does.

    Examples
    --------
    >>> RandomWalk(walk_length=1, normalize=False).diag(lm.Graphs.from_smiles(["CCC"], invariants="element"))  # 3² + 4²
    array([25.])
    """

    walk_length: int = 4
    decay: float | None = None


@dataclass(eq=False, repr=False)
class Propagation(LabelledKernel):
    """The propagation kernel of Neumann, Garnett, Bauckhage and Kersting (2016).

    Each vertex's distribution over labels, and its standardised attributes, are repeatedly
    replaced by the mean over its neighbours. In each round, vertices are counted by a
    locality-sensitive hash of the two.

    Parameters
    ----------
    n_iter
        The number of rounds. Rounds 0 to ``n_iter`` are counted.
    width
        The width of a bin for label distributions.
    attribute_width
        The width of a bin for attributes.
    attributes
        Whether to use vertex attributes if the graphs have them.
    random_state
        Fixes the hash functions.

    Examples
    --------
    >>> Propagation(random_state=0).fit_transform(lm.Graphs.from_smiles(["CCO", "OCC"]))
    array([[1., 1.],
           [1., 1.]])
    """

    n_iter: int = 3
    width: float = 1e-5
    attribute_width: float = 1.0
    attributes: bool = True
    random_state: Seed = None
