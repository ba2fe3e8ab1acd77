"""The ``lemango`` command."""

from __future__ import annotations

import argparse
import ast
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import lemango as lm
from lemango import kernels
from lemango.core.files import replacing
from lemango.data.tables import read_molecules, to_csv
from lemango.data.targets import check_targets, guess_task

_KERNELS = {name.lower(): getattr(kernels, name) for name in kernels.__all__ if name != "Kernel"}


def _value(text: str) -> Any:
    """Read a parameter's value: a Python literal, a kernel's name, or else a string."""
    words = {"true": True, "false": False, "none": None, "null": None}
    if text.lower() in _KERNELS:
        return _KERNELS[text.lower()]()
    try:
        return words[text.lower()] if text.lower() in words else ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return text


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name.strip().replace(".", "__"), value.strip()


def _kernel(args: argparse.Namespace) -> Any:
    if args.kernel.lower() not in _KERNELS:
        raise ValueError(
            f"there is no kernel {args.kernel!r}; choose from {', '.join(c.__name__ for c in _KERNELS.values())}"
        )
    kernel = _KERNELS[args.kernel.lower()](n_jobs=args.jobs)
    return kernel.set_params(**{name: _value(text) for name, text in args.param})._seeded(args.seed)


def _grid(args: argparse.Namespace) -> dict[str, list[Any]]:
    return {name: [_value(part.strip()) for part in text.split(",")] for name, text in args.grid}


def _load(args: argparse.Namespace) -> tuple[lm.Graphs, Any, list[str] | None]:
    """Return the graphs, their targets or ``None``, and for a table their SMILES."""
    path = args.data.expanduser()
    if (output := getattr(args, "output", None)) and output.exists():
        inputs = [path, getattr(args, "model", path)]
        if any(source.exists() and output.samefile(source) for source in inputs):
            raise ValueError(f"{output} is an input; choose another name for the output")
    kind = "" if path.is_dir() else Path(path.name.lower().removesuffix(".gz")).suffix
    if kind in (".csv", ".tsv"):
        return read_molecules(path, args.smiles, args.target, args.errors, args.decimal)
    if kind in (".g6", ".s6", ".graph6", ".sparse6"):
        return lm.load_graph6(path), None, None
    return *lm.load_tu(path, args.directed), None


def _load_with_targets(args: argparse.Namespace) -> tuple[lm.Graphs, np.ndarray]:
    X, y, _ = _load(args)
    if y is None:
        raise ValueError(f"{args.data} gives nothing to predict; for a table, name the column with --target")
    return X, check_targets(y, len(X))


def _evaluate(args: argparse.Namespace) -> None:
    kernel = _kernel(args)
    print(
        lm.evaluate(kernel, *_load_with_targets(args), _grid(args), args.repeats, args.seed, task=args.task)
    )


def _gram(args: argparse.Namespace) -> None:
    kernel, (X, y, _) = _kernel(args), _load(args)
    libsvm = (args.format or ("npy" if args.output.suffix.lower() == ".npy" else "libsvm")) == "libsvm"
    if libsvm and y is not None and (y.ndim > 1 or y.dtype.kind not in "biuf"):
        raise ValueError("libsvm's format needs one number as each graph's target; write .npy instead")
    with replacing(args.output) as file:
        K = kernel.fit_transform(X)
        if not libsvm:
            np.save(file, K)
        for i, row in enumerate(K if libsvm else ()):
            entries = " ".join(f"{j}:{x!r}" for j, x in enumerate(row.tolist(), 1))
            file.write(f"{0 if y is None else y[i] + 0} 0:{i + 1} {entries}\n".encode())


def _fit(args: argparse.Namespace) -> None:
    kernel, (X, y) = _kernel(args), _load_with_targets(args)
    if guess_task(y, args.task) == "classification":
        model: Any = lm.KernelSVC(kernel, _grid(args), class_weight=args.class_weight, random_state=args.seed)
    else:
        model = lm.KernelRidge(kernel, _grid(args), random_state=args.seed)
    lm.save(model.fit(X, y), args.output)
    print(f"{type(model).__name__} with {model.best_params_} saved as {args.output}")


def _predict(args: argparse.Namespace) -> None:
    model = lm.load(args.model)
    if not hasattr(model, "predict"):
        raise ValueError(f"{args.model} holds {type(model).__name__}, which does not predict")
    if args.jobs is not None:
        getattr(model, "kernel_", model).set_params(n_jobs=args.jobs)
    X, _, smiles = _load(args)
    outputs = {"prediction": model.predict(X)}
    if hasattr(model, "decision_function") and len(model.classes_) == 2:
        outputs["decision"] = model.decision_function(X)
    columns: dict[str, list[Any]] = {"graph": list(range(len(X)))} if smiles is None else {"smiles": smiles}
    parsed = (X.n_nodes > 0) | (smiles is None)
    for name, values in outputs.items():
        for j, column in enumerate([values] if values.ndim == 1 else values.T):
            cells = [value if ok else "" for value, ok in zip(column.tolist(), parsed, strict=True)]
            columns[name if values.ndim == 1 else f"{name}_{j}"] = cells
    if args.output is None:
        print(to_csv(columns), end="")
        return
    with replacing(args.output) as file:
        file.write(to_csv(columns).encode())


def _parser() -> argparse.ArgumentParser:
    data, kernel, search, saved = (argparse.ArgumentParser(add_help=False) for _ in range(4))
    saved.add_argument("model", type=Path, metavar="MODEL", help="a file from lemango fit or lemango.save")
    add = data.add_argument
    add(
        "data",
        type=Path,
        metavar="DATA",
        help="a TU folder or zip, a .g6 or .s6 file, or a .csv or .tsv of SMILES",
    )
    add("--directed", action="store_true", help="read a TU dataset's rows as arcs")
    add(
        "--smiles", default="smiles", metavar="COLUMN", help="a table's column of molecules (default: smiles)"
    )
    add(
        "--target",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a table's column to predict; may be repeated",
    )
    add("--errors", choices=["raise", "empty"], default="raise", help="what an unparsable SMILES does")
    add(
        "--decimal",
        choices=[".", ","],
        default=".",
        metavar="MARK",
        help="a table's decimal mark (default: .)",
    )
    add("-j", "--jobs", type=int, help="the number of threads (default: all cores)")
    add = kernel.add_argument
    add(
        "-k",
        "--kernel",
        default="WeisfeilerLeman",
        metavar="NAME",
        help=", ".join(c.__name__ for c in _KERNELS.values()),
    )
    settings: dict[str, Any] = {"type": _setting, "action": "append", "default": []}
    add(
        "-p",
        "--param",
        **settings,
        metavar="NAME=VALUE",
        help="such as k=3, base=ShortestPath or base__n_iter=2",
    )
    add("--seed", type=int, default=0, help="fixes folds and random draws (default: 0)")
    search.add_argument(
        "-g", "--grid", **settings, metavar="NAME=VALUES", help="values to try, such as n_iter=0,1,2"
    )
    search.add_argument(
        "--task", choices=["classification", "regression"], help="by default, as the targets imply"
    )

    parser = argparse.ArgumentParser(prog="lemango", description="Graph kernels from the command line.")
    parser.add_argument("--version", action="version", version=lm.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Any, parents: list[argparse.ArgumentParser], summary: str) -> Any:
        sub = commands.add_parser(
            run.__name__.lstrip("_"), parents=parents, help=summary, description=summary
        )
        sub.set_defaults(run=run)
        return sub.add_argument

    add = command(_evaluate, [data, kernel, search], "cross-validate a kernel")
    add("-r", "--repeats", type=int, default=10, help="the number of 10-fold runs (default: 10)")
    add = command(_gram, [data, kernel], "write a kernel matrix")
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        help="NumPy's format if it ends in .npy, and otherwise libsvm's",
    )
    add("--format", choices=["npy", "libsvm"], help="the format, whatever the name")
    add = command(_fit, [data, kernel, search], "train and save a classifier or a regressor")
    add("-o", "--output", type=Path, required=True, help="the model file")
    add("--class-weight", choices=["balanced"], help="weigh rare classes up")
    add = command(_predict, [saved, data], "apply a saved model, and write CSV")
    add("-o", "--output", type=Path, help="by default, standard output")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    args = _parser().parse_args(argv)
    try:
        args.run(args)
    except (ValueError, OSError, MemoryError, ImportError) as error:
        print(f"lemango: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
