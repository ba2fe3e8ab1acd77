"""Kernels that give each graph a dense vector. They are not normalised by default, as its length has meaning."""

from __future__ import annotations

from dataclasses import dataclass, field

from lemango.core.params import Seed
from lemango.kernels.base import Kernel, LabelledKernel


@dataclass(eq=False, repr=False)
class Descriptors(Kernel):
    """The product of the numbers from ``Graphs.with_descriptors``, each standardised over the graphs of ``fit``.

    Examples
    --------
    >>> X = lm.Graphs.from_smiles(["CCO", "CCO"]).with_descriptors([[20.0], [40.0]])
    >>> (lm.WeisfeilerLeman() + 0.5 * Descriptors())(X)
    array([[1.5, 0.5],
           [0.5, 1.5]])
    """

    normalize: bool = field(default=False, kw_only=True)


@dataclass(eq=False, repr=False)
class MeanEmbedding(LabelledKernel):
    """The mean of a Gaussian over all pairs of two graphs' vertex vectors, from random Fourier features.

    A vertex's vector has its standardised attributes and its label as a one-hot column. Each round
    appends the last round's vector, averaged half and half with the mean of the neighbours'.
    It usually does best as ``RBF(MeanEmbedding(), power=1)``.

    Parameters
    ----------
    n_iter
        The number of rounds.
    gamma
        The Gaussian is exp(−gamma·‖x − y‖²/v), where v is the vectors' total variance in ``fit``.
    n_features
        The length of a graph's vector. More make the estimate finer.
    structure
        Whether vertex vectors also have log(1 + degree); its mean, deviation, least and greatest
        over the neighbours; the clustering coefficient; and log(1 + triangles).
    random_state
        Fixes the features.
    attributes
        Whether to use vertex attributes if the graphs have them.

    Examples
    --------
    >>> X, y = lm.make_synthie(random_state=0)
    >>> lm.FeatureMap(MeanEmbedding(n_features=64, random_state=0)).fit_transform(X).shape
    (400, 64)
    """

    n_iter: int = 2
    gamma: float = 1.0
    n_features: int = 1024
    structure: bool = False
    random_state: Seed = None
    attributes: bool = field(default=True, kw_only=True)
    normalize: bool = field(default=False, kw_only=True)

    @property
    def variance_(self) -> float:
        """The total variance of the vertex vectors in ``fit``, or 1 if they are all equal."""
        return float(self.description_["fitted_variance"])


@dataclass(eq=False, repr=False)
class SlicedWasserstein(LabelledKernel):
    """Quantiles of the vertex vectors of ``MeanEmbedding`` along random directions.

    The distance between two graphs then estimates the cost of moving one's vertices onto the other's,
    so use it as ``RBF(SlicedWasserstein(), power=1)``.

    Parameters
    ----------
    n_iter, structure, attributes
        As for ``MeanEmbedding``.
    n_projections
        The number of directions.
    n_quantiles
        The number of evenly spaced quantiles along each.
    random_state
        Fixes the directions.

    Examples
    --------
    >>> kernel = lm.RBF(SlicedWasserstein(structure=True, random_state=0), power=1)
    >>> float(kernel(["CCO", "CCO.CCO"])[0, 1])  # the same distribution of vertices
    1.0
    """

    n_iter: int = 2
    n_projections: int = 64
    n_quantiles: int = 16
    structure: bool = False
    random_state: Seed = None
    attributes: bool = field(default=True, kw_only=True)
    normalize: bool = field(default=False, kw_only=True)
