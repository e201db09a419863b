"""A second opinion on small boxes, from zoom's close-up of each.

OWL-ViT draws tight boxes around small things, but hardly tells one kind of them from another.
"""

import math

import numpy as np

from suchlike.learn.decision import SPAN
from suchlike.regions.boxes.looking import LINE, Found
from suchlike.regions.boxes.overlaps import box_of
from suchlike.regions.views import See
from suchlike.regions.zoom.candidates import framing
from suchlike.regions.zoom.concept import PatchConcept
from suchlike.regions.zoom.scales import coverage, pooled

_HOPELESS = -3.0  # Log-odds.
# Log-odds for each unit of raw score above zoom's level, for e times as many boxes, and for 1.
# Where a thing is all over a photo, zoom has taken some of it for background and scores it low.
_OF_SCORE, _OF_MANY, _OF_ONE = 12.0, 1.2, -4.6
_MANY = 100  # More boxes than these say no more.
_COVERED = 0.3  # Of a patch.


def checked(found: Found, concept: PatchConcept, size: tuple[int, int], see: See) -> Found:
    """`size` is the photo's."""
    hopeful = np.flatnonzero(found.logits > _HOPELESS)
    many = min(max(1, int((found.logits > LINE).sum())), _MANY)
    logits = found.logits + _OF_ONE + _OF_MANY * math.log(many)
    for at in hopeful:
        box = box_of(found.corners[at])
        view = framing(box, *size)
        white, cover = concept.whiten(view, see(view)), coverage(view, box)
        vector = pooled(white, cover)
        likeness = concept.likeness(view, white)[cover > _COVERED].max(initial=0)
        margin = concept.raw_score(vector, float(likeness)) - concept.level
        logits[at] += _OF_SCORE * margin - SPAN * concept.penalty(vector)
    order = hopeful[np.argsort(-logits[hopeful], kind="stable")]
    return Found(found.corners[order], logits[order])
