"""The one reader of targets."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas._libs.parsers import STR_NA_VALUES

import lemango as lm
from lemango.data.targets import (
    check_groups,
    check_targets,
    check_weights,
    encode_classes,
    guess_task,
    real_targets,
)


def task(y):
    return guess_task(check_targets(y, len(y)), None)


@pytest.mark.parametrize(
    "y",
    [
        *(["a", "b", blank] for blank in (float("nan"), None, pd.NA, pd.NaT, " NA ", *sorted(STR_NA_VALUES))),
        np.ma.array([1, 2, 3], mask=[0, 0, 1]),
        pd.Series([1, 2, None], dtype="Int64"),
        pd.Categorical(["a", "b", None]),
        np.array(["1", "2", "nan"]),
    ],
    ids=repr,
)
def test_missing_is_missing(y):
    with pytest.raises(ValueError, match="graph 2 is missing"):
        check_targets(y, 3)


@pytest.mark.parametrize(
    ("y", "want"),
    [
        (["-3.68", " 2 ", "1e-2"], [-3.68, 2, 0.01]),
        (["1.5%", "20%", "3 %"], [1.5, 20, 3]),
        (["True", "TRUE", "false"], [True, True, False]),
        (["1", "1.0", "2"], [1, 1, 2]),
        (["1A", "1B", "2"], ["1A", "1B", "2"]),
        (["0", "1", "0"], ["0", "1", "0"]),
    ],
)
def test_text(y, want):
    assert check_targets(y, 3).tolist() == want


def test_whole_numbers_as_text_suit_both_tasks():
    smiles, y = ["CO", "CCO", "CN", "CCN"], ["0", "0", "1", "1"]
    assert lm.KernelSVC(Cs=[10]).fit(smiles, y).score(smiles, y) == 1
    assert_array_equal(
        lm.KernelRidge().fit(smiles, y).predict(smiles),
        lm.KernelRidge().fit(smiles, [0, 0, 1, 1]).predict(smiles),
    )


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, "1", 2], "mixes"),
        (["0.5", "1.5", "2.5", "<0.1"], "'<0.1' is no number"),
        (["0,5", "1,5", "2,5"], "measurements"),
        ([f"{i} nM" for i in range(20)] * 3, "measurements"),
        (np.random.default_rng(0).poisson(12, 400), "different whole numbers"),
        (np.random.default_rng(0).poisson(12, 400).astype(str), "different whole numbers"),
        ([*range(168), *range(168), *range(56)], "168 different whole numbers"),
        ([1, 2, np.inf], "graph 2 is not finite"),
    ],
    ids=range(8),
)
def test_measurements_never_become_classes(y, message):
    with pytest.raises(ValueError, match=message):
        task(y)


def test_tasks():
    assert (
        task(list(range(30)) * 9) == task(["1A", "1B", "2"] * 3) == task([[0, 1], [1, 0]]) == "classification"
    )
    assert task(["0.5", "1", "1"]) == task([[0, 1], [2, 3]]) == "regression"
    with pytest.raises(ValueError, match="measurements"):
        lm.KernelSVC().fit(["C", "N", "O", "S"], ["0.5", "1.5", "2.5", ">10"])


def test_blanks_among_several_tasks():
    y = check_targets(pd.DataFrame({"a": ["yes", None, "no"], "b": ["NA", "no", "yes"]}), 3, blanks=True)
    classes, numbers = encode_classes(y)
    assert classes.tolist() == ["no", "yes"] and numbers.tolist() == [[1, -1], [-1, 0], [0, 1]]
    assert_array_equal(
        real_targets(check_targets([["1", ""], ["2", "3"]], 2, blanks=True)), [[1, np.nan], [2, 3]]
    )
    for y, message in ([1, np.nan], "graph 1"), ([[1, None], [2, None]], "column 1"):
        with pytest.raises(ValueError, match=message):
            check_targets(y, 2, blanks=True)


def test_weights_and_groups():
    assert check_weights(["1", 0.5], 2).tolist() == [1, 0.5] and check_groups(["b", "", "b"], 3).tolist() == [
        1,
        0,
        1,
    ]
    for weights in ([1, -1], [1, np.nan], [1, np.inf], [0, 0], [1], [1, "x"]):
        with pytest.raises(ValueError, match="sample_weight"):
            check_weights(weights, 2)
    for groups in ([1, None], [1, "a"], [1]):
        with pytest.raises(ValueError, match="groups"):
            check_groups(groups, 2)
