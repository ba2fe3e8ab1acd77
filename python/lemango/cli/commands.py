"""The list of commands, and how they end."""

from __future__ import annotations

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import lemango as lm
from lemango.cli.arguments import check_output
from lemango.cli.gram import add_gram
from lemango.cli.predict import add_predict
from lemango.cli.search import add_index, add_pick, add_search
from lemango.cli.training import add_evaluate, add_fit

_COMMANDS = {
    "evaluate": add_evaluate,
    "fit": add_fit,
    "predict": add_predict,
    "search": add_search,
    "index": add_index,
    "pick": add_pick,
    "gram": add_gram,
}
"""Each function adds its command's arguments and sets ``run``. Its docstring is the command's summary."""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="lemango", description="Learning on graphs from the command line.")
    parser.add_argument("--version", action="version", version=lm.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, add_arguments in _COMMANDS.items():
        add_arguments(
            commands.add_parser(name, help=add_arguments.__doc__, description=add_arguments.__doc__)
        )
    return parser


def _say(message: object, *_: Any, **__: Any) -> None:
    print(f"lemango: {message}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    args = _parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _say
            check_output(args)
            args.run(args)
    except BrokenPipeError:  # as when piped into head; Python would complain once more at its exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ValueError, OSError, MemoryError, ImportError) as error:
        _say(error)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
