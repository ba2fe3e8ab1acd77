"""Saving estimators and graphs in a versioned file that runs no code; see docs/format.md."""

from __future__ import annotations

import hashlib
import io
import json
import math
import re
import zipfile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from lemango.core import native
from lemango.core.files import PathLike, replacing
from lemango.data.graphs import Graphs
from lemango.data.items import Items
from lemango.estimator import GraphEstimator

VERSION = 1
_SEAL = re.compile(rb"lemango (\d{4}) ([0-9a-f]{64})")
_SEAL_BYTES, _DIGEST_BYTES = 77, 64
_DTYPE = re.compile(r"[<|][biufU][1-9]\d*")


def _estimators() -> dict[str, type]:
    import lemango

    exported = {name: getattr(lemango, name) for name in lemango.__all__}
    return {
        name: cls
        for name, cls in exported.items()
        if isinstance(cls, type) and issubclass(cls, GraphEstimator)
    }


def _is_fitted_name(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def _encode(value: Any, archive: zipfile.ZipFile) -> Any:
    """Return a value as JSON, in which every object is ``{kind: content}``."""

    def each(values: Any) -> list[Any]:
        return [_encode(item, archive) for item in values]

    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else {"float": repr(value)}
    if isinstance(value, list):
        return each(value)
    if isinstance(value, tuple):
        return {"tuple": each(value)}
    if isinstance(value, range):
        return {"range": [value.start, value.stop, value.step]}
    if isinstance(value, dict):
        return {"dict": [each(pair) for pair in value.items()]}
    if isinstance(value, np.ndarray) and _DTYPE.fullmatch((dtype := value.dtype.newbyteorder("<")).str):
        name = f"arrays/{len(archive.filelist)}"
        archive.writestr(zipfile.ZipInfo(name), value.astype(dtype, copy=False).tobytes())
        return {"array": [name, dtype.str, value.shape]}
    if isinstance(value, np.random.RandomState):
        return {"random_state": each(value.get_state())}
    if isinstance(value, Graphs | Items):
        return {type(value).__name__.lower(): each(value.__reduce__()[1])}
    if isinstance(value, GraphEstimator) and _estimators().get(type(value).__name__) is type(value):
        fitted = {name: item for name, item in vars(value).items() if _is_fitted_name(name)}
        return {"estimator": each([type(value).__name__, value.get_params(deep=False), fitted])}
    raise ValueError(
        f"only lemango's estimators and Graphs can be saved, and not {value!r:.80}; pickle it instead"
    )


def _decode(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [_decode(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    content = _decode(content, archive)
    if kind == "array":
        name, dtype, shape = content
        if not _DTYPE.fullmatch(dtype):
            raise ValueError(f"an array of {dtype!r}")
        return np.frombuffer(_member(archive, name), dtype).reshape(shape).copy()
    if kind == "random_state":
        random = np.random.RandomState()
        if not 0 <= content[2] <= len(content[1]):
            raise ValueError("a random state out of range")
        random.set_state(tuple(content))
        return random
    if kind == "graphs":
        graphs = Graphs(*content)
        native.call("validate", graphs=graphs._request())
        if len(graphs) != len(graphs.n_nodes):
            raise ValueError("graphs without their directions")
        return graphs
    if kind == "estimator":
        name, params, fitted = content
        estimator = _estimators()[name](**params)
        if not all(map(_is_fitted_name, fitted)):
            raise ValueError(f"the attributes {list(fitted)}")
        vars(estimator).update(fitted)
        return estimator
    if kind == "dict" and any(key == "$array" for key, _ in content):  # Go would take it for an address
        raise ValueError("a reserved key")
    builders: dict[str, Any] = {"float": float, "tuple": tuple, "dict": dict}
    return (
        {"range": range, "items": Items}[kind](*content)
        if kind in ("range", "items")
        else builders[kind](content)
    )


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:  # so nothing is larger than the file
        raise ValueError(f"{name} is compressed")
    return archive.read(name)


def _digest(file: BinaryIO) -> bytes:
    """Return the SHA-256 of all that precedes the place of the digest, and stay there."""
    left, digest = file.seek(-_DIGEST_BYTES, io.SEEK_END), hashlib.sha256()
    file.seek(0)
    while chunk := file.read(min(left, 1 << 20)):
        digest.update(chunk)
        left -= len(chunk)
    return digest.hexdigest().encode()


def save(estimator: Any, path: PathLike) -> None:
    """Write an estimator, fitted or not, or ``Graphs`` to one file.

    The file holds arrays and JSON. It appears complete or not at all, and every
    later version of lemango opens it.
    """
    if not isinstance(estimator, GraphEstimator | Graphs):
        raise ValueError(f"only lemango's estimators and Graphs can be saved, not {type(estimator).__name__}")
    with replacing(path) as file:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo("object.json"), json.dumps(_encode(estimator, archive)))
            archive.comment = b"lemango %04d %s" % (VERSION, b"0" * _DIGEST_BYTES)
        digest = _digest(file)
        file.seek(-_DIGEST_BYTES, io.SEEK_END)
        file.write(digest)


def load(path: PathLike) -> Any:
    """Read what ``save`` wrote. A file that is truncated, altered or of a newer format is a ``ValueError``."""
    with Path(path).expanduser().open("rb") as file:
        size = file.seek(0, io.SEEK_END)
        file.seek(max(0, size - _SEAL_BYTES))
        seal = _SEAL.fullmatch(file.read())
        if seal is None:
            raise ValueError(f"{path} is truncated or altered, or was not written by lemango.save")
        if (version := int(seal[1])) > VERSION:
            raise ValueError(
                f"{path} has format version {version}, which is newer than {VERSION}; upgrade lemango"
            )
        native.reserve(2 * size, f"loading {path}", "use a machine with more")
        if _digest(file) != seal[2]:
            raise ValueError(f"{path} was altered or damaged after it was saved")
        try:
            with zipfile.ZipFile(file) as archive:
                loaded = _decode(json.loads(_member(archive, "object.json")), archive)
            if not isinstance(loaded, GraphEstimator | Graphs):
                raise TypeError(type(loaded).__name__)
        except MemoryError:
            raise
        except Exception as error:  # the seal is right, so another program wrote the content
            raise ValueError(f"{path} does not hold what lemango.save writes: {error!r:.200}") from error
        return loaded
