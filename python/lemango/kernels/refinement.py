"""Kernels that count Weisfeiler–Leman colours."""

from __future__ import annotations

from dataclasses import dataclass, field

from lemango.core import native
from lemango.core.params import Seed, for_json
from lemango.kernels.base import LabelledKernel


@dataclass(eq=False, repr=False)
class WeisfeilerLeman(LabelledKernel):
    """The Weisfeiler–Leman subtree kernel (§3.1.1).

    Each round recolours a vertex by its colour and the multiset of its neighbours' colours,
    each paired with its edge's label. Graphs are compared by how often each colour occurs.

    Parameters
    ----------
    n_iter
        The number of refinement rounds. Rounds 0 to ``n_iter`` are counted.

    Examples
    --------
    >>> X = lm.Graphs.from_smiles(["CCO", "CCN"], invariants="element")
    >>> WeisfeilerLeman(n_iter=1, normalize=False).fit_transform(X)
    array([[8., 5.],
           [5., 8.]])
    """

    n_iter: int = 3


@dataclass(eq=False, repr=False)
class HigherOrderWL(LabelledKernel):
    """The kernels of the k-dimensional Weisfeiler–Leman algorithm (§3.3.3).

    All n^k tuples of vertices are coloured, first by the subgraph they induce and then by the
    tuples that differ from them at one position. Time and memory grow as n^k.

    Parameters
    ----------
    k
        The length of the tuples, at least 2.
    variant
        ``"local"`` (δ-k-LWL, eq. 3.5) replaces a vertex only by its neighbours. ``"local+"`` (eq. 3.8)
        also counts how often such a colour occurs along that position. ``"global"`` (k-WL, eq. 2.3)
        replaces it by any vertex, and ``"delta"`` (δ-k-WL, eq. 2.4) tells the two kinds apart.
    n_iter
        The number of refinement rounds. Rounds 0 to ``n_iter`` are counted.

    Examples
    --------
    >>> X, y = lm.make_csl()
    >>> bool(HigherOrderWL().fit_transform(X)[0, -1] < 1)  # WeisfeilerLeman gives 1
    True
    """

    k: int = 2
    variant: str = "local"
    n_iter: int = 3


@dataclass(eq=False, repr=False)
class SampledWL(LabelledKernel):
    """The δ-k-LWL kernel, estimated from a sample of tuples.

    Each tuple that is counted gets the very colours that the exact kernel gives it, and the
    counts are scaled to sum to ``n_iter + 1``. Only the tuples near a sample are explored, so
    the cost depends on degrees and not on the size of a graph.

    Parameters
    ----------
    k
        The length of the tuples, at least 1.
    n_iter
        The number of refinement rounds. Rounds 0 to ``n_iter`` are counted.
    n_samples
        The number of tuples drawn per graph.
    random_state
        With a graph's content, this fixes its sample.
    count_explored
        Whether the earlier rounds also count the tuples around the samples, whose colours are found on
        the way. That classifies large graphs better, but favours tuples with many neighbours.
        ``False`` is the thesis's Algorithm 2, which is unbiased and which ``sample_size`` is about.

    Examples
    --------
    >>> SampledWL.sample_size(epsilon=0.1, delta=0.05, n_colors=4)
    4061
    """

    k: int = 3
    n_iter: int = 3
    n_samples: int = 100
    random_state: Seed = None
    count_explored: bool = field(default=True, kw_only=True)

    @staticmethod
    def sample_size(epsilon: float, delta: float, n_colors: int) -> int:
        """Return the samples that put the frequencies within ``epsilon`` in the 1-norm (eq. 3.14).

        That holds with probability ``1 - delta`` if a round has at most ``n_colors`` colours.
        """
        params = {"epsilon": epsilon, "delta": delta, "n_colors": n_colors}
        return int(
            native.call("sample_size", **{name: for_json(name, value) for name, value in params.items()})
        )


@dataclass(eq=False, repr=False)
class SetWL(LabelledKernel):
    """The set-based k-WL kernel (§4.4), whose colours bound what a k-GNN can tell apart.

    A set of k vertices starts with its isomorphism type. Its neighbours swap one vertex for
    another, and are local if those two are adjacent.

    Parameters
    ----------
    k
        The size of the sets.
    n_iter
        The number of refinement rounds. Rounds 0 to ``n_iter`` are counted.
    local
        Whether to use the local neighbours alone, rather than the local and the global as two multisets.

    Examples
    --------
    >>> X = lm.Graphs.from_smiles(["CCC"])  # two adjacent pairs and one that is not
    >>> SetWL(n_iter=0, normalize=False).diag(X)
    array([5.])
    """

    k: int = 2
    n_iter: int = 3
    local: bool = False


@dataclass(eq=False, repr=False)
class WassersteinWL(LabelledKernel):
    """The Wasserstein Weisfeiler–Leman kernel of Togninalli et al. (2019), on labels.

    It is exp(−gamma·D), where D is the cost of the best transport between two graphs' vertices,
    and moving one vertex onto another costs the share of rounds in which their colours differ.
    That equals the mean, over the rounds, of half the L1 distance between the frequencies of the
    colours, so no transport is solved. For attributes, see ``SlicedWasserstein``.

    Parameters
    ----------
    n_iter
        The number of refinement rounds. Rounds 0 to ``n_iter`` are counted.
    gamma
        How fast similarity falls with D, which lies between 0 and 1.

    Examples
    --------
    >>> WassersteinWL(n_iter=0)(["CCO", "CO"]).round(2)  # a third of the mass changes its label
    array([[1.  , 0.72],
           [0.72, 1.  ]])
    """

    n_iter: int = 3
    gamma: float = 1.0
