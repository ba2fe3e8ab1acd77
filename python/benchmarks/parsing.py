"""From SMILES to features, beside RDKit's parsing and Morgan counts, by the wall clock."""

from __future__ import annotations

from collections.abc import Callable

import pandas as pd
from measure import DATA, heading, row, seconds
from rdkit import Chem, rdBase
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

import lemango as lm


def jobs(smiles: list[str]) -> list[Callable[[], object]]:
    """Return the peer's job, and ours on one core and on two."""
    morgan = GetMorganGenerator(radius=2)

    def theirs() -> object:
        return [morgan.GetSparseCountFingerprint(m) for m in map(Chem.MolFromSmiles, smiles) if m]

    def ours(n_jobs: int) -> object:
        graphs = lm.Graphs.from_smiles(smiles, "empty", n_jobs=n_jobs)
        return lm.FeatureMap(lm.WeisfeilerLeman(n_iter=2, n_jobs=n_jobs)).fit_transform(graphs)

    return [theirs, lambda: ours(1), lambda: ours(2)]


def main() -> None:
    """Print the least times of three runs, which take turns."""
    rdBase.DisableLog("rdApp.*")
    heading("SMILES to features", "Data", "lemango, s", "RDKit, s", "Ratio", "On two cores, s", "Gain")
    for name in ("HIV.csv.gz", "Lipophilicity.csv"):
        timed = jobs(pd.read_csv(DATA / "molecules" / name)["smiles"].tolist())
        turns = [[seconds(job, runs=1) for job in timed] for _ in range(3)]
        theirs, one, two = map(min, zip(*turns, strict=True))
        row(name, one, theirs, one / theirs, two, one / two)


if __name__ == "__main__":
    main()
