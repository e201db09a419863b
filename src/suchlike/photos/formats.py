"""Which files count as photos, and the limits on them. Imports no decoder."""

import os
import sys
from importlib.util import find_spec

# Raised whenever a change here makes some file readable that was not.
READER_VERSION = 1

MAX_PIXELS = 300_000_000
MAX_FILE_BYTES = 2 << 30
MAX_CLIP_HOURS = 12
MAX_FRAME_PIXELS = 70_000_000  # Twice a frame of 8K.

RAW_MISSING = "camera RAW needs the rawpy package: pip install rawpy"
VIDEO_MISSING = "clips need the `video` extra: pip install av"


def _extensions(names: bytes) -> frozenset[bytes]:
    return frozenset(names.split())


RAW_EXTENSIONS = _extensions(
    b"3fr arw cr2 cr3 crw dcr dng erf fff iiq kdc mef mos mrw nef nrw orf pef raf raw rw2 rwl"
    b" sr2 srf srw"
)
PHOTO_EXTENSIONS = RAW_EXTENSIONS | _extensions(
    b"avif bmp gif heic heif hif jfif jpe jpeg jpg mpo png tif tiff webp"
)
VIDEO_EXTENSIONS = _extensions(
    b"3g2 3gp asf avi dv flv insv lrv m2t m2ts m4v mkv mov mp mp4 mpeg mpg mts ogv vob webm wmv"
)

_SIGNATURES = {
    "JPEG": (b"\xff\xd8\xff",),
    "PNG": (b"\x89PNG\r\n\x1a\n",),
    "GIF": (b"GIF87a", b"GIF89a"),
    "BMP": (b"BM",),
    "TIFF": (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
}
_HEIF_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"}
_RAW_SIGNATURES = (b"FUJIFILMCCD-RAW", b"IIRO", b"IIRS", b"MMOR", b"IIU\0", b"\0MRM")


class Unreadable(Exception):
    """Why a photo cannot be read. It becomes a `PhotoError` where the path is known."""

    def __init__(self, reason: str, passing: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason
        self.passing = passing


def is_raw(name: bytes | str) -> bool:
    """Whether a file is named like camera RAW."""
    _, dot, extension = os.fsencode(name).rpartition(b".")
    return bool(dot) and extension.lower() in RAW_EXTENSIONS


def is_video(name: bytes | str | os.PathLike[str]) -> bool:
    """Whether a file is named like a clip."""
    return os.path.splitext(os.fsencode(name))[1][1:].lower() in VIDEO_EXTENSIONS


def raw_available() -> bool:
    return find_spec("rawpy") is not None


def sniff(head: bytes) -> str | None:
    """The format that a file's first 64 bytes announce, whatever its name says."""
    if head.startswith(_RAW_SIGNATURES) or head[:4] + head[8:11] == b"II*\0CR\2":
        return "RAW"
    for name, signatures in _SIGNATURES.items():
        if head.startswith(signatures):
            return name
    if head[:4] == b"RIFF" and head[8:12] == b"WEBP":
        return "WebP"
    if head[4:8] == b"ftyp":
        end = min(len(head), int.from_bytes(head[:4]))
        brands = {head[start : start + 4] for start in range(8, end, 4)}
        if b"crx " in brands:
            return "RAW"
        if brands & {b"avif", b"avis"}:
            return "AVIF"
        if brands & _HEIF_BRANDS:
            return "HEIC"
    return None


def check_pixel_count(width: int, height: int) -> None:
    if width < 1 or height < 1:
        raise Unreadable("the picture has no pixels")
    if width * height > MAX_PIXELS:
        raise Unreadable(
            f"{width} x {height} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels"
        )


def reader_version() -> str:
    """Changes when a file that was skipped may have become readable."""
    # importlib.metadata would do, but importing it takes longer than refreshing a small library.
    installed: dict[str, str] = {}
    for folder in sys.path:
        try:
            names = os.listdir(folder or ".")
        except OSError:
            continue
        for name in names:
            if name.endswith(".dist-info"):
                package, _, version = name.removesuffix(".dist-info").lower().partition("-")
                installed.setdefault(package, version)
    versions = [installed.get(package, "?") for package in ("pillow", "pillow_heif", "av")]
    versions.append(installed.get("rawpy", "?") if raw_available() else "none")
    return "/".join([str(READER_VERSION), *versions])
