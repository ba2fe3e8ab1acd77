"""Times whole experiments, conversion and large collections beside their peers, on one thread.

Arguments, if any, select the parts: svm, conversion, molecules, quality.
"""

from __future__ import annotations

import multiprocessing
import resource
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path
from typing import Any

import grakel
import numpy as np
import pandas as pd
import scipy.sparse
from kernels import for_grakel, grakel_wl
from measure import DATA, dataset, heading, row, seconds
from rdkit import Chem, RDLogger
from rdkit.Chem import rdFingerprintGenerator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import normalize
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import lemango as lm
from lemango.data.folds import deal_folds

COLUMNS = ("Task", "lemango, s", "Peer, s", "Speed-up")
CS = np.logspace(-3, 3, 7)
HIV = DATA / "molecules" / "HIV.csv.gz"


def compare(task: str, ours: float, theirs: float) -> None:
    """Print a row."""
    row(task, ours, theirs, theirs / ours)


def libsvm_fold(matrices: list[np.ndarray], y: np.ndarray, inner: np.ndarray) -> float:
    """Return the accuracy on the graphs whose ``inner`` fold is -1, with rounds and C chosen on the rest."""

    def correct(K: np.ndarray, train: np.ndarray, test: np.ndarray, Cs: Any) -> np.ndarray:
        known, new = K[np.ix_(train, train)], K[np.ix_(test, train)]
        return np.array(
            [(SVC(C=C, kernel="precomputed").fit(known, y[train]).predict(new) == y[test]).sum() for C in Cs]
        )

    scores = [
        sum(correct(K, (inner >= 0) & (inner != f), inner == f, CS) for f in range(10)) for K in matrices
    ]
    h, c = np.unravel_index(np.array(scores).argmax(), (len(matrices), len(CS)))
    return correct(matrices[h], inner >= 0, inner < 0, [CS[c]])[0] / (inner < 0).sum()


def svm() -> None:
    """Time one repetition of ``evaluate`` against the same folds and grid with scikit-learn's SVC."""
    heading("Nested cross-validation", *COLUMNS, "Our accuracy", "Its accuracy")
    for name, n_folds in (("PROTEINS", 10), ("NCI1", 2)):  # all ten would take libsvm a quarter of an hour
        X, y = dataset(name)
        ours = lm.evaluate(lm.WeisfeilerLeman(), X, y, {"n_iter": range(6)}, 1, n_jobs=1, progress=False)
        matrices = [lm.WeisfeilerLeman(h).fit_transform(X) for h in range(6)]
        scores, theirs = [], 0.0
        for train, _ in ours.splits[:n_folds]:
            inner = np.full(len(y), -1)
            inner[train] = deal_folds(y[train], 10, 0)  # those of evaluate
            theirs += 10 / n_folds * seconds(lambda: scores.append(libsvm_fold(matrices, y, inner)), runs=1)  # noqa: B023
        row(
            name,
            ours.seconds,
            theirs,
            theirs / ours.seconds,
            f"{ours.scores[0, :n_folds].mean():.2%}",
            f"{np.mean(scores):.2%}",
        )


def conversion() -> None:
    """Time the ways in, and a single prediction."""
    heading("Input, and one new graph", *COLUMNS)
    X, y = dataset("NCI1")
    graphs, wl = X.to_networkx(), lm.WeisfeilerLeman(5, n_jobs=1, progress=False)
    theirs = seconds(lambda: grakel_wl().fit_transform(grakel.graph_from_networkx(graphs, "label")))
    compare("NCI1 from networkx to the WL matrix; GraKeL", seconds(lambda: wl.fit_transform(graphs)), theirs)

    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(DATA / "tu" / "QM9_3D.zip") as archive:
        archive.extractall(folder)
        files = list(Path(folder).rglob("QM9*.txt"))
        kinds = [float if "attributes" in path.name else int for path in files]
        theirs = seconds(
            lambda: [np.loadtxt(path, kind, delimiter=",") for path, kind in zip(files, kinds, strict=True)]
        )
        compare("QM9_3D from a folder; numpy.loadtxt", seconds(lambda: lm.load_tu(folder)), theirs)
        theirs = seconds(
            lambda: [
                np.loadtxt(archive.open(path.relative_to(folder).as_posix()), kind, delimiter=",")
                for path, kind in zip(files, kinds, strict=True)
            ]
        )
        compare(
            "QM9_3D from its zip; numpy.loadtxt", seconds(lambda: lm.load_tu(str(archive.filename))), theirs
        )

    model, peer, new = lm.KernelSVC(wl, Cs=[10]).fit(X[1:], y[1:]), grakel_wl().fit(for_grakel(X[1:])), X[0]
    theirs = seconds(partial(peer.transform, for_grakel(new)))
    compare(
        "One graph scored against NCI1; GraKeL's transform",
        seconds(lambda: model.predict(new), runs=50),
        theirs,
    )


def hashed() -> lm.FeatureMap:
    """Return hashed WL features of two rounds."""
    return lm.FeatureMap(lm.WeisfeilerLeman(2, n_jobs=1, progress=False), 2**20)


def million(X: lm.Graphs) -> tuple[float, float]:
    """Return the seconds for ten copies of the graphs, and the process's peak memory in GB."""
    many = lm.Graphs.concatenate([X] * 10)
    time = seconds(lambda: hashed().fit_transform(many), runs=2, budget=60)
    return time, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def molecules() -> None:
    """Time hashed features against Morgan count fingerprints of radius 2."""
    heading("Molecules in memory", *COLUMNS)
    distinct = [m for m in map(Chem.MolFromSmiles, pd.read_csv(HIV).smiles) if m is not None]
    X = lm.Graphs.from_rdkit(distinct)[np.arange(100_000) % len(distinct)]
    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2**20)
    ours = seconds(lambda: hashed().fit_transform(X))
    compare(
        "100,000; Morgan", ours, seconds(lambda: morgan.GetCountFingerprints((distinct * 3)[:100_000], 1))
    )
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        time, peak = pool.apply(million, (X,))
    print(f"\nA million take {time:.3g} s, {time / ours:.1f} times as long, with a peak of {peak:.1f} GB.")


def quality() -> None:
    """Compare the ROC-AUC of a logistic regression on our features and on Morgan's."""
    table = pd.read_csv(HIV)
    parsed = table.smiles.map(Chem.MolFromSmiles).dropna()
    y, morgan = (
        table.HIV_active[parsed.index],
        rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2**20),
    )
    counts = [fingerprint.GetNonzeroElements() for fingerprint in morgan.GetCountFingerprints(list(parsed))]
    entries = np.array(
        [(count, i, column) for i, own in enumerate(counts) for column, count in own.items()]
    ).T
    features = {
        "Morgan counts": normalize(scipy.sparse.csr_matrix((entries[0].astype(float), entries[1:]))),
        "WL, elements": hashed().fit_transform(lm.Graphs.from_rdkit(parsed, invariants="element")),
        'WL, `invariants="morgan"`': hashed().fit_transform(
            lm.Graphs.from_rdkit(parsed, invariants="morgan")
        ),
    }
    heading("HIV, five folds", "Features", "ROC-AUC")
    for name, F in features.items():
        model, folds = (
            LogisticRegression(C=10, solver="liblinear"),
            StratifiedKFold(5, shuffle=True, random_state=0),
        )
        row(name, cross_val_score(model, F[:, np.unique(F.indices)], y, cv=folds, scoring="roc_auc").mean())


if __name__ == "__main__":
    RDLogger.DisableLog("rdApp.*")
    with threadpool_limits(1):
        for part in (conversion, molecules, quality, svm):
            if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
                part()
