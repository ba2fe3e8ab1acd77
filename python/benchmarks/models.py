"""Times the kernel models where they are slowest, beside scikit-learn, in CPU seconds on one thread."""

from __future__ import annotations

import time
from collections.abc import Callable

import numpy as np
import sklearn.kernel_ridge
from measure import dataset, heading, row
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import lemango as lm


def cpu_seconds(work: Callable[[], object]) -> float:
    """Return the CPU time of one run."""
    began = time.process_time()
    work()
    return time.process_time() - began


def compare(task: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    """Print a row."""
    our_time, their_time = cpu_seconds(ours), cpu_seconds(theirs)
    row(task, our_time, their_time, their_time / our_time)


def many_classes(n_classes: int, n_graphs: int) -> None:
    """Time a fit with one C, and predictions. ``SVC`` gets its matrices from the same kernel, and does not calibrate."""
    X, y = dataset("NCI1")[0][:n_graphs], np.arange(n_graphs) % n_classes
    kernel = lm.WeisfeilerLeman(n_jobs=1, progress=False)
    ours, theirs = lm.KernelSVC(kernel, Cs=[10]), SVC(C=10, kernel="precomputed")
    task = f"{n_classes} classes, {n_graphs:,} graphs"
    compare(f"{task}: fit", lambda: ours.fit(X, y), lambda: theirs.fit(kernel.fit_transform(X), y))
    compare(f"{task}: predict", lambda: ours.predict(X), lambda: theirs.predict(kernel.transform(X)))


def ridge(n_graphs: int) -> None:
    """Time the choice among seven alphas. ``GridSearchCV`` takes five folds, where we leave one graph out."""
    X, kernel = dataset("NCI1")[0][:n_graphs], lm.WeisfeilerLeman(n_jobs=1, progress=False)
    peer = sklearn.kernel_ridge.KernelRidge(kernel="precomputed")
    search = GridSearchCV(peer, {"alpha": np.logspace(-5, 1, 7)}, scoring="neg_mean_absolute_error")
    compare(
        f"`KernelRidge`, {n_graphs:,} graphs",
        lambda: lm.KernelRidge(kernel).fit(X, X.n_edges),
        lambda: search.fit(kernel.fit_transform(X), X.n_edges),
    )


def unnormalised() -> None:
    """Time the default Cs on a matrix with huge entries, against the same kernel normalised."""
    X, y = dataset("PROTEINS")
    raw, normalised = (
        lm.KernelSVC(lm.ShortestPath(normalize=on, n_jobs=1, progress=False)) for on in (False, True)
    )
    compare(
        "Raw `ShortestPath` on PROTEINS; peer: normalised",
        lambda: raw.fit(X, y),
        lambda: normalised.fit(X, y),
    )


if __name__ == "__main__":
    heading("Kernel models", "Task", "lemango, s", "Peer, s", "Speed-up")
    with threadpool_limits(1):
        for shape in [(2, 4000), (10, 2500), (250, 1000), (250, 2500)]:
            many_classes(*shape)
        unnormalised()
        ridge(3360)
