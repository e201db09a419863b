"""The one reader of what a file says about itself."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from suchlike.photos.decoding.content import Content, read_content
from suchlike.photos.metadata.blocks import Blocks
from suchlike.photos.metadata.containers import boxed
from suchlike.photos.metadata.containers.choice import read_blocks
from suchlike.photos.metadata.meaning import describe
from suchlike.photos.metadata.record import Metadata
from suchlike.photos.readers.reader import Reader

_MORE_THAN_A_PICTURE = {"RAW": "sensor data", "PSD": "layers", "video": "video"}
# What FFmpeg reports of the container, and of its own work.
_CLIP_ENCODING = ("major_brand", "minor_version", "compatible_brands", "encoder", "handler_name")


def read_metadata(path: Path) -> Metadata:
    """What a photo's file says, without its sidecars. Raises OSError or Unreadable.

    It is read in this process. `OpenPhoto.metadata` is safe against bad files, and takes clips.
    """
    content = read_content(bytes(path), lambda: None)
    with content.file:
        return metadata_in(content, content.reader())


def metadata_in(content: Content, reader: Reader) -> Metadata:
    """The file is left where it was, since a decoder may be in the middle of it."""
    file, position = content.file, content.file.tell()
    if content.format == "video":
        boxed.read_clip(file, blocks := Blocks())
        blocks.texts = _clip_texts(reader.tags)
    else:
        blocks = read_blocks(file, content.format)
    file.seek(position)
    if kind := _MORE_THAN_A_PICTURE.get(content.format, "frames" * (blocks.frames > 1)):
        blocks.extras[kind] = content.digest[1:9].hex()
    said = describe(blocks)
    unturned = reader.unturned
    return replace(said, taken=unturned.taken or said.taken, orientation=unturned.orientation)


def _clip_texts(tags: Mapping[str, str]) -> dict[str, str]:
    named = {name.lower(): value for name, value in tags.items()}
    return {name: value for name, value in named.items() if name not in _CLIP_ENCODING}
