"""Graph kernels as scikit-learn transformers."""

from .base import Kernel
from .frameworks import FiltrationKernel, HashGraphKernel, OptimalAssignment
from .refinement import HigherOrderWL, SampledWL, SetWL, WeisfeilerLeman
from .substructures import EdgeHistogram, Graphlet, KDisc, VertexHistogram
from .vertex_pairs import GraphHopper, GraphInvariant
from .walks import Propagation, RandomWalk, ShortestPath

__all__ = [
    "EdgeHistogram",
    "FiltrationKernel",
    "GraphHopper",
    "GraphInvariant",
    "Graphlet",
    "HashGraphKernel",
    "HigherOrderWL",
    "KDisc",
    "Kernel",
    "OptimalAssignment",
    "Propagation",
    "RandomWalk",
    "SampledWL",
    "SetWL",
    "ShortestPath",
    "VertexHistogram",
    "WeisfeilerLeman",
]
