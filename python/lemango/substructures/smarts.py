"""SMARTS that match exactly the atoms of one Weisfeiler–Leman colour.

Two atoms have the same colour after r rounds if their labels are equal, and their neighbours pair off
with equal bonds and equal colours after r − 1 rounds. A recursive SMARTS says just that:

    [label; number of neighbours](bond [$(pattern of r − 1)])(bond [$(pattern of r − 1)])...

The usual pattern, which spells out the subgraph around the atom, is not the same: a colour cannot tell
whether two branches meet in a ring, or whether the outermost atoms are bonded. So the branches are
written out as a plain tree only where they can meet in no molecule.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

_BONDS = {"SINGLE": "-", "DOUBLE": "=", "TRIPLE": "#", "QUADRUPLE": "$", "AROMATIC": ":"}
_HYBRIDIZATIONS = {"S": "^0", "SP": "^1", "SP2": "^2", "SP3": "^3", "SP3D": "^4", "SP3D2": "^5"}
_SPELLED = {"C", "N", "O", "S", "P"}  # their case says whether they are aromatic
_LONGEST = 1_000_000


class _Inexpressible(Exception):
    """SMARTS has no way to say something that the colour depends on."""


class Patterns:
    """Writes the patterns of one molecule's colours.

    Parameters
    ----------
    molecule
        An RDKit molecule whose atoms are the graph's vertices.
    parts
        For each atom, the parts of its label that the colours saw, by name. ``"neighbors"`` is its degree.
    bonds
        Whether the colours saw the types of bonds.
    hydrogens
        Whether all hydrogens are vertices.
    """

    def __init__(self, molecule: Any, parts: Sequence[dict[str, Any]], bonds: bool, hydrogens: bool) -> None:
        self.molecule, self.parts, self.bonds, self.hydrogens = molecule, parts, bonds, hydrogens
        self.known: dict[tuple[int, int], str] = {}

    def of(self, root: int, rounds: int) -> str | None:
        """Return the pattern whose first atom matches the atoms of the root's colour, or ``None`` if there is none."""
        try:
            return self._pattern(root, rounds)
        except _Inexpressible:
            return None

    def _pattern(self, v: int, rounds: int) -> str:
        if (v, rounds) not in self.known:
            # With hydrogens, a tree maps onto itself in more ways than RDKit will try.
            if rounds <= 1 or (not self.hydrogens and self._outside_rings(v, rounds, None)):
                pattern = self._tree(v, rounds, None)
            else:
                ends = {w: f"[$({self._pattern(w, rounds - 1)})]" for w in self._neighbors(v, None)}
                pattern = self._star(v, ends)
            if len(pattern) > _LONGEST:
                raise _Inexpressible
            self.known[v, rounds] = pattern
        return self.known[v, rounds]

    def _neighbors(self, v: int, parent: int | None) -> list[int]:
        around = (atom.GetIdx() for atom in self.molecule.GetAtomWithIdx(v).GetNeighbors())
        return [w for w in around if w != parent]

    def _outside_rings(self, v: int, rounds: int, parent: int | None) -> bool:
        """Return whether the labels put all but the outermost atoms in no ring."""
        if not rounds:
            return True
        branches = (self._outside_rings(w, rounds - 1, v) for w in self._neighbors(v, parent))
        return self.parts[v].get("ring") == 0 and all(branches)

    def _tree(self, v: int, rounds: int, parent: int | None) -> str:
        if not rounds:
            return f"[{';'.join(self._label(v)) or '*'}]"
        return self._star(v, {w: self._tree(w, rounds - 1, v) for w in self._neighbors(v, parent)})

    def _star(self, v: int, ends: dict[int, str]) -> str:
        """Write an atom that has just its own number of neighbours, with patterns for some of them."""
        tests = dict.fromkeys([*self._label(v), self._degree(v, self.bonds)])
        branches = sorted((self._bond(v, w) + end for w, end in ends.items()), key=lambda b: (len(b), b))
        return f"[{';'.join(tests)}]" + "".join(f"({b})" for b in branches[:-1]) + "".join(branches[-1:])

    def _degree(self, v: int, bonds_known: bool) -> str:
        """Test the number of neighbours.

        RDKit keeps a hydrogen that fixes a double bond's stereochemistry as an atom, and our graphs
        do not. Where there may be such a bond, the test is therefore ``d``, which passes over it.
        """
        atom = self.molecule.GetAtomWithIdx(v)
        double = not bonds_known or any(bond.GetBondType().name == "DOUBLE" for bond in atom.GetBonds())
        protium = any(other.GetAtomicNum() == 1 and other.GetIsotope() < 2 for other in atom.GetNeighbors())
        heavy_only = double and atom.GetDegree() and not (self.hydrogens or protium)
        return f"{'d' if heavy_only else 'D'}{atom.GetDegree()}"

    def _label(self, v: int) -> list[str]:
        parts, atom = dict(self.parts[v]), self.molecule.GetAtomWithIdx(v)
        tests = []
        if parts.get("element") in _SPELLED and ("aromatic" in parts or parts.get("ring") == 0):
            symbol = parts.pop("element")
            tests.append(symbol.lower() if parts.pop("aromatic", 0) else symbol)
        for name, value in parts.items():
            match name:
                case "element":
                    tests.append(f"#{atom.GetAtomicNum()}")
                case "degree":
                    tests.append(f"X{value}")
                case "hydrogens":
                    tests.append(f"H{value}")
                case "charge":
                    tests.append(f"{value:+}")
                case "isotope":
                    tests.append(f"{value}*")
                case "ring":
                    tests.append("R" if value else "!R")
                case "aromatic":
                    tests.append("a" if value else "A")
                case "hybridization" if value in _HYBRIDIZATIONS:
                    tests.append(_HYBRIDIZATIONS[value])
                case "hybridization" if value == "UNSPECIFIED":
                    tests += [f"!{test}" for test in _HYBRIDIZATIONS.values()]
                case "neighbors":
                    tests.append(self._degree(v, bonds_known=False))
                case _:
                    raise _Inexpressible
        return tests

    def _bond(self, v: int, w: int) -> str:
        bond = self.molecule.GetBondBetweenAtoms(v, w)
        if not self.bonds:
            return "~"
        name = bond.GetBondType().name
        if name == "DATIVE" and self.parts[v].get("element") != self.parts[w].get("element"):
            return "->" if bond.GetBeginAtomIdx() == v else "<-"  # its label names the donor's element
        if name not in _BONDS:
            raise _Inexpressible
        return _BONDS[name]
