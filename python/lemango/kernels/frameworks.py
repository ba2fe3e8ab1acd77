"""Kernels that are built on another kernel's counts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from lemango.core.params import Seed
from lemango.kernels.base import Kernel
from lemango.kernels.holder import Framework


@dataclass(eq=False, repr=False)
class OptimalAssignment(Framework):
    """The sum, over the colours of a base kernel, of the smaller count (§3.1.2).

    Over ``WeisfeilerLeman`` this is WL-OA of Kriege, Giscard and Wilson (2016): the value of the
    best matching between two graphs' vertices.

    Parameters
    ----------
    base
        Any kernel that counts features; ``WeisfeilerLeman()`` by default.

    Examples
    --------
    >>> X = lm.Graphs.from_smiles(["CCO", "CO"])
    >>> OptimalAssignment(lm.VertexHistogram(), normalize=False).fit_transform(X)
    array([[3., 2.],
           [2., 2.]])
    """

    base: Kernel | None = None


@dataclass(eq=False, repr=False)
class HashGraphKernel(Framework):
    """A kernel for real attributes, from one for labels (Algorithm 1).

    Attributes of vertices and edges are standardised, hashed at random and joined to the labels.
    The kernel is the mean of the base kernel over the hash functions.

    Parameters
    ----------
    base
        Any kernel that counts features; ``WeisfeilerLeman()`` by default.
    n_hashes
        The number of hash functions.
    hashing
        ``"lsh"`` bins a random projection (2-stable hashing); ``"binning"`` bins each dimension.
    width
        The width of a bin, in standard deviations.
    independent
        Whether each vertex and edge draws its own function (Definition 3.2.3). Needs ``"binning"``.
    separate
        Whether to run the base on the labels and on the hashes apart, and add the two.
    random_state
        Fixes the hash functions.
    weighted
        Whether to hash the edges' weights in place of their attributes.

    Examples
    --------
    >>> X, y = lm.make_synthie(random_state=0)
    >>> HashGraphKernel(lm.ShortestPath(), random_state=0).fit_transform(X[:5]).shape
    (5, 5)
    """

    base: Kernel | None = None
    n_hashes: int = 20
    hashing: str = "lsh"
    width: float = 1.0
    independent: bool = False
    separate: bool = False
    random_state: Seed = None
    weighted: bool = field(default=False, kw_only=True)


@dataclass(eq=False, repr=False)
class FiltrationKernel(Framework):
    """The graph filtration kernel of Schulz, Welke and Wrobel (2022).

    Edges are added in order of weight, and the base's features are counted on each level. Two
    graphs' histograms of a feature, of masses m and m', add m·m'·exp(−gamma·W), where W is the
    cost of transport between them, with the levels placed at their thresholds within [0, 1].

    Parameters
    ----------
    base
        Any kernel that counts features; ``WeisfeilerLeman()`` by default.
    weights
        ``"degree"``, ``"core"`` or ``"triangles"`` for the larger such number of an edge's ends;
        ``"walks"`` for the walks between them; or ``"edge"`` for the graphs' own weights.
    n_steps
        The number of levels, whose thresholds ``fit`` picks by k-means. ``None`` takes every weight.
    thresholds
        Thresholds to use instead. The last level is always the whole graph.
    gamma
        How fast similarity falls with W.
    ascending
        Whether light edges come first.
    walk_length
        With ``"walks"``, the longest walks counted.

    Examples
    --------
    >>> X, y = lm.make_csl()
    >>> K = FiltrationKernel(weights="walks", walk_length=7, n_steps=None).fit_transform(X)
    >>> len({tuple(row) for row in K.round(9)})
    10
    """

    base: Kernel | None = None
    weights: str = "degree"
    n_steps: int | None = 3
    thresholds: Sequence[float] | None = None
    gamma: float = 1.0
    ascending: bool = False
    walk_length: int = 3

    @property
    def thresholds_(self) -> np.ndarray:
        """The thresholds in use, in the order of the levels."""
        return np.array(self.description_.get("fitted_thresholds", ()), float)


@dataclass(eq=False, repr=False)
class CoreFramework(Framework):
    """The core framework of Nikolentzos et al. (2018): a kernel summed over two graphs' k-cores.

    The k-core is the largest subgraph in which every vertex has k neighbours or more. The sum runs
    over all k ≥ 0 for which both graphs have one, and takes the base before its normalisation.

    Parameters
    ----------
    base
        Any kernel; ``WeisfeilerLeman()`` by default. It learns from the whole graphs, and
        ``node_labels="degree"`` means their degrees. If it has features, so has the framework.

    Examples
    --------
    >>> size = lm.VertexHistogram(node_labels=False)
    >>> CoreFramework(size, normalize=False).diag(["CC1CC1"])  # 4² for k = 0 and 1, and 3² for k = 2
    array([41.])
    """

    base: Kernel | None = None
