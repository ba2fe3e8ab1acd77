"""Dense features and distances from any kernel."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.linalg
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone

from lemango.core import native
from lemango.core.params import Seed, count, seed
from lemango.kernels import Kernel
from lemango.kernels.holder import KernelHolder
from lemango.objects import Reader, State, Writer


class Nystroem(ClassNamePrefixFeaturesOutMixin, TransformerMixin, KernelHolder):
    """Dense features whose products approximate any kernel, from a sample of landmark graphs.

    The products are exact wherever one of the two graphs is a landmark (Williams and Seeger, 2001).

    Parameters
    ----------
    kernel
        Any kernel; ``WeisfeilerLeman()`` by default.
    n_components
        The number of landmarks, and of features; at most the number of graphs in ``fit``.
    random_state
        Fixes the landmarks.

    Examples
    --------
    >>> X, y = lm.make_synthie(random_state=0)
    >>> Nystroem(lm.FiltrationKernel(), n_components=20, random_state=0).fit_transform(X).shape
    (400, 20)
    """

    def __init__(
        self, kernel: Kernel | None = None, n_components: int = 100, random_state: Seed = None
    ) -> None:
        self.kernel = kernel
        self.n_components = n_components
        self.random_state = random_state

    @property
    def _n_features_out(self) -> int:
        return len(self.component_indices_)

    def _state(self, write: Writer) -> State:
        return {
            "kernel": write.object(self.kernel_),
            "component_indices": self.component_indices_,
            "normalization": native.rows(self.normalization_),
        }

    def _restore(self, state: State, read: Reader) -> None:
        self.kernel_ = read.object(state["kernel"])
        self.component_indices_ = state["component_indices"]
        self.normalization_ = state["normalization"]["data"].reshape(-1, len(self.component_indices_))

    def fit(self, X: Any, y: Any = None) -> Nystroem:
        """Fit the kernel on all of ``X``, and draw the landmarks."""
        wanted, drawn = count("n_components", self.n_components), seed(self.random_state)
        kernel = self._inner_kernel()._seeded(drawn)._learn(X)
        n = min(wanted, len(kernel.graphs_))
        native.reserve(8 * 4 * n * n, f"Nystroem with {n} components", "lower n_components")
        indices = np.sort(np.random.default_rng(drawn).choice(len(kernel.graphs_), n, replace=False))
        kernel = kernel._comparing_with(kernel.graphs_[indices])
        values, vectors = scipy.linalg.eigh(kernel._square(kernel.graphs_))
        kept = values > 1e-12 * max(values[-1], 0)
        inverse_root = (vectors[:, kept] / np.sqrt(values[kept])) @ vectors[:, kept].T
        self.kernel_, self.component_indices_, self.normalization_ = kernel, indices, inverse_root
        self.reading_ = kernel.reading_
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit, and return the features of ``X``."""
        graphs, reading = self._training_graphs(X)
        self.fit(graphs).reading_ = reading
        return self.transform(graphs)

    def transform(self, X: Any) -> np.ndarray:
        """Return a row of features per graph."""
        graphs = self._new_graphs(X)
        shape = len(graphs), self._n_features_out
        features = native.empty(shape, "the features", "transform fewer graphs at a time")
        for rows, block in self.kernel_._blocks(graphs):
            features[rows] = block @ self.normalization_
        return features


class KernelDistance(TransformerMixin, KernelHolder):
    """The metric of a kernel, √(k(G, G) + k(H, H) − 2·k(G, H)), for nearest neighbours (eq. 3.20).

    Parameters
    ----------
    kernel
        Any kernel; ``WeisfeilerLeman()`` by default.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn.pipeline import make_pipeline
    >>> X, y = lm.make_csl()
    >>> nearest = KNeighborsClassifier(1, metric="precomputed")
    >>> make_pipeline(KernelDistance(lm.KDisc(radius=4)), nearest).fit(X[::2], y[::2]).score(X[1::2], y[1::2])
    1.0
    """

    def __init__(self, kernel: Kernel | None = None) -> None:
        self.kernel = kernel

    def _state(self, write: Writer) -> State:
        return {"kernel": write.object(self.kernel_), "diagonal": self.diagonal_}

    def _restore(self, state: State, read: Reader) -> None:
        self.kernel_ = read.object(state["kernel"])
        self.diagonal_ = state["diagonal"]

    def _distances(self, matrix: np.ndarray, diagonal: np.ndarray) -> np.ndarray:
        for row, own in zip(matrix, diagonal, strict=True):
            total = own + self.diagonal_
            squares = total - 2 * row
            row[:] = np.sqrt(np.where(squares > 1e-14 * total, squares, 0))  # the root would magnify rounding
        return matrix

    def fit(self, X: Any, y: Any = None) -> KernelDistance:
        """Remember the graphs ``X``."""
        kernel = clone(self._inner_kernel()).fit(X)
        self.kernel_, self.diagonal_, self.reading_ = kernel, kernel.diag(kernel.graphs_), kernel.reading_
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit, and return the distances among ``X``."""
        kernel = clone(self._inner_kernel())
        matrix = kernel.fit_transform(X)
        self.kernel_, self.diagonal_, self.reading_ = kernel, matrix.diagonal().copy(), kernel.reading_
        return self._distances(matrix, self.diagonal_)

    def transform(self, X: Any) -> np.ndarray:
        """Return the distances of the graphs ``X`` (rows) to those of ``fit``."""
        graphs = self._new_graphs(X)
        return self._distances(self.kernel_.transform(graphs), self.kernel_.diag(graphs))
