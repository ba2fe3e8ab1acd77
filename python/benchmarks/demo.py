"""Classifies a TU dataset, or generated graphs, with several kernels."""

from __future__ import annotations

import sys
from functools import partial
from typing import Any

from measure import seconds

import lemango as lm


def classify(title: str, X: lm.Graphs, y: Any) -> None:
    """Print each kernel's accuracy, and the time for its matrix and for the whole evaluation."""
    kernels = {
        "Weisfeiler-Leman": lm.WeisfeilerLeman(),
        "WL optimal assignment": lm.OptimalAssignment(),
        "Local 2-WL": lm.HigherOrderWL(),
        "Shortest path": lm.ShortestPath(),
        "Filtration": lm.FiltrationKernel(),
        "Hash graph kernel": lm.HashGraphKernel(random_state=0),
    }
    print(f"\n{title}\n{X}\n\n{'kernel':24}{'score':>14}{'matrix':>11}{'10 folds':>11}")
    for name, kernel in kernels.items():
        try:
            matrix = seconds(partial(kernel.fit_transform, X), runs=1)
        except (ValueError, MemoryError) as error:
            print(f"{name:24}  skipped: {str(error).partition(';')[0]}")
            continue
        result = lm.evaluate(kernel, X, y, n_repeats=1)
        score = f"{result.mean:.1%}" if result.task == "classification" else f"MAE {result.mean:.4g}"
        print(f"{name:24}{score:>14}{matrix:>9.3f} s{result.seconds:>9.2f} s", flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        classify(sys.argv[1], *lm.load_tu(sys.argv[1]))
    else:
        classify("Circular skip links: ten classes that plain WL cannot tell apart", *lm.make_csl())
        classify("Synthie: four classes that need both structure and attributes", *lm.make_synthie(0))
