"""What ``GraphClassifier`` and ``GraphRegressor`` share."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.utils.validation import check_is_fitted

from lemango.automatic.copies import are_diverse, copies, shapes_of
from lemango.automatic.effort import effort_of
from lemango.automatic.portfolio import familiarity_kernel
from lemango.automatic.problem import Problem, coordinates_of, viewed
from lemango.automatic.recipe import Blend, Recipe
from lemango.core import native
from lemango.core.params import Seed, seed
from lemango.core.progress import Bar, Progress
from lemango.data.convert import record
from lemango.data.examples import Examples, examples
from lemango.data.folds import Split, check_groups_differ
from lemango.data.graphs import Graphs
from lemango.estimator import GraphEstimator
from lemango.kernels import Kernel
from lemango.models.explanation import split_values
from lemango.models.fold_model import FoldModel
from lemango.objects import Reader, State, Writer


def _table(columns: dict[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(columns).set_index("member")[["score", "weight", "time", "cutoff", "model"]]


class GraphModel(GraphEstimator):
    """A blend of members that suit the graphs: what they carry, how large they are and how many.

    Each member is a ``KernelRidge`` or a network. It earns its weight by its predictions for
    training graphs that it has not seen, so there is nothing to tune and no validation set to give.

    Parameters
    ----------
    effort
        ``"quick"``, ``"normal"`` or ``"best"``: how many members are tried, and how dear they may be.
        Costs are estimated and never timed, so the seed fixes the result on any number of threads.
    random_state
        Fixes the samples and the members' draws.
    n_jobs, progress
        As for kernels.

    Attributes
    ----------
    report_ : DataFrame
        A row for each member that was trained, heaviest first: its held-out ``score``, its ``weight``, its
        ``time`` in seconds, and the unfitted ``model`` that gives it. A member with a ``cutoff`` above 0 sees
        ``X.with_radius_edges(cutoff)``. A classifier's members regress on its classes, one-hot.
    held_out_score_ : float
        What ``score`` gives for the blend's held-out predictions. It is hopeful, as they chose the weights:
        a little for hundreds of graphs, and much for dozens.
    members_ : list
        The fitted members that have weight, in no particular order. Each predicts a column per output.
        A row of ``report_`` for a network stands for several of them, each trained without one fold.
    weights_ : ndarray
        Their weights, by member and output.
    """

    effort: str
    random_state: Seed
    n_jobs: int | None
    progress: Progress

    def _targets(self, y: np.ndarray) -> np.ndarray:
        """Return what the members regress on, with a row per graph."""
        raise NotImplementedError

    def _importance(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the weight of each graph in the blend, with one column or one per target."""
        return weights[:, None]

    def _held_out_score(self, data: Examples, predicted: np.ndarray) -> float:
        """Return ``score`` for a member's held-out values, where it has any."""
        raise NotImplementedError

    def _conclusions(
        self, data: Examples, problem: Problem, blend: Blend, familiar: Kernel
    ) -> dict[str, Any]:
        """Return the fitted attributes that are the subclass's own."""
        raise NotImplementedError

    def _fold_model(self, data: Examples, blend: Blend) -> FoldModel:
        """Return what a blend, which was trained on these examples, says about its test graphs."""
        raise NotImplementedError

    def _scaled(self, shares: np.ndarray, base: np.ndarray) -> tuple[np.ndarray, Any]:
        """Turn the blend's shares and base value into those of the model's output, in its shape."""
        raise NotImplementedError

    def _groups(self, data: Examples, shapes: np.ndarray) -> np.ndarray | None:
        """Return what is held out together: the user's groups, or else the copies of a graph."""
        if data.groups is not None:
            return data.groups
        numbers = copies(data.graphs, shapes)
        return numbers if self._groups_copies(numbers, data.y) else None

    def _groups_copies(self, numbers: np.ndarray, y: np.ndarray) -> bool:
        return are_diverse(numbers, self._targets(y).shape[1] if is_classifier(self) and y.ndim == 1 else 0)

    def _blends(self, data: Examples, splits: list[Split]) -> tuple[Problem, list[Blend]]:
        effort, targets = effort_of(self.effort), self._targets(data.y)
        weights = np.ones(len(targets)) if data.weights is None else data.weights
        for train, _ in splits:
            _check_split(targets[train], None if data.groups is None else data.groups[train])
        shapes = shapes_of(data.graphs, native.threads(self.n_jobs))
        problem = Problem(
            data.graphs,
            shapes,
            targets,
            weights,
            self._groups(data, shapes),
            is_classifier(self),
            seed(self.random_state),
            native.threads(self.n_jobs),
        )
        with Bar(self.progress) as bar:
            recipe = Recipe(problem, effort, lambda rows: self._importance(data.y[rows], weights[rows]), bar)
            return problem, recipe.fit(splits)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Any:
        """Choose members, train them and blend them.

        Parameters
        ----------
        X
            Graphs, or anything that converts to them, such as SMILES.
        y
            A target for each graph. Several columns are several tasks, and NaN there means not measured.
        sample_weight
            A weight for each graph.
        groups
            A group for each graph, such as its scaffold. A group is always held out whole.
            Without groups, the copies of a graph are.
        """
        return self._fit(examples(self._as_graphs(X), y, sample_weight, groups, blanks=True))

    def _fit(self, data: Examples) -> Any:
        if data.weights is not None and not data.weights.all():
            data = data.take(np.flatnonzero(data.weights))
        problem, [blend] = self._blends(data, [(np.arange(len(data.y)), np.arange(0))])
        familiar = familiarity_kernel(data.graphs, problem.seed).set_params(
            n_jobs=self.n_jobs, progress=False
        )
        familiar = familiar._learned(data.graphs)
        members, weights, cutoffs = [], [], []
        for member, weight in zip(blend.members, blend.weights, strict=True):
            models = member.fitted() if weight.any() else []
            members += models
            weights += [weight / len(models) for _ in models]
            cutoffs += [member.cutoff for _ in models]
        self.__dict__.update(
            self._conclusions(data, problem, blend, familiar),
            members_=members,
            weights_=np.array(weights),
            cutoffs_=cutoffs,
            coordinates_=coordinates_of(data.graphs),
            familiar_=familiar,
            report_=self._report(data, blend),
            held_out_score_=self._held_out_score(data, blend.held_out()),
            reading_=data.reading,
        )
        self._prepare()
        return self

    def _report(self, data: Examples, blend: Blend) -> Any:
        columns = {
            "member": [member.name for member in blend.members],
            "score": [self._held_out_score(data, member.held_out) for member in blend.members],
            "weight": blend.weights.mean(axis=1),
            "time": [member.seconds for member in blend.members],
            "cutoff": [member.cutoff for member in blend.members],
            "model": [member.model for member in blend.members],
        }
        return _table(columns).sort_values(["weight", "score"], ascending=False, kind="stable")

    def _fold_models(
        self,
        graphs: Graphs,
        y: np.ndarray,
        folds: list[Split],
        sample_weight: np.ndarray | None = None,
        groups: np.ndarray | None = None,
    ) -> Iterator[Any]:
        """Yield, for each fold, what a clone that was fitted on its training graphs says about its test graphs."""
        data = Examples(graphs, record(graphs), y, sample_weight, groups, np.arange(len(y)))
        if sample_weight is not None:
            folds = [(train[sample_weight[train] > 0], test) for train, test in folds]
        numbers = copies(graphs, shapes_of(graphs, native.threads(self.n_jobs)))
        shared = [number for number, (train, _) in enumerate(folds) if self._can_share(y, numbers, train)]
        blends = dict(zip(shared, self._blends(data, [folds[number] for number in shared])[1], strict=True))
        for number, (train, _) in enumerate(folds):
            own = data.take(train)
            yield self._fold_model(own, blends.pop(number)) if number in blends else clone(self)._fit(own)

    def _can_share(self, y: np.ndarray, copy_numbers: np.ndarray, train: np.ndarray) -> bool:
        """Return whether a fit on these rows poses the problem of all rows, restricted to them."""
        return (
            bool((np.diff(train) > 0).all())
            and self._targets(y[train]).shape[1:] == self._targets(y).shape[1:]
            and self._groups_copies(copy_numbers[train], y[train]) == self._groups_copies(copy_numbers, y)
        )

    def familiarity(self, X: Any) -> np.ndarray:
        """Return each graph's similarity, from 0 to 1, to the nearest training graph.

        It is the Tanimoto similarity of two rounds of WL colours, times similarities of any attributes
        and descriptors. Predictions for unfamiliar graphs deserve less trust.
        """
        return self._compute(X, "familiarity")[0].ravel()

    def _split(self, graphs: Graphs) -> tuple[np.ndarray, Any]:
        shares, base = (
            np.zeros((graphs.n_nodes.sum(), self.weights_.shape[1])),
            np.zeros(self.weights_.shape[1]),
        )
        for model, weight, cutoff in zip(self.members_, self.weights_, self.cutoffs_, strict=True):
            own_shares, own_base = split_values(model, viewed(graphs, cutoff, self.coordinates_))
            shares += weight * own_shares
            base += weight * own_base
        return self._scaled(shares, base)

    def _explain(self, graphs: Graphs) -> list[np.ndarray]:
        return np.split(self._split(graphs)[0], np.cumsum(graphs.n_nodes)[:-1]) if len(graphs) else []

    @property
    def base_value_(self) -> Any:
        """What the shares of ``explain`` are added to: the output for a graph without vertices."""
        check_is_fitted(self)
        return self._split(self.familiar_.graphs_[:0])[1]

    def _state(self, write: Writer) -> State:
        members = zip(self.members_, self.weights_, self.cutoffs_, strict=True)
        return {
            "members": [{"model": write.object(model), "weights": w, "cutoff": c} for model, w, c in members],
            "coordinates": self.coordinates_,
            "familiar": write.object(self.familiar_),
            "report": write.parameters(self.report_.reset_index().to_dict("list")),
            "held_out_score": write.score(self.held_out_score_),
        }

    def _restore(self, state: State, read: Reader) -> None:
        self.members_ = [read.object(member["model"]) for member in state["members"]]
        self.weights_ = np.array([member["weights"] for member in state["members"]])
        self.cutoffs_ = [member["cutoff"] for member in state["members"]]
        self.coordinates_, self.familiar_ = state["coordinates"] or [], read.object(state["familiar"])
        self.report_ = _table(read.parameters(state["report"]))
        self.held_out_score_ = read.score(state["held_out_score"])


def _check_split(targets: np.ndarray, groups: np.ndarray | None) -> None:
    if len(targets) < 2:
        raise ValueError("at least two graphs must train, so that one can be held out")
    if np.isnan(targets).all(axis=0).any():
        raise ValueError(
            f"column {np.isnan(targets).all(axis=0).argmax()} of y is missing for every graph that trains"
        )
    check_groups_differ(groups)
