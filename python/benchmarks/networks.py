"""Times an epoch of the 1-2-3-GNN beside the same network in PyTorch, with the sets built beforehand."""

from __future__ import annotations

import sys
import time
import warnings
from typing import Any

import numpy as np
import torch
from measure import dataset, heading, row
from torch_geometric.data import Batch
from torch_network import forward

import lemango as lm
from lemango.core import native

ORDERS = (1, 2, 3)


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


def torch_epoch(
    model: lm.KGNNClassifier, X: lm.Graphs, y: np.ndarray, data: list[Any], sparse: bool
) -> float:
    """Return the seconds that PyTorch's steps take for one epoch, from the model's weights."""
    network, description = model.network_, model.network_
    request = {"graphs": X[:1]._request(), "network": network, "classes": np.zeros(1, np.int32)}
    weights = {
        t["name"]: torch.tensor(network["weights"][t["offset"] :][: t["rows"] * t["cols"]]).view(
            t["rows"], t["cols"]
        )
        for t in native.call("gnn_gradient", **request)["tensors"]
    }
    optimizer = torch.optim.Adam([w.requires_grad_() for w in weights.values()], fused=True)
    rows, total = {1: len(network["types"][0]) + 1}, 0.0
    for indices in np.array_split(np.random.default_rng(0).permutation(len(X)), range(32, len(X), 32)):
        levels, classes = (
            levels_of(Batch.from_data_list([data[i] for i in indices]), rows, sparse),
            torch.tensor(y[indices]),
        )
        began = time.perf_counter()
        optimizer.zero_grad()
        outputs = forward(weights, levels, description | description["config"], len(indices), training=True)
        torch.nn.functional.cross_entropy(outputs, classes).backward()
        optimizer.step()
        total += time.perf_counter() - began
    return total


def our_epoch(X: lm.Graphs, y: np.ndarray, n_jobs: int) -> tuple[lm.KGNNClassifier, float, float]:
    """Return a model, its fastest of three epochs, and the time outside them, which builds the sets."""
    began = time.perf_counter()
    model = lm.KGNNClassifier(
        ORDERS, 3, validation_fraction=0, random_state=0, n_jobs=n_jobs, progress=False
    ).fit(X, y)
    epochs = model.history_["seconds"]
    return model, epochs.min(), time.perf_counter() - began - epochs.sum()


def main(names: list[str]) -> None:
    """Print the table."""
    torch.set_num_threads(1)
    warnings.filterwarnings("ignore", "Sparse")
    columns = ("lemango, s", "Gather and scatter, s", "Speed-up", "Sparse products, s", "Speed-up")
    heading("An epoch on one thread", "Data", *columns, "Gain from two threads", "Building the sets, s")
    for name in names:
        X, y = dataset(name)
        y, data = np.unique(y, return_inverse=True)[1], X.to_pyg(ORDERS)
        (model, one, sets), two = our_epoch(X, y, 1), our_epoch(X, y, 2)[1]
        scatter, sparse = (torch_epoch(model, X, y, data, sparse) for sparse in (False, True))
        row(name, one, scatter, scatter / one, sparse, sparse / one, one / two, sets)


if __name__ == "__main__":
    main(sys.argv[1:] or ["NCI1", "PROTEINS", "IMDB-BINARY"])
