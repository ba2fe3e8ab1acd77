"""The command line and the C library."""

import gzip
import os
import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT
from numpy.testing import assert_array_equal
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
    assert "mean absolute error" in command("evaluate table.csv --target size -r 1")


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


def test_fit_and_predict_in_another_process(command, tmp_path):
    command("fit table.csv --target kind -o model")
    (tmp_path / "new.csv").write_text("SMILES\nCC(C)O\n=1+1\nCC(C)N\n")
    line = [sys.executable, "-m", "lemango", "predict", "model", "new.csv", "--errors", "empty"]
    rows = [row.split(",")[:2] for row in subprocess.check_output(line, text=True).splitlines()]
    assert rows == [["smiles", "prediction"], ["CC(C)O", "'=alcohol"], ["'=1+1", ""], ["CC(C)N", "amine"]]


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
        (("smiles", "mol"), "evaluate table.csv --target size", "--smiles"),
        ((",CCO,", ",C1,"), "evaluate table.csv --target size", "line 4: the SMILES 'C1'"),
        (("2.5", '"2,5"'), "evaluate table.csv --target size", "line 4: size is '2,5'"),
        (("2.5", "2,5"), "evaluate table.csv --target size", "line 4"),
        (("amine", ""), "evaluate table.csv --target kind", "line 3"),
    ],
)
def test_errors_name_their_cause(change, line, message, command, tmp_path):
    (tmp_path / "table.csv").write_text(TABLE.replace(*change), "utf-8")
    assert message in command(line, status=1)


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
