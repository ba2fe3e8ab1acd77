"""Each vertex's share of a prediction."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from lemango.core import native
from lemango.features.feature_map import FeatureMap
from lemango.models.kernel_models import KernelRidge, KernelSVC


def _linear_form(model: Any) -> tuple[FeatureMap, Any, bool]:
    """Return a fitted feature map, the weights of its columns by output, and whether outputs are 1-D."""
    model = getattr(model, "best_estimator_", model)
    if isinstance(model, KernelSVC | KernelRidge):
        check_is_fitted(model)
        features = FeatureMap()._fit_like(model.kernel_, model.kernel_.graphs_)
        features.reading_ = model.reading_
        weights = features.transform(model.kernel_.graphs_).T @ model._dual()
        return features, weights, weights.shape[1] == 1 and np.ndim(getattr(model, "dual_coef_", 0)) < 2
    if isinstance(model, Pipeline) and len(model) == 2 and isinstance(model[0], FeatureMap):
        check_is_fitted(model)
        if (weights := getattr(model[1], "coef_", None)) is not None:
            flat = weights.ndim == 1 or (weights.shape[0] == 1 and not _several_targets(model[1]))
            return model[0], weights.reshape(-1, weights.shape[-1]).T, flat
    raise ValueError(
        "explain takes a KernelSVC, a KernelRidge, or a pipeline of a FeatureMap and a linear model"
    )


def _several_targets(linear: Any) -> bool:
    return linear.predict(scipy.sparse.csr_matrix((1, linear.n_features_in_))).ndim == 2


def explain(model: Any, X: Any) -> list[np.ndarray]:
    """Return, for each graph, its vertices' shares of the decision value.

    A feature's term is split equally among its occurrences, and each occurrence among
    the vertices that form it: a WL colour belongs to its root, a tuple's to its members,
    a shortest path to its ends. The shares plus the model's ``intercept_`` add up to
    ``decision_function``, or for a regressor to ``predict``, and have its columns.

    Parameters
    ----------
    model
        A fitted ``KernelSVC``, ``KernelRidge``, or pipeline of a ``FeatureMap`` and a linear
        model, over any kernel with finite features.
    X
        The graphs to explain.

    Examples
    --------
    >>> model = lm.KernelSVC(Cs=[10]).fit(["CCO", "CCCO", "CCC", "CCCC"], [1, 1, 0, 0])
    >>> int(explain(model, ["CCCCO"])[0].argmax())  # the oxygen
    4
    """
    features, weights, flat = _linear_form(model)
    graphs = features._new_graphs(X)
    native.reserve(
        8 * weights.shape[0] * weights.shape[1], "the model's weights", "explain a model with fewer classes"
    )
    weights = np.asarray(weights.toarray() if scipy.sparse.issparse(weights) else weights, float)
    shares = features._call("shares", graphs, weights=native.rows(weights))
    shares = shares if flat else shares.reshape(-1, weights.shape[1])
    return np.split(shares, graphs._nodes.start[1:-1]) if len(graphs) else []
