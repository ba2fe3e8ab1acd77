"""The k-dimensional graph neural networks of chapter 4."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from lemango.core import native
from lemango.core.params import Seed
from lemango.core.progress import Progress
from lemango.data.graphs import Graphs
from lemango.kernels.base import NodeLabels
from lemango.networks.base import Network, NetworkClassifier, NetworkRegressor


class KGNN(Network):
    """What ``KGNNClassifier`` and ``KGNNRegressor`` share. See ``Network`` for the other parameters.

    Each order k has its own layers, which pass messages between sets of k vertices that
    differ in one. Their last features are pooled per graph, and a three-layer head reads them.

    Parameters
    ----------
    orders
        The sizes of the sets, in increasing order; 1 is the vertices.
    n_set_layers
        The number of layers on each higher order.
    neighbors
        ``"local"``, or ``"global"`` for both kinds under separate weights (§4.4).
    hierarchy
        What joins a set's type as its input: the features of its ``"vertices"`` (§4.5.3) if 1 is
        among the orders, those of its ``"subsets"`` of one vertex less (§4.4.1), or ``"none"``.
    sets
        ``"all"``, ``"connected"``, or ``"auto"`` for all pairs and the connected larger sets.
    max_sets
        If given, at most so many sets are sampled per graph and order.
    aggregation
        ``"mean"`` or ``"sum"``, over a set's neighbours and members. Vertices always sum.
    """

    def _architecture(self) -> str:
        return ""

    def _parameters(self) -> dict[str, Any]:
        parameters = self.get_params()
        return parameters | {"hierarchy": parameters["hierarchy"] or "none"}

    def _n_known_colors(self, graphs: Graphs) -> int:
        config, known = self.network_["config"], 0
        for order, types in zip(config["orders"][:2], self.network_["types"], strict=False):
            sets = native.call("gnn_sets", 1, graphs=graphs._request(), config=config, order=int(order))
            known += len(np.intersect1d(types, np.concatenate([own for _, own, _, _ in sets])))
        return known


class KGNNClassifier(NetworkClassifier, KGNN):
    """A k-GNN trained with cross-entropy. See ``KGNN`` and ``Network`` for the parameters.

    Examples
    --------
    >>> X = lm.Graphs.from_smiles(["C1CC1.C1CC1", "C1CCCCC1"] * 16)  # alike to a 1-GNN
    >>> model = KGNNClassifier(epochs=40, random_state=0).fit(X, ["two", "one"] * 16)
    >>> model.predict(X[:2]).tolist()
    ['two', 'one']
    """

    def __init__(
        self,
        orders: Sequence[int] = (1, 2, 3),
        epochs: int = 100,
        batch_size: int = 32,
        validation_fraction: float = 0.1,
        random_state: Seed = None,
        n_jobs: int | None = None,
        *,
        width: int = 64,
        n_layers: int = 3,
        n_set_layers: int = 2,
        neighbors: str = "local",
        hierarchy: str | None = "vertices",
        sets: str = "auto",
        max_sets: int | None = None,
        aggregation: str = "mean",
        pooling: str = "scaled",
        dropout: float = 0.5,
        n_radial: int = 16,
        learning_rate: float = 0.001,
        decay: float = 0.7,
        patience: int = 5,
        min_learning_rate: float = 1e-5,
        cosine_decay: bool = False,
        weight_decay: float = 0.0,
        n_iter_no_change: int | None = None,
        average: bool = True,
        head_only: bool = False,
        warm_start: bool = False,
        class_weight: Any = None,
        node_labels: NodeLabels = True,
        edge_labels: bool = True,
        progress: Progress = "auto",
    ) -> None:
        self._store(locals())


class KGNNRegressor(NetworkRegressor, KGNN):
    """A k-GNN trained on standardised targets. See ``KGNN`` and ``Network`` for the parameters.

    Examples
    --------
    >>> X = lm.Graphs.from_smiles(["C" * n for n in range(1, 9)])
    >>> y = [(n, -n) for n in range(1, 9)]
    >>> KGNNRegressor(epochs=2, random_state=0).fit(X, y).predict(X).shape
    (8, 2)
    """

    def __init__(
        self,
        orders: Sequence[int] = (1, 2, 3),
        epochs: int = 100,
        batch_size: int = 32,
        validation_fraction: float = 0.1,
        random_state: Seed = None,
        n_jobs: int | None = None,
        *,
        width: int = 64,
        n_layers: int = 3,
        n_set_layers: int = 2,
        neighbors: str = "local",
        hierarchy: str | None = "vertices",
        sets: str = "auto",
        max_sets: int | None = None,
        aggregation: str = "mean",
        pooling: str = "scaled",
        dropout: float = 0.0,
        n_radial: int = 16,
        learning_rate: float = 0.001,
        decay: float = 0.7,
        patience: int = 5,
        min_learning_rate: float = 1e-5,
        cosine_decay: bool = False,
        weight_decay: float = 0.0,
        n_iter_no_change: int | None = None,
        average: bool = True,
        head_only: bool = False,
        warm_start: bool = False,
        loss: str = "absolute",
        linear_start: bool = True,
        node_labels: NodeLabels = True,
        edge_labels: bool = True,
        progress: Progress = "auto",
    ) -> None:
        self._store(locals())
