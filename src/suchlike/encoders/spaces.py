"""A space is one kind of vector. A library has several, for the same pictures."""

from dataclasses import dataclass

from suchlike.encoders.info import EncoderInfo
from suchlike.photos.geometry import Sizing


@dataclass(frozen=True)
class Space:
    """An encoder's vectors of whole pictures, or the `parts` that sum up its patch tokens."""

    encoder: EncoderInfo
    parts: bool = False

    @property
    def kind(self) -> str:
        return parts_kind(self.encoder.kind) if self.parts else self.encoder.kind


# Every library keeps these beside its encoder's vectors. They cost no model.
SKETCHES = Space(EncoderInfo("sketch", "sketch-16px-v1", 256, Sizing(16, 16), None))


def parts_kind(kind: str) -> str:
    return f"{kind} parts8-v1"


def spaces_of(encoder: EncoderInfo) -> list[Space]:
    """Those of a library with this encoder: whole pictures first."""
    return [Space(encoder), *[Space(encoder, parts=True)] * encoder.parts]
