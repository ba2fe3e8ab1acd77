"""The automatic regressor."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.metrics import r2_score

from lemango.automatic.intervals import ErrorModel, error_models, spans
from lemango.automatic.model import GraphModel
from lemango.automatic.problem import Problem
from lemango.automatic.recipe import Blend
from lemango.core.params import Seed
from lemango.core.progress import Progress
from lemango.data.examples import Examples
from lemango.data.targets import real_targets
from lemango.kernels import Kernel
from lemango.models.fold_model import FoldModel
from lemango.models.scoring import mean_of_defined, score_model
from lemango.objects import Reader, State, Writer


class GraphRegressor(MultiOutputMixin, RegressorMixin, GraphModel):
    """Predicts numbers for graphs, with nothing to set. See ``GraphModel`` for the parameters.

    Examples
    --------
    >>> chains = ["C" * n for n in range(1, 25)]
    >>> model = GraphRegressor().fit(chains[::2], range(1, 25, 2))
    >>> model.predict(["C" * 12]).round()
    array([12.])
    """

    target_shape_: tuple[int, ...]
    errors_: list[ErrorModel]

    def __init__(
        self,
        effort: str = "normal",
        random_state: Seed = 0,
        n_jobs: int | None = None,
        progress: Progress = "auto",
    ) -> None:
        self.effort = effort
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def _targets(self, y: np.ndarray) -> np.ndarray:
        return real_targets(y)

    def _held_out_score(self, data: Examples, predicted: np.ndarray) -> float:
        scores = []
        for truth, ours in zip(real_targets(data.y).T, predicted.T, strict=True):
            known = ~np.isnan(truth - ours)
            if known.sum() > 1:
                weights = None if data.weights is None else data.weights[known]
                scores.append(r2_score(truth[known], ours[known], sample_weight=weights))
        return mean_of_defined(scores)

    def _conclusions(
        self, data: Examples, problem: Problem, blend: Blend, familiar: Kernel
    ) -> dict[str, Any]:
        return {"target_shape_": data.y.shape[1:], "errors_": error_models(problem, blend, familiar)}

    def _fold_model(self, data: Examples, blend: Blend) -> FoldModel:
        return FoldModel(self, {"predict": blend.tested().reshape(-1, *data.y.shape[1:])})

    def _shaped(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(-1, *self.target_shape_)

    def _scaled(self, shares: np.ndarray, base: np.ndarray) -> tuple[np.ndarray, Any]:
        return self._shaped(shares), self._shaped(base)[0]

    def predict(self, X: Any) -> np.ndarray:
        """Return the targets of each graph."""
        return self._shaped(self._compute(X, "values")[0])

    def predict_interval(self, X: Any, coverage: float = 0.9) -> tuple[np.ndarray, np.ndarray]:
        """Return a lower and an upper bound for each graph's targets.

        For graphs like those of ``fit``, about the share ``coverage`` of the true values lie between them.
        The bounds are wider for unfamiliar graphs, and where the members disagree. They are infinite for
        a target with too few measurements to vouch for the coverage: fewer than 9 for 0.9.
        """
        graphs = self._new_graphs(X)
        factors = spans(self.errors_, coverage)
        values, scales = self._compute(graphs, "values", "error_scales")
        reach = np.where(np.isinf(factors), np.inf, np.nan_to_num(factors, posinf=0) * scales)
        return self._shaped(values - reach), self._shaped(values + reach)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return R² or, for several targets, its mean over them without the blanks."""
        return score_model("r2", self, X, y, sample_weight)

    def _state(self, write: Writer) -> State:
        return super()._state(write) | {"target_shape": self.target_shape_, "errors": self.errors_}

    def _restore(self, state: State, read: Reader) -> None:
        super()._restore(state, read)
        self.target_shape_, self.errors_ = tuple(state["target_shape"] or ()), state["errors"]
