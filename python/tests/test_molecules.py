"""Molecules as chemists expect them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from rdkit import Chem
from rdkit.Chem import AllChem
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

import lemango as lm
from lemango import Graphs
from lemango.data.examples import examples

STEREO = ["morgan", "chirality"]


def distinct(molecules, **options):
    return len(set(lm.wl_hash(Graphs.from_rdkit(molecules, **options))))


@pytest.mark.parametrize(
    "pair",
    [
        ("CC(=O)O", "CC(=O)[O-]"),
        ("[Fe+2]", "[Fe+3]"),
        ("CC", "C[CH2]"),
        ("Cc1c[nH]cn1", "Cc1cnc[nH]1"),
        ("C", "[13CH4]"),
        ("N->[Pt]", "N<-[Pt]"),
        ("Cl[Pt]->[Pt]", "Cl[Pt]<-[Pt]"),
    ],
)
def test_different_by_default(pair):
    assert distinct(pair) == 2


@pytest.mark.parametrize(
    "pair",
    [
        ("CC[C@H](C)O", "CC[C@@H](C)O"),
        ("C/C=C/C", "C/C=C\\C"),
        ("C/C=C/C", "CC=CC"),
        ("C[C@H]1CC[C@H](C)CC1", "C[C@H]1CC[C@@H](C)CC1"),
        ("[H]/N=C(C)/CC", "[H]/N=C(C)\\CC"),
    ],
)
def test_stereochemistry_on_request(pair):
    pickled = [pickle.loads(pickle.dumps(Chem.MolFromSmiles(text))) for text in pair]
    assert distinct([*pair, *pickled]) == 1
    assert distinct(pair, invariants=STEREO) == distinct([*pair, *pickled], invariants=STEREO) == 2


def test_invariants_have_one_order_and_stay_as_parts():
    smiles = ["CC(=O)[O-]", "Oc1ccccc1"]
    X = Graphs.from_smiles(smiles, invariants=["charge", "element"])
    assert X.labels[3] == ("O", -1)
    both = Graphs.from_smiles(smiles[:1]) + Graphs.from_smiles(smiles[1:])
    assert_array_equal(lm.wl_hash(both, node_labels=["element", "charge"]), lm.wl_hash(X))
    assert_array_equal(lm.wl_hash(both[1], node_labels=["element", "charge"]), lm.wl_hash(X[1]))
    with pytest.raises(ValueError, match="cannot be joined"):
        X + both


def test_molecules_are_not_modified():
    molecule = Chem.MolFromSmiles("[H]OC1=CC=CC=C1", sanitize=False)
    before = molecule.ToBinary()
    assert distinct([molecule, "Oc1ccccc1"]) == 1 and molecule.ToBinary() == before


def test_what_is_no_molecule():
    broken = [pd.NA, None, np.nan, Chem.MolFromSmiles("c1cccc1", sanitize=False)]
    assert Graphs.from_rdkit(broken, errors="empty").n_nodes.tolist() == [0] * 4
    with pytest.raises(ValueError, match="graph 3"):
        Graphs.from_rdkit(broken)
    assert Graphs.from_smiles(np.ma.array(["C", "O"], mask=[0, 1]), "empty").n_nodes.tolist() == [1, 0]


def test_unparsed_rows_train_nothing():
    X = Graphs.from_smiles(["C", "bad(", "CC"], errors="empty")
    with pytest.warns(UserWarning, match="1 of 3"):
        kept = examples(X, [1, None, 2], [1, 5, 3], ["a", None, "b"])
    assert [part.tolist() for part in kept[2:]] == [[1, 2], [1, 3], [0, 1], [0, 2]]
    with pytest.raises(ValueError, match="none of the 1"):
        examples(X[1], [1])


def test_suppliers_give_every_row(tmp_path):
    (tmp_path / "m.smi").write_text("CCO a\nCCN b\nC c\n")
    supplier = Chem.SmilesMolSupplier(str(tmp_path / "m.smi"), titleLine=False)
    assert_array_equal(lm.wl_hash(supplier), lm.wl_hash(["CCO", "CCN", "C"]))


def test_a_drawing_has_no_coordinates():
    molecule = Chem.MolFromSmiles("CCCO")
    AllChem.Compute2DCoords(molecule)
    with pytest.raises(ValueError, match="2-D drawing"):
        Graphs.from_rdkit([molecule], coordinates=True)


def test_real_molecules_match_rdkit(shared):
    smiles = pd.read_csv(shared / "data" / "molecules" / "HIV.csv.gz")["smiles"][::40].tolist()
    molecules = [molecule for molecule in map(Chem.MolFromSmiles, smiles) if molecule]
    X = Graphs.from_smiles(smiles, "empty", ["morgan", "aromatic", "hybridization"])
    X = X[X.n_nodes > 0]
    assert X.labels.tolist() == [
        (
            *(a.GetSymbol(), a.GetTotalDegree(), a.GetTotalNumHs(True), a.GetFormalCharge(), a.GetIsotope()),
            *(a.IsInRing(), a.GetIsAromatic(), a.GetHybridization().name),
        )
        for molecule in molecules
        for a in molecule.GetAtoms()
    ]
    bonds = [bond for molecule in molecules for bond in molecule.GetBonds()]
    assert [label.split()[0] for label in X.edge_labels] == [bond.GetBondType().name for bond in bonds]
    assert list(map(Chem.MolToSmiles, X.to_rdkit())) == list(map(Chem.MolToSmiles, molecules))
    want = pd.factorize(np.array([MurckoScaffoldSmiles(mol=molecule) for molecule in molecules]))[0]
    assert_array_equal(lm.scaffolds(molecules), want)
    assert_array_equal(lm.scaffolds(X), want)


@pytest.mark.parametrize("hydrogens", [False, True])
def test_in_bulk_as_one_by_one(hydrogens):
    smiles = [
        *(
            "[13CH3]c1ccc([O-])[nH]1",
            "C/C=C/[C@H](F)[CH2]",
            "[2H]O[3H]",
            "[H][H]",
            "[Fe+3].[Cl-]",
            "[238U]",
            "[Na+]",
        ),
        *(
            "C12C3C4C1C5C2C3C45",
            "C" * 255,
            "C" * 256,
            "*C",
            "[CH3:7]O",
            "N->[Pt]",
            "bad(",
            "F[S](F)(F)(F)(F)F",
            "C#N",
        ),
    ]
    molecules = [*smiles, *map(Chem.MolFromSmiles, smiles), Chem.MolFromSmarts("[#6]-,=[#8]"), Chem.Mol()]
    options = {
        "errors": "empty",
        "invariants": ["morgan", "aromatic", "hybridization"],
        "hydrogens": hydrogens,
    }
    got = Graphs.from_rdkit(molecules, **options)
    want = Graphs.concatenate(Graphs.from_rdkit([molecule], **options) for molecule in molecules)
    for name in ("n_nodes", "labels", "edges", "edge_labels"):
        assert getattr(got, name).tolist() == getattr(want, name).tolist()
    assert Graphs.from_smiles([None] * 20, "empty").n_nodes.tolist() == [0] * 20


def test_scaffolds_whatever_the_reading():
    smiles = ["Cc1ccccc1", "CCO", "C1=CC=CC=C1O", "Cn1cccc1", "c1cc[nH]c1", "[2H]c1ccccc1"]
    for molecules in (smiles, Graphs.from_smiles(smiles, invariants="element", hydrogens=True)):
        assert lm.scaffolds(molecules).tolist() == [0, 1, 0, 2, 2, 0]
