"""Albums and class folders: copies of photos, or links to them. Nothing is ever overwritten."""

import filecmp
import hashlib
import itertools
import os
import shutil
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from suchlike.errors import PhotoError, SuchlikeError
from suchlike.library.records import Skipped
from suchlike.photos.decoding.pool import DecoderPool
from suchlike.photos.formats import sniff
from suchlike.progress import OnProgress, Progress, silent
from suchlike.text import legal_file_name, printable

# What torchvision's ImageFolder picks up.
_DATASET_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"}
_JPEG_END = b"\xff\xd9"
_CONVERTED_SIDE = 4096


@dataclass
class AlbumReport:
    added: int = 0
    present: int = 0  # They were there already.
    converted: int = 0  # Those of `added` that had to become JPEGs.
    skipped: list[Skipped] = field(default_factory=list)


def fill_album(
    folder: Path, photos: Sequence[Path], *, link: bool, progress: OnProgress = silent
) -> AlbumReport:
    """Put copies of `photos` into `folder`, or symbolic links to them."""
    album = _Album(link, None)
    return album.fill([(photo, folder) for photo in photos], progress)


def fill_class_folders(
    folder: Path,
    photos: Sequence[tuple[Path, str]],
    concepts: Collection[str] = (),
    *,
    link: bool,
    progress: OnProgress = silent,
) -> AlbumReport:
    """Put each photo into the subfolder of its concept, as torchvision's ImageFolder wants it.

    That loader passes over formats such as HEIC and RAW, so those go in as JPEGs. Give all the
    `concepts` that there are, so that a folder's name does not depend on the batch.
    """
    names = folder_names({*concepts, *(concept for _, concept in photos)})
    with DecoderPool(1) as decoders:
        album = _Album(link, decoders)
        return album.fill([(photo, folder / names[concept]) for photo, concept in photos], progress)


def folder_names(concepts: Collection[str]) -> dict[str, str]:
    """For each concept, a name that is one level, legal everywhere, and distinct in any case."""
    folded = {concept: unicodedata.normalize("NFC", concept.casefold()) for concept in concepts}
    alike = Counter(folded.values())
    names = {}
    for concept in concepts:
        name = legal_file_name(_shortened(printable(concept), 120).strip(". "))
        clashes = alike[folded[concept]] > 1 and concept != folded[concept]
        plain = name == concept and name and not clashes
        names[concept] = name if plain else f"{name or 'concept'}-{_mark(concept)}"
    return names


class _Album:
    def __init__(self, link: bool, decoders: DecoderPool | None) -> None:
        self._link = link
        self._decoders = decoders  # Only for class folders.
        self._claimed: set[Path] = set()  # The names that stand for a photo of this run.
        self._report = AlbumReport()

    def fill(self, places: Sequence[tuple[Path, Path]], progress: OnProgress) -> AlbumReport:
        for done, (photo, folder) in enumerate(dict.fromkeys(places)):
            progress(Progress("Linking" if self._link else "Copying", done, len(places)))
            if self._decoders and folder.is_symlink():
                raise SuchlikeError(f"Cannot write into {folder}: it is a link to another place.")
            try:
                self._add(photo, folder)
            except PhotoError as error:
                self._report.skipped.append(Skipped(photo, error.reason))
            except OSError as error:
                with suppress(OSError):  # An empty class folder would stop ImageFolder.
                    if self._decoders:
                        folder.rmdir()
                reason = error.strerror or error
                raise SuchlikeError(f"Cannot put {photo.name} into {folder}: {reason}.") from error
        return self._report

    def _add(self, photo: Path, folder: Path) -> None:
        if os.path.realpath(photo.parent) == os.path.realpath(folder):
            return  # The album lies inside the folder that was searched.
        jpeg = self._converted(photo)

        def is_there(path: Path) -> bool:
            if not os.path.isfile(path) or (path.is_symlink() and not self._link):
                return False
            if jpeg is not None:
                return path.stat().st_size == len(jpeg) and path.read_bytes() == jpeg
            return path.samefile(photo) or filecmp.cmp(path, photo)

        target = self._place(photo, folder, ".jpg" if jpeg else photo.suffix, is_there)
        if target is None:
            self._report.present += 1
            return
        folder.mkdir(parents=True, exist_ok=True)
        if self._link and jpeg is None:
            target.symlink_to(photo)
        else:
            _create(target, photo, jpeg)
        self._report.added += 1
        self._report.converted += jpeg is not None

    def _converted(self, photo: Path) -> bytes | None:
        """The photo as a JPEG, if it cannot go in as it is."""
        if not os.path.isfile(photo):
            raise PhotoError(photo, "it is not there any more")
        try:
            with photo.open("rb") as file:
                if self._decoders is None or _loads_as_it_is(file, photo.suffix):
                    return None
        except OSError as error:
            raise PhotoError(photo, f"it cannot be read ({error.strerror})") from error
        with self._decoders.open(photo) as opened:
            return opened.jpeg(_CONVERTED_SIDE, quality=95)

    def _place(
        self, photo: Path, folder: Path, suffix: str, is_there: Callable[[Path], bool]
    ) -> Path | None:
        """A free name for the photo, or None if an earlier run has put it there."""
        names = _names(photo, folder, suffix)
        taken = [next(names)]
        while os.path.lexists(spare := next(names)):
            taken.append(spare)
        for path in reversed(taken):
            if path not in self._claimed and is_there(path):
                self._claimed.add(path)
                return None
        target = spare if os.path.lexists(taken[0]) else taken[0]
        self._claimed.add(target)
        return target


def _loads_as_it_is(file: BinaryIO, suffix: str) -> bool:
    """Whether ImageFolder picks the file up, and Pillow reads it without help."""
    kind = sniff(file.read(64))
    if suffix.lower() not in _DATASET_SUFFIXES or kind in (None, "HEIC", "AVIF", "RAW"):
        return False
    file.seek(-2, os.SEEK_END)
    if kind != "JPEG" or file.read() == _JPEG_END:
        return True
    # It has a trailer, as a motion photo does, or its tail is cut off, which Pillow refuses.
    file.seek(2)
    while len(header := file.read(4)) == 4 and header[1] != 0xDA:
        file.seek(max(0, int.from_bytes(header[2:]) - 2), os.SEEK_CUR)
    return _JPEG_END in file.read()


def _names(photo: Path, folder: Path, suffix: str) -> Iterator[Path]:
    """Its own name; then, since cameras reuse names, some with a mark of its content."""
    yield folder / (photo.name if suffix == photo.suffix else _shortened(photo.stem, 200) + suffix)
    stem = f"{_shortened(photo.stem, 200)}-{_content_mark(photo)}"
    yield folder / f"{stem}{suffix}"
    for number in itertools.count(2):
        yield folder / f"{stem}-{number}{suffix}"


def _create(target: Path, photo: Path, content: bytes | None) -> None:
    """Make `target` whole or not at all. FileExistsError if it has appeared meanwhile."""
    draft = target.with_name(f".suchlike-{os.urandom(8).hex()}.tmp")
    try:
        if content is None:
            shutil.copyfile(photo, draft)
        else:
            draft.write_bytes(content)
        with suppress(OSError):
            status = photo.stat()
            os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))
        target.touch(exist_ok=False)  # Takes the name, on drives without hard links too.
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _shortened(name: str, limit: int) -> str:
    name = name[:limit]
    while len(name.encode("utf-8", "surrogatepass")) > limit:
        name = name[:-1]
    return name


def _content_mark(photo: Path) -> str:
    with photo.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        return hashlib.sha256(b"%d " % size + file.read(1 << 16)).hexdigest()[:8]


def _mark(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:8]
