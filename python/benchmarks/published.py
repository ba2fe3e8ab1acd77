"""The thesis's tables, and the experiment behind each of their cells."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import lemango as lm


@dataclass(frozen=True)
class Row:
    """A method with its published figures, in the order of its table's columns."""

    name: str
    published: str
    estimator: Any
    grid: dict[str, Any] = field(default_factory=dict)
    cutoff: float | None = None
    """For QM9, the distance within which atoms are joined, or ``None`` for the bonds."""


@dataclass(frozen=True)
class Table:
    """A table of the thesis."""

    title: str
    kind: str
    """``accuracy``, ``training`` (accuracy on the training folds), ``time`` or ``errors``."""
    columns: list[str]
    protocol: str
    rows: list[Row]
    degrees: bool = False
    """Whether degrees stand in for missing vertex labels."""


ROUNDS, ROUNDS_4, ROUNDS_3 = ({"n_iter": range(last + 1)} for last in (5, 4, 3))
BASE_ROUNDS, BASE_ROUNDS_4 = ({"base__n_iter": range(last + 1)} for last in (5, 4))
ATTRIBUTED = ["ENZYMES", "FRANKENSTEIN", "PROTEINS", "SYNTHETICnew", "Synthie"]
LABELLED = ["ENZYMES", "IMDB-BINARY", "IMDB-MULTI", "NCI1", "NCI109", "PTC_FM", "PROTEINS", "REDDIT-BINARY"]
LARGE = ["PROTEINS", "REDDIT-BINARY", "REDDIT-MULTI-5K"]
NETWORKS = ["PROTEINS", "IMDB-BINARY", "IMDB-MULTI", "PTC_FM", "NCI1", "MUTAG", "PTC_MR"]
WITHOUT_DATA = ["FRANKENSTEIN", "REDDIT-MULTI-5K"]
"""Columns that are left out."""
TARGETS = ["μ", "α", "HOMO", "LUMO", "gap", "⟨R²⟩", "ZPVE", "U₀", "U", "H", "G", "Cv"]


def _attribute_rows(accuracy: bool) -> list[Row]:
    h = 3 if accuracy else 5
    hashed_wl = "67.6 73.6 76.7 98.8 96.8", "32.1 497.7 82.4 22.5 168.0"
    methods: list[tuple[str, Any, dict[str, Any], str, str]] = [
        ("WL", lm.WeisfeilerLeman(h), ROUNDS_4, "54.0 73.5 75.0 98.6 53.6", "1.3 25.1 4.1 0.7 1.0"),
        ("SP", lm.ShortestPath(), {}, "42.9 69.5 75.7 83.3 53.8", "1.5 22.9 5.9 3.3 3.7"),
        (
            "HGK-SP",
            lm.HashGraphKernel(lm.ShortestPath()),
            {},
            "71.3 70.1 77.5 96.5 94.3",
            "43.3 197.8 107.1 80.6 714.4",
        ),
        ("HGK-WL", lm.HashGraphKernel(lm.WeisfeilerLeman(h)), BASE_ROUNDS_4, *hashed_wl),
        (
            "HGK-WL, `separate=True`",
            lm.HashGraphKernel(lm.WeisfeilerLeman(h), separate=True),
            BASE_ROUNDS_4,
            *hashed_wl,
        ),
        ("GraphHopper", lm.GraphHopper(), {}, "68.8 68.5 72.3 85.1 73.2", "365.8 16329 3396.2 275.3 348.2"),
        (
            "GraphInvariant",
            lm.GraphInvariant(),
            {},
            "71.7 76.3 76.9 83.1 95.8",
            "1748.8 26717.3 7905.2 3814.5 5523.0",
        ),
        ("Propagation", lm.Propagation(h), ROUNDS_4, "69.2 OOM 73.5 91.7 50.2", "43.8 OOM 208.1 15.1 45.3"),
    ]
    return [
        Row(name, a, kernel, grid) if accuracy else Row(name, t, kernel)
        for name, kernel, grid, a, t in methods
    ]


def _tuple_rows(accuracy: bool) -> list[Row]:
    higher = lm.HigherOrderWL
    methods: list[tuple[str, Any, dict[str, Any], str, str]] = [
        ("Graphlet", lm.Graphlet(), {}, "41.0 59.4 40.8 72.1 72.3 58.3 72.9 60.1", "<1 <1 <1 <1 <1 <1 <1 2"),
        ("SP", lm.ShortestPath(), {}, "42.3 59.2 39.6 74.5 73.4 62.1 76.4 84.7", "<1 <1 <1 2 2 <1 <1 1125"),
        (
            "WL",
            lm.WeisfeilerLeman(),
            ROUNDS,
            "53.4 72.4 50.6 83.1 85.2 62.9 73.7 75.3",
            "<1 <1 <1 2 2 <1 <1 2",
        ),
        (
            "2-WL",
            higher(2, "global"),
            ROUNDS,
            "39.4 69.6 48.0 67.3 68.0 57.1 75.2 OOM",
            "296 86 42 1402 1410 11 14237 OOM",
        ),
        (
            "3-WL",
            higher(3, "global"),
            ROUNDS,
            "46.1 69.7 47.8 OOT OOT 58.0 OOM OOM",
            "74430 17552 5184 OOT OOT 1117 OOM OOM",
        ),
        (
            "δ-2-WL",
            higher(2, "delta"),
            ROUNDS,
            "39.3 69.8 48.0 67.5 68.1 57.1 75.2 OOM",
            "296 88 44 1465 1472 11 14390 OOM",
        ),
        (
            "δ-3-WL",
            higher(3, "delta"),
            ROUNDS,
            "46.1 69.7 47.8 OOT OOT 58.0 OOM OOM",
            "70736 17809 3433 OOT OOT 1114 OOM OOM",
        ),
        (
            "δ-2-LWL",
            higher(2),
            ROUNDS,
            "57.5 73.7 50.8 85.3 84.6 57.3 74.6 89.4",
            "30 24 19 99 100 <1 241 57110",
        ),
        (
            "δ-3-LWL",
            higher(3),
            ROUNDS,
            "60.9 73.6 49.7 84.0 83.0 58.0 OOM OOM",
            "4464 3433 2070 17832 17898 96 OOM OOM",
        ),
    ]
    return [
        Row(name, a, kernel, grid) if accuracy else Row(name, t, kernel)
        for name, kernel, grid, a, t in methods
    ]


def _set_rows(k: int, published: str) -> list[Row]:
    return [
        Row(f"{k}-WL", published, lm.SetWL(k), ROUNDS),
        Row(f"{k}-WL, `local=True`", published, lm.SetWL(k, local=True), ROUNDS),
    ]


def _network(orders: tuple[int, ...], head_only: bool = False) -> Any:
    return lm.KGNNClassifier(orders, n_iter_no_change=15, head_only=head_only)


def _architecture(name: str) -> Any:
    return lm.GNNClassifier(name, n_iter_no_change=15)


def _thesis_regressor(*orders: int) -> Any:
    """Return a k-GNN as §4.5.3 configures it."""
    options: dict[str, Any] = {
        "learning_rate": 0.01,
        "aggregation": "sum",
        "pooling": "mean",
        "average": False,
    }
    return lm.KGNNRegressor(orders, 200, loss="squared", n_radial=0, linear_start=False, **options)


def _sampled_rows(published: dict[int, str], grid: dict[str, Any]) -> list[Row]:
    return [
        Row(f"δ-3-LWL, {n} samples{name}", figures, lm.SampledWL(n_samples=n, count_explored=explored), grid)
        for n, figures in published.items()
        for explored, name in ((True, ""), (False, ", Algorithm 2"))
    ]


AUTOMATIC = Row("`GraphClassifier`", "", lm.GraphClassifier())
COSINE: dict[str, Any] = {"epochs": 30, "learning_rate": 0.003, "cosine_decay": True}

SVM = (
    "Accuracy in percent by `evaluate` with `single_matrix=True`: 10 folds, with C and the rounds chosen by 10 inner folds. "
    "The thesis repeats that ten times; our repetitions follow the ×. Edge labels are not used."
)
TIME = "Seconds of processor time for the normalised matrix on one thread. The thesis's machines differ from ours."

TABLES = [
    Table(
        "Table 3.3: attributes",
        "accuracy",
        ATTRIBUTED,
        f"{SVM} Rounds are chosen from 0 to 4, and degrees are the labels where there are none. There are 20 hash "
        "functions, and 100 on Synthie, drawn anew for each repetition.",
        [*_attribute_rows(True), AUTOMATIC],
        True,
    ),
    Table(
        "Table 3.4: attributes, time",
        "time",
        ATTRIBUTED,
        f"{TIME} WL, HGK-WL and Propagation run 5 rounds.",
        _attribute_rows(False),
        True,
    ),
    Table(
        "Table 3.6: higher orders, time",
        "time",
        LABELLED,
        f"{TIME} There are 3 rounds. The process's peak memory is given where it exceeds 1 GB.",
        _tuple_rows(False),
    ),
    Table(
        "Table 3.7: higher orders",
        "accuracy",
        LABELLED,
        f"{SVM} Rounds are chosen from 0 to 5.",
        [*_tuple_rows(True), AUTOMATIC],
    ),
    Table(
        "Table 3.8: training accuracy",
        "training",
        LABELLED,
        "Accuracy on the training folds of one 10-fold run, with the parameters that Table 3.7's run chose. "
        "That table has the test accuracies.",
        [
            Row("δ-2-WL", "100.0 88.7 63.5 99.8 99.9 97.1 98.7 –", lm.HigherOrderWL(2, "delta"), ROUNDS),
            Row("δ-2-LWL", "99.6 88.8 63.6 98.2 98.2 97.0 98.2 98.3", lm.HigherOrderWL(2), ROUNDS),
        ],
    ),
    Table(
        "Table 3.9: sampling",
        "accuracy",
        LARGE,
        f"{SVM} The sampled kernels choose from 0 to 3 rounds, as hubs make a fourth far dearer.",
        [
            Row("Graphlet", "72.9 60.1 23.9", lm.Graphlet()),
            Row("WL", "73.7 75.3 48.9", lm.WeisfeilerLeman(), ROUNDS),
            *_sampled_rows({50: "75.1 84.7 48.9", 100: "75.1 85.6 51.2"}, ROUNDS_3),
            AUTOMATIC,
        ],
    ),
    Table(
        "Table 3.10: sampling, time",
        "time",
        LARGE,
        f"{TIME} There are 3 rounds.",
        [
            Row("Graphlet", "<1 2 5", lm.Graphlet()),
            Row("WL", "<1 2 5", lm.WeisfeilerLeman()),
            *_sampled_rows({50: "241 4700 9634", 100: "518 8948 21530"}, {}),
        ],
    ),
    Table(
        "Table 4.2: networks",
        "accuracy",
        NETWORKS,
        f"{SVM} 2-WL and 3-WL are `SetWL`. A network has one 10-fold run with lemango's defaults, on all the data "
        "that the graphs carry; a tenth of the training folds chooses the epoch, and 15 epochs without a better one end a fold.",
        [
            Row("Graphlet", "72.9 59.4 40.8 58.3 72.1 87.7 54.7", lm.Graphlet()),
            Row("SP", "76.4 59.2 40.5 62.1 74.5 81.7 58.9", lm.ShortestPath()),
            Row("WL", "73.8 72.5 51.5 62.9 83.1 78.3 61.3", lm.WeisfeilerLeman(), ROUNDS),
            *_set_rows(2, "75.2 72.6 50.6 64.7 77.0 77.0 61.9"),
            *_set_rows(3, "74.7 73.5 49.7 61.5 83.1 83.2 62.5"),
            Row(
                "WL-OA",
                "75.3 73.1 50.4 62.7 86.1 84.5 63.6",
                lm.OptimalAssignment(lm.WeisfeilerLeman()),
                BASE_ROUNDS,
            ),
            Row("DCNN", "61.3 49.1 33.5 – 62.6 67.0 56.6", _architecture("dcnn")),
            Row("PatchySan", "75.9 71.0 45.2 – 78.6 92.6 60.0", _architecture("patchy-san")),
            Row("DGCNN", "75.5 70.0 47.8 – 74.4 85.8 58.6", _architecture("dgcnn")),
            Row("GIN", "", _architecture("gin")),
            Row("1-GNN, no tuning", "70.7 69.4 47.3 59.0 58.6 82.7 51.2", _network((1,), True)),
            Row("1-GNN", "72.2 71.2 47.7 59.3 74.3 82.2 59.0", _network((1,))),
            Row("1-2-3-GNN, no tuning", "75.9 70.3 48.8 60.0 67.4 84.4 59.3", _network((1, 2, 3), True)),
            Row("1-2-3-GNN", "75.5 74.2 49.5 62.8 76.2 86.1 60.9", _network((1, 2, 3))),
            AUTOMATIC,
        ],
    ),
    Table(
        "Table 4.3: QM9",
        "errors",
        TARGETS,
        "Mean absolute errors on all of QM9_3D, with a random tenth each for validation and for the test. One network "
        "learns all twelve targets. Ours see each atom's element, and either the bonds with their types and lengths or "
        "the distances to all atoms within a cutoff. The thesis's k-GNNs see further atom features, and train for 200 "
        "epochs; ours are [configured like them](networks.md#the-defaults-and-the-thesiss-configuration), but stop earlier.",
        [
            Row(
                "DTNN",
                "0.244 0.95 0.00388 0.00512 0.0112 17.0 0.00172 2.43 2.43 2.43 2.43 0.27",
                lm.GNNRegressor("dtnn", **COSINE),
                cutoff=4,
            ),
            Row(
                "MPNN",
                "0.358 0.89 0.00541 0.00623 0.0066 28.5 0.00216 2.05 2.00 2.02 2.02 0.42",
                lm.GNNRegressor("mpnn", **COSINE),
            ),
            Row(
                "1-GNN",
                "0.493 0.78 0.00321 0.00355 0.0049 34.1 0.00124 2.32 2.08 2.23 1.94 0.27",
                _thesis_regressor(1),
            ),
            Row(
                "1-2-GNN",
                "0.493 0.27 0.00331 0.00350 0.0047 21.5 0.00018 0.0357 0.107 0.070 0.140 0.0989",
                _thesis_regressor(1, 2),
            ),
            Row(
                "1-3-GNN",
                "0.473 0.46 0.00328 0.00354 0.0046 25.8 0.00064 0.6855 0.686 0.794 0.587 0.158",
                _thesis_regressor(1, 3),
            ),
            Row(
                "1-2-3-GNN",
                "0.476 0.27 0.00337 0.00351 0.0048 22.9 0.00019 0.0427 0.111 0.0419 0.0469 0.0944",
                _thesis_regressor(1, 2, 3),
            ),
            Row(
                "1-GNN, [for geometry](networks.md#geometry)",
                "",
                lm.KGNNRegressor((1,), n_layers=4, **COSINE),
                cutoff=4,
            ),
        ],
    ),
    Table(
        "The filtration kernel beside WL",
        "accuracy",
        ["MUTAG", "PTC_MR", "ENZYMES", "PROTEINS", "IMDB-BINARY", "EGO-1", "EGO-2"],
        f"{SVM} The filtration has 3 levels and also chooses gamma from 1 and 8, with 1, 2 or 4 rounds. "
        "There are no published figures here.",
        [
            Row("WL", "", lm.WeisfeilerLeman(), ROUNDS),
            *(
                Row(
                    f"Filtration by {weights}",
                    "",
                    lm.FiltrationKernel(lm.WeisfeilerLeman(), weights),
                    {"base__n_iter": [1, 2, 4], "gamma": [1, 8]},
                )
                for weights in ("degree", "triangles")
            ),
            AUTOMATIC,
        ],
    ),
]
