"""Tables in text, as spreadsheets, R and databases write them.

The ``csv`` module reads each record. Unlike pandas it leaves rows of other lengths to us, and lets us
name their lines and notice a quotation mark that swallows the rows after it.
"""

from __future__ import annotations

import csv
import itertools
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from lemango.files.sources import Source
from lemango.files.table import Score, Table, in_batches

_SEPARATORS = ",;\t| "
_MOST_TITLE_LINES = 100


class _Header(NamedTuple):
    names: list[str]
    separator: str
    last_line: int


def _find_header(lines: list[str], score: Score) -> _Header | None:
    """Return the best candidate. Among equals that is the first, and several names beat what may be a title."""
    ranked = []
    for separator in _SEPARATORS:
        reader = csv.reader(
            (line.rstrip(" \n") + "\n" for line in lines), delimiter=separator, skipinitialspace=True
        )
        try:
            records = [(cells, reader.line_num) for cells in reader if cells]
        except csv.Error:
            continue
        for (cells, last), (below, _) in itertools.pairwise([*records, ([], 0)]):
            n_names = sum(bool(cell.strip()) for cell in cells)
            # A title has spaces too, but no row of as many words below it.
            if score(cells) and (separator != " " or len(below) - len(cells) in (0, 1)):
                rank = score(cells), n_names > 1, separator != " ", -last, n_names
                ranked.append((rank, _Header(cells, separator, last)))
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None


def _unquoted(cell: str) -> str:
    text = cell.strip()
    return text[1:-1].replace('""', '"') if len(text) > 1 and text[0] == text[-1] == '"' else cell


class _Records:
    """Splits the lines below a header into cells."""

    def __init__(self, name: str, lines: Iterator[tuple[int, str]], header: _Header) -> None:
        self.name, self.lines, self.separator, self.width = name, lines, header.separator, len(header.names)
        self.returned: deque[tuple[int, str]] = deque()

    def _next(self) -> tuple[int, str] | None:
        return self.returned.popleft() if self.returned else next(self.lines, None)

    def _split(self, line: str) -> list[str]:
        return line.split() if self.separator == " " else line.rstrip("\n").split(self.separator)

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        while numbered := self._next():
            number, line = numbered
            yield number, self._quoted(number, line) if '"' in line else self._split(line)

    def _quoted(self, number: int, line: str) -> list[str]:
        further: list[tuple[int, str]] = []

        def continued() -> Iterator[str]:
            yield line.strip() + "\n" if self.separator == " " else line
            while numbered := self._next():
                further.append(numbered)
                yield numbered[1]

        try:
            cells = next(
                csv.reader(continued(), delimiter=self.separator, skipinitialspace=True, strict=True)
            )
            whole = (
                len(self._split(text)) >= self.width for text in (line, *(text for _, text in further[-1:]))
            )
            if not further or not all(whole):
                return cells
        except csv.Error:
            pass
        # The marks do not pair up, or enclose what are rows by themselves, so they are part of the text.
        self.returned.extendleft(reversed(further))
        cells = self._split(line)
        if len(cells) != self.width or (
            further and self.separator != "\t" and cells[-1].lstrip().startswith('"')
        ):
            raise ValueError(
                f"{self.name}, line {number}: a quotation mark is not closed where its cell ends"
            )
        return list(map(_unquoted, cells))


def _has_row_names(line: str, cells: list[str], header: _Header, header_line: str) -> bool:
    """Return whether the first row is as R's ``write.table`` writes it: after a name that the header lacks."""
    quoted = line.startswith('"') and header_line.startswith('"')
    numbered = header.separator != "," and cells[:1] == ["1"]
    return len(cells) == len(header.names) + 1 and bool(cells[-1].strip()) and (quoted or numbered)


def _fitted(name: str, records: _Records, width: int, exact: bool) -> Iterator[tuple[str, list[str]]]:
    for number, cells in records:
        while len(cells) > width and not cells[-1].strip():
            cells.pop()
        # No value holds a tab, so only other separators can have split one and shifted the rest.
        surplus = len(cells) > width and records.separator != "\t"
        if surplus or (exact and len(cells) != width and any(cells)):
            raise ValueError(
                f"{name}, line {number} has {len(cells)} cells, but there are {width} columns; "
                f"put a value that holds {records.separator!r} in quotation marks"
            )
        yield f"line {number}", cells


def read_delimited(source: Source, encoding: str, score: Score, sought: str) -> Iterator[Table]:
    """Yield the rows below the header that ``score`` prefers. ``sought`` describes it, in case there is none."""
    lines = source.lines(encoding)
    head = list(itertools.islice(lines, _MOST_TITLE_LINES))
    header = _find_header(head, score)
    if header is None:
        first = next(filter(None, map(str.strip, head)), "")
        raise ValueError(f"{source.name} has no {sought}. It starts with {first!r:.300}")
    below = enumerate(itertools.chain(head[header.last_line :], lines), header.last_line + 1)
    filled = (pair for pair in below if pair[1].strip())
    first_row = next(filled, (0, ""))
    cells = next(csv.reader([first_row[1].strip()], delimiter=header.separator, skipinitialspace=True), [""])
    row_names = _has_row_names(first_row[1], cells, header, head[header.last_line - 1])
    if row_names:
        header = header._replace(names=["", *header.names])
    records = _Records(source.name, itertools.chain([first_row], below), header)
    rows = _fitted(source.name, records, len(header.names), row_names or header.separator == " ")
    return in_batches(source.name, header.names, rows, header.separator)
