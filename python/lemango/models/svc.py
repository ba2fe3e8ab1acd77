"""A classifier on graphs that tunes itself."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.base import ClassifierMixin

from lemango.core.calibration import Calibration, apply_calibration
from lemango.core.params import Seed
from lemango.data.examples import Examples, examples
from lemango.data.folds import Split
from lemango.data.targets import encode_classes, per_task
from lemango.kernels import Kernel
from lemango.models.fold_model import FoldModel
from lemango.models.kernel_model import KernelModel, Solution, Solver, Winner
from lemango.models.scoring import score_model
from lemango.models.svm_solver import SVMSolver, Trained
from lemango.objects import Reader, State, Writer

_OUTPUTS = {"ovr": "decisions", "ovo": "pair_decisions"}


class KernelSVC(ClassifierMixin, KernelModel):
    """A support vector classifier that chooses C and its kernel's parameters by cross-validation.

    Each kernel matrix is computed once, and only the support graphs are kept.

    Parameters
    ----------
    kernel
        Any kernel; ``WeisfeilerLeman()`` by default. Its ``n_jobs`` and ``progress`` apply.
    param_grid
        The kernel's parameters to try, such as ``{"n_iter": range(6)}``.
    Cs
        The values of C to try. By default they are 0.001, 0.01, ..., 1000, divided by the power
        of ten nearest to the mean of weight times k(G, G). One that cannot be solved is dropped.
    cv
        The number of stratified folds.
    class_weight
        ``"balanced"``, or a dict of weights by class. They multiply C, and weigh the accuracy
        that is maximised and the probabilities.
    random_state
        Fixes the folds, and the draws of a kernel that has no seed of its own.
    scoring
        A scikit-learn scorer or its name, to maximise in place of the accuracy.
    decision_function_shape
        ``"ovr"`` for a column per class, or ``"ovo"`` for one per pair of classes.

    Attributes
    ----------
    classes_ : ndarray
        The classes. With several tasks, a list that has them once for each.
    best_params_ : dict
        The chosen point of the grid, and ``"C"``, which for several tasks is a list.
    best_score_ : float
        Its cross-validated score, or NaN if there was nothing to choose.
    support_ : ndarray
        The indices of the support graphs.

    Examples
    --------
    >>> X, y = lm.make_csl()
    >>> model = KernelSVC(lm.HigherOrderWL(), {"n_iter": [1, 5]}).fit(X[::2], y[::2])
    >>> model.best_params_["n_iter"], model.score(X[1::2], y[1::2])
    (5, 1.0)
    """

    classes_: Any
    calibration_: Calibration | None

    def __init__(
        self,
        kernel: Kernel | None = None,
        param_grid: Any = None,
        Cs: Sequence[float] | None = None,
        cv: int = 10,
        class_weight: Any = None,
        random_state: Seed = 0,
        *,
        scoring: Any = None,
        decision_function_shape: str = "ovr",
    ) -> None:
        self.kernel = kernel
        self.param_grid = param_grid
        self.Cs = Cs
        self.cv = cv
        self.class_weight = class_weight
        self.random_state = random_state
        self.scoring = scoring
        self.decision_function_shape = decision_function_shape

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> KernelSVC:
        """Search the grid, and train on all of ``X`` with the best parameters.

        A ``y`` of several columns is several yes-or-no tasks, with NaN for what was not measured.
        ``sample_weight`` multiplies each graph's C. The graphs of a group stay in one fold.
        """
        data = examples(self._as_graphs(X), y, sample_weight, groups, blanks=True)
        encode_classes(data.y)  # refuses measurements
        return self._fit(data)

    def predict(self, X: Any) -> np.ndarray:
        """Return the class of each graph, by the votes of all pairs of classes, or a column per task."""
        numbers = _flat(self._compute(X, "class_numbers")[0]).astype(int)
        return self._values()[numbers]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each of ``classes_`` or, for several tasks, of each one's second class."""
        graphs = self._new_graphs(X)
        if self.calibration_ is None:
            raise ValueError(
                "this KernelSVC was saved without a calibration; fit it again to get probabilities"
            )
        return self._compute(graphs, "probabilities")[0]

    def decision_function(self, X: Any) -> np.ndarray:
        """Return a value per graph, or per graph and task, that is positive for the second of two classes.

        With more classes each has a column: its least margin against any other, and highest for the
        predicted class. ``"ovo"`` gives the pairs (0, 1), (0, 2), ..., positive for the first of the two.
        """
        return _flat(self._compute(X, self._decision_output())[0])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy or, for several tasks, its mean over them without the blanks."""
        return score_model("accuracy", self, X, y, sample_weight)

    def _decision_output(self) -> str:
        if self.decision_function_shape not in list(_OUTPUTS):
            raise ValueError(
                f'decision_function_shape must be "ovr" or "ovo", not {self.decision_function_shape!r}'
            )
        return _OUTPUTS[self.decision_function_shape]

    def _values(self) -> np.ndarray:
        """Return the classes, which all tasks share."""
        return self.classes_[0] if isinstance(self.classes_, list) else self.classes_

    def _solver(self, data: Examples, splits: list[Split], drawn: int) -> Solver:
        self._decision_output()
        return SVMSolver(self, data, splits, drawn)

    def _adopt(self, data: Examples, winner: Winner) -> None:
        trained: Trained = winner.solution.model
        parts = [task["machines"] for task in trained.tasks]
        machines = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        machines["start"] = np.cumsum(np.concatenate([[0], *(np.diff(part["start"]) for part in parts)]))
        used = np.bincount(machines["support"], minlength=len(data.y)) > 0
        support, places = np.flatnonzero(used), (used.cumsum() - 1)[machines["support"]]
        self.kernel_ = winner.kernel._comparing_with(data.graphs[support])
        self.support_, self.calibration_ = data.rows[support], _calibration(trained)
        self._set_machines(machines | {"support": places.astype(np.int32)}, trained.classes, len(parts))

    def _set_machines(self, machines: dict[str, np.ndarray], classes: np.ndarray, n_tasks: int) -> None:
        self.machines_, self.classes_ = machines, per_task(classes, n_tasks)
        self.intercept_ = self._sign() * machines["intercepts"]

    def _fold_model(self, solution: Solution) -> FoldModel:
        trained: Trained = solution.model
        columns = [task["scores"]["data"].reshape(-1, task["scores"]["width"]) for task in trained.tasks]
        scores = _flat(np.hstack(columns))
        answers = apply_calibration(_calibration(trained), scores)
        known = {"predict": trained.classes[answers.numbers], "predict_proba": answers.probabilities}
        if self.decision_function_shape == "ovr" or len(trained.classes) == 2:
            known["decision_function"] = scores
        return FoldModel(self, known, per_task(trained.classes, len(trained.tasks)), solution.params)

    def _sign(self) -> int:
        """Return what turns a machine, which is positive for its first class, into scikit-learn's convention."""
        return -1 if len(self._values()) == 2 else 1

    def _dual(self) -> Any:
        machines = self.machines_
        parts = self._sign() * machines["coefficients"], machines["support"], machines["start"]
        return scipy.sparse.csr_matrix(parts, shape=(len(self.intercept_), len(self.support_))).T

    def _state(self, write: Writer) -> State:
        return super()._state(write) | {
            "classes": write.classes(self._values()),
            "machines": self.machines_,
            "support": self.support_.astype(np.int32),
            "calibration": self.calibration_,
        }

    def _restore(self, state: State, read: Reader) -> None:
        super()._restore(state, read)
        self.support_ = state["support"]
        self.calibration_ = state.get("calibration") or None
        self._set_machines(
            state["machines"], read.classes(state["classes"]), len(self.calibration_ or [None])
        )


def _flat(columns: np.ndarray) -> np.ndarray:
    return columns[:, 0] if columns.shape[1] == 1 else columns


def _calibration(trained: Trained) -> Calibration:
    return [question for task in trained.tasks for question in task["calibration"]]
