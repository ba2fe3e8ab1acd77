"""The k-dimensional graph neural networks of chapter 4."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin, TransformerMixin

from lemango.core import native
from lemango.core.params import Seed, count, plain, seed
from lemango.core.progress import Progress
from lemango.data.convert import Reading
from lemango.data.graphs import Graphs
from lemango.data.targets import check_targets, class_weights, encode_classes, real_targets
from lemango.estimator import GraphEstimator
from lemango.kernels.base import NodeLabels
from lemango.objects import Reader, State, Writer

_UNLIMITED = ("max_sets", "n_iter_no_change")  # where Go takes 0 for None
_NOT_FOR_GO = ("n_jobs", "progress", "class_weight")


class KGNN(TransformerMixin, GraphEstimator):
    """What ``KGNNClassifier`` and ``KGNNRegressor`` share.

    Each order k has its own layers, which pass messages between sets of k vertices that
    differ in one. Their last features are pooled per graph, and a three-layer head reads them.

    Parameters
    ----------
    orders
        The sizes of the sets, in increasing order; 1 is the vertices.
    epochs
        The most passes over the training graphs.
    batch_size
        The number of graphs per step of Adam.
    validation_fraction
        The share of graphs that choose the epoch and lower the rate. With 0, the last epoch is kept.
    random_state
        Fixes the result, whatever ``n_jobs`` is.
    n_jobs
        The number of threads; up to 16 help with training.
    width
        The number of features in each layer.
    n_layers, n_set_layers
        The number of layers on vertices, and on each higher order.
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
    pooling
        ``"mean"`` or ``"sum"`` over a graph's sets, or ``"scaled"``: the sum divided by the training
        graphs' mean number of sets, which shows a graph's size at the magnitude of a mean.
    dropout
        The share of the head's first layer that is dropped in training.
    learning_rate, decay, patience, min_learning_rate
        After ``patience`` epochs without a better validation loss, the rate is multiplied by ``decay``.
    n_iter_no_change
        If given, training stops after so many such epochs.
    average
        Whether an epoch's weights are the mean over its last steps, which is less noisy than the last.
    head_only
        Whether the graph layers keep their random weights: the thesis's "no tuning".
    node_labels, edge_labels, progress
        As for kernels.

    Attributes
    ----------
    history_ : dict of ndarray
        ``"loss"``, ``"validation_loss"``, ``"learning_rate"`` and ``"seconds"``, by epoch.
    best_epoch_ : int
        The epoch whose weights were kept, from 0.
    """

    n_jobs: int | None
    progress: Progress

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep each parameter of ``__init__``, given its ``locals()``."""
        for name in self._get_param_names():
            setattr(self, name, arguments[name])

    def _train(self, graphs: Graphs, reading: Reading, **targets: Any) -> None:
        config = self.get_params()
        config |= {"random_state": seed(config["random_state"]), "hierarchy": config["hierarchy"] or "none"}
        config |= {name: 0 if config[name] is None else count(name, config[name]) for name in _UNLIMITED}
        config = {name: plain(name, value) for name, value in config.items() if name not in _NOT_FOR_GO}
        if unset := [name for name, value in config.items() if value is None]:
            raise ValueError(f"{unset[0]} cannot be None")
        self._keep(
            native.call(
                "gnn_train", self.n_jobs, self.progress, graphs=graphs._request(), config=config, **targets
            )
        )
        self.reading_ = reading

    def _keep(self, state: State) -> None:
        self.network_, self.history_ = state["network"], state["history"]
        self.best_epoch_ = state["best_epoch"]

    def _state(self, write: Writer) -> State:
        return {"network": self.network_, "history": self.history_, "best_epoch": self.best_epoch_}

    def _n_known_colors(self, graphs: Graphs) -> int:
        config, known = self.network_["config"], 0
        for order, types in zip(config["orders"][:2], self.network_["types"], strict=False):
            sets = native.call("gnn_sets", 1, graphs=graphs._request(), config=config, order=int(order))
            known += len(np.intersect1d(types, np.concatenate([own for _, own, _, _ in sets])))
        return known

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit, and return the embeddings of ``X``."""
        graphs, reading = self._training_graphs(X)
        self.fit(graphs, y).reading_ = reading
        return self.transform(graphs)

    def transform(self, X: Any) -> np.ndarray:
        """Return each graph's embedding: the pooled features of each order, side by side."""
        return self._compute(X, "embeddings")[0]


class KGNNClassifier(ClassifierMixin, KGNN):
    """A k-GNN trained with cross-entropy. See ``KGNN`` for the other parameters.

    Parameters
    ----------
    class_weight
        ``"balanced"``, or a dict of weights by class.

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
        learning_rate: float = 0.001,
        decay: float = 0.7,
        patience: int = 5,
        min_learning_rate: float = 1e-5,
        n_iter_no_change: int | None = None,
        average: bool = True,
        head_only: bool = False,
        class_weight: Any = None,
        node_labels: NodeLabels = True,
        edge_labels: bool = True,
        progress: Progress = "auto",
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any) -> KGNNClassifier:
        """Train on the graphs ``X`` and their classes."""
        graphs, reading = self._training_graphs(X)
        classes, numbers = encode_classes(check_targets(y, len(graphs)))
        self._train(
            graphs, reading, classes=numbers, class_weights=class_weights(self.class_weight, classes, numbers)
        )
        self.classes_ = classes
        return self

    def _state(self, write: Writer) -> State:
        return super()._state(write) | {"classes": write.classes(self.classes_)}

    def _restore(self, state: State, read: Reader) -> None:
        self._keep(state)
        self.classes_ = read.classes(state["classes"])

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return, for each graph, the probability of each of ``classes_``."""
        return self._compute(X, "probabilities")[0]

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable class of each graph."""
        numbers = self._compute(X, "class_numbers")[0]
        return self.classes_[numbers[:, 0].astype(int)]


class KGNNRegressor(MultiOutputMixin, RegressorMixin, KGNN):
    """A k-GNN trained on standardised targets. See ``KGNN`` for the other parameters.

    Parameters
    ----------
    loss
        ``"absolute"`` or ``"squared"``. With the latter, the hardest of several targets crowd out the rest.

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
        learning_rate: float = 0.001,
        decay: float = 0.7,
        patience: int = 5,
        min_learning_rate: float = 1e-5,
        n_iter_no_change: int | None = None,
        average: bool = True,
        head_only: bool = False,
        loss: str = "absolute",
        node_labels: NodeLabels = True,
        edge_labels: bool = True,
        progress: Progress = "auto",
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any) -> KGNNRegressor:
        """Train on the graphs ``X`` and one or several targets for each."""
        graphs, reading = self._training_graphs(X)
        y = check_targets(y, len(graphs))
        self._train(graphs, reading, values=native.rows(real_targets(y)))
        self.target_shape_ = y.shape[1:]
        return self

    def _state(self, write: Writer) -> State:
        return super()._state(write) | {"target_shape": self.target_shape_}

    def _restore(self, state: State, read: Reader) -> None:
        self._keep(state)
        self.target_shape_ = tuple(state["target_shape"] or ())

    def predict(self, X: Any) -> np.ndarray:
        """Return the targets of each graph."""
        return self._compute(X, "values")[0].reshape(-1, *self.target_shape_)
