"""What one inverse says about kernel ridge regressions that leave graphs out.

For graphs with weights w, let H = (K + alpha·diag(1/w))⁻¹ and c = H·(y − mean). Then

- a graph x is predicted as mean + k(x, ·)·c;
- a model that is trained without a set F has the errors (H_FF)⁻¹·c_F on it;
- the inverse without a set T is H − H_·T·(H_TT)⁻¹·H_T·.

So neither an inner nor an outer fold needs a fit of its own.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lemango.core import lapack


def alike_columns(measured: np.ndarray) -> list[np.ndarray]:
    """Return the sets of columns that are measured for the same graphs, and so can share an inverse."""
    sets: dict[bytes, list[int]] = {}
    for number, column in enumerate(measured.T):
        sets.setdefault(column.tobytes(), []).append(number)
    return [np.array(numbers) for numbers in sets.values()]


class Factored:
    """H as Mᵀ·M, which is cheaper to get than H itself."""

    def __init__(self, factor: np.ndarray) -> None:
        self._factor = factor

    def times(self, columns: np.ndarray) -> np.ndarray:
        """Return H times the columns."""
        return self._factor.T @ (self._factor @ columns)

    def blocks(self, members: np.ndarray) -> np.ndarray:
        """Return H_FF for each row F of ``members``."""
        if members.shape[1] == 1:
            return np.einsum("ij,ij->j", self._factor, self._factor)[members, None]
        columns = self._factor.T[members]
        return columns @ columns.swapaxes(1, 2)


class Without:
    """H without a set T, as H − Bᵀ·B, where B = M·H_T· and Mᵀ·M = (H_TT)⁻¹."""

    def __init__(self, inverse: np.ndarray, removed: np.ndarray) -> None:
        self._inverse = inverse
        factor = lapack.inverse_factor(inverse[np.ix_(removed, removed)])
        self._b = lapack.interruptible(np.matmul, factor, inverse[removed], rows=len(inverse))

    def times(self, columns: np.ndarray) -> np.ndarray:
        """Return H times the columns."""
        return self._inverse @ columns - self._b.T @ (self._b @ columns)

    def blocks(self, members: np.ndarray) -> np.ndarray:
        """Return H_FF for each row F of ``members``."""
        columns = self._b.T[members]
        return self._inverse[members[:, :, None], members[:, None, :]] - columns @ columns.swapaxes(1, 2)


def members_by_size(folds: np.ndarray) -> list[np.ndarray]:
    """Return the members of the folds that are not negative, as a matrix for each size of fold."""
    order = np.argsort(folds, kind="stable")
    order = order[folds[order] >= 0]
    _, starts, sizes = np.unique(folds[order], return_index=True, return_counts=True)
    return [order[starts[sizes == size, None] + np.arange(size)] for size in np.unique(sizes)]


class Regression(NamedTuple):
    """Some targets of one split, on the rows of an inverse."""

    centred: np.ndarray
    """The targets less their mean, and 0 in the rows that do not train."""
    removed: np.ndarray
    """Those rows."""
    folds: list[np.ndarray]
    """The other rows, as from ``members_by_size``."""

    def solve(self, inverse: Factored | Without) -> tuple[np.ndarray, np.ndarray]:
        """Return c, and each graph's error when its fold is held out."""
        dual = inverse.times(self.centred)
        dual[self.removed] = 0
        errors = np.zeros_like(dual)
        for members in self.folds:
            blocks = inverse.blocks(members)
            errors[members] = (
                dual[members] / blocks if members.shape[1] == 1 else np.linalg.solve(blocks, dual[members])
            )
        return dual, errors
