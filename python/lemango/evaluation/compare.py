"""Several estimators on the same folds."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy.stats

from lemango.evaluation.evaluate import evaluate, make_protocol
from lemango.evaluation.result import ERROR, Evaluation


def compare(estimators: Mapping[Any, Any], X: Any, y: Any, param_grid: Any = None, **options: Any) -> Any:
    """Evaluate several estimators on the same folds, and test each against the best.

    Parameters
    ----------
    estimators
        By name, what ``evaluate`` takes, or a pair of that and its own ``param_grid``.
    X, y, param_grid, **options
        As for ``evaluate``.

    Returns
    -------
    pd.DataFrame
        A row per name, best first, with ``mean``, ``std`` and ``seconds`` as ``evaluate`` gives them,
        the ``difference`` from the best mean, and the ``p_value`` of that difference. The test is the
        two-sided paired t-test of Nadeau and Bengio (2003), corrected for training sets that overlap.

    Examples
    --------
    >>> X, y = lm.make_csl()
    >>> table = compare({"1-WL": lm.WeisfeilerLeman(), "discs": lm.KDisc(4)}, X, y, n_repeats=1)
    >>> table["mean"].round(2).to_dict()
    {'discs': 1.0, '1-WL': 0.07}
    """
    if not isinstance(estimators, Mapping) or not estimators:
        raise ValueError(f"estimators must be a dict of one or more names and estimators, not {estimators!r}")
    entries = {
        name: given if isinstance(given, tuple) else (given, param_grid) for name, given in estimators.items()
    }
    call = inspect.signature(evaluate).bind(None, X, y, None, **options)
    call.apply_defaults()
    del call.arguments["estimator"], call.arguments["param_grid"]
    protocol = make_protocol([estimator for estimator, _ in entries.values()], **call.arguments)

    results = [(name, protocol.run(*entry)) for name, entry in entries.items()]
    results.sort(key=lambda named: _loss(named[1]))
    _, best = results[0]
    rows = [
        {
            "mean": result.mean,
            "std": result.std,
            "difference": result.mean - best.mean,
            "p_value": _p_value(result, best),
            "seconds": result.seconds,
        }
        for _, result in results
    ]
    return pd.DataFrame(rows, index=[name for name, _ in results])


def _loss(result: Evaluation) -> float:
    if np.isnan(result.mean):
        return np.inf
    return result.mean if result.measure == ERROR else -result.mean


def _p_value(result: Evaluation, best: Evaluation) -> float:
    """Return the p-value of t = mean(d) / √((1/J + n_test/n_train)·var(d)), for the differences d on J folds."""
    differences = (result.scores - best.scores).ravel()
    if not differences.any():
        return 1.0
    if len(differences) < 2:
        return np.nan
    n_train, n_test = np.mean([(len(train), len(test)) for train, test in result.splits], axis=0)
    variance = (1 / len(differences) + n_test / n_train) * differences.var(ddof=1)
    if variance == 0:
        return 0.0
    return float(2 * scipy.stats.t.sf(abs(differences.mean()) / np.sqrt(variance), len(differences) - 1))
