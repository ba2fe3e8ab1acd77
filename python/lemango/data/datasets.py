"""Reading, downloading and generating datasets."""

from __future__ import annotations

import base64
import os
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from lemango.core import native
from lemango.core.files import PathLike
from lemango.core.params import Seed, for_json, seed
from lemango.data.graphs import Graphs

TU_URL = "https://www.chrsmrrs.com/graphkerneldatasets"


def _read(operation: str, path: PathLike, **options: Any) -> Any:
    name = base64.b64encode(os.fsencode(Path(path).expanduser())).decode()
    return native.call(operation, None, "auto", path=name, **options)


def _dataset(reply: dict[str, Any]) -> tuple[Graphs, Any]:
    y = native.matrix(reply["targets"])
    if y is not None:
        y = (y[:, 0] if y.shape[1] == 1 else y).astype(np.int64 if reply["classes"] else float)
    return Graphs._from_reply(reply["graphs"]), y


def load_tu(path: PathLike, directed: bool = False) -> tuple[Graphs, Any]:
    """Read a dataset in the TUDataset format from a folder or a zip file.

    An edge that is listed once, twice or repeatedly is one edge. With ``directed``,
    each row is an arc instead, as it is in the directed graphs that ``save_tu`` wrote.

    Returns
    -------
    X : Graphs
    y : ndarray or None
        The graph labels, or else the graph attributes.
    """
    return _dataset(_read("load_tu", path, directed=for_json("directed", directed)))


def load_graph6(path: PathLike) -> Graphs:
    """Read a file with one graph per line in graph6, sparse6 or digraph6, which may be gzipped."""
    return Graphs._from_reply(_read("load_graph6", path))


def _is_whole_zip(path: str) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error, EOFError):
        return False


def fetch_tu(
    name: str, directed: bool = False, *, cache: PathLike | None = None, url: str | None = None
) -> tuple[Graphs, Any]:
    """Download a dataset of the TUDataset collection once, and read it as ``load_tu`` does.

    Parameters
    ----------
    name
        The name at https://chrsmrrs.github.io/datasets/, such as ``"MUTAG"``.
    directed
        As in ``load_tu``.
    cache
        Where the zip files are kept: by default ``$LEMANGO_DATA``, or else the user's cache folder.
    url
        Where to download from: by default ``$LEMANGO_TU_URL``, or else the collection's site.
    """
    import pooch
    import requests

    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.+-]*", name):
        raise ValueError(f'name must be that of a TU dataset, such as "MUTAG", not {name!r}')
    folder = Path(cache or os.environ.get("LEMANGO_DATA") or pooch.os_cache("lemango")).expanduser()
    address = f"{(url or os.environ.get('LEMANGO_TU_URL') or TU_URL).rstrip('/')}/{name}.zip"

    def download(source: str, file: str, _: object) -> None:
        pooch.HTTPDownloader(timeout=30)(source, file, None)
        if not _is_whole_zip(file):  # before pooch moves it into the cache
            raise OSError(f"the download of {address} is no whole zip file, and was not kept; try again")

    try:
        shelf = pooch.Pooch(folder, "", registry={f"{name}.zip": None}, urls={f"{name}.zip": address})
        path = shelf.fetch(f"{name}.zip", downloader=download)
    except requests.RequestException as error:
        if error.response is not None and error.response.status_code == 404:
            raise ValueError(
                f"there is no dataset named {name!r} at {address}; names are case-sensitive"
            ) from None
        raise ConnectionError(
            f"could not download {address}; check the network, or put the file in {folder} yourself ({error})"
        ) from None
    return load_tu(path, directed)


def make_csl() -> tuple[Graphs, np.ndarray]:
    """Generate the 150 circular skip link graphs, whose ten classes 1-WL cannot tell apart.

    Examples
    --------
    >>> X, y = make_csl()
    >>> len(X), len(set(y))
    (150, 10)
    """
    return _dataset(native.call("csl"))


def make_synthie(random_state: Seed = None) -> tuple[Graphs, np.ndarray]:
    """Generate 400 graphs whose four classes need both structure and attributes (§3.2.5)."""
    return _dataset(native.call("synthie", seed=seed(random_state)))
