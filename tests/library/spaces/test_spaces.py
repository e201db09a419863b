"""Several kinds of vector in one library, and several pictures to a content."""

import copy
import dataclasses
import shutil

import numpy as np
import pytest
from fakes import FakeEncoder, FakePartsEncoder, picture, write_photos

from suchlike import Box, Example, Library, Tagged
from suchlike.encoders.pipeline import EncodedPicture
from suchlike.encoders.spaces import parts_kind
from suchlike.learn.background import Background
from suchlike.learn.parts import unpack_parts
from suchlike.library.examples.batches import read_photos
from suchlike.library.examples.reading import ExampleReader
from suchlike.library.indexing import intake
from suchlike.library.indexing.filling import fill
from suchlike.library.selection.scope import Scope
from suchlike.library.selection.selection import Selection
from suchlike.library.spaces.choice import add_space
from suchlike.progress import silent
from suchlike.store.caches import parts as parts_cache
from suchlike.store.tables import pictures
from suchlike.store.tables.vectors import read_parts

WEIGHTS = np.random.default_rng(0).normal(size=(64, 3)).astype(np.float32)


@pytest.fixture
def root(tmp_path):
    write_photos(tmp_path / "photos", 4)
    return tmp_path / "photos"


@pytest.fixture
def library(tmp_path, root):
    with Library(tmp_path / "library", encoder=FakePartsEncoder()) as library:
        library.index(root)
        yield library


def parts_in(library, within=None):
    with library._database.read():
        scope = Scope(library._database, library._vectors, Selection(within))
        return scope.parts, scope.parts.take(np.arange(len(scope.pool))), scope.parts.background


def test_parts_come_from_the_same_run_and_have_their_own_background(tmp_path, root):
    with Library(tmp_path / "library", encoder=(encoder := FakePartsEncoder())) as library:
        library.index(root)
        parts, exact, background = parts_in(library)
        assert len(encoder.seen) == 24 and parts.present.all()
        np.testing.assert_allclose(np.linalg.norm(exact, axis=2), np.ones((24, 8)), 1e-5)
        expected = Background.of(exact.reshape(-1, 64))
        np.testing.assert_allclose(background.covariance, expected.covariance, atol=1e-7)


def test_parts_are_taken_in_any_order_and_follow_the_library(library, root):
    before = parts_in(library)[1]
    picture("yellow", 99).save(root / "new.jpg")
    shutil.rmtree(root / "red")
    library.index(root)
    with library._database.read() as connection:
        scope = Scope(library._database, library._vectors)
        stored = read_parts(connection, parts_kind(library._choice.info.kind), scope.pool.ids)
        parts, expected = scope.parts, unpack_parts(b"".join(stored.values()), 64)
        rows = np.array([9, 2, 2, 17, 0, len(expected) - 1])
        np.testing.assert_allclose(parts.take(rows), expected[rows], atol=1e-6)
    assert len(expected) == len(before) - 3


def test_a_large_library_takes_the_parts_background_from_a_sample(library, monkeypatch):
    monkeypatch.setattr(parts_cache, "_COUNTED_PHOTOS", 8)
    assert 4 * 8 <= parts_in(library)[2].count <= 8 * 8


def test_a_library_without_parts_works_and_gains_them_at_the_next_index(tmp_path, root):
    with Library(tmp_path / "old", encoder=FakeEncoder()) as library:
        library.index(root)
    example = root / "red/0.jpg"
    with Library(tmp_path / "old", encoder=(encoder := FakePartsEncoder())) as library:
        before = library.find(example, within=root)
        assert [note.code for note in before.notes] == ["no-parts"] and not encoder.seen
        assert library.index(root / "red").completed == 4
        parts, exact, _ = parts_in(library)
        assert parts.present.sum() == 4 and not exact[~parts.present].any()
        assert "20 photos" in library.find(example).notes[0]
        assert (library.index().completed, library.index().completed) == (20, 0)
        assert not library.find(example).notes and len(encoder.seen) == 24


def test_examples_have_the_same_parts_indexed_or_not_and_a_box_has_its_own(library, root, tmp_path):
    shared, inside = (library._database, library._models, library._choice.info), root / "red/0.jpg"
    picture("red", 0).save(outside := tmp_path / "outside.jpg", quality=92, comment="other bytes")
    given = [inside, outside, Example(outside, Box(0, 0, 40, 40))]
    for _ in ("encoded", "cached"):
        reader = ExampleReader(*shared, pixels=False)
        indexed, encoded, boxed = reader.read(given, (), silent)
        reader.cache.save()
        assert indexed.parts == encoded.parts != boxed.parts
        assert unpack_parts(boxed.parts, 64).shape == (1, 8, 64)
    photos, _ = read_photos(*shared, [inside, outside], silent)
    assert [photo.parts for photo in photos] == [indexed.parts] * 2


def test_an_extra_space_is_filled_on_request_and_then_always(library, root):
    shared, other = (library._database, library._models), FakeEncoder("other")
    space = add_space(library._database, library._models.describe(other))
    assert fill(*shared, [space], [3, 9]) == (2, 0) and fill(*shared, [space], [3, 4]) == (1, 0)
    assert library.index().completed == 0 and len(other.seen) == 3
    with library._database.read():
        scope = Scope(library._database, library._vectors)
        pool, rows = library._vectors.snapshot(space).pool(scope.pool), np.arange(24)
        assert pool.contents[pool.present].tolist() == [3, 4, 9]
        assert pool.snapshot.background.count == 3
        expected = scope.pool.take(rows) * pool.present[:, None]
        np.testing.assert_allclose(pool.take(rows), expected, atol=1e-3)
        np.testing.assert_allclose(
            pool.dot(WEIGHTS, np.arange(1, 20)), expected[1:20] @ WEIGHTS, atol=0.05
        )

    add_space(library._database, space.encoder, always=True)
    picture("red", 50).save(root / "new.jpg")
    report = library.index()
    assert (report.added, report.completed, len(other.seen)) == (1, 21, 25)
    library.change_encoder(FakeEncoder("third"))
    assert library.index().completed == 0
    with library._database.read() as connection:
        assert connection.execute("SELECT count(*) FROM vectors").fetchone() == (3 * 25,)


def test_a_clip_is_one_photo_with_the_time_of_its_best_frame(library, root, monkeypatch):
    colours = ["green", "pink", "blue", "blue", "yellow"]
    pixels = [
        [np.asarray(picture(c, 90 + n, (side, side))) for side in (56, 16)]
        for n, c in enumerate(colours)
    ]
    frames = library._models.encoders(library._choice.spaces()).encode(pixels)
    frames = tuple(EncodedPicture(vectors, 2.0 * n) for n, vectors in enumerate(frames))
    encode = intake.encode
    monkeypatch.setattr(
        intake, "encode", lambda *a, **k: (r._replace(pictures=frames) for r in encode(*a, **k))
    )
    picture("cyan", 70).save(clip := root / "clip.jpg")
    library.index()
    results = library.find(root / "pink/0.jpg", all=True)
    assert len(results) == results.searched == 25
    assert {m.path: m.time for m in results if m.time is not None} == {clip: 2.0}
    with library._database.read():
        assert library._vectors.snapshot().background.count == 25
    library.teach("blue", root / "blue", strictness=-1)
    (tags,) = (row.matches for row in library.tag() if row.path == clip)
    assert len(tags) == 1 and tags[0].time in (4.0, 6.0)


def test_chosen_photos_are_read_again_and_no_others(library, root):
    before = {photo.id: photo for photo in library.photos()}
    with library._database.write() as connection:
        connection.execute("UPDATE contents SET width = 1 WHERE id = 5")
        pictures.read_again(connection, [5])
    assert len(library.find(root / "cyan/0.jpg", all=True)) == 23
    report = library.index()
    assert (report.changed, report.encoded, report.unchanged) == (1, 1, 23)
    assert {photo.id: photo for photo in library.photos()} == before
    assert len(library.find(root / "cyan/0.jpg", all=True)) == 24


def test_indexing_says_which_photos_changed(library, root):
    (root / "red/0.jpg").rename(root / "moved.jpg")
    (root / "red/1.jpg").unlink()
    picture("red", 60).save(root / "red/2.jpg")
    (root / "red/3.jpg").write_bytes(b"junk")
    shutil.copy(root / "blue/0.jpg", root / "copy.jpg")
    changes = []
    library.index(on_change=changes.append)
    assert {(one.change, one.path, one.was) for one in changes} == {
        ("moved", root / "moved.jpg", root / "red/0.jpg"),
        ("removed", root / "red/1.jpg", None),
        ("changed", root / "red/2.jpg", None),
        ("removed", root / "red/3.jpg", None),
        ("added", root / "copy.jpg", None),
    }
    assert all(library.photo(c.id).path == c.path for c in changes if c.change != "removed")


def test_a_sifted_library_gives_the_same_matches(tmp_path, monkeypatch):
    write_photos(root := tmp_path / "photos", 30)

    def answers():
        found = {m.path: m.score for m in library.find(concept="blue") if not m.example}
        return found, [row for row in library.tag() if row.matches]

    with Library(tmp_path / "library", encoder=FakePartsEncoder()) as library:
        library.index(root)
        library.teach("blue", sorted((root / "blue").iterdir())[:5])
        before = answers()
        monkeypatch.setattr("suchlike.learn.scoring.scorer._ALL_UP_TO", 100)
        monkeypatch.setattr("suchlike.learn.sifting._LEAST_STEP", 16)
        monkeypatch.setattr("suchlike.learn.sifting._TAUGHT", (40, 40))
        assert answers() == before and len(before[0]) > 10


def test_a_row_of_tags_is_a_plain_record_although_its_path_is_made_late(library, root):
    library.teach("blue", sorted((root / "blue").iterdir())[:2])
    first, second, third, *_ = library.tag()
    paths = sorted(root.rglob("*.jpg"))
    assert dataclasses.asdict(first)["path"] == paths[0]
    assert {copy.deepcopy(second)} == {Tagged(paths[1], second.matches)}
    assert dataclasses.replace(third, matches=()) == Tagged(paths[2], ())
    with pytest.raises(dataclasses.FrozenInstanceError):
        first.path = root


def test_tagging_a_few_photos_gives_their_tags_without_opening_the_matrix(library, root):
    library.teach("blue", sorted((root / "blue").iterdir())[:2], negatives=root / "blue/3.jpg")
    expected = [row for row in library.tag() if row.path.parent.name == "blue"]
    library._vectors.forget()
    shutil.rmtree(library.path / "cache/matrix")
    assert library.tag(within=root / "blue") == expected and expected[0].matches
    assert not (library.path / "cache/matrix").exists()


@pytest.mark.parametrize("done", [0, 100])
def test_ctrl_c_during_the_first_search_shows_the_best_so_far(tmp_path, done):
    write_photos(root := tmp_path / "photos", 50)
    picture("yellow", 99).save(example := tmp_path / "example.jpg")

    def interrupt(progress):
        if (progress.stage, progress.done) == ("Indexing", done):
            raise KeyboardInterrupt

    with Library(tmp_path / "library", encoder=FakeEncoder()) as library:
        if done:
            results = library.find(example, within=root, top=3, progress=interrupt)
            assert results.partial and results.searched == 100
            # Its folder is the last of six, and has been sampled all the same.
            assert {match.path.parent.name for match in results} == {"yellow"}
        else:
            with pytest.raises(KeyboardInterrupt):
                library.find(example, within=root, progress=interrupt)
        results = library.find(example, within=root)
        assert not results.partial and results.indexed.added == 300 - done
