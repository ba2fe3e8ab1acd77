"""Kernels that give each graph a dense vector. They are not normalised by default, as its length has meaning."""

from __future__ import annotations

from dataclasses import dataclass, field

from lemango.kernels.base import Kernel


@dataclass(eq=False, repr=False)
class Descriptors(Kernel):
    """The product of the numbers from ``Graphs.with_descriptors``, each standardised over the graphs of ``fit``.

    Examples
    --------
    >>> X = lm.Graphs.from_smiles(["CCO", "CCO"]).with_descriptors([[20.0], [40.0]])
    >>> (lm.WeisfeilerLeman() + 0.5 * Descriptors())(X)
    array([[1.5, 0.5],
           [0.5, 1.5]])
    """

    normalize: bool = field(default=False, kw_only=True)
