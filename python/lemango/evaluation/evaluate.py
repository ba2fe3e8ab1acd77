"""The thesis's evaluation protocols."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.model_selection import GridSearchCV, PredefinedSplit

from lemango.core.params import Seed, count, positives, seed
from lemango.core.progress import Bar, Progress
from lemango.data.convert import as_graphs
from lemango.data.graphs import Graphs, facts_table
from lemango.data.targets import Task, check_targets, deal_folds, encode_classes, guess_task, real_targets
from lemango.kernels import Kernel
from lemango.models.grid import expand, kernel_matrices
from lemango.models.solvers import DEFAULT_ALPHAS, DEFAULT_CS, solve_ridge, solve_svm
from lemango.networks.kgnn import KGNN

Outcome = tuple[np.ndarray, dict[str, Any]]
"""The predictions for one test fold, and the parameters chosen without it."""


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    """The result of ``evaluate``."""

    scores: np.ndarray
    """Accuracies in [0, 1], or mean absolute errors, as repetitions by folds."""
    task: Task
    folds: np.ndarray
    """The test fold of each graph, as repetitions by graphs."""
    predictions: np.ndarray
    """What was predicted for each graph when it was held out, as repetitions by graphs."""
    best_params: list[list[dict[str, Any]]]
    """The parameters chosen, by repetition and fold."""
    seconds: float

    @property
    def mean(self) -> float:
        """The mean score."""
        return float(self.scores.mean())

    @property
    def std(self) -> float:
        """The standard deviation of the repetitions' mean scores."""
        return float(self.scores.mean(axis=1).std())

    def _facts(self) -> dict[str, str]:
        if self.task == "classification":
            facts = {"accuracy": f"{100 * self.mean:.1f}% ± {100 * self.std:.1f}"}
        else:
            facts = {"mean absolute error": f"{self.mean:.4g} ± {self.std:.2g}"}
        facts["protocol"] = "{} × {} folds in {:.1f} s".format(*self.scores.shape, self.seconds)
        chosen = Counter(
            ", ".join(f"{k}={v!r}" for k, v in p.items()) for row in self.best_params for p in row
        )
        if favourite := chosen.most_common(1)[0][0]:
            facts["chosen most often"] = favourite
        return facts

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {fact}" for name, fact in self._facts().items())

    def _repr_html_(self) -> str:
        return facts_table(self._facts())


@dataclass
class _Protocol:
    graphs: Graphs
    targets: np.ndarray
    splits: list[np.ndarray]
    """For each repetition and test fold: the inner fold of each graph, or -1 if it is tested."""
    grid: list[dict[str, Any]]
    classify: bool
    seed: int
    bar: Bar

    def run_kernel(self, kernel: Kernel, Cs: np.ndarray, alphas: np.ndarray) -> list[Outcome]:
        best: list[Any] = [None] * len(self.splits)
        for done, (point, matrix) in enumerate(kernel_matrices(kernel, self.graphs, self.grid, self.seed)):
            if self.classify:
                name, solutions = "C", solve_svm(point.kernel, matrix, self.targets, self.splits, Cs)
            else:
                name, solutions = (
                    "alpha",
                    solve_ridge(matrix, real_targets(self.targets), self.splits, alphas),
                )
            for s, solution in enumerate(solutions):
                merit = solution.score, -point.rank
                if best[s] is None or merit > best[s][0]:
                    best[s] = merit, (solution.predicted, point.params | {name: solution.regularization})
            self.bar.show("evaluating", (done + 1) / len(self.grid))
        return [outcome for _, outcome in best]

    def run_estimator(self, estimator: Any, y: np.ndarray) -> list[Outcome]:
        outcomes = []
        unseeded = [
            k for k, value in estimator.get_params().items() if k.endswith("random_state") and value is None
        ]
        for s, folds in enumerate(self.splits):
            train = folds >= 0
            seeded = clone(estimator).set_params(**dict.fromkeys(unseeded, (self.seed + s) % 2**32))
            model, params = self._tune(seeded, self.graphs[train], y[train], folds[train])
            outcomes.append((np.asarray(model.predict(self.graphs[~train])), params))
            self.bar.show("evaluating", (s + 1) / len(self.splits))
        return outcomes

    def _tune(
        self, estimator: Any, X: Graphs, y: np.ndarray, folds: np.ndarray
    ) -> tuple[Any, dict[str, Any]]:
        if len(self.grid) > 1 and not isinstance(estimator, KGNN):
            scoring = "accuracy" if self.classify else "neg_mean_absolute_error"
            grid = [{name: [value] for name, value in params.items()} for params in self.grid]
            search = GridSearchCV(
                estimator, grid, scoring=scoring, cv=PredefinedSplit(folds), error_score="raise"
            )
            return search.fit(X, y), search.best_params_
        fits = [(clone(estimator).set_params(**params).fit(X, y), params) for params in self.grid]
        if len(fits) == 1:
            return fits[0][0], fits[0][1] | getattr(fits[0][0], "best_params_", {})
        losses = [model.history_["validation_loss"][model.best_epoch_] for model, _ in fits]
        if np.isnan(losses).any():
            raise ValueError("a network's parameters are chosen on validation data; set validation_fraction")
        return fits[int(np.argmin(losses))]


def _with_options(estimator: Any, **options: Any) -> Any:
    """Return a copy with these options set wherever a lemango estimator within has them."""
    estimator = clone(estimator)
    if getattr(estimator, "_inner", None) == "kernel":
        estimator.kernel = estimator._inner_kernel()
    for part in [estimator, *estimator.get_params().values()]:
        if isinstance(part, Kernel | KGNN):
            part.set_params(**options)
    return estimator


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
    Cs: Sequence[float] = DEFAULT_CS,
    alphas: Sequence[float] = DEFAULT_ALPHAS,
    progress: Progress = "auto",
) -> Evaluation:
    """Estimate accuracy, or mean absolute error, by repeated cross-validation.

    No test target reaches any choice. For a kernel (§3.3.7), each matrix is computed once;
    the grid and an SVM's C are chosen by cross-validation within the training folds, and for
    regression kernel ridge's alpha by leaving one graph out. A network (§4.5.4) chooses its
    epoch and the grid on a validation part of the training folds.

    Parameters
    ----------
    estimator
        A kernel, a network, or any scikit-learn classifier or regressor that takes graphs.
    X, y
        The graphs and their targets.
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
    Cs, alphas
        The values to try for a kernel.
    progress
        As for kernels.

    Examples
    --------
    >>> X, y = lm.make_csl()
    >>> evaluate(lm.HigherOrderWL(), X, y, param_grid={"n_iter": range(6)}, n_repeats=1).mean
    1.0
    """
    began, graphs = time.perf_counter(), as_graphs(X)
    y, n_repeats, n_folds = (
        check_targets(y, len(graphs)),
        count("n_repeats", n_repeats),
        count("n_folds", n_folds, 2),
    )
    if not isinstance(estimator, Kernel):
        if isinstance(estimator, type) or not hasattr(estimator, "predict"):
            raise ValueError(f"estimator must be a kernel, a classifier or a regressor, not {estimator!r}")
        own: Any = (
            "classification"
            if is_classifier(estimator)
            else "regression"
            if is_regressor(estimator)
            else task
        )
        if task not in (None, own):
            raise ValueError(f"task is {task!r}, but the estimator is for {own}")
        task = own
    task = guess_task(y, task)
    if len(graphs) < n_folds:
        raise ValueError(f"there are {len(graphs)} graphs for {n_folds} folds; lower n_folds")
    classify = task == "classification"
    classes, strata = encode_classes(y, fractions=True) if classify else (y, np.zeros(len(y), np.int32))
    y = y.ravel() if classify else real_targets(y).reshape(y.shape)

    drawn = seed(random_state)
    random = np.random.default_rng(drawn)
    folds, splits = [], []
    for _ in range(n_repeats):
        folds.append(deal_folds(strata, n_folds, random))
        for train in folds[-1] != np.arange(n_folds)[:, None]:
            n_inner = train.sum() if isinstance(estimator, Kernel) and not classify else n_folds
            splits.append(np.full(len(y), -1, np.int32))
            splits[-1][train] = deal_folds(strata[train], n_inner, random)

    options = ({} if n_jobs is None else {"n_jobs": n_jobs}) | ({} if progress else {"progress": False})
    estimator = _with_options(estimator, **options)
    with Bar(progress) as bar:
        protocol = _Protocol(
            graphs, strata if classify else y, splits, expand(param_grid), classify, drawn, bar
        )
        if isinstance(estimator, Kernel):
            outcomes = protocol.run_kernel(estimator, positives("Cs", Cs), positives("alphas", alphas))
            outcomes = [
                (classes[predicted] if classify else predicted, params) for predicted, params in outcomes
            ]
        else:
            outcomes = protocol.run_estimator(estimator, y)

    scores, predictions = np.empty((n_repeats, n_folds)), np.empty((n_repeats, *y.shape), y.dtype)
    for s, (split, (predicted, _)) in enumerate(zip(splits, outcomes, strict=True)):
        truth = y[split < 0]
        predictions[s // n_folds, split < 0] = predicted = predicted.reshape(truth.shape)
        scores.flat[s] = (predicted == truth).mean() if classify else abs(predicted - truth).mean()
    chosen = [[params for _, params in outcomes[r * n_folds : (r + 1) * n_folds]] for r in range(n_repeats)]
    return Evaluation(scores, task, np.array(folds), predictions, chosen, time.perf_counter() - began)
