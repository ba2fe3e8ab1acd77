"""``lemango evaluate`` and ``lemango fit``."""

from __future__ import annotations

import argparse
import warnings
from pathlib import Path
from typing import Any

import numpy as np

import lemango as lm
from lemango.cli.arguments import add_data, add_kernel, kernel_of, parameters_of
from lemango.cli.expressions import parse_values, setting
from lemango.cli.problem import Problem, add_problem, read_problem
from lemango.data.targets import Task
from lemango.models.scoring import check_scoring


def _add_shared(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    add_problem(parser)
    add_kernel(parser)
    add = parser.add_argument
    add(
        "--network",
        metavar="NAME",
        help="train a network: kgnn, or an architecture of GNNClassifier such as gin",
    )
    add(
        "-g",
        "--grid",
        type=setting,
        action="append",
        default=[],
        metavar="NAME=VALUES",
        help="values to try, such as n_iter=0,1,2",
    )
    add(
        "--scoring",
        metavar="NAME",
        help="a scorer of scikit-learn, such as roc_auc or neg_root_mean_squared_error",
    )
    add(
        "--effort",
        choices=["quick", "normal", "best"],
        help="how hard the automatic model tries (default: normal)",
    )
    add("--class-weight", choices=["balanced"], help="weigh rare classes up")


def add_evaluate(parser: argparse.ArgumentParser) -> None:
    """Cross-validate a model."""
    _add_shared(parser)
    parser.add_argument(
        "-r", "--repeats", type=int, help="the number of cross-validations (default: 10 for a kernel, else 1)"
    )
    parser.add_argument("--folds", type=int, default=10, help="the number of folds (default: 10)")
    parser.set_defaults(run=_evaluate)


def add_fit(parser: argparse.ArgumentParser) -> None:
    """Train and save a classifier or a regressor."""
    _add_shared(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, help="the model file")
    parser.set_defaults(run=_fit)


def _grid(args: argparse.Namespace) -> dict[str, list[Any]]:
    return {name: parse_values(text) for name, text in args.grid}


def _kernel(args: argparse.Namespace) -> Any:
    """Return the kernel, or ``None`` if the arguments ask for another kind of model."""
    check_scoring(args.scoring)
    wants_kernel = args.kernel or (not args.network and (args.param or args.grid))
    if sum(map(bool, (wants_kernel, args.network, args.effort))) > 1:
        raise ValueError(
            "choose one of --kernel, --network and --effort; --param and --grid alone are a kernel's"
        )
    if not wants_kernel:
        return None
    kernel = kernel_of(args)
    parts = [kernel, *kernel.get_params().values()]
    if "descriptors" in args and not any(isinstance(part, lm.Descriptors) for part in parts):
        raise ValueError(
            'this kernel would ignore --descriptor; multiply it, as in -k "WeisfeilerLeman() * RBF(Descriptors())"'
        )
    return kernel


def _model(args: argparse.Namespace, kernel: Any, task: Task) -> Any:
    classify = task == "classification"
    if args.class_weight and not classify:
        raise ValueError("--class-weight is for classification; for regression use --sample-weight")
    shared = {"random_state": args.seed} | ({"class_weight": args.class_weight} if classify else {})
    if kernel is not None:
        return (lm.KernelSVC if classify else lm.KernelRidge)(
            kernel, _grid(args), scoring=args.scoring, **shared
        )
    if not args.network:
        return (lm.GraphClassifier if classify else lm.GraphRegressor)(
            args.effort or "normal", n_jobs=args.jobs, **shared
        )
    if args.network.lower() == "kgnn":
        network: Any = (lm.KGNNClassifier if classify else lm.KGNNRegressor)()
    else:
        network = (lm.GNNClassifier if classify else lm.GNNRegressor)(args.network.lower())
    return network.set_params(**shared | {"n_jobs": args.jobs} | parameters_of(args))


def _rows_marked(problem: Problem, part: str) -> np.ndarray:
    rows = np.flatnonzero(problem.parts == part)
    if not len(rows):
        raise ValueError(f"the column of --split marks no row as {part}")
    return rows


def _splits(problem: Problem) -> list[tuple[np.ndarray, np.ndarray]] | None:
    if problem.parts is None:
        return None
    names = np.unique(problem.parts).tolist()
    if {"train", "valid", "test"}.isdisjoint(names):
        return [
            (np.flatnonzero(problem.parts != name), np.flatnonzero(problem.parts == name)) for name in names
        ]
    tested = "test" if "test" in names else "valid"
    train, test = _rows_marked(problem, "train"), _rows_marked(problem, tested)
    print(f"training on the {len(train)} rows marked train, and scoring the {len(test)} marked {tested}")
    return [(train, test)]


def _evaluate(args: argparse.Namespace) -> None:
    kernel, problem = _kernel(args), read_problem(args)
    if kernel is not None and not args.class_weight:
        estimator, grid = kernel, _grid(args)
    else:
        estimator, grid = _model(args, kernel, problem.task), _grid(args) if kernel is None else {}
    usual_repeats = 1 if kernel is None else 10
    result = lm.evaluate(
        estimator,
        problem.data.graphs,
        problem.data.y,
        grid,
        usual_repeats if args.repeats is None else args.repeats,
        args.seed,
        task=problem.task,
        n_folds=args.folds,
        cv=_splits(problem),
        groups=problem.data.groups,
        scoring=args.scoring,
        sample_weight=problem.data.weights,
    )
    print(result)


def _fit(args: argparse.Namespace) -> None:
    kernel = _kernel(args)
    if kernel is None and args.grid:
        raise ValueError("fit takes --grid only with a kernel; compare a network's parameters with evaluate")
    if kernel is None and args.scoring:
        warnings.warn("--scoring has no effect on this model, which has no grid to choose from", stacklevel=1)
    problem = read_problem(args)
    model, data, validation = _model(args, kernel, problem.task), problem.data, {}
    if problem.parts is not None:
        data = data.take(_rows_marked(problem, "train"))
        print(f"training on the {len(data.y)} rows marked train")
        if args.network and "valid" in problem.parts:
            held = problem.data.take(_rows_marked(problem, "valid"))
            validation = {"X_val": held.graphs, "y_val": held.y}
    model.fit(data.graphs, data.y, data.weights, data.groups, **validation)
    model.reading_ = model.reading_ | {"targets": problem.targets}
    lm.save(model, args.output)
    if hasattr(model, "report_"):
        print(model.report_.query("weight > 0")[["score", "weight"]].round(3).to_string())
    chosen = f" with {model.best_params_}" if hasattr(model, "best_params_") else ""
    print(f"{type(model).__name__}{chosen} saved as {args.output}")
