"""TU and graph6 files as they really are, and downloads."""

import gzip
import http.server
import re
import shutil
import threading
import zipfile

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import lemango as lm

CLEAN = {
    "A": "1, 2\n2, 1\n2, 3\n3, 2\n5, 5\n",
    "graph_indicator": "1\n1\n1\n1\n3\n",
    "graph_labels": "1\n-1\n1\n",
    "node_labels": "0, 1\n1, 0\n0, 1\n2, 2\n0, 1\n",
    "node_attributes": "0.5, 1\n1e-3, 2\n-1, 3\n2, 4\n3, 5\n",
    "edge_labels": "7\n7\n8\n8\n9\n",
}


def write(folder, files=CLEAN, encode=str.encode):
    folder.mkdir(exist_ok=True)
    for part, text in files.items():
        (folder / f"D_{part}.txt").write_bytes(encode(text))
    return folder


def content(loaded):
    X, y = loaded
    return [
        (type(g), list(g.nodes(data=True)), sorted(g.edges(data=True), key=str)) for g in X.to_networkx()
    ], np.array(y).tolist()


def test_a_clean_file(tmp_path):
    X, y = lm.load_tu(write(tmp_path))
    first, _, last = X.to_networkx()
    assert X.n_nodes.tolist() == [4, 0, 1] and X.n_edges.tolist() == [2, 0, 0] and y.tolist() == [1, -1, 1]
    assert first.nodes[1] == {"label": (1, 0), "attributes": [0.001, 2]} and not first.is_directed()
    assert list(last.edges(data="label")) == [(0, 0, 9)]


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.strip().encode(),
        lambda text: f"\n{text} \n,\n".encode(),
        lambda text: text.replace(", ", "\t").encode(),
        lambda text: text.replace(", ", "  ").encode(),
        lambda text: text.replace(", ", ";").encode(),
        lambda text: re.sub(r"[^,\s]+", r'"\g<0>"', text).encode(),
        lambda text: ("\n" + text).replace("\n1\n", "\n+1.0\n").encode(),
    ],
)
def test_other_spellings(encode, tmp_path):
    assert content(lm.load_tu(write(tmp_path / "b", encode=encode))) == content(
        lm.load_tu(write(tmp_path / "a"))
    )


def test_edges_listed_once_or_repeatedly(tmp_path):
    files = CLEAN | {"A": "1,2\n2,3\n2,3\n3,2\n5,5\n5,5", "edge_labels": "7\n8\n8\n8\n9\n9"}
    assert content(lm.load_tu(write(tmp_path / "b", files))) == content(lm.load_tu(write(tmp_path / "a")))
    assert list(lm.load_tu(tmp_path / "b", directed=True)[0].to_networkx()[0].edges) == [
        (0, 1),
        (1, 2),
        (2, 1),
    ]


def test_each_direction_keeps_its_data(tmp_path):
    X, _ = lm.load_tu(write(tmp_path, CLEAN | {"A": "1,2\n2,1\n2,3", "edge_labels": "7\n6\n8"}))
    assert list(X.to_networkx()[0].edges(data="label")) == [(0, 1, 7), (1, 0, 6), (1, 2, 8), (2, 1, 8)]


def test_any_place_in_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "x.zip", "w") as archive:
        for part, text in CLEAN.items():
            archive.writestr(f"__MACOSX/._d_{part}.txt", b"\0")
            archive.writestr(f"._d_{part}.txt", b"\0")
            archive.writestr(f"data (1)/raw/d_{part.upper()}.TXT", text)
    assert content(lm.load_tu(tmp_path / "x.zip")) == content(lm.load_tu(write(tmp_path / "a")))


@pytest.mark.parametrize(
    ("part", "text", "message"),
    [
        ("A", "1,2\n\n2,x\n", "line 3"),
        ("A", "1,2\n\n\n4,5\n", "line 4: the edge joins graphs 1 and 3"),
        ("A", "1,2\n0,1\n", "line 2"),
        ("A", "1,2\n1,99999999999\n", "line 2"),
        ("A", "1,2\n1,2,3\n", "line 2"),
        ("A", "1,2\n2,1\n1,2\n3,2\n5,5", "line 3: the edge is repeated with other data"),
        ("graph_indicator", "1\n0\n1\n1\n3", "line 2"),
        ("graph_labels", "1\n2", "line 3"),
        ("node_labels", "1\n2\n", "line 3"),
        ("node_labels", "1\n2\n0.5\n1\n1", "line 3"),
        ("edge_labels", "1\n" * 6, "line 6"),
        ("node_attributes", "1\nnan\n1\n1\n1", "line 2"),
        ("node_attributes", "1,,2\n" * 5, "line 1"),
        ("node_attributes", "1,5;2,5\n" * 5, "line 1"),
    ],
)
def test_broken_files(part, text, message, tmp_path):
    with pytest.raises(ValueError, match=rf"D_{part}\.txt, {message}"):
        lm.load_tu(write(tmp_path, CLEAN | {part: text}))


def test_things_that_are_no_dataset(tmp_path):
    with pytest.raises(FileNotFoundError):
        lm.load_tu(tmp_path / "missing.zip")
    with pytest.raises(ValueError, match="no TU dataset"):
        lm.load_tu(tmp_path)
    with pytest.raises(ValueError, match="neither a folder nor"):
        lm.load_tu(write(tmp_path) / "D_A.txt")


@pytest.mark.parametrize("name", ["D", "D.zip"])
@pytest.mark.parametrize("y", [None, [3, 1, 2], [0.1, 2.0, 1 / 3], [[1.0, 2.5]] * 3])
def test_saving_gives_back_what_went_in(name, y, tmp_path):
    lm.save_tu(*lm.load_tu(write(tmp_path / "old")), tmp_path / name)
    X = lm.Graphs.from_smiles(["CC=O", "O", None], errors="empty")
    lm.save_tu(X, y, tmp_path / name)
    assert content(lm.load_tu(tmp_path / name)) == content((X, y))


@pytest.mark.parametrize("name", ["D", "D.zip"])
def test_saving_over_a_dataset_keeps_its_other_targets(name, tmp_path):
    path = write(tmp_path / "D", CLEAN | {"graph_attributes": "0.5\n1.5\n2.5\n"})
    if name == "D.zip":
        path = shutil.make_archive(tmp_path / "D", "zip", path)
    X, y = lm.load_tu(path)
    with pytest.raises(ValueError, match="would be lost"):
        lm.save_tu(X[:1], y[:1], path)
    for targets in (y, None, y):
        lm.save_tu(X, targets, path)
        assert content(lm.load_tu(path)) == content((X, targets))
    root = zipfile.Path(path, "D/") if name == "D.zip" else path
    assert (root / "D_graph_attributes.txt").read_text() == "0.5\n1.5\n2.5\n"
    lm.save_tu(X, y / 4, path)
    assert_array_equal(lm.load_tu(path)[1], y / 4)


def test_directions_are_saved(tmp_path):
    graphs = [nx.DiGraph([(0, 1), (1, 2), (2, 1)]), nx.path_graph(3), nx.DiGraph([(0, 1), (1, 0)])]
    lm.save_tu(graphs, None, tmp_path / "D")
    assert content(lm.load_tu(tmp_path / "D")) == content((lm.Graphs.from_networkx(graphs), None))


def test_vertex_numbers_that_restart(tmp_path):
    files = {"A": "1,2\n2,3\n1,2\n", "graph_indicator": "1\n1\n1\n2\n2\n"}
    with pytest.raises(ValueError, match="restart"):
        lm.load_tu(write(tmp_path / "a", files))
    lm.save_tu([nx.path_graph(3), nx.empty_graph(2), nx.empty_graph(2)], None, tmp_path / "b")
    assert lm.load_tu(tmp_path / "b")[0].n_edges.tolist() == [2, 0, 0]


@pytest.mark.parametrize(
    "files",
    [
        {"node_labels": "0, 0\n0, 0, 5, 1\n0, 1\n0, 0\n0, 0\n"},
        {"A": "1,2\n1,2\n2,3\n3,2\n5,5\n", "edge_attributes": "1\n2\n3\n3\n4\n"},
    ],
)
def test_temporal_datasets_are_refused_as_such(files, tmp_path):
    with pytest.raises(ValueError, match="line 2.*temporal"):
        lm.load_tu(write(tmp_path, CLEAN | files))


def test_edges_under_their_older_name(tmp_path):
    files = {"A_sparse" if part == "A" else part: text for part, text in CLEAN.items()}
    assert content(lm.load_tu(write(tmp_path / "b", files))) == content(lm.load_tu(write(tmp_path / "a")))


def test_digraph6(tmp_path):
    (tmp_path / "g.d6").write_text(">>digraph6<<&DI?AO?\n")  # the example in nauty's description
    (graph,) = lm.load_graph6(tmp_path / "g.d6").to_networkx()
    assert graph.is_directed() and sorted(graph.edges) == [(0, 2), (0, 4), (3, 1), (3, 4)]


def test_parallel_edges_cannot_be_saved_as_tu(tmp_path):
    with pytest.raises(ValueError, match="graph 0 has parallel"):
        lm.save_tu([nx.MultiGraph([(0, 1), (0, 1)])], None, tmp_path / "D")


@pytest.mark.parametrize("encode", [nx.to_graph6_bytes, nx.to_sparse6_bytes])
@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_graph6(encode, header, pack, tmp_path):
    graphs = [
        nx.gnp_random_graph(n, 0.4, seed) for n in (0, 1, 2, 3, 4, 8, 16, 62, 63, 70) for seed in range(4)
    ]
    if encode is nx.to_sparse6_bytes:
        graphs += [nx.MultiGraph([(0, 0), (0, 1), (0, 1)])]
    (tmp_path / "g").write_bytes(pack(b"".join(encode(graph, header=header) for graph in graphs)))
    assert [sorted(g.edges()) for g in lm.load_graph6(tmp_path / "g").to_networkx()] == [
        sorted(g.edges()) for g in graphs
    ]


@pytest.mark.parametrize("line", ["DQ", "DQcc", "D Q", "&DQc", "~"])
def test_broken_graph6(line, tmp_path):
    (tmp_path / "g.g6").write_text(f"DQc\n{line}\n")
    with pytest.raises(ValueError, match=r"g\.g6, line 2"):
        lm.load_graph6(tmp_path / "g.g6")


def test_generators():
    X, y = lm.make_synthie(3)
    assert np.bincount(y).tolist() == [100] * 4 and set(X.n_nodes) == {100}
    assert_array_equal(lm.wl_hash(X), lm.wl_hash(lm.make_synthie(3)[0]))
    assert (lm.wl_hash(X) != lm.wl_hash(lm.make_synthie(4)[0])).all()


def test_skip_link_graphs_are_the_published_ones(tu):
    (X, y), (published, classes) = lm.make_csl(), tu("CSL")
    assert set(zip(lm.wl_hash(X, 2), y, strict=True)) == set(
        zip(lm.wl_hash(published, 2), classes, strict=True)
    )


def test_fetch(tmp_path, monkeypatch):
    lm.save_tu(*lm.make_csl(), tmp_path / "CSL.zip")
    whole, cache = (tmp_path / "CSL.zip").read_bytes(), tmp_path / "cache"
    bodies = {"/CSL.zip": whole, "/CUT.zip": whole[:999], "/PAGE.zip": b"<html>".ljust(len(whole))}

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in bodies else 404)
            self.send_header("Content-Length", len(whole) * (self.path in bodies))
            self.end_headers()
            self.wfile.write(bodies.get(self.path, b""))

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = {"cache": cache, "url": f"http://127.0.0.1:{server.server_port}"}
        for name, error in {
            "CUT": OSError,
            "PAGE": OSError,
            "UNKNOWN": ValueError,
            "../x": ValueError,
        }.items():
            with pytest.raises(error, match=name):
                lm.fetch_tu(name, **options)
            assert not list(cache.iterdir())
        assert len(lm.fetch_tu("CSL", **options)[0]) == 150
        server.shutdown()
    assert len(lm.fetch_tu("CSL", **options)[0]) == 150
    with pytest.raises(ConnectionError, match="network"):
        lm.fetch_tu("OTHER", **options)
