"""A synthetic library as commands.py needs it: with files, metadata, copies and concepts."""

import itertools
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import xxhash
from PIL import Image
from synthetic import make_library

from suchlike import Library
from suchlike.encoders import catalogue
from suchlike.encoders.spaces import SKETCHES
from suchlike.photos.comparing.sketches import SIDE, sketches_of
from suchlike.photos.metadata.record import Metadata
from suchlike.store.database import Database
from suchlike.store.tables import files, vectors
from suchlike.store.tables.spaces import ensure_space

CONCEPTS = 20
ONE_IN = 200  # Photos, that is a real file with a real copy. The others are links to one file.

# A tenth has stars, half a position among 10,000, and a third a keyword.
_FACTS = """
INSERT INTO facts (file_id, stars, latitude, longitude, camera)
    SELECT id, iif(id % 10, NULL, iif(id % 200, 3, 5)),
        iif(id % 2, 37 + id / 50 % 100 * 0.15, NULL),
        iif(id % 2, -9 + id / 5000 % 100 * 0.25, NULL), 'camera ' || (id / 1000 % 200) FROM files;
INSERT INTO terms SELECT 'keyword', 'word ' || (id / 3 % 70), id FROM files WHERE id % 3 = 0;
"""


def make(folder, count):
    """Fill `folder` with `library`, `photos`, and `subjects.npy` with each photo's subject."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    random, path = np.random.default_rng(0), folder / "library"
    _picture(random).save(plain := folder / "plain.jpg")
    subjects = make_library(path, count, folder=folder / "photos", pictures=[plain])
    common = np.flatnonzero(np.bincount(subjects) >= 20)
    free = np.arange(count) % ONE_IN > 1
    lessons = [
        (random.choice(np.flatnonzero((subjects == subject) & free), 5, replace=False) + 1).tolist()
        for subject in common[np.linspace(0, len(common) - 1, CONCEPTS, dtype=int)]
    ]
    with closing(Database(path)) as database, database.write() as connection:
        connection.execute("INSERT INTO metadata SELECT id, ? FROM contents", [Metadata().packed()])
        for first in range(1, count, ONE_IN):
            _plant_copy(connection, first, random)
        for id in itertools.chain(*lessons):  # Teaching reads its examples' files.
            _write(connection, id, _picture(random), 85)
    with closing(sqlite3.connect(database.file)) as connection:
        connection.executescript(_FACTS)
    with Library(path) as library:
        library.index()
        for number, ids in enumerate(lessons):
            library.teach(f"{number:02}", [library.photo(id).path for id in ids])
    np.save(folder / "subjects.npy", subjects)


def _picture(random):
    layers = [random.integers(0, 256, (cells, cells, 3), np.uint8) for cells in (5, 20, 100)]
    coarse, middle, fine = (Image.fromarray(layer).resize((400, 300)) for layer in layers)
    return Image.blend(Image.blend(coarse, middle, 0.35), fine, 0.15)


def _plant_copy(connection, first, random):
    """Make the photo after the `first` a shrunk, turned or trimmed copy of it."""
    original = _write(connection, first, _picture(random), 85)
    edits = [original.reduce(2), original.rotate(90, expand=True), original.crop((9, 9, 380, 290))]
    _write(connection, first + 1, edits[first % 3], 80)
    if first % 3 != 1:  # A turned copy's vector is unlike its original's.
        info = catalogue.describe(catalogue.DEFAULT)
        (vector,) = vectors.read_vectors(connection, info.kind, np.array([first]), info.dimensions)[
            1
        ]
        _replace(connection, info.kind, first + 1, vector + random.normal(0, 0.02, len(vector)))


def _write(connection, id, picture, quality):
    """Give a photo a real file, and return what that shows. Its vector stays."""
    (path,) = (row.path for row in files.photos_with(connection, [id]))
    path.unlink()
    picture.save(path, quality=quality)
    picture, state = Image.open(path).convert("RGB"), path.stat()
    digest = b"\x01" + xxhash.xxh3_128_digest(path.read_bytes())
    query = "UPDATE contents SET digest = ?, width = ?, height = ? WHERE id = ?"
    connection.execute(query, (digest, *picture.size, id))
    query = "UPDATE files SET size = ?, mtime_ns = ? WHERE id = ?"
    connection.execute(query, (state.st_size, state.st_mtime_ns, id))
    (sketch,) = sketches_of(np.asarray(picture.resize((SIDE, SIDE)))[None])
    _replace(connection, SKETCHES.kind, id, sketch)
    return picture


def _replace(connection, kind, id, vector):
    space = ensure_space(connection, kind)
    connection.execute("DELETE FROM vectors WHERE space_id = ? AND picture_id = ?", (space, id))
    vectors.save_vector(connection, space, id, vector.astype(np.float32))
