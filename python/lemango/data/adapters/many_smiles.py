"""Parses many SMILES in several processes, as RDKit holds the GIL.

``multiprocessing`` would run a user's script again unless that has a ``__main__`` guard, and joblib's
workers would first import all of lemango, which takes as long as parsing some 10,000 molecules.
"""

from __future__ import annotations

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from lemango.data.adapters import standard_form
from lemango.data.adapters.standard_form import parse_to_binary

HEAD_START = 500
"""About how many molecules this process parses while another starts."""
_LEAST_SHARE, _MOST_SHARE = 1000, 50_000

_PROGRAM = """
import sys
source, share, *sys.path = sys.argv[1:]
import pathlib, pickle, runpy
share = pathlib.Path(share)
share.write_bytes(pickle.dumps(runpy.run_path(source)["parse_to_binary"](*pickle.loads(share.read_bytes()))))
"""


def n_processes(n_smiles: int, threads: int) -> int:
    """Return how many processes are worth it, this one included."""
    if getattr(sys, "frozen", False) or not sys.executable:  # there is no Python to start
        return 1
    return max(1, min(threads, (n_smiles - HEAD_START) // _LEAST_SHARE))


def _parsed(smiles: list[str], hydrogens: bool, count: int) -> list[bytes]:
    """Parse the first molecules here, and deal the rest out in turn."""
    shares = [slice(HEAD_START + i, None, count) for i in range(count)]
    found = [b""] * len(smiles)
    with ExitStack() as stack:
        folder, others = stack.enter_context(tempfile.TemporaryDirectory(prefix="lemango")), []
        for number, share in enumerate(shares[1:]):
            file = Path(folder, str(number))
            file.write_bytes(pickle.dumps((smiles[share], hydrogens)))
            command = [sys.executable, "-c", _PROGRAM, standard_form.__file__, str(file), *map(str, sys.path)]
            process = stack.enter_context(
                subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
                )
            )
            stack.callback(process.kill)
            others.append((share, file, process))
        for share in slice(HEAD_START), shares[0]:
            found[share] = parse_to_binary(smiles[share], hydrogens)
        for share, file, process in others:
            if process.wait() == 0:
                found[share] = pickle.loads(file.read_bytes())
            else:  # if the molecules are at fault, the user sees the error this way
                found[share] = parse_to_binary(smiles[share], hydrogens)
    return found


def binary_forms(smiles: list[str], hydrogens: bool, threads: int) -> Iterator[bytes]:
    """Yield what ``parse_to_binary`` returns, and hold only so much of it at a time."""
    step = _MOST_SHARE * threads
    for first in range(0, len(smiles), step):
        some = smiles[first : first + step]
        yield from _parsed(some, hydrogens, n_processes(len(some), threads))
