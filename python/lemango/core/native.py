"""Calls into Go: arrays beside the JSON, errors as exceptions, progress and Ctrl-C."""

from __future__ import annotations

import builtins
import ctypes
import functools
import json
import math
import numbers
import os
import sys
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from lemango.core.address_space import check_room
from lemango.core.progress import Bar, Progress

_POLL_MILLISECONDS = 100
_NEGLIGIBLE_BYTES = 1 << 24
"""Less memory is not worth a call, which would also start Go and so rule out a later fork."""

_bridge: Any = None
_forked = False


def _note_fork() -> None:
    global _forked
    _forked = _bridge is not None


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_note_fork)


def _load() -> Any:
    """Import the extension on first use, so that a process may fork until then."""
    global _bridge
    if _forked:  # Go's threads did not survive, and its collector would wait for them for ever
        raise RuntimeError(
            "lemango cannot run in a process that was forked after its parent had used lemango. "
            "Use multiprocessing.get_context('spawn'), joblib or Dask. The server of 'forkserver' is such a "
            "parent if importing your script uses lemango; call set_forkserver_preload([]) before it starts."
        )
    if _bridge is None:
        check_room(starting=True)
        from lemango._go import bridge

        _bridge = bridge
    return _bridge


def _close(handle: int) -> None:
    if not _forked:
        _bridge.Close(handle)


class Handle:
    """The number of something that Go keeps for as long as this object lives."""

    def __init__(self) -> None:
        self.number: int = _load().Open()
        weakref.finalize(self, _close, self.number).atexit = False


def threads(n_jobs: int | None) -> int:
    """Return the number of threads that ``n_jobs`` asks for."""
    cores: int = _load().Cores()
    if n_jobs is None:
        limit = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
        return min(cores, int(limit)) if limit.isdecimal() and int(limit) else cores
    if not isinstance(n_jobs, numbers.Integral) or isinstance(n_jobs, bool) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or an integer other than 0, not {n_jobs!r}")
    return min(int(n_jobs), sys.maxsize) if n_jobs > 0 else max(1, cores + 1 + int(n_jobs))


def rows(matrix: np.ndarray | None) -> dict[str, Any]:
    """Describe a matrix for a request."""
    return {} if matrix is None else {"width": matrix.shape[1], "data": matrix}


def matrix(reply: dict[str, Any]) -> np.ndarray | None:
    """Return the matrix that a reply describes, or ``None`` if it has no columns."""
    return reply["data"].reshape(-1, reply["width"]) if reply["width"] else None


_type_name = functools.cache(str)  # NumPy takes microseconds over it


def _encode(content: Any) -> tuple[str, str, list[np.ndarray]]:
    """Return JSON, the table of its arrays, and those arrays, which must live for as long as Go reads them."""
    arrays: list[np.ndarray] = []
    places: dict[int, int] = {}

    def name(value: Any) -> dict[str, int]:
        if id(value) not in places:
            array = np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value
            if not isinstance(array, np.ndarray):
                raise TypeError(f"{value!r} cannot be passed to Go")
            places[id(value)] = len(arrays)
            arrays.append(array if array.flags.c_contiguous and array.flags.aligned else array.copy())
        return {"$array": places[id(value)]}

    text = json.dumps(content, default=name, allow_nan=False, separators=(",", ":"))
    table = " ".join([f"{_type_name(array.dtype)} {array.ctypes.data} {array.nbytes}" for array in arrays])
    return text, table, arrays


def _decode(text: str, table: str) -> Any:
    """Return what Go sent, with copies of its arrays."""
    if not table:
        return json.loads(text)
    words, arrays = table.split(), []
    for name, address, size in zip(words[::3], words[1::3], map(int, words[2::3]), strict=True):
        dtype = np.dtype(name)
        arrays.append(np.empty(size // dtype.itemsize, dtype))
        if size:
            ctypes.memmove(arrays[-1].ctypes.data, int(address), size)
    return json.loads(text, object_hook=lambda item: arrays[item["$array"]] if "$array" in item else item)


def _exception(reply: dict[str, Any]) -> Exception:
    if "errno" in reply and sys.platform == "win32":  # a code of Windows, which Python turns into an errno
        return OSError(0, ctypes.FormatError(reply["errno"]), reply["path"], reply["errno"])
    if "errno" in reply:
        return OSError(reply["errno"], os.strerror(reply["errno"]), reply["path"])
    exception: Exception = getattr(builtins, reply["error"])(reply["message"])
    return exception


def call(
    operation: str,
    n_jobs: int | None = None,
    progress: Progress = False,
    answer: Callable[[Any], Any] | None = None,
    /,
    **request: Any,
) -> Any:
    """Run an operation of ``pybind/bridge`` and return its result.

    Arrays and bytes in the request reach Go flat and without a copy. ``answer`` is called,
    on this thread, with each question that the operation asks.
    """
    bridge = _load()
    check_room(starting=False)
    text, table, _borrowed = _encode(request)
    with Bar(progress) as bar:
        handle = bridge.Open()
        try:
            bridge.Start(
                handle, operation, text, table, threads(n_jobs), os.fsencode(os.getenv("TMPDIR", "")).hex()
            )
            while True:
                reply = _decode(bridge.Wait(handle, _POLL_MILLISECONDS), bridge.Arrays(handle))
                if "result" in reply:
                    return reply["result"]
                if "error" in reply:
                    raise _exception(reply)
                if "stage" in reply:
                    bar.show(reply["stage"], reply["done"])
                elif answer is None:
                    raise RuntimeError(f"{operation} asked a question, and nothing was passed to answer it")
                else:
                    text, table, _answered = _encode(answer(reply["question"]))
                    bridge.Answer(handle, text, table)
        finally:
            bridge.Close(handle)


def reserve(n_bytes: float, what: str, advice: str) -> None:
    """Raise ``MemoryError`` unless the process may have so many more bytes."""
    if n_bytes >= _NEGLIGIBLE_BYTES:
        call("reserve", bytes=float(n_bytes), what=what, advice=advice)


def reserve_matrix(n_rows: int, n_columns: int, copies: float = 1) -> None:
    """Raise ``MemoryError`` unless copies of a kernel matrix fit."""
    if 8 * n_rows * n_columns * copies >= _NEGLIGIBLE_BYTES:
        call("reserve_matrix", rows=int(n_rows), columns=int(n_columns), copies=copies)


def empty(shape: tuple[int, ...], what: str, advice: str, dtype: Any = float) -> np.ndarray:
    """Return ``np.empty`` for a result that several calls will fill, or raise ``MemoryError``.

    The system takes pages that are yet to be written for free. Later checks of memory do not.
    """
    reserve(math.prod(shape) * np.dtype(dtype).itemsize, what, advice)
    array = np.empty(shape, dtype)
    if array.nbytes >= _NEGLIGIBLE_BYTES:
        handle = _load().Open()
        weakref.finalize(array, _close, handle).atexit = False
        call("expect", handle=handle, memory=array.reshape(-1).view(np.uint8))
    return array
