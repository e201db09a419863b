import numpy as np
import pytest
from sklearn.metrics import average_precision_score, balanced_accuracy_score, roc_auc_score

from suchlike.studies.metrics import (
    area_under_roc,
    average_precision,
    balanced_accuracy,
    step_average_precision,
)


@pytest.mark.parametrize(
    ("ranked", "positives", "expected"),
    [
        ([1], None, 1),
        ([1, 1, 0, 0], None, 1),
        ([0, 1], None, (0 + 1 / 2) / 2),
        ([0, 0, 1], None, (0 + 1 / 3) / 2),
        ([1, 0, 1], None, ((1 + 1) / 2 + (1 / 2 + 2 / 3) / 2) / 2),
        ([0, 1, 1, 0], None, ((0 + 1 / 2) / 2 + (1 / 2 + 2 / 3) / 2) / 2),
        ([1, 0, 0, 1, 1], None, (1 + (1 / 3 + 2 / 4) / 2 + (2 / 4 + 3 / 5) / 2) / 3),
        ([1, 0], 2, 1 / 2),
        ([0, 0], 3, 0),
    ],
)
def test_average_precision_worked_out_by_hand(ranked, positives, expected):
    assert average_precision(ranked, positives) == pytest.approx(expected)


@pytest.mark.parametrize(("ranked", "positives"), [([0, 0], None), ([], None), ([1, 1], 1)])
def test_average_precision_needs_positives(ranked, positives):
    with pytest.raises(ValueError, match="needs positives"):
        average_precision(ranked, positives)


def test_the_other_measures_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    truth, guesses = random.integers(0, 4, (2, 200))
    tied = random.integers(0, 5, 200) + (truth == 0)
    assert balanced_accuracy(truth, guesses) == pytest.approx(
        balanced_accuracy_score(truth, guesses)
    )
    assert area_under_roc(truth == 0, tied) == pytest.approx(roc_auc_score(truth == 0, tied))
    expected = average_precision_score(truth == 0, -np.arange(200))
    assert step_average_precision(truth == 0) == pytest.approx(expected)
