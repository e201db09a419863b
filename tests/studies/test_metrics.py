import pytest

from suchlike.studies.metrics import average_precision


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
