"""A selection as rows of vectors, and those rows as files again."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from suchlike.advice import Advice
from suchlike.errors import InputError
from suchlike.learn.words.estimates import PartlyRead
from suchlike.learn.words.picture_map import packaged_map
from suchlike.library.selection.files import grouped
from suchlike.library.selection.left_out import why_empty
from suchlike.library.selection.selection import EVERYTHING, Selection
from suchlike.library.spaces.vectors import StoredVectors
from suchlike.library.spaces.words import words_space
from suchlike.store.caches.pools import StoredPool
from suchlike.store.database import Database
from suchlike.store.tables import files, folders, pictures
from suchlike.store.tables.files import ANY_FILE, Condition, PhotoRow
from suchlike.store.tables.pictures import Place
from suchlike.store.tables.vectors import Ids, id_array
from suchlike.text import counted

if TYPE_CHECKING:
    from suchlike.store.caches.parts import StoredParts


class Scope:
    """The pictures of a selection. Make it inside a read transaction.

    `pool` has a row for each picture in the folder: one for a distinct photo, and several for a
    clip. `copies` says how many selected files have the row's content. Filters leave the pool
    alone, so they never change a score. `pool.keep_best` and `photos` make rows into photos.

    `only` are the selected files, if they are few. The rest of the library is then not read.
    """

    def __init__(
        self,
        database: Database,
        vectors: StoredVectors,
        selection: Selection = EVERYTHING,
        only: Sequence[PhotoRow] | None = None,
    ) -> None:
        self._database = database
        self._vectors = vectors
        self.selection = selection if only is None else EVERYTHING
        self._only = None if only is None else np.array([p.content_id for p in only], np.int64)
        self.snapshot = vectors.snapshot(only=self._only)
        self.directories: list[int] | None = None
        self.pool = self.snapshot.pool()
        self.copies: NDArray[np.integer] = self.snapshot.live_copies
        within = self.selection.within
        with database.read() as connection:
            known = folders.all_folders(connection)
            if within and not all(folder.path.is_relative_to(within) for folder in known):
                self.directories = folders.directories_within(connection, within)
                counts = self._count(ANY_FILE)
                self.pool = self.pool.where((counts > 0)[self.pool.contents])
                self.copies = counts[self.pool.contents]
            if self.selection.is_filtered:
                self.copies = self._count(self.selection.condition)[self.pool.contents]
        whole = self.copies is self.snapshot.live_copies
        self.total = self.snapshot.total if whole else self.pool.count_files(self.copies)
        if not len(self.pool) and only is None:
            raise InputError(why_empty(database, within))

    @cached_property
    def parts(self) -> "StoredParts | None":
        return self._vectors.parts(self.pool, self._only)

    @cached_property
    def words(self) -> PartlyRead:
        return partly_read(self._vectors, self.pool, self._only)

    def narrowed(self) -> "Scope":
        """With rows only for what passes the filters: for judges to whom no other photo matters."""
        if not self.selection.is_filtered or not len(rows := np.flatnonzero(self.copies)):
            return self
        scope = copy(self)
        scope.pool, scope.copies = self.pool.where(rows), self.copies[rows]
        for name in ("parts", "words"):
            vars(scope).pop(name, None)
        return scope

    def notes(self) -> tuple[Advice, ...]:
        """What `index` would add to these photos."""
        if self.parts is None or self.parts.present.all():
            return ()
        lacking = self.pool.count_files(~self.parts.present)
        fact = (
            f"{counted(lacking, 'photo')} here have yet to get the parts "
            "that help to find things in busy pictures."
        )
        return (Advice("no-parts", fact, "`suchlike index` adds them."),)

    def _count(self, wanted: Condition) -> Ids:
        with self._database.read() as connection:
            ids = id_array(files.content_list(connection, self.directories, wanted))
        return np.bincount(ids, minlength=len(self.snapshot.copies))

    def rows_of(self, digests: Iterable[bytes]) -> Ids:
        """The pool's rows for those of these contents that it has."""
        with self._database.read() as connection:
            found = [pictures.of_content(connection, digest) for digest in digests]
        return self.pool.rows_of([id for content in found for id in content.values()])

    def places(self, rows: Ids) -> list[Place]:
        """For each of the pool's rows, its time in a clip and its box, if it has them."""
        with self._database.read() as connection:
            return pictures.places(connection, self.pool.ids[rows].tolist())

    def photos(self, rows: Ids) -> list[list[PhotoRow]]:
        """For each of the pool's rows, its selected files."""
        ids = self.pool.contents[rows].tolist()
        with self._database.read() as connection:
            photos = files.photos_with(connection, ids, self.selection.condition)
        if self.directories is not None:
            inside = set(self.directories)
            photos = [photo for photo in photos if photo.directory_id in inside]
        return grouped(photos, ids)


def partly_read(vectors: StoredVectors, whole: StoredPool, only: Ids | None = None) -> PartlyRead:
    """For the rows of a pool of whole pictures. `only` is as for `StoredVectors.snapshot`."""
    space, own = words_space(), whole.snapshot
    pool = vectors.snapshot(space, only).pool(whole)
    mapped = own.normalisation == "l2" and not pool.present.all()
    picture_map = packaged_map(own.kind, space.kind) if mapped else None
    parts = vectors.parts(whole, only) if picture_map else None
    guesses = whole.remembered.setdefault("guesses", {})
    return PartlyRead(whole, pool, pool.present, picture_map, parts, guesses)
