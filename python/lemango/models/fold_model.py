"""A stand-in for the model of one fold, which knows only its answers for the test graphs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.utils.metaestimators import available_if


def _knows(method: str) -> Callable[[FoldModel], bool]:
    return lambda model: method in model.answers


class FoldModel:
    """What an estimator's ``_fold_models`` yields, for scikit-learn's scorers to ask.

    Parameters
    ----------
    estimator
        The estimator whose tags this has.
    answers
        What each of ``"predict"``, ``"predict_proba"`` and ``"decision_function"`` returns for the test graphs.
    classes
        A classifier's ``classes_``.
    best_params
        What was chosen without the test graphs.
    """

    def __init__(
        self,
        estimator: Any,
        answers: dict[str, np.ndarray],
        classes: Any = None,
        best_params: dict[str, Any] | None = None,
    ) -> None:
        self.estimator = estimator
        self.answers = answers
        self.classes_ = classes
        self.best_params_ = best_params or {}

    def __sklearn_tags__(self) -> Any:
        return self.estimator.__sklearn_tags__()

    def _answer(self, method: str, X: Any) -> np.ndarray:
        if len(X) != len(self.answers[method]):
            raise ValueError("a scorer may ask only about the graphs that it is given, all at once")
        return self.answers[method]

    def predict(self, X: Any) -> np.ndarray:
        """Return the targets of the test graphs."""
        return self._answer("predict", X)

    @available_if(_knows("predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probabilities of the test graphs."""
        return self._answer("predict_proba", X)

    @available_if(_knows("decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """Return the decision values of the test graphs."""
        return self._answer("decision_function", X)
