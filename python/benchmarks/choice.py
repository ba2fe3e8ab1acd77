"""Every kernel's accuracy and time on five small datasets, with its default parameters.

Arguments, if any, select the rows whose kernel contains one of them.
"""

from __future__ import annotations

import sys
import time
from typing import Any

import numpy as np
from measure import dataset, heading, row, seconds
from sklearn.base import clone
from threadpoolctl import threadpool_limits

import lemango as lm

DATASETS = ("MUTAG", "PTC_MR", "ENZYMES", "PROTEINS", "IMDB-BINARY")
KERNELS = [
    lm.VertexHistogram(),
    lm.EdgeHistogram(),
    lm.WeisfeilerLeman(),
    lm.Tanimoto(),
    lm.RBF(),
    lm.OptimalAssignment(),
    lm.WassersteinWL(),
    lm.FiltrationKernel(),
    lm.CoreFramework(),
    lm.HigherOrderWL(),
    lm.SetWL(),
    lm.SampledWL(),
    lm.ShortestPath(),
    lm.RandomWalk(),
    lm.Graphlet(),
    lm.KDisc(),
    lm.NSPDK(),
    lm.OddSth(),
    lm.PyramidMatch(),
    lm.Propagation(),
    lm.HashGraphKernel(),
    lm.RBF(lm.MeanEmbedding(), power=1),
    lm.RBF(lm.SlicedWasserstein(), power=1),
    lm.GraphHopper(),
    lm.GraphInvariant(),
    lm.MultiscaleLaplacian(),
    lm.SubgraphMatching(),
]
SLOW = {("SubgraphMatching", "PROTEINS")}
"""What would take minutes, and is left out."""


def cell(kernel: Any, name: str) -> str:
    """Return the accuracy, and the CPU seconds for the matrix."""
    X, y = dataset(name)
    if (type(kernel).__name__, name) in SLOW:
        return "slow"
    if isinstance(kernel, lm.HashGraphKernel) and X.attributes is None:
        return ""
    seeds = {key: 0 for key in kernel.get_params() if key.endswith("random_state")}
    kernel, matrices = clone(kernel).set_params(n_jobs=1, progress=False, **seeds), []
    took = seconds(
        lambda: matrices.append(kernel.fit_transform(X)), runs=3, budget=0.3, clock=time.process_time
    )
    # Each graph carries its row of that matrix, so that it is not computed again.
    numbered = X.with_descriptors(np.arange(len(X)))
    stored = lm.CustomKernel(
        lambda A, B: matrices[0][np.ix_(*(Z.descriptors[:, 0].astype(int) for Z in (A, B)))]
    )
    result = lm.evaluate(stored, numbered, y, n_repeats=1, n_jobs=1, progress=False)
    return f"{100 * result.mean:.0f} ({took:.2g})"


def main(wanted: list[str]) -> None:
    """Print the table."""
    heading("Accuracy in percent (CPU seconds for the matrix)", "Kernel", *DATASETS)
    for kernel in KERNELS:
        if not wanted or any(word in repr(kernel) for word in wanted):
            row(f"`{kernel}`", *(cell(kernel, name) for name in DATASETS))


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:])
