"""Judging a large library in the order of rough scores."""

import numpy as np
import pytest

from suchlike.learn.decision import SPAN, chance
from suchlike.learn.pool import ArrayPool, best_rows
from suchlike.learn.sifting import sifted

CUTOFF = 0.5


def world(matches):
    """Exact scores, and the arguments of `sifted`. The exact function counts its work."""
    random = np.random.default_rng(matches)
    truth = random.normal(-0.6, 0.2, 200_000).astype(np.float32)
    truth[random.permutation(len(truth))[:matches]] = random.normal(0.85, 0.25, matches)
    vectors = random.normal(0, 0.1, (len(truth), 8))
    vectors[:, 0] += truth

    def exact(rows):
        exact.read += len(rows)
        return truth[rows]

    exact.read = 0
    hints = (truth + random.normal(0, 0.1, len(truth))).astype(np.float32)
    return truth, ArrayPool(vectors), hints, exact


@pytest.mark.parametrize("matches", [0, 30, 3000])
def test_the_matches_and_the_best_are_exact_from_a_small_part_of_the_pool(matches):
    truth, pool, hints, exact = world(matches)
    scores = sifted(pool, hints, exact, CUTOFF, None if matches > 100 else 100)
    found, best = scores > CUTOFF, best_rows(scores, max(100, np.sum(truth > CUTOFF) + 24))
    assert np.array_equal(scores[found], truth[found]) and np.array_equal(scores[best], truth[best])
    assert found.sum() >= 0.99 * np.sum(truth > CUTOFF)
    assert np.isin(best_rows(truth, 100), best).sum() >= 85
    assert exact.read < 2 * matches + 1000
    missed, expected = (chance(SPAN * (s[~found] - CUTOFF)).sum() for s in (scores, truth))
    assert missed == pytest.approx(expected, rel=0.35)


def test_a_vast_number_of_matches_is_estimated_when_few_are_listed():
    truth, pool, hints, exact = world(80_000)
    scores = sifted(pool, hints, exact, CUTOFF, 100)
    assert exact.read < 1500
    assert np.array_equal(best_rows(scores, 100), best_rows(truth, 100))
    assert np.sum(scores > CUTOFF) == pytest.approx(np.sum(truth > CUTOFF), rel=0.1)
