"""Kernels that count vertices, edges and small subgraphs."""

from __future__ import annotations

from lemango.core.progress import Progress
from lemango.kernels.base import Kernel, NodeLabels


class VertexHistogram(Kernel):
    """The product of two graphs' counts of vertex labels (§3.1.3).

    Examples
    --------
    >>> VertexHistogram(normalize=False).diag(lm.Graphs.from_smiles(["CCO"]))
    array([5.])
    """

    def __init__(
        self,
        *,
        node_labels: NodeLabels = True,
        edge_labels: bool = True,
        normalize: bool = True,
        n_jobs: int | None = None,
        progress: Progress = "auto",
    ) -> None:
        self.node_labels = node_labels
        self.edge_labels = edge_labels
        self.normalize = normalize
        self.n_jobs = n_jobs
        self.progress = progress


class EdgeHistogram(Kernel):
    """Counts the triples (label, edge label, label), once per direction (§3.1.3).

    Parameters
    ----------
    n_iter
        If positive, also count under the WL colours of rounds 1 to ``n_iter`` (§3.1.1).

    Examples
    --------
    >>> EdgeHistogram(normalize=False).diag(lm.Graphs.from_smiles(["CCO"]))
    array([6.])
    """

    def __init__(
        self,
        n_iter: int = 0,
        *,
        node_labels: NodeLabels = True,
        edge_labels: bool = True,
        normalize: bool = True,
        n_jobs: int | None = None,
        progress: Progress = "auto",
    ) -> None:
        self.n_iter = n_iter
        self.node_labels = node_labels
        self.edge_labels = edge_labels
        self.normalize = normalize
        self.n_jobs = n_jobs
        self.progress = progress


class Graphlet(Kernel):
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

    def __init__(
        self,
        size: int = 3,
        *,
        node_labels: NodeLabels = True,
        edge_labels: bool = True,
        normalize: bool = True,
        n_jobs: int | None = None,
        progress: Progress = "auto",
    ) -> None:
        self.size = size
        self.node_labels = node_labels
        self.edge_labels = edge_labels
        self.normalize = normalize
        self.n_jobs = n_jobs
        self.progress = progress


class KDisc(Kernel):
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

    def __init__(
        self,
        radius: int = 1,
        *,
        node_labels: NodeLabels = True,
        edge_labels: bool = True,
        normalize: bool = True,
        n_jobs: int | None = None,
        progress: Progress = "auto",
    ) -> None:
        self.radius = radius
        self.node_labels = node_labels
        self.edge_labels = edge_labels
        self.normalize = normalize
        self.n_jobs = n_jobs
        self.progress = progress
