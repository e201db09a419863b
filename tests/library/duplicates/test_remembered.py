import shutil

from PIL import Image

from suchlike import Library
from suchlike.library.duplicates import candidates


def test_a_second_search_looks_only_for_the_copies_of_new_photos(library, root, scene, monkeypatch):
    def sets():
        return sorted(sorted(p.stem for p in one.paths) for one in library.duplicates(within=root))

    def watched(directions, count, threads, progress, only=None, *more):
        asked.append(len(directions if only is None else only))
        return nearest(directions, count, threads, progress, only, *more)

    asked, nearest = [], candidates.nearest
    monkeypatch.setattr(candidates, "nearest", watched)
    Image.open(root / "0.jpg").resize((100, 75)).save(root / "small.jpg")
    assert sets() == sets() == [["0", "small"]]
    Image.open(root / "1.jpg").rotate(180).save(root / "turned.png")
    assert sets() == [["0", "small"], ["1", "turned"]]
    (root / "0.jpg").unlink()
    assert sets() == [["1", "turned"]]
    assert asked == [7, 7, 1, 1, 1, 1]


def test_a_database_put_back_from_a_copy_may_give_an_id_to_another_photo(
    tmp_path, encoder, root, scene
):
    def sets():
        with Library(tmp_path / "library", encoder=encoder, threads=1) as library:
            return [sorted(p.stem for p in one.paths) for one in library.duplicates(within=root)]

    assert sets() == []
    shutil.copy(database := tmp_path / "library/library.sqlite", tmp_path / "copy")
    scene(6).save(root / "6.jpg")
    assert sets() == []
    shutil.copy(tmp_path / "copy", database)
    Image.open(root / "0.jpg").resize((100, 75)).save(root / "6.jpg")
    assert sets() == [["0", "6"]]
