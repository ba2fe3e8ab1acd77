"""A regressor on graphs that tunes itself."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin

from lemango.core import native
from lemango.core.params import Seed
from lemango.data.examples import Examples, examples
from lemango.data.folds import Split
from lemango.data.targets import real_targets
from lemango.kernels import Kernel
from lemango.models.deviation import deviations
from lemango.models.fold_model import FoldModel
from lemango.models.kernel_model import KernelModel, Solution, Solver, Winner
from lemango.models.ridge_solver import RidgeSolver, Trained
from lemango.models.scoring import score_model
from lemango.objects import Reader, State, Writer


class KernelRidge(MultiOutputMixin, RegressorMixin, KernelModel):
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
        The strengths of regularisation to try. By default they are 1e-5, 1e-4, ..., 10,
        times the power of ten nearest to the mean of weight times k(G, G).
    cv
        The number of folds, or ``None`` to leave out one graph or group at a time, which costs no more.
    random_state
        Fixes the folds, and the draws of a kernel that has no seed of its own.
    scoring
        A scikit-learn scorer or its name, to maximise in place of the negated error.

    Attributes
    ----------
    best_params_ : dict
        The chosen point of the grid, and ``"alpha"``.
    best_score_ : float
        Its cross-validated score.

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
        alphas: Sequence[float] | None = None,
        cv: int | None = None,
        random_state: Seed = 0,
        *,
        scoring: Any = None,
    ) -> None:
        self.kernel = kernel
        self.param_grid = param_grid
        self.alphas = alphas
        self.cv = cv
        self.random_state = random_state
        self.scoring = scoring

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> KernelRidge:
        """Search the grid, and train on all of ``X`` with the best parameters.

        A ``y`` of several columns may have NaN for what was not measured. ``sample_weight``
        multiplies each graph's squared error. The graphs of a group are held out together.
        """
        return self._fit(examples(self._as_graphs(X), y, sample_weight, groups, blanks=True))

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """Return the targets of each graph and, with ``return_std``, their standard deviations.

        Those are a Gaussian process's for a new measurement, noise included, in the units of the targets.
        The first call for them factors the training matrix again.
        """
        graphs = self._new_graphs(X) if return_std else X  # which may be readable only once
        predicted = self._compute(graphs, "values")[0].reshape(-1, *self.dual_coef_.shape[1:])
        return (predicted, deviations(self, graphs).reshape(predicted.shape)) if return_std else predicted

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return R² or, for several targets, its mean over them without the blanks."""
        return score_model("r2", self, X, y, sample_weight)

    def _solver(self, data: Examples, splits: list[Split], drawn: int) -> Solver:
        return RidgeSolver(self, data, splits, drawn)

    def _adopt(self, data: Examples, winner: Winner) -> None:
        trained: Trained = winner.solution.model
        weights = 1.0 if data.weights is None else data.weights[:, None]
        self.kernel_, self.sample_weight_ = winner.kernel, weights * ~np.isnan(real_targets(data.y))
        self.dual_coef_ = trained.dual.reshape(data.y.shape)
        self.intercept_ = trained.mean if data.y.ndim == 2 else float(trained.mean[0])

    def _fold_model(self, solution: Solution) -> FoldModel:
        return FoldModel(self, {"predict": solution.model.predicted}, best_params=solution.params)

    def _dual(self) -> Any:
        return self.dual_coef_.reshape(len(self.dual_coef_), -1)

    def _state(self, write: Writer) -> State:
        return super()._state(write) | {
            "dual_coef": native.rows(self._dual()),
            "intercept": np.atleast_1d(self.intercept_),
            "target_shape": self.dual_coef_.shape[1:],
            "sample_weight": native.rows(self.sample_weight_),
        }

    def _restore(self, state: State, read: Reader) -> None:
        super()._restore(state, read)
        shape = state["target_shape"] or ()
        self.dual_coef_ = state["dual_coef"]["data"].reshape(-1, *shape)
        self.intercept_ = state["intercept"] if shape else float(state["intercept"][0])
        weights = native.matrix(state["sample_weight"])
        self.sample_weight_ = np.ones(self._dual().shape) if weights is None else weights
