"""A model for each fold, from any estimator."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from lemango.data.examples import Examples
from lemango.data.folds import Split
from lemango.estimator import GraphEstimator, overridden
from lemango.models.scoring import METHODS


def prepared(estimator: Any, seed: int, **options: Any) -> Any:
    """Return a copy with a seed wherever it lacks one, and these options in each lemango estimator that has them."""
    estimator = clone(estimator)
    if getattr(estimator, "_inner", None) == "kernel":
        estimator.kernel = estimator._inner_kernel()
    params = estimator.get_params()
    parts = {"": estimator} | {f"{name}__": part for name, part in params.items()}
    own = {prefix: part for prefix, part in parts.items() if isinstance(part, GraphEstimator)}
    for part in own.values():
        part.set_params(
            **{name: value for name, value in options.items() if name in part.get_params(deep=False)}
        )
    # A model with a seed passes it on to its kernel.
    seeded = tuple(f"{prefix}kernel__" for prefix, part in own.items() if hasattr(part, "_fold_models"))
    unset = [name for name, value in params.items() if name.endswith("random_state") and value is None]
    return estimator.set_params(**{name: seed % 2**32 for name in unset if not name.startswith(seeded)})


def _keyword(estimator: Any, name: str) -> str | None:
    """Return the keyword by which ``fit`` takes an argument, if it does."""
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        inner = _keyword(last, name)
        return inner and f"{step}__{inner}"
    is_search = hasattr(estimator, "estimator") and hasattr(estimator, "refit")  # it takes both as **params
    return name if is_search or has_fit_parameter(estimator, name) else None


def fit_clone(estimator: Any, data: Examples) -> Any:
    """Fit a clone, with the weights, and with the groups if it takes them."""
    arguments = {}
    if data.weights is not None:
        keyword = _keyword(estimator, "sample_weight")
        if keyword is None:
            raise ValueError(f"sample_weight was given, but the fit of {type(estimator).__name__} takes none")
        arguments[keyword] = data.weights
    keyword = _keyword(estimator, "groups")
    if data.groups is not None and keyword is not None:
        arguments[keyword] = data.groups
    return clone(estimator).fit(data.graphs, data.y, **arguments)


def shares_work(estimator: Any) -> bool:
    """Return whether the estimator has a quicker way to its folds' models, which no subclass has outdated."""
    return hasattr(estimator, "_fold_models") and not overridden(estimator, ("fit", *METHODS))


def fold_models(estimator: Any, data: Examples, folds: list[Split]) -> Iterator[Any]:
    """Yield for each fold what answers for its test graphs as a clone fitted on its training graphs would."""
    if shares_work(estimator):
        return estimator._fold_models(data.graphs, data.y, folds, data.weights, data.groups)
    return (fit_clone(estimator, data.take(train)) for train, _ in folds)
