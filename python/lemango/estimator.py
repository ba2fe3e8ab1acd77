"""What all estimators share."""

from __future__ import annotations

from typing import Any, ClassVar

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from lemango.data.convert import Reading, as_graphs, convert
from lemango.data.graphs import Graphs


class GraphEstimator(BaseEstimator):
    """An estimator whose samples are graphs.

    Subclasses set their fitted attributes together and last, so that a failed or
    interrupted ``fit`` leaves the earlier one in place.
    """

    _inner: ClassVar[str | None] = None
    """The parameter that holds a kernel, where ``None`` stands for ``WeisfeilerLeman()``."""

    reading_: Reading

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def _inner_kernel(self) -> Any:
        from lemango.kernels import Kernel, WeisfeilerLeman

        kernel = getattr(self, str(self._inner))
        if kernel is not None and not isinstance(kernel, Kernel):
            raise ValueError(
                f"{self._inner} must be a lemango kernel such as WeisfeilerLeman(), not {kernel!r}"
            )
        return WeisfeilerLeman() if kernel is None else kernel

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters, with ``deep`` also those of the kernel within."""
        params = super().get_params(deep)
        if deep and self._inner and params[self._inner] is None:
            params |= {
                f"{self._inner}__{name}": value for name, value in self._inner_kernel().get_params().items()
            }
        return params

    def set_params(self, **params: Any) -> Any:
        """Set parameters, including those of a kernel that was left at its default."""
        inner = self._inner
        if (
            inner
            and params.get(inner, getattr(self, inner)) is None
            and any(f"{inner}__" in p for p in params)
        ):
            setattr(self, inner, None)
            params[inner] = self._inner_kernel()
        return super().set_params(**params)

    @staticmethod
    def _training_graphs(X: Any) -> tuple[Graphs, Reading]:
        graphs, reading = convert(X)
        if not len(graphs):
            raise ValueError("there are no graphs to fit")
        return graphs, reading

    def _new_graphs(self, X: Any) -> Graphs:
        check_is_fitted(self)
        return as_graphs(X, self.reading_)
