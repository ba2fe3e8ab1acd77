"""GIN, DGCNN, DCNN, PATCHY-SAN, MPNN and DTNN in PyTorch, written from their papers' equations.

Each takes the weights by name, a batch from ``batch_of``, and the network's description,
and returns the embeddings. They serve tests and benchmarks.
"""

from types import SimpleNamespace

import networkx as nx
import numpy as np
import torch
from torch.nn import functional as F

FIELD = 10


def radial(lengths, bases):
    steps = (lengths[:, None] - bases["first"]) / bases["step"] - torch.arange(bases["count"])
    return torch.exp(-(steps**2) / 2)


def standardized(rows, standard, dtype):
    mean, deviation = (np.asarray(standard[name]) for name in ("mean", "deviation"))
    if not len(mean):
        return torch.zeros(len(rows), 0, dtype=dtype)
    return torch.tensor((np.reshape(rows, (-1, len(mean))) - mean) / deviation, dtype=dtype)


def receptive_fields(graph, keys, width):
    """Return up to ``width`` lists of vertices. ``keys`` sorts the vertices as the labelling does."""

    def field(root):
        distance = nx.single_source_shortest_path_length(graph, root)
        return sorted(distance, key=lambda v: (distance[v], keys[v]))[:FIELD]

    return sorted(map(field, graph), key=lambda vertices: [keys[v] for v in vertices])[:width]


def batch_of(graphs, network, dtype):
    """Join networkx graphs, numbered from 0, whose vertices and edges have the ``"row"`` of their label.

    Vertices may have ``"attributes"`` and a ``"key"``, and edges a ``"weight"``.
    """
    union = nx.disjoint_union_all(graphs)
    sizes, nodes = torch.tensor([len(g) for g in graphs]), [data for _, data in union.nodes(data=True)]
    arcs = list(union.to_directed().edges(data=True))
    b = SimpleNamespace(n_graphs=len(graphs), sizes=sizes, graph=torch.repeat_interleave(sizes))
    b.source, b.target = torch.tensor([arc[:2] for arc in arcs]).T
    b.degree = torch.bincount(b.target, minlength=len(nodes))[:, None]
    b.rows = torch.tensor([node["row"] for node in nodes])
    b.x = standardized([node.get("attributes") for node in nodes], network["nodes"], dtype)
    if network["messages"]:
        b.arc_rows = torch.tensor([data["row"] for *_, data in arcs])
        b.e = standardized([data.get("weight") for *_, data in arcs], network["edges"], dtype)
        if network["arc_bases"]["count"]:
            b.e = torch.cat([b.e, radial(b.e[:, -1], network["arc_bases"])], 1)
    if network["config"]["architecture"] == "patchy-san":
        b.fields = torch.full((len(graphs), network["sequence"], FIELD), len(nodes))
        for i, (graph, first) in enumerate(zip(graphs, sizes.cumsum(0) - sizes, strict=True)):
            for j, field in enumerate(receptive_fields(graph, graph.nodes("key"), network["sequence"])):
                b.fields[i, j, : len(field)] = first + torch.tensor(field)
    return b


def vertex_input(w, name, b):
    rows = w[f"{name}.table"].index_select(0, b.rows)
    return rows.addmm(b.x, w[name]) if b.x.shape[1] else rows


def arc_input(w, name, b):
    if f"{name}.table" not in w:
        return w[f"{name}.bias"]
    return w[f"{name}.table"].index_select(0, b.arc_rows).addmm(b.e, w[name]) + w[f"{name}.bias"]


def dense(w, name, x):
    return torch.addmm(w[f"{name}.bias"], x, w[name])


def add_up(x, index, size):
    return x.new_zeros(size, x.shape[1]).index_add_(0, index, x)


def pool(h, b, network):
    return add_up(h, b.graph, b.n_graphs) / network["mean_sets"][0]


def windows(w, x, size):
    """Convolve graphs by places by channels, and return a row per graph."""
    filters = w["windows"].view(size, x.shape[2], -1).permute(2, 1, 0)
    return F.conv1d(x.transpose(1, 2), filters, w["windows.bias"][0]).relu().transpose(1, 2).flatten(1)


def gin(w, b, network):
    h = vertex_input(w, "input", b)
    pooled = [pool(h, b, network)]
    for k in range(network["config"]["n_layers"]):
        sent = h.index_select(0, b.source)
        if network["messages"]:
            sent = (sent + arc_input(w, f"layer{k}.edge", b)).relu()
        h = h.index_add(0, b.target, sent) / (1 + network["mean_neighbors"][0])
        h = dense(w, f"layer{k}.first", h) if k else h + w["layer0.first.bias"]
        h = dense(w, f"layer{k}.second", h.relu()).relu()
        pooled.append(pool(h, b, network))
    return torch.cat(pooled, 1)


def dgcnn(w, b, network):
    layers, k = range(network["config"]["n_layers"]), network["sequence"]
    z = []
    for t in layers:
        y = z[-1] @ w[f"layer{t}"] if t else vertex_input(w, "layer0", b)
        z.append(torch.tanh(y.index_add(0, b.target, y.index_select(0, b.source)) / (b.degree + 1)))
    z = torch.cat(z, 1)
    order = torch.argsort(3.0 * b.graph - z[:, -1].detach())  # by graph, and then downwards
    place = torch.arange(len(z)) - (b.sizes.cumsum(0) - b.sizes)[b.graph]
    kept = z.new_zeros(b.n_graphs * k, z.shape[1])
    kept = kept.index_add_(0, (b.graph * k + place)[place < k], z.index_select(0, order[place < k]))
    rows = torch.addmm(w["rows.bias"], kept, torch.cat([w[f"rows{t}"] for t in layers])).relu()
    return windows(w, F.max_pool1d(rows.view(b.n_graphs, k, -1).transpose(1, 2), 2).transpose(1, 2), 5)


def dcnn(w, b, network):
    weights = torch.cat([w["diffusion"], w["diffusion.table"]])
    if not hasattr(b, "diffused"):  # no weight comes before this, so it is found once
        x, hops = torch.cat([b.x, F.one_hot(b.rows, len(w["diffusion.table"]))], 1), []
        for _ in range(weights.shape[1]):
            hops.append(add_up(x, b.graph, b.n_graphs) / b.sizes.clamp(min=1)[:, None])
            x = add_up(x[b.source], b.target, len(x)) / b.degree.clamp(min=1)
        b.diffused = torch.stack(hops, 2)
    return torch.tanh(weights * b.diffused).flatten(1)


def patchy_san(w, b, network):
    x = F.pad(torch.cat([b.x, F.one_hot(b.rows, len(w["fields.table"]))], 1), (0, 0, 0, 1))
    filters = torch.cat([w["fields"], w["fields.table"]]).view(x.shape[1], FIELD, -1).transpose(0, 1)
    f = (x[b.fields].flatten(2) @ filters.flatten(0, 1) + w["fields.bias"]).relu()
    return windows(w, f * (b.fields[..., :1] < len(b.rows)), 10)


def gate(w, name, x, h):
    return dense(w, name, x).addmm(h, w[f"{name}.state"])


def mpnn(w, b, network):
    h = vertex_input(w, "input", b)
    width = h.shape[1]
    if network["messages"]:
        hidden = arc_input(w, "edge", b).relu()
        matrices = torch.addmm(w["message"].view(1, -1), hidden, w["message.edge"].view(hidden.shape[1], -1))
    for _ in range(network["config"]["n_layers"]):
        sent = h.index_select(0, b.source)
        if network["messages"]:
            m = add_up(torch.bmm(sent[:, None], matrices.view(-1, width, width))[:, 0], b.target, len(h))
        else:
            m = add_up(sent, b.target, len(h)) @ w["message"]
        update, reset = gate(w, "update", m, h).sigmoid(), gate(w, "reset", m, h).sigmoid()
        h = torch.lerp(h, gate(w, "candidate", m, reset * h).tanh(), update)
    f = dense(w, "output", h) + vertex_input(w, "output.input", b)
    q = r = c = f.new_zeros(b.n_graphs, width)
    for _ in range(3):
        write, forget, show = (
            gate(w, f"lstm.{name}", r, q).sigmoid() for name in ("input", "forget", "output")
        )
        c = forget * c + write * gate(w, "lstm.cell", r, q).tanh()
        q = show * c.tanh()
        scores = (f * q.index_select(0, b.graph)).sum(1, keepdim=True).exp()
        r = add_up(f * (scores / add_up(scores, b.graph, b.n_graphs)[b.graph]), b.graph, b.n_graphs)
    return torch.cat([q, r], 1)


def dtnn(w, b, network):
    c, of_arc = vertex_input(w, "input", b), arc_input(w, "df", b)
    for _ in range(network["config"]["n_layers"]):
        v = torch.tanh((dense(w, "cf", c).index_select(0, b.source) * of_arc) @ w["fc"])
        c = c.index_add(0, b.target, v)
    return pool(dense(w, "output", c).tanh(), b, network)


EMBEDDINGS = {"gin": gin, "dgcnn": dgcnn, "dcnn": dcnn, "patchy-san": patchy_san, "mpnn": mpnn, "dtnn": dtnn}


def outputs(w, b, network, training=False):
    config = network["config"]
    z = EMBEDDINGS[config["architecture"]](w, b, network)
    if "head1" in w:
        return dense(w, "head1", torch.dropout(dense(w, "head0", z).relu(), config["dropout"], training))
    return dense(w, "head0", torch.dropout(z, config["dropout"], training))
