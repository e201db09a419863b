"""A library's stored vectors, as the matrices that a search scans."""

from typing import TYPE_CHECKING

import xxhash

from suchlike.encoders.info import EncoderInfo
from suchlike.encoders.spaces import SKETCHES, Space
from suchlike.library.spaces.choice import EncoderChoice
from suchlike.store.database import Database

if TYPE_CHECKING:
    from suchlike.learn.background import Background
    from suchlike.store.caches.matrix import Matrix
    from suchlike.store.caches.parts import StoredParts
    from suchlike.store.caches.pools import Snapshot, StoredPool
    from suchlike.store.tables.vectors import Ids


class StoredVectors:
    def __init__(self, database: Database, choice: EncoderChoice, threads: int) -> None:
        self._database = database
        self._choice = choice
        self.threads = threads  # That a scan may use.
        self._matrices: dict[tuple[str, str], Matrix] = {}  # By kind and normalisation.

    def snapshot(self, space: Space | None = None, only: "Ids | None" = None) -> "Snapshot":
        """Of whole pictures, unless another space is given. The others are of unit length.

        With `only` a few contents, the library's size does not matter.
        """
        from suchlike.store.caches.matrix import Matrix
        from suchlike.store.caches.parts import PartsMatrix

        with self._database.read():  # So that the settings and the vectors are of one moment.
            normalisation, folder = "l2", self._database.cache / "matrix"
            if space is None or (space.kind, "l2") == (
                self._choice.info.kind,
                self._choice.normalisation,
            ):
                space, normalisation = Space(self._choice.info), self._choice.normalisation
            else:
                folder /= xxhash.xxh3_64_hexdigest(space.kind.encode())
            matrix = (PartsMatrix if space.parts else Matrix)(
                self._database,
                folder,
                self.threads,
                space.kind,
                space.encoder.dimensions,
                normalisation,
                scanned=not space.parts and space != SKETCHES,
            )
            matrix = self._matrices.setdefault((space.kind, normalisation), matrix)
            return matrix.snapshot() if only is None else matrix.excerpt(only)

    def packaged(self) -> "Background | None":
        from suchlike.learn.packaged import packaged_background

        return packaged_background(self._choice.info.kind, self._choice.normalisation)

    def parts(self, pool: "StoredPool", only: "Ids | None" = None) -> "StoredParts | None":
        """The parts of a pool's pictures, or None if the encoder has no parts."""
        from suchlike.store.caches.parts import StoredParts

        if not (info := self._choice.info).parts:
            return None
        return StoredParts(self.snapshot(Space(info, parts=True), only).pool(pool))

    def expect(self, info: EncoderInfo) -> None:
        """Check that vectors made with `info` can still be compared with these."""
        self._choice.expect(info)

    def forget(self) -> None:
        """Call it when the database has been replaced, or a transaction was rolled back."""
        self._matrices = {}
