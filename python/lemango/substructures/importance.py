"""The table of the features that weigh most."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from lemango.core.params import count, extra
from lemango.data import depiction
from lemango.data.graphs import Graphs
from lemango.files.places import by_place
from lemango.substructures.picture import Picture
from lemango.substructures.smarts import Patterns
from lemango.substructures.totals import Totals, reader_of, totals_of

_COLUMNS = ["weight", "output", "n_graphs", "picture", "name", "radius", "smarts", "example", "color"]


class _Feature(NamedTuple):
    totals: Totals
    number: int
    output: int
    weight: float
    is_wl_color: bool


def _by_weight(totals: Totals, chosen: np.ndarray, wl: np.ndarray, output: int | None) -> Iterator[_Feature]:
    """Yield the chosen features, heaviest first, each for the output in which it weighs most."""
    numbers = np.flatnonzero(chosen)
    weights = totals.terms[numbers] / totals.n_graphs[numbers, None]
    outputs = abs(weights).argmax(axis=1) if output is None else np.full(len(numbers), output)
    weights = weights[np.arange(len(numbers)), outputs]
    for i in np.lexsort([totals.colors[numbers], totals.round[numbers], -abs(weights)]):
        if weights[i]:
            yield _Feature(totals, int(numbers[i]), int(outputs[i]), float(weights[i]), wl[numbers[i]])


def _around(graph: Graphs, roots: list[int], radius: int) -> list[int]:
    """Return the vertices within so many edges of the roots, along arcs or against them."""
    reached, edges = np.isin(np.arange(graph.n_nodes[0]), roots), graph.edges
    for _ in range(radius):
        reached[edges[reached[edges].any(axis=1)]] = True
    return np.flatnonzero(reached).tolist()


def _smarts(feature: _Feature, graph: Graphs, molecule: Any) -> str | None:
    totals, chemistry, nodes = feature.totals, graph._reading.get("molecules", {}), graph._nodes
    stereo_bonds = totals.edge_labels and "chirality" in nodes.parts
    if not feature.is_wl_color or stereo_bonds or totals.node_labels is True:
        return None
    names = totals.node_labels if isinstance(totals.node_labels, tuple) else ()
    parts = [
        {name: values[code] for name, values in nodes.parts.items() if name in names}
        | ({"neighbors": None} if totals.node_labels == "degree" else {})
        for code in nodes.columns["labels"]
    ]
    patterns = Patterns(molecule, parts, totals.edge_labels, chemistry.get("hydrogens", False))
    return patterns.of(totals.roots(feature.number)[0], int(totals.round[feature.number]))


def _pictured(features: Iterable[_Feature], graphs: Graphs) -> Iterator[tuple[_Feature, Picture]]:
    """Yield the features with their pictures, but for those that only show an earlier one from another root."""
    shown = set()
    for feature in features:
        totals, number = feature.totals, feature.number
        graph = graphs[totals.first[number]]
        roots = totals.roots(number) or list(range(graph.n_nodes[0]))
        vertices = _around(graph, roots, totals.round[number])
        key = totals.first[number], totals.n_graphs[number], feature.output, *vertices
        if key not in shown:
            shown.add(key)
            yield feature, Picture(graph, roots, vertices)


def _row(feature: _Feature, picture: Picture, places: np.ndarray) -> dict[str, Any]:
    totals, number, graph = feature.totals, feature.number, picture.graph
    radius, smarts = int(totals.round[number]), None
    if depiction.can_draw(graph._packed):
        molecule = graph.to_rdkit()[0]
        smarts = _smarts(feature, graph, molecule)
        counts_hydrogens = isinstance(totals.node_labels, tuple) and "hydrogens" in totals.node_labels
        name = extra("rdkit.Chem", "chem").MolFragmentToSmiles(
            molecule, picture.vertices, allHsExplicit=counts_hydrogens and not radius
        )
    else:
        name = "" if graph.labels is None else ", ".join(map(str, graph.labels[picture.roots]))
    return {
        "weight": feature.weight,
        "output": feature.output,
        "n_graphs": int(totals.n_graphs[number]),
        "picture": picture,
        "name": name,
        "radius": radius,
        "smarts": smarts,
        "example": int(places[totals.first[number]]),
        "color": f"{totals.colors[number]:016x}",
    }


def important_substructures(
    model: Any, X: Any, n: int = 50, *, min_graphs: int | None = None, output: int | None = None
) -> Any:
    """Return a data frame of the features that weigh most in a model's values for the graphs ``X``.

    A feature's weight is what it adds to ``decision_function``, or to a regressor's ``predict``,
    on average over the graphs that have it. These are the terms that ``explain`` divides among vertices.

    Of molecules, the table lists the atoms' neighbourhoods, which are the colours of ``WeisfeilerLeman``, if the
    model has any. Of a blend, it covers the kernel members on the graphs' own edges. Features that are the same
    vertices in as many graphs, as a carboxyl group is from its carbon and from its oxygens, get the heaviest one's row.

    Parameters
    ----------
    model
        A fitted ``GraphClassifier``, ``GraphRegressor``, ``KernelSVC``, ``KernelRidge``, or pipeline
        of a ``FeatureMap`` and a linear model.
    X
        The graphs, such as those of ``fit``.
    n
        The most rows to give.
    min_graphs
        Leaves out rarer features. By default it is one in a hundred of ``X``.
    output
        The column of the model's values. By default each feature is listed for that in which it weighs most.

    Returns
    -------
    DataFrame
        A row per feature, by falling size of ``weight``, with its ``output`` if there are several; ``n_graphs``,
        how many have it; a ``picture`` of it in graph number ``example``, the smallest of these; a ``name``; its
        ``radius``; and its ``color``, as ``FeatureMap`` names it. For molecules, ``smarts`` matches just those
        with the feature. It is missing where SMARTS cannot say the same, as for R and S or a pair at a distance.

    Examples
    --------
    >>> smiles = ["CCO", "CCCO", "CCC", "CCCC"]
    >>> model = lm.KernelRidge(lm.WeisfeilerLeman(n_iter=0, node_labels=["element"])).fit(smiles, [1, 1, 0, 0])
    >>> important_substructures(model, smiles, 1)[["name", "smarts", "n_graphs"]]
      name smarts  n_graphs
    0    O   [#8]         2
    """
    from lemango.substructures.table import PictureTable  # pandas takes long to import

    model, n = getattr(model, "best_estimator_", model), count("n", n)
    graphs = reader_of(model)._new_graphs(X)
    least = math.ceil(len(graphs) / 100) if min_graphs is None else count("min_graphs", min_graphs)
    places = np.argsort(graphs.n_nodes, kind="stable")  # so that a feature's first graph is its smallest
    graphs, molecules = graphs[places], depiction.can_draw(graphs._packed)
    with by_place(lambda i: f"graph {places[i]}"):
        all_totals = totals_of(model, graphs)
    if not all_totals:
        raise ValueError(
            "the model counts no features in these graphs; embeddings and descriptors are no substructures"
        )
    n_outputs = all_totals[0].terms.shape[1]
    if output is not None and count("output", output, 0) >= n_outputs:
        raise ValueError(f"output must be a column from 0 to {n_outputs - 1}, not {output}")

    wl = [own.are_wl_colors(graphs) if molecules else np.zeros(len(own.colors), bool) for own in all_totals]
    all_kinds = not any(map(np.any, wl))
    ranked = [
        _by_weight(own, (own.n_graphs >= least) & (is_wl | all_kinds), is_wl, output)
        for own, is_wl in zip(all_totals, wl, strict=True)
    ]
    features = _pictured(heapq.merge(*ranked, key=lambda feature: -abs(feature.weight)), graphs)
    rows = [_row(feature, picture, places) for _, (feature, picture) in zip(range(n), features, strict=False)]
    table = PictureTable(rows, columns=_COLUMNS)
    return table.drop(columns=["output"] * (n_outputs == 1) + ["smarts"] * (not molecules))
