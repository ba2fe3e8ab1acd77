"""A feature in its place."""

from __future__ import annotations

import io
from dataclasses import dataclass
from pathlib import Path

from lemango.core.files import PathLike, replacing
from lemango.core.params import extra
from lemango.data import depiction
from lemango.data.graphs import Graphs


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    """One occurrence of a feature, which Jupyter shows as a drawing."""

    graph: Graphs
    roots: list[int]
    """The vertices that form the feature."""
    vertices: list[int]
    """Those and the ones around them that it depends on."""

    def svg(self) -> str:
        """Return the drawing: a whole molecule with the feature marked, or of another graph just the feature."""
        if depiction.can_draw_one(self.graph._packed):
            molecule = self.graph.to_rdkit()[0]
            return depiction.svg(molecule, *depiction.marks(molecule, self.roots, self.vertices))
        figure, text = (
            extra("matplotlib.figure", "plot").Figure((3.2, 2), layout="constrained"),
            io.StringIO(),
        )
        from lemango.plot.graphs import draw_occurrence  # which needs an extra

        draw_occurrence(figure.subplots(), self)
        figure.savefig(text, format="svg", metadata={"Date": None})
        return text.getvalue()

    def save(self, path: PathLike) -> None:
        """Write the drawing to an ``.svg`` file."""
        if Path(path).suffix.lower() != ".svg":
            raise ValueError(f"{path} must end in .svg; lm.plot.substructures makes figures in other formats")
        with replacing(path) as file:
            file.write(self.svg().encode())

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return "<picture>"
