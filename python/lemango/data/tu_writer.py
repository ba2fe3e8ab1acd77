"""Writing the TUDataset format."""

from __future__ import annotations

import json
import math
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from lemango.core import native
from lemango.core.files import PathLike, replacing
from lemango.data.convert import as_graphs
from lemango.data.datasets import load_tu
from lemango.data.graphs import Graphs
from lemango.data.items import Items
from lemango.data.targets import check_targets

_TARGETS = ("graph_labels.txt", "graph_attributes.txt")
_OPTIONAL = (
    *(f"{kind}_{column}.txt" for kind in ("node", "edge", "graph") for column in ("labels", "attributes")),
    "edge_weights.txt",
    "extras.json",
)

_BLOCK = 1 << 17  # numbers that are turned into text at a time

Files = dict[str, Iterable[bytes]]
"""The pieces of each file, by the end of its name. They can be read once."""


def _text(table: np.ndarray, rows: np.ndarray | None = None) -> Iterator[bytes]:
    """Yield the lines for these rows of a table, or for all, a block at a time."""
    width = math.prod(table.shape[1:])
    step = max(1, _BLOCK // max(1, width))
    for first in range(0, len(table if rows is None else rows), step):
        block = table[first : first + step] if rows is None else table[rows[first : first + step]]
        name, dtype = ("reals", np.float64) if block.dtype.kind == "f" else ("integers", np.int64)
        yield native.call("tu_rows", width=width, **{name: block.astype(dtype)}).tobytes()


def _arcs(X: Graphs) -> tuple[Iterator[bytes], np.ndarray]:
    """Return the lines of the arcs in increasing order, both ways for an undirected edge, and each one's edge."""
    owner, (source, target), n = X._edges.owners(), X.edges.T, int(X.n_nodes.sum())
    back = np.flatnonzero(~X._directed[owner] & (source != target))
    keys = np.concatenate([source * n + target, target[back] * n + source[back]])
    del source, target
    rows = keys.argsort()
    keys.sort()
    backward = rows >= len(owner)
    rows[backward] = back[rows[backward] - len(owner)]
    if (repeated := keys[1:] == keys[:-1]).any():
        graph = owner[rows[repeated.argmax()]]
        raise ValueError(f"graph {graph} has parallel edges, which TU files cannot hold; use lemango.save")
    blocks = (np.column_stack(divmod(keys[i : i + _BLOCK], n)) + 1 for i in range(0, len(keys), _BLOCK))
    return (lines for block in blocks for lines in _text(block)), rows


def _data_files(kind: str, items: Items, rows: np.ndarray | None, extras: dict[str, Any]) -> Files:
    files: Files = {}
    for name in {"attributes", "weights"} & items.columns.keys():
        if np.isnan(items.columns[name]).any():
            raise ValueError(
                f"only some graphs have {kind} {name}, which TU files cannot hold; use lemango.save"
            )
        files[f"{kind}_{name}.txt"] = _text(items.columns[name], rows)
    if "labels" in items.columns:
        codes, table = items.columns["labels"], items.integer_labels()
        if table is None or (codes < 0).any():
            extras[f"{kind}_labels"] = items.values
            files[f"{kind}_labels.txt"] = _text(codes, rows)
        else:
            files[f"{kind}_labels.txt"] = _text(table, codes if rows is None else codes[rows])
    return files


def _files(X: Graphs, y: Any, extras: dict[str, Any]) -> Files:
    """Return the files by the ends of their names, and put what they cannot hold into ``extras``."""
    if X.descriptors is not None:
        raise ValueError("TU files cannot hold descriptors; use lemango.save, or with_descriptors(None)")
    arcs, rows = _arcs(X)
    if len(X) and (not X.n_nodes[-1] or np.count_nonzero(X._edges.sizes) < min(2, len(X))):
        extras["graphs"] = len(X)  # so that load_tu does not suspect a mistake
    if X._directed.any():
        extras |= {"directed": True, "undirected": (np.flatnonzero(~X._directed) + 1).tolist()}
    files: Files = {"A.txt": arcs, "graph_indicator.txt": _text(X._nodes.owners() + 1)}
    files |= _data_files("node", X._nodes, None, extras) | _data_files("edge", X._edges, rows, extras)
    if y is not None:
        targets = check_targets(y, len(X), keep_text=False)
        if targets.dtype.kind not in "biuf":
            raise ValueError("y must be numbers in TU files; number the classes first")
        real = targets.dtype.kind == "f"
        files["graph_attributes.txt" if real else "graph_labels.txt"] = _text(
            targets if real else targets.astype(int)
        )
    return files


def _earlier_targets(path: Path, name: str) -> dict[str, bytes]:
    """Return the files of targets that ``path`` has for a dataset of this name."""
    if not path.is_file():
        places = {part: path / f"{name}_{part}" for part in _TARGETS}
        return {part: place.read_bytes() for part, place in places.items() if place.is_file()}
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.namelist() if "__MACOSX" not in member]
        return {
            part: archive.read(member)
            for part in _TARGETS
            for member in members
            if member.endswith(f"_{part}")
        }


def _holds(path: Path, X: Graphs) -> bool:
    """Return whether the dataset at ``path`` has the vertices and edges of ``X``."""

    def pairs(graphs: Graphs) -> np.ndarray:
        return np.unique(np.sort(graphs.edges, axis=1), axis=0)

    try:
        earlier = load_tu(path)[0]
    except ValueError:
        return False
    return np.array_equal(earlier.n_nodes, X.n_nodes) and np.array_equal(pairs(earlier), pairs(X))


def _kept_targets(path: Path, name: str, X: Graphs, files: Files) -> Files:
    """Return the earlier files of targets that ``files`` does not replace and that still describe the graphs."""
    earlier = _earlier_targets(path, name)
    others: Files = {part: [text] for part, text in earlier.items() if part not in files}
    if others and _holds(path, X):
        return others
    if others and len(earlier) == len(_TARGETS):  # load_tu gives only one of them
        raise ValueError(
            f"{path} has both graph labels and graph attributes for other graphs than these, "
            "and one of them would be lost; save under another name"
        )
    return {}


def save_tu(X: Any, y: Any, path: PathLike) -> None:
    """Write graphs and targets (or ``None``) in the TUDataset format, as ``load_tu`` reads it.

    ``path`` is a zip file if it ends in ``.zip``, and otherwise a folder; the dataset
    takes its name. Weights, directions and labels other than integers go into extra files, which
    other programs ignore. If ``path`` already holds these graphs, its other file of targets is kept.
    """
    graphs, path, extras = as_graphs(X), Path(path).expanduser(), dict[str, Any]()
    zipped, files = path.suffix.lower() == ".zip", _files(graphs, y, extras)
    name = path.stem if zipped else path.resolve().name
    kept = _kept_targets(path, name, graphs, files)
    if kept and "graph_labels.txt" not in files:  # which load_tu prefers in any case
        extras["unused"] = sorted(kept)
    files |= kept
    if extras:
        files["extras.json"] = [json.dumps(extras).encode()]
    if zipped:
        with (
            replacing(path) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for part, text in files.items():
                # A member's size is not known beforehand, and may be beyond what a plain zip holds.
                with archive.open(f"{name}/{name}_{part}", "w", force_zip64=True) as member:
                    member.writelines(text)
        return
    path.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:  # all files are written before any is replaced
        for part, text in files.items():
            stack.enter_context(replacing(path / f"{name}_{part}")).writelines(text)
    for part in set(_OPTIONAL) - set(files):  # left by an earlier dataset of this name
        (path / f"{name}_{part}").unlink(missing_ok=True)
