"""Matrices that other programs computed on real data."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lemango as lm

HIGHER = {
    "2wl": (2, "global"),
    "delta2wl": (2, "delta"),
    "delta2lwl": (2, "local"),
    "delta3lwl": (3, "local"),
}
OTHER_CONVENTIONS = r"input_|authors_|graphhopper_(linear|graph_index)|.*_thresholds"


def kernel_for(key, reference):
    plain = {"edge_labels": False}
    if match := re.fullmatch(r"filtration_(\w+)_h(\d)_gamma(\d)", key):
        base, thresholds = (
            lm.WeisfeilerLeman(int(match[2]), **plain),
            reference[f"filtration_{match[1]}_thresholds"],
        )
        return lm.FiltrationKernel(base, match[1], thresholds=thresholds, gamma=int(match[3]))
    if match := re.fullmatch(r"(\w+)_h(\d)", key):
        if match[1] in HIGHER:
            return lm.HigherOrderWL(*HIGHER[match[1]], int(match[2]), **plain)
        wl = lm.WeisfeilerLeman(int(match[2]), **plain)
        return {"wl": wl, "wloa": lm.OptimalAssignment(wl)}[match[1]]
    return {
        "vertex_histogram": lm.VertexHistogram(),
        "edge_histogram": lm.EdgeHistogram(node_labels=False),
        "shortest_path": lm.ShortestPath(),
        "graphlet3": lm.Graphlet(**plain),
        "graphlet3_edge_labels": lm.Graphlet(),
        "graphlet3_unlabelled": lm.Graphlet(node_labels=False, **plain),
        "graphhopper_gaussian": lm.GraphHopper(0.001, standardize=False, node_labels=False),
    }[key]


@pytest.mark.parametrize("name", ["MUTAG", "ENZYMES", "IMDB-BINARY"])
def test_reference_matrices(name, shared, tu):
    reference = np.load(shared / "reference" / f"{name}.npz")
    keys = [key for key in reference if not re.match(OTHER_CONVENTIONS, key)]
    assert len(keys) > 20
    for key in keys:
        X = tu(name)[0][reference["graphhopper_graph_index"] if key.startswith("graphhopper") else slice(60)]
        kernel = kernel_for(key, reference).set_params(normalize=False)
        for got in (kernel.fit_transform(X), kernel.transform(X)):
            if key.startswith(("filtration", "graphhopper")):
                assert_allclose(got, reference[key], rtol=1e-6 if key[0] == "f" else 1e-12, err_msg=key)
            else:
                assert_array_equal(got, reference[key], err_msg=key)


def test_every_dataset_has_the_counts_of_its_readme(shared):
    rows = re.findall(
        r"^\| `(\S+\.(?:zip|g6))` \|(.*)", (shared / "data" / "README.md").read_text("utf-8"), re.M
    )
    assert len(rows) == len([*shared.glob("data/*/*.zip"), *shared.glob("data/*/*.g6")])
    for file, rest in rows:
        cells = [cell.strip() for cell in rest.split("|")][1:]
        if file.endswith(".g6"):
            X = lm.load_graph6(shared / "data" / file)
        else:
            X, y = lm.load_tu(shared / "data" / file)
            assert cells.pop(1) == (f"{y.shape[1]} targets" if y.ndim == 2 else str(len(set(y)))), file
            for items, labels, attributes in zip(
                (X._nodes, X._edges), cells[3].split(" / "), cells[4].split(" / "), strict=True
            ):
                assert str(len(items.values) or "–") == labels.split()[0], file
                assert (
                    str(items.columns["attributes"].shape[1] if "attributes" in items.columns else "–")
                    == attributes
                )
        assert len(X) == int(cells[0]), file
        assert_allclose(
            [X.n_nodes.mean(), X.n_edges.mean()], np.array(cells[1:3], float), atol=0.0051, err_msg=file
        )


def confused_pairs(hashes):
    sizes = np.unique(hashes, return_counts=True)[1]
    return (sizes * (sizes - 1) // 2).sum()


@pytest.mark.parametrize(
    ("file", "k", "variant", "want"),
    [
        ("graph8c", 1, "local", 312),
        ("graph8c", 2, "global", 312),
        ("graph8c", 2, "local", 0),
        ("sr251256", 3, "global", 105),
        ("sr251256", 3, "local", 0),
        ("brec", 1, "local", 0),
        ("brec", 2, "global", 0),
        ("brec", 2, "local", 267),
        pytest.param("brec", 3, "global", 270, marks=pytest.mark.slow),
        pytest.param("brec", 3, "local", 378, marks=pytest.mark.slow),
    ],
)
def test_expressiveness(file, k, variant, want, shared):
    hashes = lm.wl_hash(lm.load_graph6(shared / "data" / "expressivity" / f"{file}.g6"), k, variant)
    assert ((hashes[::2] != hashes[1::2]).sum() if file == "brec" else confused_pairs(hashes)) == want


def test_connected_graphs_order_the_variants(shared):
    X = lm.load_graph6(shared / "data" / "expressivity" / "graph8c.g6")
    plus, delta, everywhere = (lm.wl_hash(X, 2, variant) for variant in ("local+", "delta", "global"))
    assert len(set(zip(plus, delta, strict=True))) == len(set(plus))
    assert len(set(zip(delta, everywhere, strict=True))) == len(set(delta))
