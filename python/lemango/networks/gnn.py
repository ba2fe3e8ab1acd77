"""GIN, and the networks that the thesis compares its own with."""

from __future__ import annotations

from typing import Any

from lemango.core.params import Seed
from lemango.core.progress import Progress
from lemango.kernels.base import NodeLabels
from lemango.networks.base import Network, NetworkClassifier, NetworkRegressor


class GNN(Network):
    """What ``GNNClassifier`` and ``GNNRegressor`` share. See ``Network`` for the other parameters.

    Parameters
    ----------
    architecture
        ``"gin"`` (Xu et al. 2019), ``"dgcnn"`` (Zhang et al. 2018), ``"dcnn"`` (Atwood and Towsley 2016),
        ``"patchy-san"`` (Niepert et al. 2016), ``"mpnn"`` (Gilmer et al. 2017) or ``"dtnn"`` (Schütt et al. 2017).
    width, n_layers, dropout, learning_rate
        ``None`` takes the architecture's own.
    pooling
        Used by GIN and DTNN. The others have readouts of their own.
    """

    _by_architecture = ("width", "n_layers", "dropout", "learning_rate")

    architecture: str

    def _architecture(self) -> str:
        if not isinstance(self.architecture, str) or not self.architecture:
            raise ValueError(f'architecture must be a name such as "gin", not {self.architecture!r}')
        return self.architecture


class GNNClassifier(NetworkClassifier, GNN):
    """A published network, trained with cross-entropy. See ``GNN`` and ``Network`` for the parameters.

    Examples
    --------
    >>> model = GNNClassifier("gin", epochs=20, random_state=0).fit(["CCO", "CCC"] * 16, ["alcohol", "alkane"] * 16)
    >>> model.predict(["CCO", "CCC"]).tolist()
    ['alcohol', 'alkane']
    """

    def __init__(
        self,
        architecture: str = "gin",
        epochs: int = 100,
        batch_size: int = 32,
        validation_fraction: float = 0.1,
        random_state: Seed = None,
        n_jobs: int | None = None,
        *,
        width: int | None = None,
        n_layers: int | None = None,
        pooling: str = "scaled",
        dropout: float | None = None,
        n_radial: int = 16,
        learning_rate: float | None = None,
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


class GNNRegressor(NetworkRegressor, GNN):
    """A published network, trained on standardised targets. See ``GNN`` and ``Network`` for the parameters.

    Examples
    --------
    >>> X = ["C" * n for n in range(2, 30)]
    >>> model = GNNRegressor("mpnn", epochs=2, random_state=0).fit(X, [2 * len(smiles) for smiles in X])
    >>> model.predict(["C" * 40]).round().tolist()  # the linear start carries on
    [80.0]
    """

    def __init__(
        self,
        architecture: str = "gin",
        epochs: int = 100,
        batch_size: int = 32,
        validation_fraction: float = 0.1,
        random_state: Seed = None,
        n_jobs: int | None = None,
        *,
        width: int | None = None,
        n_layers: int | None = None,
        pooling: str = "scaled",
        dropout: float | None = None,
        n_radial: int = 16,
        learning_rate: float | None = None,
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
