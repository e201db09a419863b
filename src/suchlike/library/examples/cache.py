"""Vectors of boxes and of outside examples, so that a repeated search loads no model."""

import os
from contextlib import suppress
from pathlib import Path

import xxhash

from suchlike import archive
from suchlike.atomic import replacing
from suchlike.errors import SuchlikeError
from suchlike.library.records import Example
from suchlike.photos.geometry import Box
from suchlike.store.tables.concepts import EncodedExample

_LIMIT = 2000


class ExampleCache:
    def __init__(self, folder: Path, recipe: str) -> None:
        self._folder = folder
        self._recipe = recipe
        self._new: dict[Path, EncodedExample] = {}

    def _file(self, example: Example, size: int, mtime_ns: int) -> Path:
        key = f"1 {self._recipe} {size} {mtime_ns} {example.box} {example.path}"
        return self._folder / xxhash.xxh3_128_hexdigest(os.fsencode(key))

    def get(self, example: Example) -> EncodedExample | None:
        try:
            now = example.path.stat()
            data = self._file(example, now.st_size, now.st_mtime_ns).read_bytes()
            header, arrays = archive.unpack(data)
        except (OSError, ValueError):
            return None
        box, digest = header["box"] and Box(*header["box"]), bytes.fromhex(header["digest"])
        return EncodedExample(
            example.path, box, digest, header["width"], header["height"], arrays["vector"]
        )

    def put(self, example: Example, size: int, mtime_ns: int, sample: EncodedExample) -> None:
        """Nothing is written before `save`, so a search that fails changes nothing."""
        self._new[self._file(example, size, mtime_ns)] = sample

    def save(self) -> None:
        if not self._new:
            return
        with suppress(OSError, SuchlikeError):
            self._folder.mkdir(parents=True, exist_ok=True)
            for path, sample in list(self._new.items())[:_LIMIT]:
                header = {
                    "digest": sample.digest.hex(),
                    "box": sample.box,
                    "width": sample.width,
                    "height": sample.height,
                }
                with replacing(path, durable=False) as file:
                    file.write(archive.pack(header, {"vector": sample.vector}))
            kept = list(self._folder.iterdir())
            if len(kept) > _LIMIT:
                for path in sorted(kept, key=os.path.getmtime)[: -_LIMIT * 3 // 4]:
                    path.unlink()
