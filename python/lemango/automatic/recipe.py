"""How the automatic models are fitted, for any number of splits at once.

1. A pilot tries every candidate of the portfolio with every alpha, on a sample of the training graphs.
   If that is all of them, it gives the members.
2. Otherwise the most useful members that the effort affords are trained on all graphs, each with its
   alpha: exactly, or beyond some size through landmarks.
3. Where it is likely to pay, networks join them.
4. Their held-out predictions give the weights.

Each split decides all this from its own training graphs, as a fit on those alone would.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from lemango.automatic.blend import blend_weights, weighted_sum
from lemango.automatic.effort import Effort
from lemango.automatic.exact import Request, solve_flops, train_exactly
from lemango.automatic.landmarks import affordable_landmarks, train_on_landmarks
from lemango.automatic.member import ALPHAS, Member, settle
from lemango.automatic.networks import n_networks, train_networks
from lemango.automatic.portfolio import candidates, radius
from lemango.automatic.problem import Problem, Trained
from lemango.core.progress import Bar
from lemango.data.folds import Split, hold_out, inner_folds

_MOST_HELD_OUT = 6000
_NETWORK_FOLDS = 5
_LEAST_NETWORK_SHARE = 0.08
_NO_ROWS = np.arange(0)

Importance = Callable[[np.ndarray], np.ndarray]
"""Gives the weight of each target of some training rows."""


class Blend(NamedTuple):
    """The result for one split."""

    members: list[Trained]
    weights: np.ndarray
    """By member and target."""

    def held_out(self) -> np.ndarray:
        """Return the predictions for the training rows, with NaN where some member has none."""
        return weighted_sum(np.array([member.held_out for member in self.members]), self.weights)

    def tested(self) -> np.ndarray:
        """Return the predictions for the test rows."""
        return weighted_sum(np.array([member.tested for member in self.members]), self.weights)


@dataclass
class _Plan:
    """What one split has decided so far."""

    train: np.ndarray
    test: np.ndarray
    order: np.ndarray
    """The training rows by priority."""
    pilot: np.ndarray
    members: list[Member]
    cutoff: float
    chosen: list[tuple[Member, float]] = field(default_factory=list)
    """The members to train on all rows, with their alphas."""
    trained: list[Trained] = field(default_factory=list)

    @property
    def is_whole(self) -> bool:
        return len(self.pilot) == len(self.train)


@dataclass
class Recipe:
    """The steps, for one problem."""

    problem: Problem
    effort: Effort
    importance: Importance
    bar: Bar

    def fit(self, splits: list[Split]) -> list[Blend]:
        """Return the blend of each split. Its training rows are in increasing order, and have positive weights."""
        with threadpool_limits(1, "blas"):
            plans = []
            for number, split in enumerate(splits):
                self.bar.show("choosing members", number / len(splits))
                plans.append(self._plan(split, number))
            self._pilot(plans)
            self._train_exactly([plan for plan in plans if len(plan.train) <= self.effort.exact])
            return [self._finish(plan) for plan in plans]

    def _plan(self, split: Split, number: int) -> _Plan:
        problem, (train, test) = self.problem, split
        order, size = problem.by_priority(train), self.effort.pilot
        while size > 200 and solve_flops(problem.targets[order[:size]]) > 2 * self.effort.pilot**3:
            size = size * 3 // 4  # many targets, each measured for other graphs
        sample = problem.graphs[order[:size]]
        found = candidates(sample, len(train), problem.classifies, self.effort, problem.seed)
        members = settle(problem, found, order[:size], number)
        return _Plan(train, test, order, np.sort(order[:size]), members, radius(sample))

    def _exactly(self, requests: list[Request], stage: str) -> list[tuple[float, Trained] | None]:
        return train_exactly(self.problem, requests, lambda done: self.bar.show(stage, done))

    def _pilot(self, plans: list[_Plan]) -> None:
        requests = [
            Request(member, ALPHAS, plan.pilot, plan.test if plan.is_whole else _NO_ROWS)
            for plan in plans
            for member in plan.members
        ]
        results = iter(self._exactly(requests, "trying members"))
        for plan in plans:
            solved = [(member, *result) for member in plan.members if (result := next(results))]
            if plan.is_whole:
                plan.trained = [trained for _, _, trained in solved]
            else:
                ranking = self._ranking(plan.pilot, [trained for _, _, trained in solved])
                plan.chosen = [solved[place][:2] for place in ranking[: self._n_affordable(plan.train)]]

    def _n_affordable(self, train: np.ndarray) -> int:
        if len(train) > self.effort.exact:
            return self.effort.least_members
        return max(
            self.effort.least_members, int(self.effort.flops / solve_flops(self.problem.targets[train]))
        )

    def _ranking(self, rows: np.ndarray, members: list[Trained]) -> list[int]:
        """Order members so that each lowers the blend's error most, and then by their own errors."""
        errors = [self.problem.error(rows, member.held_out) for member in members]
        left, ranking = sorted(range(len(members)), key=errors.__getitem__), list[int]()

        def error_with(place: int) -> float:
            return self.problem.error(
                rows, self._blend(rows, [members[p] for p in (*ranking, place)]).held_out()
            )

        while left and len(ranking) < 2 * self.effort.least_members:
            ranking.append(min(left, key=error_with))
            left.remove(ranking[-1])
        return ranking + left

    def _train_exactly(self, plans: list[_Plan]) -> None:
        requests = [
            Request(member, [alpha], plan.train, plan.test) for plan in plans for member, alpha in plan.chosen
        ]
        results = iter(self._exactly(requests, "training members"))
        for plan in plans:
            plan.trained += [result[1] for _ in plan.chosen if (result := next(results))]

    def _held(self, train: np.ndarray) -> np.ndarray:
        """Return a mask of the rows that judge members which cannot hold out every row."""
        problem, share = self.problem, min(0.15, _MOST_HELD_OUT / len(train))
        groups = None if problem.groups is None else problem.groups[train]
        held = hold_out(problem.strata(train), share, problem.seed, groups)
        return held if held.any() else inner_folds(np.zeros(len(train)), 5, problem.seed, groups) == 1

    def _finish(self, plan: _Plan) -> Blend:
        problem, train, split = self.problem, plan.train, (plan.train, plan.test)
        is_large = len(train) > self.effort.exact
        if is_large:
            held = self._held(train)
            count = affordable_landmarks(problem.targets[train], self.effort.landmarks)
            landmarks = plan.order[:count]
            for done, (member, alpha) in enumerate(plan.chosen):
                self.bar.show("training members", done / len(plan.chosen))
                plan.trained.append(train_on_landmarks(problem, member, alpha, split, held, landmarks))
        if not plan.trained:
            raise ValueError(
                "no member could be solved for; are some sample weights vastly larger than the rest?"
            )
        blend = self._blend(train, plan.trained)
        return self._with_networks(plan, blend)

    def _with_networks(self, plan: _Plan, kernels: Blend) -> Blend:
        """Add networks one by one, for as long as they earn a weight."""
        problem, train, blend = self.problem, plan.train, kernels
        count = n_networks(problem, train, plan.cutoff, self.effort)
        if count > 1:
            groups = None if problem.groups is None else problem.groups[train]
            dealt = inner_folds(problem.strata(train), _NETWORK_FOLDS, problem.seed, groups)
            folds = [dealt == fold for fold in np.unique(dealt)[:count]]
        else:
            folds = [self._held(train)] if count else []
        if folds:
            self.bar.show("training networks", 0)
        for done, network in enumerate(
            train_networks(problem, (train, plan.test), plan.cutoff, folds, self.effort)
        ):
            self.bar.show("training networks", (done + 1) / len(folds))
            # It is weighed against the kernels' blend, whose own weights rest on more rows.
            shares = self._weights(train, [kernels.held_out(), network.held_out])
            blend = Blend([*kernels.members, network], np.vstack([kernels.weights * shares[0], shares[1]]))
            if shares[1].max() < _LEAST_NETWORK_SHARE:
                break
        return blend

    def _weights(self, rows: np.ndarray, predictions: list[np.ndarray]) -> np.ndarray:
        problem = self.problem
        return blend_weights(
            np.array(predictions), problem.targets[rows], self.importance(rows), not problem.classifies
        )

    def _blend(self, rows: np.ndarray, members: list[Trained]) -> Blend:
        return Blend(members, self._weights(rows, [member.held_out for member in members]))
