"""From SMILES and RDKit molecules."""

from __future__ import annotations

import itertools
import numbers
from collections.abc import Generator, Iterable, Iterator, Sequence, Sized
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from lemango.core import native
from lemango.core.params import extra
from lemango.data.adapters.atoms import CHEAP_PARTS, PARTS, AtomTable
from lemango.data.adapters.atoms_in_bulk import unpickle
from lemango.data.adapters.kinds import as_iterator
from lemango.data.adapters.many_smiles import binary_forms, n_processes
from lemango.data.adapters.standard_form import Standardizer, binary_form
from lemango.data.items import Items
from lemango.data.missing import is_missing
from lemango.data.packed import Packed, pack

MORGAN = list(PARTS[:6])
_FEW, _BATCH = 16, 4096  # fewer molecules than the first are not worth reading in bulk


class Chemistry(NamedTuple):
    """How molecules become graphs. See ``Graphs.from_rdkit``."""

    invariants: list[str] = MORGAN
    hydrogens: bool = False
    coordinates: bool = False
    named: list[str] | None = None
    """The invariants in the user's order, unless they were left at the default."""
    format_1: bool = False
    """Whether to take RDKit's own hydrogens and stereocentres, and kekulised bonds, as models saved in format 1 have them."""

    @property
    def stereo(self) -> bool:
        """Whether stereochemistry counts."""
        return "chirality" in self.invariants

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


def _check_errors(errors: str) -> None:
    if errors not in ("raise", "empty"):
        raise ValueError(f'errors must be "raise" or "empty", not {errors!r}')


def _is_blank(item: Any) -> bool:
    return is_missing(item) or isinstance(item, numbers.Number)


def _refuse(failed: list[tuple[int, Any]]) -> None:
    failed = [(i, str(item) if isinstance(item, str) else item) for i, item in failed]
    listed = ", ".join(f"graph {i} ({item!r:.200})" for i, item in failed[:20])
    more = f" and {len(failed) - 20} more" if len(failed) > 20 else ""
    raise ValueError(
        f"these molecules are missing, or cannot be parsed and sanitised: {listed}{more}. "
        'With errors="empty", Graphs.from_smiles and from_rdkit make them empty graphs'
    )


def standardized(items: Iterable[Any], errors: str, chemistry: Chemistry) -> Generator[Any, None, None]:
    """Yield SMILES or RDKit molecules in their one form, with ``None`` for those that have none."""
    _check_errors(errors)
    chem, failed = extra("rdkit.Chem", "chem"), []
    standardize = Standardizer(
        chem, chemistry.stereo, chemistry.hydrogens, chemistry.coordinates, chemistry.format_1
    )
    with extra("rdkit.rdBase", "chem").BlockLogs():
        for i, item in enumerate(as_iterator(items)):
            if isinstance(item, str | chem.Mol):
                molecule = standardize(item)
            elif _is_blank(item):
                molecule = None
            else:
                raise ValueError(f"graph {i} is {item!r:.60}, which is neither SMILES nor an RDKit molecule")
            if molecule is None:
                failed.append((i, item))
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


def _in_batches(pickles: Iterator[bytes]) -> tuple[Items, Items]:
    return _joined(list(map(_in_bulk, iter(lambda: list(itertools.islice(pickles, _BATCH)), []))))


def _in_processes(smiles: list[Any], errors: str, hydrogens: bool, threads: int) -> tuple[Items, Items]:
    """Return the vertices and edges of many SMILES, some of which may be blank."""
    _check_errors(errors)
    extra("rdkit.Chem", "chem")
    texts = [str(item) if isinstance(item, str) else "" for item in smiles]
    nodes, edges = _in_batches(binary_forms(texts, hydrogens, threads))
    if errors == "raise" and not nodes.sizes.all():
        _refuse([(i, smiles[i]) for i in np.flatnonzero(nodes.sizes == 0).tolist()])
    return nodes, edges


def _suits_processes(items: Iterable[Any], chemistry: Chemistry, threads: int) -> bool:
    """Return whether these are many SMILES, of which the binary form keeps all that is wanted."""
    return (
        isinstance(items, Sized)
        and n_processes(len(items), threads) > 1
        and not (chemistry.stereo or chemistry.coordinates or chemistry.format_1)
        and all(isinstance(item, str) or _is_blank(item) for item in as_iterator(items))
    )


def _items(molecules: Iterator[Any], stereo: bool) -> tuple[Items, Items]:
    """Return the vertices and edges of standardised molecules, which are never all kept, as they are large."""
    first = list(itertools.islice(molecules, _FEW))
    molecules = itertools.chain(first, molecules)
    if stereo or len(first) < _FEW:
        return _one_by_one(molecules, PARTS if stereo else CHEAP_PARTS)
    return _in_batches(map(binary_form, molecules))


def from_molecules(
    items: Iterable[Any], errors: str, chemistry: Chemistry, n_jobs: int | None = None
) -> Packed:
    """Pack SMILES or RDKit molecules."""
    points, threads = [np.empty((0, 3))], native.threads(n_jobs)

    def located(molecules: Iterable[Any]) -> Iterator[Any]:
        for i, molecule in enumerate(molecules):
            if chemistry.coordinates and molecule is not None and molecule.GetNumAtoms():
                points.append(_positions(molecule, i))
            yield molecule

    if _suits_processes(items, chemistry, threads):
        nodes, edges = _in_processes(list(as_iterator(items)), errors, chemistry.hydrogens, threads)
    else:
        with closing(standardized(items, errors, chemistry)) as molecules:
            nodes, edges = _items(located(molecules), chemistry.stereo)
    positions = np.vstack(points)
    if not np.isfinite(positions).all():
        raise ValueError(
            f"graph {nodes.owners()[np.isfinite(positions).all(axis=1).argmin()]} has coordinates that are not finite"
        )
    nodes = nodes.labelled_by(chemistry.invariants).replace(attributes=positions if len(positions) else None)
    options = {name: value for name, value in chemistry._asdict().items() if name != "format_1"}
    graphs = pack("molecules", nodes, edges, np.zeros(len(nodes.sizes), bool), **options)
    return graphs._replace(n_coordinates=3 if len(positions) else 0)
