"""Back to RDKit, from the parts of atoms' labels."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any

from lemango.core.params import extra
from lemango.data.adapters.atoms import CHEAP_PARTS
from lemango.data.packed import Packed


def _atom(chem: Any, parts: dict[str, Any]) -> Any:
    atom = chem.Atom(0 if parts["element"] not in _symbols(chem) else parts["element"])
    atom.SetFormalCharge(parts["charge"])
    atom.SetIsotope(parts["isotope"])
    atom.SetIsAromatic(bool(parts["aromatic"]))
    atom.SetNumExplicitHs(parts["hydrogens"])
    atom.SetNoImplicit(True)
    return atom


@functools.cache
def _symbols(chem: Any) -> set[str]:
    return {chem.GetPeriodicTable().GetElementSymbol(z) for z in range(1, 119)}


def has_structures(graphs: Packed) -> bool:
    """Return whether the graphs have the atoms and bonds that they got from molecules."""
    has_bonds = bool(graphs.edges.values) or not graphs.edges.start[-1]
    return graphs.nodes.parts.keys() >= set(CHEAP_PARTS) and has_bonds


def to_rdkit(graphs: Packed) -> Iterator[Any]:
    """See ``Graphs.to_rdkit``."""
    chem, nodes, edges = extra("rdkit.Chem", "chem"), graphs.nodes, graphs.edges
    if nodes.start[-1] and not has_structures(graphs):
        raise ValueError(
            "these graphs lack the atoms and bonds that Graphs.from_smiles and from_rdkit give them"
        )
    kinds = [dict(zip(nodes.parts, row, strict=True)) for row in zip(*nodes.parts.values(), strict=True)]
    atoms = [_atom(chem, parts) for parts in kinds]
    for i in range(len(graphs.directed)):
        molecule, bonds = chem.RWMol(), edges.of(i)
        codes = nodes.columns["labels"][nodes.start[i] : nodes.start[i + 1]].tolist() if kinds else []
        for code in codes:
            molecule.AddAtom(atoms[code])
        for u, v, label in zip(
            bonds["source"].tolist(), bonds["target"].tolist(), bonds.get("labels", []), strict=True
        ):
            molecule.AddBond(u, v, chem.BondType.names[label.split(" ")[0]])
            for end, other in (u, v), (v, u):
                if kinds[codes[other]]["element"] == "H":  # it is a vertex, and was counted too
                    atom = molecule.GetAtomWithIdx(end)
                    atom.SetNumExplicitHs(atom.GetNumExplicitHs() - 1)
        chem.SanitizeMol(molecule)
        yield molecule.GetMol()
