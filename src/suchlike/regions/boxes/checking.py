"""A second opinion on small boxes, from zoom's close-up of each.

OWL-ViT draws tight boxes around small things, but hardly tells one kind of them from another.
"""

import numpy as np

from suchlike.learn.decision import SPAN
from suchlike.regions.boxes.looking import LINE, Found
from suchlike.regions.boxes.overlaps import box_of
from suchlike.regions.views import See
from suchlike.regions.zoom.candidates import framing
from suchlike.regions.zoom.concept import PatchConcept
from suchlike.regions.zoom.scales import coverage, pooled

_HOPELESS = -3.0  # Log-odds.
_SLOPE = 12.0  # Log-odds for each unit of raw score.
# A lone box has to score as zoom's matches do. In a crowd, all score lower if the light or the
# scale is not the examples', so each is held against the better ones there.
_ALONE, _IN_CROWD = -4.7, 1.3
_CROWD, _BETTER = 6, 0.75  # With so many boxes both count the same; and the quantile.
_COVERED = 0.3  # Of a patch.


def checked(found: Found, concept: PatchConcept, size: tuple[int, int], see: See) -> Found:
    """`size` is the photo's."""
    corners, logits = (part[found.logits > _HOPELESS] for part in found)
    scores, penalties = np.zeros((2, len(corners)))
    for at, box in enumerate(map(box_of, corners)):
        view = framing(box, *size)
        white, cover = concept.whiten(view, see(view)), coverage(view, box)
        vector = pooled(white, cover)
        likeness = concept.likeness(view, white)[cover > _COVERED].max(initial=0)
        scores[at] = concept.raw_score(vector, float(likeness))
        penalties[at] = SPAN * concept.penalty(vector)
    crowd = scores[logits > LINE]
    share = len(crowd) ** 2 / (len(crowd) ** 2 + _CROWD**2)
    alone = _ALONE - _SLOPE * concept.level
    among = _IN_CROWD - _SLOPE * np.quantile([*crowd, concept.level], _BETTER)
    logits = logits + _SLOPE * scores + (1 - share) * alone + share * among - penalties
    order = np.argsort(-logits, kind="stable")
    return Found(corners[order], logits[order])
