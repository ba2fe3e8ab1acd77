"""Kernel matrices by blocks, and feature matrices and predictions by partitions, on Dask.

Colours depend on content alone, so workers share nothing but the kernel's
description. Graphs travel packed.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from lemango.core.params import count, extra, seed
from lemango.data.adapters.kinds import as_list
from lemango.data.convert import gather, read, record
from lemango.data.graphs import Graphs
from lemango.data.reading import Reading, merge
from lemango.estimator import GraphEstimator
from lemango.features.feature_map import FeatureMap
from lemango.kernels import Kernel

dask = extra("dask", "dask")
da = extra("dask.array", "dask")

__all__ = ["feature_matrix", "kernel_matrix", "predict"]


def _literal(value: Any) -> Any:
    """Put a value into the task graph once, without looking inside it."""
    return dask.delayed(value, traverse=False)


def _block(kernel: Kernel, rows: Graphs, columns: Graphs | None) -> np.ndarray:
    if columns is None:
        return kernel._square(rows)
    return kernel._comparing_with(columns).transform(rows)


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

    frozen, columns = _literal(fitted._comparing_with(Graphs.concatenate([]))), split(fitted.graphs_)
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


def _delayed(partitions: Iterable[Any]) -> list[Any]:
    """Return each partition as a task. An iterator is listed here, as it could be read only once."""
    if isinstance(partitions, Graphs):
        raise ValueError("partitions must be a sequence of collections; put a single Graphs in a list")
    tasks = []
    for part in partitions:
        if dask.is_dask_collection(part) or hasattr(part, "client"):
            tasks.append(part)
        else:
            tasks.append(_literal(as_list(part) if isinstance(part, Iterator) else part))
    return tasks


def _called(partition: Any) -> Any:
    return partition() if callable(partition) else partition


def _read(partition: Any, reading: Reading, size: int | None = None) -> Graphs:
    graphs = read(_called(partition), reading)
    if size is not None and len(graphs) != size:
        raise ValueError(
            f"a partition had {size} graphs at first, and now has {len(graphs)}; it must be readable again"
        )
    return Graphs(*graphs._packed.aligned(reading))


class _Survey(NamedTuple):
    """What one partition shows alone."""

    size: int
    reading: Reading
    witnesses: Graphs
    """One graph for each combination of data that its graphs have or lack."""


def _survey(graphs: Graphs) -> _Survey:
    has = [graphs._nodes.present(), graphs._edges.present()]
    return _Survey(
        len(graphs), record(graphs), graphs[np.unique(np.hstack(has), axis=0, return_index=True)[1]]
    )


def _read_alike(partitions: list[Any]) -> tuple[list[Any], list[_Survey], Reading]:
    """Return tasks that read the partitions as one process would read them all, their surveys, and that reading."""

    def survey(reading: Reading) -> tuple[list[_Survey], Reading]:
        parts = (dask.delayed(_read)(part, _literal(reading)) for part in partitions)
        surveys = list(dask.compute(*map(dask.delayed(_survey), parts)))
        if not any(one.size for one in surveys):
            raise ValueError("there are no graphs to fit")
        return surveys, merge([one.reading for one in surveys if one.size])

    surveys, reading = survey({})
    if any("PyG" in one.reading and one.reading["PyG"] != reading["PyG"] for one in surveys if one.size):
        surveys, reading = survey(reading)  # a tensor looked one-hot in only some partitions
    parts = [
        dask.delayed(_read)(part, _literal(reading), one.size)
        for part, one in zip(partitions, surveys, strict=True)
    ]
    return parts, surveys, reading


def _fit_all(kernel: Kernel, *parts: Graphs) -> Kernel:
    return kernel._learned(Graphs.concatenate(parts))._comparing_with(Graphs.concatenate([]))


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
    kernel = feature_map._inner_kernel()._seeded(seed(None)).set_params(progress=False)
    # Keep the draws alike on all partitions.
    kernel.set_params(**{k: seed(v) for k, v in kernel.get_params().items() if k.endswith("random_state")})
    parts, surveys, reading = _read_alike(_delayed(partitions))
    fitted = _fit_all(kernel, *(survey.witnesses for survey in surveys))
    if fitted._learns:
        fitted = dask.delayed(_fit_all)(_literal(kernel), *parts).compute()
    fitted.reading_ = reading
    features = clone(feature_map)._fit_like(fitted, fitted.graphs_)
    if features.vocabulary_ is not None:
        found = [dask.delayed(_vocabulary)(_literal(fitted), part) for part in parts]
        while len(found) > 1:
            found = [dask.delayed(_union)(*found[i : i + 8]) for i in range(0, len(found), 8)]
        features._colors = [found[0].compute()]
    frozen, meta = _literal(features), scipy.sparse.csr_matrix((0, 0))
    chunks = [
        da.from_delayed(frozen.transform(part), (survey.size, features.n_features_out_), meta=meta)
        for part, survey in zip(parts, surveys, strict=True)
        if survey.size
    ]
    return da.concatenate(chunks)


def _as_array(result: Any) -> np.ndarray:
    """Put the arrays of a method that returns several along a last axis."""
    return np.stack(result, axis=-1) if isinstance(result, tuple) else np.asarray(result)


def _predict(model: Any, method: str, partition: Any, none: np.ndarray) -> np.ndarray:
    graphs = gather(_called(partition))
    return _as_array(getattr(model, method)(graphs)) if len(graphs) else none


def predict(model: Any, partitions: Iterable[Any], method: str = "predict") -> Any:
    """Return a fitted model's predictions for all partitions, as a lazy Dask array with a chunk for each.

    Partitions are as in ``feature_matrix``, but each is read only once, as the model's own graphs were.
    So the number of rows is known only where all are ``Graphs``. The model goes to each worker once.

    Parameters
    ----------
    model
        Any of lemango's models, or a pipeline or search that starts with one of its estimators.
    method
        The model's method to call, such as ``"predict_proba"``. ``"predict_interval"`` gives a pair of arrays.
    """
    if not callable(getattr(model, method, None)):
        raise ValueError(f"{model!r:.80} has no method {method!r}")
    check_is_fitted(model)
    # Our own models take no graphs at all, which shows the type and the columns of their results.
    blank = Graphs.concatenate([]) if isinstance(model, GraphEstimator) else Graphs.from_edges([], [0])
    example = getattr(model, method)(blank)
    none = _as_array(example)[:0]
    partitions, shared = partitions if isinstance(partitions, Graphs) else list(partitions), _literal(model)
    chunks = []
    for task, part in zip(_delayed(partitions), partitions, strict=True):
        shape = (len(part) if isinstance(part, Graphs) else np.nan, *none.shape[1:])
        chunks.append(da.from_delayed(dask.delayed(_predict)(shared, method, task, none), shape, none.dtype))
    whole = da.concatenate(chunks, allow_unknown_chunksizes=True) if chunks else da.from_array(none)
    return tuple(whole[..., i] for i in range(len(example))) if isinstance(example, tuple) else whole
