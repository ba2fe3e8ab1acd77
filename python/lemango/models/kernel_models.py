"""A classifier and a regressor on graphs that tune themselves."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin

from lemango.core import native
from lemango.core.params import Seed, count, positives, seed
from lemango.data.graphs import Graphs
from lemango.data.targets import check_targets, class_weights, deal_folds, encode_classes, real_targets
from lemango.kernels import Kernel
from lemango.kernels.holder import KernelHolder
from lemango.models.grid import Candidate, expand, kernel_matrices
from lemango.models.solvers import DEFAULT_ALPHAS, DEFAULT_CS, Solution, solve_ridge, solve_svm
from lemango.objects import Reader, State, Writer


class _KernelModel(KernelHolder):
    param_grid: Any
    kernel_: Kernel
    intercept_: Any
    best_params_: dict[str, Any]
    best_score_: float

    def _search(
        self, graphs: Graphs, drawn: int, solve: Callable[[Kernel, np.ndarray], list[Solution]]
    ) -> tuple[Candidate, Solution]:
        points = kernel_matrices(self._inner_kernel(), graphs, expand(self.param_grid), drawn)
        solved = ((point, solve(point.kernel, matrix)[0]) for point, matrix in points)
        return max(solved, key=lambda pair: (pair[1].score, -pair[0].rank))

    def _state(self, write: Writer) -> State:
        return {
            "kernel": write.object(self.kernel_),
            "best_params": write.parameters(self.best_params_),
            "best_score": write.score(self.best_score_),
        }

    def _restore(self, state: State, read: Reader) -> None:
        self.kernel_ = read.object(state["kernel"])
        self.best_params_ = read.parameters(state["best_params"])
        self.best_score_ = read.score(state["best_score"])

    def _dual(self) -> Any:
        """Return the coefficients of the decision values, by graph of ``kernel_`` and by output."""
        raise NotImplementedError


class KernelSVC(ClassifierMixin, _KernelModel):
    """A support vector classifier that chooses C and its kernel's parameters by cross-validation.

    Each kernel matrix is computed once, and only the support graphs are kept.

    Parameters
    ----------
    kernel
        Any kernel; ``WeisfeilerLeman()`` by default. Its ``n_jobs`` and ``progress`` apply.
    param_grid
        The kernel's parameters to try, such as ``{"n_iter": range(6)}``.
    Cs
        The values of C to try.
    cv
        The number of stratified folds.
    class_weight
        ``"balanced"``, or a dict of weights by class. They multiply C, and weigh the accuracy that is maximised.
    random_state
        Fixes the folds, and the draws of a kernel that has no seed of its own.

    Attributes
    ----------
    best_params_ : dict
        The chosen point of the grid, and ``"C"``.
    best_score_ : float
        Its cross-validated accuracy, or NaN if there was nothing to choose.
    support_ : ndarray
        The indices of the support graphs.

    Examples
    --------
    >>> X, y = lm.make_csl()
    >>> model = KernelSVC(lm.HigherOrderWL(), {"n_iter": [1, 5]}).fit(X[::2], y[::2])
    >>> model.best_params_["n_iter"], model.score(X[1::2], y[1::2])
    (5, 1.0)
    """

    def __init__(
        self,
        kernel: Kernel | None = None,
        param_grid: Any = None,
        Cs: Sequence[float] = DEFAULT_CS,
        cv: int = 10,
        class_weight: Any = None,
        random_state: Seed = 0,
    ) -> None:
        self.kernel = kernel
        self.param_grid = param_grid
        self.Cs = Cs
        self.cv = cv
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> KernelSVC:
        """Search the grid, and train on all of ``X`` with the best parameters."""
        graphs, reading = self._training_graphs(X)
        classes, numbers = encode_classes(check_targets(y, len(graphs)))
        weights, Cs = class_weights(self.class_weight, classes, numbers), positives("Cs", self.Cs)
        drawn, n_folds = seed(self.random_state), count("cv", self.cv, 2)
        choice = len(Cs) * len(expand(self.param_grid)) > 1
        folds = deal_folds(numbers, n_folds if choice else 1, np.random.default_rng(drawn))
        point, best = self._search(
            graphs, drawn, lambda k, matrix: solve_svm(k, matrix, numbers, [folds], Cs, weights)
        )
        support, places = np.unique(best.model["support"], return_inverse=True)
        self.kernel_ = point.kernel._over(graphs[support])
        self.machines_ = best.model | {"support": places.astype(np.int32)}
        self.classes_, self.support_, self.reading_ = classes, support, reading
        self.best_params_ = point.params | {"C": best.regularization}
        self.best_score_ = best.score if choice else np.nan
        self.intercept_ = self._sign() * best.model["intercepts"]
        self._prepare()
        return self

    def _state(self, write: Writer) -> State:
        return super()._state(write) | {
            "classes": write.classes(self.classes_),
            "machines": self.machines_,
            "support": self.support_,
        }

    def _restore(self, state: State, read: Reader) -> None:
        super()._restore(state, read)
        self.classes_, self.machines_ = read.classes(state["classes"]), state["machines"]
        self.support_ = state["support"]
        self.intercept_ = self._sign() * self.machines_["intercepts"]

    def _sign(self) -> int:
        return -1 if len(self.classes_) == 2 else 1

    def _dual(self) -> Any:
        parts = (
            self._sign() * self.machines_["coefficients"],
            self.machines_["support"],
            self.machines_["start"],
        )
        matrix = scipy.sparse.csr_matrix(parts, shape=(len(self.intercept_), len(self.support_)))
        matrix.check_format()
        return matrix.T

    def predict(self, X: Any) -> np.ndarray:
        """Return the class of each graph, by the votes of all pairs of classes."""
        numbers = self._compute(X, "class_numbers")[0]
        return self.classes_[numbers[:, 0].astype(int)]

    def decision_function(self, X: Any) -> np.ndarray:
        """Return a value per graph that is positive for ``classes_[1]``.

        With more classes there is a column per pair, (0, 1), (0, 2), ..., positive for the first of the two.
        """
        values = self._compute(X, "decisions")[0]
        return values[:, 0] if len(self.classes_) == 2 else values


class KernelRidge(MultiOutputMixin, RegressorMixin, _KernelModel):
    """Kernel ridge regression that chooses alpha and its kernel's parameters by cross-validation.

    It predicts around the targets' mean, and minimises the mean absolute error of
    targets scaled to unit deviation. There may be several targets.

    Parameters
    ----------
    kernel
        Any kernel; ``WeisfeilerLeman()`` by default.
    param_grid
        The kernel's parameters to try.
    alphas
        The strengths of regularisation to try.
    cv
        The number of folds, or ``None`` to leave one graph out at a time, which costs no more.
    random_state
        Fixes the folds, and the draws of a kernel that has no seed of its own.

    Attributes
    ----------
    best_params_ : dict
        The chosen point of the grid, and ``"alpha"``.
    best_score_ : float
        Its cross-validated error, negated.

    Examples
    --------
    >>> chains = ["C" * n for n in range(1, 12)]
    >>> model = KernelRidge(lm.WeisfeilerLeman(normalize=False)).fit(chains, range(1, 12))
    >>> model.predict(["C" * 15]).round()
    array([15.])
    """

    def __init__(
        self,
        kernel: Kernel | None = None,
        param_grid: Any = None,
        alphas: Sequence[float] = DEFAULT_ALPHAS,
        cv: int | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.kernel = kernel
        self.param_grid = param_grid
        self.alphas = alphas
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> KernelRidge:
        """Search the grid, and train on all of ``X`` with the best parameters."""
        graphs, reading = self._training_graphs(X)
        y = check_targets(y, len(graphs))
        targets, alphas, drawn = real_targets(y), positives("alphas", self.alphas), seed(self.random_state)
        n_folds = len(graphs) if self.cv is None else count("cv", self.cv, 2)
        folds = deal_folds(np.zeros(len(graphs)), n_folds, np.random.default_rng(drawn))
        point, best = self._search(
            graphs, drawn, lambda _, matrix: solve_ridge(matrix, targets, [folds], alphas)
        )
        dual, mean = best.model
        self.kernel_, self.reading_ = point.kernel, reading
        self.dual_coef_, self.intercept_ = dual.reshape(y.shape), mean if y.ndim == 2 else float(mean[0])
        self.best_params_, self.best_score_ = point.params | {"alpha": best.regularization}, best.score
        self._prepare()
        return self

    def _state(self, write: Writer) -> State:
        return super()._state(write) | {
            "dual_coef": native.rows(self._dual()),
            "intercept": np.atleast_1d(self.intercept_),
            "target_shape": self.dual_coef_.shape[1:],
        }

    def _restore(self, state: State, read: Reader) -> None:
        super()._restore(state, read)
        shape = state["target_shape"] or ()
        self.dual_coef_ = state["dual_coef"]["data"].reshape(-1, *shape)
        self.intercept_ = state["intercept"] if shape else float(state["intercept"][0])

    def _dual(self) -> Any:
        return self.dual_coef_.reshape(len(self.dual_coef_), -1)

    def predict(self, X: Any) -> np.ndarray:
        """Return the targets of each graph."""
        return self._compute(X, "values")[0].reshape(-1, *self.dual_coef_.shape[1:])
