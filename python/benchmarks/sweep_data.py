"""The sweep's jobs for ``Graphs``, other libraries' graphs and files. Nearly all should be linear."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import igraph
import networkx as nx
import numpy as np
import pandas as pd
from rdkit import Chem
from sweep_job import Job, call, same
from sweep_shapes import classes, with_numbers

import lemango as lm

#: The shapes that molecules can have.
MOLECULES = "path", "tiny"


def smiles(X: lm.Graphs) -> list[str]:
    """Return a chain of each graph's size, with a ring at one end."""
    return ["C1CC1" + "C" * (n - 3) for n in X.n_nodes]


def molecules(X: lm.Graphs) -> lm.Graphs:
    """Return those chains as graphs."""
    return lm.Graphs.from_smiles(smiles(X))


def _frames(X: lm.Graphs) -> tuple[Any, Any]:
    owners = np.repeat(np.arange(len(X)), X.n_nodes)
    source, target = X.edges.T
    edges = pd.DataFrame({"graph": owners[source], "source": source, "target": target})
    return edges, pd.DataFrame({"graph": owners, "vertex": np.arange(len(owners)), "label": X.labels})


def _matrices(X: lm.Graphs) -> list[Any]:
    return [nx.to_scipy_sparse_array(g) for g in X.to_networkx()]


def _grakel(X: lm.Graphs) -> list[Any]:
    return [[{v: list(g[v]) for v in g}, dict(g.nodes("label"))] for g in X.to_networkx()]


def collections() -> Iterator[Job]:
    """Yield what makes, reads and changes ``Graphs``."""
    G = lm.Graphs
    yield Job(
        "Graphs.from_edges",
        call(
            lambda edges, X, labels: G.from_edges(edges, X.n_nodes, labels=labels),
            lambda X: X.edges[::-1],
            same,
            lambda X: X.labels,
        ),
    )
    yield Job("Graphs.from_networkx", call(G.from_networkx, G.to_networkx))
    yield Job(
        "Graphs.from_igraph",
        call(G.from_igraph, lambda X: [igraph.Graph.from_networkx(g) for g in X.to_networkx()]),
    )
    yield Job("Graphs.from_adjacency", call(G.from_adjacency, _matrices))
    yield Job("Graphs.from_frames", call(lambda frames: G.from_frames(*frames), _frames))
    yield Job("GraKeL's graphs", call(lm.wl_colors, _grakel))
    yield Job("Graphs.to_networkx", call(G.to_networkx))
    yield Job("Graphs.concatenate", call(G.concatenate, list))
    yield Job("Graphs, one by one", call(list))
    yield Job("Graphs, reversed and added", call(lambda X: X[::-1] + X))
    yield Job("Graphs, as text and HTML", call(lambda X: (repr(X), X._repr_html_())))
    accessors = [
        "labels",
        "attributes",
        "edges",
        "edge_labels",
        "edge_attributes",
        "descriptors",
        "n_nodes",
        "n_edges",
        "shape",
    ]
    yield Job(
        "Graphs: " + " ".join(accessors),
        call(lambda X: [getattr(X[:], name) for name in accessors], with_numbers),
    )
    yield Job(
        "Graphs.with_labels", call(G.with_labels, same, lambda X: [f"v{v}" for v in np.asarray(X.labels)])
    )
    yield Job("Graphs.with_attributes", call(G.with_attributes, same, lambda X: with_numbers(X).attributes))
    yield Job("Graphs.with_descriptors", call(G.with_descriptors, same, classes))
    yield Job("Graphs.with_edge_lengths", call(G.with_edge_lengths, with_numbers))
    yield Job("Graphs.with_radius_edges", call(lambda X: X.with_radius_edges(1), with_numbers))
    yield Job("Graphs.from_smiles", call(G.from_smiles, smiles), shapes=MOLECULES)
    yield Job(
        "Graphs.from_rdkit",
        call(G.from_rdkit, lambda X: [Chem.MolFromSmiles(text) for text in smiles(X)]),
        shapes=MOLECULES,
    )
    yield Job("Graphs.to_rdkit", call(G.to_rdkit, molecules), shapes=MOLECULES)
    yield Job("scaffolds", call(lm.scaffolds, smiles), lambda s: [s.n**3], shapes=MOLECULES)
    with_pyg = None if find_spec("torch_geometric") else ()
    yield Job("Graphs.to_pyg", call(G.to_pyg), shapes=with_pyg)
    yield Job("Graphs.from_pyg", call(G.from_pyg, G.to_pyg), shapes=with_pyg)


def tu(X: lm.Graphs, path: str = "X") -> str:
    """Write a TU dataset, and return its path."""
    lm.save_tu(X, classes(X), path)
    return path


def saved(thing: Any, path: str = "X.lemango") -> str:
    """Save something, and return its path."""
    lm.save(thing, path)
    return path


def _text(path: str, lines: Callable[[list[Any]], Iterator[str]]) -> Callable[[lm.Graphs], str]:
    def write(X: lm.Graphs) -> str:
        Path(path).write_text("".join(f"{line}\n" for line in lines(X.to_networkx())))
        return path

    return write


def _sparse6(graphs: list[Any]) -> Iterator[str]:
    return (nx.to_sparse6_bytes(g, header=False).decode().strip() for g in graphs)


def _dgcnn(graphs: list[Any]) -> Iterator[str]:
    yield str(len(graphs))
    for i, g in enumerate(graphs):
        yield f"{len(g)} {i % 2}"
        yield from (" ".join(map(str, [label, len(g[v]), *g[v]])) for v, label in g.nodes("label"))


def _gspan(graphs: list[Any]) -> Iterator[str]:
    for i, g in enumerate(graphs):
        yield f"t # {i} {i % 2}"
        yield from (f"v {v} {label}" for v, label in g.nodes("label"))
        yield from (f"e {u} {v} {label}" for u, v, label in g.edges(data="label", default=0))


def _folder(suffix: str, write: Callable[[Any, str], object]) -> Callable[[lm.Graphs], str]:
    def folder(X: lm.Graphs) -> str:
        Path("graphs").mkdir()
        for i, g in enumerate(X.to_networkx()):
            write(g, f"graphs/{i}.{suffix}")
        return "graphs"

    return folder


def _write_gml(g: Any, path: str) -> None:
    nx.write_gml(nx.Graph(g.edges), path)


def _write_dot(g: Any, path: str) -> None:
    Path(path).write_text("graph {" + "".join(f"{u} -- {v};\n" for u, v in g.edges) + "}")


def _edge_table(X: lm.Graphs) -> str:
    for frame, path in zip(_frames(X), ["edges.csv", "vertices.csv"], strict=True):
        frame.to_csv(path, index=False)
    return "edges.csv"


def molecule_table(X: lm.Graphs, path: str = "X.csv") -> str:
    """Write a table of molecules with the target ``y``, and return its path."""
    frame = pd.DataFrame({"smiles": smiles(X), "y": classes(X)})
    writers = {".csv": frame.to_csv, ".xlsx": frame.to_excel, ".parquet": frame.to_parquet}
    writers[Path(path).suffix](path, index=False)
    return path


def _sdf(X: lm.Graphs) -> str:
    with Chem.SDWriter("X.sdf") as writer:
        for text in smiles(X):
            molecule = Chem.MolFromSmiles(text)
            molecule.AddConformer(Chem.Conformer(molecule.GetNumAtoms()))  # or the writer would draw it
            writer.write(molecule)
    return "X.sdf"


def files() -> Iterator[Job]:
    """Yield the readers and writers."""
    yield Job("save_tu", call(tu))
    yield Job(
        "save_tu, a zip with numbers",
        call(tu, lambda X: with_numbers(X).with_descriptors(None), lambda _: "X.zip"),
    )
    yield Job("load_tu", call(lm.load_tu, tu))
    yield Job("load_graph6", call(lm.load_graph6, _text("X.s6", _sparse6)))
    for name, write in {
        "a table of edges": _edge_table,
        "DGCNN's text": _text("X.txt", _dgcnn),
        "gSpan's text": _text("X.txt", _gspan),
        "GraphML": _folder("graphml", nx.write_graphml),
        "GEXF": _folder("gexf", nx.write_gexf),
        "GML": _folder("gml", _write_gml),
    }.items():
        yield Job(f"load_data, {name}", call(lm.load_data, write))
    yield Job(
        "load_data, DOT", call(lm.load_data, _folder("dot", _write_dot)), shapes=["star", "tiny"]
    )  # slow
    for name, write in {
        "CSV": molecule_table,
        "Excel": lambda X: molecule_table(X, "X.xlsx"),
        "Parquet": lambda X: molecule_table(X, "X.parquet"),
        "SDF": _sdf,
    }.items():
        yield Job(f"load_data, {name}", call(lm.load_data, write), shapes=MOLECULES)
    for name, make in {
        "Graphs": same,
        "FeatureMap": lambda X: lm.FeatureMap().fit(X),
        "NearestGraphs": lambda X: lm.NearestGraphs().fit(X),
    }.items():
        yield Job(f"save and load {name}", call(lambda thing: lm.load(saved(thing)), make))
    yield Job("pickle Graphs", call(lambda X: pickle.loads(pickle.dumps(X))))


JOBS = [*collections(), *files()]
