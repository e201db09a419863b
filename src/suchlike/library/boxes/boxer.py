"""Boxes the instances of concepts in photos. It reads pixels, so use it outside any transaction."""

import statistics
from collections.abc import Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from suchlike.blas import one_core_a_product
from suchlike.encoders import catalogue
from suchlike.encoders.loaded import Models
from suchlike.errors import InputError, PhotoError
from suchlike.learn.decision import chance
from suchlike.library.records import Instance
from suchlike.library.scoring.words.texts import meaning_in
from suchlike.library.scoring.zoom import Zooming
from suchlike.library.scoring.zoom_cache import zoom_cache_limit
from suchlike.photos.boxes import clip_box
from suchlike.photos.geometry import Box
from suchlike.progress import OnProgress, Progress
from suchlike.regions.boxes.checking import checked
from suchlike.regions.boxes.judge import Judge, Shown
from suchlike.regions.boxes.looking import LINE, Closer, Found, example_view, instances
from suchlike.regions.boxes.overlaps import box_of, corners_of, same_box, same_instance
from suchlike.regions.boxes.viewer import BoxViewer
from suchlike.regions.views import size_of
from suchlike.regions.zoom.scales import Stage
from suchlike.regions.zoom.viewer import Target
from suchlike.store.caches.blobs import ZOOM, BlobCache
from suchlike.store.database import Database
from suchlike.store.tables.concepts import EncodedExample, StoredConcept

_MOST_SHOWN = 32  # Examples, and negatives. Each costs a run of the model, and more add little.
_STRICTER = 1.5  # Log-odds, at a strictness of 1.


class Job(NamedTuple):
    """A photo, and by their numbers the concepts to box in it, each with where zoom saw it."""

    target: Target
    leads: dict[int, Box | None]


class Boxed(NamedTuple):
    instances: tuple[Instance, ...]
    best: float  # The log-odds of the best box, listed or not.


@dataclass
class Outcome:
    """By the number of the job, and then of the concept."""

    boxed: dict[int, dict[int, Boxed]] = field(default_factory=dict)
    failed: dict[int, str] = field(default_factory=dict)
    partial: bool = False


class Boxer:
    def __init__(self, database: Database, models: Models, zooming: Zooming) -> None:
        self._zooming = zooming
        self._models = models
        self._kind = catalogue.BOXES.kind
        self._cache = BlobCache(database.cache, ZOOM, zoom_cache_limit(database), self._kind)
        self._viewer = BoxViewer(self._cache, models.box_encoder, models.decoders(), models.threads)

    def box(
        self, concepts: Sequence[StoredConcept], jobs: Sequence[Job], progress: OnProgress
    ) -> Outcome:
        """The jobs come best first. Ctrl-C ends them, with what is done."""
        outcome = Outcome()
        try:
            with self._cache.run(job.target.digest for job in jobs), one_core_a_product():
                needed = sorted({at for job in jobs for at in job.leads})
                judges = {at: self._judge(concepts[at], progress) for at in needed}
                self._box(concepts, judges, jobs, outcome, progress)
        except KeyboardInterrupt:
            outcome.partial = True
        return outcome

    def _box(
        self,
        concepts: Sequence[StoredConcept],
        judges: dict[int, Judge],
        jobs: Sequence[Job],
        outcome: Outcome,
        progress: OnProgress,
    ) -> None:
        def report() -> None:
            progress(Progress("Boxing", len(outcome.boxed) + len(outcome.failed), len(jobs)))

        zooming = [at for at in judges if concepts[at].zoom]
        weights = {at: self._zooming.last_used(concepts[at].name, progress) for at in zooming}
        zoomer = self._zooming.zoomer() if zooming else None

        def box(job: Job) -> dict[int, Boxed]:
            target, found = job.target, {}
            size = target.width, target.height
            with self._viewer.visit(target) as propose:
                for at, lead in job.leads.items():
                    concept = concepts[at]
                    closer = Closer(concept.zoom, _size(concept), lead) if concept.zoom else None
                    found[at] = instances(judges[at], *size, propose, closer)
            # Only now, since two visits at once could wait for each other's decoder.
            if zoomer and (some := found.keys() & weights.keys()):
                with zoomer.viewer.visit(target) as see:
                    found |= {at: checked(found[at], weights[at], size, see) for at in some}
            return {at: _listed(each, concepts[at], target) for at, each in found.items()}

        if zoomer:
            zoomer.viewer.stop_with(self._viewer)
        with (
            zoomer.using([job.target.digest for job in jobs]) if zoomer else nullcontext(),
            closing(self._viewer.each(box, jobs, report)) as results,
        ):
            for number, result in enumerate(results):
                if isinstance(result, PhotoError):
                    outcome.failed[number] = result.reason
                else:
                    outcome.boxed[number] = result
                report()

    def _judge(self, concept: StoredConcept, progress: OnProgress) -> Judge:
        samples = [
            sample
            for negative in (False, True)
            for sample in _chosen([s for s in concept.samples if s.negative == negative])
        ]
        shown: tuple[list[Shown], list[Shown]] = [], []

        def report() -> None:
            progress(Progress("Learning what to box", sum(map(len, shown)), len(samples)))

        with closing(self._viewer.each(self._shown, samples, report)) as results:
            for sample, result in zip(samples, results, strict=True):
                if not isinstance(result, PhotoError):
                    shown[sample.negative].append(result)
                report()
        meaning = meaning_in(concept)
        subject = meaning.things[0] if meaning.things else meaning.phrase
        if concept.text and not (shown[0] or subject):
            raise InputError(
                f"'{concept.text}' names nothing to box. Add the thing, or an example."
            )
        if not (shown[0] or subject):
            raise InputError(
                f"The concept '{concept.name}' came without its pictures, which boxes need. "
                "Teach it an example, or ask for a file that was exported with them."
            )
        words = None
        if subject:
            words = self._models.box_text_encoder().encode_text([f"a photo of a {subject}"])[0]
        return Judge.of(*shown, words, self._kind)

    def _shown(self, sample: EncodedExample) -> Shown:
        """From the file while it is there, since the concept's copy is small."""
        size = sample.width, sample.height
        view = example_view(sample.box, *size)
        try:
            with self._viewer.visit(
                Target(sample.path, sample.digest, *size, None, sample.time)
            ) as see:
                proposals = see(view)
        except PhotoError:
            if not sample.excerpt:
                raise
            proposals = self._viewer.staged(Stage(sample.excerpt), view)
        if sample.box is None:
            return Shown(proposals, None)
        x, y, width, height = view.box
        return Shown(proposals, (corners_of(sample.box) - [x, y] * 2) / ([width, height] * 2))


def _chosen(samples: list[EncodedExample]) -> list[EncodedExample]:
    """Those with boxes are preferred, and then the latest, which are corrections."""
    return sorted(samples, key=lambda sample: sample.box is not None)[-_MOST_SHOWN:]


def _size(concept: StoredConcept) -> float | None:
    sizes = [size_of(s.box) for s in concept.samples if s.box and not s.negative]
    return statistics.median(sizes) if sizes else None


def _listed(found: Found, concept: StoredConcept, target: Target) -> Boxed:
    """The user's own boxes in this photo are final, be they right or wrong."""
    name = concept.name or concept.text or "thing"
    own = [s for s in concept.samples if (s.digest, s.time) == (target.digest, target.time)]
    listed = [Instance(s.box, 1.0, name) for s in own if s.box and not s.negative]
    wanted = np.full(len(found.logits), not any(s.negative and not s.box for s in own))
    for sample in own:
        if sample.box:
            # A box may be wrong for holding several instances, or only a part of one.
            same = same_box if sample.negative else same_instance
            wanted &= ~same(corners_of(sample.box)[None], found.corners)[0]
    best = np.inf if listed else found.logits[wanted].max(initial=-np.inf)
    line = LINE + _STRICTER * concept.strictness
    if any(not s.negative for s in own):
        line = min(line, best - 1e-6)
    wanted &= found.logits > line
    for corners, odds in zip(found.corners[wanted], found.logits[wanted], strict=True):
        if box := clip_box(box_of(corners), target.width, target.height):
            listed.append(Instance(box, round(float(chance(odds)), 4), name))
    return Boxed(tuple(listed), float(best))
