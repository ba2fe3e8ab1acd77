"""What all networks share: their training, their outputs and their explanations."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin, TransformerMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils.validation import check_is_fitted

from lemango.core import native
from lemango.core.params import Seed, count, for_json, seed
from lemango.core.progress import Progress
from lemango.data.convert import as_graphs
from lemango.data.examples import Examples, examples
from lemango.data.graphs import Graphs
from lemango.data.targets import encode_classes, missing, real_targets, task_class_weights
from lemango.estimator import GraphEstimator
from lemango.kernels.base import NodeLabels
from lemango.objects import Reader, State, Writer

N = TypeVar("N", bound="Network")

_UNLIMITED = ("max_sets", "n_iter_no_change")  # where Go takes 0 for None
_NOT_FOR_GO = ("architecture", "n_jobs", "progress", "class_weight", "warm_start")

Targets = dict[str, Any]
"""Go's ``gnn.Targets``."""


@dataclass(eq=False, repr=False)
class Network(TransformerMixin, GraphEstimator):
    """What all networks share. Each gives features to the vertices, reads them out into one
    embedding per graph, and gives that, with the graph's descriptors, to a head of dense layers.

    Parameters
    ----------
    epochs
        The most passes over the training graphs.
    batch_size
        The number of graphs per step of Adam.
    validation_fraction
        The share of graphs that choose the epoch, lower the rate and calibrate probabilities,
        unless ``fit`` is given ``X_val``. With 0, the last epoch is kept.
    random_state
        Fixes the result, whatever ``n_jobs`` is.
    n_jobs
        The number of threads; up to 16 help with training.
    width, n_layers
        The number of features in each layer, and of layers on vertices.
    pooling
        ``"mean"`` or ``"sum"`` over a graph's vertices or sets, or ``"scaled"``: the sum divided by
        the training graphs' mean number of them, which shows size at the magnitude of a mean.
    dropout
        The share of the head's first layer that is dropped in training.
    n_radial
        The number of Gaussians through which a length enters: the distance between two vertices
        if the graphs have coordinates, or else an edge's last attribute. With 0 there are none,
        and coordinates are ordinary attributes.
    learning_rate, decay, patience, min_learning_rate
        After ``patience`` epochs without a better validation loss, the rate is multiplied by ``decay``.
    cosine_decay
        Whether the rate instead falls along half a cosine, to its minimum in the last epoch.
    weight_decay
        Each step shrinks the weights by the rate times so much, as in AdamW.
    n_iter_no_change
        If given, training stops after so many epochs without a better validation loss.
    average
        Whether an epoch's weights are the mean over its last steps, which is less noisy than the last.
    head_only
        Whether only the head learns, as in the thesis's "no tuning".
    warm_start
        Whether ``fit`` goes on from the present weights, on the same graphs or on others.
    class_weight
        Of a classifier: ``"balanced"``, or a dict of weights by class.
    loss
        Of a regressor: ``"absolute"`` or ``"squared"``. With the latter, the hardest of several
        targets crowd out the rest.
    linear_start
        Whether a regressor learns only what a linear fit to the counts of vertex labels leaves over,
        for each target where that fit halves the squared error on the validation graphs.
    node_labels, edge_labels, progress
        As for kernels.

    Attributes
    ----------
    history_ : dict of ndarray
        ``"loss"``, ``"validation_loss"``, ``"learning_rate"`` and ``"seconds"``, by epoch.
    best_epoch_ : int
        The epoch whose weights were kept, from 0.
    """

    _by_architecture: ClassVar[tuple[str, ...]] = ()
    """The parameters for which ``None`` asks for the architecture's own value."""

    epochs: int = 100
    batch_size: int = 32
    validation_fraction: float = 0.1
    random_state: Seed = None
    n_jobs: int | None = None
    _: KW_ONLY
    pooling: str = "scaled"
    n_radial: int = 16
    decay: float = 0.7
    patience: int = 5
    min_learning_rate: float = 1e-5
    cosine_decay: bool = False
    n_iter_no_change: int | None = None
    average: bool = True
    head_only: bool = False
    warm_start: bool = False
    node_labels: NodeLabels = True
    edge_labels: bool = True
    progress: Progress = "auto"

    def _architecture(self) -> str:
        """Return Go's name for the architecture."""
        raise NotImplementedError

    def _targets(self, y: np.ndarray, warm: bool) -> tuple[Targets, dict[str, Any]]:
        """Return the training targets for Go, and the fitted attributes that describe them."""
        raise NotImplementedError

    def _more_targets(self, y: np.ndarray, attributes: dict[str, Any]) -> Targets:
        """Return further targets of the kind that ``_targets`` has found."""
        raise NotImplementedError

    def _parameters(self) -> dict[str, Any]:
        return self.get_params()

    def _is_warm(self) -> bool:
        """Return whether ``fit`` would go on from present weights."""
        if not isinstance(self.warm_start, bool | np.bool_):
            raise ValueError(f"warm_start must be True or False, not {self.warm_start!r}")
        return bool(self.warm_start) and hasattr(self, "network_")

    def _config(self, graphs: Graphs, warm: bool) -> dict[str, Any]:
        config = {name: value for name, value in self._parameters().items() if name not in _NOT_FOR_GO}
        if warm and config["random_state"] is None:  # so that the same graphs are held out again
            config["random_state"] = self.network_["config"]["random_state"]
        config |= {"random_state": seed(config["random_state"]), "n_coordinates": graphs._n_coordinates}
        for name, value in list(config.items()):
            if name in _UNLIMITED:
                config[name] = 0 if value is None else count(name, value)
            elif value is not None:
                config[name] = for_json(name, value)
            elif name in self._by_architecture:
                del config[name]
            else:
                raise ValueError(f"{name} cannot be None")
        return config

    def fit(
        self: N,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        X_val: Any = None,
        y_val: Any = None,
    ) -> N:
        """Train on the graphs ``X``.

        Parameters
        ----------
        y
            A class or a number for each graph. Several columns are several targets, or
            yes-or-no tasks, and NaN there means not measured.
        sample_weight
            A weight for each graph.
        groups
            A group for each graph. A group is held out for validation whole, or not at all.
        X_val, y_val
            Graphs to validate with, in place of ``validation_fraction`` of ``X``.
        """
        if (X_val is None) != (y_val is None):
            raise ValueError("X_val and y_val must be given together")
        warm = self._is_warm()
        given = examples(
            self._new_graphs(X) if warm else self._as_graphs(X), y, sample_weight, groups, blanks=True
        )
        reading = self.reading_ if warm else given.reading
        targets, attributes = self._targets(given.y, warm)
        training: dict[str, Any] = {
            "graphs": given.graphs._request(),
            "targets": targets | {"weights": given.weights, "groups": given.groups},
            "start": self.network_ if warm else None,
        }
        if X_val is not None:
            training |= self._validation(X_val, y_val, given._replace(reading=reading), attributes)
        request = {"architecture": self._architecture(), "config": self._config(given.graphs, warm)}
        state = native.call("gnn_train", self.n_jobs, self.progress, training=training, **request)
        if warm:
            state["best_epoch"] += len(self.history_["loss"])
            state["history"] = {k: np.concatenate([self.history_[k], v]) for k, v in state["history"].items()}
        self._keep(state)
        self.__dict__.update(attributes, reading_=reading)
        return self

    def _validation(self, X: Any, y: Any, given: Examples, attributes: dict[str, Any]) -> dict[str, Any]:
        try:
            held = examples(as_graphs(X, given.reading, self.n_jobs), y, blanks=True)
            targets = self._more_targets(held.y, attributes)
        except ValueError as error:
            raise ValueError(f"in X_val and y_val: {error}") from error
        return {"validation_graphs": held.graphs._request(), "validation_targets": targets}

    def _keep(self, state: State) -> None:
        self.network_, self.history_ = state["network"], state["history"]
        self.best_epoch_ = state["best_epoch"]

    def _state(self, write: Writer) -> State:
        return {"network": self.network_, "history": self.history_, "best_epoch": self.best_epoch_}

    def fit_transform(self, X: Any, y: Any = None, **arguments: Any) -> np.ndarray:
        """Fit, and return the embeddings of ``X``."""
        graphs = self._new_graphs(X) if self._is_warm() else self._as_graphs(X)
        return self.fit(graphs, y, **arguments).transform(graphs)

    def transform(self, X: Any) -> np.ndarray:
        """Return each graph's embedding: the row that the head reads."""
        return self._compute(X, "embeddings")[0]

    def _per_vertex(self, operation: str, graphs: Graphs) -> np.ndarray:
        request = {"graphs": graphs._request(), "network": self.network_}
        reply = native.call(operation, self.n_jobs, self.progress, **request)
        return reply["data"].reshape(-1, reply["width"])

    def transform_vertices(self, X: Any) -> np.ndarray:
        """Return a row of learnt features for each vertex, through all graphs in turn.

        For a higher order of a k-GNN they are the mean over the sets that hold the vertex.
        """
        return self._per_vertex("gnn_vertices", self._new_graphs(X))

    def _score(self, metric: Callable[..., float], given: Examples, predicted: np.ndarray) -> float:
        """Return the mean of a metric over the tasks, each on the graphs that are measured there."""
        scores = []
        for truth, ours in zip(
            given.y.reshape(len(given.y), -1).T, predicted.reshape(len(given.y), -1).T, strict=True
        ):
            known = ~missing(truth)
            weights = None if given.weights is None else given.weights[known]
            if known.any():
                scores.append(metric(truth[known].tolist(), ours[known], sample_weight=weights))
        return float(np.mean(scores))

    def _output_shape(self) -> tuple[int, ...]:
        """Return the shape of one graph's decision values or targets."""
        raise NotImplementedError

    def _explain(self, graphs: Graphs) -> list[np.ndarray]:
        shares = self._per_vertex("gnn_shares", graphs).reshape(-1, *self._output_shape())
        return np.split(shares, graphs._nodes.start[1:-1]) if len(graphs) else []

    @property
    def base_value_(self) -> Any:
        """What the shares of ``explain`` are added to: the output for a graph without vertices."""
        check_is_fitted(self)
        return native.call("gnn_base", 1, False, network=self.network_).reshape(self._output_shape())[()]


@dataclass(eq=False, repr=False)
class NetworkClassifier(ClassifierMixin, Network):
    """A network trained with cross-entropy."""

    _: KW_ONLY
    class_weight: Any = None

    if TYPE_CHECKING:
        classes_: Any = field(init=False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _targets(self, y: np.ndarray, warm: bool) -> tuple[Targets, dict[str, Any]]:
        classes = _shared(self.classes_) if warm else encode_classes(y)[0]
        attributes = {"classes_": [classes] * y.shape[1] if y.size > len(y) else classes}
        targets = self._more_targets(y, attributes)
        weights = [
            task_class_weights(self.class_weight, classes, numbers[numbers >= 0])
            for numbers in targets["classes"].reshape(len(y), -1).T
        ]
        return targets | {"class_weights": np.concatenate(weights)}, attributes

    def _more_targets(self, y: np.ndarray, attributes: dict[str, Any]) -> Targets:
        known = {name: number for number, name in enumerate(_shared(attributes["classes_"]).tolist())}
        present, numbers = ~missing(y), np.full(y.shape, -1, np.int32)
        try:
            numbers[present] = [known[name] for name in y[present].tolist()]
        except KeyError as error:
            raise ValueError(f"y has the class {error}, but the network's are {list(known)!r:.100}") from None
        return {"classes": numbers, "tasks": y.size // len(y)}

    def _state(self, write: Writer) -> State:
        return super()._state(write) | {"classes": write.classes(_shared(self.classes_))}

    def _restore(self, state: State, read: Reader) -> None:
        self._keep(state)
        classes, tasks = read.classes(state["classes"]), self.network_["tasks"]
        self.classes_ = [classes] * tasks if tasks > 1 else classes

    def _output_shape(self) -> tuple[int, ...]:
        one_of_two = self.network_["tasks"] <= 1 and len(self.classes_) == 2
        return () if one_of_two else (len(self.classes_),)

    def decision_function(self, X: Any) -> np.ndarray:
        """Return the log-odds of the second of two classes, or else a column per class or per task."""
        return self._compute(X, "decisions")[0].reshape(-1, *self._output_shape())

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each of ``classes_`` or, for several tasks, of each one's second class."""
        return self._compute(X, "probabilities")[0]

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable class of each graph, with a column per task if there are several."""
        numbers = self._compute(X, "class_numbers")[0].astype(int)
        return _shared(self.classes_)[numbers if numbers.shape[1] > 1 else numbers[:, 0]]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy or, for several tasks, its mean over them without the blanks."""
        given = examples(self._new_graphs(X), y, sample_weight, blanks=True)
        return self._score(accuracy_score, given, self.predict(given.graphs))


def _shared(classes: Any) -> np.ndarray:
    """Return the classes that all the tasks of a ``classes_`` have."""
    return classes[0] if isinstance(classes, list) else classes


@dataclass(eq=False, repr=False)
class NetworkRegressor(MultiOutputMixin, RegressorMixin, Network):
    """A network trained on standardised targets."""

    _: KW_ONLY
    loss: str = "absolute"
    linear_start: bool = True

    if TYPE_CHECKING:
        target_shape_: tuple[int, ...] = field(init=False)

    def _targets(self, y: np.ndarray, warm: bool) -> tuple[Targets, dict[str, Any]]:
        return self._more_targets(y, {}), {"target_shape_": y.shape[1:]}

    def _more_targets(self, y: np.ndarray, attributes: dict[str, Any]) -> Targets:
        return {"values": native.rows(real_targets(y))}

    def _state(self, write: Writer) -> State:
        return super()._state(write) | {"target_shape": self.target_shape_}

    def _restore(self, state: State, read: Reader) -> None:
        self._keep(state)
        self.target_shape_ = tuple(state["target_shape"] or ())

    def _output_shape(self) -> tuple[int, ...]:
        return self.target_shape_

    def predict(self, X: Any) -> np.ndarray:
        """Return the targets of each graph."""
        return self._compute(X, "values")[0].reshape(-1, *self.target_shape_)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return R² or, for several targets, its mean over them without the blanks."""
        given = examples(self._new_graphs(X), y, sample_weight, blanks=True)
        return self._score(r2_score, given._replace(y=real_targets(given.y)), self.predict(given.graphs))
