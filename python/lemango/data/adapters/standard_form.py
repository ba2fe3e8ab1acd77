"""The one form of a molecule.

Other processes run this file by its path to parse their share of many SMILES. So it imports nothing
of lemango, which takes far longer to import than RDKit.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

_CIP_STEPS = 1_250_000  # about a second; RDKit's own suggestion for highly symmetric cages


class Standardizer:
    """Brings SMILES and molecules alike to one form, in which atoms keep their order."""

    def __init__(self, chem: Any, stereo: bool, hydrogens: bool, coordinates: bool, format_1: bool) -> None:
        """Take the module ``rdkit.Chem``, and the options of ``Chemistry``."""
        self.chem, self.stereo, self.format_1 = chem, stereo, format_1
        self.hydrogens, self.coordinates = hydrogens, coordinates
        self.parser = self.chem.SmilesParserParams()
        self.parser.parseName = False
        # Perceiving stereochemistry and looking for hydrogens are a quarter of RDKit's time.
        self.parser.sanitize = self.parser.removeHs = self.stereo or format_1
        self.removal = self.chem.RemoveHsParameters()
        self.removal.removeDefiningBondStereo = not (self.stereo or format_1)

    def __call__(self, item: Any) -> Any:
        """Return the molecule, or ``None`` if RDKit cannot make sense of it."""
        try:
            molecule = self._parse(item) if isinstance(item, str) else self._copy(item)
            if molecule is None:
                return None
            if self.stereo and not self.format_1:
                self._label_stereo(molecule)
            if self.hydrogens:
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
        molecule = self._sanitized(molecule, self.hydrogens)
        if self.format_1 and self._has_aromatic_bonds(molecule) and self._kekulised(given):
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
        parsed = self.chem.RenumberAtoms(parsed, sorted(range(len(order)), key=order.__getitem__))
        for conformer in molecule.GetConformers():
            parsed.AddConformer(conformer)
        return parsed

    def _with_hydrogens(self, molecule: Any) -> Any:
        if molecule.GetNumHeavyAtoms() < molecule.GetNumAtoms() and not self.format_1:
            for atom in molecule.GetAtoms():
                if atom.GetAtomicNum() == 1 and not atom.GetIsotope() and atom.GetDegree():
                    atom.SetHybridization(
                        self.chem.HybridizationType.UNSPECIFIED
                    )  # as in those that are added
        return self.chem.AddHs(molecule, addCoords=self.coordinates)

    def _label_stereo(self, molecule: Any) -> None:
        for atom in molecule.GetAtoms():
            atom.ClearProp("_CIPCode")
        self.chem.AssignCIPLabels(molecule, maxRecursiveIterations=_CIP_STEPS)


def binary_form(molecule: Any) -> bytes:
    """Return RDKit's binary form without properties, or empty bytes for ``None``."""
    return b"" if molecule is None else molecule.ToBinary(0)


def parse_to_binary(smiles: Iterable[str], hydrogens: bool) -> list[bytes]:
    """Return the binary form of each molecule, without stereochemistry."""
    from rdkit import Chem, rdBase

    standardize = Standardizer(Chem, stereo=False, hydrogens=hydrogens, coordinates=False, format_1=False)
    with rdBase.BlockLogs():
        return [binary_form(standardize(text)) for text in smiles]
