"""The k-GNN in PyTorch, written from the equations, for tests and benchmarks."""

import torch
from torch.nn.functional import elu


def neighbor_sum(x, edges, size, mean):
    """Gather and scatter, as PyG does, or a product if ``edges`` is a pair of sparse matrices."""
    if isinstance(edges, tuple):
        return SparseProduct.apply(x, *edges)
    total = x.new_zeros(size, x.shape[1]).index_add_(0, edges[1], x.index_select(0, edges[0]))
    return total / torch.bincount(edges[1], minlength=size).clamp(min=1)[:, None] if mean else total


class SparseProduct(torch.autograd.Function):
    """A CSR product whose transpose is built beforehand, which is PyTorch at its fastest."""

    @staticmethod
    def forward(context, x, matrix, transposed):
        context.transposed = transposed
        return matrix @ x

    @staticmethod
    def backward(context, slope):
        return context.transposed @ slope, None, None


def by_name(flat, tensors):
    """Return views of a flat vector of weights, given its layout."""
    return {
        t["name"]: flat[t["offset"] :][: t["rows"] * t["cols"]].view(t["rows"], t["cols"]) for t in tensors
    }


def forward(w, levels, config, n_graphs, training=False):
    """Return the outputs for a batch.

    Each level has its ``types``, each set's ``graph``, ``local`` neighbours and optionally
    ``global`` ones, ``below`` (pairs of lower set and set), and for vertices ``attributes``,
    ``arc_types`` and ``arc_attributes``. Pairs may have the radial ``bases`` of their distance.
    """
    features, pooled = {}, []
    for place, (k, level) in enumerate(levels.items()):
        size, mean = len(level["types"]), k > 1 and config["aggregation"] == "mean"
        x = level.get("attributes")
        if "below" in level:
            x = neighbor_sum(
                features[1 if config["hierarchy"] == "vertices" else k - 1], level["below"], size, mean
            )
        for j in range(config["n_layers"] if k == 1 else config["n_set_layers"]):
            name = f"order{k}.layer{j}"

            def times(matrix, x=x, name=name, first=j == 0, level=level):
                if not first:
                    return x @ w[f"{name}.{matrix}"]
                rows = w[f"{name}.{matrix}.table"].index_select(0, level["types"])
                if "bases" in level:
                    rows = rows.addmm(level["bases"], w[f"{name}.{matrix}.radial"])
                return rows if x is None else rows.addmm(x, w[f"{name}.{matrix}"])

            total = times("self") + w[f"{name}.bias"]
            if f"{name}.message" in w:
                source, target = level["local"]
                edge = (
                    w[f"{name}.message.table"][level["arc_types"]]
                    + level["arc_attributes"] @ w[f"{name}.message"]
                )
                messages = (
                    elu(times("local")[source] + edge + w[f"{name}.message.bias"]) @ w[f"{name}.message.out"]
                )
                total = total.index_add(0, target, messages)
            else:
                total = total + neighbor_sum(times("local"), level["local"], size, mean)
            if "global" in level:
                total = total + neighbor_sum(times("global"), level["global"], size, mean)
            x = elu(total)
        features[k] = x
        total = x.new_zeros(n_graphs, x.shape[1]).index_add_(0, level["graph"], x)
        sets = torch.bincount(level["graph"], minlength=n_graphs).clamp(min=1)[:, None]
        pooled.append(
            total / {"mean": sets, "sum": 1, "scaled": max(1, config["mean_sets"][place])}[config["pooling"]]
        )
    x = elu(torch.cat(pooled, 1) @ w["head0"] + w["head0.bias"])
    x = elu(torch.dropout(x, config["dropout"], training) @ w["head1"] + w["head1.bias"])
    return x @ w["head2"] + w["head2.bias"]
