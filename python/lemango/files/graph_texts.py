"""The one-file text formats of DGCNN and of gSpan."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from lemango.data.graphs import Graphs
from lemango.data.targets import check_targets
from lemango.files.columns import typed
from lemango.files.options import Options
from lemango.files.places import by_place
from lemango.files.sources import Source
from lemango.files.table import Batch, numbered


class _Lines:
    """The words of each line that is neither empty nor a comment."""

    def __init__(self, source: Source, encoding: str) -> None:
        self.name, self.number = source.name, 0
        self.lines = enumerate(source.lines(encoding, "replace"), 1)

    def __iter__(self) -> Iterator[list[str]]:
        return self

    def __next__(self) -> list[str]:
        while True:
            self.number, line = next(self.lines)
            words = line.split()
            if words and not words[0].startswith(("#", "%")):
                return words

    def error(self, problem: str) -> ValueError:
        """Return an error that names the last line."""
        return ValueError(f"{self.name}, line {self.number}: {problem}")

    def expect(self, what: str, least: int) -> list[str]:
        """Return the next line, which must have at least so many words."""
        words = next(self, None)
        if words is None:
            raise self.error(f"the file ends before {what}")
        if len(words) < least:
            raise self.error(f"expected {what}, not {' '.join(words)!r:.60}")
        return words

    def count(self, word: str, what: str) -> int:
        """Return a word that must be a whole number from 0."""
        if not (word.isascii() and word.isdigit() and len(word) < 12):
            raise self.error(f"{word!r:.40} is no {what}")
        return int(word)

    def real(self, word: str) -> float:
        """Return a word that must be a finite number."""
        try:
            value = float(word)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{word!r:.40} is no finite number")
        return value


def text_format(source: Source, encoding: str) -> str | None:
    """Return ``"DGCNN"`` or ``"gSpan"`` if a text starts as one."""
    start = "\n".join(" ".join(words) for words in itertools.islice(_Lines(source, encoding), 2))
    if re.match(r"\d+\n\d+ \S+$", start):
        return "DGCNN"
    return "gSpan" if re.match(r"t ?#", start) else None


def _batch(source: Source, graphs: Graphs, targets: list[str]) -> Batch:
    table = numbered(source.name, len(graphs))
    with by_place(table.where):
        return Batch(graphs, table, check_targets(targets, len(graphs), keep_text=False) if targets else None)


def _labels(words: list[str]) -> list[Any]:
    """Return integers where they are written as such, and otherwise the words."""
    values = {word: typed([word])[0] for word in set(words)}
    return [values[word] if isinstance(values[word], int) else word for word in words]


def read_dgcnn(source: Source, options: Options) -> Batch:
    """Read the number of graphs; for each its size and class; and for each vertex its label, degree, neighbours and attributes."""
    lines = _Lines(source, options.encoding)
    sizes, targets, labels, attributes, edges = [], [], list[str](), list[list[float]](), []
    for _ in range(lines.count(lines.expect("the number of graphs", 1)[0], "number of graphs")):
        size, target, *rest = lines.expect("a graph's size and class", 2)
        if rest:
            raise lines.error(
                "expected only a graph's size and class; does the graph before it have more vertices?"
            )
        first, n, arcs = len(labels), lines.count(size, "number of vertices"), dict[tuple[int, int], None]()
        for u in range(n):
            label, degree, *rest = lines.expect("a vertex's label and degree", 2)
            m = lines.count(degree, "degree")
            neighbors = [lines.count(word, "vertex") for word in rest[:m]]
            if len(neighbors) < m or max(neighbors, default=0) >= n:
                raise lines.error(f"expected {m} neighbours among the vertices 0 to {n - 1}")
            labels.append(label)
            attributes.append(list(map(lines.real, rest[m:])))
            if len(attributes[-1]) != len(attributes[0]):
                raise lines.error(
                    f"the vertex has {len(attributes[-1])} attributes, but the first has {len(attributes[0])}"
                )
            arcs.update(
                dict.fromkeys((u, v) if options.directed else (min(u, v), max(u, v)) for v in neighbors)
            )
        edges += [(first + u, first + v) for u, v in arcs]
        sizes.append(n)
        targets.append(target)
    if next(lines, None) is not None:
        raise lines.error(f"the file goes on after the {len(sizes)} graphs that its first line announces")
    graphs = Graphs.from_edges(
        edges, np.array(sizes, int), labels=_labels(labels), attributes=attributes, directed=options.directed
    )
    return _batch(source, graphs, targets)


def read_gspan(source: Source, options: Options) -> Batch:
    """Read lines ``t # number [class]``, ``v vertex label`` and ``e vertex vertex [label]``."""
    lines = _Lines(source, options.encoding)
    sizes, targets, labels, edges, edge_labels = list[int](), list[str](), list[str](), [], list[str]()
    vertices: dict[str, int] = {}
    seen: set[tuple[Any, ...]] = set()
    for kind, *words in lines:
        if kind in ("t", "t#"):
            words = [word for word in words if word != "#"]
            if words[:1] == ["-1"]:
                break
            targets += [word for word in words[1:2] if word != "*"]  # a star comes before a pattern's support
            sizes.append(0)
            vertices, seen = {}, set()
            if len(targets) not in (0, len(sizes)):
                raise lines.error("only some graphs have a class after their number")
        elif kind == "v" and len(words) >= 2 and sizes:
            if words[0] in vertices:
                raise lines.error(f"the graph has the vertex {words[0]!r:.40} already")
            vertices[words[0]] = len(labels)
            labels.append(" ".join(words[1:]))
            sizes[-1] += 1
        elif kind == "e" and len(words) >= 2:
            if not vertices.keys() >= set(words[:2]):
                raise lines.error("the edge has a vertex that no line before it declares")
            ends = [vertices[word] for word in words[:2]]
            key = (*(ends if options.directed else sorted(ends)), *words[2:])
            if key not in seen:
                seen.add(key)
                edges.append(ends)
                edge_labels += [" ".join(words[2:])] * (len(words) > 2)
            if len(edge_labels) not in (0, len(edges)):
                raise lines.error("only some edges have a label")
        else:
            raise lines.error(
                f"expected 't # number', 'v vertex label' or 'e vertex vertex label', not {' '.join([kind, *words])!r:.60}"
            )
    if next(lines, None) is not None:
        raise lines.error("the file goes on after 't # -1', which ends it")
    graphs = Graphs.from_edges(
        edges,
        np.array(sizes, int),
        labels=_labels(labels),
        edge_labels=_labels(edge_labels) or None,
        directed=options.directed,
    )
    return _batch(source, graphs, targets)
