"""The members' weights: not negative, with a sum of 1, and with the least squared held-out error."""

from __future__ import annotations

import numpy as np
from scipy.optimize import nnls

_RIDGE = 10
"""Over the number of graphs, times the best member's error. It spreads weight among members that are as good."""
_LEAST_WEIGHT = 0.02
"""A member with less is not worth the time that it takes to predict."""


def _on_simplex(products: np.ndarray, n_graphs: int) -> np.ndarray:
    """Minimise wᵀ·P·w. That is a multiple of the w ≥ 0 that minimises wᵀ·P·w − 2·Σw."""
    errors = products.diagonal()
    if errors.min() <= 1e-24 * errors.max():
        return np.eye(len(errors))[errors.argmin()]
    matrix = products / errors.min()
    root = np.linalg.cholesky(matrix + np.diag(_RIDGE / n_graphs + 1e-12 * matrix.diagonal())).T
    weights = nnls(root, np.linalg.solve(root.T, np.ones(len(root))), maxiter=100 * len(root))[0]
    return weights / weights.sum()


def _weights(errors: np.ndarray, n_graphs: int) -> np.ndarray:
    """Return a weight for each row of errors."""
    errors = errors / abs(errors).max(initial=1e-300)
    products = errors @ errors.T
    weights = _on_simplex(products, n_graphs)
    kept = weights >= min(_LEAST_WEIGHT, weights.max())
    weights[~kept], weights[kept] = 0, _on_simplex(products[np.ix_(kept, kept)], n_graphs)
    return weights


def blend_weights(
    predictions: np.ndarray, targets: np.ndarray, importance: np.ndarray, by_target: bool
) -> np.ndarray:
    """Return a weight by member and target, given held-out predictions by member, graph and target.

    ``importance`` weighs each graph and target. Entries that are NaN for any member do not count.
    """
    errors = predictions - targets
    known = ~np.isnan(errors).any(axis=0)
    errors = np.where(known, errors, 0) * np.sqrt(importance)
    if by_target:
        return np.column_stack(
            [_weights(errors[:, :, t], max(1, n)) for t, n in enumerate(known.sum(axis=0))]
        )
    shared = _weights(errors.reshape(len(errors), -1), max(1, known.any(axis=1).sum()))
    return np.repeat(shared[:, None], targets.shape[1], axis=1)


def weighted_sum(predictions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Blend predictions by member, graph and target. A member without weight may hold NaN."""
    return np.where(weights[:, None] > 0, predictions * weights[:, None], 0).sum(axis=0)
