"""Graph kernels as scikit-learn transformers."""

from lemango.kernels.base import Kernel
from lemango.kernels.custom import CustomKernel
from lemango.kernels.embeddings import Descriptors, MeanEmbedding, SlicedWasserstein
from lemango.kernels.expressions import RBF, Product, Sum, Tanimoto
from lemango.kernels.frameworks import CoreFramework, FiltrationKernel, HashGraphKernel, OptimalAssignment
from lemango.kernels.refinement import HigherOrderWL, SampledWL, SetWL, WassersteinWL, WeisfeilerLeman
from lemango.kernels.spectral import MultiscaleLaplacian, PyramidMatch
from lemango.kernels.substructures import (
    NSPDK,
    EdgeHistogram,
    Graphlet,
    KDisc,
    OddSth,
    SubgraphMatching,
    VertexHistogram,
)
from lemango.kernels.vertex_pairs import GraphHopper, GraphInvariant
from lemango.kernels.walks import Propagation, RandomWalk, ShortestPath

__all__ = [
    "NSPDK",
    "RBF",
    "CoreFramework",
    "CustomKernel",
    "Descriptors",
    "EdgeHistogram",
    "FiltrationKernel",
    "GraphHopper",
    "GraphInvariant",
    "Graphlet",
    "HashGraphKernel",
    "HigherOrderWL",
    "KDisc",
    "Kernel",
    "MeanEmbedding",
    "MultiscaleLaplacian",
    "OddSth",
    "OptimalAssignment",
    "Product",
    "Propagation",
    "PyramidMatch",
    "RandomWalk",
    "SampledWL",
    "SetWL",
    "ShortestPath",
    "SlicedWasserstein",
    "SubgraphMatching",
    "Sum",
    "Tanimoto",
    "VertexHistogram",
    "WassersteinWL",
    "WeisfeilerLeman",
]
