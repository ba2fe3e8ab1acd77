"""Takes the atoms and bonds out of sanitised RDKit molecules."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from lemango.core.params import extra
from lemango.data.items import Items, Label, offsets

PARTS = (
    "element",
    "degree",
    "hydrogens",
    "charge",
    "isotope",
    "ring",
    "aromatic",
    "hybridization",
    "chirality",
)
"""What may label an atom, in the order in which a label lists it."""
CHEAP_PARTS = PARTS[:-1]


def _cip(item: Any) -> str:
    return item.GetProp("_CIPCode") if item.HasProp("_CIPCode") else ""


def _bonds(molecule: Any, atoms: list[Any]) -> list[Any]:
    if molecule.GetNumBonds() < 1000:  # each look-up walks the bonds before it
        return list(map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())))
    return [bond for v, atom in enumerate(atoms) for bond in atom.GetBonds() if bond.GetBeginAtomIdx() == v]


def _dative(bond: Any) -> str:
    """Name a dative bond after its donor, as edges have no direction of their own."""
    donor, acceptor = bond.GetBeginAtom(), bond.GetEndAtom()
    name = f"DATIVE from {donor.GetSymbol()}"
    if donor.GetAtomicNum() != acceptor.GetAtomicNum():
        return name
    return f"{name}H{donor.GetTotalNumHs(True)}X{donor.GetTotalDegree()}{donor.GetFormalCharge():+}"


class _Codes(dict[Any, int]):
    """Numbers keys as they are first asked for."""

    def __missing__(self, key: Any) -> int:
        self[key] = len(self)
        return self[key]


class AtomTable:
    """Collects molecules, with a code for each distinct combination of an atom's ``parts``."""

    def __init__(self, parts: Sequence[str]) -> None:
        self.chem, self.parts = extra("rdkit.Chem", "chem"), parts
        atom = self.chem.Atom
        getters = {
            "element": atom.GetSymbol,
            "degree": atom.GetTotalDegree,
            "hydrogens": lambda one: one.GetTotalNumHs(True),
            "charge": atom.GetFormalCharge,
            "isotope": atom.GetIsotope,
            "ring": atom.IsInRing,
            "aromatic": atom.GetIsAromatic,
            "hybridization": atom.GetHybridization,
            "chirality": _cip,
        }
        self.getters = [getters[name] for name in parts]
        self.atom_codes, self.bond_codes = _Codes(), _Codes()
        self.atoms, self.bonds, self.source, self.target = (array("i") for _ in range(4))
        self.n_atoms, self.n_bonds = array("i"), array("i")

    def add(self, molecule: Any) -> None:
        """Add a molecule, or for ``None`` an empty graph."""
        molecule = self.chem.Mol() if molecule is None else molecule
        atoms = list(map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())))  # GetAtoms is slower
        bonds, bond = _bonds(molecule, atoms), self.chem.Bond
        rows = zip(*(map(getter, atoms) for getter in self.getters), strict=True)
        self.atoms.extend(map(self.atom_codes.__getitem__, rows))
        self.source.extend(map(bond.GetBeginAtomIdx, bonds))
        self.target.extend(map(bond.GetEndAtomIdx, bonds))
        types = list(map(bond.GetBondType, bonds))
        if "chirality" in self.parts or self.chem.BondType.DATIVE in types:
            types = list(map(self._bond_label, bonds))
        self.bonds.extend(map(self.bond_codes.__getitem__, types))
        self.n_atoms.append(len(atoms))
        self.n_bonds.append(len(bonds))

    def _bond_label(self, bond: Any) -> Any:
        if bond.GetBondType() == self.chem.BondType.DATIVE:
            return _dative(bond)
        if "chirality" in self.parts and _cip(bond):
            return f"{bond.GetBondType().name} {_cip(bond)}"
        return bond.GetBondType()

    def items(self) -> tuple[Items, Items]:
        """Return the vertices, which are labelled by all their parts, and the edges."""
        nodes = Items(offsets(self.n_atoms))
        if self.atom_codes:
            parts = dict(zip(self.parts, zip(*self.atom_codes, strict=True), strict=True))
            parts["hybridization"] = tuple(value.name for value in parts["hybridization"])
            parts |= {name: tuple(map(int, parts[name])) for name in ("ring", "aromatic")}
            nodes = with_parts(nodes, np.array(self.atoms, np.int32), parts)
        edges = Items.build("edge", offsets(self.n_bonds), source=self.source, target=self.target)
        if self.bond_codes:
            names = tuple(label if isinstance(label, str) else label.name for label in self.bond_codes)
            edges = Items(edges.start, edges.columns | {"labels": np.array(self.bonds, np.int32)}, names)
        return nodes, edges


def with_parts(nodes: Items, codes: np.ndarray, parts: dict[str, tuple[Label, ...]]) -> Items:
    """Return the vertices with these codes, each labelled by all its parts."""
    return Items(nodes.start, {"labels": codes}, tuple(zip(*parts.values(), strict=True)), parts)
