"""Kernels that compare every vertex of one graph with every vertex of the other (eq. 3.3)."""

from __future__ import annotations

from dataclasses import dataclass

from lemango.kernels.base import LabelledKernel


@dataclass(eq=False, repr=False)
class GraphHopper(LabelledKernel):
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

    gamma: float | None = None
    standardize: bool = True


@dataclass(eq=False, repr=False)
class GraphInvariant(LabelledKernel):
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

    n_iter: int = 3
    gamma: float | None = None
    standardize: bool = True
