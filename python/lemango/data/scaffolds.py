"""Groups of molecules that share a scaffold."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from lemango.core.params import extra
from lemango.data.adapters.rdkit import Chemistry, standardized
from lemango.data.adapters.rdkit_export import to_rdkit
from lemango.data.graphs import Graphs


def scaffolds(molecules: Any, errors: Literal["raise", "empty"] = "raise") -> np.ndarray:
    """Return a group number per molecule, the same for those with the same Murcko scaffold.

    As ``groups`` in ``evaluate`` or ``fit``, they keep close analogues out of each other's test folds.
    A scaffold is the rings and what links them, without stereochemistry, so molecules without a
    ring share one group. Groups are numbered in order of appearance.

    Parameters
    ----------
    molecules
        SMILES, RDKit molecules, or ``Graphs`` read from them.
    errors
        As in ``Graphs.from_smiles``. With ``"empty"``, what cannot be parsed counts as without a ring.

    Examples
    --------
    >>> scaffolds(["Cc1ccccc1", "CCO", "Oc1ccccc1", "c1ccncc1"]).tolist()
    [0, 1, 0, 2]
    """
    murcko = extra("rdkit.Chem.Scaffolds.MurckoScaffold", "chem")
    packed = isinstance(molecules, Graphs)
    parsed = to_rdkit(molecules._packed) if packed else standardized(molecules, errors, Chemistry())
    numbers: dict[str, int] = {}
    texts = ("" if molecule is None else murcko.MurckoScaffoldSmiles(mol=molecule) for molecule in parsed)
    return np.array([numbers.setdefault(text, len(numbers)) for text in texts], np.int64)
