import shutil
from contextlib import closing

import numpy as np
import pytest

from suchlike.store.caches import matrix, segments
from suchlike.store.database import Database
from suchlike.store.tables import contents, files, folders, pictures, spaces, vectors

DIMENSIONS = 24
STRIDE = 32  # Between the ids of pictures, so that few of them fill several segments.


@pytest.fixture
def database(tmp_path, monkeypatch):
    monkeypatch.setattr(matrix, "SEGMENT_BLOCKS", 1)
    with closing(Database(tmp_path / "library")) as opened:
        yield opened


def add(database, count, seed):
    random = np.random.default_rng(seed)
    with database.write() as connection:
        folder = folders.save_folder(connection, database.folder / "photos", ())
        directory = folders.open_directory(connection, folder.id, b"", None)
        for vector in random.normal(2, 1, (count, DIMENSIONS)).astype(np.float32):
            id = contents.save_content(connection, random.bytes(17), 1, 1, None)
            connection.execute("INSERT INTO pictures VALUES (?, ?, NULL, NULL)", (STRIDE * id, id))
            vectors.save_vector(
                connection, spaces.ensure_space(connection, "k"), STRIDE * id, vector
            )
            files.save_file(connection, (directory, b"%d" % id), 1, 1, content_id=id)


def snapshot_of(database):
    return matrix.Matrix(database, database.folder / "matrix", 2, "k", DIMENSIONS, "l2").snapshot()


def check(database, expected_ids):
    """A new process would see exactly the database's vectors, whatever the caches hold."""
    snapshot = snapshot_of(database)
    assert snapshot.pool().contents.tolist() == list(expected_ids)
    exact = snapshot.vectors(snapshot.pool().ids)
    np.testing.assert_allclose(snapshot.background.mean, exact.mean(0), atol=1e-6)
    np.testing.assert_allclose(snapshot.background.covariance, np.cov(exact.T, ddof=0), atol=1e-6)
    weights = vectors.normalised(np.random.default_rng(0).normal(size=(3, DIMENSIONS)), "l2").T
    for step in (1, 2, 7):
        pool = snapshot.pool().where(slice(None, None, step))
        np.testing.assert_allclose(pool.dot(weights), exact[::step] @ weights, atol=0.006)
        rows = np.arange(len(pool))[1::3]
        np.testing.assert_array_equal(pool.dot(weights, rows), pool.dot(weights)[rows])
        np.testing.assert_allclose(pool.rounded(rows), exact[::step][rows], atol=0.003)


@pytest.mark.parametrize("columns", [1, 2, 5])
def test_both_kernels_give_the_same_products(database, monkeypatch, columns):
    add(database, 70, seed=1)
    snapshot = snapshot_of(database)
    weights = np.random.default_rng(0).normal(size=(DIMENSIONS, columns))
    for step in (1, 2, 7):
        pool = snapshot.pool().where(slice(None, None, step))
        monkeypatch.setattr(segments, "_PACKED_FROM_COLUMNS", 1)
        packed = pool.dot(weights)
        monkeypatch.setattr(segments, "_PACKED_FROM_COLUMNS", 99)
        np.testing.assert_array_equal(pool.dot(weights), packed)


def test_the_caches_follow_additions_removals_and_purges(database):
    add(database, 70, seed=1)
    check(database, range(1, 71))
    add(database, 40, seed=2)
    with database.write() as connection:
        files.delete_files(connection, range(30, 66))
    left = [*range(1, 30), *range(66, 111)]
    check(database, left)
    with database.write() as connection:
        contents.forget_unused(connection, list(range(200)))
    check(database, left)


def test_adding_photos_rewrites_only_the_last_segment(database):
    add(database, 70, seed=1)
    check(database, range(1, 71))
    before = {path: path.stat().st_ino for path in (database.folder / "matrix").glob("*.int8")}
    add(database, 10, seed=2)
    check(database, range(1, 81))
    assert [path.name for path in before if path.stat().st_ino != before[path]] == ["2.int8"]


def test_a_purge_rewrites_only_its_own_segment(database):
    add(database, 70, seed=1)
    left = [id for id in range(1, 71) if id != 40]
    with database.write() as connection:
        files.delete_files(connection, [40])
    check(database, left)
    before = {path: path.stat().st_ino for path in (database.folder / "matrix").iterdir()}
    with database.write() as connection:
        contents.forget_unused(connection, [40])
    check(database, left)
    assert [path.name for path in before if path.stat().st_ino != before[path]] == ["1.int8"]


@pytest.mark.parametrize("dropped", [[3, 40], [70]])
def test_the_statistics_follow_vectors_that_are_deleted_while_in_use(database, dropped):
    add(database, 70, seed=1)
    check(database, range(1, 71))
    with database.write() as connection:
        pictures.read_again(connection, dropped)
    check(database, [id for id in range(1, 71) if id not in dropped])


@pytest.mark.parametrize("name", ["0.int8", "2.int8", "statistics"])
@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-5], lambda b: b[:-99] + bytes(99)])
def test_a_damaged_cache_is_rebuilt(database, name, damage):
    add(database, 70, seed=1)
    check(database, range(1, 71))
    path = database.folder / "matrix" / name
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    check(database, range(1, 71))
    assert path.read_bytes() != damage(whole)


def test_a_cache_from_after_a_restored_backup_is_not_trusted(database, tmp_path):
    add(database, 40, seed=1)
    database.close()
    shutil.copy(database.file, tmp_path / "backup")
    for seed in (2, 3):
        shutil.copy(tmp_path / "backup", database.file)
        with closing(Database(database.folder)) as restored:
            add(restored, 30, seed)
            check(restored, range(1, 71))
