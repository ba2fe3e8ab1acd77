"""What ``evaluate`` returns."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lemango.data.folds import Split
from lemango.data.graphs import facts_table
from lemango.data.targets import Task

ACCURACY, ERROR = "accuracy", "mean absolute error"


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    """The result of ``evaluate``."""

    scores: np.ndarray
    """Accuracies in [0, 1], mean absolute errors, or what ``scoring`` gave, as repetitions by folds."""
    task: Task
    folds: np.ndarray
    """The last fold that tested each graph, or -1 if none did, as repetitions by graphs."""
    predictions: np.ndarray
    """What that fold predicted, as repetitions by graphs. A graph that was not tested has NaN or ``None``."""
    best_params: list[list[dict[str, Any]]]
    """The parameters chosen, by repetition and fold."""
    seconds: float
    measure: str
    """The name of what ``scores`` holds. Higher is better for all but ``"mean absolute error"``."""
    splits: list[Split]
    """The indices of the training and test graphs of each fold, one repetition after another."""

    @property
    def mean(self) -> float:
        """The mean score."""
        return float(self.scores.mean())

    @property
    def std(self) -> float:
        """The standard deviation of the repetitions' mean scores or, if there is only one, of the folds' scores."""
        return float(self.scores.mean(axis=1).std() if len(self.scores) > 1 else self.scores.std())

    def to_frame(self) -> Any:
        """Return a pandas table with a row per fold: its sizes, its score and each parameter chosen."""
        rows = []
        for (repeat, fold), (train, test) in zip(np.ndindex(self.scores.shape), self.splits, strict=True):
            facts = {"repeat": repeat, "fold": fold, "n_train": len(train), "n_test": len(test)}
            chosen = {f"param_{name}": value for name, value in self.best_params[repeat][fold].items()}
            rows.append(facts | {"score": self.scores[repeat, fold]} | chosen)
        return pd.DataFrame(rows)

    def _summary(self) -> str:
        if self.measure == ACCURACY:
            mean, std = f"{100 * self.mean:.1f}%", f"{100 * self.std:.1f}"
        else:
            mean, std = f"{self.mean:.4g}", f"{self.std:.2g}"
        if self.scores.size == 1:
            return mean
        return f"{mean} ± {std} (deviation over {'repetitions' if len(self.scores) > 1 else 'folds'})"

    def _facts(self) -> dict[str, str]:
        facts = {self.measure: self._summary()}
        facts["protocol"] = "{} × {} folds in {:.1f} s".format(*self.scores.shape, self.seconds)
        chosen = Counter(
            ", ".join(f"{k}={v!r}" for k, v in p.items()) for row in self.best_params for p in row
        )
        favourite, _ = chosen.most_common(1)[0]
        if favourite:
            facts["chosen most often"] = favourite
        return facts

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {fact}" for name, fact in self._facts().items())

    def _repr_html_(self) -> str:
        return facts_table(self._facts())
