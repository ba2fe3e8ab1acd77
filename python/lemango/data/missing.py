"""What counts as a missing value."""

from __future__ import annotations

from typing import Any

import numpy as np

SPELLINGS = frozenset(
    {"", "NA", "N/A", "n/a", "<NA>", "#NA", "#N/A", "#N/A N/A", "NULL", "null", "None"}
    | {"NaN", "nan", "NAN", "-NaN", "-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"}
)
"""Those that ``pandas.read_csv`` knows. pandas is optional, so a test compares the two."""


def is_missing(value: Any) -> bool:
    """Return whether a value is ``None``, NaN, masked, one of pandas's own markers, or text for these."""
    if isinstance(value, str):
        return value.strip() in SPELLINGS
    if value is None or value is np.ma.masked or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, float | np.floating) and bool(value != value)
