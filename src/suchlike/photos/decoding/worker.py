"""The decoder process. Pillow's global settings are changed here, and nowhere else."""

import os
import queue
import sys
import threading
import time
import warnings
from typing import IO, TYPE_CHECKING, Any

from suchlike.blas import keep_freed_memory
from suchlike.errors import describe_failure
from suchlike.photos.comparing.origin import origin_of, without_profile
from suchlike.photos.decoding import wire
from suchlike.photos.decoding.faults import describe_fault, is_damage
from suchlike.photos.formats import CUT_OFF, VIDEO_MISSING, Unreadable
from suchlike.photos.geometry import Box

if TYPE_CHECKING:
    from suchlike.photos.decoding.content import Content
    from suchlike.photos.readers.reader import Reader
    from suchlike.photos.videos.reader import ClipReader

_SECONDS_A_SIGN_OF_LIFE = 0.2


class _Worker:
    def __init__(self, replies: IO[bytes]) -> None:
        self._replies = replies
        self._content: Content | None = None
        self._reader: Reader | None = None
        self._clip: ClipReader | None = None
        self._reported = 0.0

    def answer(self, request: wire.Message) -> None:
        if request.fields["do"] == "close":
            self._close()
            return
        try:
            fields, payload = self._carry_out(*request)
        except Exception as error:
            fields, payload = {"fault": describe_fault(error)}, b""
            if is_damage(error):
                problem = self._explain(error)
                fields = {"error": problem.reason, "passing": problem.passing}
        wire.send(self._replies, fields, payload)

    def _carry_out(self, fields: dict[str, Any], name: bytearray) -> tuple[dict[str, Any], bytes]:
        from suchlike.photos.decoding.content import read_content
        from suchlike.photos.decoding.layer import jpeg_bytes

        if fields["do"] == "open":
            self._close()
            start = time.monotonic()
            known = bytes.fromhex(fields["digest"])
            content = self._content = read_content(bytes(name), self._report_progress, known)
            return {
                "digest": content.digest.hex(),
                "size": content.size,
                "mtime_ns": content.mtime_ns,
                "clip": content.format == "video",
                "seconds": time.monotonic() - start,
            }, b""
        assert self._content
        if self._content.format == "video":
            clip = self._reader = self._clip = self._clip or self._open_clip(fields["threads"])
            if fields["do"] == "next":
                return {"time": clip.show_next(fields["after"])}, b""
            if fields["do"] not in ("header", "metadata"):
                clip.show(fields["time"])
        reader = self._reader = self._reader or self._content.reader()
        if fields["do"] == "alpha":
            from suchlike.photos.comparing.alpha import alpha_of

            return {}, alpha_of(self._content, tuple(fields["size"]))
        if fields["do"] == "header":
            header = {"width": reader.width, "height": reader.height}
            return header | {"duration": self._clip and self._clip.duration}, b""
        if fields["do"] == "metadata":
            from suchlike.photos.metadata.reading import metadata_in

            return {}, metadata_in(self._content, reader).packed()
        if fields["do"] == "origin":
            return origin_of(reader, self._content.format)._asdict(), b""
        if fields["do"] == "ending":
            from suchlike.photos.readers.jpeg import ends_early

            return {"early": self._content.format == "JPEG" and ends_early(self._content.file)}, b""
        if fields["do"] == "unprofiled":
            reader = without_profile(self._content.reader())
        reader.unturned.exact = fields.get("exact", False)
        picture = reader.render(Box(*fields["box"]), tuple(fields["size"]))
        if fields["do"] == "jpeg":
            return {}, jpeg_bytes(picture, fields["quality"])
        return {}, picture.tobytes()

    def _open_clip(self, threads: int) -> "ClipReader":
        try:
            import av  # noqa: F401
        except ModuleNotFoundError:
            raise Unreadable(VIDEO_MISSING) from None
        from suchlike.photos.videos.reader import ClipReader

        assert self._content
        return ClipReader(self._content.file, threads, self._report_progress)

    def _explain(self, error: Exception) -> Unreadable:
        if isinstance(error, Unreadable):
            return error
        if isinstance(error, MemoryError):
            return Unreadable("not enough memory to decode it", passing=True)
        detail = " ".join(describe_failure(error).split())[:200]
        if isinstance(error, OSError) and error.errno:
            return Unreadable(detail, passing=True)
        if "truncated" in detail:
            return Unreadable(CUT_OFF)
        kind = self._content.format if self._content else "image"
        # Other errors are a parser's accidents, whose words mean nothing to a user.
        cause = f" ({detail})" if isinstance(error, OSError) else ""
        return Unreadable(f"damaged or unsupported {kind} file{cause}")

    def _report_progress(self) -> None:
        if time.monotonic() - self._reported > _SECONDS_A_SIGN_OF_LIFE:
            self._reported = time.monotonic()
            wire.send(self._replies, {"progress": True})

    def _close(self) -> None:
        if self._clip:
            self._clip.close()
        if self._content:
            self._content.file.close()
        self._content = self._reader = self._clip = None


def main(reply_descriptor: int) -> None:
    # On Windows, importing NumPy hangs while another thread waits on descriptor 0.
    request_descriptor = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    if sys.platform == "win32":
        import msvcrt

        for descriptor in (request_descriptor, reply_descriptor):
            msvcrt.setmode(descriptor, os.O_BINARY)
    else:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A crash leaves no file behind.
    warnings.simplefilter("ignore")
    keep_freed_memory()
    with open(reply_descriptor, "wb", buffering=0) as replies:
        try:
            import xxhash  # noqa: F401
            from PIL import Image
        except ImportError as error:
            wire.send(replies, {"error": str(error)})
            return
        Image.MAX_IMAGE_PIXELS = None  # The readers have a limit of their own.
        wire.send(replies, {})

        requests: queue.SimpleQueue[wire.Message] = queue.SimpleQueue()
        threading.Thread(target=_listen, args=(request_descriptor, requests), daemon=True).start()
        worker = _Worker(replies)
        while True:
            worker.answer(requests.get())


def _listen(descriptor: int, requests: "queue.SimpleQueue[wire.Message]") -> None:
    """Pass requests on, and end the process when its parent goes, even in mid-decode."""
    try:
        with open(descriptor, "rb", buffering=0) as pipe:
            while True:
                requests.put(wire.receive(pipe))
    finally:
        os._exit(0)
