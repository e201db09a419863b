"""Learns a concept from a few examples, and sharpens it on a sample of the photos searched."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from suchlike.learn.copies import unit
from suchlike.learn.decision import logit, scores_of
from suchlike.photos.geometry import Box
from suchlike.regions.views import See, Tokens, View, glance, size_of
from suchlike.regions.whitening import Whitening
from suchlike.regions.zoom.background import SCALES, background_of, packaged_patches, whitening
from suchlike.regions.zoom.calibration import calibrated
from suchlike.regions.zoom.candidates import overlap
from suchlike.regions.zoom.concept import Floats, PatchConcept
from suchlike.regions.zoom.examples import ZoomExample, span_weights, staged_views, suspects
from suchlike.regions.zoom.positions import habit_of
from suchlike.regions.zoom.scales import Stage, coverage, pooled
from suchlike.regions.zoom.seeking import Find, Seeker, regions_of, seek

_Result = TypeVar("_Result")

SAMPLE = 64
_PROBES = 24  # Regions, for their background.
# Matches join the examples only if the best has this chance. Otherwise a search for a thing that is
# absent would learn its look-alikes, and then be sure of them.
_SURE = 0.5
_RECRUITS = 12
_RECRUIT_WORTH = 0.5  # In examples.
_MOST_PLACES = 256
_TRIAL_BUDGET = 4  # The usual one, so that the search itself finds these views in the cache.


class Surroundings(Protocol):
    """Gives tokens, on as many cores as it has."""

    @property
    def sizes(self) -> Sequence[tuple[int, int]]:
        """The width and height of each photo of the sample."""
        ...

    @property
    def shown(self) -> Collection[int]:
        """The photos of the sample that the examples were taken from."""
        ...

    def of_photos(
        self, photos: Sequence[int], job: Callable[[int, See], _Result]
    ) -> dict[int, _Result]:
        """Each photo's result, but for those that cannot be read."""
        ...

    def of_stages(
        self, stages: Sequence[Stage], job: Callable[[int, See], _Result]
    ) -> list[_Result]: ...


def steps(examples: int, negatives: int, photos: int) -> int:
    """How many jobs `learn_concept` runs at most."""
    return examples + negatives + 3 * photos + min(photos, _PROBES)


class Draft(NamedTuple):
    """A concept by its examples alone, before any photo has been searched."""

    concept: PatchConcept
    examples: list[ZoomExample]
    sums: Floats  # The detectors, before they are brought to unit length.
    glances: dict[int, Tokens]  # Of the sample, but for the examples' own photos.


def draft(examples: Sequence[Stage], around: Surroundings, kind: str) -> Draft:
    """`kind` is the encoder's, for the packaged backgrounds."""

    def stage_example(index: int, see: See) -> dict[View, Tokens]:
        return {view: see(view) for view in staged_views(examples[index], index, len(examples))}

    staged = around.of_stages(examples, stage_example)
    glances, whitenings = _backgrounds(around, staged, kind)
    # The examples' own photos would confirm whatever the examples say, and where they stand.
    glances = {index: tokens for index, tokens in glances.items() if index not in around.shown}
    by_scale = [
        [ZoomExample.of(stage, seen, scale) for stage, seen in zip(examples, staged, strict=True)]
        for scale in whitenings
    ]
    sums = np.stack([np.sum([example.sizes for example in scale], 0) for scale in by_scale])
    outline = unit(np.sum([example.close_up for example in by_scale[1]], 0))
    # An example that is a close-up says nothing of where its thing stands in a larger photo.
    boxed = [stage for stage in examples if stage.excerpt.box]
    places = [_place(stage.thing, stage.width, stage.height) for stage in boxed]
    concept = PatchConcept(
        means=np.stack([scale.mean for scale in whitenings]),
        matrices=np.stack([scale.matrix for scale in whitenings]),
        detectors=unit(sums),
        outline=outline,
        weights=outline,
        negatives=np.empty((0, len(outline)), np.float32),
        places=np.empty((0, 2), np.float32),
        suspects=suspects(by_scale[1]),
    )
    concept = calibrated(_with_places(concept, places), by_scale[1], [])
    return Draft(concept, by_scale[1], sums, glances)


def learn_concept(
    examples: Sequence[Stage], negatives: Sequence[Stage], around: Surroundings, kind: str
) -> PatchConcept:
    """The negatives come last, and only take from scores, so that they raise no probability."""
    concept = _sharpened(draft(examples, around, kind), examples, around)
    ruled_out = around.of_stages(negatives, lambda i, see: _ruled_out(concept, negatives[i], see))
    return replace(concept, negatives=np.concatenate([concept.negatives, *ruled_out]))


def _sharpened(first: Draft, stages: Sequence[Stage], around: Surroundings) -> PatchConcept:
    """Calibrated on the sample, whose sure finds show what the thing looks like there."""
    concept, examples, sums, glances = first

    def search(index: int, see: See) -> tuple[Seeker, Tokens]:
        seeker = seek(concept, *around.sizes[index], _TRIAL_BUDGET, see)
        return seeker, see(seeker.best.lead.view)

    shown = list(zip(stages, examples, strict=True))
    searched = {
        index: (seeker, tokens)
        for index, (seeker, tokens) in around.of_photos(list(glances), search).items()
        # A copy of an example's photo would confirm whatever the example says.
        if not any(_is_example(seeker.best, around.sizes[index], *one) for one in shown)
    }
    concept = calibrated(concept, examples, [seeker.finds for seeker, _ in searched.values()])

    def score(index: int) -> float:
        find = searched[index][0].best
        return concept.score(find.vector, find.lead.likeness)

    sure = sorted((at for at in searched if score(at) > concept.cutoff), key=score, reverse=True)
    if not sure or score(sure[0]) < scores_of(logit(_SURE), concept.line):
        return concept
    places = concept.places.tolist()
    for rank, index in enumerate(sure):
        seeker, tokens = searched[index]
        find, size = seeker.best, around.sizes[index]
        places.append(_place(find.box, *size))
        if rank < _RECRUITS:
            sums[0] += _recruit(concept, glance(*size), glances[index], find.box)
            if find.lead.view.level:
                sums[1] += _recruit(concept, find.lead.view, tokens, find.box)
    concept = _with_places(replace(concept, detectors=unit(sums)), places)
    searched |= around.of_photos(list(searched), search)
    return calibrated(concept, examples, [seeker.finds for seeker, _ in searched.values()])


def _backgrounds(
    around: Surroundings, staged: Sequence[Mapping[View, Tokens]], kind: str
) -> tuple[dict[int, Tokens], list[Whitening]]:
    """The sample's glances, and a whitening for each scale. No concept has a say in the views."""
    sizes = around.sizes
    glances = around.of_photos(range(len(sizes)), lambda i, see: see(glance(*sizes[i])))
    readable = list(glances)

    def probe(index: int, see: See) -> list[Tokens]:
        views = [view for view in regions_of(*sizes[index]) if view.level == 1]
        turns = range(readable.index(index), _PROBES, len(readable))[: min(4, len(views))]
        return [see(views[7 * (turns.start + step) % len(views)]) for step in range(len(turns))]

    probes = around.of_photos(readable[:_PROBES], probe)
    seen = list(glances.values()), [tokens for views in probes.values() for tokens in views]
    whitenings = []
    for scale, views in zip(SCALES, seen, strict=True):
        packaged = packaged_patches(kind, scale)
        if packaged is None and len(views) < 8:
            # Views in which the examples are small are nearly all background.
            views = views + [
                tokens for each in staged for view, tokens in each.items() if view.level == 1
            ]
        dimensions = next(iter(staged[0].values())).shape[-1]
        whitenings.append(whitening(background_of(views, dimensions), len(views), packaged))
    return glances, whitenings


def _ruled_out(concept: PatchConcept, stage: Stage, see: See) -> Floats:
    """The vectors of a negative: of its box, or of whatever in its photo is most like the thing."""
    if stage.excerpt.box:
        view = stage.close_up(1.7)
        return pooled(concept.whiten(view, see(view)), coverage(view, stage.thing))[None]
    return np.stack(
        [find.vector for find in seek(concept, stage.width, stage.height, 4, see).finds]
    )


def _is_example(find: Find, size: tuple[int, int], stage: Stage, example: ZoomExample) -> bool:
    same_place = size == (stage.width, stage.height) and overlap(find.box, stage.thing) > 0.05
    return same_place and float(find.vector @ example.close_up) > 0.8


def _recruit(concept: PatchConcept, view: View, tokens: Tokens, box: Box) -> Floats:
    """What a sure find adds to the detectors for each size."""
    mean = pooled(concept.whiten(view, tokens), coverage(view, box))
    span = size_of(box) / size_of(view.box) * view.side
    return _RECRUIT_WORTH * np.outer(span_weights(max(span, 0.7)), mean)


def _place(box: Box, width: int, height: int) -> tuple[float, float]:
    return (box.x + box.width / 2) / width, (box.y + box.height / 2) / height


def _with_places(concept: PatchConcept, places: Sequence[tuple[float, float]]) -> PatchConcept:
    points = np.array(places[-_MOST_PLACES:], np.float32).reshape(-1, 2)
    return replace(concept, places=points, habit=habit_of(points))
