"""The features' weights add up to the model's values, and their SMARTS match just the atoms that have them."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from rdkit import Chem
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

import lemango as lm
from lemango.substructures.totals import totals_of

# Rings that a colour cannot tell from chains or from each other, isotopes, charges, metals and kept hydrogens.
AWKWARD = [
    *("C1CC1", "C1CCC1", "C1CCCC1", "C1CCCCCCC1", "CCCCCCCC", "CC1CC1C", "C12C3C1C23", "C1CC2CCC1CC2"),
    *("c1ccccc1-c1ccccc1", "c1ccc2ccccc2c1", "c1cc[nH]c1", "c1cc[se]c1", "CC(=O)[O-].[Na+]", "CC(=O)O"),
    *(
        "C[13CH2]O",
        "CCO",
        "[2H]C([2H])([2H])CO",
        "[H]/N=C(/C)CC",
        "N=C(C)CC",
        "[H][H]",
        "[H+]",
        "C[CH2]",
        "CC#N",
    ),
    *(
        "[NH3]->[Pt](Cl)(Cl)<-[NH3]",
        "N[Pt](Cl)(Cl)N",
        "*CC",
        "FS(F)(F)(F)(F)F",
        "C[N+](C)(C)C",
        "O",
        "CP(C)C",
    ),
]
Y = np.random.default_rng(0).normal(size=len(AWKWARD))


def everything(model, X, **options):
    return lm.important_substructures(model, X, 10**6, min_graphs=1, **options)


def check_smarts(table, molecules, colors):
    for row in table.itertuples():
        pattern = Chem.MolFromSmarts(f"[$({row.smarts})]")
        matched = [[atom for (atom,) in one.GetSubstructMatches(pattern)] for one in molecules]
        assert matched == [np.flatnonzero(own[row.radius] == int(row.color, 16)).tolist() for own in colors]
        assert sum(map(bool, matched)) == row.n_graphs and matched[row.example]


@pytest.mark.parametrize(
    ("labels", "hydrogens"),
    [
        ({}, False),
        ({}, True),
        ({"node_labels": ["element"]}, False),
        ({"node_labels": ["element"]}, True),
        ({"node_labels": ["element", "aromatic", "hybridization"], "edge_labels": False}, False),
        ({"node_labels": "degree", "edge_labels": False}, False),
    ],
    ids=str,
)
def test_smarts_are_exact(labels, hydrogens):
    X = lm.Graphs.from_smiles(AWKWARD, hydrogens=hydrogens)
    table = everything(lm.KernelRidge(lm.WeisfeilerLeman(n_iter=3, **labels)).fit(X, Y), X)
    assert len(table) > 40 and table.smarts.notna().all()
    check_smarts(table, X.to_rdkit(), lm.wl_colors(X, 3, **labels))
    if not (hydrogens or labels):  # as a user parses them
        molecules = list(map(Chem.MolFromSmiles, AWKWARD))
        counts = [sum(m.HasSubstructMatch(Chem.MolFromSmarts(s)) for m in molecules) for s in table.smarts]
        assert counts == table.n_graphs.tolist()


def test_bbbp(shared):
    X, y = lm.load_data(shared / "data/molecules/BBBP.csv", "BBBP", errors="empty")
    X, y = X[X.n_nodes > 0], y[X.n_nodes > 0]
    table = lm.important_substructures(lm.KernelRidge(lm.Tanimoto(), alphas=[1]).fit(X[::2], y[::2]), X)
    assert len(table) == 50 and table.weight.abs().is_monotonic_decreasing
    check_smarts(table, X.to_rdkit(), lm.wl_colors(X, 3))


def test_no_smarts_rather_than_a_wrong_one():
    X = lm.Graphs.from_smiles(["C[C@H](N)O", "C[C@@H](N)O", "CCC"], invariants=["element", "chirality"])
    for kernel in lm.WeisfeilerLeman(), lm.ShortestPath(node_labels=["element"], edge_labels=False):
        table = everything(lm.KernelRidge(kernel).fit(X, [1.5, 2, 4]), X)
        assert len(table) and table.smarts.isna().all()


@pytest.mark.parametrize(
    "model",
    [
        lm.KernelRidge(lm.Tanimoto()),
        lm.KernelRidge(lm.WeisfeilerLeman(1) + 2 * lm.WeisfeilerLeman(2) + lm.Tanimoto(lm.ShortestPath())),
        lm.KernelRidge(lm.OptimalAssignment() + lm.CoreFramework()),
        make_pipeline(lm.FeatureMap(lm.Graphlet() + lm.WeisfeilerLeman(), n_features=64), Ridge()),
    ],
    ids=lambda model: " ".join(repr(model).split())[:60],
)
def test_weights_add_up(model, tu):
    X, y = (part[::3] for part in tu("MUTAG"))
    (totals,), last = totals_of(model.fit(X, y + 0.5), X), model[-1] if hasattr(model, "steps") else model
    assert_allclose(totals.terms.sum(), (model.predict(X) - last.intercept_).sum())
    assert totals.n_graphs.max() <= len(X) and len(set(totals.colors)) == len(totals.colors)
    assert_allclose(abs(everything(model, X).weight[0]), abs(totals.terms[:, 0] / totals.n_graphs).max())


def test_a_linear_model_with_several_outputs(tu):
    X, y = (part[::5] for part in tu("ENZYMES"))
    model = make_pipeline(lm.FeatureMap(lm.WeisfeilerLeman(1)), LogisticRegression()).fit(X, y)
    F, names = model[0].transform(X).toarray(), model[0].get_feature_names_out()
    means = pd.DataFrame((model[1].coef_ * F.sum(axis=0) / (F > 0).sum(axis=0)).T, names)
    table, second = everything(model, X), everything(model, X, output=2)
    assert_allclose(second.weight, means[2][second.color])
    assert table.output.tolist() == means.abs().idxmax(axis=1)[table.color].tolist()
    with pytest.raises(ValueError, match="output must be a column from 0 to 5"):
        everything(model, X, output=6)


def test_tables_show_pictures_and_keep_text(tmp_path):
    graphs = [nx.path_graph(n, nx.DiGraph) for n in (2, 3, 4)]
    for graph in graphs:
        nx.set_node_attributes(graph, r"<b>$\x$", "label")
    for X in graphs, ["CCO", "CCC", "c1ccccc1"]:
        table = lm.important_substructures(lm.KernelRidge().fit(X, [1.5, 2, 4]), X, 3)
        page = pickle.loads(pickle.dumps(table)).head(2)._repr_html_()
        assert page.count("<img") == 2 and "<b>" not in page
        table.picture[0].save(tmp_path / "first.svg")
        assert "<svg" in (tmp_path / "first.svg").read_text("utf-8")
        axes = lm.plot.substructures(table)
        axes[0].figure.canvas.draw()
        assert axes[2].get_title().endswith(f"in {table.n_graphs[2]}")


def test_models_without_features():
    X, y = lm.make_synthie(random_state=0)
    with pytest.raises(ValueError, match="A network has no features"):
        lm.important_substructures(lm.KGNNClassifier(), X)
    with pytest.raises(ValueError, match="counts no features"):
        lm.important_substructures(lm.KernelSVC(lm.MeanEmbedding(n_features=8)).fit(X[::10], y[::10]), X[:3])


def test_a_blend():
    X = lm.Graphs.from_smiles(AWKWARD)
    y = np.array(["O" in text for text in AWKWARD])
    model = lm.GraphClassifier("quick").fit(X, y)
    table, molecules = everything(model, X), X.to_rdkit()
    counts = [sum(m.HasSubstructMatch(Chem.MolFromSmarts(s)) for m in molecules) for s in table.smarts]
    assert counts == table.n_graphs.tolist() and "O" in table.name[0] and table.weight[0] > 0
    want = sum(
        weights * totals.terms.sum(axis=0)
        for member, weights in zip(model.members_, model.weights_, strict=True)
        for totals in totals_of(member, X)
    )
    got = sum(totals.terms.sum() for totals in totals_of(model, X))
    assert_allclose(got, model.calibration_[0]["slope"] * want)
