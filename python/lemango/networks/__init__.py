"""Graph neural networks."""

from lemango.networks.kgnn import KGNN, KGNNClassifier, KGNNRegressor

__all__ = ["KGNN", "KGNNClassifier", "KGNNRegressor"]
