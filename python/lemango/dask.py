"""Kernel matrices by blocks and feature matrices by partitions, on Dask.

Colours depend on content alone, so workers share nothing but the kernel's
description. Graphs travel packed.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.base import clone

from lemango.core.params import count, extra, seed
from lemango.data.convert import as_graphs
from lemango.data.graphs import Graphs
from lemango.features.feature_map import FeatureMap
from lemango.kernels import Kernel

dask = extra("dask", "dask")
da = extra("dask.array", "dask")

__all__ = ["feature_matrix", "kernel_matrix"]


def _literal(value: Any) -> Any:
    """Put a value into the task graph once, without looking inside it."""
    return dask.delayed(value, traverse=False)


def _block(kernel: Kernel, rows: Graphs, columns: Graphs | None) -> np.ndarray:
    if columns is None:
        return kernel._square(rows)
    return kernel._over(columns).transform(rows)


def kernel_matrix(kernel: Kernel, X: Any, Y: Any = None, block_size: int = 2048) -> Any:
    """Return ``clone(kernel).fit(X).transform(Y)`` as a lazy Dask array; without ``Y``, that of ``X`` itself.

    The kernel is fitted here, at once, and each block of ``block_size`` graphs by as
    many is then a task of its own. Write a matrix that no machine can hold to disk with
    ``to_npy_stack``, ``to_zarr`` or ``store``.
    """
    if not isinstance(kernel, Kernel):
        raise ValueError(f"kernel must be a lemango kernel such as WeisfeilerLeman(), not {kernel!r}")
    size, fitted = count("block_size", block_size), clone(kernel).set_params(progress=False)._learn(X)
    new = fitted.graphs_ if Y is None else fitted._new_graphs(Y)
    fitted._call("check", new)
    if not len(new):
        return da.empty((0, len(fitted.graphs_)))

    def split(graphs: Graphs) -> list[tuple[Any, int]]:
        parts = (graphs[first : first + size] for first in range(0, len(graphs), size))
        return [(_literal(part), len(part)) for part in parts]

    frozen, columns = _literal(fitted._over(Graphs.concatenate([]))), split(fitted.graphs_)
    rows = columns if Y is None else split(new)
    # A mirrored block is computed again rather than kept, so that no worker holds blocks for later.
    blocks = [
        [
            da.from_delayed(dask.delayed(_block)(frozen, a, None if a is b else b), (height, width), float)
            for b, width in columns
        ]
        for a, height in rows
    ]
    return da.block(blocks)


def _read(partition: Any) -> Graphs:
    return as_graphs(partition() if callable(partition) else partition)


def _survey(kernel: Kernel, graphs: Graphs) -> tuple[int, Kernel | None]:
    """Return a partition's size and, if it has graphs, the kernel as fitted on it alone."""
    return len(graphs), clone(kernel)._learn(graphs)._over(Graphs.concatenate([])) if len(graphs) else None


def _fit_all(kernel: Kernel, *parts: Graphs) -> Kernel | None:
    return _survey(kernel, Graphs.concatenate(parts))[1]


def _learns(description: dict[str, Any]) -> bool:
    return any(key.startswith("fitted_") for key in description) or (
        "base" in description and _learns(description["base"])
    )


def _vocabulary(kernel: Kernel, graphs: Graphs) -> np.ndarray:
    return kernel._call("vocabulary", graphs)


def _union(*vocabularies: np.ndarray) -> np.ndarray:
    return np.unique(np.concatenate(vocabularies))


def feature_matrix(feature_map: FeatureMap, partitions: Iterable[Any]) -> Any:
    """Return ``clone(feature_map).fit_transform`` of all partitions, as a lazy Dask array of CSR chunks.

    A partition is anything an estimator takes, a Dask ``delayed`` or future of that, or a
    function without arguments that returns it; the last three are read on the workers.
    Fitting reads the partitions once right away, and once more for a vocabulary, which
    ``n_features`` avoids. A kernel that learns means or thresholds is fitted on all the
    packed graphs on one worker.
    """
    if not isinstance(feature_map, FeatureMap):
        raise ValueError(f"feature_map must be a FeatureMap, not {feature_map!r}")
    if isinstance(partitions, Graphs):
        raise ValueError("partitions must be a sequence of collections; put a single Graphs in a list")
    kernel = feature_map._inner_kernel()._seeded(seed(None)).set_params(progress=False)
    # Keep the draws alike on all partitions.
    kernel.set_params(**{k: seed(v) for k, v in kernel.get_params().items() if k.endswith("random_state")})
    parts = [
        dask.delayed(_read)(
            part if dask.is_dask_collection(part) or hasattr(part, "client") else _literal(part)
        )
        for part in partitions
    ]
    surveys = dask.compute(*(dask.delayed(_survey)(_literal(kernel), part) for part in parts))
    fits = [fitted for _, fitted in surveys if fitted is not None]
    if not fits:
        raise ValueError("there are no graphs to fit")
    fitted = fits[0]
    if any(_learns(other.description_) for other in fits):
        fitted = dask.delayed(_fit_all)(_literal(kernel), *parts).compute()
    else:  # new graphs need what all partitions have
        needs = fitted.description_["fitted"]
        fitted.description_["fitted"] = {
            k: v for k, v in needs.items() if all(k in f.description_["fitted"] for f in fits)
        }
    features = clone(feature_map)._fit_like(fitted, fitted.graphs_)
    if features.vocabulary_ is not None:
        found = [dask.delayed(_vocabulary)(_literal(fitted), part) for part in parts]
        while len(found) > 1:
            found = [dask.delayed(_union)(*found[i : i + 8]) for i in range(0, len(found), 8)]
        features.vocabulary_ = found[0].compute()
        features.n_features_out_ = len(features.vocabulary_)
    frozen, meta = _literal(features), scipy.sparse.csr_matrix((0, 0))
    chunks = [
        da.from_delayed(frozen.transform(part), (size, features.n_features_out_), meta=meta)
        for part, (size, _) in zip(parts, surveys, strict=True)
        if size
    ]
    return da.concatenate(chunks)
