"""Photos dropped or pasted on the page. They are kept so that reload and back still work."""

import os
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from starlette.concurrency import run_in_threadpool

from suchlike.errors import InputError, PhotoError, SuchlikeError
from suchlike.photos.pool import DecoderPool
from suchlike.web.disk_cache import DiskCache

# The content's digest, its size, and the extension, by which RAW files are known.
_ID = re.compile(r"([0-9a-f]{16,80})-(\d{1,7})x(\d{1,7})(\.[a-z0-9]{1,5})?")


@dataclass(frozen=True)
class Upload:
    id: str
    path: Path
    digest: str
    width: int
    height: int


class Uploads:
    def __init__(self, cache: DiskCache, decoders: DecoderPool) -> None:
        self._cache = cache
        self._decoders = decoders

    def get(self, upload_id: str) -> Upload | None:
        parts = _ID.fullmatch(upload_id)
        if not parts or not (path := self._cache.path(upload_id)).is_file():
            return None
        return Upload(upload_id, path, parts[1], int(parts[2]), int(parts[3]))

    async def receive(self, name: str, chunks: AsyncIterator[bytes]) -> Upload:
        extension = found[0] if (found := re.search(r"\.[a-z0-9]{1,5}\Z", name.lower())) else ""
        draft = self._cache.folder / f"arriving-{os.urandom(8).hex()}{extension}"
        try:
            draft.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                async for chunk in chunks:
                    file.write(chunk)
            return await run_in_threadpool(self._keep, draft)
        except PhotoError as error:
            raise InputError(f"{name}: {error.reason}") from error
        except OSError as error:
            raise SuchlikeError(f"Cannot keep {name}: {error.strerror or error}.") from error
        finally:
            with suppress(OSError):
                draft.unlink()

    def _keep(self, draft: Path) -> Upload:
        with self._decoders.open(draft) as photo:
            photo.jpeg(64)  # A sound header does not prove that the rest can be read.
            digest, width, height, size = photo.digest.hex(), photo.width, photo.height, photo.size
        upload_id = f"{digest}-{width}x{height}{draft.suffix}"
        path = self._cache.path(upload_id)
        path.parent.mkdir(exist_ok=True)
        draft.replace(path)
        self._cache.added(size)
        return Upload(upload_id, path, digest, width, height)
