"""Kernels that are made of others, entry by entry."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from sklearn.base import clone

from lemango.kernels.base import Kernel, as_part
from lemango.kernels.holder import Framework
from lemango.kernels.refinement import WeisfeilerLeman


@dataclass(eq=False, repr=False)
class _Combination(Kernel):
    """A kernel over a list of others, which ``kernels__0`` and ``kernels__0__n_iter`` reach."""

    kernels: Sequence[Kernel] | None = None
    normalize: bool = field(default=False, kw_only=True)

    def _listed(self) -> list[Any]:
        if self.kernels is None:
            return [WeisfeilerLeman()]
        return list(self.kernels) if isinstance(self.kernels, list | tuple) else []

    def _parts(self) -> dict[str, Kernel | list[Kernel]]:
        if not self._listed():
            raise ValueError(f"kernels must be a list of one or more kernels, not {self.kernels!r}")
        return {"kernels": [as_part(f"kernels[{i}]", part) for i, part in enumerate(self._listed())]}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters, with ``deep`` also each part and its own."""
        params = super().get_params(deep)
        for i, part in enumerate(self._listed() if deep else ()):
            params[f"kernels__{i}"] = part
            if isinstance(part, Kernel):
                params |= {f"kernels__{i}__{name}": value for name, value in part.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Any:
        """Set parameters, including the parts and their own."""
        nested = {name: params.pop(name) for name in sorted(params) if name.startswith("kernels__")}
        super().set_params(**params)
        parts, within = self._listed(), dict[int, dict[str, Any]]()
        for name, value in nested.items():
            found = re.fullmatch(r"kernels__(\d+)(?:__(.+))?", name)
            if not found or int(found[1]) >= len(parts):
                raise ValueError(
                    f"there is no parameter {name!r}; the {len(parts)} parts are numbered from 0, as in kernels__0__n_iter"
                )
            if found[2] is None:
                parts[int(found[1])] = value
            else:
                within.setdefault(int(found[1]), {})[found[2]] = value
        for i, own in within.items():
            parts[i] = clone(parts[i]).set_params(**own)  # the part may stand in other places too
        if nested:
            self.kernels = parts
        return self


@dataclass(eq=False, repr=False)
class Sum(_Combination):
    """The sum of kernels, each with its own labels and ``normalize``. ``a + b`` and ``2 * a`` make one.

    Parts that differ only in their number of rounds share one refinement. If all parts have
    finite features, the sum has a ``FeatureMap``. It is not normalised by default.

    Parameters
    ----------
    kernels
        The parts. A grid reaches their parameters as ``kernels__0__n_iter``.
    weights
        A factor for each part, which is not negative; by default 1.

    Examples
    --------
    >>> (lm.VertexHistogram() + 2 * lm.WeisfeilerLeman(n_iter=1))(["CCO"])
    array([[3.]])
    """

    weights: Sequence[float] | None = None


@dataclass(eq=False, repr=False)
class Product(_Combination):
    """The product of kernels, entry by entry. ``a * b`` makes one. It is not normalised by default.

    Two graphs are then alike only if all parts find them so, as in structure and in temperature.

    Parameters
    ----------
    kernels
        The parts. A grid reaches their parameters as ``kernels__0__n_iter``.

    Examples
    --------
    >>> X = lm.Graphs.from_smiles(["CCO", "CCO"]).with_descriptors([[20.0], [40.0]])
    >>> (lm.WeisfeilerLeman() * lm.RBF(lm.Descriptors()))(X).round(2)
    array([[1.  , 0.37],
           [0.37, 1.  ]])
    """


@dataclass(eq=False, repr=False)
class Tanimoto(Framework):
    """The sum of the smaller counts of a base kernel over the sum of the larger, from 0 to 1.

    It is 0 if neither graph has features. ``normalize`` changes nothing.

    Parameters
    ----------
    base
        Any kernel that counts features, or a ``Sum`` of such, whose weights then multiply the
        counts; ``WeisfeilerLeman()`` by default. Its raw counts are used.

    Examples
    --------
    >>> Tanimoto(lm.VertexHistogram(node_labels=["element"]))(["CCO"], ["CO", "CCN"]).round(2)
    array([[0.67, 0.5 ]])
    """

    base: Kernel | None = None


@dataclass(eq=False, repr=False)
class RBF(Framework):
    """exp(−gamma·d^power), where d is the distance that ``KernelDistance(base)`` gives.

    ``normalize`` changes nothing; that of the base does.

    Parameters
    ----------
    base
        Any kernel; ``WeisfeilerLeman()`` by default.
    gamma
        A positive number, or ``"median"`` for one over the median of d^power among at most 512 of
        the graphs of ``fit``. If most of their pairs are at distance 0, the other pairs decide.
    power
        2 for the Gaussian kernel, 1 for the Laplace kernel, or any number above 0 and up to 2.

    Examples
    --------
    >>> size = lm.VertexHistogram(node_labels=False, normalize=False)
    >>> RBF(size, gamma=0.5)(["C"], ["C", "CC", "CCC"]).round(2)
    array([[1.  , 0.61, 0.14]])
    """

    base: Kernel | None = None
    gamma: float | Literal["median"] = "median"
    power: float = 2

    @property
    def gamma_(self) -> float:
        """The value in use after ``fit``."""
        return float(self.description_.get("fitted_gamma", self.description_["gamma"]))


def _terms(kernel: Kernel) -> list[tuple[Kernel, float]]:
    """Return a kernel as weighted terms, opening a sum that is not normalised."""
    if type(kernel) is not Sum or kernel.normalize:
        return [(kernel, 1)]
    parts = kernel._listed()
    return list(zip(parts, [1] * len(parts) if kernel.weights is None else kernel.weights, strict=True))


def _resources(*operands: Kernel) -> dict[str, Any]:
    """Return the first ``n_jobs`` and ``progress`` that were set."""
    return {
        "n_jobs": next((kernel.n_jobs for kernel in operands if kernel.n_jobs is not None), None),
        "progress": next((kernel.progress for kernel in operands if kernel.progress != "auto"), "auto"),
    }


def _sum_of(terms: list[tuple[Kernel, float]], *operands: Kernel) -> Sum:
    weights = [weight for _, weight in terms]
    unweighted = all(weight == 1 for weight in weights)
    return Sum([part for part, _ in terms], None if unweighted else weights, **_resources(*operands))


def _add(a: Kernel, b: Kernel) -> Sum:
    return _sum_of(_terms(a) + _terms(b), a, b)


def _scale(kernel: Kernel, factor: float) -> Sum:
    return _sum_of([(part, factor * weight) for part, weight in _terms(kernel)], kernel)


def _multiply(a: Kernel, b: Kernel) -> Product:
    factors = (k._listed() if type(k) is Product and not k.normalize else [k] for k in (a, b))
    return Product([part for some in factors for part in some], **_resources(a, b))


Kernel._operators.update(add=_add, scale=_scale, multiply=_multiply)
