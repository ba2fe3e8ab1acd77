"""One collection through every format, and files as people really have them."""

import gzip
import itertools
import os
import random
import shutil
import time
import warnings
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from rdkit import Chem
from samples import random_graph

import lemango as lm
from lemango import Graphs

MOLECULES = pd.DataFrame(
    {
        "name": ["ethanol", "acetate ion", "Z-butene", "alanine", "phenol"],
        "smiles": ["CCO", "CC(=O)[O-]", "C/C=C\\C", "N[C@@H](C)C(=O)O", "Oc1ccccc1"],
        "y": [-3.68, 1.5, 0.25, 2.0, 7.5],
    }
)
CSV = MOLECULES.to_csv(index=False)
STEREO = ["morgan", "chirality"]
GRAPHS = [random_graph(random.Random(n), n, labels=3, p=0.5) for n in (5, 6, 4, 7, 5, 6, 4, 7, 5, 6, 4)]
CLASSES = [i % 2 for i in range(len(GRAPHS))]


def sdf():
    blocks = []
    for name, smiles, y in MOLECULES.itertuples(index=False):
        blocks.append(f"{name}{Chem.MolToMolBlock(Chem.MolFromSmiles(smiles))}>  <y>\n{y}\n\n$$$$\n")
    return "".join(blocks)


def write(path, content):
    content = content.encode() if isinstance(content, str) else content
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


def check_molecules(path, **options):
    X, y = lm.load_data(path, "y", invariants=STEREO, **options)
    assert_array_equal(lm.wl_hash(X), lm.wl_hash(Graphs.from_smiles(MOLECULES["smiles"], invariants=STEREO)))
    assert_array_equal(y, MOLECULES["y"])


TEXTS = {
    "m.sdf": sdf(),
    "m.sdf.gz": sdf().replace("\n", "\r\n") + "\r\n",
    "m.smi": MOLECULES[["smiles", "name", "y"]].to_csv(sep=" ", index=False),
    "tabs.smi": MOLECULES[["smiles", "name", "y"]].to_csv(sep="\t", index=False),
    "trailing.csv": CSV.replace("\n", ",\n").replace("y,\n", "y\n"),
    "r.txt": '"name" "smiles" "y"\n'
    + "".join(f'"{i + 1}" "{a}" "{b}" {c}\n' for i, a, b, c in MOLECULES.itertuples()),
    "r.tsv": "name\tsmiles\ty\n"
    + "".join(f"{i + 1}\t{a}\t{b}\t{c}\n" for i, a, b, c in MOLECULES.itertuples()),
    "binding.tsv": CSV.replace(",", "\t").replace("smiles", "Ligand SMILES").replace("1.5", "1.5\tchain\t2"),
    "quotes.tsv": CSV.replace(",", "\t").replace("ethanol", '"ethanol').replace("alanine", 'alanine 5"'),
    "pubchem.csv": CSV.replace(
        "name,smiles,y\n", "PUBCHEM_RESULT_TAG,PUBCHEM_EXT_DATASOURCE_SMILES,y\nRESULT_TYPE,,FLOAT\n"
    ),
    "german.csv": "sep=;\n" + CSV.replace(",", ";").replace(".", ","),
    "wrapped.csv": CSV.replace("name", '"full\nname"').replace("phenol", '"phenol,\n""pure"""'),
    "twice.csv": CSV.replace("phenol", "name,smiles,y\n\nphenol"),
}


@pytest.mark.parametrize("name", TEXTS)
def test_molecules_in_text(name, tmp_path):
    check_molecules(write(tmp_path / name, TEXTS[name]))


@pytest.mark.parametrize("name", ["m.xlsx", "m.parquet", "m.csv.zip", "m.csv.bz2", "m.csv.xz"])
def test_molecules_from_pandas(name, tmp_path):
    writer = {"xlsx": MOLECULES.to_excel, "parquet": MOLECULES.to_parquet}.get(name[2:], MOLECULES.to_csv)
    writer(tmp_path / name)
    check_molecules(tmp_path / name)


def test_targets_from_a_second_table(tmp_path):
    table = write(tmp_path / "y.csv", MOLECULES[["y", "name"]][::-1].to_csv(index=False))
    smiles = "".join(f"{smiles} {name}\n" for name, smiles, _ in MOLECULES.itertuples(index=False))
    check_molecules(write(tmp_path / "m.smi", smiles), table=table)


def test_rows_of_a_second_table_are_accounted_for(tmp_path):
    path = write(tmp_path / "m.smi", "C a\nN b\n")
    with (
        pytest.warns(UserWarning, match="1 of 2 rows have no"),
        pytest.warns(UserWarning, match="no graph, such as 'c'"),
    ):
        assert lm.load_data(path, "y", table=write(tmp_path / "y.csv", "id,y\nb,1\nc,2\n"))[1].tolist() == [1]
    with pytest.raises(ValueError, match="line 3: 'a' has another row"):
        lm.load_data(path, "y", table=write(tmp_path / "y.csv", "id,y\na,1\na,2\n"))


def test_a_broken_record_keeps_its_row(tmp_path):
    path = write(tmp_path / "m.sdf", sdf().replace("acetate ion\n", ""))
    with pytest.raises(ValueError, match=r"m\.sdf, line 15: the molecule cannot be parsed"):
        lm.load_data(path)
    assert lm.load_data(path, errors="empty")[0].n_nodes.tolist() == [3, 0, 4, 6, 7]


@pytest.mark.parametrize(
    ("cells", "want"),
    [
        (["1A", "1B", "2", "1A"], ["1A", "1B", "2", "1A"]),
        (["True", "TRUE", "true", "False"], [True, True, True, False]),
        (["Active", "active", "active", "inactive"], ["active", "active", "active", "inactive"]),
        (["a", "NA", "#N/A", "b"], ["a", "b"]),
        (["1.5%", "", "2%", "#DIV/0!"], [1.5, 2]),
        (['"1,234.5"', "2", "\N{MINUS SIGN}3", "4"], [1234.5, 2, -3, 4]),
    ],
)
def test_columns_of_targets(cells, want, tmp_path):
    path = write(tmp_path / "t.csv", "smiles,y\n" + "".join(f"C,{cell}\n" for cell in cells))
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        X, y = lm.load_data(path, "y")
    assert y.tolist() == want and len(X) == len(want)
    assert ["2 of 4 rows" in str(warning.message) for warning in said] == [True] * (len(want) < 4)


def test_several_targets_and_descriptors(tmp_path):
    path = write(tmp_path / "t.csv", "smiles,a,b,T\nC,1,,20\nN,,2,30.5\n")
    X, y = lm.load_data(path, ["a", "b"], descriptors="T")
    assert_array_equal(y, [[1, np.nan], [np.nan, 2]])
    assert X.descriptors.tolist() == [[20], [30.5]]


def frames():
    edges = [
        (f"g{i}", f"v{u}", f"v{v}", label)
        for i, g in enumerate(GRAPHS)
        for u, v, label in g.edges(data="label")
    ]
    vertices = [
        (f"g{i}", f"v{v}", label, CLASSES[i])
        for i, g in enumerate(GRAPHS)
        for v, label in g.nodes(data="label")
    ]
    return (
        pd.DataFrame(edges, columns=["graph", "source", "target", "label"]).sample(frac=1, random_state=0),
        pd.DataFrame(vertices, columns=["graph", "vertex", "label", "y"]),
    )


def write_graph_files(folder, suffix):
    writers = {
        "graphml": nx.write_graphml,
        "gml": nx.write_gml,
        "gexf": nx.write_gexf,
        "dot": nx.nx_pydot.write_dot,
    }
    for i, graph in enumerate(GRAPHS):
        copy = graph.copy()
        if suffix == "gml":  # where a vertex's label is its name
            for _, data in copy.nodes(data=True):
                data["kind"] = data.pop("label")
        writers[suffix](copy, str(folder / f"g{i}.{suffix}"))
    names = [f"g{i}" if suffix == "dot" else f"g{i}.{suffix}" for i in range(len(GRAPHS))]
    pd.DataFrame({"y": CLASSES, "file": names})[::-1].to_csv(folder / "targets.csv", index=False)


def dgcnn():
    lines = [str(len(GRAPHS))]
    for graph, y in zip(GRAPHS, CLASSES, strict=True):
        lines.append(f"{len(graph)} {y}")
        lines += [
            " ".join(map(str, [label, graph.degree(v), *graph[v]])) for v, label in graph.nodes(data="label")
        ]
    return "\n".join(lines)


def gspan():
    lines = []
    for i, graph in enumerate(GRAPHS):
        lines += [f"t # {i} {CLASSES[i]}", *(f"v {v} {label}" for v, label in graph.nodes(data="label"))]
        lines += [f"e {u} {v} {label}" for u, v, label in graph.edges(data="label")]
    return "\n".join([*lines, "t # -1"])


@pytest.mark.parametrize("kind", ["graphml", "gml", "gexf", "dot", "edges", "dgcnn", "gspan", "tu"])
def test_one_collection_through_every_format(kind, tmp_path):
    folder, target = tmp_path / "data", "y"
    folder.mkdir()
    if kind == "edges":
        for frame, name in zip(frames(), ["edges.csv", "nodes.csv"], strict=True):
            frame.to_csv(folder / name, index=False)
    elif kind == "tu":
        lm.save_tu(GRAPHS, CLASSES, folder)
        target = None
    elif kind in ("dgcnn", "gspan"):
        write(folder / "data.txt", dgcnn() if kind == "dgcnn" else gspan())
        target = None
    else:
        write_graph_files(folder, kind)
    kernel = lm.WeisfeilerLeman(edge_labels=kind != "dgcnn")
    want = kernel.fit_transform(GRAPHS)
    for path in (folder, shutil.make_archive(folder, "zip", tmp_path, "data"), *folder.glob("edges.csv")):
        X, y = lm.load_data(path, target)
        assert_allclose(kernel.fit_transform(X), want)
        assert y.tolist() == CLASSES


def test_saved_graphs(tmp_path):
    lm.save(Graphs.from_networkx(GRAPHS), tmp_path / "graphs.bin")
    assert_array_equal(lm.wl_hash(lm.load_data(tmp_path / "graphs.bin")[0]), lm.wl_hash(GRAPHS))


def test_frames():
    edges, vertices = frames()
    mirrored = pd.concat([edges, edges.rename(columns={"source": "target", "target": "source"})])
    for table in (edges, mirrored, edges.rename(columns={"label": "bond"})):
        assert_array_equal(lm.wl_hash(Graphs.from_frames(table, vertices)), lm.wl_hash(GRAPHS))
    for tables, message in [
        ((edges, vertices[1:]), "'v0', which vertices lacks"),
        ((edges, pd.concat([vertices, vertices[:1]])), "repeats a vertex"),
        ((edges.drop(columns="graph"),), "column 'graph'"),
        ((edges, vertices.rename(columns={"label": "a"}).assign(b=vertices["label"])), "label='a'"),
        ((edges.assign(label=edges["graph"]),), "may be the target"),
    ]:
        with pytest.raises(ValueError, match=message):
            Graphs.from_frames(*tables)


@pytest.mark.parametrize("writer", [nx.write_gml, nx.write_gexf])
def test_names_in_files_are_not_labels(writer, tmp_path):
    for names in ("abcd", "wxyz"):
        writer(nx.cycle_graph(names), tmp_path / f"{names}.{writer.__name__[6:]}")
    assert lm.load_data(tmp_path)[0].labels is None


def test_dot_as_graphviz_reads_it(tmp_path):
    text = """digraph { node [label=own]; main -> {parse send}
        subgraph cluster { node [label="net work"]; open:p -> "close" } send -> open -> main; }"""
    (graph,) = lm.load_data(write(tmp_path / "g.dot", text))[0].to_networkx()
    assert [label for _, label in graph.nodes(data="label")] == ["own"] * 3 + ["net work"] * 2
    assert sorted(graph.edges) == [(0, 1), (0, 2), (2, 3), (3, 0), (3, 4)]


LAUGHS = '<!DOCTYPE g [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><graphml>&b;</graphml>'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.pdf", b"%PDF\0", "It reads a table"),
        ("x.txt", "a letter", "lemango reads a table"),
        ("x.graphml", LAUGHS, "entity"),
        ("x.gexf", LAUGHS.encode("utf-16"), "entity"),
        ("x.csv", CSV.encode("utf-16"), "encoding"),
        ("x.csv", "a smiles,b smiles\nC,N\n", "any of the columns"),
        ("x.csv.bz2", CSV, "damaged"),
        ("x.xlsx", CSV, "workbook"),
        ("x.zip", CSV, "no whole zip"),
        ("x.txt", "2\n1 0\n0 0\n", "line 3: the file ends"),
        ("x.txt", "1\n1 0\n0 1 1\n", "line 3: expected 1 neighbours"),
        ("x.txt", "t # 0\nv 0 1\ne 0 1 1\n", "line 3: the edge has a vertex"),
    ],
    ids=range(12),
)
def test_refusals_name_their_cause(name, content, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        lm.load_data(write(tmp_path / name, content))


def test_a_zip_that_expands_absurdly(tmp_path, monkeypatch):
    monkeypatch.setattr("lemango.files.sources._SMALL_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "x.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("g.gml", b" " * 10**6)
    for path in (tmp_path / "x.zip", write(tmp_path / "g.gml.gz", b" " * 10**6)):
        with pytest.raises(ValueError, match="expands"):
            lm.load_data(path)


def mutated(content, rng):
    pieces = [
        b"",
        b"\n",
        b'"',
        b",",
        b"\t",
        b" ",
        b"-1",
        b"0",
        b"9" * 30,
        b"nan",
        b"1e999",
        b"\xff",
        b"#",
        b"$$$$\n",
        b".",
    ]
    for _ in range(rng.choice([1, 1, 2, 6])):
        at, other = rng.randrange(len(content) + 1), rng.randrange(len(content) + 1)
        piece = rng.choice([*pieces, content[other : other + rng.choice([3, 40])]])
        content = content[:at] + piece + content[at + rng.choice([0, 1, 1, 5, 30, len(content)]) :]
    return content


SEEDS = {
    "tables": {name: text for name, text in TEXTS.items() if name.endswith(("sv", ".txt"))},
    "molecules": {name: text for name, text in TEXTS.items() if name.endswith(("sdf", "smi"))},
    "edges": {"e.csv": frames()[0][:12].assign(y=1, weight=0.5).to_csv(index=False)},
    "dgcnn": {"d.txt": "2\n2 0\n1 1 1 0.5\n2 1 0 1.5\n1 1\n3 0 2\n"},
    "gspan": {"g.txt": "t # 0 1\nv 0 C\nv 1 2\ne 0 1 3\nt # 1 0\nv 0 N\nt # -1\n"},
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("parser", SEEDS)
def test_damaged_files_are_read_or_refused(parser, tmp_path):
    """With LEMANGO_FUZZ_SECONDS, as make fuzz sets it, this goes on for so long."""
    rng, end = random.Random(0), time.monotonic() + float(os.environ.get("LEMANGO_FUZZ_SECONDS", 0))
    for tried in itertools.count():
        if tried >= 150 and time.monotonic() > end:
            print(f"{parser}: {tried} files")
            break
        name = rng.choice(list(SEEDS[parser]))
        path = write(tmp_path / name, mutated(SEEDS[parser][name].encode(), rng))
        try:
            X, y = lm.load_data(path, None if parser in ("dgcnn", "gspan") else "y", errors="empty")
        except ValueError as error:
            assert name in str(error) or "edge_label=" in str(error), path.read_bytes()
        else:
            assert len(lm.wl_hash(X)) == len(X if y is None else y)


@pytest.mark.parametrize("end", ["", "$$$\n"])
def test_records_without_their_end_are_all_read(end, tmp_path):
    check_molecules(write(tmp_path / "m.sdf", sdf().replace("$$$$\n", end)))


def test_joined_and_truncated_molecules(tmp_path):
    blocks = [Chem.MolToMolBlock(Chem.MolFromSmiles("C" * n), forceV3000=n == 4) for n in (2, 3, 4)]
    assert lm.load_data(write(tmp_path / "m.sdf", "".join(blocks)))[0].n_nodes.tolist() == [2, 3, 4]
    path = write(tmp_path / "m.sdf", "".join(blocks[0].splitlines(True)[:5]) + blocks[1] + "$$$$\n")
    assert lm.load_data(path, errors="empty")[0].n_nodes.tolist() == [0, 3]
    with pytest.raises(ValueError, match="line 18 ends a second molecule"):
        lm.load_data(write(tmp_path / "m.sdf", "".join(blocks[:2]).replace("V2000", "")))


def test_a_broken_record_is_not_one_without_a_target(tmp_path):
    lines = sdf().splitlines(True)
    path = write(tmp_path / "m.sdf", "".join(lines[:4] + lines[5:]))
    assert lm.load_data(path, "y", errors="empty")[1].tolist() == MOLECULES.y.tolist()
    for kept in lines[:4] + lines[5:], lines[:5] + lines[13:]:
        with pytest.raises(ValueError, match="line 1: the molecule cannot be parsed"):
            lm.load_data(write(path, "".join(kept)), "y")


@pytest.mark.parametrize(
    ("text", "want"),
    [
        ("smiles;ic;mw\nC.C;1.200;30,07\nCCO;950;46,07\nCCN;12.500;45,08", [1200, 950, 12500]),
        ("smiles\tic\tmw\nCC\t1.200\t30,07\nCCO\t950\t46", [1200, 950]),
        ("smiles;ic;mw\nCC;1.200;30.07\nCCO;950;46", [1.2, 950]),
        ("smiles;ic;at\nCC;1.200;2,4\nCCO;0.950;1", [1.2, 0.95]),
        ("smiles;ic\nCC;1.200\nCCO;1.000.000", [1200, 1e6]),
        ("smiles,ic\nCC,1.200\nCCO,950", [1.2, 950]),
        ("graph;source;target;weight;ic\na;0;1;0,5;1.200\nb;0;1;1,5;950", [1200, 950]),
        ("smiles;ic\nCC;1.200\nCCO;950", None),
        ("smiles;ic;a;b\nCC;1.200;1,5;1.5\nCCO;950;1;1", None),
    ],
)
def test_the_whole_file_decides_the_decimal_mark(text, want, tmp_path):
    path = write(tmp_path / "t.csv", text)
    if want is None:
        with pytest.raises(ValueError, match="line 2: ic is '1.200'.*decimal="):
            lm.load_data(path, "ic")
        assert lm.load_data(path, "ic", decimal=",")[1].tolist() == [1200, 950]
    else:
        assert lm.load_data(path, "ic")[1].tolist() == want


def test_no_decimal_mark_applies_to_the_numbers_of_a_workbook(tmp_path):
    pd.DataFrame({"smiles": ["C", "N"], "y": [1.234, "2,5"]}).to_excel(tmp_path / "t.xlsx")
    assert lm.load_data(tmp_path / "t.xlsx", "y")[1].tolist() == [1.234, 2.5]


def test_a_formula_that_was_never_computed(tmp_path):
    pd.DataFrame({"smiles": ["C", "N"], "y": [1, "=1+1"]}).to_excel(tmp_path / "t.xlsx", index=False)
    with pytest.raises(ValueError, match="cell B3 has a formula"):
        lm.load_data(tmp_path / "t.xlsx", "y")


def test_the_column_that_names_the_graphs(tmp_path):
    path = write(tmp_path / "m.smi", "C 1\nN 2\nO 3\n")

    def targets(header):
        return lm.load_data(
            path, "y", table=write(tmp_path / "y.csv", f"{header},y\n3,1,.1\n2,2,.2\n1,3,.3")
        )[1]

    assert targets("rank,id").tolist() == [0.1, 0.2, 0.3]
    assert targets("Compound ID,rank").tolist() == [0.3, 0.2, 0.1]
    for header in "rank,number", "name,id":
        with pytest.raises(ValueError, match="which disagree"):
            targets(header)


def test_words_for_no_value_are_named(tmp_path):
    with pytest.warns(UserWarning, match="what 'None' stands for"):
        lm.load_data(write(tmp_path / "t.csv", "smiles,y\nC,None\nN,Mild\nO,Severe\nS,\n"), "y")
