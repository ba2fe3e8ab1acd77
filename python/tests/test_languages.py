"""A model is the same in Python, Go and C. A newly exported one is checked without being listed here."""

import json
import os
import re
import socket
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_classifier
from test_estimators import CLASSES, X, over, quick

import lemango as lm
from lemango.kernels import Kernel

DRIVERS = Path(__file__).parent / "drivers"
MODELS = [quick(cls) for cls in CLASSES if hasattr(cls, "predict")]
N = len(X)
NAMES = np.array(["toxic", "inert", "naïve"])[np.arange(N) % 3]
MEASURED = np.random.default_rng(0).normal(size=(N, 2)) + X.n_nodes[:, None]
CLASS_TARGETS = {"names": NAMES, "signs": np.where(X.n_nodes > 5, 1, -1), "tasks": (MEASURED > 6).astype(int)}
REAL_TARGETS = {"one": MEASURED[:, 0], "two": MEASURED}


@pytest.fixture(scope="module")
def drive(tmp_path_factory):
    """Return a function that runs the driver in a language, in a folder that has ``X`` as "graphs"."""
    folder = tmp_path_factory.mktemp("drivers")
    lm.save(X, folder / "graphs")
    subprocess.run(["go", "build", "-o", folder / "go", DRIVERS / "go" / "main.go"], cwd=ROOT, check=True)
    subprocess.run(["make", "-s", "lib"], cwd=ROOT, check=True)
    flags = [f"-I{ROOT}/build", f"-L{ROOT}/build", "-llemango", f"-Wl,-rpath,{ROOT}/build", "-pthread"]
    compiler = os.environ.get("CC", "cc")
    subprocess.run([compiler, DRIVERS / "c" / "main.c", *flags, "-o", folder / "c"], check=True)

    def run(language, *arguments):
        command = [folder / language, *map(str, arguments)]
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=120)
        if done.returncode:
            raise ValueError(done.stderr)
        return json.loads(done.stdout or "null")

    run.folder = folder
    return run


def check_outputs(model, drive, path, graphs=X):
    lm.save(graphs, drive.folder / "new")
    go, c = (drive(language, "predict", "new", path) for language in ("go", "c"))
    predicted = model.predict(graphs)
    if is_classifier(model):
        classes = model.classes_[0] if isinstance(model.classes_, list) else model.classes_
        assert go["predict"] == predicted.tolist() and go["classes"] == classes.tolist()
        assert c["names"] == list(map(str, predicted.ravel().tolist()))
        assert c["classes"] == list(map(str, classes.tolist()))
    else:
        assert_array_equal(go["predict"], predicted, strict=True)
    if predicted.dtype.kind != "U":
        assert_array_equal(c["predict"], predicted.ravel())
    for method in ("decision_function", "predict_proba"):
        if hasattr(model, method):
            want = getattr(model, method)(graphs)
            assert_array_equal(go[method], want.reshape(len(graphs), -1))
            assert_array_equal(c[method], want.ravel())
    assert c["count"] == len(graphs)
    for language in ("go", "c"):
        assert Path(f"{path}.{language}").read_bytes() == path.read_bytes()


@over(MODELS, "model")
def test_python_serves_in_go_and_c(model, drive, tmp_path):
    for y in (CLASS_TARGETS if is_classifier(model) else REAL_TARGETS).values():
        fitted = clone(model).fit(X, y)
        lm.save(fitted, tmp_path / "m")
        check_outputs(fitted, drive, tmp_path / "m")


@over(MODELS, "model")
def test_molecules_serve_from_saved_graphs(model, drive, tmp_path):
    smiles = [start + "C" * n for n in range(1, 6) for start in ("O", "[O-]", "c1ccccc1", "N#C")]
    y = np.arange(20) % 2 if is_classifier(model) else np.arange(20) / 4
    fitted = clone(model).fit(smiles, y)
    lm.save(fitted, tmp_path / "m")
    check_outputs(fitted, drive, tmp_path / "m", lm.Graphs.from_smiles(["CCN", "OCc1ccccc1"]))
    lm.save(lm.Graphs.from_smiles(["CCN"], invariants=["element"]), tmp_path / "elements")
    with pytest.raises(ValueError, match="invariants = .element."):
        drive("go", "predict", tmp_path / "elements", tmp_path / "m")


def test_graphs_of_another_origin_are_refused(drive, tmp_path):
    smiles, points = ["CCO", "CCN"], np.random.default_rng(0).random((6, 3))
    placed = lm.Graphs.from_edges([(0, 1), (3, 4)], [3, 3], attributes=points)
    for right, wrong, cause in [
        (lm.Graphs.from_smiles(smiles, hydrogens=True), lm.Graphs.from_smiles(smiles), "hydrogens = false"),
        (placed.with_radius_edges(1), placed.with_radius_edges(0.5), "radius edges = 0.5"),
        (placed.with_radius_edges(1), placed, "within 1"),
    ]:
        model = lm.KernelRidge(alphas=[1]).fit(right, [0.5, 1])
        lm.save(model, tmp_path / "m")
        check_outputs(model, drive, tmp_path / "m", right)
        lm.save(wrong, tmp_path / "wrong")
        with pytest.raises(ValueError, match=cause):
            drive("go", "predict", tmp_path / "wrong", tmp_path / "m")
        assert "predict" not in drive("c", "predict", tmp_path / "wrong", tmp_path / "m")


def test_format_1_serves_in_go(drive, tmp_path):
    old = Path(__file__).parent / "saved" / "version-1" / "variants"
    outputs = json.loads((old / "outputs.json").read_text("utf-8"))
    for name in ("grid", "uint64-classes", "bool-classes", "network-classes"):
        (tmp_path / "m").write_bytes((old / f"{name}.lemango").read_bytes())
        assert (
            drive("go", "predict", old / "Graphs.lemango", tmp_path / "m")["predict"][-4:]
            == outputs[name]["predict"]
        )


def test_go_refuses_graphs_of_the_other_direction(drive, tmp_path):
    arcs = lm.Graphs.from_edges([(0, 1), (2, 3), (3, 4)], n_nodes=[2, 3], directed=True)
    lm.save(lm.KernelRidge().fit(arcs, [0, 1]), tmp_path / "m")
    with pytest.raises(ValueError, match="is undirected, but the graphs of fit were directed"):
        drive("go", "predict", "graphs", tmp_path / "m")


NETWORK = {"epochs": 2, "random_state": 0}


@pytest.mark.parametrize("language", ["go", "c"])
@pytest.mark.parametrize(
    ("name", "parameters", "y"),
    [
        ("KernelSVC", {}, NAMES),
        ("KernelSVC", {"Cs": [3], "cv": 3, "class_weight": "balanced", "random_state": 5}, NAMES),
        ("KernelRidge", {}, MEASURED),
        ("KernelRidge", {"alphas": [0.5, 0.01]}, MEASURED[:, 0]),
        ("KGNNClassifier", NETWORK, NAMES),
        ("KGNNRegressor", NETWORK | {"orders": [1, 2], "max_sets": 9}, MEASURED),
        ("GNNClassifier", NETWORK, NAMES),
        ("GNNRegressor", NETWORK | {"architecture": "mpnn", "width": 8}, MEASURED[:, 0]),
    ],
)
def test_go_and_c_train_what_python_does(language, name, parameters, y, drive, tmp_path):
    drive(language, "fit", "graphs", tmp_path / "m", json.dumps({"name": name} | parameters), *y.ravel())
    theirs, ours = lm.load(tmp_path / "m"), getattr(lm, name)(**parameters).fit(X, y)
    assert theirs.get_params() == ours.get_params()
    method = "predict_proba" if is_classifier(ours) else "predict"
    assert_allclose(getattr(theirs, method)(X), getattr(ours, method)(X), atol=1e-7, strict=True)
    assert getattr(theirs, "best_params_", None) == getattr(ours, "best_params_", None)
    assert getattr(theirs, "best_score_", 0) == pytest.approx(getattr(ours, "best_score_", 0), nan_ok=True)
    assert_array_equal(getattr(theirs, "classes_", 0), getattr(ours, "classes_", 0))
    assert theirs.reading_["forms"] == ours.reading_["forms"]


KERNELS = [
    quick(cls) for cls in CLASSES if issubclass(cls, Kernel) and cls not in (lm.CustomKernel, lm.Descriptors)
]


@over(KERNELS, "kernel")
def test_a_kernel_from_go_can_be_fitted_again_in_python(kernel, drive, tmp_path):
    description = {"name": "KernelRidge", "kernel": kernel._describe([]), "alphas": [1]}
    drive("go", "fit", "graphs", tmp_path / "m", json.dumps(description), *MEASURED[:, 0])
    model = lm.load(tmp_path / "m")
    assert type(model.kernel) is type(model.kernel_) is type(kernel)
    assert_allclose(clone(model).fit(X, MEASURED[:, 0]).predict(X), model.predict(X), atol=1e-9)
    assert_array_equal(clone(model.kernel_).fit(X).transform(X), model.kernel_.transform(X))


@pytest.mark.parametrize(
    "description", [{"name": "KernelRidge"}, {"name": "KGNNRegressor", "epochs": 2}], ids=str
)
def test_python_reads_smiles_for_a_model_that_go_trained_on_molecules(description, drive, tmp_path):
    smiles = ["CCO", "CC(=O)[O-]", "c1ccccc1N", "CCCl", "C1CC1"]
    graphs = lm.Graphs.from_smiles(smiles)
    lm.save(graphs, tmp_path / "molecules")
    drive("go", "fit", tmp_path / "molecules", tmp_path / "m", json.dumps(description), *range(5))
    model = lm.load(tmp_path / "m")
    want = drive("go", "predict", tmp_path / "molecules", tmp_path / "m")["predict"]
    assert model.predict(smiles).tolist() == model.predict(graphs).tolist() == want


def test_c_takes_any_class_numbers(drive, tmp_path):
    drive("c", "fit", "graphs", tmp_path / "m", "KernelSVC", *CLASS_TARGETS["signs"])
    assert lm.load(tmp_path / "m").classes_.tolist() == [-1, 1]
    with pytest.raises(ValueError, match="not a whole number"):
        drive("c", "fit", "graphs", tmp_path / "m", "KernelSVC", *MEASURED[:, 0])


def test_c_builds_labels_parts_and_descriptors(drive):
    assert drive("c", "labels") == [1, -1]
    graphs = lm.load(drive.folder / "labelled")
    assert list(graphs.labels) == ["C", "6", '"é', "C", "O"]
    assert list(graphs.edge_labels) == [(1, "a"), 2, "2"]
    assert np.asarray(graphs.descriptors).tolist() == [[280], [300.5]]
    assert lm.VertexHistogram(node_labels=["ring"], normalize=False)(graphs).tolist() == [[5, 3], [3, 2]]


def test_c_cancels_one_call(drive):
    assert drive("c", "cancel") == [4, 0]


def test_c_has_the_package_s_version():
    [version] = re.findall(r'^version = "(.*)"', (ROOT / "pyproject.toml").read_text("utf-8"), re.M)
    assert f'#define LEMANGO_VERSION "{version}"' in (ROOT / "capi" / "lemango.h").read_text("utf-8")


def test_the_manual_s_server(tmp_path):
    page = (ROOT / "docs" / "go-and-c.md").read_text("utf-8")
    [code] = [
        code for code in re.findall(r"^```go\n(.*?)^```", page, re.M | re.S) if "ListenAndServe" in code
    ]
    request, answer = re.search(r"A POST of `(.*?)`\s+is answered with `(.*?)`", page, re.S).groups()
    (tmp_path / "main.go").write_text(code, "utf-8")
    subprocess.run(["go", "build", "-o", tmp_path / "serve", tmp_path / "main.go"], cwd=ROOT, check=True)
    graphs = lm.Graphs.from_edges([(0, 1), (2, 3)], n_nodes=[2, 2], labels=list("COCC"))
    lm.save(lm.KernelSVC(Cs=[10]).fit(graphs, ["toxic", "inert"]), tmp_path / "model.lemango")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def post(body):
        for _ in range(600):
            try:
                return json.load(direct.open(f"http://{address}/predict", body.encode(), timeout=60))
            except urllib.error.URLError as error:
                if not isinstance(error.reason, ConnectionRefusedError) or server.poll() is not None:
                    raise
                time.sleep(0.05)  # it is still starting
        pytest.fail("the server did not start")

    with subprocess.Popen([tmp_path / "serve", "model.lemango", address], cwd=tmp_path) as server:
        try:
            for bad in (
                "[",
                '[{"nodes": 1, "edges": [[0, 5]]}]',
                '[{"nodes": 2, "edges": [[0, 1]]}]',
                '[{"nodse": 1}]',
                '[{"nodes": 2, "edges": [[1]], "node_labels": ["C", "O"]}]',
            ):
                with pytest.raises(urllib.error.HTTPError, match="400"):
                    post(bad)
            assert post(request) == json.loads(answer) == ["toxic"]
        finally:
            server.kill()
