"""The figures of docs/automatic.md: accuracy, speed, scale and honesty of the automatic models.

Name sections or datasets to run only those. Times are processor seconds on one thread, unless said.
"""

from __future__ import annotations

import argparse
import multiprocessing
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measure import DATA, dataset, heading, row, seconds
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import average_precision_score, roc_auc_score, root_mean_squared_error
from sklearn.model_selection import StratifiedKFold, train_test_split

import lemango as lm

GRAPHS = [
    "ENZYMES",
    "PROTEINS",
    "DD",
    "NCI1",
    "NCI109",
    "REDDIT-BINARY",
    "IMDB-BINARY",
    "IMDB-MULTI",
    "Synthie",
    "SYNTHETICnew",
    "DHFR",
    "BZR",
    "COX2",
    "BZR_MD",
    "COX2_MD",
    "EGO-1",
    "EGO-2",
    "MUTAG",
    "PTC_MR",
    "PTC_FM",
    "AIDS",
]
MOLECULES = {
    "freesolv": root_mean_squared_error,
    "esol": root_mean_squared_error,
    "lipophilicity": root_mean_squared_error,
    "bace": roc_auc_score,
    "bbbp": roc_auc_score,
    "hiv": roc_auc_score,
    "peptides-func": average_precision_score,
}
SMALL_MOLECULES = list(MOLECULES)[:5]
FOLDS = StratifiedKFold(10, shuffle=True, random_state=0)


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """Return a result with the processor time that it took, that of child processes included."""

    def now() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    began = now()
    return work(), now() - began


def graphs(args: argparse.Namespace) -> None:
    """Cross-validate on the TU datasets."""
    heading("Graphs", "Data", "`GraphClassifier`, %", "Ten folds, s")
    means = []
    for name in args.only or GRAPHS:
        model = lm.GraphClassifier(args.effort, n_jobs=1)
        result, spent = timed(partial(lm.evaluate, model, *dataset(name), cv=FOLDS, progress=False))
        means.append(100 * result.mean)
        row(name, f"{means[-1]:.1f}", spent)
    row("Mean", f"{np.mean(means):.1f}", "")


def split(name: str, part: str) -> tuple[pd.Series, np.ndarray]:
    """Return the SMILES and targets of one part of a molecular benchmark."""
    table = pd.read_csv(DATA / "benchmarks" / f"{name}.csv.gz").query("split == @part")
    return table["smiles"], table.filter(regex="^y").to_numpy().squeeze()


def is_regression(name: str) -> bool:
    """Return whether a molecular benchmark has measurements as its targets."""
    return MOLECULES[name] is root_mean_squared_error


def ours(name: str, args: argparse.Namespace) -> np.ndarray:
    """Fit on ``train`` from SMILES, and predict."""
    (smiles, y), parse = split(name, "train"), partial(lm.Graphs.from_smiles, errors="empty", n_jobs=1)
    model = (lm.GraphRegressor if is_regression(name) else lm.GraphClassifier)(
        args.effort, n_jobs=1, progress=False
    )
    model.fit(parse(smiles), y)
    return getattr(model, "decision_function", model.predict)(parse(split(name, args.part)[0]))


def forest(name: str, args: argparse.Namespace) -> np.ndarray:
    """Do the same with 500 trees on Morgan counts of radius 2."""
    from rdkit import Chem
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    def counts(smiles: pd.Series) -> np.ndarray:
        generator = GetMorganGenerator(radius=2)
        return np.array([generator.GetCountFingerprintAsNumPy(Chem.MolFromSmiles(text)) for text in smiles])

    (smiles, y), new = split(name, "train"), counts(split(name, args.part)[0])
    if is_regression(name):
        return RandomForestRegressor(500, random_state=0).fit(counts(smiles), y).predict(new)
    return RandomForestClassifier(500, random_state=0).fit(counts(smiles), y).predict_proba(new)[:, 1]


def chemprop(name: str, args: argparse.Namespace) -> np.ndarray:
    """Do the same with Chemprop's defaults. It also uses ``valid``, and runs in an environment of its own."""
    table = pd.read_csv(DATA / "benchmarks" / f"{name}.csv.gz").replace({"split": {"valid": "val"}})
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "data.csv"), index=False)
        task = "regression" if is_regression(name) else "classification"
        command = f"train -i data.csv -t {task} -s smiles --target-columns y --splits-column split -o out --pytorch-seed 0"
        subprocess.run([args.chemprop, *command.split()], cwd=folder, check=True, capture_output=True)
        return pd.read_csv(Path(folder, "out/model_0/test_predictions.csv"))["y"].to_numpy()


def _molecules(
    title: str, method: Callable[..., np.ndarray], names: list[str], args: argparse.Namespace
) -> None:
    heading(title, "Data", "Score", "Seconds")
    for name in args.only or names:
        predicted, spent = timed(partial(method, name, args))
        row(name, f"{MOLECULES[name](split(name, args.part)[1], predicted):.3f}", spent)


def molecules(args: argparse.Namespace) -> None:
    """Score the automatic models on the standard splits."""
    _molecules("Molecules: lemango", ours, list(MOLECULES), args)


def forests(args: argparse.Namespace) -> None:
    """Score a forest on the small ones."""
    _molecules("Molecules: forest", forest, SMALL_MOLECULES, args)


def peer(args: argparse.Namespace) -> None:
    """Score Chemprop on them, if its command is given."""
    if args.chemprop:
        _molecules("Molecules: Chemprop", chemprop, SMALL_MOLECULES, args)


def speed(_: argparse.Namespace) -> None:
    """Time the classifier on NCI1, by the wall clock."""
    import grakel

    (X, y), model = dataset("NCI1"), lm.GraphClassifier(n_jobs=1, progress=False)
    theirs = list(grakel.graph_from_networkx(X.to_networkx(), "label"))
    heading("Speed on NCI1", "Job", "Seconds")
    row(
        "GraKeL's WL matrix, 5 rounds",
        seconds(lambda: grakel.WeisfeilerLehman(n_iter=5, normalize=True).fit_transform(theirs)),
    )
    row('`fit`, `effort="quick"`', seconds(lambda: clone(model).set_params(effort="quick").fit(X, y)))
    row("`fit`", seconds(lambda: model.fit(X, y)))
    row("`fit`, two threads", seconds(lambda: clone(model).set_params(n_jobs=2).fit(X, y)))
    singles = list(X[::41])
    row(
        "`predict`, one packed graph", seconds(lambda: [model.predict(one) for one in singles]) / len(singles)
    )
    row("`evaluate`, ten folds", seconds(lambda: lm.evaluate(model, X, y, cv=FOLDS, progress=False)))


def _fit_qm9(n_train: int) -> tuple[float, float, float]:
    table = pd.read_csv(DATA / "molecules" / "qm9.csv.gz").sample(frac=1, random_state=0)
    y, (train, test) = table.select_dtypes("number").to_numpy(), (slice(0, n_train), slice(-2000, None))
    model, spent = timed(
        lambda: lm.GraphRegressor(n_jobs=1, progress=False).fit(table["smiles"][train], y[train])
    )
    error = (abs(model.predict(table["smiles"][test]) - y[test]) / y.std(axis=0)).mean()
    return spent, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, error


def large(_: argparse.Namespace) -> None:
    """Fit QM9's twelve targets from SMILES, each size in a process of its own, and test on 2,000 other molecules."""
    heading("QM9", "Molecules", "Seconds", "Peak, GB", "Mean absolute error, in deviations")
    for n_train in (20_000, 128_659):
        with multiprocessing.get_context("forkserver").Pool(1) as pool:  # a subprocess would inherit our peak
            row(n_train, *pool.apply(_fit_qm9, (n_train,)))


def honesty(_: argparse.Namespace) -> None:
    """Check intervals and probabilities on random splits."""
    heading("90% intervals", "Data", "Coverage, %", "Mean error of the narrower half", "Of the wider half")
    for name in SMALL_MOLECULES[:3]:
        table = pd.read_csv(DATA / "benchmarks" / f"{name}.csv.gz")
        X, y = lm.Graphs.from_smiles(table["smiles"]), table["y"].to_numpy()
        errors, widths = list[float](), list[float]()
        for seed in range(1 if len(X) > 2000 else 4):
            train, test = train_test_split(np.arange(len(X)), test_size=0.25, random_state=seed)
            low, high = lm.GraphRegressor(n_jobs=1).fit(X[train], y[train]).predict_interval(X[test])
            errors, widths = [*errors, *abs((low + high) / 2 - y[test])], [*widths, *(high - low) / 2]
        error, is_wide = np.array(errors), np.array(widths) > np.median(widths)
        row(name, 100 * (error <= widths).mean(), error[~is_wide].mean(), error[is_wide].mean())
    heading("Probabilities on NCI1", "Targets", "Accuracy, %", "Calibration error, ten bins")
    X, y = dataset("NCI1")
    train, test = train_test_split(np.arange(len(X)), test_size=0.4, random_state=0)
    for title, targets in ("True", y), ("Shuffled", np.random.default_rng(0).permutation(y)):
        model = lm.GraphClassifier(n_jobs=1).fit(X[train], targets[train])
        said, was = model.predict_proba(X[test])[:, 1], targets[test] == model.classes_[1]
        gaps = np.bincount((said * 10).astype(int).clip(0, 9), said - was)
        row(title, 100 * ((said > 0.5) == was).mean(), abs(gaps).sum() / len(test))


if __name__ == "__main__":
    sections = {
        section.__name__: section for section in (graphs, molecules, forests, peer, speed, large, honesty)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(sections))
    parser.add_argument("--only", nargs="+", metavar="DATA")
    parser.add_argument("--effort", default="normal")
    parser.add_argument(
        "--part", choices=["valid", "test"], default="test", help="the molecules that are scored"
    )
    parser.add_argument("--chemprop", help="the path of its command")
    arguments = parser.parse_args()
    for chosen in arguments.sections or sections:
        sections[chosen](arguments)
