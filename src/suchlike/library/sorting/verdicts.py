"""Saved concepts, made ready to judge photos."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from suchlike.advice import Advice
from suchlike.errors import InputError
from suchlike.learn.decision import DOUBTFUL, LEVEL, REACH
from suchlike.learn.pictures import PictureVectors
from suchlike.library.arguments import chosen_zoom
from suchlike.library.concepts.none_pictures import with_none
from suchlike.library.concepts.saved import load_concepts, load_none
from suchlike.library.examples.batches import Read
from suchlike.library.examples.overrides import overrides
from suchlike.library.records import Instance, Zoom
from suchlike.library.scoring.cache import library_size
from suchlike.library.scoring.fitting import Fitter
from suchlike.library.scoring.scorer import ConceptScorer
from suchlike.library.scoring.words.reading import Reading
from suchlike.library.scoring.zoom import Zooming
from suchlike.library.selection.selection import Selection
from suchlike.library.spaces.choice import EncoderChoice
from suchlike.library.spaces.words import helps_examples
from suchlike.photos.geometry import Box
from suchlike.progress import OnProgress
from suchlike.store.database import Database
from suchlike.store.tables.concepts import StoredConcept
from suchlike.store.tables.files import PhotoRow

if TYPE_CHECKING:
    from suchlike.regions.zoom.zoomer import Target


_PHOTOS, _OTHERS = 50, 10  # Either is enough: in the library, or taught as something else.


class Verdict(NamedTuple):
    """What one concept makes of one photo."""

    concept: str
    score: float
    probability: float
    match: bool
    box: Box | None = None
    time: float | None = None
    unsure: bool = False  # No match, but not clearly so.
    boxes: tuple[Instance, ...] | None = None

    @property
    def worth_boxing(self) -> bool:
        return self.match or self.probability > DOUBTFUL


@dataclass
class Zoomed:
    """By target: the verdicts of all zooming concepts, or why there are none."""

    verdicts: dict[int, list[Verdict]] = field(default_factory=dict)
    failed: dict[int, str] = field(default_factory=dict)
    partial: bool = False


class Scorers:
    def __init__(
        self,
        database: Database,
        choice: EncoderChoice,
        fitter: Fitter,
        zooming: Zooming,
        names: Sequence[str],
        zoom: Zoom | None,
    ) -> None:
        self._database = database
        self._choice = choice
        self._fitter = fitter
        self._zooming = zooming
        with database.read():
            self.info = choice.info
            self.normalisation = choice.normalisation
            self._concepts = load_concepts(database, names, pixels=False)
            if helps_examples(choice) or any(concept.text for concept in self._concepts):
                self._concepts = load_concepts(
                    database, names, pixels=True
                )  # To be read for words.
            none = load_none(database, pixels=False)
        if not self._concepts:
            raise InputError(
                Advice(
                    "no-concepts", "There are no concepts yet.", "Save one with `suchlike teach`."
                )
            )
        self.all_names = tuple(concept.name for concept in self._concepts)
        self._by_budget: dict[Zoom, list[StoredConcept]] = defaultdict(list)
        self.plain: list[StoredConcept] = []  # Those that judge whole photos, without zoom.
        # By content, the user's own word on each concept that has the photo as an example.
        self.told: dict[bytes, dict[str, bool]] = defaultdict(dict)
        for concept in self._concepts:
            if (budget := chosen_zoom(zoom, concept.zoom)) and not concept.text:
                self._by_budget[budget].append(concept)
            else:
                self.plain.append(with_none(concept, none))
            for digest, matches in overrides(with_none(concept, none).samples).items():
                self.told[digest][concept.name] = matches
        self.zooms = bool(self._by_budget)
        if self.zooms:
            zooming.zoomer()

    def with_pictures(self) -> list[StoredConcept]:
        """All the concepts, each with the zoom that it is judged with."""
        budgets = {c.name: budget for budget, some in self._by_budget.items() for c in some}
        whole = load_concepts(self._database, self.all_names, pixels=True)
        return [replace(concept, zoom=budgets.get(concept.name)) for concept in whole]

    def expect_encoder(self) -> None:
        """Call it in each transaction whose vectors they are to judge."""
        self._choice.expect(self.info)

    def read_for_words(
        self, selection: Selection, only: Sequence[PhotoRow] | None, progress: OnProgress
    ) -> Reading | None:
        """Read the photos that their words need. None if they have no words."""
        reading = self._fitter.reading(selection, progress, only)
        for concept in (texts := [one for one in self.plain if one.text]):
            reading.read_for(partial(self._fitter.judge, concept))
        return reading if texts else None

    def fitted(self) -> Iterator[ConceptScorer]:
        """For each of the `plain` concepts, as the library is now. Use it in a read transaction."""
        self.expect_encoder()
        return self._fitter.scorers(self.plain, saved=True)

    def vectors_of(
        self, fitted: Sequence[ConceptScorer], photos: Sequence[Read], progress: OnProgress
    ) -> PictureVectors:
        return self._fitter.photos(fitted, photos, progress)

    def at_strictness(self, verdict: Verdict, strictness: float) -> Verdict:
        """The verdict if that, and not the concept's own, were its strictness."""
        reach = REACH
        if all(concept.name != verdict.concept for concept in self.plain):
            from suchlike.regions.zoom.concept import REACH as reach
        return verdict._replace(match=verdict.score > LEVEL + reach * strictness)

    def know_little(self) -> bool:
        """Whether there is too little to show what a concept is not."""
        with self._database.read():
            sizes = [len(c.samples) for c in load_concepts(self._database, (), pixels=False)]
            others = sum(sizes) - max(sizes) + len(load_none(self._database, pixels=False).samples)
            by_examples = any(not concept.text for concept in self.plain)
            return by_examples and library_size(self._database) < _PHOTOS and others < _OTHERS

    def zoom(self, targets: Sequence["Target"], progress: OnProgress) -> Zoomed:
        zoomed = Zoomed({number: [] for number in range(len(targets))})
        for budget, concepts in self._by_budget.items():
            if zoomed.partial:
                zoomed.verdicts.clear()  # No photo has been judged by every concept.
                break
            each, failed = self._zooming.search(concepts, targets, budget, progress)
            zoomed.partial = each[0].partial
            zoomed.failed |= failed
            for number in np.flatnonzero(np.isinf(each[0].scores)).tolist():
                zoomed.verdicts.pop(number, None)
            for concept, judged in zip(concepts, each, strict=True):
                assert judged.boxes is not None
                matches, unsure = judged.matches.tolist(), judged.unsure.tolist()
                for row, verdicts in zoomed.verdicts.items():
                    said = float(judged.scores[row]), float(judged.chances[row]), matches[row]
                    place = Box(*judged.boxes[row].tolist()), targets[row].time
                    verdicts.append(Verdict(concept.name, *said, *place, unsure[row]))
        return zoomed

    def zoom_each(self, frames: Sequence[Sequence["Target"]], progress: OnProgress) -> Zoomed:
        """Like `zoom`, for photos and clips. Each concept's verdict on a clip is its best."""
        owners = [number for number, targets in enumerate(frames) for _ in targets]
        apart = self.zoom([target for targets in frames for target in targets], progress)
        best: dict[int, dict[str, Verdict]] = defaultdict(dict)
        for number, verdicts in apart.verdicts.items():
            kept = best[owners[number]]
            for verdict in verdicts:
                if verdict.score >= kept.get(verdict.concept, verdict).score:
                    kept[verdict.concept] = verdict
        return Zoomed(
            {number: list(kept.values()) for number, kept in best.items()},
            {owners[number]: reason for number, reason in apart.failed.items()},
            apart.partial,
        )

    def corrected(self, digest: bytes, verdicts: list[Verdict]) -> list[Verdict]:
        """An example matches its concept and a negative does not, whatever their scores."""
        if not (told := self.told.get(digest)):
            return verdicts
        return [
            v._replace(match=told[v.concept], probability=float(told[v.concept]), unsure=False)
            if v.concept in told
            else v
            for v in verdicts
        ]
