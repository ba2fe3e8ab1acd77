"""How to read a file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from lemango.core.files import PathLike
from lemango.data.adapters.keyed import KeyNames
from lemango.data.adapters.rdkit import Chemistry
from lemango.data.reading import Reading


@dataclass(frozen=True)
class Options:
    """The options of ``load_data``, which are also those of the command."""

    smiles: str | None = None
    errors: Literal["raise", "empty"] = "raise"
    invariants: str | Sequence[str] | None = None
    hydrogens: bool = False
    coordinates: bool = False
    directed: bool = False
    label: Any = "auto"
    attributes: Any = "auto"
    edge_label: Any = "auto"
    edge_attributes: Any = "auto"
    weight: Any = "auto"
    descriptors: Sequence[str] = ()
    table: PathLike | None = None
    vertices: PathLike | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str = "utf-8"
    n_jobs: int | None = None

    def __post_init__(self) -> None:
        if self.errors not in ("raise", "empty"):
            raise ValueError(f'errors must be "raise" or "empty", not {self.errors!r}')
        if self.decimal not in (None, ".", ","):
            raise ValueError(f'decimal must be "." or ",", not {self.decimal!r}')

    @property
    def chemistry(self) -> Chemistry:
        """How molecules become graphs."""
        return Chemistry.chosen(self.invariants, self.hydrogens, self.coordinates)

    @property
    def keys(self) -> KeyNames:
        """The keys or columns that hold the data of vertices and edges."""
        return KeyNames(self.label, self.attributes, self.edge_label, self.edge_attributes, self.weight)


def as_in_fit(reading: Reading) -> dict[str, Any]:
    """Return the options that read a file as a model's own graphs were read."""
    chemistry = reading.get("molecules", {})
    options = {
        name: chemistry[name] for name in ("invariants", "hydrogens", "coordinates") if name in chemistry
    }
    options |= reading.get("keys", {})
    for option, labels in ("label", "node_labels"), ("edge_label", "edge_labels"):
        if option in options and reading.get("forms", {}).get(labels) == ["nothing"]:
            options[option] = None
    return options | {
        "directed": bool(reading.get("directed")),
        "descriptors": reading.get("descriptors") or (),
    }
