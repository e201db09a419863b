"""What is kept of a photo for comparing it, be it taken from the library or made afresh."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from suchlike.encoders.batches import ByKind
from suchlike.encoders.catalogue import EncoderInfo
from suchlike.encoders.spaces import parts_kind, spaces_of
from suchlike.errors import EncoderError
from suchlike.library.engine import Engine
from suchlike.store.tables import pictures
from suchlike.store.tables.concepts import EncodedExample
from suchlike.store.tables.vectors import Vectors, as_stored, read_parts, read_vectors
from suchlike.threads import map_in_order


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
        id = pictures.whole_at(connection, digest, time)
        if id is None:
            return None
        ids, vectors = read_vectors(connection, info.kind, np.array([id]), info.dimensions)
        parts = read_parts(connection, parts_kind(info.kind), ids) if info.parts else {}
    return Description(vectors[0], parts.get(id)) if len(ids) else None


def described_again(
    engine: Engine, info: EncoderInfo, examples: Sequence[EncodedExample]
) -> list[Description]:
    """From the pictures that a concept keeps of its examples. Each must have one."""
    if not examples:
        return []
    encoders = engine.encoders(spaces_of(info))

    def describe(example: EncodedExample) -> Description:
        assert example.excerpt
        pixels = example.excerpt.pixels(encoders.encoders[0].sizing, example.box)
        (made,) = encoders.encode([[pixels]])
        if not np.isfinite(made[info.kind]).all():
            raise EncoderError(f"{info.name} gave a vector that is not finite for {example.path}.")
        return Description.of(made, info)

    return list(map_in_order(describe, examples, engine.threads))
