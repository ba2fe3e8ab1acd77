"""Reading molecules for an estimator that did not record how its own were read.

Models saved in format 1 are such, and so are those fitted on copies of molecules, as in networkx.
What they hold narrows down the ways in which their atoms may have been labelled. A new molecule
is taken if all the remaining ways give it the same graph.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from lemango.core.params import extra
from lemango.data.adapters.atoms import PARTS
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


_ORDERS = {"SINGLE": 1, "DOUBLE": 2, "TRIPLE": 3, "AROMATIC": 1.5}
_MOST_GRAPHS = 500
_PROBES = """
    C CC CCC CCCC CCCCCC CC(C)C CC(C)(C)C C=C C=CC C#C CC#N O CO CCO CCCO CC(C)O COC CCOCC C=O CC=O CC(C)=O
    CC(=O)O CC(=O)[O-] CC(=O)OC N CN CCN CNC CN(C)C C[NH3+] C[NH2+]C C[NH+](C)C C[N+](C)(C)C CC(N)=O CNC(C)=O
    CN=[N+]=[N-] C[N+](=O)[O-] CS CSC CS(C)=O CS(N)(=O)=O C[S+](C)C C[S-] COP(=O)(O)O CF CC(F)(F)F CCl CCCl CBr CI
    CB(O)O C[Si](C)(C)C C1CC1 C1CCCC1 C1CCCCC1 CC1CCCCC1 CC1(C)CCCC1 C1=CCCCC1 O=C1CCCC1 C1CCOC1 C1CCNCC1
    CN1CCOCC1 C1CCSC1 c1ccccc1 Cc1ccccc1 Oc1ccccc1 Nc1ccccc1 Clc1ccccc1 c1ccc2ccccc2c1 c1ccncc1 c1cc[nH]c1
    Cn1ccnc1 C[n+]1ccccc1 c1ccoc1 c1ccsc1 [Na+].[Cl-] [K+].[Br-] [Ca+2] [H+] [2H]C([2H])([2H])C [2H]c1ccccc1
    [2H]C([2H])(C)O [13CH4] C[14CH3] C[18F] N[C@H](C)C(=O)O N[C@@H](C)C(=O)O C[C@H]1CCCO1 C[C@@H]1CCCO1
""".split()  # noqa: SIM905


def _in_ring(graphs: Graphs) -> np.ndarray:
    chem = extra("rdkit.Chem", "chem")
    found = []
    for graph in graphs:
        skeleton = chem.RWMol()
        for _ in range(graph.n_nodes[0]):
            skeleton.AddAtom(chem.Atom(0))
        for u, v in {tuple(sorted(edge)) for edge in graph.edges.tolist() if edge[0] != edge[1]}:
            skeleton.AddBond(u, v)
        chem.FastFindRings(skeleton)
        found += [atom.IsInRing() for atom in skeleton.GetAtoms()]
    return np.array(found)


class _Skeleton:
    """What the bonds of some molecules say about their atoms."""

    def __init__(self, graphs: Graphs, elements: np.ndarray | None) -> None:
        n, ends = graphs.n_nodes.sum(), graphs.edges
        bonds = [] if graphs.edge_labels is None else graphs.edge_labels.tolist()
        orders = np.array([_ORDERS.get(str(name).split(" ")[0], 0) for name in bonds] or [0] * len(ends))
        symbols = np.full(n, "") if elements is None else elements

        def around(weights: Any) -> np.ndarray:
            return np.bincount(ends.ravel(), np.broadcast_to(weights, ends.shape).ravel(), n)

        self.carbon, self.hydrogen = symbols == "C", symbols == "H"
        implicit = np.maximum(0, 4 - np.floor(around(orders[:, None])))
        self.exact = {"ring": _in_ring(graphs), "aromatic": around(orders[:, None] == 1.5) > 0}
        self.of_carbon = {
            "degree": around(1) + implicit,
            "hydrogens": around(self.hydrogen[ends[:, ::-1]]) + implicit,
            "charge": np.zeros(n),
            "isotope": np.zeros(n),
        }
        self.hydrogens = [False, True]
        if elements is not None:
            self.hydrogens = [bool(self.hydrogen.any()) and self._usual(implicit == 0)]

    def _usual(self, holds: np.ndarray) -> bool:
        """Return whether something holds for carbon atoms, allowing for ions, radicals and isotopes."""
        return not self.carbon.any() or bool(holds[self.carbon].mean() >= 0.8)

    def explaining(self, column: np.ndarray) -> list[str]:
        """Return the invariants that a column of integers may be."""
        exact = [name for name, values in self.exact.items() if np.array_equal(values, column)]
        if exact and column.any():
            return exact
        in_range = {
            "degree": (column >= 0) & (column <= 20),
            "hydrogens": (column >= 0) & (column <= 8),
            "charge": abs(column) <= 8,
            "isotope": (column == 0) | (column > 5) | (self.hydrogen & (column > 0)),
        }
        return exact + [
            name
            for name, values in self.of_carbon.items()
            if in_range[name].all() and self._usual(values == column)
        ]


def _explaining_text(column: np.ndarray) -> list[str]:
    chem = extra("rdkit.Chem", "chem")
    allowed = {
        "element": {chem.GetPeriodicTable().GetElementSymbol(z) for z in range(119)},
        "hybridization": set(chem.HybridizationType.names),
        "chirality": {"", "R", "S", "r", "s"},
    }
    return [name for name, values in allowed.items() if values.issuperset(column.tolist())]


def ways_from_graphs(held: Graphs) -> list[Way]:
    """Return the ways of reading that may have given these graphs."""
    held = held[:_MOST_GRAPHS]
    if held.labels is None:
        return []
    rows = [label if isinstance(label, tuple) else (label,) for label in held.labels.tolist()]
    types = {tuple(map(type, row)) for row in rows}
    if len(types) != 1 or not {int, str}.issuperset(*types) or len(rows[0]) > len(PARTS):
        return []
    columns = [np.array(column) for column in zip(*rows, strict=True)]
    texts = {i: _explaining_text(column) for i, column in enumerate(columns) if column.dtype.kind == "U"}
    if not texts and "SINGLE" not in held._edges.values and "AROMATIC" not in held._edges.values:
        return []
    skeleton = _Skeleton(held, next((columns[i] for i in texts if "element" in texts[i]), None))
    choices = [texts[i] if i in texts else skeleton.explaining(column) for i, column in enumerate(columns)]
    orders = [names for names in itertools.product(*choices) if len(set(names)) == len(names)]
    morgan = [names for names in orders if list(names[:6]) == MORGAN]
    return [Way(names, hydrogens) for names in morgan or orders for hydrogens in skeleton.hydrogens]


def _as_in_format_1(graphs: Packed, way: Way) -> Packed:
    """Label atoms in this way, and bonds by their type alone."""
    edges = graphs.edges
    types = tuple(str(value).split(" ")[0] for value in edges.values)
    return graphs._replace(
        nodes=graphs.nodes.labelled_by(way.invariants), edges=Items(edges.start, edges.columns, types)
    )


def ways_from_colors(n_known: Callable[[Graphs], int], uses_labels: bool) -> list[Way]:
    """Return the ways of reading under which an estimator knows the most colours of some common molecules.

    ``n_known`` counts the distinct colours of some graphs that the estimator saw in ``fit``.
    """
    probes = {
        hydrogens: from_molecules(_PROBES, "raise", Chemistry(list(PARTS), hydrogens, format_1=True))
        for hydrogens in (False, True)
    }

    def best(ways: list[Way], least: int) -> list[Way]:
        counts = [
            n_known(Graphs(*_as_in_format_1(probes[way.hydrogens], way)._replace(reading={}))) for way in ways
        ]
        return [
            way for way, count in zip(ways, counts, strict=True) if count == max(counts) and count > least
        ]

    def both(orders: list[tuple[str, ...]]) -> list[Way]:
        return [Way(names, hydrogens) for names in orders for hydrogens in (False, True)]

    if not uses_labels:
        return best(both([("element",)]), 0)
    strangers = Graphs(*probes[False]._replace(reading={})).with_labels(["?"] * probes[False].nodes.start[-1])
    by_chance = n_known(strangers)
    found = best(both([("element",)]), by_chance) or best(
        both([tuple(MORGAN), (*MORGAN[:5], "aromatic")]), by_chance
    )
    if found:
        return [way for way in found if way.invariants == found[0].invariants]
    orders = [names for size in (1, 2, 3) for names in itertools.permutations(PARTS, size)]
    orders += [names for size in range(4, len(PARTS) + 1) for names in itertools.combinations(PARTS, size)]
    found = best([Way(names, False) for names in orders], by_chance)
    return best(both([way.invariants for way in found]), by_chance)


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
        versions = [_as_in_format_1(parsed[way.hydrogens], way) for way in ways]
    else:
        versions = [
            parsed[way.hydrogens]._replace(nodes=parsed[way.hydrogens].nodes.labelled_by(way.invariants))
            for way in ways
        ]
    graphs = _agreed(versions, ways)
    # They are now like the estimator's own, whose reading does not name molecules either.
    reading = {name: entry for name, entry in graphs.reading.items() if name != "molecules"}
    return Graphs(*graphs._replace(reading=reading | {"source": "mixed"}))
