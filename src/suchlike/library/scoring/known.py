"""What a scorer has made of pictures, so that the same search again judges only new ones."""

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.pictures import Pictures
from suchlike.learn.pool import Rows
from suchlike.learn.scoring.scorer import Logits, Scorer
from suchlike.store.caches.pools import places_in
from suchlike.store.tables.vectors import Ids

ENTRY = np.dtype([("id", "<i8"), ("logit", "<f4")])
Entries = NDArray[np.void]  # Of that type, by ascending id.


class KnownLogits:
    """By picture id. It is kept in memory, unless a subclass keeps it elsewhere."""

    def __init__(self) -> None:
        self._entries = np.zeros(0, ENTRY)

    def load(self) -> Entries:
        return self._entries

    def save(self, entries: Entries) -> None:
        self._entries = entries


class Recall:
    """`Scorer.logits` for one search, in which `ids` are the rows' pictures. Then call `keep`."""

    def __init__(self, known: KnownLogits, scorer: Scorer, pictures: Pictures, ids: Ids) -> None:
        self._known, self._scorer, self._pictures, self._ids = known, scorer, pictures, ids
        self._old, self._new = known.load(), list[Entries]()
        self._old_ids = np.ascontiguousarray(self._old["id"])

    def __call__(self, rows: Rows) -> Logits:
        places, logits = places_in(self._old_ids, self._ids[rows]), np.empty(len(rows), np.float32)
        logits[places >= 0] = self._old["logit"][places[places >= 0]]
        if len(left := rows[places < 0]):
            entries = np.empty(len(left), ENTRY)
            entries["id"] = self._ids[left]
            entries["logit"] = logits[places < 0] = self._scorer.logits(self._pictures, left)
            parts = self._pictures.parts  # A picture that has yet to get them will score anew.
            self._new.append(entries if parts is None else entries[parts.present[left]])
        return logits

    def keep(self) -> None:
        if any(map(len, self._new)):
            entries = np.concatenate([self._old, *self._new])
            self._known.save(entries[np.argsort(entries["id"], kind="stable")])
