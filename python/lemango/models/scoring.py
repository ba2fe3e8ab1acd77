"""scikit-learn's scorers, also on several tasks with blanks."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.metrics import get_scorer

from lemango.data.targets import check_targets, check_weights, missing
from lemango.models.fold_model import FoldModel

Scorer = Callable[..., float]
"""Takes a model, graphs, their targets and perhaps ``sample_weight``. Higher is better."""

METHODS = ("predict", "predict_proba", "decision_function")
_OF_POSITIVE_CLASS = ("average_precision", "f1", "jaccard", "precision", "recall")


def _score_second_class(name: str, model: Any, X: Any, y: Any, **weights: Any) -> float:
    """Take the second of two classes as the positive one, where scikit-learn looks for a class that is 1."""
    classes = getattr(model, "classes_", None)
    if np.ndim(y) != 1 or classes is None or len(classes) != 2:
        return get_scorer(name)(model, X, y, **weights)
    method = ("decision_function", "predict_proba") if name == "average_precision" else "predict"
    metric = getattr(metrics, f"{name}_score")
    positive = np.asarray(classes).tolist()[1]
    return metrics.make_scorer(metric, response_method=method, pos_label=positive)(model, X, y, **weights)


def check_scoring(scoring: Any) -> Scorer | None:
    """Return the scorer that ``scoring`` is or names."""
    if scoring is not None and not isinstance(scoring, str) and not callable(scoring):
        raise ValueError(
            f'scoring must be one scikit-learn scorer or its name, such as "roc_auc", not {scoring!r}'
        )
    if getattr(scoring, "__module__", "").startswith("sklearn.metrics._") and hasattr(scoring, "__name__"):
        raise ValueError(f"scoring is a metric, not a scorer; give make_scorer({scoring.__name__})")
    if scoring in _OF_POSITIVE_CLASS:
        return partial(_score_second_class, scoring)
    return get_scorer(scoring)


def score(scorer: Scorer, model: Any, X: Any, y: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the scorer's verdict on a model."""
    return float(scorer(model, X, y) if weights is None else scorer(model, X, y, sample_weight=weights))


def score_tasks(
    scorer: Scorer, model: Any, X: Any, y: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """Return the mean over the columns of ``y`` of the score on the graphs that are measured there.

    Tasks for which it is undefined, as ROC-AUC is with one class, are left out.
    """
    if y.size == len(y):
        return score(scorer, model, X, y.ravel(), weights)
    answers = {method: getattr(model, method)(X) for method in METHODS if hasattr(model, method)}
    scores = []
    for task, column in enumerate(y.T):
        rows = np.flatnonzero(~missing(column))
        if len(rows):
            truth = np.array(column[rows].tolist())
            alone = _one_task(model, answers, task, rows)
            scores.append(
                score(scorer, alone, take(X, rows), truth, None if weights is None else weights[rows])
            )
    return mean_of_defined(scores)


def score_model(name: str, model: Any, X: Any, y: Any, sample_weight: Any) -> float:
    """Return a fitted model's ``score``, by the scorer of that name."""
    graphs = model._new_graphs(X)
    targets, weights = check_targets(y, len(graphs), blanks=True), check_weights(sample_weight, len(graphs))
    return score_tasks(get_scorer(name), model, graphs, targets, weights)


def take(X: Any, rows: np.ndarray) -> Any:
    """Return some of the graphs, without a copy if that is all of them in order."""
    return X if np.array_equal(rows, np.arange(len(X))) else X[rows]


def mean_of_defined(scores: list[float]) -> float:
    """Return the mean of the scores that are not NaN, or NaN if none is."""
    defined = [value for value in scores if not np.isnan(value)]
    return float(np.mean(defined)) if defined else np.nan


def _one_task(model: Any, answers: dict[str, Any], task: int, rows: np.ndarray) -> FoldModel:
    own = {}
    for method, values in answers.items():
        # scikit-learn's own classifiers give a list, with the probabilities of each task's classes.
        own[method] = values[task][rows] if isinstance(values, list) else values[rows, task]
    if "predict_proba" in own and own["predict_proba"].ndim == 1:
        own["predict_proba"] = np.column_stack([1 - own["predict_proba"], own["predict_proba"]])
    classes = getattr(model, "classes_", None)
    return FoldModel(model, own, classes[task] if isinstance(classes, list) else np.arange(2))
