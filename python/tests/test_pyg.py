"""PyTorch Geometric's datasets, loaders and keys."""

import itertools

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import lemango as lm
from lemango import Graphs

pytestmark = pytest.mark.torch


@pytest.fixture(scope="module", autouse=True)
def _import_torch():
    global torch, pyg
    import torch
    import torch_geometric as pyg


@pytest.fixture
def dataset(tmp_path):
    rng = np.random.default_rng(0)
    plain = Graphs.from_networkx([nx.path_graph(n) for n in range(2, 12)])
    n, m = plain.n_nodes.sum(), len(plain.edges)
    X = Graphs.from_edges(
        plain.edges,
        plain.n_nodes,
        labels=rng.integers(1, 4, (n, 2)),
        attributes=rng.integers(9, size=(n, 2)) / 4,
        edge_labels=rng.integers(1, 3, m),
        edge_attributes=rng.integers(9, size=m) / 4,
    )
    lm.save_tu(X, np.arange(10) % 2, tmp_path / "D" / "D")
    (tmp_path / "D" / "D").rename(tmp_path / "D" / "raw")
    return X, pyg.datasets.TUDataset(tmp_path, "D", use_node_attr=True, use_edge_attr=True)


def test_a_tu_dataset_knows_its_columns(dataset):
    X, data = dataset
    for read in (data, data[:], pyg.loader.DataLoader(data, batch_size=4)):
        assert_array_equal(lm.wl_hash(read), lm.wl_hash(X))
        assert_array_equal(Graphs.from_pyg(read).attributes, X.attributes)
    kernel = lm.WeisfeilerLeman()
    assert_array_equal(kernel.fit_transform(data), kernel.transform(list(data)))
    with pytest.raises(ValueError, match="look like one-hot"):
        lm.wl_hash(list(data))


def test_indices_are_not_taken_for_labels_from_1():
    X = Graphs.from_edges([], [2], labels=[1, 2])
    for first, second in itertools.permutations([X, [pyg.data.Data(torch.eye(2))]]):
        with pytest.raises(ValueError, match="numbered otherwise"):
            lm.WeisfeilerLeman().fit(first).transform(second)


def test_loaders_give_every_graph_in_order():
    X = Graphs.from_smiles(["C" * n for n in range(1, 8)])
    loader = pyg.loader.DataLoader(X.to_pyg(), batch_size=3)
    for read in (loader, list(loader)):
        assert_array_equal(lm.wl_hash(read), lm.wl_hash(X))
    for options in ({"shuffle": True}, {"drop_last": True}):
        with pytest.raises(ValueError, match="pass its dataset"):
            lm.wl_hash(pyg.loader.DataLoader(X.to_pyg(), batch_size=3, **options))


def test_integers_are_labels_in_any_batch():
    ethanol, ethene = (pyg.utils.from_smiles(text) for text in ("CCO", "C=C"))
    assert lm.wl_hash([ethanol]) == lm.wl_hash([ethanol, ethene])[0]


@pytest.mark.parametrize(
    ("key", "rows"), [("z", 3), ("label", 3), ("edge_type", 4), ("label", 4), ("order", 4)]
)
def test_other_keys_are_used_or_asked_about(key, rows):
    ends = torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]])
    graphs = [pyg.data.Data(edge_index=ends, num_nodes=3, **{key: torch.full((rows,), i)}) for i in (1, 2)]
    if key == "order":
        with pytest.raises(ValueError, match="edge_label='order'"):
            lm.wl_hash(graphs)
        graphs = Graphs.from_pyg(graphs, edge_label="order")
    assert len(set(lm.wl_hash(graphs))) == 2


def test_numbers_agree_between_calls():
    def x(smiles, **options):
        return Graphs.from_smiles([smiles], invariants="element").to_pyg(**options)[0].x.ravel().tolist()

    assert (x("CO"), x("NC")) == ([6, 8], [7, 6])
    assert x("NC", numbering=Graphs.from_smiles(["OC"], invariants="element")) == [0, 1]
    first, second = (Graphs.from_edges([], [2], labels=list(pair)).to_pyg()[0].x for pair in ("ab", "ca"))
    assert first[0] == second[1] and first[1] != second[0]
