"""Room for Go under ``ulimit -v`` and ``ulimit -d``. Go ends the process if it finds none, so Python looks first."""

from __future__ import annotations

import ctypes
import mmap
import os
import sys

if sys.platform != "win32":
    import resource

_MB = 1 << 20
_RUNTIME_BYTES = 1300 * _MB  # that Go's runtime reserves as it starts, and mostly never uses
_HEAP_BYTES = 192 * _MB  # by which its heap may grow in a call without asking
_STACK_BYTES = 8 * _MB
_M_ARENA_MAX = -8  # of glibc's malloc.h


def _limited(limit: int) -> bool:
    return resource.getrlimit(limit)[0] != resource.RLIM_INFINITY


def _require(n_bytes: int, protection: int, option: str) -> None:
    try:
        mmap.mmap(-1, n_bytes, mmap.MAP_PRIVATE, protection).close()
    except OSError:
        raise MemoryError(
            f"lemango needs {n_bytes // _MB} MB more address space than the process holds, "
            f"and its limit leaves less; raise `ulimit {option}`"
        ) from None


def check_room(starting: bool) -> None:
    """Raise ``MemoryError`` unless the limits leave room for a call, or for ``starting`` Go before one."""
    if sys.platform == "win32":  # which has no such limits
        return
    for limit, protection, option in (
        (resource.RLIMIT_AS, 0, "-v"),
        (resource.RLIMIT_DATA, mmap.PROT_READ | mmap.PROT_WRITE, "-d"),
    ):
        if not _limited(limit):
            continue
        n_bytes = _HEAP_BYTES
        if starting:
            n_bytes += _STACK_BYTES * (os.cpu_count() or 1)
        if starting and limit == resource.RLIMIT_AS:
            n_bytes += _RUNTIME_BYTES
            _share_malloc_arenas()
        _require(n_bytes, protection, option)


def _share_malloc_arenas() -> None:
    """Keep glibc from reserving 64 MB for each of Go's threads, which would use up the room that was found."""
    mallopt = getattr(ctypes.CDLL(None), "mallopt", None)
    if mallopt is not None:
        mallopt(_M_ARENA_MAX, 1)
