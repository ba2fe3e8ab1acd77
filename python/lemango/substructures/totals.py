"""What each feature adds to a model's outputs, summed over some graphs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from lemango.core import native
from lemango.data.graphs import Graphs
from lemango.features.colors import wl_colors
from lemango.models.explanation import dual_of, is_linear_pipeline, linear_weights

Labels = tuple[str, ...] | bool | str
"""A ``node_labels``, with a molecule's own labels spelt out as their parts."""


@dataclass
class Totals:
    """The features under one labelling. The arrays go by feature; see ``kernel.FeatureTotals`` in Go."""

    node_labels: Labels
    edge_labels: bool
    colors: np.ndarray
    terms: np.ndarray
    n_graphs: np.ndarray
    first: np.ndarray
    round: np.ndarray
    root_start: np.ndarray
    root_end: np.ndarray
    all_roots: np.ndarray

    def roots(self, feature: int) -> list[int]:
        """Return the vertices that form a feature in its first graph."""
        return self.all_roots[self.root_start[feature] : self.root_end[feature]].tolist()

    def are_wl_colors(self, graphs: Graphs) -> np.ndarray:
        """Return whether each feature is the Weisfeiler–Leman colour of a vertex, whichever kernel counted it."""
        single = self.root_end - self.root_start == 1
        if not single.any():
            return single
        rounds, holders = self.round[single].max(), graphs[np.unique(self.first[single])]
        colors = wl_colors(holders, rounds, node_labels=self.node_labels, edge_labels=self.edge_labels)
        return single & np.isin(self.colors, np.concatenate(colors, axis=None))


def _read(reply: dict[str, Any], graphs: Graphs, factors: Any) -> Totals:
    labels = reply["node_labels"]
    if labels is True and graphs._nodes.parts:
        labels = graphs._reading.get("molecules", {}).get("invariants", True)
    return Totals(
        tuple(sorted(labels)) if isinstance(labels, list) else labels,
        reply["edge_labels"],
        reply["colors"],
        factors * native.matrix(reply["terms"]),
        reply["graphs"],
        reply["first"],
        reply["round"],
        np.append(0, reply["root_end"])[:-1],
        reply["root_end"],
        reply["roots"],
    )


def _merged(old: Totals, new: Totals) -> Totals:
    """Return the features of both, with the terms of equal ones added up."""

    def both(name: str, shift: int = 0) -> np.ndarray:
        return np.concatenate([getattr(old, name), getattr(new, name) + shift])

    colors, kept, place = np.unique(both("colors"), return_index=True, return_inverse=True)
    terms = np.zeros((len(colors), old.terms.shape[1]))
    np.add.at(terms, place, both("terms"))
    return Totals(
        old.node_labels,
        old.edge_labels,
        colors,
        terms,
        both("n_graphs")[kept],
        both("first")[kept],
        both("round")[kept],
        both("root_start", len(old.all_roots))[kept],
        both("root_end", len(old.all_roots))[kept],
        both("all_roots"),
    )


def _of_kernel_model(model: Any, graphs: Graphs) -> list[dict[str, Any]]:
    kernel = model.kernel_
    explainer = kernel._prepared("explainer", kernel=kernel.description_)
    return kernel._run("kernel_totals", graphs, handle=explainer, coefficients=native.rows(dual_of(model)))


def _of_blend(model: Any, graphs: Graphs) -> list[Totals]:
    """Add up the kernel members that see the graphs' own edges."""
    merged: dict[tuple[Labels, bool], Totals] = {}
    for member, weights, cutoff in zip(model.members_, model.weights_, model.cutoffs_, strict=True):
        if cutoff or not hasattr(member, "_dual"):
            continue
        factors = np.ravel(model._scaled(weights[None], weights)[0])
        for reply in _of_kernel_model(member, graphs):
            own = _read(reply, graphs, factors)
            key = own.node_labels, own.edge_labels
            merged[key] = _merged(merged[key], own) if key in merged else own
    return list(merged.values())


def reader_of(model: Any) -> Any:
    """Return the estimator that reads a model's graphs, or refuse a model without features."""
    if is_linear_pipeline(model):
        return model[0]
    if hasattr(model, "_dual") or hasattr(model, "_scaled"):
        return model
    raise ValueError(
        "important_substructures takes GraphClassifier, GraphRegressor, KernelSVC, KernelRidge, or a pipeline of a "
        "FeatureMap and a linear model. A network has no features; see its vertices' shares with explain"
    )


def totals_of(model: Any, graphs: Graphs) -> list[Totals]:
    """Return the totals for each labelling that the model uses."""
    if hasattr(model, "_scaled"):
        return _of_blend(model, graphs)
    if hasattr(model, "_dual"):
        replies = _of_kernel_model(model, graphs)
    else:
        weights = linear_weights(model[0], model[1], graphs)[0]
        replies = model[0]._call("linear_totals", graphs, weights=native.rows(weights))
    return [_read(reply, graphs, 1) for reply in replies]
