"""The definitions, written as plainly as possible. Colours are numbers in one dictionary."""

import itertools
import math
from collections import Counter

import networkx as nx
import numpy as np

_numbers = {}


def name(*content):
    return _numbers.setdefault(content, len(_numbers))


def bag(items):
    return frozenset(Counter(items).items())


def derive(graph, node_labels=True, edge_labels=True):
    """The simple graph that algorithms see, with an arc in each direction."""
    given = nx.MultiDiGraph()
    given.add_nodes_from(graph)
    for u, v, data in graph.edges(data=True):
        for ends in {(u, v)} if graph.is_directed() else {(u, v), (v, u)}:
            given.add_edge(*ends, label=data.get("label") if edge_labels else None, weight=data.get("weight"))

    def between(u, v):
        return list((given.get_edge_data(u, v) or {}).values())

    simple = nx.DiGraph()
    simple.add_nodes_from(graph)
    for u, v in itertools.permutations(graph, 2):
        if between(u, v) or between(v, u):
            label = name(*(bag(e["label"] for e in between(*ends)) for ends in ((u, v), (v, u))))
            weights = [e["weight"] for e in between(u, v) if e["weight"] is not None]
            simple.add_edge(u, v, label=label, follows=bool(between(u, v)), weight=min(weights, default=None))
            simple[u][v]["along"] = bag(e["label"] for e in between(u, v))
    for v, data in graph.nodes(data=True):
        own = simple.out_degree(v) if node_labels == "degree" else data.get("label") if node_labels else None
        simple.nodes[v].update(
            label=name(own, bag(e["label"] for e in between(v, v))), x=data.get("attributes")
        )
    return simple


def arcs(g):
    return nx.subgraph_view(g, filter_edge=lambda u, v: g[u][v]["follows"])


def relation(g, u, v):
    return "equal" if u == v else g[u][v]["label"] if g.has_edge(u, v) else "apart"


def ordered_type(g, vertices):
    labels = tuple(g.nodes[v]["label"] for v in vertices)
    return name("type", labels, tuple(relation(g, u, v) for u in vertices for v in vertices))


def iso_type(g, vertices, root=()):
    return min(ordered_type(g, (*root, *order)) for order in itertools.permutations(vertices))


def wl_rounds(g, n_iter):
    rounds = [{v: name("start", g.nodes[v]["label"]) for v in g}]
    for _ in range(n_iter):
        c = rounds[-1]
        rounds.append({v: name(c[v], bag((g[v][w]["label"], c[w]) for w in g[v])) for v in g})
    return rounds


def count(rounds):
    return Counter(color for colors in rounds for color in colors.values())


def weisfeiler_lehman(g, n_iter):
    return count(wl_rounds(g, n_iter))


def higher_order(g, k, variant, n_iter):
    def multiset(c, t, j):
        line = {w: c[(*t[:j], w, *t[j + 1 :])] for w in g}
        edge = {w: g[t[j]][w]["label"] for w in g[t[j]]}
        if variant == "global":
            return bag(line.values())
        if variant == "delta":
            return bag((line[w], edge.get(w)) for w in g)
        return bag(
            (line[w], edge[w], variant == "local+" and list(line.values()).count(line[w])) for w in edge
        )

    rounds = [{t: ordered_type(g, t) for t in itertools.product(g, repeat=k)}]
    for _ in range(n_iter):
        c = rounds[-1]
        rounds.append({t: name(c[t], tuple(multiset(c, t, j) for j in range(k))) for t in c})
    return count(rounds)


def set_wl(g, k, n_iter, local):
    def neighbors(c, s, adjacent):
        return bag(c[s - {v} | {w}] for v in s for w in set(g) - s if g.has_edge(v, w) == adjacent)

    rounds = [{frozenset(s): iso_type(g, s) for s in itertools.combinations(g, k)}]
    for _ in range(n_iter):
        c = rounds[-1]
        rounds.append({s: name(c[s], neighbors(c, s, True), local or neighbors(c, s, False)) for s in c})
    return count(rounds)


def edge_histogram(g, n_iter):
    return Counter((c[u], g[u][v]["label"], c[v]) for c in wl_rounds(g, n_iter) for u, v in g.edges)


def shortest_path(g, n_iter=0, weighted=False, unreachable=False):
    d = dict(nx.all_pairs_dijkstra_path_length(arcs(g), weight="weight" if weighted else lambda *_: 1))
    pairs = [(u, v) for u, v in itertools.permutations(g, 2) if unreachable or v in d[u]]
    return Counter(
        (c[u], c[v], f"{d[u].get(v, math.inf):.9g}") for c in wl_rounds(g, n_iter) for u, v in pairs
    )


def graphlet(g, size):
    sets = itertools.combinations(g, size)
    return Counter(iso_type(g, s) for s in sets if nx.is_weakly_connected(g.subgraph(s)))


def k_disc(g, radius):
    discs = {v: set(nx.single_source_shortest_path_length(arcs(g), v, radius)) for v in g}
    return {typ: n / len(g) for typ, n in Counter(iso_type(g, discs[v] - {v}, [v]) for v in g).items()}


def random_walk(g, walk_length):
    walks, counts = [(v, (g.nodes[v]["label"],)) for v in g], Counter()
    for _ in range(walk_length + 1):
        counts.update(labels for _, labels in walks)
        walks = [(w, (*s, g[v][w]["along"], g.nodes[w]["label"])) for v, s in walks for w in arcs(g)[v]]
    return counts


def propagation(g, n_iter):
    """With bins so narrow that only equal distributions share one."""
    p, counts = {v: Counter({g.nodes[v]["label"]: 1.0}) for v in g}, Counter()
    for step in range(n_iter + 1):
        counts.update((step, frozenset((label, round(x, 9)) for label, x in p[v].items())) for v in g)
        after = {v: list(arcs(g)[v]) or [v] for v in g}
        p = {
            v: sum((Counter({a: x / len(after[v]) for a, x in p[w].items()}) for w in after[v]), Counter())
            for v in g
        }
    return counts


def gram(features, join=lambda a, b: a * b):
    return np.array(
        [[sum(join(a[f], b[f]) for f in a.keys() & b.keys()) for b in features] for a in features], float
    )


def geometric_walk(g, h, decay):
    pairs = [(u, v) for u in g for v in h if g.nodes[u]["label"] == h.nodes[v]["label"]]
    joined = [
        [g.has_edge(u, x) and relation(g, u, x) == relation(h, v, y) for x, y in pairs] for u, v in pairs
    ]
    return np.linalg.inv(np.eye(len(pairs)) - decay * np.array(joined)).sum() if pairs else 0.0


def vertex_kernel(g, v, h, w, gamma):
    a, b = g.nodes[v], h.nodes[w]
    return (a["label"] == b["label"]) * (math.exp(-gamma * math.dist(a["x"], b["x"]) ** 2) if a["x"] else 1)


def graph_hopper(g, h, gamma):
    def paths(g):
        return [
            p
            for u in g
            for v in nx.descendants(arcs(g), u) | {u}
            for p in nx.all_shortest_paths(arcs(g), u, v)
        ]

    pairs = [(p, q) for p, q in itertools.product(paths(g), paths(h)) if len(p) == len(q)]
    return sum(vertex_kernel(g, v, h, w, gamma) for p, q in pairs for v, w in zip(p, q, strict=True))


def graph_invariant(g, h, n_iter, gamma):
    rounds = list(zip(wl_rounds(g, n_iter), wl_rounds(h, n_iter), strict=True))
    return sum((a[v] == b[w]) * vertex_kernel(g, v, h, w, gamma) for a, b in rounds for v in g for w in h)


def edge_weight(graph, kind, walk_length):
    """A function of an edge's ends and data."""
    g = derive(graph)
    if kind == "edge":
        return lambda u, v, data: data["weight"]
    if kind == "walks":
        order = list(g)
        step = nx.to_numpy_array(arcs(g), order, weight=None)
        walks = sum(np.linalg.matrix_power(step, length) for length in range(1, walk_length + 1))
        return lambda u, v, data: walks[order.index(u), order.index(v)]
    score = {"degree": lambda g: g.degree, "core": nx.core_number, "triangles": nx.triangles}[kind](
        nx.Graph(g)
    )
    return lambda u, v, data: max(score[u], score[v])


def filtration(graphs, base, kind, thresholds, gamma, ascending, walk_length=3):
    def histograms(graph):
        weight, levels = edge_weight(graph, kind, walk_length), []
        for a in thresholds[:-1]:
            level = nx.create_empty_copy(graph)
            for u, v, data in graph.edges(data=True):
                if u == v or (weight(u, v, data) <= a if ascending else weight(u, v, data) >= a):
                    level.add_edge(u, v, **data)
            levels.append(base(derive(level)))
        levels.append(base(derive(graph)))
        return {f: np.array([level.get(f, 0) for level in levels]) for f in set().union(*levels)}

    def join(a, b):
        moved = abs(np.cumsum(a / a.sum() - b / b.sum()))[:-1] @ abs(np.diff(thresholds))
        return a.sum() * b.sum() * math.exp(-gamma * moved / (np.ptp(thresholds) or 1))

    return gram([histograms(graph) for graph in graphs], join)


def disc_pairs(g, radius, distance):
    """NSPDK's counts, under keys that start with their block."""
    d = dict(nx.all_pairs_shortest_path_length(arcs(g)))
    counts = Counter()
    for r in range(radius + 1):
        types = {v: iso_type(g, [w for w in d[v] if 0 < d[v][w] <= r], [v]) for v in g}
        counts.update(((r, d[u][v]), types[u], types[v]) for u in g for v in d[u] if d[u][v] <= distance)
    return counts


def nspdk(g, radius, distance):
    counts, squares = disc_pairs(g, radius, distance), Counter()
    for (block, _, _), n in counts.items():
        squares[block] += n * n
    return {key: n / math.sqrt(squares[key[0]]) for key, n in counts.items()}


def wasserstein_wl(g, h, n_iter, gamma):
    def frequencies(g):
        return Counter({color: n / len(g) for color, n in weisfeiler_lehman(g, n_iter).items()})

    p, q = frequencies(g), frequencies(h)
    return math.exp(-gamma * sum(abs(p[color] - q[color]) for color in p | q) / 2 / (n_iter + 1))


def core_framework(graphs, base):
    """``base`` takes two networkx graphs."""

    def cores(graph):
        numbers = nx.core_number(nx.Graph(derive(graph)))
        top = max(numbers.values(), default=-1)
        return [graph.subgraph(v for v in graph if numbers[v] >= k).copy() for k in range(top + 1)]

    every = list(map(cores, graphs))
    return np.array([[sum(map(base, a, b)) for b in every] for a in every], float)


def odd_sth(g, depth, decay):
    def tree(u, d):
        children = [(g[u][w]["along"], *tree(w, d)) for w in arcs(g)[u] if d.get(w) == d[u] + 1]
        return name(g.nodes[u]["label"], bag(children)), 1 + sum(size for _, _, size in children)

    dags = [nx.single_source_shortest_path_length(arcs(g), root, depth) for root in g]
    counts = Counter(tree(u, d) for d in dags for u in d)
    return {key: n * decay ** (key[1] / 2) for key, n in counts.items()}


def pyramid_match(graphs, n_levels, n_dimensions):
    def histograms(g):
        if not g:
            return [Counter()] * (n_levels + 1)
        values, vectors = np.linalg.eigh(nx.to_numpy_array(g, weight=None))
        leading = np.sort(abs(values))[::-1][:n_dimensions]
        points = [np.sqrt((vectors[:, np.isclose(abs(values), x)] ** 2).mean(axis=1)) for x in leading]
        return [
            Counter(
                (g.nodes[v]["label"], d, min(int((x + 1e-7) * 2**level), 2**level - 1))
                for d, coordinate in enumerate(points)
                for v, x in zip(g, coordinate, strict=True)
            )
            for level in range(n_levels + 1)
        ]

    found = [gram(level, min) for level in zip(*(histograms(derive(graph)) for graph in graphs), strict=True)]
    return found[-1] + sum((found[i] - found[i + 1]) / 2 ** (n_levels - i) for i in range(n_levels))


def subgraph_matching(first, second, weights, gamma, edge_gamma):
    """It takes networkx graphs."""
    g, h = derive(first), derive(second)

    def mean(graph, u, v):
        data = graph.get_edge_data(u, v)
        if data is None:
            return 0
        return np.mean(
            [e.get("attributes", 0) for e in (data.values() if graph.is_multigraph() else [data])], axis=0
        )

    def value(a, b):
        pairs = list(zip(a, b, strict=True))
        arcs = itertools.permutations(pairs, 2)
        squares = sum(np.sum((mean(first, u, v) - mean(second, x, y)) ** 2) for (u, x), (v, y) in arcs)
        return math.prod(vertex_kernel(g, v, h, w, gamma) for v, w in pairs) * math.exp(
            -edge_gamma * squares / 2
        )

    total = 0
    for size, weight in enumerate(weights, 1):
        others = [(b, ordered_type(h, b)) for b in itertools.permutations(h, size)]
        for a in itertools.combinations(g, size):
            if nx.is_weakly_connected(g.subgraph(a)):
                own = ordered_type(g, a)
                total += weight * sum(value(a, b) for b, other in others if other == own)
    return total


def multiscale_laplacian(graphs, n_levels, eta, gamma):
    """Without approximation: each level's kernel among all vertices is factored whole."""
    whole = nx.disjoint_union_all(list(map(derive, graphs)))

    def lift(K, subgraphs):
        values, vectors = np.linalg.eigh(K)
        U = vectors * np.sqrt(values.clip(0))
        covariances = []
        for vertices in subgraphs:
            A = nx.to_numpy_array(whole, vertices, weight=None)
            inverse = np.linalg.inv(np.diag(A.sum(axis=1) + eta) - A)
            covariances.append(U[vertices].T @ inverse @ U[vertices] + gamma * np.eye(len(U)))
        inv, det = np.linalg.inv, np.linalg.det
        return np.array(
            [
                [det(inv(inv(S) / 2 + inv(T) / 2)) ** 0.5 / (det(S) * det(T)) ** 0.25 for T in covariances]
                for S in covariances
            ]
        )

    labels, x = (np.array([value for _, value in whole.nodes(data=key)]) for key in ("label", "x"))
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    K = (labels[:, None] == labels) + x @ x.T
    for radius in range(1, n_levels + 1):
        K = lift(K, [list(nx.single_source_shortest_path_length(arcs(whole), v, radius)) for v in whole])
    ends = np.cumsum([0, *map(len, graphs)])
    return lift(K, [list(range(*bounds)) for bounds in itertools.pairwise(ends)])
