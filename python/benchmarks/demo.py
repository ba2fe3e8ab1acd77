"""Cross-validates the automatic model beside two single kernels, on a file of yours or on generated graphs."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

import lemango as lm


def show(title: str, X: lm.Graphs, y: Any) -> None:
    """Print each model's score over ten folds, and then what the automatic one is made of."""
    print(f"\n{title}\n{X}\n")
    singles = {
        "Local 2-WL": lm.HigherOrderWL(n_iter=2),
        "Mean embedding": lm.RBF(lm.MeanEmbedding(n_features=256, structure=True, random_state=0), power=1),
    }
    results = {name: lm.evaluate(kernel, X, y, n_repeats=1) for name, kernel in singles.items()}
    classifies = results["Local 2-WL"].task == "classification"
    model = lm.GraphClassifier() if classifies else lm.GraphRegressor()
    results[type(model).__name__] = lm.evaluate(model, X, y, n_repeats=1)
    print(f"{'model':20}{'score':>12}{'10 folds':>11}")
    for name, result in results.items():
        score = f"{result.mean:.1%}" if classifies else f"MAE {result.mean:.4g}"
        print(f"{name:20}{score:>12}{result.seconds:>9.1f} s")
    print(f"\n{model.fit(X, y).report_[['score', 'weight']].head(4).round(2)}")


def networks(seed: int = 0, n: int = 24) -> tuple[lm.Graphs, list[str]]:
    """Return random networks of equal size, whose edges prefer near vertices, hubs or neither."""
    random, (u, v) = np.random.default_rng(seed), np.triu_indices(n, 1)
    kinds, edges = ["near", "hubs", "neither"] * 120, []
    for number, kind in enumerate(kinds):
        place = random.random(n)
        liking = {
            "near": np.exp(-9 * abs(place[u] - place[v])),
            "hubs": place[u] * place[v],
            "neither": np.ones(len(u)),
        }[kind]
        chosen = random.choice(len(u), 2 * n, replace=False, p=liking / liking.sum())
        edges.append(np.column_stack([u[chosen], v[chosen]]) + number * n)
    return lm.Graphs.from_edges(np.vstack(edges), [n] * len(kinds)), kinds


if __name__ == "__main__":
    if len(sys.argv) > 1:
        show(sys.argv[1], *lm.load_data(*sys.argv[1:]))
    else:
        show("Three kinds of random network", *networks())
