"""``lemango predict``."""

from __future__ import annotations

import argparse
import copy
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from lemango.cli.arguments import add_data, add_table_output, options_of
from lemango.cli.output import joined_header, write_rows
from lemango.data.examples import unparsed
from lemango.data.graphs import Graphs
from lemango.files.formats import read_batches
from lemango.files.loading import check_parsed, for_model
from lemango.files.places import by_place
from lemango.saving.persistence import load


def add_predict(parser: argparse.ArgumentParser) -> None:
    """Apply a saved model, and write the data's own columns with its predictions."""
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file from lemango fit or lemango.save")
    add_data(parser)
    add_table_output(parser)
    add = parser.add_argument
    add(
        "--coverage",
        type=float,
        default=0.9,
        help="the share of true values that intervals should hold (default: 0.9)",
    )
    add(
        "--target",
        action="append",
        default=[],
        metavar="COLUMN",
        help="what to name the new columns after (default: as in fit)",
    )
    parser.set_defaults(run=_predict)


def _after_one_pass(model: Any, graphs: Graphs) -> Any:
    """Return a stand-in for a model, whose methods share one pass over the graphs instead of making one each."""
    names = ["class_numbers", "decisions"] if is_classifier(model) else ["values"]
    names += ["probabilities"] * _has_probabilities(model)
    names += ["error_scales"] * hasattr(model, "predict_interval") + ["familiarity"] * hasattr(
        model, "familiarity"
    )
    outputs, stand_in = dict(zip(names, model._compute(graphs, *names), strict=True)), copy.copy(model)
    stand_in._compute = lambda _, *wanted: [
        outputs[n] if n in outputs else model._compute(graphs, n)[0] for n in wanted
    ]
    return stand_in


def _has_probabilities(model: Any) -> bool:
    """Return whether a model is a classifier, and not a ``KernelSVC`` from format 1, which has no calibration."""
    return is_classifier(model) and getattr(model, "calibration_", True) is not None


def _columns(model: Any, graphs: Graphs, targets: list[str], coverage: float) -> dict[str, list[Any]]:
    """Return all that the model says about some graphs, by the name of its column."""
    model = _after_one_pass(model, graphs)
    predicted = model.predict(graphs)
    n_targets = predicted.shape[1] if predicted.ndim == 2 else 1
    if len(targets) != n_targets:
        targets = list(map(str, range(n_targets))) if predicted.ndim == 2 else [""]
    columns: dict[str, list[Any]] = {}

    def add(prefix: str, values: np.ndarray, names: list[str] = targets) -> None:
        for name, column in zip(names, np.reshape(values, (len(graphs), len(names))).T, strict=True):
            columns["_".join(filter(None, [prefix, name]))] = column.tolist()

    add("prediction", predicted)
    if is_classifier(model):
        if _has_probabilities(model):
            names = (
                targets
                if n_targets > 1
                else [f"{targets[0]}_{name}".removeprefix("_") for name in model.classes_]
            )
            add("probability", model.predict_proba(graphs), names)
        if n_targets == 1 and len(model.classes_) == 2:
            add("decision", model.decision_function(graphs), [""])
    if hasattr(model, "predict_interval"):
        lower, upper = model.predict_interval(graphs, coverage)
        add("lower", lower)
        add("upper", upper)
    if hasattr(model, "familiarity"):
        add("familiarity", model.familiarity(graphs), [""])
    return columns


def _rows(model: Any, args: argparse.Namespace) -> Iterator[list[Any]]:
    reading = model._full_reading()
    options, targets = options_of(args, reading), args.target or reading.get("targets", [])
    total = n_failed = 0
    for batch in read_batches(args.data, options, [*targets, *options.descriptors]):
        table, width = batch.table, len(batch.table.names)
        check_parsed(batch, range(len(table.rows)), options)
        rows = np.flatnonzero(~unparsed(batch.graphs)).tolist()
        with by_place(table.take(rows).where):
            columns = _columns(model, for_model(model, batch, rows, options), targets, args.coverage)
        if not total:
            yield joined_header(table.names, list(columns))
        results, blank = (
            dict(zip(rows, zip(*columns.values(), strict=True), strict=True)),
            [""] * len(columns),
        )
        for i, row in enumerate(table.rows):
            yield [*row[:width], *results.get(i, blank), *row[width:]]
        total, n_failed = total + len(table.rows), n_failed + len(table.rows) - len(rows)
    if n_failed:
        warnings.warn(
            f"{n_failed} of {total} molecules could not be parsed, and have no prediction", stacklevel=1
        )


def _predict(args: argparse.Namespace) -> None:
    model = load(args.model)
    if not hasattr(model, "predict") or not hasattr(model, "reading_"):
        raise ValueError(f"{args.model} holds a {type(model).__name__}, which is no fitted model")
    if args.jobs is not None:
        (model if hasattr(model, "n_jobs") else model.kernel_).set_params(n_jobs=args.jobs)
    write_rows(args.output, _rows(model, args))
