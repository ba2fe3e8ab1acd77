"""Kernels that compare every vertex of one graph with every vertex of the other (eq. 3.3)."""

from __future__ import annotations

from lemango.core.progress import Progress
from lemango.kernels.base import Kernel, NodeLabels


class GraphHopper(Kernel):
    """The GraphHopper kernel of Feragen et al. (2013), as in §3.1.5.

    All pairs of equally long shortest paths are compared vertex by vertex. Two vertices compare
    by equal labels times a Gaussian of their attributes, using whichever the graphs have.

    Parameters
    ----------
    gamma
        The factor in exp(−gamma·‖x − x'‖²); by default one over the number of attributes.
    standardize
        Whether attributes are first given the mean 0 and deviation 1 over the graphs of ``fit``.

    Examples
    --------
    >>> X, y = lm.make_synthie(random_state=0)
    >>> GraphHopper().fit(X[:4]).transform(X[4:6]).shape
    (2, 4)
    """

    def __init__(
        self,
        gamma: float | None = None,
        standardize: bool = True,
        *,
        node_labels: NodeLabels = True,
        edge_labels: bool = True,
        normalize: bool = True,
        n_jobs: int | None = None,
        progress: Progress = "auto",
    ) -> None:
        self.gamma = gamma
        self.standardize = standardize
        self.node_labels = node_labels
        self.edge_labels = edge_labels
        self.normalize = normalize
        self.n_jobs = n_jobs
        self.progress = progress


class GraphInvariant(Kernel):
    """The graph invariant kernel with the Weisfeiler–Leman weight of §3.1.5.

    Two vertices add a Gaussian of their attributes for each round in which WL colours them alike.

    Parameters
    ----------
    n_iter
        The number of refinement rounds. Rounds 0 to ``n_iter`` are counted.
    gamma
        The factor in exp(−gamma·‖x − x'‖²); by default one over the number of attributes.
    standardize
        Whether attributes are first given the mean 0 and deviation 1 over the graphs of ``fit``.

    Examples
    --------
    >>> X, y = lm.make_synthie(random_state=0)
    >>> GraphInvariant().fit(X[:4]).transform(X[4:6]).shape
    (2, 4)
    """

    def __init__(
        self,
        n_iter: int = 3,
        gamma: float | None = None,
        standardize: bool = True,
        *,
        node_labels: NodeLabels = True,
        edge_labels: bool = True,
        normalize: bool = True,
        n_jobs: int | None = None,
        progress: Progress = "auto",
    ) -> None:
        self.n_iter = n_iter
        self.gamma = gamma
        self.standardize = standardize
        self.node_labels = node_labels
        self.edge_labels = edge_labels
        self.normalize = normalize
        self.n_jobs = n_jobs
        self.progress = progress
