"""What `score`, `audit` and `correct` return."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from suchlike.library.records import Answers, Classification
from suchlike.text import counted


@dataclass(frozen=True)
class ConceptScore:
    """How well one concept sorted. A figure is None where there was nothing to measure it on."""

    concept: str
    precision: float | None  # The share of the photos that it got which were its own.
    recall: float | None  # The share of its own photos that it got.
    photos: int
    confused_with: Mapping[str, int]  # What its other photos were taken for, most often first.
    best_strictness: float | None  # That at which its F1 would have been highest.


class Mistake(NamedTuple):
    label: str | None
    answer: Classification


class Scores(Answers[ConceptScore]):
    """One row for each concept, and the figures of the whole folder."""

    photos: int  # Those that were scored.
    examples: int  # Those left out, because they were taught.
    accuracy: float
    best_strictness: float  # The one for all concepts that would have made the fewest mistakes.
    best_accuracy: float
    confusions: Mapping[str, Mapping[str, int]]  # By label, then by answer. Both end in "none".
    mistakes: tuple[Mistake, ...]

    @property
    def summary(self) -> str:
        text = f"{self.accuracy:.1%} of {counted(self.photos, 'photo')} were sorted rightly."
        if self.best_accuracy > self.accuracy:
            text += f" At strictness {self.best_strictness:g} it would be {self.best_accuracy:.1%}."
        else:
            text += " No other strictness would do better."
        if self.examples:
            text += f" Left out: {counted(self.examples, 'photo')} used in teaching."
        return text


@dataclass(frozen=True)
class Doubt:
    """A label that looks wrong. With nothing `suggested`, the photo fits no class."""

    path: Path
    label: str
    suggested: str | None
    score: float  # From 0.2 to 1: about how likely the label is to be wrong.


class Audit(Answers[Doubt]):
    """The doubted photos, most doubtful first."""

    photos: int  # Those that were checked.
    classes: tuple[str, ...]

    @property
    def summary(self) -> str:
        strays = sum(doubt.suggested is None for doubt in self)
        return (
            f"Checked {counted(self.photos, 'photo')} in {len(self.classes):,} classes: "
            f"{counted(len(self) - strays, 'label looks', 'labels look')} wrong, and "
            f"{counted(strays, 'photo fits', 'photos fit')} no class."
        )


@dataclass(frozen=True)
class Correction:
    """A photo that was sorted as `was`, and that the user says is `concept`. None is none."""

    path: Path
    concept: str | None
    was: str | None
