"""Graph neural networks."""

from lemango.networks.base import Network
from lemango.networks.gnn import GNN, GNNClassifier, GNNRegressor
from lemango.networks.kgnn import KGNN, KGNNClassifier, KGNNRegressor

__all__ = ["GNN", "KGNN", "GNNClassifier", "GNNRegressor", "KGNNClassifier", "KGNNRegressor", "Network"]
