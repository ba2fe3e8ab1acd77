"""Estimators that have a kernel as a parameter."""

from __future__ import annotations

from typing import Any, ClassVar

from lemango.estimator import GraphEstimator
from lemango.kernels.base import Kernel, as_part
from lemango.kernels.refinement import WeisfeilerLeman


class KernelHolder(GraphEstimator):
    """An estimator with a parameter that holds a kernel, where ``None`` stands for a default."""

    _inner: ClassVar[str] = "kernel"
    """The name of that parameter."""

    def _default_kernel(self) -> Kernel:
        return WeisfeilerLeman()

    def _inner_kernel(self) -> Kernel:
        kernel = getattr(self, self._inner)
        return self._default_kernel() if kernel is None else as_part(self._inner, kernel)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters, with ``deep`` also those of the kernel within."""
        params = super().get_params(deep)
        if deep and params[self._inner] is None:
            params |= {
                f"{self._inner}__{name}": value for name, value in self._default_kernel().get_params().items()
            }
        return params

    def set_params(self, **params: Any) -> Any:
        """Set parameters, including those of a kernel that was left at its default."""
        inner = self._inner
        if params.get(inner, getattr(self, inner)) is None and any(
            p.startswith(f"{inner}__") for p in params
        ):
            params[inner] = self._default_kernel()
        return super().set_params(**params)


class Framework(KernelHolder, Kernel):
    """A kernel that is built on the one in its parameter ``base``."""

    _inner = "base"

    def _parts(self) -> dict[str, Kernel | list[Kernel]]:
        return {"base": self._inner_kernel()}
