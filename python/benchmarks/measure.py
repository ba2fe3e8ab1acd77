"""What the benchmarks share: data, timing and tables."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import lemango as lm

DATA = Path(os.environ.get("LEMANGO_TEST_DATA", Path(__file__, "../../../../shared").resolve())) / "data"


@cache
def dataset(name: str) -> tuple[lm.Graphs, Any]:
    """Return a TU dataset from the test data, or else download it."""
    path = DATA / "tu" / f"{name}.zip"
    return lm.load_tu(path) if path.exists() else lm.fetch_tu(name)


def seconds(
    work: Callable[[], object],
    runs: int = 5,
    budget: float = 5,
    clock: Callable[[], float] = time.perf_counter,
) -> float:
    """Return the least time of up to ``runs`` runs, stopping once ``budget`` seconds are spent."""
    times: list[float] = []
    while len(times) < runs and sum(times) < budget:
        began = clock()
        work()
        times.append(clock() - began)
    return min(times)


def heading(title: str, *columns: str) -> None:
    """Start a Markdown table."""
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    """Print a row of a table, with numbers to three digits."""
    print(
        "| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |",
        flush=True,
    )
