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
    have hold -1 or NaN there. Where labels have named parts, as atoms' do, ``parts``
    has each part's value beside each of ``values``, which may then repeat.
    """

    start: np.ndarray
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    values: tuple[Label, ...] = ()
    parts: dict[str, tuple[Label, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for array in (self.start, *self.columns.values()):
            array.flags.writeable = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Items, (self.start, self.columns, self.values, self.parts)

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
        parts = {
            part["name"]: tuple(map(canonical, part["values"] or ())) for part in reply.get("parts") or ()
        }
        return cls(reply["start"], columns, tuple(map(canonical, reply["values"] or ())), parts)

    def request(self) -> dict[str, Any]:
        """Describe the items for Go."""
        attributes = native.rows(self.columns.get("attributes"))
        parts = [{"name": name, "values": values} for name, values in self.parts.items()]
        return {
            **self.columns,
            "start": self.start,
            "values": self.values,
            "parts": parts,
            "attributes": attributes,
        }

    def replace(self, **columns: np.ndarray | None) -> Items:
        """Return the items with other attributes or weights; ``None`` removes a column."""
        kept = {name: column for name, column in (self.columns | columns).items() if column is not None}
        return Items(self.start, kept, self.values, self.parts)

    def labelled_by(self, names: Sequence[str]) -> Items:
        """Return the items labelled by one of their parts, or by a tuple of several."""
        if not self.values:
            return self
        chosen = [self.parts[name] for name in names]
        values = chosen[0] if len(chosen) == 1 else tuple(zip(*chosen, strict=True))
        return Items(self.start, self.columns, values, self.parts)

    def labels(self) -> np.ndarray | None:
        """Return the label of each item, as an array of integers, of strings or of objects."""
        if "labels" not in self.columns:
            return None
        codes, types = self.columns["labels"], set(map(type, self.values))
        if codes.min(initial=0) >= 0 and (
            types == {str} or (types == {int} and self.integer_labels() is not None)
        ):
            return np.array(self.values)[codes]
        return np.fromiter((*self.values, None), object, len(self.values) + 1)[codes]

    @property
    def sizes(self) -> np.ndarray:
        """The number of items in each graph."""
        return np.diff(self.start)

    def owners(self) -> np.ndarray:
        """Return the graph of each item."""
        return np.repeat(np.arange(len(self.start) - 1), self.sizes)

    def present(self) -> np.ndarray:
        """Return a row per graph: whether it has items, and whether they have labels, attributes and weights."""
        filled = self.sizes > 0
        has = np.zeros((len(filled), 1 + len(_ABSENT)), bool)
        has[:, 0] = filled
        for j, name in enumerate(_ABSENT, 1):
            if name in self.columns and filled.any():
                column = self.columns[name].reshape(self.start[-1], -1)[:, 0]
                given = column >= 0 if name == "labels" else ~np.isnan(column)
                has[filled, j] = np.logical_and.reduceat(given, self.start[:-1][filled])
        return has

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
        columns = {name: column[rows] for name, column in self.columns.items()}
        if len(self.values) <= start[-1]:
            return Items(start, columns, self.values, self.parts)
        # Keep only the labels in use, so that the cost of a few graphs does not depend on the rest.
        used, codes = np.unique(np.append(columns["labels"], np.int32(-1)), return_inverse=True)
        columns["labels"] = (codes[:-1] - 1).astype(np.int32)
        values, *parts = (
            tuple(column[i] for i in used[1:]) for column in (self.values, *self.parts.values())
        )
        return Items(start, columns, values, dict(zip(self.parts, parts, strict=True)))

    @classmethod
    def concatenate(cls, kind: str, sets: Sequence[Items]) -> Items:
        """Return the items of several collections, one after the other, with the parts that all labels have."""
        start = offsets(np.concatenate([items.sizes for items in sets]))
        sets = [items for items in sets if items.start[-1]] or sets[:1]
        names = [name for name in sets[0].parts if all(name in items.parts for items in sets)]
        codes: dict[tuple[Label, ...], int] = {}  # by value and parts
        columns = {}
        for name, model in {name: c for items in sets for name, c in items.columns.items()}.items():
            pieces = []
            for items in sets:
                piece = items.columns.get(name)
                if piece is None:
                    piece = np.full((items.start[-1], *model.shape[1:]), _ABSENT[name], model.dtype)
                elif name == "labels":
                    keys = zip(items.values, *(items.parts[part] for part in names), strict=True)
                    piece = np.array([*(codes.setdefault(key, len(codes)) for key in keys), -1], np.int32)[
                        piece
                    ]
                elif piece.shape[1:] != model.shape[1:]:
                    raise ValueError(
                        f"graphs with {piece.shape[1]} and with {model.shape[1]} {kind} attributes cannot be joined"
                    )
                pieces.append(piece)
            columns[name] = np.concatenate(pieces)
        values, *parts = (tuple(key[i] for key in codes) for i in range(1 + len(names)))
        return cls(start, columns, values, dict(zip(names, parts, strict=True)))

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
