"""The command line and the C library."""

import contextlib
import datetime
import gzip
import io
import os
import subprocess
import sys
from functools import partial

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from conftest import ROOT
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_svmlight_file

import lemango as lm
from lemango.cli import main

TABLE = "name,smiles,kind,size\n" + "".join(
    f"é{n},{'C' * n}{end},{kind},{n + 0.5}\n"
    for n in range(1, 9)
    for end, kind in (("O", "=alcohol"), ("N", "amine"))
)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    lm.save_tu(*lm.make_csl(), "CSL.zip")
    (tmp_path / "table.csv").write_text(TABLE, "utf-8")

    def run(line, status=0):
        assert main(line.split()) == status
        return capsys.readouterr()[status]

    return run


def test_evaluate(command):
    assert "100.0%" in command("evaluate CSL.zip -k HigherOrderWL -g n_iter=1,5 -r 1")
    assert "mean absolute error" in command("evaluate table.csv --target size -k WeisfeilerLeman -r 1")


def test_a_kernel_may_not_ignore_descriptors(command):
    line = "evaluate table.csv --target size --descriptor size -r 1 -k Tanimoto"
    assert "would ignore --descriptor" in command(line, 1)


def test_gram(command):
    X, y = lm.make_csl()
    want = lm.FiltrationKernel(lm.ShortestPath(1), "walks", normalize=False).fit_transform(X)
    for output in ("K.npy", "K.txt"):
        command(
            f"gram CSL.zip -k filtrationkernel -p base=ShortestPath -p base.n_iter=1 -p weights=walks -p normalize=false -o {output}"
        )
    rows, classes = load_svmlight_file("K.txt", zero_based=True)
    assert_array_equal(np.load("K.npy"), want)
    assert_array_equal(rows.toarray(), np.column_stack([np.arange(150) + 1, want]))
    assert_array_equal(classes, y)


def test_kernel_expressions(command):
    command(
        "gram table.csv -o K.npy -k tanimoto(WeisfeilerLeman(n_iter=2))+0.5*ShortestPath*Sum([KDisc(1),VertexHistogram])"
    )
    kernel = lm.Tanimoto(lm.WeisfeilerLeman(2)) + 0.5 * lm.ShortestPath() * (
        lm.KDisc(1) + lm.VertexHistogram()
    )
    assert_allclose(np.load("K.npy"), kernel.fit_transform(lm.load_data("table.csv")[0]))


def test_scores_groups_and_splits(command):
    table = pd.read_csv("table.csv").assign(
        part=["train"] * 10 + ["valid", "valid"] + ["Test"] * 4, w=[1, 3] * 8
    )
    table["smiles"] = [f"{text}C1{'C' * (2 + i % 4)}1" for i, text in enumerate(table["smiles"])]
    table.to_csv("t.csv", index=False)
    for arguments, options in {
        "--split part --sample-weight w": {"cv": [(range(10), range(12, 16))], "sample_weight": table["w"]},
        "--scaffolds --folds 4": {"groups": lm.scaffolds(table["smiles"]), "n_folds": 4},
        "--groups name --folds 4": {"groups": table["name"], "n_folds": 4},
    }.items():
        scoring = "neg_root_mean_squared_error"
        want = lm.evaluate(
            lm.ShortestPath(), table["smiles"], table["size"], n_repeats=1, scoring=scoring, **options
        )
        printed = command(
            f"evaluate t.csv --target size -k ShortestPath -r 1 --scoring {scoring} {arguments}"
        )
        assert str(want).splitlines()[0] in printed and "regression of 16 graphs" in printed


def test_rows_that_cannot_train_are_counted(command, tmp_path, capsys):
    command("fit table.csv --target size -k ShortestPath -o want")
    (tmp_path / "more.csv").write_text(f"{TABLE}a,bad(,amine,100.5\nb,CCS,amine,#N/A\n", "utf-8")
    assert main("fit more.csv --target size -k ShortestPath -o got --errors empty".split()) == 0  # noqa: SIM905
    said = capsys.readouterr().err
    assert "1 of 18 rows have no value" in said and "1 of 17 molecules" in said
    assert command("predict got table.csv") == command("predict want table.csv")


@pytest.mark.parametrize("output", ["out.csv", "out.tsv.gz", "out.xlsx"])
def test_predict_keeps_the_columns(output, command, monkeypatch):
    said = command("fit table.csv --target KIND --network gin -p epochs=2 --invariants element,ring -o model")
    assert "2 classes: '=alcohol' (8), 'amine' (8)" in said
    new = pd.DataFrame(
        {"id": ["007", "1e3", "a,b\nc"], "smiles": ["CO", "bad", "CN"], "x": ["-1.50", "NA", ""]}
    )
    new.to_excel("new.xlsx", index=False)
    monkeypatch.setattr("lemango.files.table.BATCH_ROWS", 1)
    command(f"predict model new.xlsx --errors empty -o {output}")
    read = (
        pd.read_excel if output == "out.xlsx" else partial(pd.read_csv, sep="\t" if "tsv" in output else ",")
    )
    got = read(output, dtype=str, keep_default_na=False)
    assert got[list(new)].equals(new) and got["prediction_kind"][1] == ""
    assert_allclose(
        got["probability_kind_amine"][::2].astype(float),
        lm.load("model").predict_proba(["CO", "CN"])[:, 1],
        1e-6,
    )


def test_the_automatic_models_are_the_default(command):
    assert "100.0%" in command("evaluate table.csv --target kind --effort quick --folds 2")
    assert "KernelSVC" in command("fit table.csv --target kind -g n_iter=1,2 -o model")
    assert "GraphRegressor" in command("fit table.csv --target size -o model")
    got, model = pd.read_csv(io.StringIO(command("predict model table.csv --coverage 0.8"))), lm.load("model")
    smiles = got["smiles"]
    want = [model.predict(smiles), *model.predict_interval(smiles, 0.8), model.familiarity(smiles)]
    assert_allclose(got[["prediction_size", "lower_size", "upper_size", "familiarity"]].T, want)


@pytest.mark.parametrize("model", ["--effort quick", "-k VertexHistogram", "--network gin -p epochs=1"])
@pytest.mark.parametrize(("targets", "last"), [("a --target b", "probability_b"), ("c", "probability_c_2")])
def test_several_tasks_and_classes(model, targets, last, command, tmp_path):
    table = pd.read_csv("table.csv").assign(a=[0, 1] * 8, b=[None, 0, 1, 1] * 4, c=[0, 1, 2, 2] * 4)
    table.to_csv("t.csv", index=False)
    command(f"fit t.csv --target {targets} {model} -o model")
    got = pd.read_csv(io.StringIO(command("predict model table.csv")))
    assert_allclose(got[last], lm.load("model").predict_proba(table["smiles"])[:, -1])
    (tmp_path / "bad.csv").write_text("smiles\nbad\n")
    assert pd.read_csv(io.StringIO(command("predict model bad.csv --errors empty")))[last].isna().all()


def test_predict_reads_as_fit_did(command, tmp_path):
    graphs = [nx.DiGraph([(v, 0) if i % 2 else (0, v) for v in range(1, 3 + i // 2)]) for i in range(8)]
    lm.save_tu(graphs, [0, 1] * 4, "D")
    (tmp_path / "D" / "D_extras.json").unlink()
    command("fit D --directed -k WeisfeilerLeman -o model")
    assert [row.split(",")[1] for row in command("predict model D").split()[1:]] == ["0", "1"] * 4
    old = ROOT / "python/tests/saved/version-1/molecules/ridge-hydrogens.lemango"
    predicted = pd.read_csv(io.StringIO(command(f"predict {old} table.csv")))
    assert_allclose(predicted["prediction"], lm.load(old).predict(predicted["smiles"]))


def test_fit_and_predict_in_another_process(command, tmp_path):
    command("fit table.csv --target kind -k WeisfeilerLeman -o model")
    (tmp_path / "new.csv").write_text("SMILES\nCC(C)O\n=1+1\nCC(C)N\n")
    line = [sys.executable, "-m", "lemango", "predict", "model", "new.csv", "--errors", "empty"]
    rows = [row.split(",")[:2] for row in subprocess.check_output(line, text=True).splitlines()]
    assert rows == [
        ["SMILES", "prediction_kind"],
        ["CC(C)O", "'=alcohol"],
        ["'=1+1", ""],
        ["CC(C)N", "amine"],
    ]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("t.csv", TABLE.replace("\n", "\r\n").encode("utf-8-sig"), ""),
        ("t.csv", TABLE.encode("cp1252"), ""),
        ("t.csv", TABLE.replace(",", ";").replace(".", ",").encode(), "--decimal ,"),
        ("t.csv", f"Our compounds\n\n{TABLE}\n,,,\n".encode(), ""),
        ("t.csv", TABLE.replace(",", " , ").encode(), ""),
        ("T.TSV.gz", gzip.compress(TABLE.replace(",", "\t").encode(), mtime=0), ""),
    ],
    ids=range(6),
)
def test_tables_as_people_save_them(name, content, options, command, tmp_path):
    (tmp_path / name).write_bytes(content)
    command(f"gram {name} --target size -o got {options}")
    command("gram table.csv --target size -o want")
    assert (tmp_path / "got").read_bytes() == (tmp_path / "want").read_bytes()


@pytest.mark.parametrize(
    ("change", "line", "message"),
    [
        (("", ""), "evaluate missing.zip", "missing.zip"),
        (("", ""), "evaluate CSL.zip -k Nothing", "choose from"),
        (("", ""), "evaluate CSL.zip -p rounds=3", "rounds"),
        (("", ""), "gram CSL.zip -o CSL.zip", "is an input"),
        (("", ""), "evaluate table.csv", "--target"),
        (("", ""), "evaluate table.csv --target y", "its columns are"),
        (("smiles", "compound"), "evaluate table.csv --target size", "--smiles"),
        ((",CCO,", ",C1,"), "evaluate table.csv --target size", "line 4: the SMILES 'C1'"),
        (("2.5", '"2,5"'), "evaluate table.csv --target size", "line 4: size is '2,5'"),
        (("2.5", "2,5"), "evaluate table.csv --target size", "line 4"),
        (("2.5", "<2"), "evaluate table.csv --target size", "line 4: size is '<2'"),
        (("é2", '"é2,'), "evaluate table.csv --target size", "line 4: a quotation mark"),
        (("", ""), "gram CSL.zip -o K -k WeisfeilerLeman()+Nothing", "choose from"),
        (("", ""), "gram CSL.zip -o K -k WeisfeilerLeman(rounds=1)", "its parameters are"),
        (("", ""), "gram CSL.zip -o K -k __import__('os').getcwd()", "is no kernel"),
        (("", ""), "gram CSL.zip -o K -k 9**9**9", "is no kernel"),
        (("", ""), "evaluate table.csv --target size --split kind --groups name --scoring best", "scoring"),
    ],
)
def test_errors_name_their_cause(change, line, message, command, tmp_path):
    (tmp_path / "table.csv").write_text(TABLE.replace(*change), "utf-8")
    assert message in command(line, status=1)


def test_no_output_lands_among_the_inputs(command, tmp_path):
    (tmp_path / "d").mkdir()
    (tmp_path / "d/edges.csv").write_text("graph,source,target\na,0,1\nb,0,1\n")
    assert "would become an input" in command("pick d/edges.csv -n 1 -o d/nodes.csv", status=1)
    (tmp_path / "d/vertices.csv").write_text("graph,vertex\na,0\na,1\nb,0\nb,1\n")
    for data in "d", "d/edges.csv":
        assert "is an input" in command(f"gram {data} -o d/../d/vertices.csv", status=1)
    assert "is an input" in command("search table.csv d -o d/edges.csv", status=1)
    assert "would become an input" in command("pick d -n 1 -o d/p.csv", status=1)
    lm.save_tu(lm.make_csl()[0][:2], [0, 1], "tu")
    assert "is an input" in command(f"gram tu -o {next((tmp_path / 'tu').rglob('*_A.txt'))}", status=1)
    for line in "gram d -o d/K.txt", "gram tu -o tu/K.txt", "pick d/edges.csv -n 1 -o d/p.csv":
        command(line)
        command(line)


@pytest.mark.parametrize("order", [1, -1])
def test_batches_share_their_decimal_mark(order, command, tmp_path, monkeypatch):
    monkeypatch.setattr("lemango.files.table.BATCH_ROWS", 2)
    rows = ["CCO\t1,5\n", "C\t1\n", "C\t2\n", "C\t3\n", "CCO\t1.200\n"][::order]
    (tmp_path / "new.tsv").write_text("smiles\tT\n" + "".join(rows))
    top = command("search table.csv new.tsv --highest T --top 1 -n 1")
    assert top.splitlines()[1].startswith("CCO,1.200,")


def test_cells_of_a_workbook_come_back(command, tmp_path):
    book = openpyxl.Workbook()
    row = ["CCO", 7, datetime.datetime(2024, 3, 1), True, 0.123456789, "007"]
    book.active.append(["smiles", "id", "day", "pure", "share", "code"])
    book.active.append(row)
    book.active["B2"].number_format = "000"
    book.save("in.xlsx")
    assert command("pick in.xlsx -n 1").splitlines()[1] == "CCO,007,2024-03-01,TRUE,0.123456789,007"
    command("pick in.xlsx -n 1 -o out.xlsx")
    cells = openpyxl.load_workbook("out.xlsx").active[2]
    assert [cell.value for cell in cells] == row
    assert (cells[1].number_format, cells[3].data_type) == ("000", "b")
    command("index in.xlsx -o in.lemango")
    assert "CCO,007,2024-03-01,TRUE" in command("pick in.lemango -n 1")


@pytest.mark.parametrize("line", ["pick t.csv -n 1 -o out.xlsx", "index t.csv -o t.lemango"])
def test_undecoded_text_is_not_replaced(line, command, tmp_path):
    (tmp_path / "t.csv").write_bytes("smiles,by\nC,Müller\n".encode("cp1252"))
    assert "--encoding" in command(line, status=1)
    command(f"{line} --encoding cp1252")


def test_advice_that_leads_nowhere_is_not_given(command, tmp_path):
    (tmp_path / "table.csv").write_text(TABLE.replace("2.5", ">10"), "utf-8")
    for task in "", "--task classification":
        said = command(f"fit table.csv --target size -k WeisfeilerLeman -o m {task}", status=1)
        assert "'>10'" in said and "--task" not in said


@pytest.mark.parametrize("scoring", ["recall", "average_precision"])
def test_the_second_class_is_the_positive_one(scoring):
    X, y = ["C" * n + "ON"[n % 3 == 0] for n in range(1, 17)], np.arange(16) % 3 // 2
    y[:4] = 1
    named, numbered = (
        lm.evaluate(lm.WeisfeilerLeman(), X, classes, n_repeats=1, n_folds=2, scoring=scoring, random_state=0)
        for classes in (np.array(["no", "yes"])[y], y)
    )
    assert_array_equal(named.scores, numbered.scores)


def test_a_frame_names_the_predictions(command):
    lm.save(lm.KernelRidge().fit(["C", "CC", "CO"], pd.DataFrame({"a": [1, 2, 3], "b": [2, 1, 0]})), "m")
    with contextlib.redirect_stdout(io.StringIO()) as text:
        command("predict m table.csv")
    assert text.getvalue().startswith("name,smiles,kind,size,prediction_a,prediction_b\n")


def test_c_example(tmp_path):
    subprocess.run(["make", "-s", "lib"], cwd=ROOT, check=True)
    build, program = ROOT / "build", tmp_path / "example"
    flags = [
        "-std=c99",
        "-Wall",
        "-Wextra",
        "-Werror",
        f"-I{build}",
        f"-L{build}",
        "-llemango",
        f"-Wl,-rpath,{build}",
    ]
    subprocess.run(
        [os.environ.get("CC", "cc"), ROOT / "capi/example/example.c", *flags, "-o", program], check=True
    )
    X, y = lm.make_csl()
    lm.save_tu(X, y, tmp_path / "CSL.zip")
    assert subprocess.check_output([program, tmp_path / "CSL.zip"], text=True).splitlines() == [
        "matrix: 14 12 12 18",
        "features: 3 columns, 5 entries",
        "svm: 0 1",
        "network: 0 1",
        "status 1: k must be between 2 and 64, not 1",
        f"150 graphs; first with last: {lm.HigherOrderWL().fit_transform(X)[0, -1]:.9f}",
    ]
    missing = subprocess.run([program, tmp_path / "missing.zip"], capture_output=True, text=True)
    assert missing.returncode == 1 and "status 3" in missing.stderr
