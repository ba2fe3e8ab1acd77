"""Folds and calibration, as models reach them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer, roc_auc_score

import lemango as lm
from lemango.core.calibration import apply_calibration, fit_calibration
from lemango.data.folds import deal_folds, hold_out, splits
from lemango.models.fold_model import FoldModel


def test_groups_stay_together():
    y, groups = np.array(["a", "b", "b"] * 20), np.arange(60) // 6
    for train, test in splits(deal_folds(y, 5, 0, groups)):
        assert len(test) == 12 and not set(groups[train]) & set(groups[test])
    held = hold_out(y, 0.2, 0, groups)
    assert held.sum() == 12 and not set(groups[held]) & set(groups[~held])


def test_calibration_is_logistic_regression():
    random = np.random.default_rng(0)
    scores = random.normal(size=(3000, 2))
    truth = (2 * scores - 1 > random.logistic(size=scores.shape)).astype(int)
    truth[::3, 1] = -1
    answers = apply_calibration(fit_calibration(scores, truth, 2), scores)
    assert_array_equal(answers.numbers, answers.probabilities > 0.5)
    for task in range(2):
        known, column = truth[:, task] >= 0, scores[:, [task]]
        want = LogisticRegression(C=1e6).fit(column[known], truth[known, task]).predict_proba(column)
        assert_allclose(answers.probabilities[:, task], want[:, 1], atol=0.005)
        alone = apply_calibration(fit_calibration(scores[:, task], truth[:, task], 2), scores[:, task])
        assert_allclose(alone.probabilities, want, atol=0.005)


def test_scorers_take_a_fold_model():
    y, values = np.array(["a", "b", "a", "b"]), np.array([-1, 2, 1, 0.5])
    model = FoldModel(lm.KernelSVC(), {"predict": y, "decision_function": values}, np.unique(y))
    assert get_scorer("roc_auc")(model, range(4), y) == roc_auc_score(y, values)
    with pytest.raises(ValueError, match="all at once"):
        model.predict(range(3))
