"""Fast, exact graph kernels and higher-order graph neural networks.

Section, equation and table numbers are those of Christopher Morris's thesis,
"Learning with Graphs: Kernel and Neural Approaches" (2019).
"""

import importlib
import importlib.metadata
from types import ModuleType

from lemango.automatic import GraphClassifier, GraphRegressor
from lemango.data.datasets import fetch_tu, load_graph6, load_tu, make_csl, make_synthie
from lemango.data.graphs import Graphs
from lemango.data.scaffolds import scaffolds
from lemango.data.tu_writer import save_tu
from lemango.evaluation.compare import compare
from lemango.evaluation.evaluate import evaluate
from lemango.evaluation.result import Evaluation
from lemango.features.colors import wl_colors, wl_hash
from lemango.features.embedding import KernelDistance, Nystroem
from lemango.features.feature_map import FeatureMap
from lemango.files.loading import load_data
from lemango.kernels import (
    NSPDK,
    RBF,
    CoreFramework,
    CustomKernel,
    Descriptors,
    EdgeHistogram,
    FiltrationKernel,
    GraphHopper,
    GraphInvariant,
    Graphlet,
    HashGraphKernel,
    HigherOrderWL,
    KDisc,
    MeanEmbedding,
    MultiscaleLaplacian,
    OddSth,
    OptimalAssignment,
    Product,
    Propagation,
    PyramidMatch,
    RandomWalk,
    SampledWL,
    SetWL,
    ShortestPath,
    SlicedWasserstein,
    SubgraphMatching,
    Sum,
    Tanimoto,
    VertexHistogram,
    WassersteinWL,
    WeisfeilerLeman,
)
from lemango.models.explanation import explain
from lemango.models.ridge import KernelRidge
from lemango.models.svc import KernelSVC
from lemango.networks import GNNClassifier, GNNRegressor, KGNNClassifier, KGNNRegressor
from lemango.saving.persistence import load, save
from lemango.search import NearestGraphs
from lemango.substructures.importance import important_substructures

__version__ = importlib.metadata.version("lemango")

__all__ = [
    "NSPDK",
    "RBF",
    "CoreFramework",
    "CustomKernel",
    "Descriptors",
    "EdgeHistogram",
    "Evaluation",
    "FeatureMap",
    "FiltrationKernel",
    "GNNClassifier",
    "GNNRegressor",
    "GraphClassifier",
    "GraphHopper",
    "GraphInvariant",
    "GraphRegressor",
    "Graphlet",
    "Graphs",
    "HashGraphKernel",
    "HigherOrderWL",
    "KDisc",
    "KGNNClassifier",
    "KGNNRegressor",
    "KernelDistance",
    "KernelRidge",
    "KernelSVC",
    "MeanEmbedding",
    "MultiscaleLaplacian",
    "NearestGraphs",
    "Nystroem",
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
    "compare",
    "evaluate",
    "explain",
    "fetch_tu",
    "important_substructures",
    "load",
    "load_data",
    "load_graph6",
    "load_tu",
    "make_csl",
    "make_synthie",
    "save",
    "save_tu",
    "scaffolds",
    "wl_colors",
    "wl_hash",
]


def __getattr__(name: str) -> ModuleType:
    """Import the modules that need extras when they are first used."""
    if name in ("dask", "plot"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
