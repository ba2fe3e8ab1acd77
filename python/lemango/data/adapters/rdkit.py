"""From SMILES and RDKit molecules."""

from __future__ import annotations

import itertools
import numbers
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from lemango.core.params import extra
from lemango.data.adapters.atoms import CHEAP_PARTS, PARTS, AtomTable
from lemango.data.adapters.atoms_in_bulk import unpickle
from lemango.data.adapters.kinds import as_iterator
from lemango.data.items import Items
from lemango.data.missing import is_missing
from lemango.data.packed import Packed, pack

MORGAN = list(PARTS[:6])
_FEW, _BATCH = 16, 4096  # fewer molecules than the first are not worth reading in bulk
_CIP_STEPS = 1_250_000  # about a second; RDKit's own suggestion for highly symmetric cages


class Chemistry(NamedTuple):
    """How molecules become graphs. See ``Graphs.from_rdkit``."""

    invariants: list[str] = MORGAN
    hydrogens: bool = False
    coordinates: bool = False
    named: list[str] | None = None
    """The invariants in the user's order, unless they were left at the default."""
    format_1: bool = False
    """Whether to take RDKit's own hydrogens and stereocentres, and kekulised bonds, as models saved in format 1 have them."""

    @classmethod
    def chosen(
        cls, invariants: str | Sequence[str] | None, hydrogens: bool, coordinates: bool = False
    ) -> Chemistry:
        """Check a user's options, and put the invariants in their one order."""
        given = (
            [invariants]
            if isinstance(invariants, str)
            else list(MORGAN if invariants is None else invariants)
        )
        if not given or any(name not in (*PARTS, "morgan") for name in given):
            raise ValueError(f'invariants must be "morgan" or some of {list(PARTS)}, not {invariants!r}')
        named = [part for name in given for part in (MORGAN if name == "morgan" else [str(name)])]
        ordered = [name for name in PARTS if name in named]
        return cls(ordered, bool(hydrogens), bool(coordinates), None if invariants is None else named)

    @classmethod
    def recorded(cls, options: dict[str, Any]) -> Chemistry:
        """Check the options that a reading has kept."""
        return cls.chosen(
            options.get("invariants"), options.get("hydrogens", False), options.get("coordinates", False)
        )


class _Standardizer:
    """Brings SMILES and molecules alike to one form, in which atoms keep their order."""

    def __init__(self, chemistry: Chemistry) -> None:
        self.chemistry, self.chem = chemistry, extra("rdkit.Chem", "chem")
        self.stereo = "chirality" in chemistry.invariants
        self.parser = self.chem.SmilesParserParams()
        self.parser.parseName = False
        # Perceiving stereochemistry and looking for hydrogens are a quarter of RDKit's time.
        self.parser.sanitize = self.parser.removeHs = self.stereo or chemistry.format_1
        self.removal = self.chem.RemoveHsParameters()
        self.removal.removeDefiningBondStereo = not (self.stereo or chemistry.format_1)

    def __call__(self, item: Any) -> Any:
        """Return the molecule, or ``None`` if RDKit cannot make sense of it."""
        try:
            molecule = self._parse(item) if isinstance(item, str) else self._copy(item)
            if molecule is None:
                return None
            if self.stereo and not self.chemistry.format_1:
                self._label_stereo(molecule)
            if self.chemistry.hydrogens:
                molecule = self._with_hydrogens(molecule)
        except (ValueError, RuntimeError):
            return None
        return molecule

    def _sanitized(self, molecule: Any, keep_hydrogens: bool) -> Any:
        if not keep_hydrogens and molecule.GetNumHeavyAtoms() < molecule.GetNumAtoms():
            molecule = self.chem.RemoveHs(molecule, self.removal, sanitize=False)
        self.chem.SanitizeMol(molecule)
        return molecule

    def _parse(self, text: str) -> Any:
        text = text.strip()
        # RDKit may stop at a character that is not ASCII, and take what came before it.
        if not (text and text.isascii() and text.isprintable()):
            return None
        molecule = self.chem.MolFromSmiles(text, self.parser)
        if molecule is None or self.parser.sanitize:
            return molecule
        return self._sanitized(molecule, keep_hydrogens=False)

    def _has_aromatic_bonds(self, molecule: Any) -> bool:
        return any(bond.GetBondType() == self.chem.BondType.AROMATIC for bond in molecule.GetBonds())

    def _kekulised(self, molecule: Any) -> bool:
        """Return whether a molecule has no aromatic bonds although it was sanitised, which sets hybridisations."""
        unset = self.chem.HybridizationType.UNSPECIFIED
        sanitised = any(atom.GetHybridization() != unset for atom in molecule.GetAtoms())
        return sanitised and not self._has_aromatic_bonds(molecule)

    def _copy(self, given: Any) -> Any:
        molecule = self.chem.Mol(given)
        molecule.UpdatePropertyCache(strict=False)
        molecule = self._sanitized(molecule, self.chemistry.hydrogens)
        if self.chemistry.format_1 and self._has_aromatic_bonds(molecule) and self._kekulised(given):
            return self.chem.Mol(given)
        if not self.stereo or not molecule.GetNumAtoms():
            return molecule
        # Parsers and pickles leave stereochemistry in different states, and SMILES can say it in only one.
        parser = self.chem.SmilesParserParams()
        parser.removeHs = False
        parsed = self.chem.MolFromSmiles(self.chem.MolToSmiles(molecule), parser)
        if parsed is None:
            return None
        order = list(molecule.GetPropsAsDict(True, True)["_smilesAtomOutputOrder"])
        parsed = self.chem.RenumberAtoms(parsed, np.argsort(order).tolist())
        for conformer in molecule.GetConformers():
            parsed.AddConformer(conformer)
        return parsed

    def _with_hydrogens(self, molecule: Any) -> Any:
        if molecule.GetNumHeavyAtoms() < molecule.GetNumAtoms() and not self.chemistry.format_1:
            for atom in molecule.GetAtoms():
                if atom.GetAtomicNum() == 1 and not atom.GetIsotope() and atom.GetDegree():
                    atom.SetHybridization(
                        self.chem.HybridizationType.UNSPECIFIED
                    )  # as in those that are added
        return self.chem.AddHs(molecule, addCoords=self.chemistry.coordinates)

    def _label_stereo(self, molecule: Any) -> None:
        for atom in molecule.GetAtoms():
            atom.ClearProp("_CIPCode")
        self.chem.AssignCIPLabels(molecule, maxRecursiveIterations=_CIP_STEPS)


def _positions(molecule: Any, i: int) -> np.ndarray:
    if not molecule.GetNumConformers():
        raise ValueError(f"graph {i} has no conformer to take coordinates from; embed it with RDKit first")
    conformer = molecule.GetConformer()
    if not conformer.Is3D() and molecule.GetNumHeavyAtoms() > 2:
        raise ValueError(
            f"graph {i} is a 2-D drawing, whose distances mean nothing; embed it with RDKit first, "
            "or call Set3D(True) on its conformer if the molecule is really flat"
        )
    return conformer.GetPositions()


def _refuse(failed: list[tuple[int, Any]]) -> None:
    listed = ", ".join(f"graph {i} ({item!r:.200})" for i, item in failed[:20])
    more = f" and {len(failed) - 20} more" if len(failed) > 20 else ""
    raise ValueError(
        f"these molecules are missing, or cannot be parsed and sanitised: {listed}{more}. "
        'With errors="empty", Graphs.from_smiles and from_rdkit make them empty graphs'
    )


def standardized(items: Iterable[Any], errors: str, chemistry: Chemistry) -> Generator[Any, None, None]:
    """Yield SMILES or RDKit molecules in their one form, with ``None`` for those that have none."""
    if errors not in ("raise", "empty"):
        raise ValueError(f'errors must be "raise" or "empty", not {errors!r}')
    standardize, failed = _Standardizer(chemistry), []
    with extra("rdkit.rdBase", "chem").BlockLogs():
        for i, item in enumerate(as_iterator(items)):
            if isinstance(item, str | standardize.chem.Mol):
                molecule = standardize(item)
            elif is_missing(item) or isinstance(item, numbers.Number):
                molecule = None
            else:
                raise ValueError(f"graph {i} is {item!r:.60}, which is neither SMILES nor an RDKit molecule")
            if molecule is None:
                failed.append((i, str(item) if isinstance(item, str) else item))
            yield molecule
    if failed and errors == "raise":
        _refuse(failed)


def _one_by_one(molecules: Iterable[Any], parts: Sequence[str]) -> tuple[Items, Items]:
    table = AtomTable(parts)
    for molecule in molecules:
        table.add(molecule)
    return table.items()


def _joined(pieces: list[tuple[Items, Items]]) -> tuple[Items, Items]:
    nodes, edges = zip(*pieces, strict=True)
    return Items.concatenate("vertex", nodes), Items.concatenate("edge", edges)


def _in_bulk(pickles: list[bytes]) -> tuple[Items, Items]:
    """Return the vertices and edges of molecules in RDKit's binary form; empty bytes are an empty graph."""
    chem = extra("rdkit.Chem", "chem")
    filled = np.flatnonzero(list(map(len, pickles)))
    nodes, edges, understood = unpickle([pickles[i] for i in filled])
    others = np.setdiff1d(np.arange(len(pickles)), filled[understood])
    if not len(others):
        return nodes, edges
    rest = _one_by_one((chem.Mol(pickles[i]) if pickles[i] else None for i in others), CHEAP_PARTS)
    nodes, edges = _joined([(nodes, edges), rest])
    order = np.argsort(np.concatenate([filled[understood], others]))
    return nodes.take(order), edges.take(order)


def _items(molecules: Iterator[Any], stereo: bool) -> tuple[Items, Items]:
    """Return the vertices and edges of standardised molecules, which are never all kept, as they are large."""
    first = list(itertools.islice(molecules, _FEW))
    molecules = itertools.chain(first, molecules)
    if stereo or len(first) < _FEW:
        return _one_by_one(molecules, PARTS if stereo else CHEAP_PARTS)
    pickles = (b"" if molecule is None else molecule.ToBinary(0) for molecule in molecules)
    return _joined(list(map(_in_bulk, iter(lambda: list(itertools.islice(pickles, _BATCH)), []))))


def from_molecules(items: Iterable[Any], errors: str, chemistry: Chemistry) -> Packed:
    """Pack SMILES or RDKit molecules."""
    points = [np.empty((0, 3))]

    def located(molecules: Iterable[Any]) -> Iterator[Any]:
        for i, molecule in enumerate(molecules):
            if chemistry.coordinates and molecule is not None and molecule.GetNumAtoms():
                points.append(_positions(molecule, i))
            yield molecule

    with closing(standardized(items, errors, chemistry)) as molecules:
        nodes, edges = _items(located(molecules), "chirality" in chemistry.invariants)
    positions = np.vstack(points)
    if not np.isfinite(positions).all():
        raise ValueError(
            f"graph {nodes.owners()[np.isfinite(positions).all(axis=1).argmin()]} has coordinates that are not finite"
        )
    nodes = nodes.labelled_by(chemistry.invariants).replace(attributes=positions if len(positions) else None)
    options = {name: value for name, value in chemistry._asdict().items() if name != "format_1"}
    graphs = pack("molecules", nodes, edges, np.zeros(len(nodes.sizes), bool), **options)
    return graphs._replace(n_coordinates=3 if len(positions) else 0)
