"""The vertices, or the edges, of a collection of graphs as flat columns."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lemango.core import native

Label = int | str | tuple["Label", ...]
Where = Callable[[int], str]
"""Names an item by its place in the collection, for an error message."""

_ABSENT = {"labels": -1, "attributes": np.nan, "weights": np.nan}


def canonical(value: Any) -> Label:
    """Return the one form of all labels that compare equal to ``value``."""
    if isinstance(value, str):
        return str.__str__(value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, tuple | list):
        return tuple(canonical(part) for part in value)
    number: Any = value
    if isinstance(value, numbers.Number) and not isinstance(value, complex) and number % 1 == 0:
        return int(number)
    raise ValueError(value)


def encode_labels(labels: Any, where: Where) -> tuple[np.ndarray, tuple[Label, ...]]:
    """Return each item's number among the distinct labels, and those labels."""
    if isinstance(labels, np.ndarray) and labels.ndim == 1 and labels.dtype.kind in "biufU":
        unique, codes = np.unique(labels, return_inverse=True)
        distinct = unique.tolist()
    else:
        labels, numbered = labels.tolist() if isinstance(labels, np.ndarray) else labels, dict[Any, int]()
        try:
            codes = np.array([numbered.setdefault(label, len(numbered)) for label in labels], np.int32)
            distinct = list(numbered)
        except TypeError:  # lists and arrays cannot be hashed until they are canonical
            codes, distinct = np.arange(len(labels)), labels
    values: dict[Label, int] = {}
    merged = np.empty(len(distinct), np.int32)
    for code, label in enumerate(distinct):
        try:
            merged[code] = values.setdefault(canonical(label), len(values))
        except ValueError:
            raise ValueError(
                f"{where(int(np.argmax(codes == code)))} has the label {label!r:.60}, but a label is an "
                "integer, a string or a tuple of these; give real numbers as attributes"
            ) from None
    return merged[codes], tuple(values)


def encode_reals(values: Any, kind: str, where: Where) -> np.ndarray:
    """Return a row of finite numbers per item."""
    try:
        rows = np.array(values, dtype=float)
    except (TypeError, ValueError):
        parts = []
        for i, value in enumerate(values):
            try:
                parts.append(np.array(value, dtype=float).ravel())
            except (TypeError, ValueError):
                raise ValueError(
                    f"{where(i)} has {value!r:.60} as its {kind}, which must be numbers"
                ) from None
            if len(parts[i]) != len(parts[0]):
                raise ValueError(
                    f"{where(i)} has {len(parts[i])} {kind}, but {where(0)} has {len(parts[0])}"
                ) from None
        rows = np.array(parts)
    rows = rows.reshape(len(rows), -1 if rows.size else 0)
    if not np.isfinite(rows).all():
        i = int(np.argwhere(~np.isfinite(rows))[0, 0])
        raise ValueError(f"{where(i)} has {rows[i].tolist()!r:.60} as its {kind}, which must be finite")
    return rows


def by_number(kind: str, start: np.ndarray) -> Where:
    """Name items by their graph and their number within it."""

    def where(i: int) -> str:
        graph = int(np.searchsorted(start, i, side="right")) - 1
        return f"{kind} {i - start[graph]} of graph {graph}"

    return where


def offsets(sizes: Any) -> np.ndarray:
    """Return where each of the graphs of these sizes starts, and where the last ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)]).astype(np.int64)


@dataclass(frozen=True)
class Items:
    """Graph ``i`` has the rows ``start[i]:start[i + 1]`` of each column.

    The columns are ``labels`` (indices into ``values``) and ``attributes``, and
    for edges ``source``, ``target`` and ``weights``. Graphs that lack what others
    have hold -1 or NaN there.
    """

    start: np.ndarray
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    values: tuple[Label, ...] = ()

    def __post_init__(self) -> None:
        for array in (self.start, *self.columns.values()):
            array.flags.writeable = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Items, (self.start, self.columns, self.values)

    @classmethod
    def build(
        cls,
        kind: str,
        start: np.ndarray,
        labels: Any = None,
        attributes: Any = None,
        weights: Any = None,
        where: Where | None = None,
        **ends: Any,
    ) -> Items:
        """Check and copy what users gave, with an entry per item."""
        where = where or by_number(kind, start)
        for name, given in {"labels": labels, "attributes": attributes, "weights": weights}.items():
            if given is not None and len(given) != start[-1]:
                raise ValueError(f"there must be {start[-1]} {kind} {name}, not {len(given)}")
        columns = {name: np.array(end, np.int32) for name, end in ends.items()}
        values: tuple[Label, ...] = ()
        if labels is not None and start[-1]:
            columns["labels"], values = encode_labels(labels, where)
        if attributes is not None and (rows := encode_reals(attributes, "attributes", where)).size:
            columns["attributes"] = rows
        if weights is not None and start[-1]:
            columns["weights"] = encode_reals(weights, "weight", where).ravel()
            if len(columns["weights"]) != start[-1]:
                raise ValueError(f"{where(0)} must have one number as its weight")
        return cls(start, columns, values)

    @classmethod
    def from_reply(cls, reply: dict[str, Any], *required: str) -> Items:
        """Take the items that Go returned."""
        columns = {name: reply[name] for name in ("labels", "source", "target", "weights")}
        columns["attributes"] = native.matrix(reply["attributes"])
        columns = {name: c for name, c in columns.items() if name in required or (c is not None and len(c))}
        return cls(reply["start"], columns, tuple(map(canonical, reply["values"] or ())))

    def request(self) -> dict[str, Any]:
        """Describe the items for Go."""
        attributes = native.rows(self.columns.get("attributes"))
        return {**self.columns, "start": self.start, "values": self.values, "attributes": attributes}

    @property
    def sizes(self) -> np.ndarray:
        """The number of items in each graph."""
        return np.diff(self.start)

    def owners(self) -> np.ndarray:
        """Return the graph of each item."""
        return np.repeat(np.arange(len(self.start) - 1), self.sizes)

    def take(self, graphs: np.ndarray) -> Items:
        """Return the items of the graphs at these indices."""
        sizes = self.start[graphs + 1] - self.start[graphs]
        start = offsets(sizes)
        row_bytes = sum(column[:1].nbytes for column in self.columns.values())
        native.reserve(float(start[-1]) * (16 + row_bytes), "the selection", "take fewer graphs at a time")
        if not self.columns:
            return Items(start)
        if len(graphs) and (np.diff(graphs) == 1).all():
            return self.select(slice(self.start[graphs[0]], self.start[graphs[-1] + 1]), start)
        return self.select(np.arange(start[-1]) + np.repeat(self.start[graphs] - start[:-1], sizes), start)

    def select(self, rows: slice | np.ndarray, start: np.ndarray) -> Items:
        """Return some rows, divided among graphs as ``start`` says."""
        columns, values = {name: column[rows] for name, column in self.columns.items()}, self.values
        if len(values) > start[-1]:  # so that the cost of a few graphs does not depend on the rest
            used, codes = np.unique(np.append(columns["labels"], np.int32(-1)), return_inverse=True)
            columns["labels"], values = (codes[:-1] - 1).astype(np.int32), tuple(values[i] for i in used[1:])
        return Items(start, columns, values)

    @classmethod
    def concatenate(cls, kind: str, parts: Sequence[Items]) -> Items:
        """Return the items of several collections, one after the other."""
        start = offsets(np.concatenate([part.sizes for part in parts]))
        parts = [part for part in parts if part.start[-1]] or parts[:1]
        values: dict[Label, int] = {}
        columns = {}
        for name, model in {name: c for part in parts for name, c in part.columns.items()}.items():
            pieces = []
            for part in parts:
                piece = part.columns.get(name)
                if piece is None:
                    piece = np.full((part.start[-1], *model.shape[1:]), _ABSENT[name], model.dtype)
                elif name == "labels":
                    renumbered = [values.setdefault(value, len(values)) for value in part.values]
                    piece = np.array([*renumbered, -1], np.int32)[piece]
                elif piece.shape[1:] != model.shape[1:]:
                    raise ValueError(
                        f"graphs with {piece.shape[1]} and with {model.shape[1]} {kind} attributes cannot be joined"
                    )
                pieces.append(piece)
            columns[name] = np.concatenate(pieces)
        return cls(start, columns, tuple(values))

    def of(self, graph: int) -> dict[str, Any]:
        """Return the columns that one graph has, with its labels as values."""
        rows = slice(self.start[graph], self.start[graph + 1])
        own: dict[str, Any] = {name: column[rows] for name, column in self.columns.items()}
        for name in _ABSENT.keys() & own.keys():
            if own[name].size and (
                own[name].flat[0] == -1 if name == "labels" else np.isnan(own[name].flat[0])
            ):
                del own[name]
        if "labels" in own:
            own["labels"] = [self.values[code] for code in own["labels"].tolist()]
        return own

    def integer_labels(self) -> np.ndarray | None:
        """Return ``values`` as rows of integers, if such a table can stand for them."""
        rows = [value if isinstance(value, tuple) and len(value) > 1 else (value,) for value in self.values]
        whole = all(isinstance(part, int) and abs(part) < 2**63 for row in rows for part in row)
        return np.array(rows, np.int64) if whole and len(set(map(len, rows))) == 1 else None
