"""Kernels and their parameters as the command line spells them. The text is parsed, and never run."""

from __future__ import annotations

import argparse
import ast
from typing import Any

from lemango import kernels
from lemango.kernels import Kernel

KERNELS = {
    name.lower(): getattr(kernels, name) for name in kernels.__all__ if name not in ("Kernel", "CustomKernel")
}
_WORDS = {"true": True, "false": False, "none": None, "null": None}
_LONGEST = 10_000


def _kernel_class(name: str) -> Any:
    if name.lower() not in KERNELS:
        raise ValueError(
            f"there is no kernel {name!r}; choose from {', '.join(c.__name__ for c in KERNELS.values())}"
        )
    return KERNELS[name.lower()]


def _call(node: ast.Call, name: str) -> Kernel:
    cls, arguments = _kernel_class(name), [_evaluate(argument) for argument in node.args]
    try:
        return cls(*arguments, **{str(keyword.arg): _evaluate(keyword.value) for keyword in node.keywords})
    except TypeError as error:
        raise ValueError(f"{error}; its parameters are {', '.join(cls._get_param_names())}") from None


def _evaluate(node: ast.expr) -> Any:
    """Return a kernel, a list or a literal. A bare word that names nothing is a string, which spares quotation marks."""
    match node:
        case ast.Call(func=ast.Name(id=name)):
            return _call(node, name)
        case ast.Name(id=name):
            return KERNELS[name.lower()]() if name.lower() in KERNELS else _WORDS.get(name.lower(), name)
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_evaluate(item) for item in items]
        case ast.BinOp(left=left, op=ast.Add() | ast.Mult() as operator, right=right):
            a, b = _evaluate(left), _evaluate(right)
            for word in (side for side in (a, b) if isinstance(side, str)):
                _kernel_class(word)
            if isinstance(a, Kernel) or isinstance(b, Kernel):
                return a + b if isinstance(operator, ast.Add) else a * b
    return ast.literal_eval(node)


def _parse(text: str) -> Any:
    if len(text) > _LONGEST:
        raise ValueError(f"an expression may have {_LONGEST} characters, not {len(text)}")
    try:
        return _evaluate(ast.parse(text.strip(), mode="eval").body)
    except (TypeError, RecursionError, MemoryError):
        raise SyntaxError from None
    except ValueError as error:
        if str(error).startswith("malformed node"):  # from literal_eval
            raise SyntaxError from None
        raise


def parse_kernel(text: str) -> Kernel:
    """Return the kernel that an expression such as ``Tanimoto(WeisfeilerLeman(2)) + 0.5 * ShortestPath`` spells."""
    try:
        kernel = _parse(text)
    except SyntaxError:
        kernel = None
    if isinstance(kernel, str):
        _kernel_class(kernel)
    if not isinstance(kernel, Kernel):
        raise ValueError(
            f"{text!r:.200} is no kernel; write names of kernels, with their parameters in brackets, "
            "joined by + and *, and perhaps with numbers as factors"
        )
    return kernel


def parse_value(text: str) -> Any:
    """Return a parameter's value: a literal, a kernel, a list of these, or else the text itself."""
    try:
        return _parse(text)
    except SyntaxError:
        return text


def parse_values(text: str) -> list[Any]:
    """Return the values, separated by commas, that a grid tries."""
    values = parse_value(f"[{text}]")
    return values if isinstance(values, list) else [parse_value(part.strip()) for part in text.split(",")]


def setting(text: str) -> tuple[str, str]:
    """Split ``NAME=VALUE``."""
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name.strip().replace(".", "__"), value.strip()
