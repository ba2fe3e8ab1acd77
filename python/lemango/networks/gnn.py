"""GIN, and the networks that the thesis compares its own with."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass

from lemango.networks.base import Network, NetworkClassifier, NetworkRegressor


@dataclass(eq=False, repr=False)
class _First:
    """The parameter that comes before those of ``Network``."""

    architecture: str = "gin"


@dataclass(eq=False, repr=False)
class GNN(Network, _First):
    """What ``GNNClassifier`` and ``GNNRegressor`` share. See ``Network`` for the other parameters.

    Parameters
    ----------
    architecture
        ``"gin"`` (Xu et al. 2019), ``"dgcnn"`` (Zhang et al. 2018), ``"dcnn"`` (Atwood and Towsley 2016),
        ``"patchy-san"`` (Niepert et al. 2016), ``"mpnn"`` (Gilmer et al. 2017) or ``"dtnn"`` (Schütt et al. 2017).
    width, n_layers, dropout, learning_rate, weight_decay
        ``None`` takes the architecture's own.
    pooling
        Used by GIN and DTNN. The others have readouts of their own.
    """

    _by_architecture = ("width", "n_layers", "dropout", "learning_rate", "weight_decay")

    _: KW_ONLY
    width: int | None = None
    n_layers: int | None = None
    dropout: float | None = None
    learning_rate: float | None = None
    weight_decay: float | None = None

    def _architecture(self) -> str:
        if not isinstance(self.architecture, str) or not self.architecture:
            raise ValueError(f'architecture must be a name such as "gin", not {self.architecture!r}')
        return self.architecture


@dataclass(eq=False, repr=False)
class GNNClassifier(GNN, NetworkClassifier):
    """A published network, trained with cross-entropy. See ``GNN`` and ``Network`` for the parameters.

    Examples
    --------
    >>> model = GNNClassifier("gin", epochs=20, random_state=0).fit(["CCO", "CCC"] * 16, ["alcohol", "alkane"] * 16)
    >>> model.predict(["CCO", "CCC"]).tolist()
    ['alcohol', 'alkane']
    """


@dataclass(eq=False, repr=False)
class GNNRegressor(GNN, NetworkRegressor):
    """A published network, trained on standardised targets. See ``GNN`` and ``Network`` for the parameters.

    Examples
    --------
    >>> X = ["C" * n for n in range(2, 30)]
    >>> model = GNNRegressor("mpnn", epochs=2, random_state=0).fit(X, [2 * len(smiles) for smiles in X])
    >>> model.predict(["C" * 40]).round().tolist()  # the linear start carries on
    [80.0]
    """
