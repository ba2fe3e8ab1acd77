"""Dense solves side by side. Each runs on one thread, so results do not depend on how many there are."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def in_parallel(function: Callable[[T], R], tasks: Sequence[T], threads: int) -> list[R]:
    """Return the function's result for each task. After Ctrl-C, tasks that have begun finish unseen."""
    if threads == 1 or len(tasks) < 2:
        return list(map(function, tasks))
    pool = ThreadPoolExecutor(threads, "lemango")
    try:
        return list(pool.map(function, tasks))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
