"""The ways of reading that agree with the graphs that an estimator keeps."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from lemango.core.params import extra
from lemango.data.adapters.atoms import PARTS
from lemango.data.adapters.rdkit import MORGAN
from lemango.data.graphs import Graphs
from lemango.data.recovery.ways import Way

_ORDERS = {"SINGLE": 1, "DOUBLE": 2, "TRIPLE": 3, "AROMATIC": 1.5}
_MOST_GRAPHS = 500


def _in_ring(graphs: Graphs) -> np.ndarray:
    chem = extra("rdkit.Chem", "chem")
    found = []
    for graph in graphs:
        skeleton = chem.RWMol()
        for _ in range(graph.n_nodes[0]):
            skeleton.AddAtom(chem.Atom(0))
        for u, v in {tuple(sorted(edge)) for edge in graph.edges.tolist() if edge[0] != edge[1]}:
            skeleton.AddBond(u, v)
        chem.FastFindRings(skeleton)
        found += [atom.IsInRing() for atom in skeleton.GetAtoms()]
    return np.array(found)


class _Skeleton:
    """What the bonds of some molecules say about their atoms."""

    def __init__(self, graphs: Graphs, elements: np.ndarray | None) -> None:
        n, ends = graphs.n_nodes.sum(), graphs.edges
        bonds = [] if graphs.edge_labels is None else graphs.edge_labels.tolist()
        orders = np.array([_ORDERS.get(str(name).split(" ")[0], 0) for name in bonds] or [0] * len(ends))
        symbols = np.full(n, "") if elements is None else elements

        def around(weights: Any) -> np.ndarray:
            return np.bincount(ends.ravel(), np.broadcast_to(weights, ends.shape).ravel(), n)

        self.carbon, self.hydrogen = symbols == "C", symbols == "H"
        implicit = np.maximum(0, 4 - np.floor(around(orders[:, None])))
        self.exact = {"ring": _in_ring(graphs), "aromatic": around(orders[:, None] == 1.5) > 0}
        self.of_carbon = {
            "degree": around(1) + implicit,
            "hydrogens": around(self.hydrogen[ends[:, ::-1]]) + implicit,
            "charge": np.zeros(n),
            "isotope": np.zeros(n),
        }
        self.hydrogens = [False, True]
        if elements is not None:
            self.hydrogens = [bool(self.hydrogen.any()) and self._usual(implicit == 0)]

    def _usual(self, holds: np.ndarray) -> bool:
        """Return whether something holds for carbon atoms, allowing for ions, radicals and isotopes."""
        return not self.carbon.any() or bool(holds[self.carbon].mean() >= 0.8)

    def explaining(self, column: np.ndarray) -> list[str]:
        """Return the invariants that a column of integers may be."""
        exact = [name for name, values in self.exact.items() if np.array_equal(values, column)]
        if exact and column.any():
            return exact
        in_range = {
            "degree": (column >= 0) & (column <= 20),
            "hydrogens": (column >= 0) & (column <= 8),
            "charge": abs(column) <= 8,
            "isotope": (column == 0) | (column > 5) | (self.hydrogen & (column > 0)),
        }
        return exact + [
            name
            for name, values in self.of_carbon.items()
            if in_range[name].all() and self._usual(values == column)
        ]


def _explaining_text(column: np.ndarray) -> list[str]:
    chem = extra("rdkit.Chem", "chem")
    allowed = {
        "element": {chem.GetPeriodicTable().GetElementSymbol(z) for z in range(119)},
        "hybridization": set(chem.HybridizationType.names),
        "chirality": {"", "R", "S", "r", "s"},
    }
    return [name for name, values in allowed.items() if values.issuperset(column.tolist())]


def ways_from_graphs(held: Graphs) -> list[Way]:
    """Return the ways of reading that may have given these graphs."""
    held = held[:_MOST_GRAPHS]
    if held.labels is None:
        return []
    rows = [label if isinstance(label, tuple) else (label,) for label in held.labels.tolist()]
    types = {tuple(map(type, row)) for row in rows}
    if len(types) != 1 or not {int, str}.issuperset(*types) or len(rows[0]) > len(PARTS):
        return []
    columns = [np.array(column) for column in zip(*rows, strict=True)]
    texts = {i: _explaining_text(column) for i, column in enumerate(columns) if column.dtype.kind == "U"}
    if not texts and "SINGLE" not in held._edges.values and "AROMATIC" not in held._edges.values:
        return []
    skeleton = _Skeleton(held, next((columns[i] for i in texts if "element" in texts[i]), None))
    choices = [texts[i] if i in texts else skeleton.explaining(column) for i, column in enumerate(columns)]
    orders = [names for names in itertools.product(*choices) if len(set(names)) == len(names)]
    morgan = [names for names in orders if list(names[:6]) == MORGAN]
    return [Way(names, hydrogens) for names in morgan or orders for hydrogens in skeleton.hydrogens]
