"""Fits the scorer that `find` applies and `teach` saves. docs/ranking.md explains each step."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.detector import Detector, LinearScore
from suchlike.learn.discriminant import Floats
from suchlike.learn.fitting import answers
from suchlike.learn.fitting.cutoff import level_above, rules
from suchlike.learn.fitting.draft import Draft, regressed
from suchlike.learn.fitting.evidence import Evidence, gather
from suchlike.learn.fitting.graph import NEIGHBOURS
from suchlike.learn.fitting.lens import Facet, Weights, chosen, scored
from suchlike.learn.fitting.looks import Look, SortedExamples, rejoined, study
from suchlike.learn.fitting.rough import with_fitted_rough
from suchlike.learn.fitting.setting import Setting
from suchlike.learn.fitting.shortlist import Shortlist, draw_up
from suchlike.learn.pool import middle
from suchlike.learn.scorer import LEVEL, PictureVectors, cutoff_for

# In mean eigenvalues: for scores, and for finding neighbours.
_WHOLE_RIDGES = 11.0, 45.0
_PARTS_RIDGES = 9.5, 17.0
_USUAL_WIDTH = 384  # Longer vectors have smaller eigenvalues, and need ridges larger in proportion.
_SPAN = 1.0  # Sets the scale of scores. A typical match gets about 1, and others about -0.3.
_FEWEST_FOR_GRAPH = 12
_MOST_KEPT = 48  # Examples of each look.
_ANSWER_STIFFNESS = 0.6, 0.03  # Ridges: of the shortlist's photos, and of the answered ones.


def fit_detector(
    examples: PictureVectors,
    setting: Setting,
    *,
    negatives: PictureVectors | None = None,
    strictness: float = 0.0,
    neighbours: int | None = None,
    ridge: float | None = None,
) -> Detector:
    """Parts are used if the library, the examples and the negatives have them."""
    cutoff = cutoff_for(strictness)
    lesson, fits = fit_looks(examples, setting, negatives, neighbours, ridge)
    kept = [look.vectors[:: (len(look.vectors) - 1) // _MOST_KEPT + 1] for look in lesson.looks]
    looks = np.repeat(np.arange(len(kept), dtype=np.int64), [len(vectors) for vectors in kept])
    scores = [
        with_fitted_rough(fit.score(), setting, fit.draft.lens.facets, fit.listed.centred)
        for fit in fits
    ]
    detector = Detector.of(scores, cutoff, lesson.suspects, np.vstack(kept), looks)
    return replace(detector, radius=lesson.radius)


@dataclass(frozen=True)
class LookFit:
    """One look, with all that its cut-off and its answers need."""

    draft: Draft
    listed: Shortlist
    negatives: Weights
    in_library: NDArray[np.bool_]  # For each example. Those that are there may be answers.
    evidence: Evidence

    def as_absent(self) -> tuple["LookFit", float]:
        """The fit and its level if the best photos only look like the thing, and so mislead."""
        plain = self.draft.plain
        chance, typical = plain.lens.chance(plain.weights), plain.lifts[1]
        evidence = replace(self.evidence, chance=chance, typical=typical)
        level = level_above(evidence.inputs["plain_best"])
        return replace(self, draft=plain, evidence=evidence), level

    def score(self) -> LinearScore:
        rule = rules()[self.evidence.case]
        # An example in the library shows that the thing is there, but among few it may be alone.
        shown = self.in_library.any() and self.evidence.case != "one in a small library"
        if not shown and rule.is_absent(self.evidence):
            return LookFit._cut_at(*self.as_absent())
        return self._cut_at(rule.level_of(self.evidence))

    def _cut_at(self, part: float) -> LinearScore:
        draft, lens, typical = self.draft, self.draft.lens, self.evidence.typical
        # Where the level is low, strictness must take smaller steps to stay clear of the crowd.
        scale, weights = _SPAN / typical / part**0.5, draft.weights
        level = self.evidence.chance + part * typical - lens.chance(weights)
        bias = -scale * (level + lens.chance(weights))
        weights, bias = self._answered([scale * each for each in weights], bias, scale)
        bias += LEVEL - sum(float(f.centre @ w) for f, w in zip(lens.facets, weights, strict=True))
        if len(weights) == 1:
            return LinearScore(weights[0], bias)
        # Where parts are not read, the whole vector's discriminant stands in, on the same scale.
        whole = lens.facets[0]
        rough = whole.discriminant(draft.concept[0])
        best = [stack[:10] for stack in self.listed.centred] if len(self.listed) else draft.examples
        lifts = scored(best, draft.weights) - lens.chance(draft.weights)
        rough *= scale * float(lifts.mean()) / max(float((best[0] @ rough).mean()), 0.5)
        rough_bias = LEVEL - scale * level - float(whole.centre @ rough)
        return LinearScore(weights[0], bias, weights[1], rough, rough_bias)

    def _answered(
        self, weights: list[Floats], bias: float, scale: float
    ) -> tuple[list[Floats], float]:
        """Push each example and negative that is not clear of the line, and its like, past it."""
        draft, lens = self.draft, self.draft.lens
        yes = scale * draft.held_out if draft.look.several else scored(draft.examples, weights)
        margins = np.concatenate([yes, scored(self.negatives, weights)], dtype=float) + bias
        signs = np.where(np.arange(len(margins)) < len(yes), 1.0, -1.0)
        # An example from elsewhere has set the level already. It only resists being pulled down.
        elsewhere = np.flatnonzero(~self.in_library)
        margins[elsewhere] = np.maximum(margins[elsewhere], answers.MARGIN)
        if (signs * margins >= answers.MARGIN).all():
            return weights, bias
        stacks = zip(draft.examples, self.negatives, self.listed.centred, strict=True)
        best = chosen([np.vstack(each) for each in stacks], weights)
        nodes = lens.nodes(best)
        similar = np.maximum(nodes @ nodes[: len(signs)].T, 0)
        strengths, shift = answers.pulls(similar[: len(signs)], margins, signs)
        ridges = np.where(np.arange(len(nodes)) < len(signs), *_ANSWER_STIFFNESS[::-1])
        extra = regressed(lens, best, similar @ strengths, ridges)
        return [ours + more for ours, more in zip(weights, extra, strict=True)], bias + shift


def fit_looks(
    examples: PictureVectors,
    setting: Setting,
    negatives: PictureVectors | None = None,
    neighbours: int | None = None,
    ridge: float | None = None,
) -> tuple[SortedExamples, list[LookFit]]:
    setting = setting.uncrowded
    if negatives is None or not len(negatives):
        negatives = examples[:0]
    lesson = study(examples.whole, negatives.whole, setting)
    negatives = replace(negatives[-len(lesson.negatives) :], whole=lesson.negatives)
    facets = [Facet(lesson.background, lesson.centre, *_WHOLE_RIDGES)]
    if examples.parts is not None and negatives.parts is not None and setting.parts:
        centre = lesson.centre_of(setting.parts, setting.packaged_parts)
        facets.append(Facet(setting.parts, centre, *_PARTS_RIDGES, of_parts=True))
    if (width := len(lesson.centre) / _USUAL_WIDTH) > 1:
        facets = [
            replace(f, ridge=width * f.ridge, graph_ridge=width * f.graph_ridge) for f in facets
        ]
    if ridge is not None:
        facets = [replace(facet, ridge=ridge) for facet in facets]

    def lifts(look: Look) -> Floats:
        draft = Draft.of(facets, look, examples[look.numbers], negatives[:0])
        scores = scored(draft.lens.centred(examples), draft.weights)
        chance = draft.lens.chance(draft.weights)
        typical = middle(draft.held_out if look.several else scores[look.numbers] / 2)
        return (scores - chance) / max(typical - chance, 1e-6)

    lesson = rejoined(lesson, np.asarray(examples.whole, np.float32), lifts)
    given = np.vstack([*(look.vectors for look in lesson.looks), lesson.negatives])

    def fit(look: Look, first: int) -> LookFit:
        draft = Draft.of(facets, look, examples[look.numbers], negatives)
        listed = draw_up(draft, setting.pictures, given, lesson.radius)
        graph = None
        if len(listed) >= _FEWEST_FOR_GRAPH:
            draft, graph = draft.refined(listed.centred, neighbours or NEIGHBOURS)
        against = draft.lens.centred(negatives)
        there = listed.given[first : first + len(look.numbers)]
        refused = scored(against, draft.weights)[listed.given[len(given) - len(negatives) :]]
        answered = np.concatenate([draft.held_out[there] if look.several else [], refused])
        evidence = gather(draft, listed, graph, answered)
        return LookFit(draft, listed, against, there, evidence)

    firsts = np.cumsum([0, *(len(look.vectors) for look in lesson.looks)]).tolist()
    return lesson, list(map(fit, lesson.looks, firsts))
