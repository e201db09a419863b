"""What is kept of a photo for comparing it, be it taken from the library or made afresh."""

from typing import NamedTuple

import numpy as np

from suchlike.encoders.batches import ByKind
from suchlike.encoders.catalogue import EncoderInfo
from suchlike.encoders.spaces import parts_kind
from suchlike.library.engine import Engine
from suchlike.store.tables import pictures
from suchlike.store.tables.vectors import Vectors, as_stored, read_parts, read_vectors


class Description(NamedTuple):
    vector: Vectors  # Not normalised.
    parts: bytes | None  # Packed.

    @classmethod
    def of(cls, vectors: ByKind, info: EncoderInfo) -> "Description":
        """Rounded as the library rounds, so that a photo scores the same, indexed or not."""
        parts = vectors.get(parts_kind(info.kind))
        return cls(as_stored(vectors[info.kind]), None if parts is None else parts.tobytes())


def stored(
    engine: Engine, info: EncoderInfo, digest: bytes, time: float | None = None
) -> Description | None:
    """Of a whole photo or frame. It has no parts if it was indexed without."""
    with engine.database.read() as connection:
        id = pictures.of_content(connection, digest).get(pictures.Place(time))
        if id is None:
            return None
        ids, vectors = read_vectors(connection, info.kind, np.array([id]), info.dimensions)
        parts = read_parts(connection, parts_kind(info.kind), ids) if info.parts else {}
    return Description(vectors[0], parts.get(id)) if len(ids) else None
