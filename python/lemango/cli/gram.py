"""``lemango gram``."""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np

from lemango.cli.arguments import add_data, add_kernel, kernel_of, options_of
from lemango.core.files import replacing
from lemango.files.loading import load_rows


def add_gram(parser: argparse.ArgumentParser) -> None:
    """Write a kernel matrix."""
    add_data(parser)
    add_kernel(parser)
    add = parser.add_argument
    add(
        "--target", action="append", default=[], metavar="COLUMN", help="the column that starts libsvm's rows"
    )
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        help="NumPy's format if it ends in .npy, and otherwise libsvm's",
    )
    add("--format", choices=["npy", "libsvm"], help="the format, whatever the name")
    parser.set_defaults(run=_gram)


def _gram(args: argparse.Namespace) -> None:
    kernel = kernel_of(args)
    libsvm = (args.format or ("npy" if args.output.suffix.lower() == ".npy" else "libsvm")) == "libsvm"
    X, y, _, _ = load_rows(args.data, args.target if libsvm else [], options_of(args), columns=args.target)
    if libsvm and y is not None and (y.ndim > 1 or y.dtype.kind not in "biuf"):
        raise ValueError("libsvm's format needs one number as each graph's target; write .npy instead")
    with replacing(args.output) as file:
        K = kernel.fit_transform(X)
        if not libsvm:
            np.save(file, K)
        for i, row in enumerate(K if libsvm else ()):
            entries = " ".join(f"{j}:{x!r}" for j, x in enumerate(row.tolist(), 1))
            file.write(f"{0 if y is None else y[i] + 0} 0:{i + 1} {entries}\n".encode())
