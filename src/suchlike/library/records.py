"""What the library's calls return. Every path is absolute, with symlinks left as they are."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Literal, TypeVar, cast

from suchlike.advice import Advice
from suchlike.library.presenting import Presentable
from suchlike.photos.dates.order import DateSource
from suchlike.photos.dates.times import from_seconds
from suchlike.photos.fragment import fragment_text
from suchlike.photos.geometry import Box
from suchlike.store.tables.files import PhotoRow

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from suchlike.photos.excerpt import Excerpt

Zoom = int | Literal["all"]
Expand = Literal["auto", "none", "average", "svm", "lda", "graph"]
Normalisation = Literal["l2", "l1", "none"]
Change = Literal["added", "changed", "moved", "removed"]

_Row = TypeVar("_Row")


@dataclass(frozen=True)
class Example:
    """A photo or a clip's frame at `time` seconds, or the part of either inside `box`."""

    path: Path
    box: Box | None = None
    time: float | None = None
    _excerpt: "Excerpt | None" = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        return str(self.path) + fragment_text(self.box, self.time)


@dataclass(frozen=True)
class Skipped:
    path: Path
    reason: str


@dataclass(frozen=True)
class PhotoChange:
    """What indexing found had happened to the photo with this id. A moved one `was` elsewhere."""

    change: Change
    path: Path
    id: int
    was: Path | None = None


OnChange = Callable[[PhotoChange], object]


@dataclass(frozen=True)
class IndexReport:
    """Counts of photos by what happened to them, and what was left out."""

    added: int = 0
    changed: int = 0
    moved: int = 0
    removed: int = 0
    unchanged: int = 0
    skipped: tuple[Skipped, ...] = ()
    encoded: int = 0
    videos: int = 0  # Clips passed over, in folders that do not ask for them.
    raw_left: int = 0  # RAW files that wait for the `raw` extra; not in `skipped`.
    away: tuple[Path, ...] = ()  # Folders that are missing or empty now, and kept as they were.
    completed: int = 0  # Photos indexed earlier that gained what they lacked, such as their parts.
    videos_left: int = 0  # Clips that wait for the `video` extra; not in `skipped`.
    sidecars: "tuple[SidecarChange, ...]" = ()  # What `watch(xmp=True)` changed.
    other_formats: dict[str, int] = field(default_factory=dict, hash=False)  # As in `Status`.
    text_read: int = 0  # Photos whose text was read.


@dataclass(frozen=True)
class Folder:
    path: Path
    exclude: tuple[str, ...]
    photos: int
    away: bool  # It is missing or empty, and its photos are kept as they were.
    videos: bool = False  # Its clips are indexed too, and count among its photos.
    empty: bool = False  # It is `away` although it is there, so its photos were probably deleted.
    away_inside: tuple[Path, ...] = ()  # Drives that were mounted or linked in it, and are away.
    unfinished: bool = False  # Its indexing was stopped, or is still going on.


@dataclass(frozen=True)
class Photo:
    """One indexed file. `digest` names its content, and so is the same for its copies."""

    id: int
    path: Path
    width: int
    height: int
    taken: datetime  # As a clock showed it, with no time zone.
    digest: str
    duration: float | None = None  # Of a clip, in seconds.
    taken_from: DateSource = "file"  # Or "sidecar", "embedded", "takeout" or "name".

    @property
    def version(self) -> int:
        """A short number that changes with the content, to tell a cached picture's age by."""
        return version_of(bytes.fromhex(self.digest))


def version_of(digest: bytes) -> int:
    return int.from_bytes(digest[-3:])


@dataclass(frozen=True)
class Instance:
    """One of the things in a photo. `score` is the chance that the box is right."""

    box: Box
    score: float
    concept: str  # Its name, or else its words, or "thing".


@dataclass(frozen=True)
class Match:
    """A photo in a ranking. `match` says whether it is above the cut-off."""

    photo: Photo
    score: float
    match: bool
    example: bool = False
    box: Box | None = None
    time: float | None = None  # Of a clip's best moment, in seconds.
    probability: float = math.nan  # That the photo has the thing.
    says: str | None = None  # The line of text that the filter `says` matched.
    boxes: tuple[Instance, ...] | None = None  # Best first, if they were asked for.
    read: bool | None = None  # In a search by words: whether it was read, or only guessed at.

    @property
    def count(self) -> int | None:
        return None if self.boxes is None else len(self.boxes)

    @property
    def path(self) -> Path:
        return self.photo.path


@dataclass(frozen=True)
class ConceptExample:
    id: int
    path: Path  # Where it came from. The file need not exist any more.
    box: Box | None
    negative: bool
    suspect: bool  # It does not look like the other examples.
    _excerpt: "Excerpt | None" = field(repr=False, compare=False)
    time: float | None = None  # Of a clip's frame, in seconds.

    @property
    def picture(self) -> bytes | None:
        """A small JPEG of the photo, or of its box. None if it was imported without one."""
        return self._excerpt.picture() if self._excerpt else None


@dataclass(frozen=True)
class Concept:
    name: str
    examples: tuple[ConceptExample, ...]
    strictness: float
    zoom: Zoom | None
    text: str | None = None  # Its words.
    outgrown: bool = False  # Never, since what is fitted follows the library.


@dataclass(frozen=True)
class Classification:
    """`score` is that of `concept`, or of the closest concept (`runner_up`) when there is none."""

    path: Path
    concept: str | None
    score: float
    runner_up: str | None
    box: Box | None = None
    problem: str | None = None  # With `aligned`: why it could not be judged. Its score is NaN.
    _thumbnail: bytes | None = field(default=None, repr=False, compare=False)  # If it has no file.
    time: float | None = None  # Of a clip's best moment, in seconds.
    probability: float = math.nan  # That the photo has the thing.


@dataclass(frozen=True)
class Tag:
    concept: str
    score: float
    box: Box | None = None
    time: float | None = None  # Of a clip's best moment, in seconds.
    probability: float = math.nan  # That the photo has the thing.
    boxes: tuple[Instance, ...] | None = None  # Best first, if they were asked for.

    @property
    def count(self) -> int | None:
        return None if self.boxes is None else len(self.boxes)


@dataclass(frozen=True)
class Tagged:
    path: Path
    matches: tuple[Tag, ...]
    # Concepts that it only just misses, or whose words it has not been read for. Their tags stay.
    _unjudged: tuple[str, ...] = field(default=(), repr=False, compare=False)


class _LazyPath:
    """Lets a record take its path as text, and makes that a `Path` when it is first read.

    Most are never read, and making a million paths takes as long as judging the photos.
    """

    def __get__(self, row: object, owner: type | None = None) -> object:
        if row is None:
            return self
        if isinstance(path := row.__dict__["path"], str):
            path = row.__dict__["path"] = Path(path)
        return path

    def __set__(self, row: object, path: Path | str) -> None:
        row.__dict__["path"] = path


Tagged.path = Photo.path = _LazyPath()  # type: ignore[assignment]


def path_text(record: Tagged | Photo) -> str:
    """Its path, without making a `Path`."""
    return str(vars(record)["path"])


def tagged(path: str, matches: tuple[Tag, ...], unjudged: tuple[str, ...]) -> Tagged:
    """In a third of the time that a frozen dataclass takes."""
    fields = vars(row := object.__new__(Tagged))
    fields["path"], fields["matches"], fields["_unjudged"] = path, matches, unjudged
    return row


@dataclass(frozen=True)
class SidecarChange:
    """What happens to the sidecar of the photo at `path`. With a `problem`, it is left as it is.

    With no tag `added` or `removed`, it is brought in line with the photo's own metadata.
    """

    path: Path
    sidecar: Path
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    problem: str | None = None
    unwritable: bool = False  # The problem is that writing failed, or would.
    deleted: bool = False  # The sidecar held nothing but our tags, so it goes with them.
    # Other photos of this sidecar, such as a RAW file's JPEG, and other sidecars of these photos.
    _sharers: tuple[Path, ...] = field(default=(), repr=False)
    _others: tuple[Path, ...] = field(default=(), repr=False)
    # The size and time that each of these photos had when it was judged.
    _stamps: tuple[tuple[int, int] | None, ...] = field(default=(), repr=False)
    _again: bool = field(default=False, repr=False)  # Add even a tag that the user took out.
    # The concepts, or with None all, whose tags the sidecar is to keep no record of.
    _forgotten: tuple[str, ...] | None = field(default=(), repr=False)
    # The identity of the library that makes the change. Without one, any library's tag may go.
    _author: str | None = field(default=None, repr=False)
    # Tags that stay, and that this library now stands behind, or no longer.
    _claimed: tuple[str, ...] = field(default=(), repr=False)
    _released: tuple[str, ...] = field(default=(), repr=False)


@dataclass
class AlbumReport:
    added: int = 0
    present: int = 0  # They were there already.
    converted: int = 0  # Those of `added` that had to become JPEGs.
    moved: int = 0  # Photos that the user has moved within the album, and that were left there.
    stale: int = 0  # Entries of ours that no longer belong, and that `sync` would remove.
    removed: int = 0
    last_copies: int = 0  # Stale, but kept, because the original has gone or changed.
    skipped: list[Skipped] = field(default_factory=list)
    unjudged: int = 0  # Not listed, but kept, because the photo could not be judged.


class Answers(list[_Row], Presentable, Generic[_Row]):
    """One row for each photo that was judged, and what a user should know besides."""

    skipped: tuple[Skipped, ...] = ()  # Photos that could not be judged.
    notes: tuple[Advice, ...] = ()
    partial: bool = False  # A zoom was interrupted, so some photos are missing.
    indexed: IndexReport | None = None  # What refreshing the folder did first.
    sidecars: tuple[SidecarChange, ...] = ()  # What `tag(xmp=True)` changed, or would.
    taken_out: tuple[Tagged, ...] = ()  # Matches whose tag the user removed in another program.
    concepts: tuple[str, ...] = ()  # Those that the photos were judged by.

    def counts(self) -> dict[str | None, int]:
        """How many photos each concept got, zeros included, and under None how many got none."""
        counts = Counter[str | None](dict.fromkeys([*self.concepts, None], 0))
        for row in self:
            if isinstance(row, Tagged):
                counts.update(tag.concept for tag in row.matches)
                counts[None] += not row.matches
            elif isinstance(row, Classification) and not row.problem:
                counts[row.concept] += 1
        return dict(counts)


@dataclass(frozen=True)
class Embedding:
    paths: tuple[Path, ...]
    vectors: "NDArray[np.float32]"  # (len(paths), dimensions), each of unit length.
    skipped: tuple[Skipped, ...]
    notes: tuple[Advice, ...] = ()  # What the folders hold that was passed over.


@dataclass(frozen=True)
class CheckReport:
    """What is damaged now, and what a repair did. Each problem is a sentence."""

    problems: tuple[str, ...] = ()
    repaired: tuple[str, ...] = ()  # The problems that there were before the repair.
    kept: Path | None = None  # The damaged database, after a repair.
    notes: tuple[Advice, ...] = ()

    @property
    def ok(self) -> bool:
        return not self.problems


@dataclass(frozen=True)
class Status:
    path: Path
    folders: tuple[Folder, ...]
    photos: int
    videos: int
    raw_left: int
    concepts: int
    skipped: tuple[Skipped, ...]
    encoder: str
    precision: str | None  # None until the model has been built on this machine.
    normalisation: Normalisation
    database_bytes: int
    cache_bytes: int  # All caches, the zoom cache among them.
    zoom_cache_bytes: int
    zoom_cache_limit: int
    videos_left: int = 0
    words: bool = False  # Indexing reads every photo for search by words.
    words_unread: int | None = None  # Photos not yet read for that. None if none has been.
    # Pictures that have no reader, counted by extension, such as {"exr": 3}.
    other_formats: dict[str, int] = field(default_factory=dict, hash=False)
    ocr: bool = False  # Indexing reads the text in every photo.
    ocr_unread: int | None = None  # Photos whose text is not yet read. None if none has been.


def photo_of(row: PhotoRow) -> Photo:
    taken, digest = from_seconds(row.taken), row.digest.hex()
    path = cast(Path, row.path_text)
    return Photo(row.id, path, row.width, row.height, taken, digest, row.duration, row.taken_from)
