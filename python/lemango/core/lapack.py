"""LAPACK's Cholesky factors and inverses, computed on a thread so that Ctrl-C answers.

Every function works in the precision of its matrix, float32 or float64, and leaves it unchanged.
"""

from __future__ import annotations

import atexit
import ctypes
import functools
import math
import sys
import threading
from collections.abc import Callable
from concurrent import futures
from typing import Any, TypeVar

import numpy as np
from scipy.linalg import cython_lapack

T = TypeVar("T")

_POLL_SECONDS = 0.1
_SMALL_ROWS = 1500
_BLOCK = 128
_THREAD_NAME = "lemango.lapack"


@atexit.register
def _wait_for_threads() -> None:
    """Let abandoned calls end, as OpenBLAS frees their buffers at exit, unless Ctrl-C kills the process."""
    if not isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        for thread in threading.enumerate():
            if thread.name == _THREAD_NAME:
                thread.join()


def interruptible(function: Callable[..., T], *arguments: Any, rows: float = math.inf) -> T:
    """Return ``function(*arguments)``. After Ctrl-C, it is left to finish unseen.

    The function must release the GIL, as ``@`` and ``numpy.linalg`` do and ``scipy.linalg`` does not.
    If its matrices have few ``rows``, it is called directly.
    """
    if rows <= _SMALL_ROWS:
        return function(*arguments)
    result: futures.Future[T] = futures.Future()

    def work() -> None:
        try:
            result.set_result(function(*arguments))
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=work, name=_THREAD_NAME, daemon=True).start()
    while not result.done():
        futures.wait([result], _POLL_SECONDS)
    return result.result()


@functools.cache
def _routine(name: str) -> Any:
    """Return one of SciPy's LAPACK routines as a ctypes function, which releases the GIL."""
    capsule = cython_lapack.__pyx_capi__[name]
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
    address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    return ctypes.CFUNCTYPE(None)(address_of(capsule, name_of(capsule)))


def _in_place(name: str, matrix: np.ndarray, *flags: bytes) -> None:
    """Run a routine on the lower triangle of a square matrix in C's order, which is Fortran's upper."""
    routine = _routine({"float32": "s", "float64": "d"}[matrix.dtype.name] + name)
    size, info = ctypes.c_int(len(matrix)), ctypes.c_int()

    def run() -> None:
        data = ctypes.c_void_p(matrix.ctypes.data)
        routine(b"U", *flags, ctypes.byref(size), data, ctypes.byref(size), ctypes.byref(info))

    if len(matrix):
        interruptible(run, rows=len(matrix))
    if info.value:
        raise np.linalg.LinAlgError("the matrix is not positive definite")


def cholesky(matrix: np.ndarray, ridge: float | np.ndarray = 0.0) -> np.ndarray:
    """Return the lower triangular L with L·Lᵀ = matrix + diag(ridge), or raise ``LinAlgError``."""
    if matrix.shape != (len(matrix), len(matrix)):
        raise ValueError(f"the matrix must be square, but has shape {matrix.shape}")
    factor = np.zeros(matrix.shape, matrix.dtype)
    for first in range(0, len(matrix), _BLOCK):  # the lower triangle, without a mask as large as it
        rows = slice(first, first + _BLOCK)
        factor[rows, :first] = matrix[rows, :first]
        factor[rows, rows] = np.tril(matrix[rows, rows])
    factor[np.diag_indices(len(factor))] += ridge
    _in_place("potrf", factor)
    return factor


def inverse_factor(matrix: np.ndarray, ridge: float | np.ndarray = 0.0) -> np.ndarray:
    """Return the lower triangular M with Mᵀ·M = (matrix + diag(ridge))⁻¹, in two thirds of ``inverse``'s time."""
    factor = cholesky(matrix, ridge)
    _in_place("trtri", factor, b"N")
    return factor


def inverse(matrix: np.ndarray, ridge: float | np.ndarray = 0.0) -> np.ndarray:
    """Return (matrix + diag(ridge))⁻¹, or raise ``LinAlgError`` if that is not positive definite."""
    result = cholesky(matrix, ridge)
    _in_place("potri", result)
    for first in range(0, len(result), _BLOCK):  # mirror the lower triangle
        rows = slice(first, first + _BLOCK)
        result[:first, rows] = result[rows, :first].T
        result[rows, rows] += np.tril(result[rows, rows], -1).T
    return result
