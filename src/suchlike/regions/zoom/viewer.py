"""Gives the tokens of any view of a photo: from the cache, or else from the file and the model."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from suchlike.encoders.protocol import Encoder, PatchEncoder
from suchlike.errors import InputError, PhotoError, describe_failure
from suchlike.photos.decoding.pool import DecoderPool, OpenPhoto
from suchlike.photos.fragment import fragment_text
from suchlike.photos.source import PixelSource
from suchlike.regions.views import Tokens, View, encode_views
from suchlike.regions.zoom.scales import Stage
from suchlike.store.caches.blobs import BlobCache
from suchlike.store.caches.patch_codes import compress, expand
from suchlike.threads import map_in_order

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_Seen = TypeVar("_Seen")


class Target(NamedTuple):
    """A photo as the library knows it."""

    path: Path
    digest: bytes
    width: int
    height: int
    stamp: tuple[int, int] | None = None  # The file's size and mtime_ns when it had that digest.
    time: float | None = None  # Of a clip's frame.


class _Stopped(Exception):
    """Ends a thread's work once nobody waits for it."""


class Unseen(PhotoError):
    """A view is not cached, and the viewer may not encode photos."""


class CachedViews(ABC, Generic[_Seen]):
    """Opens a photo, and loads the model, only when the cache lacks a view.

    A view always passes through the cache's compression, so a score is the same cached or cold.
    """

    def __init__(self, cache: BlobCache, decoders: DecoderPool, threads: int) -> None:
        self.may_encode = True
        self._cache = cache
        self._decoders = decoders
        self._threads = threads
        self._stop = threading.Event()

    @abstractmethod
    def _encode(self, pixels: PixelSource, view: View) -> bytes | None:
        """None if the model gives NaN or infinity."""

    @abstractmethod
    def _expand(self, data: bytes) -> _Seen: ...

    def each(
        self, job: Callable[[_Item], _Result], items: Iterable[_Item], waiting: Callable[[], None]
    ) -> Generator[_Result | PhotoError, None, None]:
        """Run `job` on all cores, and yield in order. Close it to stop the threads.

        `waiting` is called twice a second while no result comes, and may raise to stop.
        """
        self._stop.clear()

        def attempt(item: _Item) -> _Result | PhotoError:
            try:
                return job(item)
            except PhotoError as error:
                return error

        yield from map_in_order(attempt, items, self._threads, stop=self._stop.set, waiting=waiting)

    def stop_with(self, other: "CachedViews[Any]") -> None:
        """For a viewer that is used in the jobs of another's `each`."""
        self._stop = other._stop

    def staged(self, stage: Stage, view: View) -> _Seen:
        """A view of an example."""
        data = self._packed(stage.digest, view, lambda: stage, "an example", vital=True)
        return self._expand(data)

    @contextmanager
    def visit(
        self, target: Target, held: dict[View, bytes] | None = None
    ) -> Iterator[Callable[[View], _Seen]]:
        """Yield a function from views of `target` to tokens. It and this raise `PhotoError`.

        `held` keeps the packed views between visits, whatever the cache does.
        """
        held = {} if held is None else held
        with ExitStack() as stack:
            opened: list[OpenPhoto] = []

            def photo() -> OpenPhoto:
                if not self.may_encode:
                    raise Unseen(target.path, "the search was stopped", passing=True)
                if not opened:
                    # A box of an orthophoto must not cost reading all of it for its hash.
                    same = target.stamp is not None and stamp == b"%d %d" % target.stamp
                    digest = target.digest if same else b""
                    opening = self._decoders.open(target.path, target.time, digest=digest)
                    opened.append(stack.enter_context(opening))
                    if opened[0].digest != target.digest:
                        reason = "it has changed since it was indexed"
                        raise PhotoError(target.path, reason, passing=True)
                return opened[0]

            def see(view: View) -> _Seen:
                if view not in held:
                    vital = view.level == 0
                    held[view] = self._packed(
                        target.digest, view, photo, target.path, vital, target.time
                    )
                return self._expand(held[view])

            # Cached views must not speak for a file that is gone, or that is another photo now.
            stamp, known = _stamp(target.path), self._cache.get(target.digest, "stamp")
            if stamp != known and not held:
                photo()
            try:
                yield see
            finally:
                if stamp != known and opened and opened[0].digest == target.digest:
                    self._cache.put(target.digest, stamp, "stamp", vital=True)

    def _packed(
        self,
        digest: bytes,
        view: View,
        source: Callable[[], PixelSource],
        label: str | Path,
        vital: bool,
        time: float | None = None,
    ) -> bytes:
        if self._stop.is_set():
            raise _Stopped
        name = f"{view.side}:{','.join(map(str, view.box))}" + fragment_text(None, time)
        if (data := self._cache.get(digest, name)) is None:
            if (data := self._encode(source(), view)) is None:
                raise PhotoError(label, "the encoder gave NaN or infinity for it")
            self._cache.put(digest, data, name, vital=vital)
        return data


class Viewer(CachedViews[Tokens]):
    def __init__(
        self, cache: BlobCache, encoder: Callable[[], Encoder], decoders: DecoderPool, threads: int
    ) -> None:
        super().__init__(cache, decoders, threads)
        self._load = encoder
        self._encoder: PatchEncoder | None = None
        self._loading = threading.Lock()

    def _encode(self, pixels: PixelSource, view: View) -> bytes | None:
        tokens = encode_views(self._model(), pixels, [view])[0]
        return compress(tokens) if np.isfinite(tokens).all() else None

    def _expand(self, data: bytes) -> Tokens:
        return expand(data)

    def _model(self) -> PatchEncoder:
        with self._loading:
            if self._encoder is None:
                encoder = self._load()
                if not isinstance(encoder, PatchEncoder):
                    raise InputError(
                        f"The encoder {encoder.kind} has no patch tokens to zoom with."
                    )
                self._encoder = encoder
            return self._encoder


def _stamp(path: Path) -> bytes:
    try:
        status = os.stat(path)
    except OSError as error:
        raise PhotoError(path, describe_failure(error), passing=True) from None
    return b"%d %d" % (status.st_size, status.st_mtime_ns)
