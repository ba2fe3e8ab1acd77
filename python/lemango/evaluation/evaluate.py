"""Nested cross-validation of a kernel or a model."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_regressor

from lemango.core.params import Seed, count, seed
from lemango.core.progress import Progress
from lemango.data.convert import as_graphs
from lemango.data.examples import examples
from lemango.data.folds import Split
from lemango.data.targets import Task, encode_classes, guess_task, real_targets
from lemango.evaluation.protocol import Protocol
from lemango.evaluation.result import Evaluation
from lemango.evaluation.splitting import dealt_splits, given_splits
from lemango.kernels import Kernel
from lemango.models.scoring import check_scoring


def evaluate(
    estimator: Any,
    X: Any,
    y: Any,
    param_grid: Any = None,
    n_repeats: int = 10,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    *,
    task: Task | None = None,
    n_folds: int = 10,
    cv: Any = None,
    groups: Any = None,
    scoring: Any = None,
    sample_weight: Any = None,
    Cs: Sequence[float] | None = None,
    alphas: Sequence[float] | None = None,
    single_matrix: bool = False,
    progress: Progress = "auto",
) -> Evaluation:
    """Estimate accuracy, mean absolute error or another score by repeated cross-validation.

    The result is that of fitting a clone on each training fold, so no test graph reaches a fit or
    a choice. A kernel is evaluated as its ``KernelSVC`` or ``KernelRidge``, and the folds share
    each matrix unless the kernel learns from the graphs. A network's grid is chosen on a tenth
    of the training graphs, and any other by inner folds.

    Parameters
    ----------
    estimator
        A kernel, a model, or any scikit-learn classifier or regressor that takes graphs.
    X, y
        The graphs and their targets. Several columns are several tasks, and may have blanks.
    param_grid
        The estimator's parameters to try, such as ``{"n_iter": range(6)}``.
    n_repeats
        The number of cross-validations, each with other folds.
    random_state
        Fixes the folds, and the draws of an estimator that has no seed of its own.
    n_jobs
        If given, this replaces the estimator's own.
    task
        ``"classification"`` or ``"regression"``. By default continuous targets mean regression.
    n_folds
        The number of outer folds, and of inner ones.
    cv
        The outer folds of a single repetition: a scikit-learn splitter, a list of ``(train, test)``
        indices, or their number.
    groups
        A name or number for each graph. A group stays in one fold, also in the estimator's own choices.
    scoring
        A scikit-learn scorer or its name. It also chooses the grid's point, and a kernel's C or alpha.
    sample_weight
        A weight for each graph, in fitting and in scoring.
    Cs, alphas
        The values to try for a kernel. By default they suit the scale of its matrix.
    single_matrix
        Whether a kernel is fitted once, on all graphs but none of their targets, as in the thesis (§3.3.7).
    progress
        As for kernels.

    Examples
    --------
    >>> X, y = lm.make_csl()
    >>> evaluate(lm.HigherOrderWL(), X, y, param_grid={"n_iter": range(6)}, n_repeats=1).mean
    1.0
    """
    arguments = dict(locals())
    del arguments["estimator"], arguments["param_grid"]
    return make_protocol([estimator], **arguments).run(estimator, param_grid)


def _stated_task(estimators: Iterable[Any], task: Task | None) -> Task | None:
    """Return the task that the user or an estimator states."""
    for estimator in estimators:
        if isinstance(estimator, Kernel):
            continue
        if isinstance(estimator, type) or not hasattr(estimator, "predict"):
            raise ValueError(f"estimator must be a kernel, a classifier or a regressor, not {estimator!r}")
        if is_classifier(estimator) or is_regressor(estimator):
            own: Task = "classification" if is_classifier(estimator) else "regression"
            if task not in (None, own):
                raise ValueError(f"task is {task!r}, but the estimator is for {own}")
            task = own
    return task


def _check_training_classes(numbers: np.ndarray, repeats: list[list[Split]]) -> None:
    for folds in repeats:
        for fold, (train, _) in enumerate(folds):
            if len(np.setdiff1d(numbers[train], -1)) < 2:
                raise ValueError(
                    f"fold {fold} would train on a single class; two classes need two graphs or groups each"
                )


def make_protocol(
    estimators: Iterable[Any],
    X: Any,
    y: Any,
    *,
    task: Task | None,
    n_repeats: int,
    n_folds: int,
    cv: Any,
    groups: Any,
    scoring: Any,
    sample_weight: Any,
    random_state: Seed,
    **settings: Any,
) -> Protocol:
    """Check the arguments of ``evaluate`` for some estimators, and fix the folds."""
    graphs, drawn = as_graphs(X, n_jobs=settings["n_jobs"]), seed(random_state)
    n_repeats, n_folds = count("n_repeats", n_repeats), count("n_folds", n_folds, 2)
    check_scoring(scoring)
    data = examples(graphs, y, sample_weight, groups, blanks=True)
    found = guess_task(data.y, _stated_task(estimators, task))
    if found == "classification":
        strata = encode_classes(data.y, fractions=task is not None)[1]
        data = data._replace(y=data.y.reshape(strata.shape))
    else:
        strata = np.zeros(len(data.y), np.int32)
        data = data._replace(y=real_targets(data.y).reshape(data.y.shape))
    if cv is None:
        repeats = dealt_splits(strata, data.groups, n_repeats, n_folds, drawn)
    elif isinstance(cv, numbers.Integral):
        repeats = dealt_splits(strata, data.groups, 1, count("cv", cv, 2), drawn)
    else:
        repeats = [given_splits(cv, graphs, data)]
    if found == "classification":
        _check_training_classes(strata, repeats)
    return Protocol(data, len(graphs), found, strata, repeats, n_folds, scoring, drawn, **settings)
