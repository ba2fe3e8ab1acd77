"""Pictures of kernel matrices, evaluations and training."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy.linalg
from sklearn.utils.validation import check_is_fitted

from lemango.data.targets import check_targets
from lemango.evaluation.result import ACCURACY, Evaluation
from lemango.plot.axes import as_text, axes_of


def _square(K: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    K = np.asarray(K, float)
    if K.ndim != 2 or K.shape[0] != K.shape[1] or len(K) < 2:
        raise ValueError(f"K must be a square kernel matrix of two or more graphs, not of shape {K.shape}")
    return K, np.zeros(len(K), int) if y is None else check_targets(y, len(K)).ravel()


def kernel_matrix(K: Any, y: Any = None, ax: Any = None) -> Any:
    """Draw a kernel matrix with its graphs ordered by class."""
    (K, targets), ax = _square(K, y), axes_of(ax)
    order = np.argsort(targets, kind="stable")
    ax.figure.colorbar(ax.imshow(K[np.ix_(order, order)]), ax=ax, label="kernel")
    classes, sizes = np.unique(targets, return_counts=True)
    if y is not None and len(classes) <= 30:
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_ticks(sizes.cumsum() - sizes / 2 - 0.5, [as_text(c) for c in classes])
        for bound in sizes.cumsum()[:-1] - 0.5:
            ax.axhline(bound, color="white", linewidth=0.6)
            ax.axvline(bound, color="white", linewidth=0.6)
        ax.set(xlabel="class", ylabel="class")
    return ax


def embedding(K: Any, y: Any = None, ax: Any = None) -> Any:
    """Draw the graphs as points along the first two principal components of a kernel matrix."""
    (K, targets), ax = _square(K, y), axes_of(ax)
    centred = K - K.mean(axis=0) - K.mean(axis=1)[:, None] + K.mean()
    values, vectors = scipy.linalg.eigh(centred, subset_by_index=[len(K) - 2, len(K) - 1])
    second, first = (vectors * np.sqrt(values.clip(0))).T
    classes = np.unique(targets)
    if len(classes) > 10 and targets.dtype.kind in "iuf":
        ax.figure.colorbar(ax.scatter(first, second, c=targets, s=14), ax=ax, label="target")
    else:
        groups = [ax.scatter(first[targets == c], second[targets == c], s=14, alpha=0.7) for c in classes]
        if y is not None:
            ax.legend(groups, [as_text(c) for c in classes], title="class", fontsize="small")
    ax.set(xlabel="first component", ylabel="second component")
    return ax


def accuracy_vs_time(
    results: Mapping[Any, Evaluation], seconds: Mapping[Any, float] | None = None, ax: Any = None
) -> Any:
    """Draw named results of ``evaluate`` against the time they took, or against ``seconds`` by name."""
    ax, points = axes_of(ax), []
    for name, result in results.items():
        time, scale = (
            result.seconds if seconds is None else seconds[name],
            100 if result.measure == ACCURACY else 1,
        )
        points.append(ax.errorbar(time, scale * result.mean, scale * result.std, fmt="o", capsize=3))
        ax.set_ylabel("accuracy, %" if scale == 100 else as_text(result.measure))
    ax.set(xscale="log", xlabel="seconds")
    ax.legend(points, [as_text(name) for name in results], fontsize="small")
    return ax


def history(network: Any, ax: Any = None) -> Any:
    """Draw a fitted network's losses by epoch, and mark the epoch that was kept."""
    check_is_fitted(network)
    ax = axes_of(ax)
    for key, name in (("loss", "training"), ("validation_loss", "validation")):
        if np.isfinite(losses := network.history_[key]).any():
            ax.plot(np.arange(1, len(losses) + 1), losses, label=name)
    ax.axvline(network.best_epoch_ + 1, color="0.5", linestyle=":", label="kept")
    ax.set(xlabel="epoch", ylabel="loss")
    ax.legend()
    return ax
