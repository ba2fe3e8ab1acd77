"""Dense solves that Ctrl-C can leave."""

import _thread
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lemango.core import lapack


@pytest.mark.parametrize("n", [0, 1, 130, 300])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-12), (np.float32, 1e-4)])
def test_factors_and_inverses_are_numpys(n, dtype, tolerance, monkeypatch):
    monkeypatch.setattr(lapack, "_SMALL_ROWS", 200)
    points = np.random.default_rng(0).normal(size=(n, 5))
    matrix, ridge = np.asfortranarray(points @ points.T, dtype), np.linspace(1, 2, n)
    before, whole = matrix.copy(), matrix + np.diag(ridge)
    assert_allclose(lapack.cholesky(matrix, ridge), np.linalg.cholesky(whole), atol=tolerance)
    inverse, factor = lapack.inverse(matrix, ridge), lapack.inverse_factor(matrix, ridge)
    assert inverse.dtype == factor.dtype == dtype
    assert_allclose(inverse, np.linalg.inv(whole), atol=tolerance)
    assert_allclose(factor.T @ factor, inverse, atol=tolerance)
    assert_array_equal(matrix, before)


def test_an_indefinite_matrix_is_refused():
    with pytest.raises(np.linalg.LinAlgError):
        lapack.inverse(-np.eye(300), 0.5)


def test_ctrl_c_does_not_wait_for_the_thread():
    release = threading.Event()

    def endless():
        _thread.interrupt_main()
        release.wait()

    with pytest.raises(KeyboardInterrupt):
        lapack.interruptible(endless)
    release.set()
