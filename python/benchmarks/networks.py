"""Times an epoch of each network beside the same network in PyTorch, whose batches are built beforehand.

The arguments, if any, choose among the names of the architectures and "k-gnn".
"""

from __future__ import annotations

import sys
import time
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import torch
from measure import dataset, heading, row
from torch_architectures import batch_of, outputs
from torch_geometric.data import Batch
from torch_network import by_name, forward

import lemango as lm
from lemango.core import native

ORDERS = (1, 2, 3)
BONDS, NEAR = "QM9, bonds", "QM9, within 4 Å"
DATA_OF = dict.fromkeys(["gin", "dgcnn", "dcnn", "patchy-san"], ("NCI1",)) | {
    "mpnn": (BONDS,),
    "dtnn": (BONDS, NEAR),
}
N_GRAPHS = 1280

Step = tuple[Callable[[dict[str, Any]], Any], np.ndarray]
"""What gives a batch's outputs from the weights, and the batch's classes."""


def operator(edges: Any, rows: int, columns: int, mean: bool) -> tuple[Any, Any]:
    """Return the sparse matrix that sums or averages along edges, and its transpose."""
    values = 1 / torch.bincount(edges[1], minlength=rows)[edges[1]] if mean else torch.ones(edges.shape[1])
    matrix = torch.sparse_coo_tensor(edges.flip(0), values, (rows, columns))
    return matrix.to_sparse_csr(), matrix.t().to_sparse_csr()


def levels_of(batch: Any, rows: dict[int, int], sparse: bool) -> dict[int, dict[str, Any]]:
    """Return a batch as ``forward`` reads it, given the number of rows in each order's tables."""
    n = batch.num_nodes
    labels = batch.node_labels[:, 0] if "node_labels" in batch else torch.zeros(n, dtype=torch.long)
    levels = {1: {"types": labels % rows[1], "graph": batch.batch, "local": batch.edge_index}}
    if batch.x is not None and batch.x.is_floating_point():
        levels[1]["attributes"] = ((batch.x - batch.x.mean(0)) / batch.x.std(0)).float()
    for k in ORDERS[1:]:
        members = batch[f"members_{k}"]
        below = torch.stack([members.ravel(), torch.arange(len(members)).repeat_interleave(k)])
        levels[k] = {
            "types": batch[f"type_{k}"] + 1,
            "graph": batch.batch[members[:, 0]],
            "local": batch[f"edge_index_{k}"],
        }
        levels[k]["below"] = operator(below, len(members), n, True) if sparse else below
    for k, level in levels.items() if sparse else ():
        level["local"] = operator(level["local"], len(level["types"]), len(level["types"]), k > 1)
    return levels


def batches(n: int) -> list[np.ndarray]:
    """Return random batches of 32."""
    return np.array_split(np.random.default_rng(0).permutation(n), range(32, n, 32))


def torch_epoch(network: dict[str, Any], X: lm.Graphs, steps: Iterable[Step]) -> float:
    """Return the processor seconds that PyTorch's steps take, from the network's weights."""
    request = {"graphs": X[:1]._request(), "network": network, "targets": {"classes": np.zeros(1, np.int32)}}
    views = by_name(torch.tensor(network["weights"]), native.call("gnn_gradient", **request)["tensors"])
    weights = {name: view.clone().requires_grad_() for name, view in views.items()}
    optimizer, total = torch.optim.Adam([w for w in weights.values() if w.numel()], fused=True), 0.0
    for outputs_of, classes in steps:
        began = time.process_time()
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(outputs_of(weights), torch.tensor(classes)).backward()
        optimizer.step()
        total += time.process_time() - began
    return total


def our_epoch(model: Any, X: lm.Graphs, y: np.ndarray) -> tuple[float, float]:
    """Fit on one thread, and return the processor seconds of an epoch, and of all else."""

    def fit(epochs: int) -> float:
        began = time.process_time()
        model.set_params(epochs=epochs, validation_fraction=0, random_state=0, n_jobs=1, progress=False).fit(
            X, y
        )
        return time.process_time() - began

    short, long = min(fit(1), fit(1)), fit(5)
    epoch = (long - short) / 4
    return epoch, short - epoch


def k_gnn() -> None:
    """Print the table for the 1-2-3-GNN."""
    columns = ("lemango, s", "Gather and scatter, s", "Speed-up", "Sparse products, s", "Speed-up")
    heading("An epoch of the 1-2-3-GNN", "Data", *columns, "Gain from two threads", "Building the sets, s")
    for name in ("NCI1", "PROTEINS", "IMDB-BINARY"):
        X, y = dataset(name)
        y, data, model = np.unique(y, return_inverse=True)[1], X.to_pyg(ORDERS), lm.KGNNClassifier(ORDERS)
        one, sets = our_epoch(model, X, y)
        network, wall = model.network_, model.history_["seconds"].min()
        gain = wall / model.set_params(n_jobs=2).fit(X, y).history_["seconds"].min()
        scatter, sparse = (torch_epoch(network, X, k_gnn_steps(network, data, y, s)) for s in (False, True))
        row(name, one, scatter, scatter / one, sparse, sparse / one, gain, sets)


def k_gnn_steps(network: dict[str, Any], data: list[Any], y: np.ndarray, sparse: bool) -> Iterable[Step]:
    """Yield the steps of an epoch."""
    rows, config = {1: len(network["types"][0]) + 1}, network | network["config"]
    for indices in batches(len(data)):
        levels = levels_of(Batch.from_data_list([data[i] for i in indices]), rows, sparse)
        yield partial(forward, levels=levels, config=config, n_graphs=len(indices), training=True), y[indices]


def as_networkx(X: lm.Graphs) -> list[Any]:
    """Return the graphs as ``batch_of`` reads them. Which label has which row does not affect the time."""
    graphs, vertex_rows, edge_rows = X.to_networkx(), dict[Any, int](), dict[Any, int]()
    for graph in graphs:
        for v, node in graph.nodes(data=True):
            node.update(row=vertex_rows.setdefault(node["label"], len(vertex_rows) + 1), key=-graph.degree(v))
        for *_, edge in graph.edges(data=True):
            edge.update(
                row=edge_rows.setdefault(edge.get("label"), len(edge_rows) + 1), weight=edge.get("attributes")
            )
    return graphs


def sample(data: str) -> lm.Graphs:
    """Return the graphs that an architecture is timed on."""
    if data not in (BONDS, NEAR):
        return dataset(data)[0][:N_GRAPHS]
    molecules = dataset("QM9_5k")[0][:N_GRAPHS]
    return molecules.with_edge_lengths() if data == BONDS else molecules.with_radius_edges(4)


def architectures(names: list[str]) -> None:
    """Print the table for the other networks."""
    heading(f"An epoch on {N_GRAPHS} graphs", "Architecture", "Data", "lemango, s", "PyTorch, s", "Speed-up")
    for name, data in [(each, data) for each in names for data in DATA_OF[each]]:
        X, y, model = sample(data), np.arange(N_GRAPHS) % 2, lm.GNNClassifier(name)
        ours, graphs, steps = our_epoch(model, X, y)[0], as_networkx(X), list[Step]()
        for indices in batches(len(X)):
            batch = batch_of([graphs[i] for i in indices], model.network_, torch.float)
            steps.append((partial(outputs, b=batch, network=model.network_, training=True), y[indices]))
        theirs = min(torch_epoch(model.network_, X, steps) for _ in range(2))
        row(name, data, ours, theirs, theirs / ours)


def main(names: list[str]) -> None:
    """Print the tables."""
    torch.set_num_threads(1)
    warnings.filterwarnings("ignore", "Sparse")
    architectures([name for name in names if name != "k-gnn"])
    if "k-gnn" in names:
        k_gnn()


if __name__ == "__main__":
    main(sys.argv[1:] or [*DATA_OF, "k-gnn"])
