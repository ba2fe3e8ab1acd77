"""Writing the TUDataset format."""

from __future__ import annotations

import json
import zipfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from lemango.core.files import PathLike, replacing
from lemango.data.convert import as_graphs
from lemango.data.graphs import Graphs
from lemango.data.items import Items
from lemango.data.targets import check_targets

_OPTIONAL = (
    *(f"{kind}_{column}.txt" for kind in ("node", "edge", "graph") for column in ("labels", "attributes")),
    "edge_weights.txt",
    "extras.json",
)


def _text(table: np.ndarray) -> bytes:
    rows = table.reshape(len(table), -1 if len(table) else 1).tolist()
    return "".join(", ".join(map(repr, row)) + "\n" for row in rows).encode()


def _data_files(kind: str, items: Items, rows: Any, extras: dict[str, Any]) -> dict[str, bytes]:
    files = {}
    for name in {"attributes", "weights"} & items.columns.keys():
        if np.isnan(items.columns[name]).any():
            raise ValueError(
                f"only some graphs have {kind} {name}, which TU files cannot hold; use lemango.save"
            )
        files[f"{kind}_{name}.txt"] = _text(items.columns[name][rows])
    if "labels" in items.columns:
        codes, table = items.columns["labels"][rows], items.integer_labels()
        if table is None or (codes < 0).any():
            extras[f"{kind}_labels"] = items.values
            files[f"{kind}_labels.txt"] = _text(codes)
        else:
            files[f"{kind}_labels.txt"] = _text(table[codes])
    return files


def _files(X: Graphs, y: Any) -> dict[str, bytes]:
    owner = X._edges.owners()
    ends = (
        np.column_stack([X._edges.columns["source"], X._edges.columns["target"]])
        + X._nodes.start[owner, None]
        + 1
    )
    back = np.flatnonzero(~X._directed[owner] & (ends[:, 0] != ends[:, 1]))
    rows, arcs = np.concatenate([np.arange(len(ends)), back]), np.vstack([ends, ends[back, ::-1]])
    order = np.lexsort(arcs.T[::-1])
    rows, arcs = rows[order], arcs[order]
    if (repeated := (arcs[1:] == arcs[:-1]).all(axis=1)).any():
        graph = owner[rows[repeated.argmax()]]
        raise ValueError(f"graph {graph} has parallel edges, which TU files cannot hold; use lemango.save")
    extras: dict[str, Any] = {"graphs": len(X)} if len(X) and not X.n_nodes[-1] else {}
    files = {"A.txt": _text(arcs), "graph_indicator.txt": _text(X._nodes.owners() + 1)}
    files |= _data_files("node", X._nodes, slice(None), extras) | _data_files("edge", X._edges, rows, extras)
    if y is not None:
        targets = check_targets(y, len(X))
        if targets.dtype.kind not in "biuf":
            raise ValueError("y must be numbers in TU files; number the classes first")
        real = targets.dtype.kind == "f"
        files["graph_attributes.txt" if real else "graph_labels.txt"] = _text(
            targets if real else targets.astype(int)
        )
    return files | ({"extras.json": json.dumps(extras).encode()} if extras else {})


def save_tu(X: Any, y: Any, path: PathLike) -> None:
    """Write graphs and targets (or ``None``) in the TUDataset format, as ``load_tu`` reads it.

    ``path`` is a zip file if it ends in ``.zip``, and otherwise a folder; the dataset
    takes its name. Read directed graphs back with ``directed=True``. Weights and labels
    other than integers go into extra files, which other programs ignore.
    """
    files, path = _files(as_graphs(X), y), Path(path).expanduser()
    if path.suffix.lower() == ".zip":
        with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for part, text in files.items():
                archive.writestr(f"{path.stem}/{path.stem}_{part}", text)
        return
    path.mkdir(parents=True, exist_ok=True)
    name = path.resolve().name
    with ExitStack() as stack:  # all files are written before any is replaced
        for part, text in files.items():
            stack.enter_context(replacing(path / f"{name}_{part}")).write(text)
    for part in set(_OPTIONAL) - set(files):  # left by an earlier dataset of this name
        (path / f"{name}_{part}").unlink(missing_ok=True)
