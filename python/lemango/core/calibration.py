"""Probabilities from any classifier's scores, by Go's package ``calibrate``.

Scores have the shape of scikit-learn's ``decision_function``: one per graph for two classes,
a column per class for more, and a column per task for several yes-or-no tasks.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from lemango.core import native

Calibration = list[dict[str, Any]]
"""The ``"slope"`` and ``"offsets"`` of each task."""


class Answers(NamedTuple):
    """What a classifier says about some graphs. All three agree."""

    decisions: np.ndarray
    """Slope times score plus offset, in the shape of the scores."""
    probabilities: np.ndarray
    """A column per class or, for several tasks, the probability of each one's second class."""
    numbers: np.ndarray
    """The number of the predicted class, with a column per task if there are several."""


def fit_calibration(
    scores: np.ndarray,
    truth: np.ndarray,
    n_classes: int,
    weights: np.ndarray | None = None,
    *,
    offsets: bool = True,
) -> Calibration:
    """Fit a calibration to the scores of graphs that were held out.

    ``truth`` has their class numbers, with a column per task if there are several, and -1 where
    unknown. ``weights`` has one per graph, or the shape of ``truth``. Without ``offsets``, the
    predicted classes stay those of the scores.
    """
    held = {
        "questions": truth.shape[1] if truth.ndim == 2 else 1,
        "classes": n_classes,
        "scores": np.asarray(scores, float),
        "truth": np.asarray(truth, np.int32),
        "weights": None if weights is None else np.asarray(weights, float),
    }
    return native.call("calibration_fit", held=held, offsets=offsets)


def apply_calibration(calibration: Calibration, scores: np.ndarray) -> Answers:
    """Answer for graphs with these scores."""
    n_tasks, n_classes = len(calibration), max(2, len(calibration[0]["offsets"]))
    request = {"calibration": calibration, "classes": n_classes, "scores": np.asarray(scores, float)}
    reply = native.call("calibration_apply", **request)
    return Answers(
        reply["decisions"].reshape(scores.shape),
        reply["probabilities"].reshape(-1, n_tasks if n_tasks > 1 else n_classes),
        reply["classes"].reshape(-1, n_tasks) if n_tasks > 1 else reply["classes"],
    )
