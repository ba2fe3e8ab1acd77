"""The sweep's jobs for kernels, features, models and search, with the costs of docs/methods.md."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sweep_job import Cost, Job, Work, call, linear, matrix, same, solve
from sweep_shapes import SHAPES, classes, with_numbers

import lemango as lm


def _all_paths(s: Any) -> list[Any]:
    return [s.n * s.m]


def _pairs(s: Any) -> list[Any]:
    return [s.n * s.m, s.n**2]


def _embedding(s: Any) -> list[Any]:
    return [s.m * s.columns, s.m * s.cores]


#: Kernels with finite features, which can also be explained.
COUNTING: list[tuple[Any, Cost]] = [
    (lm.VertexHistogram(), linear),
    (lm.EdgeHistogram(), linear),
    (lm.WeisfeilerLeman(), linear),
    (lm.OptimalAssignment(), linear),
    (lm.CoreFramework(), lambda s: [s.m * s.cores]),
    (lm.HigherOrderWL(), _pairs),
    (lm.SetWL(), _pairs),
    (lm.ShortestPath(), _all_paths),
    (lm.RandomWalk(), lambda s: [s.label_sequences(4)]),
    (lm.Graphlet(), lambda s: [s.m * s.cores, s.kinds**2]),
    (lm.KDisc(), lambda s: [s.discs(1)]),
    (lm.NSPDK(), lambda s: [s.discs(3), s.disc_vertices(4)]),
    (lm.OddSth(), lambda s: [s.discs(3)]),
    (lm.Propagation(), linear),
]

OTHERS: list[tuple[Any, Cost]] = [
    (lm.Tanimoto(), linear),
    (lm.RBF(), linear),
    (lm.Sum([lm.WeisfeilerLeman(), lm.EdgeHistogram()]), linear),
    (lm.Product([lm.WeisfeilerLeman(), lm.EdgeHistogram()]), linear),
    (lm.CustomKernel(lambda X, Y: np.outer(X.n_nodes, Y.n_nodes)), linear),
    (lm.WassersteinWL(), linear),
    (lm.FiltrationKernel(), linear),
    (lm.FiltrationKernel(weights="core"), linear),
    (lm.FiltrationKernel(weights="triangles"), lambda s: [s.m * s.cores]),
    (lm.FiltrationKernel(weights="walks"), lambda s: [s.m * s.cores]),  # these shapes' discs, without hubs
    (lm.HigherOrderWL(variant="global"), _pairs),
    (lm.HigherOrderWL(3, n_iter=1), lambda s: [s.n**2 * s.m]),
    (lm.SampledWL(n_samples=10, random_state=0), lambda s: [s.degrees.max() ** 3]),
    (lm.ShortestPath(max_distance=2), lambda s: [s.discs(2)]),
    (lm.Graphlet(4), lambda s: [s.m * s.cores**2, s.kinds**3]),
    (lm.Graphlet(5), lambda s: [s.subgraphs(5)]),
    (lm.KDisc(2), lambda s: [s.discs(2)]),
    (lm.PyramidMatch(), lambda s: [s.n**3 if s.n[0] <= 1000 else 1e9 + 3000 * s.m]),
    (lm.GraphHopper(), lambda s: [s.n.sum() ** 2 * s.diameter**2, s.n * s.m]),
    (lm.GraphInvariant(), linear),
    (lm.SubgraphMatching(3), lambda s: [s.subgraphs(3)]),
    (lm.MultiscaleLaplacian(), lambda s: [s.disc_vertices(3) ** 3, s.n**3]),
    (lm.MeanEmbedding(n_features=64, structure=True), _embedding),
    (lm.SlicedWasserstein(n_projections=8, structure=True), _embedding),
]

WITH_NUMBERS: list[tuple[Any, Cost]] = [
    (lm.Descriptors(), linear),
    (lm.HashGraphKernel(n_hashes=3, random_state=0), linear),
    (lm.FiltrationKernel(weights="edge"), linear),
    (lm.ShortestPath(weighted=True), _all_paths),
    (lm.Propagation(), linear),
    (lm.GraphHopper(), lambda s: [s.n.sum() ** 2 * s.diameter**2, s.n * s.m]),
    (lm.GraphInvariant(), lambda s: [s.n.sum() ** 2]),
    (lm.SubgraphMatching(3), lambda s: [s.subgraphs(3).sum() ** 2]),
    (lm.MeanEmbedding(n_features=64), _embedding),
    (lm.SlicedWasserstein(n_projections=8), _embedding),
]


def _title(estimator: Any) -> str:
    return re.sub(r"function=<.*>", "", " ".join(repr(estimator).split()))


def _and(*costs: Cost) -> Cost:
    return lambda s: [term for cost in costs for term in cost(s)]


def _fitted(estimator: Any) -> Callable[[lm.Graphs], Any]:
    return lambda X: clone(estimator).fit(X, classes(X))


def _method(estimator: Any, name: str) -> Callable[[lm.Graphs], Work]:
    """Prepare a fitted estimator's method, on the graphs of its fit."""
    return lambda X: partial(getattr(_fitted(estimator)(X), name), X)


def kernels() -> Iterator[Job]:
    """Yield each kernel's matrix, and for those that count, what leads from features to vertices."""
    for kernel, cost in COUNTING + OTHERS:
        yield Job(_title(kernel), call(kernel), _and(cost, matrix))
    geometric = lm.RandomWalk(decay=1e-12)
    undirected = [shape for shape in SHAPES if shape != "sink"]
    yield Job(_title(geometric), call(geometric), lambda s: [s.m.sum() ** 2], undirected)
    for kernel, cost in WITH_NUMBERS:
        yield Job(f"{_title(kernel)}, with numbers", call(kernel, with_numbers), _and(cost, matrix))
    joined = [(lm.Tanimoto(), linear), (lm.RBF(), linear), (lm.MeanEmbedding(n_features=64), _embedding)]
    for kernel, cost in COUNTING + joined:
        model = lm.KernelRidge(kernel, alphas=[1])
        yield Job(f"explain {_title(kernel)}", call(lm.explain, _fitted(model), same), _and(cost, matrix))
    for kernel in lm.WeisfeilerLeman(), lm.Tanimoto(), lm.FiltrationKernel():
        yield Job(f"{_title(kernel)}.transform", _method(kernel, "transform"), matrix)
    yield Job("WeisfeilerLeman().diag", _method(lm.WeisfeilerLeman(), "diag"))


def _partial_fits(batches: list[lm.Graphs]) -> object:
    features = lm.FeatureMap()
    for batch in batches:
        features.partial_fit(batch)
    return features.vocabulary_


def _locate(features: lm.FeatureMap, X: lm.Graphs) -> object:
    return features.locate(features.n_features_out_ - 1, X)


def features() -> Iterator[Job]:
    """Yield the jobs that give features, distances and colours."""
    plain, unary = lm.FeatureMap(), lm.FeatureMap(lm.OptimalAssignment())
    for estimator in plain, unary, lm.FeatureMap(n_features=2**20), lm.Nystroem(n_components=10):
        yield Job(_title(estimator), call(estimator.fit_transform))
    for estimator in plain, unary:
        yield Job(f"{_title(estimator)}.locate", call(_locate, _fitted(estimator), same))
    yield Job("FeatureMap().transform_vertices", _method(plain, "transform_vertices"))
    yield Job("FeatureMap().get_feature_names_out", _method(plain, "get_feature_names_out"))
    yield Job(
        "FeatureMap().partial_fit",
        call(_partial_fits, lambda X: [X[i : i + 10] for i in range(0, len(X), 10)]),
    )
    yield Job(
        "FeatureMap().transform_batches",
        call(lambda fitted, X: list(fitted.transform_batches(X, 10)), _fitted(plain), same),
    )
    yield Job("KernelDistance()", call(lm.KernelDistance().fit_transform), matrix)
    yield Job("wl_colors", call(lm.wl_colors))
    yield Job("wl_hash", call(lm.wl_hash), lambda s: [s.m * s.diameter])
    yield Job("wl_hash, k=2", call(partial(lm.wl_hash, k=2)), lambda s: [s.n * s.m * s.diameter])


def models() -> Iterator[Job]:
    """Yield the kernel models, the automatic ones and their evaluation."""
    svc, ridge = lm.KernelSVC(Cs=[0.1, 1], cv=3), lm.KernelRidge()
    classifier = lm.GraphClassifier("quick", random_state=0)
    regressor = lm.GraphRegressor("quick", random_state=0)
    for model in svc, ridge:
        yield Job(f"{type(model).__name__}.fit", call(_fitted(model)), solve)
    yield Job("KernelSVC.predict_proba", _method(svc, "predict_proba"), matrix)
    yield Job("KernelRidge.predict", _method(ridge, "predict"), matrix)
    members = _and(matrix, _embedding)  # which members a model picks changes with the size
    for model in classifier, regressor:
        yield Job(f"{type(model).__name__}.fit", call(_fitted(model)), _and(solve, members))
    yield Job("GraphClassifier.predict_proba", _method(classifier, "predict_proba"), members)
    yield Job("explain GraphRegressor", call(lm.explain, _fitted(regressor), same), members)
    yield Job(
        "KernelRidge.predict, with deviations",
        call(lambda model, X: model.predict(X, return_std=True), _fitted(ridge), same),
        solve,
    )
    pipeline = make_pipeline(lm.FeatureMap(), Ridge())
    for name, model in ("KernelSVC", svc), ("a pipeline", pipeline):
        yield Job(f"explain {name}", call(lm.explain, _fitted(model), same), matrix)
    yield Job("important_substructures", call(lm.important_substructures, _fitted(svc), same), matrix)
    folds: dict[str, Any] = {"n_repeats": 1, "n_folds": 2, "random_state": 0, "Cs": [1]}
    two = {"WL": lm.WeisfeilerLeman(), "edges": lm.EdgeHistogram()}
    yield Job(
        "evaluate, Evaluation.to_frame",
        call(lambda X: lm.evaluate(lm.WeisfeilerLeman(), X, classes(X), **folds).to_frame()),
        solve,
    )
    yield Job("compare", call(lambda X: lm.compare(two, X, classes(X), **folds)), solve)


def networks() -> Iterator[Job]:
    """Yield one epoch of each narrow network, and its outputs."""
    brief: dict[str, Any] = {"epochs": 1, "width": 8, "random_state": 0}
    for architecture in "gin", "dgcnn", "patchy-san", "mpnn":
        yield Job(
            f"GNNClassifier.fit, {architecture}", call(_fitted(lm.GNNClassifier(architecture, **brief)))
        )
    dcnn = lm.GNNClassifier("dcnn", epochs=1, random_state=0)
    yield Job("GNNClassifier.fit, dcnn", call(_fitted(dcnn)), lambda s: [s.graphs * s.labels])
    yield Job(
        "GNNRegressor.fit, dtnn",
        call(_fitted(lm.GNNRegressor("dtnn", **brief)), lambda X: with_numbers(X).with_edge_lengths()),
    )
    pairs = lm.KGNNClassifier((1, 2), sets="all", **brief)
    connected = lm.KGNNClassifier(sets="connected", **brief)
    yield Job("KGNNClassifier.fit, all pairs", call(_fitted(pairs)), _pairs)
    yield Job("KGNNClassifier.fit, connected sets", call(_fitted(connected)), lambda s: [s.degrees**3])
    yield Job("KGNNRegressor.fit, 100 sets", call(_fitted(lm.KGNNRegressor(max_sets=100, **brief))))
    gin = lm.GNNClassifier(**brief)
    for method in "predict_proba", "transform_vertices":
        yield Job(f"GNNClassifier.{method}", _method(gin, method))
    yield Job("explain GNNClassifier", call(lm.explain, _fitted(gin), same))


def search() -> Iterator[Job]:
    """Yield the searches, with ten queries where they take any."""
    indexed, scanned = lm.NearestGraphs(), lm.NearestGraphs(lm.WeisfeilerLeman())
    yield Job("NearestGraphs.fit", call(_fitted(indexed)))
    for library in indexed, scanned:
        title, fitted = _title(library), _fitted(library)
        yield Job(f"{title}.kneighbors", call(lm.NearestGraphs.kneighbors, fitted, lambda X: X[:10]))
        yield Job(f"{title}.pick_diverse", call(lambda found: found.pick_diverse(10), fitted))
    yield Job("NearestGraphs().within", call(lm.NearestGraphs.within, _fitted(indexed)), matrix)
    yield Job("NearestGraphs().transform", _method(indexed, "transform"), matrix)


JOBS = [*kernels(), *features(), *models(), *networks(), *search()]
