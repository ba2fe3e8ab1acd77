"""Pictures of single graphs. Molecules are drawn as structures."""

from __future__ import annotations

import io
import itertools
import math
from typing import Any

import numpy as np
from sklearn.base import clone

from lemango.core.params import extra
from lemango.data import depiction
from lemango.data.adapters.kinds import kind_of
from lemango.data.convert import as_graphs
from lemango.data.graphs import Graphs
from lemango.features.colors import wl_colors
from lemango.kernels import FiltrationKernel
from lemango.plot.axes import as_text, axes_of, plt

nx = extra("networkx", "plot")

_PRESENT = 0.7, 0.85, 1.0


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


def _draw_network(ax: Any, graph: Any, colors: Any, faint: Any = ()) -> None:
    """Draw a networkx graph as circles and lines, of which those between the ``faint`` pairs are pale."""
    places, size = _layout(graph), min(300, 9000 / max(1, len(graph)))
    plain = nx.DiGraph(graph) if graph.is_directed() else nx.Graph(graph)
    shades = ["0.9" if edge in faint else "0.3" for edge in plain.edges]
    nx.draw_networkx_edges(plain, places, edge_color=shades, width=1.5, node_size=size, ax=ax)
    points = np.array([places[v] for v in graph]).reshape(-1, 2)
    ax.scatter(*points.T, s=size, c=colors, edgecolors="0.3", zorder=2)
    for v, label in graph.nodes(data="label") if len(graph) <= 60 else ():
        if label is not None:
            ax.text(*places[v], as_text(str(label)[:12]), ha="center", va="center", fontsize=8, zorder=3)
    ax.set_aspect("equal", adjustable="datalim")
    ax.margins(0.12)
    ax.set_axis_off()


def _draw_structure(ax: Any, molecule: Any, atoms: depiction.Colors, bonds: depiction.Colors) -> None:
    """Draw a molecule in the middle of the axes, with room around a small one."""
    image = plt.imread(io.BytesIO(depiction.png(molecule, atoms, bonds)))
    height, width = image.shape[:2]
    ax.imshow(image, extent=(-width / 2, width / 2, -height / 2, height / 2), interpolation="antialiased")
    half_width, half_height = max(width, 480) / 2, max(height, 320) / 2
    ax.set(xlim=(-half_width, half_width), ylim=(-half_height, half_height))
    ax.set_axis_off()


def _molecule(graphs: Graphs, given: Any) -> Any:
    """Return the molecule of a graph: the user's own if that has the same atoms, as it knows its stereochemistry."""
    chem, flat = extra("rdkit.Chem", "chem"), graphs.to_rdkit()[0]
    own = chem.MolFromSmiles(given) if isinstance(given, str) else given
    return own if isinstance(own, chem.Mol) and own.GetNumAtoms() == flat.GetNumAtoms() else flat


def _draw(ax: Any, graphs: Graphs, given: Any, colors: np.ndarray, present: np.ndarray | None = None) -> None:
    """Draw one graph with a row of red, green and blue for each vertex, and set off the edges that are ``present``."""
    ends = [(u, v) for u, v in graphs.edges.tolist()]
    kept = set() if present is None else set(itertools.compress(ends, present))
    if depiction.can_draw_one(graphs._packed):
        molecule = _molecule(graphs, given)
        atoms = {v: tuple(color) for v, color in enumerate(colors.tolist()) if min(color) < 1}
        bonds = {molecule.GetBondBetweenAtoms(u, v).GetIdx(): _PRESENT for u, v in kept}
        _draw_structure(ax, molecule, atoms, bonds)
        return
    faint = set() if present is None else set(ends) - kept
    if not graphs._directed[0]:
        faint |= {(v, u) for u, v in faint} - kept
    _draw_network(ax, graphs.to_networkx()[0], colors, faint)


def draw_occurrence(ax: Any, picture: Any) -> None:
    """Draw a ``Picture`` from ``important_substructures``."""
    if depiction.can_draw_one(picture.graph._packed):
        molecule = picture.graph.to_rdkit()[0]
        _draw_structure(ax, molecule, *depiction.marks(molecule, picture.roots, picture.vertices))
        return
    part = picture.graph.to_networkx()[0].subgraph(picture.vertices)
    _draw_network(ax, part, [depiction.ROOT if v in picture.roots else depiction.AROUND for v in part])


def wl_round(graph: Any, n_iter: int = 1, ax: Any = None) -> Any:
    """Draw one graph, coloured by its WL colours after ``n_iter`` rounds. Beyond 20, shades repeat."""
    graphs, ax = _single(graph), axes_of(ax)
    distinct, classes = np.unique(wl_colors(graphs, n_iter)[0][-1], return_inverse=True)
    palette = np.array(plt.get_cmap("tab20").colors)[[*range(1, 20, 2), *range(0, 20, 2)]]
    _draw(ax, graphs, graph, palette[classes % 20])
    ax.set_title(f"round {n_iter}: {len(distinct)} colour{'s' * (len(distinct) != 1)}")
    return ax


def shares(graph: Any, values: Any, ax: Any = None) -> Any:
    """Draw one graph, coloured by its array from ``explain``: red raises the decision value, blue lowers it."""
    graphs, values = _single(graph), np.asarray(values, float)
    if values.shape != (graphs.n_nodes[0],) and kind_of(graph) in ("SMILES", "RDKit"):
        graphs = as_graphs([graph], {"molecules": {"hydrogens": True}})
    if values.shape != (graphs.n_nodes[0],):
        raise ValueError(
            f"values must have one entry per vertex, not the shape {values.shape}; choose a column, "
            "and read a molecule with hydrogens=True if the model does"
        )
    ax, limit = axes_of(ax, (7, 4)), 1.6 * abs(values).max(initial=0) or 1
    scale = plt.cm.ScalarMappable(plt.Normalize(-limit, limit), "bwr")
    scale.set_array(values)
    _draw(ax, graphs, graph, scale.to_rgba(values)[:, :3])
    ax.figure.colorbar(scale, ax=ax, shrink=0.7, label="share")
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
        _draw(panel, graphs, graph, np.where(matches[level, :, None], depiction.ROOT, 1.0), first <= level)
        panel.set_title(f"weights {name}" if name != "all" else "all edges")
    bars.bar(range(len(names)), matches.sum(axis=1), tick_label=names, color="tab:orange")
    bars.set(title="count of the colour", xlabel="level")
    bars.locator_params(axis="y", integer=True)
    return ax


def substructures(table: Any, ax: Any = None) -> Any:
    """Draw the rows of ``important_substructures``, each with its weight and number of graphs.

    ``ax`` has an axes per row. A feature's roots are dark, and the vertices around them pale.
    """
    if not 0 < len(table) <= 100:
        raise ValueError(f"the table must have 1 to 100 rows, not {len(table)}; take its head")
    if ax is None:
        columns = min(4, len(table))
        rows = math.ceil(len(table) / columns)
        figure = plt.figure(figsize=(2.8 * columns, 2.2 * rows), layout="constrained")
        ax = np.array([figure.add_subplot(rows, columns, i + 1) for i in range(len(table))])
    elif np.size(ax) != len(table):
        raise ValueError(f"ax must hold {len(table)} axes, one per row")
    for panel, row in zip(np.ravel(ax), table.itertuples(), strict=True):
        draw_occurrence(panel, row.picture)
        output = f" on output {row.output}" if "output" in table else ""
        panel.set_title(f"{row.weight:+.3g}{output}, in {row.n_graphs}", fontsize="medium")
    return ax
