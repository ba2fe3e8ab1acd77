"""Files on disk or in a zip, plain or compressed, behind one interface."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

_DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, OSError, NotImplementedError)
_SMALL_BYTES, _MOST_EXPANSION = 64 << 20, 200
_LONGEST_LINE = 1 << 24


def _most_bytes(size: int) -> int:
    """Return how large real data of this compressed size may be."""
    return max(_SMALL_BYTES, _MOST_EXPANSION * size)


def _absurd(name: str, size: int) -> ValueError:
    return ValueError(
        f"{name} expands from {size} bytes to over {_MOST_EXPANSION} times as many, which real data hardly does; "
        "if you trust it, unpack it first"
    )


class Source(NamedTuple):
    """A file."""

    name: str
    """What messages call it."""
    path: PurePosixPath
    """Its place within the folder or the zip that the user gave."""
    size: int
    open_raw: Callable[[], Any]

    @classmethod
    def of(cls, path: Path) -> Source:
        """Return a file on disk."""
        return cls(str(path), PurePosixPath(path.name), path.stat().st_size, partial(path.open, "rb"))

    @property
    def plain(self) -> PurePosixPath:
        """Its path without the ending of a compression."""
        return self.path.with_suffix("") if self.path.suffix.lower() in _DECOMPRESSORS else self.path

    @property
    def suffix(self) -> str:
        """The ending that names its format."""
        return self.plain.suffix.lower()

    @contextmanager
    def open(self) -> Iterator[Any]:
        """Open it for reading its decompressed bytes."""
        decompress = _DECOMPRESSORS.get(self.path.suffix.lower())
        try:
            with ExitStack() as stack:
                file = stack.enter_context(self.open_raw())
                yield stack.enter_context(decompress(file)) if decompress else file
        except _DAMAGE as error:
            if getattr(error, "errno", None):  # the system's own, unlike what gzip and bz2 raise
                raise
            raise ValueError(f"{self.name} is damaged, or not compressed as its name says: {error}") from None

    def read(self) -> bytes:
        """Return all its bytes."""
        content, most = bytearray(), _most_bytes(self.size)
        with self.open() as file:
            while len(content) <= most and (piece := file.read(1 << 20)):
                content += piece
        if len(content) > most:
            raise _absurd(self.name, self.size)
        return bytes(content)

    def lines(self, encoding: str, errors: str = "surrogateescape") -> Iterator[str]:
        """Yield its lines, each ending in a newline but perhaps the last. Undecodable bytes become surrogates."""
        with self.open() as file:
            try:
                text = io.TextIOWrapper(
                    file, "utf-8-sig" if encoding.lower() == "utf-8" else encoding, errors
                )
            except LookupError:
                raise ValueError(f"there is no encoding {encoding!r}") from None
            for number, line in enumerate(iter(partial(text.readline, _LONGEST_LINE), ""), 1):
                if "\0" in line:
                    raise ValueError(
                        f"{self.name}, line {number} is no {encoding} text; "
                        "save the file as UTF-8, or name its encoding, as in --encoding utf-16"
                    )
                if len(line) == _LONGEST_LINE:
                    raise ValueError(f"{self.name}, line {number} has over {_LONGEST_LINE} characters")
                yield line


def check_expansion(archive: zipfile.ZipFile, name: str, size: int) -> None:
    """Refuse a zip of so many bytes if it expands absurdly. No member gives more than it declares."""
    if sum(member.file_size for member in archive.infolist()) > _most_bytes(size):
        raise _absurd(name, size)


def visible(path: PurePosixPath) -> bool:
    """Return whether a place in a folder or a zip is not hidden."""
    return not any(part.startswith((".", "~$")) or part == "__MACOSX" for part in path.parts)


def in_folder(folder: Path) -> list[Source]:
    """Return the files at any depth in a folder, without hidden ones."""
    places = ((path, PurePosixPath(path.relative_to(folder).as_posix())) for path in folder.rglob("*"))
    return [
        Source.of(path)._replace(path=place) for path, place in places if visible(place) and path.is_file()
    ]


def in_zip(archive: zipfile.ZipFile, path: Path) -> list[Source]:
    """Return the files in an open zip, without hidden ones."""
    check_expansion(archive, str(path), path.stat().st_size)
    sources = []
    for member in archive.infolist():
        if member.flag_bits & 1:
            raise ValueError(f"{path} is encrypted; unpack it first")
        place = PurePosixPath(member.filename.replace("\\", "/"))
        if not member.is_dir() and place.name and visible(place):
            sources.append(Source(f"{path}/{place}", place, member.file_size, partial(archive.open, member)))
    return sources
