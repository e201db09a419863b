"""What a search returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, overload

from suchlike.advice import Advice
from suchlike.library.presenting import Presentable
from suchlike.library.records import Example, IndexReport, Instance, Match, Skipped, photo_of
from suchlike.photos.geometry import Box
from suchlike.store.tables.files import PhotoRow
from suchlike.text import counted


class Hit(NamedTuple):
    """A `Match` before its path and date are built, which is most of the cost of a long list."""

    row: PhotoRow
    score: float
    match: bool
    example: bool
    box: Box | None
    time: float | None
    probability: float
    says: str | None = None
    boxes: tuple[Instance, ...] | None = None
    read: bool | None = None

    def built(self) -> Match:
        return Match(photo_of(self.row), *self[1:])


@dataclass(frozen=True, repr=False, kw_only=True)
class Results(Sequence[Match], Presentable):
    """The photos found, best first, and what there is to know about the search."""

    _hits: list[Hit]
    cutoff: float
    match_count: int  # All photos above the cut-off, however many are listed.
    searched: int
    present: float  # The chance that the photos searched have the thing at all.
    likely_wrong: float  # How many of the matches are expected to be wrong,
    likely_missed: float  # and how many of the other photos to have the thing.
    examples: tuple[Example, ...]
    suspects: tuple[Example, ...]  # Examples that do not look like the others.
    near_misses: tuple[Match, ...]
    questions: tuple[Match, ...] = ()  # Photos whose yes or no would help most.
    skipped: tuple[Skipped, ...] = ()  # Photos that a zoom could not look at.
    notes: tuple[Advice, ...] = ()
    partial: bool = False  # Indexing, a zoom or reading for words was interrupted.
    indexed: IndexReport | None = None
    by_date: bool = False  # Only filters were given, so the newest photo comes first.
    by_words: bool = False  # Words took part, so each photo says whether it was `read`.
    text: str | None = None  # The words searched for.
    understood: str | None = None  # Such as “dog” and “sofa”, without “leash”. None for a name.
    read: int = 0  # Photos that this search read for words.
    unread: int = 0  # Photos searched that are still unread for words, and so only guessed at.
    boxed: bool = False  # Each photo listed has its `boxes`.
    _doubtful: Sequence[Hit] = field(default=(), compare=False)  # For boxes to settle.
    _unread_contents: Iterable[int] = field(default=(), compare=False)

    @property
    def has_clips(self) -> bool:
        return any(hit.time is not None for hit in self._hits)

    @property
    def instances(self) -> int:
        """How many boxes the photos listed have in all."""
        return sum(len(hit.boxes or ()) for hit in self._hits)

    @property
    def summary(self) -> str:
        """Such as "42 matches; about 3 may be wrong and 5 missed", and how the words were taken."""
        return f"{self._outcome} (taken as {self.understood})" if self.understood else self._outcome

    @property
    def _outcome(self) -> str:
        if not (self.match_count or self.by_date):
            from suchlike.learn.decision import ABSENT  # It needs NumPy, which a refresh does not.

            return (
                "Nothing clear enough" if self.present >= ABSENT else "Probably not in your photos"
            )
        matches = counted(self.match_count, "match", "matches")
        if self.boxed:
            matches += f", with {counted(self.instances, 'box', 'boxes')}"
            matches += f" in the {len(self):,} listed" * (len(self) != self.match_count)
        wrong, missed = round(self.likely_wrong), round(self.likely_missed)
        if wrong:
            more = f" and {missed:,} missed" if missed else ""
            return f"{matches}; about {wrong:,} may be wrong{more}"
        return f"{matches}; about {missed:,} may be missed" if missed else matches

    def __len__(self) -> int:
        return len(self._hits)

    @overload
    def __getitem__(self, index: int) -> Match: ...

    @overload
    def __getitem__(self, index: slice) -> list[Match]: ...

    def __getitem__(self, index: int | slice) -> Match | list[Match]:
        if isinstance(index, slice):
            return [hit.built() for hit in self._hits[index]]
        return self._hits[index].built()

    def __repr__(self) -> str:
        return f"<Results: {len(self)} listed, {self.match_count} of {self.searched} photos match>"
