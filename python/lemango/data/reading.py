"""The record of how graphs were read, and when two such records disagree.

A reading is plain JSON. ``Graphs`` carry one, ``fit`` keeps it as ``reading_``, and any entry may be absent:

- ``source``: ``"molecules"``, ``"keys"`` (networkx, igraph and their files), ``"PyG"``, ``"matrix"``,
  ``"arrays"`` or ``"mixed"``. An entry of the same name has the options that the source was read with.
- ``directed``: whether the graphs with edges are, or null if only some are.
- ``steps``: the calls, as name and arguments, that have turned coordinates into edges.
- ``replaced``: which of ``"labels"`` and ``"attributes"`` the user has put in place of those that were read.
- ``descriptors``: the names of their columns.
- ``one_hot``: the number of columns, where the labels of vertices or edges are only the index of one.
- ``targets``: the names of the columns that the command was fitted on, or of a data frame ``y``.
- ``forms``: after ``fit``, what kinds of value labelled the vertices and the edges.
- ``largest``: after ``fit``, the largest of their labels, if these were integers.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

Reading = dict[str, Any]

_OPEN: dict[str, list[Any]] = {"keys": [None], "PyG": ["auto"], "molecules": []}
"""By source, the values of an option that contradict no other value."""
_HARMLESS = ("coordinates", "pos", "named")
"""Options that need not agree: a method that needs attributes asks for them itself."""


def _options(first: Reading, second: Reading, source: str) -> Iterator[tuple[str, Any, Any]]:
    ours, theirs = first.get(source, {}), second.get(source, {})
    for name in sorted(ours.keys() & theirs.keys()):
        a, b = ours[name], theirs[name]
        if a != b and name not in _HARMLESS and a not in _OPEN[source] and b not in _OPEN[source]:
            yield name, a, b


def _calls(reading: Reading) -> str:
    calls = (
        f"{name}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})"
        for name, arguments in reading.get("steps", [])
    )
    return ".".join(calls) or "the edges as they were read"


def _replacements(reading: Reading) -> str:
    return " and ".join(f"with_{name}(...)" for name in reading.get("replaced", [])) or "their own data"


def differences(
    first: Reading, second: Reading, sources: Sequence[str] = tuple(_OPEN)
) -> list[tuple[str, str]]:
    """Return what each of two readings did, wherever they contradict each other."""
    found = [
        (f"{name}={a!r}", f"{name}={b!r}")
        for source in sources
        if source in first and source in second
        for name, a, b in _options(first, second, source)
    ]
    if "source" in first and "source" in second:
        if first.get("steps", []) != second.get("steps", []):
            found.append((_calls(first), _calls(second)))
        if first["source"] == second["source"] and first.get("replaced") != second.get("replaced"):
            found.append((_replacements(first), _replacements(second)))
    return found


def check_descriptors(given: list[str], wanted: list[str]) -> None:
    """Refuse descriptors that are not the wanted ones in some order."""
    if sorted(given) != sorted(wanted):
        raise ValueError(
            f"these graphs have the descriptors {given!r:.300}, but the others have {wanted!r:.300}"
        )


def merge(readings: Sequence[Reading]) -> Reading:
    """Return the reading of several collections joined into one.

    Collections may keep the same data under different keys, so only an option that all agree on is
    kept. Molecules that were read in different ways cannot be compared at all, and are refused.
    """
    merged = dict(readings[0])
    for reading in readings[1:]:
        if reading == merged:
            continue
        unedited = reading | {"replaced": merged.get("replaced")}
        for first, second in differences(merged, unedited, ["molecules"]):
            raise ValueError(f"graphs read with {first} and with {second} cannot be joined; read them alike")
        joined = reading | merged
        if reading.get("source") != merged.get("source"):
            joined["source"] = "mixed"
        if reading.get("directed", joined.get("directed")) != joined.get("directed"):
            joined["directed"] = None
        if reading.get("matrix") == {"weighted": True}:
            joined["matrix"] = reading["matrix"]
        for source in ("keys", "PyG"):
            if source in reading:
                joined[source] = _common(joined[source], reading[source], source)
        if "forms" in reading:
            joined["forms"] = {k: sorted({*v, *reading["forms"][k]}) for k, v in joined["forms"].items()}
        merged = joined
    return merged


def _common(first: dict[str, Any], second: dict[str, Any], source: str) -> dict[str, Any]:
    common = {}
    for name in first.keys() & second.keys():
        if first[name] == second[name] or second[name] in _OPEN[source]:
            common[name] = first[name]
        elif first[name] in _OPEN[source]:
            common[name] = second[name]
        elif [first[name], second[name]] in (["one_hot", "attributes"], ["attributes", "one_hot"]):
            common[name] = "attributes"  # as a tensor is one-hot only if all its rows are
    return common
