"""Kernels that count vertices, edges and small subgraphs."""

from __future__ import annotations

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
