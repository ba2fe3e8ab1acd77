"""From SMILES and RDKit molecules."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from lemango.core.params import extra
from lemango.data.convert.kinds import as_iterator
from lemango.data.graphs import Graphs
from lemango.data.items import Items, offsets

_INVARIANTS: dict[str, Callable[[Any], Any]] = {
    "element": lambda atom: atom.GetSymbol(),
    "degree": lambda atom: atom.GetTotalDegree(),
    "hydrogens": lambda atom: atom.GetTotalNumHs(includeNeighbors=True),
    "charge": lambda atom: atom.GetFormalCharge(),
    "isotope": lambda atom: atom.GetIsotope(),
    "ring": lambda atom: atom.IsInRing(),
    "aromatic": lambda atom: atom.GetIsAromatic(),
    "hybridization": lambda atom: atom.GetHybridization().name,
    "chirality": lambda atom: atom.GetPropsAsDict(True, True).get("_CIPCode", ""),
}
_MORGAN = tuple(_INVARIANTS)[:6]


def _refuse(failed: list[tuple[int, Any]], errors: str, problem: str) -> None:
    if failed and errors == "raise":
        listed = ", ".join(f"graph {i} ({text!r:.200})" for i, text in failed[:20])
        more = f" and {len(failed) - 20} more" if len(failed) > 20 else ""
        raise ValueError(f'{problem}: {listed}{more}. With errors="empty" they become empty graphs')


def _parse(text: Any, chem: Any, options: Any) -> Any:
    # RDKit would read "CC O" as ethane with a name, and may stop at a character that is not ASCII.
    if isinstance(text, str) and (text := text.strip()) and text.isascii() and text.isprintable():
        return chem.MolFromSmiles(text, options)
    return None


def from_smiles(
    smiles: Iterable[str],
    errors: str,
    invariants: Sequence[str],
    hydrogens: bool,
) -> Graphs:
    """See ``Graphs.from_smiles``."""
    chem, failed = extra("rdkit.Chem", "chem"), []
    options = chem.SmilesParserParams()
    options.parseName = False

    def molecules() -> Iterator[Any]:
        for i, text in enumerate(as_iterator(smiles)):
            molecule = _parse(text, chem, options)
            if molecule is None:
                failed.append((i, str(text) if isinstance(text, str) else text))
            yield chem.AddHs(molecule) if hydrogens and molecule is not None else molecule

    with extra("rdkit.rdBase", "chem").BlockLogs():
        graphs = _pack(molecules(), errors, invariants, False)
    _refuse(failed, errors, "these SMILES are missing or cannot be parsed")
    return graphs


def from_rdkit(
    molecules: Iterable[Any],
    errors: str,
    invariants: Sequence[str],
    coordinates: bool,
) -> Graphs:
    """See ``Graphs.from_rdkit``."""
    chem, failed = extra("rdkit.Chem", "chem"), []

    def checked() -> Iterator[Any]:
        for i, molecule in enumerate(as_iterator(molecules)):
            if not isinstance(molecule, chem.Mol):
                if molecule is not None and molecule == molecule:
                    raise ValueError(f"graph {i} is {molecule!r:.60}, not an RDKit molecule")
                failed.append((i, molecule))
                molecule = None
            elif coordinates and molecule.GetNumAtoms() and not molecule.GetNumConformers():
                raise ValueError(f"graph {i} has no conformer to take coordinates from; embed it first")
            yield molecule

    graphs = _pack(checked(), errors, invariants, coordinates)
    _refuse(failed, errors, "these molecules are missing")
    return graphs


def _pack(molecules: Iterable[Any], errors: str, invariants: Sequence[str], coordinates: bool) -> Graphs:
    """Take the molecules one at a time, as RDKit's are far larger than ours."""
    if errors not in ("raise", "empty"):
        raise ValueError(f'errors must be "raise" or "empty", not {errors!r}')
    names = (
        _MORGAN
        if invariants == "morgan"
        else [invariants]
        if isinstance(invariants, str)
        else list(invariants)
    )
    if not names or not _INVARIANTS.keys() >= set(names):
        raise ValueError(f'invariants must be "morgan" or some of {list(_INVARIANTS)}, not {invariants!r}')
    chem = extra("rdkit.Chem", "chem")
    getters = [chem.Atom.GetSymbol if name == "element" else _INVARIANTS[name] for name in names]
    labels: list[Any] = []
    source: list[int] = []
    target: list[int] = []
    types: list[Any] = []
    n_nodes, n_edges, points = [], [], [np.empty((0, 3))]
    for molecule in molecules:
        molecule = chem.Mol() if molecule is None else molecule
        atoms = list(map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())))  # GetAtoms is slower
        bonds = _bonds(molecule, atoms)
        parts = [map(getter, atoms) for getter in getters]
        labels.extend(parts[0] if len(parts) == 1 else zip(*parts, strict=True))
        source.extend(map(chem.Bond.GetBeginAtomIdx, bonds))
        target.extend(map(chem.Bond.GetEndAtomIdx, bonds))
        types.extend(map(chem.Bond.GetBondType, bonds))
        n_nodes.append(len(atoms))
        n_edges.append(len(bonds))
        if coordinates and atoms:
            points.append(molecule.GetConformer().GetPositions())
    nodes = Items.build("vertex", offsets(n_nodes), labels, np.vstack(points) if coordinates else None)
    edges = Items.build("edge", offsets(n_edges), types, source=source, target=target)
    edges = Items(
        edges.start, edges.columns, tuple(chem.BondType.values[value].name for value in edges.values)
    )
    return Graphs(nodes, edges, np.zeros(len(n_nodes), bool), 3 if "attributes" in nodes.columns else 0)


def _bonds(molecule: Any, atoms: list[Any]) -> list[Any]:
    if molecule.GetNumBonds() < 1000:  # each look-up walks the bonds before it
        return list(map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())))
    return [bond for v, atom in enumerate(atoms) for bond in atom.GetBonds() if bond.GetBeginAtomIdx() == v]
