"""Which of a picture's proposed boxes hold the thing: a de-correlated discriminant, and words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from suchlike.encoders.protocol import Proposals
from suchlike.learn.background import Background
from suchlike.learn.copies import unit
from suchlike.learn.discriminant import Decorrelator
from suchlike.learn.packaged import packaged_background
from suchlike.regions.boxes.overlaps import Floats, overlaps
from suchlike.regions.boxes.subjects import fits, shared_name

RIDGE = 2.0
OWN_SHARE = 0.1  # Of the background comes from the examples' own photos, for a new domain's sake.
# Log-odds are these weights on a box's likeness, on its lag behind the photo's best, and on 1.
OF_EXAMPLES = 7.0, 5.0, -2.9
OF_WORDS = 1.0, 0.5, 1.8
_NEARLY_BEST = 0.8  # Of the best overlap with a user's box.
_ALIKE = 8.0  # Logits for a box of a whole photo, for each unit of likeness to the other examples.
_AGAINST = 20.0  # Log-odds for each unit of cosine by which a box is more like a wrong one.


class Shown(NamedTuple):
    """The proposals in an example's picture, and the user's box there, if there is one."""

    proposals: Proposals
    corners: Floats | None


@dataclass(frozen=True, eq=False)
class Judge:
    mean: Floats
    whitening: Floats
    right: Floats  # Whitened and of unit length, one row for each example. So is `wrong`.
    wrong: Floats
    weights: Floats | None  # On a vector less `mean`.
    words: Floats | None

    @classmethod
    def of(
        cls,
        examples: Sequence[Shown],
        negatives: Sequence[Shown],
        words: Floats | None,
        kind: str,
    ) -> "Judge":
        """`kind` names the model, for what is packaged about its boxes."""
        words = None if words is None else unit(words)
        if not (pictures := [shown.proposals.vectors for shown in (*examples, *negatives)]):
            assert words is not None
            return cls(words[:0], words[:0], words[:0], words[:0], None, words)
        packaged = packaged_background(kind, "l2")
        around = Decorrelator.of(Background.of(np.vstack(pictures)), packaged, 1 - OWN_SHARE)
        mean, whitening = around.mean.astype(np.float32), around.whitening(RIDGE).astype(np.float32)
        boxed = [_fitting(shown) for shown in examples if shown.corners is not None]
        whole = [shown.proposals for shown in examples if shown.corners is None]
        right = np.reshape([one.vectors for one in boxed], (-1, len(mean)))
        if whole:
            name = words
            if name is None:
                lacking = [s.proposals if s.corners is None else _fitting(s) for s in negatives]
                name = shared_name([*boxed, *whole], lacking, kind)
            right = np.vstack([right, _named(whole, name, right, mean, whitening)])
        white, weights = (right - mean) @ whitening, None
        if len(white):
            typical = float(np.linalg.norm(white, axis=1).mean())
            weights = whitening @ unit(unit(white).mean(0)) / (typical + 1e-9)
        judge = cls(mean, whitening, unit(white), white[:0], weights, words)
        # What misled in a whole photo that is marked as wrong is its best box.
        wrong = [
            _fitting(shown).vectors[0]
            if shown.corners is not None
            else shown.proposals.vectors[judge.evidence(shown.proposals)[0].argmax()]
            for shown in negatives
        ]
        wrong_ones = unit((np.reshape(wrong, (-1, len(mean))) - mean) @ whitening)
        return cls(mean, whitening, judge.right, wrong_ones, weights, words)

    def evidence(self, proposals: Proposals) -> Floats:
        """For each box, its log-odds if it is its photo's best, and what counts for its lag."""
        vectors = proposals.vectors
        each: list[tuple[tuple[float, float, float], Floats]] = []
        if self.weights is not None:
            each.append((OF_EXAMPLES, (vectors - self.mean) @ self.weights))
        if self.words is not None:
            each.append((OF_WORDS, _by_words(proposals, self.words)))
        both = np.mean([[a * x + c, b * x] for (a, b, c), x in each], axis=0)
        if len(self.wrong):
            some = np.flatnonzero(both[0] > min(-4, both[0].max() - 1))
            white = unit((vectors[some] - self.mean) @ self.whitening)
            right = (white @ self.right.T).max(1) if len(self.right) else 0.6
            lead = right - (white @ self.wrong.T).max(1)
            both[0, some] = np.minimum(both[0, some], _AGAINST * lead)
        return np.asarray(both, np.float32)


def logits(evidence: Floats) -> Floats:
    """Of all the boxes of one photo. Beside a clear instance, a weak box is seldom another."""
    own, lagging = evidence
    return np.asarray(own + np.minimum(lagging - lagging[own.argmax()], 0))


def _by_words(proposals: Proposals, words: Floats) -> Floats:
    return np.asarray((proposals.vectors @ words + proposals.shifts) * proposals.scales)


def _fitting(shown: Shown) -> Proposals:
    """Of the proposals that fit the user's box, the one that is least like the whole photo."""
    assert shown.corners is not None
    photo = shown.proposals
    fit = overlaps(shown.corners[None], photo.corners)[0]
    usual = np.where(fit >= _NEARLY_BEST * fit.max(), photo.vectors @ photo.vectors.mean(0), np.inf)
    return Proposals(*(part[[usual.argmin()]] for part in photo))


def _named(
    photos: Sequence[Proposals], name: Floats, boxed: Floats, mean: Floats, whitening: Floats
) -> Floats:
    """For each photo, the vector of the box that best fits the name and the other examples."""
    odds = [fits(photo, name[None])[:, 0] for photo in photos]
    first = [photo.vectors[some.argmax()] for photo, some in zip(photos, odds, strict=True)]
    white, chosen = unit((np.vstack([first, boxed]) - mean) @ whitening), []
    for photo, some, own in zip(photos, odds, white, strict=False):
        others = (white.sum(0) - own) / max(1, len(white) - 1)
        likeness = unit((photo.vectors - mean) @ whitening) @ others
        chosen.append(photo.vectors[(some + _ALIKE * likeness).argmax()])
    return np.array(chosen)
