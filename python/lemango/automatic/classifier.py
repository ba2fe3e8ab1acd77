"""The automatic classifier."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin

from lemango.automatic.model import GraphModel
from lemango.automatic.problem import Problem
from lemango.automatic.recipe import Blend
from lemango.core.calibration import Calibration, apply_calibration, fit_calibration
from lemango.core.params import Seed
from lemango.core.progress import Progress
from lemango.data.examples import Examples
from lemango.data.targets import encode_classes, per_task, task_class_weights
from lemango.kernels import Kernel
from lemango.models.fold_model import FoldModel
from lemango.models.scoring import score_model
from lemango.objects import Reader, State, Writer


def _flat(values: np.ndarray) -> np.ndarray:
    return values[:, 0] if values.shape[1] == 1 else values


class GraphClassifier(ClassifierMixin, GraphModel):
    """Classifies graphs, with nothing to set. See ``GraphModel`` for the other parameters.

    Parameters
    ----------
    class_weight
        ``"balanced"``, or a dict of weights by class. The probabilities and the predicted classes
        are then those for graphs whose classes are so much more common.

    Examples
    --------
    >>> alkanes = ["C" * n for n in range(2, 12)]
    >>> model = GraphClassifier().fit(alkanes + [s + "O" for s in alkanes], ["alkane"] * 10 + ["alcohol"] * 10)
    >>> model.predict(["CC(C)CCO", "CC(C)CC"]).tolist()
    ['alcohol', 'alkane']
    """

    classes_: Any
    calibration_: Calibration

    def __init__(
        self,
        effort: str = "normal",
        class_weight: Any = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        progress: Progress = "auto",
    ) -> None:
        self.effort = effort
        self.class_weight = class_weight
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _targets(self, y: np.ndarray) -> np.ndarray:
        """Return ±½ for each yes-or-no task, or else a one-hot row."""
        classes, numbers = encode_classes(y)
        if len(classes) > 2:
            return (numbers[:, None] == np.arange(len(classes))).astype(float)
        return np.where(numbers < 0, np.nan, numbers - 0.5).reshape(len(y), -1)

    def _importance(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        if self.class_weight is None:
            return weights[:, None]
        classes, numbers = encode_classes(y)
        tasks = numbers.reshape(len(y), -1).T
        by_task = [task_class_weights(self.class_weight, classes, own[own >= 0])[own] for own in tasks]
        return weights[:, None] * np.column_stack(by_task)

    def _held_out_score(self, data: Examples, predicted: np.ndarray) -> float:
        classes, numbers = encode_classes(data.y)
        guessed = predicted.argmax(axis=1)[:, None] if len(classes) > 2 else predicted > 0
        numbers = numbers.reshape(len(predicted), -1)
        weights = (numbers >= 0) & ~np.isnan(predicted[:, : numbers.shape[1]])
        weights = weights * (1.0 if data.weights is None else data.weights[:, None])
        judged = weights.any(axis=0)
        return float(np.average((guessed == numbers)[:, judged], axis=0, weights=weights[:, judged]).mean())

    def _calibration(self, data: Examples, blend: Blend) -> tuple[np.ndarray, Calibration]:
        (classes, numbers), scores = encode_classes(data.y), blend.held_out()
        weights = self._importance(data.y, np.ones(len(scores)) if data.weights is None else data.weights)
        rows = ~np.isnan(scores).all(axis=1)
        return classes, fit_calibration(
            np.nan_to_num(scores[rows]), numbers[rows], len(classes), _flat(weights[rows])
        )

    def _conclusions(
        self, data: Examples, problem: Problem, blend: Blend, familiar: Kernel
    ) -> dict[str, Any]:
        classes, calibration = self._calibration(data, blend)
        return {"classes_": per_task(classes, len(calibration)), "calibration_": calibration}

    def _fold_model(self, data: Examples, blend: Blend) -> FoldModel:
        classes, calibration = self._calibration(data, blend)
        answers = apply_calibration(calibration, _flat(blend.tested()))
        known = {
            "predict": classes[answers.numbers],
            "predict_proba": answers.probabilities,
            "decision_function": answers.decisions,
        }
        return FoldModel(self, known, per_task(classes, len(calibration)))

    def _scaled(self, shares: np.ndarray, base: np.ndarray) -> tuple[np.ndarray, Any]:
        slopes = np.array([task["slope"] for task in self.calibration_ for _ in task["offsets"]])
        base = slopes * base + np.concatenate([task["offsets"] for task in self.calibration_])
        return _flat(slopes * shares), float(base[0]) if len(base) == 1 else base

    def _values(self) -> np.ndarray:
        """Return the classes, which all tasks share."""
        return self.classes_[0] if isinstance(self.classes_, list) else self.classes_

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable class of each graph, with a column per task if there are several."""
        numbers = _flat(self._compute(X, "class_numbers")[0]).astype(int)
        return self._values()[numbers]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each of ``classes_`` or, for several tasks, of each one's second class."""
        return self._compute(X, "probabilities")[0]

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the log-odds of the second of two classes, by task if there are several, or else a column per class."""
        return _flat(self._compute(X, "decisions")[0])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy or, for several tasks, its mean over them without the blanks."""
        return score_model("accuracy", self, X, y, sample_weight)

    def _state(self, write: Writer) -> State:
        return super()._state(write) | {
            "classes": write.classes(self._values()),
            "calibration": self.calibration_,
        }

    def _restore(self, state: State, read: Reader) -> None:
        super()._restore(state, read)
        self.calibration_ = state["calibration"]
        self.classes_ = per_task(read.classes(state["classes"]), len(self.calibration_))
