"""The k-dimensional graph neural networks of chapter 4."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from lemango.core import native
from lemango.data.graphs import Graphs
from lemango.networks.base import Network, NetworkClassifier, NetworkRegressor


@dataclass(eq=False, repr=False)
class _First:
    """The parameter that comes before those of ``Network``."""

    orders: Sequence[int] = (1, 2, 3)


@dataclass(eq=False, repr=False)
class KGNN(Network, _First):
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

    _: KW_ONLY
    width: int = 64
    n_layers: int = 3
    n_set_layers: int = 2
    neighbors: str = "local"
    hierarchy: str | None = "vertices"
    sets: str = "auto"
    max_sets: int | None = None
    aggregation: str = "mean"
    dropout: float = 0.5
    learning_rate: float = 0.001
    weight_decay: float = 0.0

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


@dataclass(eq=False, repr=False)
class KGNNClassifier(KGNN, NetworkClassifier):
    """A k-GNN trained with cross-entropy. See ``KGNN`` and ``Network`` for the parameters.

    Examples
    --------
    >>> X = lm.Graphs.from_smiles(["C1CC1.C1CC1", "C1CCCCC1"] * 16)  # alike to a 1-GNN
    >>> model = KGNNClassifier(epochs=40, random_state=0).fit(X, ["two", "one"] * 16)
    >>> model.predict(X[:2]).tolist()
    ['two', 'one']
    """


@dataclass(eq=False, repr=False)
class KGNNRegressor(KGNN, NetworkRegressor):
    """A k-GNN trained on standardised targets. See ``KGNN`` and ``Network`` for the parameters.

    Examples
    --------
    >>> X = lm.Graphs.from_smiles(["C" * n for n in range(1, 9)])
    >>> y = [(n, -n) for n in range(1, 9)]
    >>> KGNNRegressor(epochs=2, random_state=0).fit(X, y).predict(X).shape
    (8, 2)
    """

    _: KW_ONLY
    dropout: float = 0.0
