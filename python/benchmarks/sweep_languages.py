"""The sweep's jobs for the command, and for the Go and C libraries, which ``make bench-sweep`` builds."""

from __future__ import annotations

import contextlib
import ctypes
import io
import subprocess
from collections.abc import Callable, Iterator
from ctypes import byref, c_double, c_int, c_int64, c_void_p
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from sweep_data import MOLECULES, molecule_table, saved, tu
from sweep_job import Job, Work, call, linear, matrix, solve
from sweep_shapes import classes

import lemango as lm
from lemango.cli import main

BUILD = Path(__file__, "../../../build").resolve()


def _model(X: lm.Graphs) -> str:
    """Save a model of a fixed size, so that predicting is linear."""
    few = X[-18:]
    return saved(lm.KernelSVC(Cs=[1]).fit(few, classes(few)), "model.lemango")


def _run(words: str) -> None:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as errors:
        if main(words.split()):
            raise ValueError(errors.getvalue())


def _command(words: str, *writers: Callable[[lm.Graphs], str]) -> Callable[[lm.Graphs], Work]:
    """Prepare a command in this process, as starting Python would hide its time. Each ``{}`` is a writer's file."""
    return lambda X: partial(_run, words.format(*(write(X) for write in writers)))


def commands() -> Iterator[Job]:
    """Yield each subcommand."""
    kernel = "-k WeisfeilerLeman"
    yield Job("command evaluate", _command(f"evaluate {{}} {kernel} --repeats 1 --folds 2", tu), solve)
    yield Job("command fit", _command(f"fit {{}} {kernel} -o out.lemango", tu), solve)
    yield Job("command predict", _command("predict {} {} -o out.csv", _model, tu))
    yield Job("command gram", _command("gram {} -o out.txt", tu), matrix)
    yield Job("command index", _command("index {} -o out.lemango", tu))
    yield Job("command search", _command("search {} -o out.csv", tu), matrix)
    yield Job("command pick", _command("pick {} -n 10 -o out.csv", tu))
    yield Job(
        "command search, molecules to Excel",
        _command("search {} --like CCO -t 0 -o out.xlsx", molecule_table),
        shapes=MOLECULES,
    )


def _go(operation: str, path: str) -> None:
    done = subprocess.run([BUILD / "sweep_go", operation, path], capture_output=True, text=True)
    if done.returncode:
        raise ValueError(done.stderr)


def go() -> Iterator[Job]:
    """Yield the operations of sweep_go/main.go. Their time includes starting it and loading the graphs."""
    costs = {"matrix": matrix, "classify": solve, "regress": solve}
    for name in "pack", "json", "gonum", "join", "matrix", "features", "search", "classify", "regress":
        yield Job(f"Go {name}", call(partial(_go, name), saved), costs.get(name, linear))


class _Matrix(ctypes.Structure):
    _fields_ = (("rows", c_int64), ("columns", c_int64), ("data", c_void_p))


class _Sparse(ctypes.Structure):
    _fields_ = (("shape", c_int64 * 2), ("arrays", c_void_p * 3))


class _Arrays(ctypes.Structure):
    _fields_ = (
        ("graphs", c_int64),
        ("arrays", c_void_p * 4),
        ("directed", c_int),
        ("optional", c_int64 * 7),
    )


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(str(next(BUILD.glob("liblemango.*"))))


def _c(function: str, *arguments: Any) -> None:
    error = ctypes.create_string_buffer(1024)
    if getattr(_library(), f"lemango_{function}")(*arguments, error):
        raise ValueError(error.value.decode())


def _handle(function: str, *arguments: Any) -> c_void_p:
    handle = c_void_p()
    _c(function, *arguments, byref(handle))
    return handle


def _free(*pointers: Any) -> None:
    for pointer in pointers:
        _library().lemango_free(c_void_p(pointer) if isinstance(pointer, int) else pointer)


def _c_graphs(X: lm.Graphs) -> c_void_p:
    return _handle("graphs_load", saved(X).encode())


def _c_from_arrays(X: lm.Graphs) -> Work:
    node_start, edge_start = (np.append(0, np.cumsum(sizes)) for sizes in (X.n_nodes, X.n_edges))
    ends = (X.edges - np.repeat(node_start[:-1], X.n_edges)[:, None]).T.astype(np.int32, order="C")
    arrays = node_start, edge_start, *ends

    def work() -> None:
        given = _Arrays(len(X), tuple(array.ctypes.data for array in arrays))
        _free(_handle("graphs_from_arrays", byref(given)))

    return work


def _c_with_labels(X: lm.Graphs) -> Work:
    graphs, texts = _c_graphs(X), [b"v%d" % label for label in np.asarray(X.labels)]
    labels = (ctypes.c_char_p * len(texts))(*texts)
    return lambda: _free(_handle("graphs_with_labels", graphs, labels, None, 0))


def _c_save_and_load(graphs: c_void_p) -> None:
    _c("graphs_save", graphs, b"out.lemango")
    _free(_handle("graphs_load", b"out.lemango"))


def _c_read_tu(path: str) -> None:
    graphs = c_void_p()
    _c("read_tu", path.encode(), 0, byref(graphs), None)
    _free(graphs)


def _c_matrix(graphs: c_void_p) -> None:
    kernel, result = _handle("kernel_fit", b"WeisfeilerLeman", graphs), _Matrix()
    _c("kernel_matrix", kernel, None, byref(result))
    _free(kernel, result.data)


def _c_features(graphs: c_void_p) -> None:
    kernel, result = _handle("kernel_fit", b"WeisfeilerLeman", graphs), _Sparse()
    _c("kernel_features", kernel, graphs, c_int64(0), byref(result))
    _free(kernel, *result.arrays)


def _c_fit(description: bytes, graphs: c_void_p, y: np.ndarray) -> None:
    _free(_handle("model_fit", description, graphs, None, byref(_Matrix(len(y), 1, y.ctypes.data))))


def _c_cross_validate(graphs: c_void_p, y: np.ndarray) -> None:
    _c("cross_validate", b"WeisfeilerLeman", graphs, c_void_p(y.ctypes.data), 2, c_int64(0), (c_double * 2)())


def _c_predict(path: str, graphs: c_void_p) -> None:
    model, result = _handle("model_load", path.encode()), _Matrix()
    _c("model_probabilities", model, graphs, byref(result))
    _free(model, result.data)


def c() -> Iterator[Job]:
    """Yield the C library's main functions."""

    def targets(X: lm.Graphs) -> np.ndarray:
        return classes(X).astype(float)

    network = b'{"name": "GNNClassifier", "epochs": 1, "width": 8}'
    yield Job("C graphs_from_arrays", _c_from_arrays)
    yield Job("C graphs_with_labels", _c_with_labels)
    yield Job("C graphs_save, graphs_load", call(_c_save_and_load, _c_graphs))
    yield Job("C read_tu", call(_c_read_tu, tu))
    yield Job("C kernel_matrix", call(_c_matrix, _c_graphs), matrix)
    yield Job("C kernel_features", call(_c_features, _c_graphs))
    yield Job("C model_fit, an SVM", call(partial(_c_fit, b"KernelSVC"), _c_graphs, targets), solve)
    yield Job("C model_fit, a network", call(partial(_c_fit, network), _c_graphs, targets))
    yield Job("C cross_validate", call(_c_cross_validate, _c_graphs, targets), solve)
    yield Job("C model_probabilities", call(_c_predict, _model, _c_graphs))


JOBS = [*commands(), *go(), *c()]
