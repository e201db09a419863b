"""Zoom for a library's concepts: learning its weights, and judging a scope."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from suchlike.encoders.loaded import CUSTOM, Models
from suchlike.errors import InputError, UnknownConcept
from suchlike.learn.pool import best_rows
from suchlike.library.examples.reading import split
from suchlike.library.records import Skipped, Zoom
from suchlike.library.scoring.scorer import Scored
from suchlike.library.scoring.zoom_cache import WeightsCache, unpacked, zoom_cache_limit
from suchlike.library.selection.files import grouped, reachable
from suchlike.library.selection.scope import Scope
from suchlike.library.spaces.choice import EncoderChoice
from suchlike.photos.boxes import check_box
from suchlike.progress import OnProgress
from suchlike.store.database import Database
from suchlike.store.tables import concepts, contents, files
from suchlike.store.tables.concepts import EncodedExample, StoredConcept
from suchlike.store.tables.files import PhotoRow

if TYPE_CHECKING:
    from suchlike.regions.zoom.zoomer import PatchConcept, Target, Zoomer

_SAMPLE = 256
_LEAST_BOX_SIDE = 8


class Zooming:
    """Zoom reads pixels, which can take hours. So use it outside any transaction."""

    def __init__(self, database: Database, choice: EncoderChoice, models: Models) -> None:
        self._database = database
        self._choice = choice
        self._models = models
        self._used: dict[str, PatchConcept] = {}

    def zoomer(self) -> "Zoomer":
        """Raises if the library's encoder cannot zoom."""
        from suchlike.regions.zoom.zoomer import Zoomer

        info, models = self._choice.info, self._models
        if info.name == CUSTOM:
            models.encoder(info)  # Says what is missing, if it is.
        cache = self._database.cache, zoom_cache_limit(self._database)
        return Zoomer(*cache, info, lambda: models.encoder(info), models.decoders(), models.threads)

    def search(
        self,
        sought: Sequence[StoredConcept],
        targets: Sequence["Target"],
        budget: Zoom,
        progress: OnProgress,
        *,
        among: Sequence["Target"] | None = None,
    ) -> tuple[list[Scored], dict[int, str]]:
        """Each concept's verdicts on the targets, and by target why it could not be looked at.

        Saved concepts bring their weights. Any other is learned `among` some of the targets.
        """
        from suchlike.regions.zoom.calibration import judge

        zoomer = self.zoomer()
        detectors = [
            self.weights(concept.name, progress).at_strictness(concept.strictness)
            if among is None
            else self._learn(zoomer, concept, among, progress, partial=True)
            for concept in sought
        ]
        self._used |= {one.name: used for one, used in zip(sought, detectors, strict=True)}
        outcome = zoomer.search(detectors, targets, budget, progress=progress)
        scores, each = np.nan_to_num(outcome.scores, nan=-np.inf), []
        for at, (concept, detector) in enumerate(zip(sought, detectors, strict=True)):
            shown = {(s.digest, s.time): s.box for s in reversed(split(concept.samples)[0])}
            digests = {digest for digest, _ in shown}
            unlabelled, boxes = np.isfinite(scores[:, at]), outcome.boxes[:, at]
            for number, target in enumerate(targets):
                if target.digest in digests:
                    unlabelled[number] = False
                    boxes[number] = shown.get((target.digest, target.time)) or boxes[number]
            judged = vars(judge(detector, scores[:, at], unlabelled))
            each.append(
                Scored(**judged, suspects=detector.suspects, boxes=boxes, partial=outcome.partial)
            )
        return each, {number: error.reason for number, error in sorted(outcome.failed.items())}

    def judge(
        self,
        concept: StoredConcept,
        scope: Scope,
        whole: Scored,
        progress: OnProgress,
        *,
        saved: bool,
    ) -> Scored:
        """The scores of `whole` photos say which to look at first."""
        assert concept.zoom
        order = best_rows(whole.scores, len(whole.scores))
        groups = scope.photos(order)
        rows = order[[bool(group) for group in groups]]
        groups = [group for group in groups if group]
        targets = list(map(zoom_target, groups, (place.time for place in scope.places(rows))))
        one_each = compress(targets, scope.pool.leading[rows])
        among = None if saved else sorted(one_each, key=lambda target: target.digest)[:_SAMPLE]
        (found,), failed = self.search([concept], targets, concept.zoom, progress, among=among)
        skipped = dict.fromkeys(  # Once for all of a clip's frames.
            Skipped(photo.path, why) for number, why in failed.items() for photo in groups[number]
        )
        scores = np.full(len(scope.pool), -np.inf, np.float32)
        chances, boxes = np.zeros_like(scores), np.zeros((len(scores), 4), np.int64)
        assert found.boxes is not None
        scores[rows], chances[rows], boxes[rows] = found.scores, found.chances, found.boxes
        return replace(found, scores=scores, chances=chances, boxes=boxes, skipped=(*skipped,))

    def last_used(self, name: str, progress: OnProgress) -> "PatchConcept":
        """The weights that a concept has just been sought with, or else a saved one's."""
        return self._used.get(name) or self.weights(name, progress)

    def weights(self, name: str, progress: OnProgress) -> "PatchConcept":
        """Of a saved concept, for `find`, `tag` and `classify` alike."""
        with self._database.read() as connection:
            concept = concepts.load(connection, name, pixels=True)
        if concept is None:
            raise UnknownConcept(f"There is no concept named '{name}' any more.")
        return self._weights(concept, progress)

    def with_suspects(self, concept: StoredConcept, progress: OnProgress) -> StoredConcept:
        """Learn the concept now, and mark the examples that zoom finds unlike the others."""
        suspects, positives = self._weights(concept, progress).suspects, split(concept.samples)[0]
        shown = [sample for sample in positives if sample.excerpt] or positives
        return concept.accusing([sample for at, sample in enumerate(shown) if at in suspects])

    def outdate(self, concept: StoredConcept) -> None:
        """Have it learned again as soon as the photos are there."""
        WeightsCache(self._database, concept, self._choice.info.kind).outdate()

    def _weights(self, concept: StoredConcept, progress: OnProgress) -> "PatchConcept":
        """They follow the library, unless they are all that is left of the examples."""
        if concept.zoom_detector and not all_pictured(concept):
            return _own_weights(self._database, concept)
        cache = WeightsCache(self._database, concept, self._choice.info.kind)
        sample = self._sample()
        there = [target for target in sample if os.path.exists(target.path)]
        kept, outdated = cache.get(sample, there)
        away = 2 * len(there) < len(sample)
        if kept and (away or not outdated):
            return kept.at_strictness(concept.strictness)
        if away and concept.zoom_detector:
            return _own_weights(self._database, concept)
        learned = self._learn(self.zoomer(), concept, there, progress)
        cache.put(learned, there)
        return learned

    def _learn(
        self,
        zoomer: "Zoomer",
        concept: StoredConcept,
        photos: Sequence["Target"],
        progress: OnProgress,
        *,
        partial: bool = False,
    ) -> "PatchConcept":
        check_boxes(concept.samples)
        positives, negatives = (
            [s.excerpt for s in part if s.excerpt] for part in split(concept.samples)
        )
        if positives:
            return zoomer.learn(
                positives,
                negatives,
                photos,
                shown={sample.digest for sample in split(concept.samples)[0]},
                strictness=concept.strictness,
                progress=progress,
                partial=partial,
            )
        if concept.zoom_detector:
            return _own_weights(self._database, concept)
        raise InputError(
            f"The concept '{concept.name}' came without its pictures, which zoom needs. "
            "Teach it an example, or ask for a file that was exported with them."
        )

    def _sample(self) -> list["Target"]:
        """Photos of the library, in the order in which zoom takes them to learn from."""
        with self._database.read() as connection:
            ids = contents.sample(connection, _SAMPLE)
            groups = grouped(files.photos_with(connection, ids), ids)
        return sorted(map(zoom_target, groups), key=lambda target: target.digest)


def zoom_target(copies: Sequence[PhotoRow], time: float | None = None) -> "Target":
    from suchlike.regions.zoom.zoomer import Target

    photo = reachable(copies)
    return Target(
        photo.path, photo.digest, photo.width, photo.height, (photo.size, photo.mtime_ns), time
    )


def check_boxes(samples: Sequence[EncodedExample]) -> None:
    for sample in samples:
        if sample.box:
            check_box(sample.path, sample.box, sample.width, sample.height, _LEAST_BOX_SIDE)


def for_change(old: StoredConcept, new: StoredConcept) -> StoredConcept:
    """`new`, without the weights for zoom if it has other examples than they were learned from."""
    roles = [{(sample.identity, sample.negative) for sample in c.samples} for c in (old, new)]
    if roles[0] == roles[1]:
        return new
    if new.zoom_detector and not all_pictured(new):
        if not new.zoom:
            return new  # They could not be learned again, should it zoom later.
        raise InputError(
            f"'{new.name}' came without its pictures, so zoom cannot learn it again with other "
            "examples. Import a file that was exported with them, or teach a new concept."
        )
    return replace(new, zoom_detector=None)


def _own_weights(database: Database, concept: StoredConcept) -> "PatchConcept":
    """Those that the concept came with."""
    try:
        saved, _ = unpacked(concept.zoom_detector or b"")
    except (TypeError, ValueError) as error:
        raise database.damaged(f"the weights of '{concept.name}' cannot be read") from error
    return saved.at_strictness(concept.strictness)


def all_pictured(concept: StoredConcept) -> bool:
    return all(sample.excerpt for sample in split(concept.samples)[0])
