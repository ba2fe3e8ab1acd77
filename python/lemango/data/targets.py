"""The one reader of targets, and of the weights and groups that go with them."""

from __future__ import annotations

import numbers
import re
from decimal import Decimal
from typing import Any, Literal

import numpy as np
from sklearn.utils.class_weight import compute_class_weight

from lemango.data.missing import is_missing

Task = Literal["classification", "regression"]

_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)", re.ASCII | re.IGNORECASE)
_STARTS_AS_NUMBER = re.compile(r"[^\w]{0,4}\d")
_DECIMAL = re.compile(r"[^\w]{0,4}\d*[.,]\d+(?![\d.])")
_FEW_CLASSES = 10
_ASK = 'say task="regression" or task="classification" (--task in the command)'


def parse_text(text: str) -> Any:
    """Return the number or the truth value that a text spells, and otherwise the text itself."""
    plain = text.strip().replace("\N{MINUS SIGN}", "-")
    if plain.lower() in ("true", "false"):
        return plain.lower() == "true"
    if not _NUMBER.fullmatch(plain):
        return text
    return int(plain) if plain.lstrip("+-").isdigit() and len(plain) < 19 else float(plain)


def _parsed(texts: list[str]) -> dict[str, Any] | None:
    """Return the value of each distinct text, if all of them are numbers or truth values."""
    distinct = set(texts)
    unit = "%" if all(text.rstrip().endswith("%") for text in distinct) else ""
    values = {text: parse_text(text.rstrip().removesuffix(unit)) for text in distinct}
    if any(isinstance(value, str) for value in values.values()):
        return None
    return {text: float(value) for text, value in values.items()} if unit else values


def missing(y: np.ndarray) -> np.ndarray:
    """Return whether each entry of an array is missing."""
    if y.dtype.kind in "OU":
        return np.fromiter(map(is_missing, y.ravel().tolist()), bool, y.size).reshape(y.shape)
    return np.isnan(y) if y.dtype.kind == "f" else np.zeros(y.shape, bool)


def _array(name: str, given: Any, n_graphs: int) -> np.ndarray:
    """Return an entry or a row per graph, with no number turned into text and no mask lost."""
    if np.ma.isMaskedArray(given):
        given = given.tolist()
    array = np.asarray(given) if hasattr(given, "__array__") else np.array(given, object)
    if array.dtype.kind in "ST":
        array = np.array(
            [item.decode() if isinstance(item, bytes) else item for item in array.ravel().tolist()], object
        ).reshape(array.shape)
    if (
        array.dtype == object
        and array.ndim == 1
        and len(array)
        and isinstance(array[0], list | tuple | np.ndarray)
    ):
        array = np.array(array.tolist(), object)
    if array.ndim not in (1, 2) or len(array) != n_graphs or not array.size:
        raise ValueError(
            f"{name} must have an entry for each of the {n_graphs} graphs, but has shape {array.shape}"
        )
    return array


def _typed(values: list[Any], names: list[int], keep_text: bool) -> np.ndarray:
    """Return values, none of them missing, as numbers or as text. ``names`` has the graph of each."""
    for i, value in zip(names, values, strict=True):
        if not isinstance(value, str | numbers.Real | Decimal | np.bool_):
            raise ValueError(f"y of graph {i} is {value!r:.60}, which is neither a number nor a class")
    is_text = [isinstance(value, str) for value in values]
    if not any(is_text):
        array = np.array(values)
        return array.astype(float) if array.dtype == object else array
    if not all(is_text):
        text, number = is_text.index(True), is_text.index(False)
        raise ValueError(
            f"y mixes strings and numbers: graph {names[text]} has {values[text]!r:.60}, "
            f"and graph {names[number]} has {values[number]!r}"
        )
    parsed = _parsed(values)
    if parsed is None:
        return np.array(values, str)
    one_spelling = len(set(parsed.values())) == len(parsed)
    if keep_text and one_spelling and all(value % 1 == 0 for value in parsed.values()):
        return np.array(values, str)  # a classifier must predict "1" if it was given "1"
    return np.array([parsed[text] for text in values])


def check_targets(
    y: Any, n_graphs: int, blanks: bool = False, rows: np.ndarray | None = None, keep_text: bool = True
) -> np.ndarray:
    """Return an entry or a row per graph, as numbers or as text.

    Parameters
    ----------
    blanks
        Whether a ``y`` of several columns may have missing entries. They become NaN, or ``None`` among text.
    rows
        If given, only these graphs' targets are checked and returned.
    keep_text
        Whether text that may name classes, such as ``"1"``, stays text. ``real_targets`` reads it later.
        Other numbers and truth values that are written as text are converted in any case.
    """
    if y is None:
        raise ValueError("y is None, but there must be a target for each graph")
    targets = _array("y", y, n_graphs)
    if targets.dtype.kind not in "biufOU":
        raise ValueError(f"y must be numbers or classes, not {targets.dtype}")
    if rows is None:
        rows = np.arange(n_graphs)
    elif len(rows) < n_graphs:
        targets = targets[rows]
    absent = missing(targets)
    if absent.any() and not (blanks and targets.size > len(targets)):
        first = tuple(np.argwhere(absent)[0])
        raise ValueError(f"y of graph {rows[first[0]]} is missing ({targets.item(first)!r}); drop or fill it")
    if absent.all(axis=0).any():
        raise ValueError(f"column {absent.all(axis=0).argmax()} of y is missing for every graph; drop it")
    if targets.dtype.kind in "OU":
        present = _typed(targets[~absent].tolist(), rows[np.nonzero(~absent)[0]].tolist(), keep_text)
        if absent.any():
            targets = np.full(absent.shape, None if present.dtype.kind == "U" else np.nan)
            targets[~absent] = present
        else:
            targets = present.reshape(absent.shape)
    if targets.dtype.kind == "f" and np.isinf(targets).any():
        raise ValueError(
            f"y of graph {rows[np.argwhere(np.isinf(targets))[0, 0]]} is not finite; drop or fill it"
        )
    return targets


def _column(name: str, given: Any, n_graphs: int, rows: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Return one entry for each of some graphs, none of them missing, and those graphs."""
    array = _array(name, given, n_graphs)
    if array.size != n_graphs:
        raise ValueError(f"{name} must have one entry per graph, but has shape {array.shape}")
    rows = np.arange(n_graphs) if rows is None else rows
    array = array.ravel()[rows]
    # Text such as "" may well name a group: it is the scaffold of a molecule without rings.
    absent = [i for i in np.flatnonzero(missing(array)) if not isinstance(array[i], str)]
    if absent:
        raise ValueError(f"{name} of graph {rows[absent[0]]} is missing; drop or fill it")
    return array, rows


def check_weights(sample_weight: Any, n_graphs: int, rows: np.ndarray | None = None) -> np.ndarray | None:
    """Return a weight for each graph, or for those in ``rows``; or ``None`` if none were given."""
    if sample_weight is None:
        return None
    if isinstance(sample_weight, numbers.Real):
        sample_weight = [sample_weight] * n_graphs
    given, rows = _column("sample_weight", sample_weight, n_graphs, rows)
    values = [parse_text(value) if isinstance(value, str) else value for value in given.tolist()]
    for i, value in zip(rows, values, strict=True):
        if not isinstance(value, numbers.Real) or not 0 <= float(value) < np.inf:
            raise ValueError(
                f"sample_weight of graph {i} is {value!r:.60}, but must be a finite number of at least 0"
            )
    if not any(values):
        raise ValueError("sample_weight is zero for every graph, so there is nothing to fit")
    return np.array(values, float)


def check_groups(groups: Any, n_graphs: int, rows: np.ndarray | None = None) -> np.ndarray | None:
    """Return the group, numbered from 0 in sorted order, of each graph or of those in ``rows``; or ``None``."""
    if groups is None:
        return None
    given, _ = _column("groups", groups, n_graphs, rows)
    try:
        return np.unique(given, return_inverse=True)[1].astype(np.int32)
    except TypeError:
        raise ValueError("groups must be all numbers or all strings") from None


def _present(y: np.ndarray) -> np.ndarray:
    """Return the entries that are not blank, as numbers if all of them spell one."""
    values = y[~missing(y)]
    if values.dtype.kind not in "OU":
        return values
    parsed = _parsed(values.tolist())
    return values.astype(str) if parsed is None else np.array([parsed[text] for text in values.tolist()])


def _continuous(y: np.ndarray) -> bool:
    return y.dtype.kind == "f" and bool((y % 1 > 0).any())


def _mostly_single(counts: np.ndarray) -> bool:
    return bool(2 * np.count_nonzero(counts == 1) > len(counts))


def several_decimals(texts: list[str]) -> bool:
    """Return whether so many different texts are fractions that no classifier takes them for classes."""
    return sum(bool(_DECIMAL.match(text)) for text in set(texts)) > 2


def looks_measured(texts: np.ndarray) -> bool:
    """Return whether texts are measurements among which some are no numbers, such as "<0.5", "1,5" or "3 nM"."""
    distinct, counts = np.unique(texts, return_counts=True)
    numeric = sum(bool(_STARTS_AS_NUMBER.match(text)) for text in distinct.tolist())
    return (
        several_decimals(distinct.tolist())
        or numeric > _FEW_CLASSES
        or (numeric > 4 and _mostly_single(counts))
    )


def _no_classes(distinct: list[str]) -> ValueError:
    odd = next(text for text in distinct if isinstance(parse_text(text), str))
    stating = "" if several_decimals(distinct) else 'say task="classification" (--task in the command), or '
    return ValueError(
        f"y looks like measurements, but {odd!r:.60} is no number; correct or drop such values. "
        f"If they are classes, {stating}give them names that start with a letter"
    )


def guess_task(y: np.ndarray, task: Task | None) -> Task:
    """Return the task that was asked for, or else the one that the targets imply beyond doubt."""
    if task is not None:
        if task not in ("classification", "regression"):
            raise ValueError(f'task must be "classification" or "regression", not {task!r}')
        return task
    values = _present(y)
    if _continuous(values):
        return "regression"
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) == 2 or (len(distinct) == 1 and y.size == len(y)):
        return "classification"
    mostly_single = _mostly_single(counts)
    if values.dtype.kind == "U":
        if looks_measured(values):
            raise _no_classes(distinct.tolist())
        if mostly_single and len(distinct) > _FEW_CLASSES:
            raise ValueError(
                f"most values of y, such as {distinct[0].item()!r:.60}, occur once; if they are classes, {_ASK}"
            )
        return "classification"
    if y.size > len(y):
        return "regression"
    # Many classes are numbered without gaps and are about equally large. Counts and scores tail off.
    numbered = (
        distinct[-1] - distinct[0] == len(distinct) - 1
        and 3 * counts.min() >= counts.max()
        and len(distinct) <= 10 * counts.min()
    )
    if mostly_single or (len(distinct) > _FEW_CLASSES and not numbered):
        raise ValueError(f"y has {len(distinct)} different whole numbers among {len(y)} graphs; {_ASK}")
    return "classification"


def encode_classes(y: np.ndarray, fractions: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct classes, and each graph's number among them.

    Several columns are yes-or-no tasks that share their two classes, and a blank there is -1.
    With ``fractions``, the user has said that even values that look like measurements are classes.
    """
    y = y if y.size > len(y) else y.ravel()
    if _continuous(y) and not fractions:
        raise ValueError("y is continuous; use a regressor, such as KernelRidge")
    present = ~missing(y)
    values = y[present].astype(str) if y.dtype == object else y[present]
    numbers = np.full(y.shape, -1, np.int32)
    classes, numbers[present] = np.unique(values, return_inverse=True)
    if y.ndim == 2 and len(classes) != 2:
        raise ValueError(
            f"y has shape {y.shape}, so its columns must be yes-or-no tasks with the same two values, "
            f"but it has {classes.tolist()!r:.100}; otherwise give one class per graph"
        )
    if len(classes) < 2:
        raise ValueError(f"y must have at least two classes, but has only {classes.tolist()}")
    if (
        classes.dtype.kind == "U"
        and not fractions
        and _parsed(classes.tolist()) is None
        and several_decimals(classes.tolist())
    ):
        raise _no_classes(classes.tolist())
    return classes, numbers


def class_weights(class_weight: Any, classes: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Return a weight per class from ``None``, ``"balanced"`` or a dict."""
    if isinstance(class_weight, dict):
        if unknown := set(class_weight) - set(classes.tolist()):
            raise ValueError(f"class_weight names {unknown}, but the classes are {classes.tolist()}")
        return np.array([class_weight.get(c, 1) for c in classes.tolist()], dtype=float)
    return compute_class_weight(class_weight, classes=np.arange(len(classes)), y=numbers).astype(float)


def task_class_weights(class_weight: Any, classes: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Return a weight per class for one task, which may lack some of the classes."""
    if isinstance(class_weight, dict):
        return class_weights(class_weight, classes, numbers)
    weights = np.ones(len(classes))
    present, renumbered = np.unique(numbers, return_inverse=True)
    if len(present):
        weights[present] = class_weights(class_weight, classes[present], renumbered)
    return weights


def per_task(classes: np.ndarray, n_tasks: int) -> Any:
    """Return ``classes_`` as scikit-learn has it: with several tasks, a list with the classes of each."""
    return [classes] * n_tasks if n_tasks > 1 else classes


def real_targets(y: np.ndarray) -> np.ndarray:
    """Return regression targets as a row per graph, with NaN for blanks."""
    if y.dtype.kind in "biuf":
        return y.astype(float).reshape(len(y), -1)
    values, present = _present(y), ~missing(y)
    if values.dtype.kind == "U":
        first = next(i for i, text in enumerate(values.tolist()) if isinstance(parse_text(text), str))
        raise ValueError(
            f"y must be numbers for regression, but that of graph {np.nonzero(present)[0][first]} is {values[first].item()!r:.60}"
        )
    targets = np.full(y.shape, np.nan)
    targets[present] = values
    return targets.reshape(len(y), -1)
