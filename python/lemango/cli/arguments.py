"""The arguments that several commands share."""

from __future__ import annotations

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from lemango.cli.expressions import KERNELS, parse_kernel, parse_value, setting
from lemango.data.reading import Reading
from lemango.files.formats import FORMATS, would_read
from lemango.files.options import Options, as_in_fit
from lemango.kernels import Kernel


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _keys(text: str) -> Any:
    names = _names(text)
    if text.lower() == "none":
        return None
    return names if len(names) > 1 else names[0]


def add_data(parser: argparse.ArgumentParser, name: str = "DATA", formats: str = FORMATS) -> None:
    """Add the file of graphs, and how to read it."""
    parser.add_argument("data", type=Path, metavar=name, help=formats)
    parser.add_argument("-j", "--jobs", type=int, help="the number of threads (default: all cores)")
    group = parser.add_argument_group("reading the data (a saved model remembers how its own was read)")

    def add(*names: str, **settings: Any) -> None:
        group.add_argument(*names, default=argparse.SUPPRESS, **settings)

    add("--smiles", metavar="COLUMN", help="a table's column of molecules (default: the one named so)")
    add("--errors", choices=["raise", "empty"], help="with empty, go on past molecules that cannot be parsed")
    add(
        "--invariants",
        type=_names,
        metavar="NAMES",
        help="what labels an atom, as in element,charge (default: morgan)",
    )
    add("--hydrogens", action="store_true", help="make hydrogen atoms vertices")
    add("--coordinates", action="store_true", help="keep the positions of an SDF's atoms")
    add(
        "--directed",
        action="store_true",
        help="read the edges of a table, a TU dataset or a text format as arcs",
    )
    for option, what in {
        "label": "vertex labels",
        "attributes": "vertex attributes",
        "edge-label": "edge labels",
        "edge-attributes": "edge attributes",
        "weight": "edge weights",
    }.items():
        add(f"--{option}", type=_keys, metavar="KEYS", help=f"the keys or columns with the {what}, or none")
    add(
        "--descriptor",
        dest="descriptors",
        action="append",
        metavar="COLUMN",
        help="a number beside each graph; may be repeated",
    )
    add(
        "--table",
        type=Path,
        metavar="FILE",
        help="a second table with columns for the graphs, by their names",
    )
    add("--vertices", type=Path, metavar="FILE", help="the table of vertices for a table of edges")
    add("--sheet", help="a workbook's sheet")
    add(
        "--decimal",
        choices=[".", ","],
        metavar="MARK",
        help="the decimal mark, where the numbers leave it open",
    )
    add("--encoding", help="that of a text file (default: utf-8)")


def add_table_output(parser: argparse.ArgumentParser) -> None:
    """Add the file that rows are written to."""
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        help="a .csv, .tsv, .csv.gz or .xlsx file (default: CSV on standard output)",
    )


def options_of(args: argparse.Namespace, reading: Reading | None = None) -> Options:
    """Return how to read the data: as the user says, and otherwise as a model's own was read."""
    given = {field.name: getattr(args, field.name) for field in fields(Options) if hasattr(args, field.name)}
    return Options(**as_in_fit(reading or {}) | given, n_jobs=getattr(args, "jobs", None))


def add_kernel(parser: argparse.ArgumentParser) -> None:
    """Add the kernel, its parameters and the seed."""
    parser.add_argument(
        "-k",
        "--kernel",
        metavar="EXPRESSION",
        help='a name, or an expression such as "Tanimoto(WeisfeilerLeman(n_iter=2)) + 0.5 * ShortestPath()", of '
        + ", ".join(cls.__name__ for cls in KERNELS.values()),
    )
    parser.add_argument(
        "-p",
        "--param",
        type=setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="such as k=3, base=ShortestPath or base__n_iter=2",
    )
    parser.add_argument("--seed", type=int, default=0, help="fixes folds and random draws (default: 0)")


def parameters_of(args: argparse.Namespace) -> dict[str, Any]:
    """Return what ``--param`` sets."""
    return {name: parse_value(text) for name, text in args.param}


def kernel_of(args: argparse.Namespace, default: str = "WeisfeilerLeman") -> Kernel:
    """Return the kernel that the arguments describe."""
    kernel = parse_kernel(args.kernel or default)
    threads = {} if args.jobs is None else {"n_jobs": args.jobs}
    return kernel.set_params(**threads | parameters_of(args))._seeded(args.seed)


def check_output(args: argparse.Namespace) -> None:
    """Refuse an output that would replace one of the command's other files, or be read with them the next time."""
    if getattr(args, "output", None) is None:
        return
    paths = {name: value.expanduser() for name, value in vars(args).items() if isinstance(value, Path)}
    output = paths.pop("output")
    if output.exists() and any(path.exists() and path.samefile(output) for path in paths.values()):
        raise ValueError(f"{output} is an input; choose another name for the output")
    for name in "data", "queries":
        if name in paths and would_read(paths[name], output):
            verb = "is" if output.exists() else "would become"
            raise ValueError(
                f"{output} {verb} an input, as it is read with {paths[name]}; write the output to another folder"
            )
