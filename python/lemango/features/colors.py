"""Weisfeiler–Leman colours and hashes of graphs."""

from __future__ import annotations

from typing import Any

import numpy as np

from lemango.core import native
from lemango.core.params import count, for_json
from lemango.core.progress import Progress
from lemango.data.convert import as_graphs
from lemango.data.graphs import Graphs
from lemango.kernels.base import NodeLabels


def _refine(operation: str, X: Graphs, n_jobs: int | None, progress: Progress, **params: Any) -> np.ndarray:
    params = {name: for_json(name, value) for name, value in params.items()}
    return native.call(operation, n_jobs, progress, graphs=X._request(), **params)


def wl_hash(
    X: Any,
    k: int = 1,
    variant: str = "local",
    *,
    node_labels: NodeLabels = True,
    edge_labels: bool = True,
    n_jobs: int | None = None,
    progress: Progress = "auto",
) -> np.ndarray:
    """Return a uint64 per graph, equal exactly when k-WL, run until stable, cannot tell two graphs apart.

    ``k`` and ``variant`` are those of ``HigherOrderWL``; ``k=1`` is ordinary WL. Hashes
    depend on content alone, so they compare across calls and machines.

    Examples
    --------
    >>> X, y = lm.make_csl()
    >>> len(set(wl_hash(X))), len(set(wl_hash(X, k=2)))
    (1, 10)
    """
    labels = {"node_labels": node_labels, "edge_labels": edge_labels}
    return _refine("wl_hash", as_graphs(X, n_jobs=n_jobs), n_jobs, progress, k=k, variant=variant, **labels)


def wl_colors(
    X: Any,
    n_iter: int = 3,
    *,
    node_labels: NodeLabels = True,
    edge_labels: bool = True,
    n_jobs: int | None = None,
) -> list[np.ndarray]:
    """Return, for each graph, its 1-WL colours as a uint64 array of rounds 0 to ``n_iter`` by vertices.

    These are the colours that name the columns of ``FeatureMap(WeisfeilerLeman())``.
    """
    graphs, rounds = as_graphs(X, n_jobs=n_jobs), count("n_iter", n_iter, 0) + 1
    colors = _refine(
        "wl_colors", graphs, n_jobs, False, n_iter=n_iter, node_labels=node_labels, edge_labels=edge_labels
    )
    start = graphs._nodes.start * rounds
    return [colors[start[i] : start[i + 1]].reshape(rounds, n) for i, n in enumerate(graphs.n_nodes)]
