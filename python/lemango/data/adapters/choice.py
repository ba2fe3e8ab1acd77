"""Chooses the labels and attributes among the keys or columns of a file, where the user has not."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from lemango.data.adapters.keyed import KeyNames, listed


def _is_real(values: Collection[Any]) -> bool:
    return any(isinstance(value, float | list) for value in values) and not any(
        isinstance(v, str) for v in values
    )


def _label(kind: str, option: str, columns: Mapping[str, Collection[Any]]) -> str | None:
    if "label" in columns:
        return "label"
    discrete = [name for name, values in columns.items() if not _is_real(values)]
    if not discrete:
        return None
    values = columns[discrete[0]]
    if len(discrete) == 1 and (len(set(map(repr, values))) < len(values) or len(values) < 3):
        return discrete[0]
    raise ValueError(
        f"the {kind} data under {', '.join(map(repr, discrete))} may be labels or not. Choose, as in "
        f"{option}={discrete[0]!r} or {option}=None (--{option.replace('_', '-')} in the command)"
    )


def choose_keys(
    keys: KeyNames, nodes: Mapping[str, Collection[Any]], edges: Mapping[str, Collection[Any]]
) -> KeyNames:
    """Replace each ``"auto"``, given the values that the vertices and the edges have under each key.

    The key ``label`` holds the labels, or else the only one with integers or text; ``weight`` holds
    the weights; and all others with real numbers hold attributes.
    """
    chosen = keys._asdict()
    if chosen["weight"] == "auto":
        chosen["weight"] = "weight" if "weight" in edges else None
    for kind, columns, label, attributes, others in (
        ("vertex", nodes, "label", "attributes", []),
        ("edge", edges, "edge_label", "edge_attributes", ["weight", *listed(chosen["weight"])]),
    ):
        taken = {*others, *listed(chosen[label]), *listed(chosen[attributes])}
        if chosen[label] == "auto":
            chosen[label] = _label(kind, label, {name: v for name, v in columns.items() if name not in taken})
        if chosen[attributes] == "auto":
            taken |= set(listed(chosen[label]))
            reals = [name for name, values in columns.items() if name not in taken and _is_real(values)]
            chosen[attributes] = sorted(reals) or None
    return KeyNames(**chosen)
