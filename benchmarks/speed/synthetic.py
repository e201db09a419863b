"""A large library of synthetic vectors, with real rows in the database and no photo files.

The vectors have the mean and covariance of the packaged statistics of real photos, and cluster as
real ones do: into subjects of very unequal sizes, and within those into occasions. Half of a
photo's parts show its subject, two another thing that its own vector misses, and two nothing.
"""

import os
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
import xxhash

from suchlike.encoders import catalogue
from suchlike.encoders.spaces import SKETCHES, spaces_of
from suchlike.learn.packaged import packaged_background
from suchlike.learn.parts import PARTS, pack_parts
from suchlike.photos.comparing.sketches import SIDE
from suchlike.store.database import Database
from suchlike.store.tables import folders, spaces, vectors

PHOTOS_A_DIRECTORY = 500
# Shares of the variance. Classes explain about half of it in labelled sets of real photos.
_SUBJECT, _OCCASION, _PHOTO = 0.5, 0.2, 0.3
_SHAPES = [(4032, 3024), (4032, 3024), (3024, 4032), (6000, 4000), (1920, 1080)]
_CONTENTS = "contents (id, digest, width, height, taken)"
_PICTURES = "pictures (id, content_id)"
_FILES = "files (directory_id, name, size, mtime_ns, content_id, taken, taken_from)"


def clustered_vectors(count, seed=0, crowd=0):
    """Yield the subjects and unit vectors of `count` photos, a directory's worth at a time.

    A further share of them, `crowd`, shows subject 0.
    """
    random = np.random.default_rng(seed)
    real = packaged_background(catalogue.describe(catalogue.DEFAULT).kind, "l2")
    variances, axes = np.linalg.eigh(real.covariance)
    colour = (axes * np.sqrt(variances.clip(0))).T.astype(np.float32)

    def noise(rows):
        return random.standard_normal((rows, len(colour)), np.float32)

    centres = noise(max(20, int(2 * count**0.5)))
    popularity = 1 / (np.arange(len(centres)) + 10)
    popularity[0] += popularity.sum() * crowd / (1 - crowd)
    for start in range(0, count, PHOTOS_A_DIRECTORY):
        size = min(PHOTOS_A_DIRECTORY, count - start)
        occasions = random.integers(0, 1 + size // 5, size)
        subjects = random.choice(len(centres), size, p=popularity / popularity.sum())[occasions]
        white = _SUBJECT**0.5 * centres[subjects] + _OCCASION**0.5 * noise(size)[occasions]
        made = (white + _PHOTO**0.5 * noise(size)) @ colour + real.mean.astype(np.float32)
        yield subjects, vectors.normalised(made, "l2")


def packed_parts(made, noise, random):
    """For each of these vectors, its photo's parts as bytes. `noise` has rows to draw on."""
    mean = made.mean(0)
    own, count = made - mean, len(made)
    # Differences between photos have the right covariance, and cost less than fresh noise.
    parts = (np.vstack([own, -own]) / 2)[random.integers(0, 2 * count, (count, PARTS))]
    parts += (noise * own.std() + mean)[random.integers(0, len(noise), (count, PARTS))]
    parts[:, :4] += own[:, None]
    parts[:, 4:6] += np.float32(0.6) * own[random.permutation(count), None]
    planes = np.frombuffer(pack_parts(parts.reshape(-1, len(mean))), np.uint8)
    return map(bytes, planes.reshape(3, count, -1).swapaxes(0, 1).reshape(count, -1))


def random_sketches(count, random):
    """As bytes. They have the spectrum of photos, and most are lighter at the top."""
    steps = np.arange(SIDE)
    waves = np.cos(np.pi * steps[:, None] * (steps + 0.5) / SIDE)
    strengths = random.normal(size=(count, SIDE, SIDE)) / np.hypot(steps, steps[:, None]).clip(1)
    strengths[:, 0, 0], strengths[:, 1, 0] = 0, strengths[:, 1, 0] + 1
    sketches = (waves.T @ strengths @ waves).reshape(count, -1)
    return map(bytes, vectors.normalised(sketches, "l2").astype("<f2"))


def make_library(path, count, seed=0, folder=None, pictures=None, *, whole_only=False, crowd=0):
    """Make a library of `count` photos, and return each one's subject. Photo i has the id i + 1.

    The files are said to be under `folder`. They are made only when `pictures`, a list of real
    files, is given, as links to those, so that examples and thumbnails work.
    """
    folder = Path(folder or f"{path}-photos").absolute()
    info = catalogue.describe(catalogue.DEFAULT)
    with closing(Database(Path(path).absolute())) as database:
        database.set(encoder=info.name.encode(), kind=info.kind, dimensions=info.dimensions)
    random, all_subjects = np.random.default_rng(seed), []
    noise = random.standard_normal((1024, info.dimensions), np.float32)
    # In bulk and without a journal, which is several times as quick as indexing's own way.
    with closing(sqlite3.connect(database.file)) as connection:
        connection.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -400000"
        )
        kinds = [space.kind for space in (*spaces_of(info), SKETCHES)][: 1 if whole_only else 3]
        space_ids = [spaces.ensure_space(connection, kind) for kind in kinds]
        folder_id = folders.save_folder(connection, folder, ()).id
        for number, (subjects, made) in enumerate(clustered_vectors(count, seed, crowd)):
            directory = f"{number:05}"
            directory_id = folders.open_directory(connection, folder_id, directory.encode(), None)
            parts = None if whole_only else packed_parts(made, noise, random)
            sketches = random_sketches(len(made), np.random.default_rng(number))
            rows = defaultdict(list)
            for index, vector in enumerate(made.astype("<f2"), number * PHOTOS_A_DIRECTORY):
                id, name = index + 1, f"IMG_{index:07}.jpg"
                digest = b"\0" + xxhash.xxh3_128_digest(name.encode())
                taken = 1_100_000_000 + index * 600_000_000 // count
                state = _link(pictures, index, folder / directory / name) if pictures else (1, 1)
                rows[_CONTENTS].append((id, digest, *_SHAPES[digest[1] % 5], taken))
                rows[_PICTURES].append((id, id))
                rows[_FILES].append((directory_id, name.encode(), *state, id, taken, "embedded"))
                rows["vectors"].append((id, space_ids[0], 1.0, vector.tobytes()))
                if parts:
                    rows["vectors"].append((id, space_ids[1], None, vectors.sealed(next(parts))))
                    rows["vectors"].append((id, space_ids[2], 1.0, next(sketches)))
            for table, values in rows.items():
                marks = ", ".join("?" * len(values[0]))
                connection.executemany(f"INSERT INTO {table} VALUES ({marks})", values)
            all_subjects.append(subjects)
        connection.commit()
        connection.execute("PRAGMA journal_mode = WAL")
    return np.concatenate(all_subjects)


def _link(pictures, index, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    os.symlink(Path(pictures[index % len(pictures)]).absolute(), path)
    state = path.stat()
    return state.st_size, state.st_mtime_ns
