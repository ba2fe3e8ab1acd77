"""Takes the atoms and bonds out of many sanitised molecules at once, through RDKit's binary form.

Asking RDKit for each property of each atom takes longer than parsing the SMILES, while ``ToBinary``
gives them all in a seventh of that time. Its layout, from RDKit's ``MolPickler.cpp``, is:

    header   16 bytes of version, then the numbers of atoms and of bonds, 4 bytes each, and 2 more bytes
    atom     element; flags; 4 bytes whose bits say which fields follow; a byte for each of those, but 4 for the isotope
    tag
    bond     its two atoms; flags, which say which fields follow; type; direction; stereo, a count, and so many atoms
    tag, and 4 bytes with the number of rings
    ring     its size, and so many atoms

Records differ in length, so all molecules step through theirs side by side. Molecules with anything
beyond the above, or in another version of the layout, are left to ``atoms.AtomTable``.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from lemango.core.params import extra
from lemango.data.adapters.atoms import CHEAP_PARTS, with_parts
from lemango.data.items import Items, offsets

_VERSIONS = [(16, minor) for minor in range(5)]
_HEADER_BYTES, _MOST_ATOMS = 30, 255  # larger molecules number their atoms with 4 bytes
_BONDS_TAG, _RINGS_TAG = 0x0B, 0x42
# An atom's flags, and the bits for its fields in their order.
_AROMATIC, _NO_IMPLICIT = 0x40, 0x20
_CHARGE, _HYBRIDIZATION, _EXPLICIT_HS, _IMPLICIT_HS, _ISOTOPE = 1 << 1, 1 << 3, 1 << 4, 1 << 6, 1 << 8
# A bond's flags.
_HAS_TYPE, _HAS_DIRECTION, _HAS_STEREO, _AROMATIC_OR_CONJUGATED = 0x08, 0x04, 0x02, 0x60
_BITS_SET = np.array([number.bit_count() for number in range(256)])


class _Pickles:
    """Many molecules' bytes. Each method takes an array of places in them."""

    def __init__(self, pickles: list[bytes]) -> None:
        self.data = np.frombuffer(b"".join(pickles), np.uint8).astype(np.int32)
        self.start = offsets(list(map(len, pickles)))[:-1]

    def byte(self, at: np.ndarray) -> np.ndarray:
        """Return the bytes there. A molecule that is not understood may lead anywhere."""
        return self.data.take(at, mode="clip")

    def word(self, at: np.ndarray) -> np.ndarray:
        """Return the little-endian integers of 4 bytes there."""
        return sum((self.byte(at + i) << 8 * i for i in range(1, 4)), self.byte(at))

    def atom_length(self, at: np.ndarray) -> np.ndarray:
        """Return the lengths of the atoms there."""
        return 6 + _BITS_SET[self.byte(at + 2)] + 4 * (self.byte(at + 3) & 1)

    def bond_length(self, at: np.ndarray) -> np.ndarray:
        """Return the lengths of the bonds there."""
        flags = self.byte(at + 2)
        length = 3 + _BITS_SET[flags & (_HAS_TYPE | _HAS_DIRECTION)]
        return length + np.where(flags & _HAS_STEREO, 2 + self.byte(at + length + 1), 0)

    def ring_length(self, at: np.ndarray) -> np.ndarray:
        """Return the lengths of the rings there."""
        return 1 + self.byte(at)


def _walk(
    first: np.ndarray, counts: np.ndarray, length: Callable[[np.ndarray], np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Return where so many records of each molecule start, and where each molecule's last one ends."""
    order, row = np.argsort(-counts, kind="stable"), offsets(counts)
    at, rows, starts = first[order], row[order], np.empty(row[-1], np.int64)
    for step, active in enumerate(
        np.searchsorted(-counts[order], -np.arange(counts.max(initial=0))).tolist()
    ):
        starts[rows[:active] + step] = at[:active]
        at[:active] += length(at[:active])
    return starts, at[np.argsort(order)]


def _coded(columns: list[np.ndarray]) -> tuple[np.ndarray, list[list[int]]]:
    """Number the distinct rows of small whole numbers, and return their columns."""
    lowest = [column.min() for column in columns]
    shifted = tuple(column - low for column, low in zip(columns, lowest, strict=True))
    shape = tuple(int(column.max()) + 1 for column in shifted)
    distinct, codes = np.unique(np.ravel_multi_index(shifted, shape), return_inverse=True)
    values = [
        (part + low).tolist() for part, low in zip(np.unravel_index(distinct, shape), lowest, strict=True)
    ]
    return codes.astype(np.int32), values


class _Layout:
    """Where the records of some molecules are, and which molecules are as described above."""

    def __init__(self, pickles: list[bytes], chem: Any) -> None:
        self.bytes = p = _Pickles(pickles)
        n_atoms, n_bonds = p.word(p.start + 20), p.word(p.start + 24)
        versions = zip(p.word(p.start + 8).tolist(), p.word(p.start + 12).tolist(), strict=True)
        ok = np.array([version in _VERSIONS for version in versions], bool) & (n_atoms <= _MOST_ATOMS)
        self.n_atoms, self.n_bonds = n_atoms * ok, n_bonds * ok
        self.atoms, end = _walk(p.start + _HEADER_BYTES, self.n_atoms, p.atom_length)
        ok &= p.byte(end) == _BONDS_TAG
        self.bonds, end = _walk(end + 1, self.n_bonds, p.bond_length)
        n_rings = p.word(end + 1)
        ok &= (p.byte(end) == _RINGS_TAG) & (n_rings >= 0) & (n_rings <= 4 * _MOST_ATOMS)
        self.n_rings = n_rings * ok
        self.rings, _ = _walk(end + 5, self.n_rings, p.ring_length)

        flags, fields = p.byte(self.atoms + 1), p.word(self.atoms + 2)
        odd = (
            (p.byte(self.atoms) == 0)
            | (flags & ~(_AROMATIC | _NO_IMPLICIT) != 0)
            | (fields & ~(2 * _ISOTOPE - 2) != 0)
        )
        ok[np.repeat(np.arange(len(ok)), self.n_atoms)[odd]] = False
        flags = p.byte(self.bonds + 2)
        self.types = np.where(flags & _HAS_TYPE, p.byte(self.bonds + 3), int(chem.BondType.SINGLE))
        odd = flags & ~(_HAS_TYPE | _HAS_DIRECTION | _HAS_STEREO | _AROMATIC_OR_CONJUGATED) != 0
        ok[np.repeat(np.arange(len(ok)), self.n_bonds)[odd | (self.types == int(chem.BondType.DATIVE))]] = (
            False
        )
        self.understood = ok


def _atom_parts(layout: _Layout, ends: np.ndarray, chem: Any) -> list[np.ndarray]:
    """Return the cheap parts of each atom as numbers, given the bonds' two rows of atoms."""
    p, at, n = layout.bytes, layout.atoms, len(layout.atoms)
    element, flags, fields = p.byte(at), p.byte(at + 1), p.word(at + 2)

    def field(bit: int, default: int = 0, read: Callable[[np.ndarray], np.ndarray] = p.byte) -> np.ndarray:
        values, given = np.full(n, default), np.flatnonzero(fields & bit)
        values[given] = read(at[given] + 6 + _BITS_SET[fields[given] & (bit - 1)])
        return values

    hydrogens = field(_EXPLICIT_HS) + np.where(flags & _NO_IMPLICIT, 0, field(_IMPLICIT_HS))
    sizes, ring = p.byte(layout.rings), np.zeros(n, int)
    members = p.byte(np.arange(sizes.sum()) + np.repeat(layout.rings + 1 - offsets(sizes)[:-1], sizes))
    ring[members + np.repeat(np.repeat(offsets(layout.n_atoms)[:-1], layout.n_rings), sizes)] = 1
    return [
        element,
        np.bincount(ends.ravel(), minlength=n) + hydrogens,
        np.bincount(ends[element[ends[::-1]] == 1], minlength=n) + hydrogens,
        field(_CHARGE).astype(np.int8).astype(int),
        field(_ISOTOPE, read=p.word),
        ring,
        (flags & _AROMATIC) // _AROMATIC,
        field(_HYBRIDIZATION, int(chem.HybridizationType.SP3)),
    ]


def unpickle(pickles: list[bytes]) -> tuple[Items, Items, np.ndarray]:
    """Return the vertices and edges of those molecules that can be read here, and which those are."""
    chem = extra("rdkit.Chem", "chem")
    layout = _Layout(pickles, chem)
    understood = layout.understood
    if not understood.all():
        layout = _Layout([pickle for pickle, ok in zip(pickles, understood, strict=True) if ok], chem)
    local = np.array([layout.bytes.byte(layout.bonds), layout.bytes.byte(layout.bonds + 1)])
    nodes = Items(offsets(layout.n_atoms))
    edges = Items(offsets(layout.n_bonds), {"source": local[0], "target": local[1]})
    if len(layout.atoms):
        codes, columns = _coded(_atom_parts(layout, local + nodes.start[edges.owners()], chem))
        parts: dict[str, Any] = dict(zip(CHEAP_PARTS, map(tuple, columns), strict=True))
        parts["element"] = tuple(map(chem.GetPeriodicTable().GetElementSymbol, parts["element"]))
        parts["hybridization"] = tuple(
            chem.HybridizationType.values[value].name for value in parts["hybridization"]
        )
        nodes = with_parts(nodes, codes, parts)
    if len(layout.bonds):
        codes, (types,) = _coded([layout.types])
        edges = Items(
            edges.start, edges.columns | {"labels": codes}, tuple(chem.BondType.values[t].name for t in types)
        )
    return nodes, edges, understood
