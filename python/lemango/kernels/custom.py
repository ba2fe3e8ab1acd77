"""A kernel from a Python function."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from lemango.kernels.base import Function, Kernel


@dataclass(eq=False, repr=False)
class CustomKernel(Kernel):
    """A kernel of your own. It works wherever a kernel does, except in ``save``; pickle it instead.

    Parameters
    ----------
    function
        ``function(X, Y)`` gets two ``Graphs`` and returns their matrix, ``X`` by ``Y``. It must be
        symmetric, and an entry must depend on its two graphs alone, as they come in any batches.

    Examples
    --------
    >>> sizes = CustomKernel(lambda X, Y: X.n_nodes[:, None] * Y.n_nodes)
    >>> sizes(["CCO", "CO"])
    array([[9., 6.],
           [6., 4.]])
    """

    function: Function | None = None
    normalize: bool = field(default=False, kw_only=True)

    def _describe_parameter(self, name: str, functions: list[Function]) -> Any:
        if name != "function":
            return super()._describe_parameter(name, functions)
        if not callable(self.function):
            raise ValueError(
                f"function must take two Graphs and return their matrix, but is {self.function!r}"
            )
        functions.append(self.function)
        return len(functions) - 1
