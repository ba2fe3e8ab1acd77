"""Each vertex's share of a prediction."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse
from sklearn.base import is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from lemango.core import native
from lemango.data.graphs import Graphs
from lemango.features.feature_map import FeatureMap


def split_values(model: Any, graphs: Graphs) -> tuple[np.ndarray, np.ndarray]:
    """Return a row of shares per vertex for a kernel model or a network, and its values for a graph without features."""
    if not hasattr(model, "_dual"):
        base = np.atleast_1d(model.base_value_)
        return np.concatenate([np.empty(0), *map(np.ravel, model._explain(graphs))]).reshape(
            -1, len(base)
        ), base
    shares, base = model.kernel_._shares(graphs, dual_of(model))
    return shares, base + model.intercept_


def _of_kernel_model(model: Any, X: Any) -> tuple[Graphs, np.ndarray]:
    graphs = model._new_graphs(X)
    shares, base = split_values(model, graphs)
    # What an RBF gives even a graph without features is no vertex's, and no part of the intercept.
    shares += (base - model.intercept_) / np.repeat(graphs.n_nodes, graphs.n_nodes)[:, None]
    flat = shares.shape[1] == 1 and np.ndim(model.intercept_ if is_regressor(model) else 0) == 0
    return graphs, shares.ravel() if flat else shares


def linear_weights(features: FeatureMap, linear: Any, graphs: Graphs) -> tuple[np.ndarray, tuple[int, ...]]:
    """Return a linear model's weights and the shape of a graph's values, once these prove to be the weights' sums."""
    weights = _dense(linear.coef_).reshape(-1, features.n_features_out_).T
    rows = features._features(graphs)
    rows = scipy.sparse.vstack([rows, scipy.sparse.csr_matrix((1, rows.shape[1]))], "csr")
    values = getattr(linear, "decision_function", linear.predict)(rows)
    sums = rows @ weights + getattr(linear, "intercept_", 0)
    tolerance = 1e-6 * abs(sums).max()
    if values.size != sums.size or not np.allclose(values.reshape(sums.shape), sums, 0, tolerance):
        raise ValueError(
            f"the values of this {type(linear).__name__} are not its coef_ times the features plus its intercept_, "
            "so no shares add up to them; take a linear model such as LinearSVC, LogisticRegression or Ridge"
        )
    return weights, values.shape[1:]


def _of_pipeline(features: FeatureMap, linear: Any, X: Any) -> tuple[Graphs, np.ndarray]:
    graphs = features._new_graphs(X)
    weights, shape = linear_weights(features, linear, graphs)
    return graphs, features._call("shares", graphs, weights=native.rows(weights)).reshape(-1, *shape)


def is_linear_pipeline(model: Any) -> bool:
    """Return whether the model is a ``FeatureMap`` followed by a fitted linear model."""
    if not (isinstance(model, Pipeline) and len(model) == 2 and isinstance(model[0], FeatureMap)):
        return False
    check_is_fitted(model)
    return hasattr(model[1], "coef_")


def _dense(matrix: Any) -> np.ndarray:
    return np.asarray(matrix.toarray() if scipy.sparse.issparse(matrix) else matrix, float)


def dual_of(model: Any) -> np.ndarray:
    """Return a kernel model's coefficients, by support graph and output."""
    dual = model._dual()
    native.reserve(
        8 * dual.shape[0] * dual.shape[1], "the model's weights", "explain a model with fewer classes"
    )
    return _dense(dual)


def explain(model: Any, X: Any) -> list[np.ndarray]:
    """Return, for each graph, its vertices' shares of the decision value.

    A feature's term is split equally among its occurrences, and each occurrence among
    the vertices that form it: a WL colour belongs to its root, a tuple's to its members,
    a shortest path to its ends. The shares plus the model's ``intercept_``, or its ``base_value_``, add up to
    ``decision_function``, or for a regressor to ``predict``, and have its columns.

    Parameters
    ----------
    model
        A fitted automatic model, network, ``KernelSVC``, ``KernelRidge``, or pipeline of a ``FeatureMap`` and a
        linear model. Its kernels must count or embed, or be an expression over such.
    X
        The graphs to explain.

    Examples
    --------
    >>> model = lm.KernelSVC(Cs=[10]).fit(["CCO", "CCCO", "CCC", "CCCC"], [1, 1, 0, 0])
    >>> int(explain(model, ["CCCCO"])[0].argmax())  # the oxygen
    4
    """
    model = getattr(model, "best_estimator_", model)
    if hasattr(model, "_explain"):
        return model._explain(model._new_graphs(X))
    if hasattr(model, "_dual"):
        graphs, shares = _of_kernel_model(model, X)
    elif is_linear_pipeline(model):
        graphs, shares = _of_pipeline(model[0], model[1], X)
    else:
        raise ValueError(
            "explain takes one of lemango's models, or a pipeline of a FeatureMap and a linear model"
        )
    return np.split(shares, np.cumsum(graphs.n_nodes)[:-1]) if len(graphs) else []
