"""The ways of reading that agree with the colours that an estimator knows."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from lemango.data.adapters.atoms import PARTS
from lemango.data.adapters.rdkit import MORGAN, Chemistry, from_molecules
from lemango.data.edits import with_labels
from lemango.data.graphs import Graphs
from lemango.data.items import Items, offsets
from lemango.data.packed import Packed, join
from lemango.data.recovery.ways import Way, as_in_format_1

_PROBES = """
    C CC CCC CCCC CCCCCC CC(C)C CC(C)(C)C C=C C=CC C#C CC#N O CO CCO CCCO CC(C)O COC CCOCC C=O CC=O CC(C)=O
    CC(=O)O CC(=O)[O-] CC(=O)OC N CN CCN CNC CN(C)C C[NH3+] C[NH2+]C C[NH+](C)C C[N+](C)(C)C CC(N)=O CNC(C)=O
    CN=[N+]=[N-] C[N+](=O)[O-] CS CSC CS(C)=O CS(N)(=O)=O C[S+](C)C C[S-] COP(=O)(O)O CF CC(F)(F)F CCl CCCl CBr CI
    CB(O)O C[Si](C)(C)C C1CC1 C1CCCC1 C1CCCCC1 CC1CCCCC1 CC1(C)CCCC1 C1=CCCCC1 O=C1CCCC1 C1CCOC1 C1CCNCC1
    CN1CCOCC1 C1CCSC1 c1ccccc1 Cc1ccccc1 Oc1ccccc1 Nc1ccccc1 Clc1ccccc1 c1ccc2ccccc2c1 c1ccncc1 c1cc[nH]c1
    Cn1ccnc1 C[n+]1ccccc1 c1ccoc1 c1ccsc1 [Na+].[Cl-] [K+].[Br-] [Ca+2] [H+] [2H]C([2H])([2H])C [2H]c1ccccc1
    [2H]C([2H])(C)O [13CH4] C[14CH3] C[18F] N[C@H](C)C(=O)O N[C@@H](C)C(=O)O C[C@H]1CCCO1 C[C@@H]1CCCO1
""".split()  # noqa: SIM905
_FEW_PROBES = ("CC(C)CCO", "Cc1ccccc1", "NC1CCCC1", "ClC=CC(=O)O")


class _Prober:
    """Shows an estimator some common molecules, read in various ways."""

    def __init__(self, n_known: Callable[[Graphs], int], smiles: Sequence[str]) -> None:
        self.n_known = n_known
        self.probes = {
            hydrogens: from_molecules(
                smiles, "raise", Chemistry(list(PARTS), hydrogens, format_1=True)
            )._replace(reading={})
            for hydrogens in (False, True)
        }

    def read(self, way: Way) -> Packed:
        """Return the molecules as read in one way."""
        return as_in_format_1(self.probes[way.hydrogens], way)

    def count(self, *parts: Packed) -> int:
        """Return how many distinct colours of these graphs the estimator knows."""
        return self.n_known(Graphs(*join(parts)))

    def best(self, orders: Sequence[tuple[str, ...]], hydrogens: Sequence[bool], least: int) -> list[Way]:
        """Return the ways under which it knows the most colours, if those are more than ``least``."""
        ways = [Way(names, added) for names in orders for added in hydrogens]
        counts = [self.count(self.read(way)) for way in ways]
        most = max(counts, default=0)
        return [way for way, count in zip(ways, counts, strict=True) if count == most > least]

    def _cut(self, whole: Packed, kept: Callable[[np.ndarray], np.ndarray]) -> Packed:
        """Return the graphs with only those bonds whose two elements, as rows, pass a test."""
        nodes, edges = whole.nodes, whole.edges
        elements = np.array(nodes.parts["element"])[nodes.columns["labels"]]
        ends = np.array([edges.columns["source"], edges.columns["target"]]) + nodes.start[edges.owners()]
        rows = kept(elements[ends])
        sizes = np.bincount(edges.owners()[rows], minlength=len(whole.directed))
        return whole._replace(edges=edges.select(rows, offsets(sizes)))

    def hydrogens(self, way: Way) -> list[bool]:
        """Return whether the molecules of fit may have had hydrogens added, given that this way is among the best.

        Without that they may still have had protons, and deuterium on carbon, so knowing these proves nothing.
        """
        whole = self.read(way)
        nodes = whole.nodes
        renamed = tuple(
            "?" if e == "H" else v for v, e in zip(nodes.values, nodes.parts["element"], strict=True)
        )
        if self.count(whole) == self.count(whole._replace(nodes=Items(nodes.start, nodes.columns, renamed))):
            return [False] if "element" in way.invariants else [False, True]
        loose = self._cut(whole, lambda ends: np.zeros(ends.shape[1], bool))
        heavy = self._cut(whole, lambda ends: (ends != "H").all(axis=0))
        on_carbon = self._cut(whole, lambda ends: (ends != "H").all(axis=0) | (ends == "C").any(axis=0))
        if self.count(loose, heavy) > self.count(loose):  # it knows bonds
            if self.count(heavy, on_carbon, whole) > self.count(heavy, on_carbon):
                return [True]
            if self.count(heavy, on_carbon) == self.count(heavy):
                return [False]
        more = self.count(whole) > self.count(self.read(way._replace(hydrogens=False)))
        return [True] if more and "isotope" in way.invariants else [False, True]


def _best_ways(prober: _Prober, uses_labels: bool) -> list[Way]:
    either, element = (False, True), [("element",)]
    if not uses_labels:
        return prober.best(element, either, 0)
    plain = prober.read(Way(("element",), False))
    by_chance = prober.count(with_labels(plain, ["?"] * plain.nodes.start[-1])._replace(reading={}))
    for usual in element, [tuple(MORGAN), (*MORGAN[:5], "aromatic")]:
        found = prober.best(usual, either, by_chance)
        if found:
            return [way for way in found if way.invariants == found[0].invariants]
    orders = [names for size in (1, 2, 3) for names in itertools.permutations(PARTS, size)]
    orders += [names for size in range(4, len(PARTS) + 1) for names in itertools.combinations(PARTS, size)]
    few = _Prober(prober.n_known, _FEW_PROBES)  # which rule out most of these thousand at less cost
    orders = [names for names in orders if few.count(few.read(Way(names, False)))]
    return prober.best([way.invariants for way in prober.best(orders, [False], by_chance)], either, by_chance)


def ways_from_colors(n_known: Callable[[Graphs], int], uses_labels: bool) -> list[Way]:
    """Return the ways of reading under which an estimator knows the most colours of some common molecules.

    ``n_known`` counts the distinct colours of some graphs that the estimator saw in ``fit``.
    """
    prober = _Prober(n_known, _PROBES)
    ways = _best_ways(prober, uses_labels)
    if not uses_labels:
        return ways
    doubtful = {way.invariants: prober.hydrogens(way) for way in ways if way.hydrogens}
    orders = dict.fromkeys(way.invariants for way in ways)
    return [Way(names, added) for names in orders for added in doubtful.get(names, [False])]
