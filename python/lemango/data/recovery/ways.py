"""The ways of reading molecules, and reading in all of several."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from lemango.data.adapters.rdkit import MORGAN, Chemistry, from_molecules
from lemango.data.graphs import Graphs
from lemango.data.items import Items
from lemango.data.packed import Packed


class Way(NamedTuple):
    """A way of reading molecules. In format 1, a label listed its invariants in the user's order."""

    invariants: tuple[str, ...]
    hydrogens: bool

    def __str__(self) -> str:
        invariants = "morgan" if list(self.invariants) == MORGAN else list(self.invariants)
        return f"invariants={invariants!r}" + ", hydrogens=True" * self.hydrogens


def as_in_format_1(graphs: Packed, way: Way) -> Packed:
    """Label atoms in this way, and bonds by their type alone."""
    edges = graphs.edges
    types = tuple(str(value).split(" ")[0] for value in edges.values)
    return graphs._replace(
        nodes=graphs.nodes.labelled_by(way.invariants), edges=Items(edges.start, edges.columns, types)
    )


def _advice(ways: list[Way]) -> str:
    if not ways:
        return "If it was fitted on molecules, pass Graphs.from_smiles(..., invariants=...) with those of fit"
    return f"Pass Graphs.from_smiles(...) with whichever it was of: {'; '.join(map(str, ways[:6]))}"


def _agreed(versions: list[Packed], ways: list[Way]) -> Packed:
    """Return graphs that are the same under every way, or refuse the first that is not."""
    first = versions[0].nodes
    for other in (version.nodes for version in versions[1:]):
        differs = first.sizes != other.sizes
        if not differs.any() and first.values:
            unequal = np.array([a != b for a, b in zip(first.values, other.values, strict=True)])
            differs = np.bincount(first.owners(), unequal[first.columns["labels"]], len(differs)) > 0
        if differs.any():
            raise ValueError(
                f"graph {differs.argmax()} depends on how molecules were read in fit, which this estimator "
                f"did not record. {_advice(ways)}"
            )
    return versions[0]


def read_unrecorded(molecules: Any, ways: list[Way], format_1: bool) -> Graphs:
    """Return raw molecules, or ``Graphs`` of them, as an estimator read its own in one of these ways.

    If it holds nothing to tell by, ``ways`` is empty and only the invariants that the user names count.
    """
    if isinstance(molecules, Graphs):
        options = molecules._reading["molecules"]
        given = Way(tuple(options["named"] or options["invariants"]), options["hydrogens"])
        if "labels" in molecules._reading.get("replaced", []):
            return molecules
        fitting = [
            way
            for way in ways
            if way.hydrogens == given.hydrogens and set(way.invariants) == set(given.invariants)
        ]
        if given in fitting or (not ways and options["named"]):
            fitting = [given]
        if not fitting and ways:
            raise ValueError(
                f"these graphs were read with {given}, but those of fit with {ways[0]}; read them the same way"
            )
        ways, parsed = fitting, {given.hydrogens: molecules._packed}
    else:
        invariants = sorted({name for way in ways for name in way.invariants})
        parsed = {
            hydrogens: from_molecules(molecules, "raise", Chemistry(invariants, hydrogens, format_1=format_1))
            for hydrogens in {way.hydrogens for way in ways}
        }
    if not ways:
        raise ValueError(
            f"nothing that this estimator holds shows how to label the atoms of molecules. {_advice(ways)}"
        )
    if format_1:
        versions = [as_in_format_1(parsed[way.hydrogens], way) for way in ways]
    else:
        versions = [
            parsed[way.hydrogens]._replace(nodes=parsed[way.hydrogens].nodes.labelled_by(way.invariants))
            for way in ways
        ]
    graphs = _agreed(versions, ways)
    # They are now like the estimator's own, whose reading does not name molecules either.
    reading = {name: entry for name, entry in graphs.reading.items() if name != "molecules"}
    return Graphs(*graphs._replace(reading=reading | {"source": "mixed"}))
