"""Molecules as RDKit draws them."""

from __future__ import annotations

import base64
import importlib.util
from collections.abc import Mapping
from typing import Any

import numpy as np

from lemango.core.params import extra
from lemango.data.adapters.rdkit_export import has_structures, to_rdkit
from lemango.data.packed import Packed

Colors = Mapping[int, tuple[float, ...]]
"""Red, green and blue from 0 to 1, by the number of an atom or a bond."""

ROOT, AROUND = (1.0, 0.6, 0.2), (1.0, 0.88, 0.68)
_MOST_ATOMS = 500
"""A larger structure cannot be read, and takes RDKit long to lay out."""
_PREVIEWED = 6


def can_draw(graphs: Packed) -> bool:
    """Return whether the graphs are molecules, and RDKit is there to draw them."""
    return has_structures(graphs) and importlib.util.find_spec("rdkit") is not None


def can_draw_one(graph: Packed) -> bool:
    """Return whether a single graph is best drawn as a structure."""
    return can_draw(graph) and 0 < graph.nodes.sizes[0] <= _MOST_ATOMS


def marks(molecule: Any, roots: list[int], vertices: list[int]) -> tuple[Colors, Colors]:
    """Return the colours that mark a feature's atoms, with its roots darker, and the bonds among them."""
    atoms = dict.fromkeys(vertices, AROUND) | dict.fromkeys(roots, ROOT)
    inner = (b for b in molecule.GetBonds() if b.GetBeginAtomIdx() in atoms and b.GetEndAtomIdx() in atoms)
    return atoms, {bond.GetIdx(): AROUND for bond in inner}


def _drawing() -> Any:
    return extra("rdkit.Chem.Draw.rdMolDraw2D", "chem")


def laid_out(molecule: Any) -> Any:
    """Return a copy with flat coordinates, lying on its long side. Atoms and bonds keep their numbers."""
    depictor, copy = extra("rdkit.Chem.rdDepictor", "chem"), extra("rdkit.Chem", "chem").Mol(molecule)
    depictor.Compute2DCoords(copy, useRingTemplates=True)
    depictor.StraightenDepiction(copy, minimizeRotation=True)
    return _drawing().PrepareMolForDrawing(copy, addChiralHs=False)


def _draw(drawer: Any, molecule: Any, atoms: Colors, bonds: Colors) -> Any:
    options = drawer.drawOptions()
    options.prepareMolsBeforeDrawing = False
    if atoms:  # colours of elements would clash with those that carry the message
        options.useBWAtomPalette()
        options.atomHighlightsAreCircles, options.highlightRadius = True, 0.42
    drawer.DrawMolecule(molecule, list(atoms), list(bonds), dict(atoms), dict(bonds))
    drawer.FinishDrawing()
    return drawer.GetDrawingText()


def svg(molecule: Any, atoms: Colors | None = None, bonds: Colors | None = None) -> str:
    """Draw a small picture of a molecule, with some atoms and bonds on coloured ground."""
    drawer = _drawing().MolDraw2DSVG(280, 170)
    drawer.drawOptions().fixedBondLength = 24  # at most
    return _draw(drawer, laid_out(molecule), atoms or {}, bonds or {})


def png(molecule: Any, atoms: Colors, bonds: Colors) -> bytes:
    """Draw as ``svg`` does, but fine enough for print, and in the molecule's own shape."""
    drawer = _drawing().MolDraw2DCairo(-1, -1)
    options = drawer.drawOptions()
    options.scalingFactor, options.bondLineWidth, options.maxFontSize = 50, 4, -1
    options.baseFontSize = 0.7
    return _draw(drawer, laid_out(molecule), atoms, bonds)


def image_tag(picture: str) -> str:
    """Return HTML that shows an SVG. As an image, it runs nothing and shares no names with the page."""
    return f'<img src="data:image/svg+xml;base64,{base64.b64encode(picture.encode()).decode()}"/>'


def preview(graphs: Packed) -> str:
    """Return HTML with the first few structures, or nothing if the graphs are no molecules."""
    if not can_draw(graphs):
        return ""
    first = np.flatnonzero(graphs.nodes.sizes[:_PREVIEWED] <= _MOST_ATOMS)
    return f"<div>{''.join(image_tag(svg(molecule)) for molecule in to_rdkit(graphs.take(first)))}</div>"
