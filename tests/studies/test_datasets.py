import numpy as np

from suchlike.studies.datasets import first_of_each, random_splits, read_class_folders


def test_class_folders_leave_out_what_is_no_class(photos, tmp_path):
    folder = tmp_path / "photos"
    for name in (".thumbnails", "@eaDir", "__MACOSX", "empty", "red/deeper"):
        (folder / name).mkdir()
    for place in (".thumbnails", "@eaDir", "red/deeper", "."):
        (folder / place / "x.jpg").write_bytes(photos["red"][0].read_bytes())
    dataset = read_class_folders(folder)
    assert dataset.classes == tuple(sorted(photos))
    assert np.bincount(dataset.labels).tolist() == [8, 8, 8, 8, 9, 8]


def test_a_larger_sample_contains_a_smaller_one(photos, tmp_path):
    few, more = (read_class_folders(tmp_path / "photos", count).paths for count in (2, 5))
    assert (len(few), len(more)) == (12, 30)
    assert set(few) < set(more)


def test_first_of_each_keeps_the_order():
    labels = np.array([0, 1, 0, 1, 0, 2])
    assert first_of_each(np.array([4, 3, 2, 5, 1, 0]), labels, 1).tolist() == [4, 3, 5]
    assert first_of_each(np.arange(6), labels, np.array([2, 1, 0])).tolist() == [0, 1, 2]


def test_splits_are_disjoint_different_and_repeatable():
    labels = np.repeat([0, 1, 2], [10, 20, 5])
    splits = random_splits(labels, 4, 3)
    for train, test in splits:
        assert np.bincount(labels[train]).tolist() == [4, 4, 4]
        assert sorted([*train, *test]) == list(range(35))
    assert set(splits[0].train) != set(splits[1].train)
    assert np.array_equal(random_splits(labels, 4, 1)[0].train, splits[0].train)
