"""Turning the numbers of graphs in a message into their places in a file."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def by_place(where: Callable[[int], str]) -> Iterator[None]:
    """Let a ``ValueError`` that names a graph by its number say where that graph is."""
    try:
        yield
    except ValueError as error:
        number = re.search(r"\bgraph (\d+)\b", str(error))
        if number is None:
            raise
        try:
            place = where(int(number[1]))
        except IndexError:  # the words were the user's own
            raise error from None
        raise ValueError(f"{place}: {str(error).replace(number[0], 'the graph', 1)}") from None
