"""Kernels that count vertices, edges and small subgraphs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from lemango.kernels.base import LabelledKernel


@dataclass(eq=False, repr=False)
class VertexHistogram(LabelledKernel):
    """The product of two graphs' counts of vertex labels (§3.1.3).

    Examples
    --------
    >>> VertexHistogram(normalize=False).diag(lm.Graphs.from_smiles(["CCO"], invariants="element"))
    array([5.])
    """


@dataclass(eq=False, repr=False)
class EdgeHistogram(LabelledKernel):
    """Counts the triples (label, edge label, label), once per direction (§3.1.3).

    Parameters
    ----------
    n_iter
        If positive, also count under the WL colours of rounds 1 to ``n_iter`` (§3.1.1).

    Examples
    --------
    >>> EdgeHistogram(normalize=False).diag(lm.Graphs.from_smiles(["CCO"], invariants="element"))
    array([6.])
    """

    n_iter: int = 0


@dataclass(eq=False, repr=False)
class Graphlet(LabelledKernel):
    """Counts connected induced subgraphs by labelled isomorphism type (§3.1.3).

    Parameters
    ----------
    size
        Their number of vertices: 3, 4 or 5.

    Examples
    --------
    >>> Graphlet(normalize=False).diag(lm.Graphs.from_smiles(["CC(C)C"]))  # three equal paths
    array([9.])
    """

    size: int = 3


@dataclass(eq=False, repr=False)
class KDisc(LabelledKernel):
    """The k-disc kernel (Definition 3.4.9).

    A vertex's disc is the subgraph induced by the vertices within ``radius`` of it. Graphs are
    compared by the frequencies of their discs' exact rooted, labelled isomorphism types.

    Parameters
    ----------
    radius
        The length of the paths that span a disc.

    Examples
    --------
    >>> KDisc().fit_transform(lm.Graphs.from_smiles(["C1CC1.C1CC1", "C1CCCCC1"]))
    array([[1., 0.],
           [0., 1.]])
    """

    radius: int = 1


@dataclass(eq=False, repr=False)
class NSPDK(LabelledKernel):
    """The neighbourhood subgraph pairwise distance kernel of Costa and De Grave (2010).

    For each r ≤ ``radius`` and d ≤ ``distance``, the ordered pairs of vertices at distance d are
    counted by the exact types of their two r-discs, as in ``KDisc``. Each such block of counts
    is scaled to length 1. ``Tanimoto`` and ``OptimalAssignment`` see the counts before that.

    Parameters
    ----------
    radius
        The largest radius of the discs.
    distance
        The largest distance between their centres.

    Examples
    --------
    >>> NSPDK(radius=1, distance=2)(["CCO", "CCCO"]).round(2)
    array([[1.  , 0.37],
           [0.37, 1.  ]])
    """

    radius: int = 3
    distance: int = 4


@dataclass(eq=False, repr=False)
class OddSth(LabelledKernel):
    """The ODD-STh kernel of Da San Martino, Navarin and Sperduti (2012).

    The shortest paths from each vertex form a DAG. Every vertex of every such DAG counts as the
    labelled tree that unfolds below it. Children are compared as a multiset, which is what the
    paper's ordering achieves.

    Parameters
    ----------
    depth
        The longest paths in a DAG. ``None`` sets no limit.
    decay
        The paper's λ: two equal trees of s vertices add λˢ.

    Examples
    --------
    >>> OddSth(depth=1, normalize=False).diag(["CO"])  # the trees C, O, C→O and O→C
    array([4.])
    """

    depth: int | None = 3
    decay: float = 1.0


@dataclass(eq=False, repr=False)
class SubgraphMatching(LabelledKernel):
    """The subgraph matching kernel of Kriege and Mutzel (2012), on connected subgraphs.

    Each isomorphism between a connected induced subgraph of one graph and one of the other adds
    the product of Gaussians over the attributes of the vertices and edges that it matches. Labels
    must be equal. On graphs without attributes it adds 1, and the kernel has finite features.

    Parameters
    ----------
    size
        The most vertices in a subgraph, up to 7.
    weights
        The weight of the subgraphs of each size from 1 to ``size``; by default 1.
    gamma
        The factor in exp(−gamma·‖x − x'‖²) for vertices; by default one over their number of attributes.
    edge_gamma
        The same for edges.
    standardize
        Whether attributes are first given the mean 0 and deviation 1 over the graphs of ``fit``.

    Examples
    --------
    >>> SubgraphMatching(normalize=False).diag(["CC"])  # four matches of atoms, and two of the bond
    array([6.])
    """

    size: int = 5
    weights: Sequence[float] | None = None
    gamma: float | None = None
    edge_gamma: float | None = None
    standardize: bool = True
