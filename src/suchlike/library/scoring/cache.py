"""Fitted scorers, and the logits that they have given.

A saved concept's are on disk: with them, tagging new photos reads nothing of the others. Those of
the last few other searches stay in memory, for the next page of results or another strictness.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import xxhash

from suchlike.learn.scoring import storing
from suchlike.library.examples.stored import Description
from suchlike.library.scoring.known import ENTRY, Entries, KnownLogits
from suchlike.library.scoring.scorer import ConceptScorer
from suchlike.recent import Recent
from suchlike.store.caches.blobs import BlobCache, key_of
from suchlike.store.caches.pools import Snapshot
from suchlike.store.database import Database
from suchlike.store.tables import folders, pictures
from suchlike.store.tables.concepts import StoredConcept

_LIMIT_BYTES = 300 * 10**6  # One takes up to two megabytes.
_GOOD_PART = 0.02  # When this share of the library has come or gone, a scorer is fitted again.
_RECENT = 4


def library_size(database: Database) -> int:
    with database.read() as connection:
        return sum(photos for photos, _ in folders.totals(connection).values())


class ScorerCache:
    """Of one concept, as it is now, in these `spaces` and beside these `rivals`."""

    def __init__(
        self,
        database: Database,
        concept: StoredConcept,
        spaces: Sequence[str],
        rivals: Sequence[Description],
    ) -> None:
        self._database, self._strictness = database, concept.strictness
        self._blobs = BlobCache(database.cache, "scorers", _LIMIT_BYTES)
        roles = [(sample.negative, sample.box) for sample in concept.samples]
        digest = xxhash.xxh3_128(repr((storing.method(), spaces, roles)).encode())
        for vector, parts in [*((s.vector, s.parts) for s in concept.samples), *rivals]:
            digest.update(vector.tobytes() + (parts or b""))
        self._key = digest.digest()

    def get(self) -> ConceptScorer | None:
        try:
            fitted, then = storing.unpacked(data := self._blobs.get(self._key) or b"")
        except ValueError:
            return None
        with self._database.read() as connection:
            size, came = library_size(self._database), pictures.last_id(connection) - then["newest"]
        went = then["size"] + came - size
        if abs(came) + abs(went) > _GOOD_PART * size:
            return None
        return ConceptScorer(fitted, then["newest"], self._strictness, known=self._known(data))

    def put(self, scorer: ConceptScorer) -> ConceptScorer:
        notes = {"newest": scorer.newest, "size": library_size(self._database)}
        self._blobs.put(self._key, data := storing.packed(scorer.fitted, notes))
        return replace(scorer, known=self._known(data))

    def recent(self, snapshot: Snapshot, fit: Callable[[], ConceptScorer]) -> ConceptScorer:
        """Of a search that is not saved."""
        remembered = snapshot.remembered
        known: Recent[bytes, ConceptScorer] = remembered.setdefault("scorers", Recent(_RECENT))
        scorer = known.get(self._key, lambda: replace(fit(), known=KnownLogits()))
        return replace(scorer, strictness=self._strictness)

    def _known(self, scorer: bytes) -> KnownLogits:
        return _StoredLogits(self._database, self._blobs, self._key, xxhash.xxh3_64_digest(scorer))


class _StoredLogits(KnownLogits):
    """Of the scorer with this `checksum`. Use it in the transaction that is being judged."""

    def __init__(self, database: Database, blobs: BlobCache, key: bytes, checksum: bytes) -> None:
        self._database, self._blobs, self._key, self._checksum = database, blobs, key, checksum

    def load(self) -> Entries:
        data = self._blobs.get(self._key, "logits") or b""
        entries = np.frombuffer(data[16:], ENTRY)
        return entries if len(entries) and data[:16] == self._stamp(entries) else entries[:0]

    def save(self, entries: Entries) -> None:
        self._blobs.put(self._key, self._stamp(entries) + entries.tobytes(), "logits")

    def _stamp(self, entries: Entries) -> bytes:
        with self._database.read() as connection:
            return key_of(self._checksum, pictures.stamp_of(connection, int(entries["id"][-1])))
