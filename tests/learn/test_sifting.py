"""Reading a large pool in the order of rough scores."""

import numpy as np
import pytest

from suchlike.learn.pool import best_rows
from suchlike.learn.sifting import sift, sifted

CUTOFF = 0.5


def world(matches, error=0.12, shift=0.0):
    """Exact scores, rough ones, and a function that gives the exact ones and counts its work."""
    random = np.random.default_rng(matches)
    truth = random.normal(-0.3, 0.15, 200_000).astype(np.float32)
    truth[random.permutation(len(truth))[:matches]] = random.normal(0.85, 0.25, matches)
    rough = (truth + random.normal(shift, error, len(truth))).astype(np.float32)

    def exact(rows):
        exact.read += len(rows)
        return truth[rows]

    exact.read = 0
    return truth, rough, exact


@pytest.mark.parametrize("shift", [-0.3, 0, 0.3])
@pytest.mark.parametrize("matches", [0, 30, 3000])
def test_the_matches_and_the_best_are_exact_from_a_small_part_of_the_pool(matches, shift):
    truth, rough, exact = world(matches, 0.06, shift)
    scores = sifted(rough, exact, CUTOFF, 128, None)
    found, best = scores > CUTOFF, best_rows(scores, 100)
    assert np.array_equal(scores[found], truth[found]) and np.array_equal(scores[best], truth[best])
    assert found.sum() >= 0.99 * np.sum(truth > CUTOFF)
    assert np.isin(best_rows(truth, 100), best).sum() >= 98
    assert exact.read < 2 * matches + 5000


def test_a_burst_that_only_seems_to_match_does_not_hide_the_matches():
    truth, rough, exact = world(100)
    rough[np.flatnonzero(truth < 0)[:3000]] = 2
    assert np.sum(sift(rough, exact, CUTOFF)[1] > CUTOFF) >= 0.98 * np.sum(truth > CUTOFF)


def test_a_vast_number_of_matches_is_estimated_when_few_are_listed():
    truth, rough, exact = world(80_000, shift=-0.2)
    scores = sifted(rough, exact, CUTOFF, 128, 10_000)
    assert exact.read < 14_000
    assert np.array_equal(best_rows(scores, 100), best_rows(truth, 100))
    assert np.sum(scores > CUTOFF) == pytest.approx(np.sum(truth > CUTOFF), rel=0.1)
