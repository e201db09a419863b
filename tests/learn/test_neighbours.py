import numpy as np
import pytest

from suchlike.learn.neighbours.groups import Parts, groups_of
from suchlike.learn.neighbours.outliers import outlier_cutoff, strangeness
from suchlike.learn.neighbours.search import Directions, bursts, nearest
from suchlike.learn.pool import ArrayParts, ArrayPool
from suchlike.progress import silent


def directions(vectors):
    return Directions.of(ArrayPool(vectors), lambda taken: taken)


def subjects(sizes, spread=0.8):
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    centres = random.normal(size=(len(sizes), 192))
    return centres[labels] + spread * random.normal(size=(len(labels), 192)), labels


@pytest.mark.parametrize(("each", "least"), [(5, 1), (45, 0.9)], ids=["exact", "in cells"])
def test_the_nearest_are_those_of_a_full_comparison(each, least):
    made = directions(subjects([each] * 200)[0])
    found = nearest(made, 4, threads=2)
    cosines = made[:300] @ made[:].T
    np.fill_diagonal(cosines, -1)
    assert np.isclose(found.cosines[:300], -np.sort(-cosines)[:, :4], atol=1e-5).mean() >= least
    np.testing.assert_allclose(
        np.take_along_axis(cosines, found.rows[:300], 1), found.cosines[:300], atol=1e-5
    )
    assert (nearest(made, 4).rows == found.rows).all()


def test_too_few_rows_leave_places_unfilled():
    found = nearest(directions([[1, 0], [1, 1]]), 3)
    assert found.rows.tolist() == [[1, 0, 0], [0, 1, 1]]
    assert found.pairs(0.5).tolist() == [[0, 1]]


def test_a_burst_larger_than_the_neighbours_is_one_set():
    made = directions(subjects([40, 1, 2], spread=0.1)[0])
    found = bursts(made, 8, 1, silent)
    assert [(burst[0], len(burst)) for burst in found] == [(0, 40), (41, 2)]


@pytest.mark.parametrize("sizes", [[25, 25], [60, 30, 20, 12, 8, 5], [15] * 60])
def test_groups_are_the_subjects_and_strays_are_left_out(sizes):
    vectors, labels = subjects(sizes + [1] * 20)
    found = groups_of(directions(vectors))
    assert sorted(sorted(set(labels[rows])) for rows in found) == [[n] for n in range(len(sizes))]
    assert sum(map(len, found)) >= 0.95 * sum(sizes)


def test_a_burst_is_no_group_and_is_not_typical():
    vectors, _ = subjects([20, 1])
    vectors[7] = vectors[:20].mean(0)
    shots = np.repeat(vectors[[7, 20]], 15, axis=0) + 0.05 * subjects([1] * 30)[0]
    (found,) = groups_of(directions(np.vstack([vectors, shots])))
    assert found[0] == 7 and sorted(found[20:]) == list(range(21, 36))


@pytest.mark.parametrize("vectors", [np.ones((1, 4)), np.zeros((30, 4)), np.ones((30, 4))])
def test_photos_that_are_all_the_same_make_no_group(vectors):
    assert groups_of(directions(vectors)) == []


def test_parts_leave_out_a_photo_that_only_looks_like_its_group(monkeypatch):
    monkeypatch.setattr("suchlike.learn.neighbours.groups._AT_ONCE", 8)
    vectors, labels = subjects([20, 20], spread=1.8)
    random = np.random.default_rng(1)
    parts = random.normal(size=(40, 3, 192))
    parts[:, 0] += 3 * random.normal(size=(2, 192))[labels]
    parts[[3, 17]] = -parts[0, 0]
    parts[25] = 0  # It has none yet, and is judged as a whole.
    given = Parts(ArrayParts(parts), np.arange(40), np.zeros(192, np.float32))
    found = groups_of(directions(vectors), given)
    assert set(range(40)) - set(np.concatenate(found)) == {3, 17}


@pytest.mark.parametrize("spread", [0.4, 1.2])
def test_strays_stand_out_even_with_a_copy(spread):
    vectors, _ = subjects([30, 30, 1, 1], spread)
    scores = strangeness(directions(np.vstack([vectors, vectors[-1:]])))
    assert scores.argmax() == 60
    listed = scores > outlier_cutoff(scores)
    assert listed[60:].all() and listed[:60].sum() <= 2
