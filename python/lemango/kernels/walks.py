"""Kernels built on paths and walks."""

from __future__ import annotations

from lemango.core.params import Seed
from lemango.core.progress import Progress
from lemango.kernels.base import Kernel, NodeLabels


class ShortestPath(Kernel):
    """Counts the triples (label, label, distance) over ordered pairs of distinct vertices (eq. 3.4).

    Parameters
    ----------
    n_iter
        If positive, also count under the WL colours of rounds 1 to ``n_iter`` (§3.1.1).
    weighted
        Whether a distance is the sum of edge weights, to nine digits, rather than a number of edges.
    unreachable
        Whether pairs without a path count too, at infinite distance.

    Examples
    --------
    >>> ShortestPath(normalize=False).diag(lm.Graphs.from_smiles(["CCC"]))  # 4² + 2²
    array([20.])
    """

    def __init__(
        self,
        n_iter: int = 0,
        weighted: bool = False,
        unreachable: bool = False,
        *,
        node_labels: NodeLabels = True,
        edge_labels: bool = True,
        normalize: bool = True,
        n_jobs: int | None = None,
        progress: Progress = "auto",
    ) -> None:
        self.n_iter = n_iter
        self.weighted = weighted
        self.unreachable = unreachable
        self.node_labels = node_labels
        self.edge_labels = edge_labels
        self.normalize = normalize
        self.n_jobs = n_jobs
        self.progress = progress


class RandomWalk(Kernel):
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
    >>> RandomWalk(walk_length=1, normalize=False).diag(lm.Graphs.from_smiles(["CCC"]))  # 3² + 4²
    array([25.])
    """

    def __init__(
        self,
        walk_length: int = 4,
        decay: float | None = None,
        *,
        node_labels: NodeLabels = True,
        edge_labels: bool = True,
        normalize: bool = True,
        n_jobs: int | None = None,
        progress: Progress = "auto",
    ) -> None:
        self.walk_length = walk_length
        self.decay = decay
        self.node_labels = node_labels
        self.edge_labels = edge_labels
        self.normalize = normalize
        self.n_jobs = n_jobs
        self.progress = progress


class Propagation(Kernel):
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

    def __init__(
        self,
        n_iter: int = 3,
        width: float = 1e-5,
        attribute_width: float = 1.0,
        attributes: bool = True,
        random_state: Seed = None,
        *,
        node_labels: NodeLabels = True,
        edge_labels: bool = True,
        normalize: bool = True,
        n_jobs: int | None = None,
        progress: Progress = "auto",
    ) -> None:
        self.n_iter = n_iter
        self.width = width
        self.attribute_width = attribute_width
        self.attributes = attributes
        self.random_state = random_state
        self.node_labels = node_labels
        self.edge_labels = edge_labels
        self.normalize = normalize
        self.n_jobs = n_jobs
        self.progress = progress
