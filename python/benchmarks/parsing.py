"""From SMILES to graphs and to features, beside RDKit's parsing and Morgan counts, in CPU time on one thread.

Run it with the folder that holds ``HIV.csv.gz`` and ``Lipophilicity.csv``.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from rdkit import Chem, rdBase
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

import lemango as lm


def jobs(smiles: list[str]) -> dict[str, Callable[[], object]]:
    """Return what is timed, with the peer first."""
    morgan, features = GetMorganGenerator(radius=2), lm.FeatureMap(lm.WeisfeilerLeman(n_iter=2, n_jobs=1))

    def read() -> lm.Graphs:
        return lm.Graphs.from_smiles(smiles, "empty", "morgan")

    return {
        "RDKit, parsing and Morgan counts": lambda: [
            morgan.GetSparseCountFingerprint(molecule)
            for molecule in map(Chem.MolFromSmiles, smiles)
            if molecule
        ],
        "from_smiles": read,
        "from_smiles and FeatureMap": lambda: features.fit_transform(read()),
    }


def main(folder: Path) -> None:
    """Print the least time of three runs, which take turns."""
    rdBase.DisableLog("rdApp.*")
    for name in ("HIV.csv.gz", "Lipophilicity.csv"):
        timed = jobs(pd.read_csv(folder / name)["smiles"][:10_000].tolist())
        seconds = dict.fromkeys(timed, float("inf"))
        for job in [*timed] * 3:
            began = time.process_time()
            timed[job]()
            seconds[job] = min(seconds[job], time.process_time() - began)
        for job, own in seconds.items():
            print(f"| {name} | {job} | {own:.2f} s | {own / next(iter(seconds.values())):.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
