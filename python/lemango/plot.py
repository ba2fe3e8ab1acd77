"""Pictures of graphs, kernels and results. Each function takes ``ax``, or makes a figure, and returns the axes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy.linalg
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from lemango.core.params import extra
from lemango.data.adapters.kinds import kind_of
from lemango.data.convert import as_graphs
from lemango.data.graphs import Graphs
from lemango.data.targets import check_targets
from lemango.evaluation.result import ACCURACY, Evaluation
from lemango.features.colors import wl_colors
from lemango.kernels import FiltrationKernel

plt = extra("matplotlib.pyplot", "plot")
nx = extra("networkx", "plot")

__all__ = ["accuracy_vs_time", "embedding", "filtration", "history", "kernel_matrix", "shares", "wl_round"]


def _axes(ax: Any, size: tuple[float, float] = (5, 4)) -> Any:
    return plt.subplots(figsize=size, layout="constrained")[1] if ax is None else ax


def _text(value: Any) -> str:
    """Keep matplotlib from reading a user's text as mathematics."""
    return str(value).replace("$", r"\$")


def _single(graph: Any) -> Graphs:
    graphs = as_graphs([graph] if kind_of(graph) not in (None, "matrix") or np.ndim(graph) == 2 else graph)
    if len(graphs) != 1:
        raise ValueError(f"expected one graph, such as X[0], not {len(graphs)}")
    return graphs


def _layout(graph: Any) -> dict[int, np.ndarray]:
    """Place each component by its distances, and the components side by side."""
    simple, places, left = nx.Graph(graph), dict[int, np.ndarray](), 0.0
    for component in nx.connected_components(simple):
        part = simple.subgraph(component)
        own = (
            nx.kamada_kawai_layout(part, weight=None)
            if len(part) <= 300
            else nx.spring_layout(part, weight=None, seed=0)
        )
        points = np.array(list(own.values()))
        points = points - points.mean(axis=0)
        points = (
            points @ np.linalg.eigh(points.T @ points)[1][:, ::-1] * np.sqrt(len(part))
        )  # lying on its long side
        points[:, 0] += left - points[:, 0].min()
        places.update(zip(own, points, strict=True))
        left = points[:, 0].max() + 1.5
    return places


def _draw(ax: Any, graphs: Graphs, colors: Any, present: Any = None, **style: Any) -> Any:
    """Draw one graph, with the edges that are not ``present`` faint, and return its vertices' artist."""
    graph, edges = graphs.to_networkx()[0], graphs._edges.of(0)
    places, size = _layout(graph), min(300, 9000 / max(1, len(graph)))
    ends = list(zip(edges["source"].tolist(), edges["target"].tolist(), strict=True))
    shades = ["0.3" if present is None or present[e] else "0.9" for e in range(len(ends))]
    plain = nx.DiGraph(ends) if graph.is_directed() else nx.Graph(ends)
    nx.draw_networkx_edges(plain, places, ends, edge_color=shades, width=1.5, node_size=size, ax=ax)
    points = np.array([places[v] for v in graph]).reshape(-1, 2)
    vertices = ax.scatter(*points.T, s=size, c=colors, edgecolors="0.3", zorder=2, **style)
    for v, label in graph.nodes(data="label") if len(graph) <= 60 else ():
        if label is not None:
            ax.text(*places[v], _text(str(label)[:12]), ha="center", va="center", fontsize=8, zorder=3)
    ax.set_aspect("equal", adjustable="datalim")
    ax.margins(0.1)
    ax.set_axis_off()
    return vertices


def wl_round(graph: Any, n_iter: int = 1, ax: Any = None) -> Any:
    """Draw one graph, coloured by its WL colours after ``n_iter`` rounds. Beyond 20, shades repeat."""
    graphs, ax = _single(graph), _axes(ax)
    distinct, classes = np.unique(wl_colors(graphs, n_iter)[0][-1], return_inverse=True)
    palette = np.array(plt.get_cmap("tab20").colors)[[*range(1, 20, 2), *range(0, 20, 2)]]
    _draw(ax, graphs, palette[classes % 20])
    ax.set_title(f"round {n_iter}: {len(distinct)} colour{'s' * (len(distinct) != 1)}")
    return ax


def shares(graph: Any, values: Any, ax: Any = None) -> Any:
    """Draw one graph, coloured by its array from ``explain``: red raises the decision value, blue lowers it."""
    graphs, values = _single(graph), np.asarray(values, float)
    if values.shape != (graphs.n_nodes[0],):
        raise ValueError(
            f"values must have one entry per vertex, not the shape {values.shape}; choose a column"
        )
    ax, limit = _axes(ax), 1.3 * abs(values).max(initial=0) or 1
    vertices = _draw(ax, graphs, values, cmap="coolwarm", vmin=-limit, vmax=limit)
    ax.figure.colorbar(vertices, ax=ax, shrink=0.7, label="share")
    return ax


def filtration(graph: Any, kernel: FiltrationKernel, vertex: int = 0, n_iter: int = 1, ax: Any = None) -> Any:
    """Draw one graph's levels, and the histogram over them of one WL colour.

    The colour is the one that ``vertex`` has in the whole graph after ``n_iter`` rounds. A
    kernel that is not fitted learns from this graph. ``ax`` has an axes per level, and one more.
    """
    graphs = _single(graph)
    kernel = kernel if hasattr(kernel, "description_") else clone(kernel)._learn(graphs)
    first = kernel._call("levels", graphs)
    names = [f"{'≤' if kernel.ascending else '≥'} {a:g}" for a in kernel.thresholds_[:-1]] + ["all"]
    if len(names) > 12:
        raise ValueError(f"{len(names)} levels are too many to draw; lower n_steps")
    if ax is None:
        ax = plt.subplots(1, len(names) + 1, figsize=(2.8 * len(names) + 2.8, 2.8), layout="constrained")[1]
    elif np.size(ax) != len(names) + 1:
        raise ValueError(f"ax must hold {len(names) + 1} axes: one per level, and one for the histogram")
    colors = []
    for level in range(len(names)):
        edges = graphs._edges.select(first <= level, np.array([0, (first <= level).sum()]))
        colors.append(wl_colors(Graphs(graphs._nodes, edges, graphs._directed), n_iter)[0][-1])
    matches, (*panels, bars) = np.array(colors) == colors[-1][vertex], np.ravel(ax)
    for level, (panel, name) in enumerate(zip(panels, names, strict=True)):
        _draw(panel, graphs, np.where(matches[level], "tab:orange", "white"), first <= level)
        panel.set_title(f"weights {name}" if name != "all" else "all edges")
    bars.bar(range(len(names)), matches.sum(axis=1), tick_label=names, color="tab:orange")
    bars.set(title="count of the colour", xlabel="level")
    bars.locator_params(axis="y", integer=True)
    return ax


def _square(K: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    K = np.asarray(K, float)
    if K.ndim != 2 or K.shape[0] != K.shape[1] or len(K) < 2:
        raise ValueError(f"K must be a square kernel matrix of two or more graphs, not of shape {K.shape}")
    return K, np.zeros(len(K), int) if y is None else check_targets(y, len(K)).ravel()


def kernel_matrix(K: Any, y: Any = None, ax: Any = None) -> Any:
    """Draw a kernel matrix with its graphs ordered by class."""
    (K, targets), ax = _square(K, y), _axes(ax)
    order = np.argsort(targets, kind="stable")
    ax.figure.colorbar(ax.imshow(K[np.ix_(order, order)]), ax=ax, label="kernel")
    classes, sizes = np.unique(targets, return_counts=True)
    if y is not None and len(classes) <= 30:
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_ticks(sizes.cumsum() - sizes / 2 - 0.5, [_text(c) for c in classes])
        for bound in sizes.cumsum()[:-1] - 0.5:
            ax.axhline(bound, color="white", linewidth=0.6)
            ax.axvline(bound, color="white", linewidth=0.6)
        ax.set(xlabel="class", ylabel="class")
    return ax


def embedding(K: Any, y: Any = None, ax: Any = None) -> Any:
    """Draw the graphs as points along the first two principal components of a kernel matrix."""
    (K, targets), ax = _square(K, y), _axes(ax)
    centred = K - K.mean(axis=0) - K.mean(axis=1)[:, None] + K.mean()
    values, vectors = scipy.linalg.eigh(centred, subset_by_index=[len(K) - 2, len(K) - 1])
    second, first = (vectors * np.sqrt(values.clip(0))).T
    classes = np.unique(targets)
    if len(classes) > 10 and targets.dtype.kind in "iuf":
        ax.figure.colorbar(ax.scatter(first, second, c=targets, s=14), ax=ax, label="target")
    else:
        groups = [ax.scatter(first[targets == c], second[targets == c], s=14, alpha=0.7) for c in classes]
        if y is not None:
            ax.legend(groups, [_text(c) for c in classes], title="class", fontsize="small")
    ax.set(xlabel="first component", ylabel="second component")
    return ax


def accuracy_vs_time(
    results: Mapping[Any, Evaluation], seconds: Mapping[Any, float] | None = None, ax: Any = None
) -> Any:
    """Draw named results of ``evaluate`` against the time they took, or against ``seconds`` by name."""
    ax, points = _axes(ax), []
    for name, result in results.items():
        time, scale = (
            result.seconds if seconds is None else seconds[name],
            100 if result.measure == ACCURACY else 1,
        )
        points.append(ax.errorbar(time, scale * result.mean, scale * result.std, fmt="o", capsize=3))
        ax.set_ylabel("accuracy, %" if scale == 100 else _text(result.measure))
    ax.set(xscale="log", xlabel="seconds")
    ax.legend(points, [_text(name) for name in results], fontsize="small")
    return ax


def history(network: Any, ax: Any = None) -> Any:
    """Draw a fitted network's losses by epoch, and mark the epoch that was kept."""
    check_is_fitted(network)
    ax = _axes(ax)
    for key, name in (("loss", "training"), ("validation_loss", "validation")):
        if np.isfinite(losses := network.history_[key]).any():
            ax.plot(np.arange(1, len(losses) + 1), losses, label=name)
    ax.axvline(network.best_epoch_ + 1, color="0.5", linestyle=":", label="kept")
    ax.set(xlabel="epoch", ylabel="loss")
    ax.legend()
    return ax
