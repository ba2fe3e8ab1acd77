"""Pictures of graphs, kernels and results. Each function takes ``ax``, or makes a figure, and returns the axes."""

from lemango.plot.graphs import filtration, shares, substructures, wl_round
from lemango.plot.results import accuracy_vs_time, embedding, history, kernel_matrix

__all__ = [
    "accuracy_vs_time",
    "embedding",
    "filtration",
    "history",
    "kernel_matrix",
    "shares",
    "substructures",
    "wl_round",
]
