"""Models that choose and blend their own members; ``recipe`` says how."""

from lemango.automatic.classifier import GraphClassifier
from lemango.automatic.model import GraphModel
from lemango.automatic.regressor import GraphRegressor

__all__ = ["GraphClassifier", "GraphModel", "GraphRegressor"]
