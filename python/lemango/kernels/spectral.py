"""Kernels on a graph's adjacency matrix or its Laplacian."""

from __future__ import annotations

from dataclasses import dataclass

from lemango.kernels.base import LabelledKernel


@dataclass(eq=False, repr=False)
class PyramidMatch(LabelledKernel):
    """The pyramid match kernel of Nikolentzos, Meladianos and Vazirgiannis (2017).

    A vertex's coordinates are its absolute entries in the eigenvectors of the adjacency matrix.
    Equally labelled vertices of two graphs are matched in ever finer histograms of each coordinate,
    and a match counts half as much for each level by which it is coarser than the finest.

    Where eigenvalues of equal magnitude leave the eigenvectors open, each of their coordinates is
    the root mean square over all of them, which is the same for any choice.

    Parameters
    ----------
    n_levels
        The finest histogram has 2 to this power cells.
    n_dimensions
        The number of eigenvectors, for the eigenvalues of the largest magnitude.

    Examples
    --------
    >>> PyramidMatch(n_dimensions=2, normalize=False).diag(["CCO"])  # three atoms match in two coordinates
    array([6.])
    """

    n_levels: int = 4
    n_dimensions: int = 6


@dataclass(eq=False, repr=False)
class MultiscaleLaplacian(LabelledKernel):
    """The multiscale Laplacian kernel of Kondor and Pan (2016), with their low-rank approximation.

    A subgraph with the Laplacian L and the vertex features U is a Gaussian of the covariance
    Uᵀ(L + eta·I)⁻¹U + gamma·I, and two subgraphs compare by the overlap of their Gaussians. The
    first features are the labels and standardised attributes. On each level, a vertex gets new
    features from how its disc compares with some landmarks. Last, the whole graphs are compared.

    The paper draws its landmarks at random. Here they are evenly spaced quantiles of the discs in
    ``fit`` along a fixed direction, so that neither the order of vertices nor of graphs matters.

    Parameters
    ----------
    n_levels
        The number of levels. The discs of level l have the radius l.
    n_dimensions
        The number of features per vertex. Dimensions of equal variance are kept together.
    n_landmarks
        The number of landmarks per level.
    eta
        Added to the diagonal of each Laplacian.
    gamma
        Added to the diagonal of each covariance.

    Examples
    --------
    >>> X, y = lm.make_synthie(random_state=0)
    >>> MultiscaleLaplacian(n_levels=2).fit(X[:4]).transform(X[4:6]).shape
    (2, 4)
    """

    n_levels: int = 3
    n_dimensions: int = 10
    n_landmarks: int = 50
    eta: float = 0.01
    gamma: float = 0.01
