"""A concept at the level of patches: what to look for, where to look first, and what counts."""

from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

from suchlike.archive import Arrays
from suchlike.learn.copies import unit
from suchlike.learn.decision import LEVEL, SPAN, Judged, chance
from suchlike.photos.geometry import Box
from suchlike.regions.views import Tokens, View
from suchlike.regions.whitening import Whitening
from suchlike.regions.zoom.candidates import blob, extent

Floats = NDArray[np.float32]

# The widths, in patches, at which a concept knows its thing.
SPANS = (0.7, 1.0, 1.5, 2.2, 3.3, 5.0, 8.0, 12.0)
CLOSE_UP_SHARE = 0.6  # Of a score. The rest is the likeness of the lead that it checks.

REACH = 0.15  # Of strictness.

_VERSION = 2
# The first version had only the raw score at which matches begin. This slope keeps its scores
# as they were, and these log-odds are about those of a calibrated line.
_USUAL_SLOPE, _USUAL_LINE, _USUAL_PRIOR = 12.0, -0.5, 0.7


@dataclass(frozen=True, eq=False)
class PatchConcept:
    """Everything is fixed when it is learned, so a photo's score depends on that photo alone.

    Glances and closer views have a background each, and are indexed 0 and 1 below. A close-up's
    *raw score* is a weighted cosine. Its log-odds are `line + slope * (raw - level)`.
    """

    means: Floats  # (2, d)
    matrices: Floats  # (2, d, d), which whiten tokens. Every vector below is whitened.
    detectors: Floats  # (2, len(SPANS), d), of unit length.
    outline: Floats  # (d,): picks the thing's patches in a close-up.
    weights: Floats  # (d,): tells the mean of those patches from its look-alikes.
    negatives: Floats  # (m, d): such means, of things that the user has ruled out.
    places: Floats  # (m, 2): where the thing was seen, as fractions of the width and height.
    habit: float = 0.0  # From 0 to 1: how far `places` foretell the next one.
    level: float = 0.5  # The raw score at which matches begin, before any strictness.
    line: float = _USUAL_LINE
    slope: float = _USUAL_SLOPE
    prior: float = _USUAL_PRIOR  # The log-odds of its being there, if the best photos just match.
    promising: float = 1.0  # A lead of this likeness is checked at once.
    cutoff: float = LEVEL
    suspects: tuple[int, ...] = ()  # Examples that do not look like the others.

    def at_strictness(self, strictness: float) -> "PatchConcept":
        return replace(self, cutoff=LEVEL + REACH * strictness)

    def judged(self, scores: Floats, present: float = 1.0) -> Judged:
        """Photos by the scores of their best finds."""
        return Judged(scores, chance(self.logits(scores)), present, self.cutoff)

    def logits(self, scores: Floats) -> Floats:
        return np.asarray(self.line + SPAN * (scores - LEVEL), np.float32)

    def whiten(self, view: View, tokens: Tokens) -> Floats:
        """Whitened tokens of unit length."""
        scale = min(view.level, 1)
        return unit(Whitening(self.means[scale], self.matrices[scale])(tokens))

    def likeness(self, view: View, white: Floats) -> Floats:
        """Each patch's cosine to the thing at each of `SPANS`: (rows, columns, spans)."""
        return np.asarray(white @ self.detectors[min(view.level, 1)].T)

    def promise(self, view: View, tokens: Tokens) -> float:
        """A view's best likeness, on the scale of scores."""
        best = float(self.likeness(view, self.whiten(view, tokens)).max())
        return self._scaled(best)

    def describe(self, view: View, white: Floats) -> tuple[Floats, Box]:
        """The vector and the box of whatever in a close-up is most like the thing."""
        heat = white @ self.outline
        middle = np.array([view.box.x + view.box.width / 2, view.box.y + view.box.height / 2])
        away = (((view.centres() - middle) / (view.box.width, view.box.height)) ** 2).sum(-1)
        row, column = np.unravel_index(((heat - heat.min()) * np.exp(-away)).argmax(), heat.shape)
        weights = blob(heat, int(row), int(column))
        return unit(np.tensordot(weights, white, 2)), extent(view, weights)

    def raw_score(self, vector: Floats, likeness: float) -> float:
        """The evidence of a close-up's vector and of the lead that it checks."""
        return CLOSE_UP_SHARE * float(vector @ self.weights) + (1 - CLOSE_UP_SHARE) * likeness

    def score(self, vector: Floats, likeness: float) -> float:
        """Before the negatives have their say."""
        return self._scaled(self.raw_score(vector, likeness))

    def penalty(self, vector: Floats) -> float:
        """What a score loses for being more like a negative than like the examples."""
        nearer = (self.negatives @ vector - vector @ self.outline).max(initial=0)
        return 2 * float(nearer) * self.slope / SPAN

    def _scaled(self, raw: float) -> float:
        return LEVEL + self.slope * (raw - self.level) / SPAN

    def to_arrays(self) -> Arrays:
        arrays = {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)}
        return arrays | {
            "version": np.array(_VERSION),
            "matrices": self.matrices.astype(np.float16),  # They are rounded when learned.
            "suspects": np.array(self.suspects, np.int64),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "PatchConcept":
        """The inverse of `to_arrays`. Raises ValueError for anything else."""
        if "version" in arrays and arrays["version"].tolist() == 1:
            usual = {"line": _USUAL_LINE, "slope": _USUAL_SLOPE, "prior": _USUAL_PRIOR}
            arrays = arrays | {name: np.array(value) for name, value in usual.items()}
        elif "version" in arrays and arrays["version"].tolist() != _VERSION:
            raise ValueError("another version of suchlike made its zoom detector")
        if missing := {"version", *(field.name for field in fields(cls))} - arrays.keys():
            raise ValueError(f"its zoom detector lacks {', '.join(sorted(missing))}")
        size = arrays["outline"].size
        shapes = {
            "means": (2, size),
            "matrices": (2, size, size),
            "detectors": (2, len(SPANS), size),
            "outline": (size,),
            "weights": (size,),
            "negatives": (arrays["negatives"].size // max(size, 1), size),
            "places": (arrays["places"].size // 2, 2),
        }
        numbers = ("habit", "level", "line", "slope", "prior", "promising", "cutoff")
        for name, shape in (shapes | dict.fromkeys(numbers, ())).items():
            array = arrays[name]
            if array.shape != shape or not (np.abs(array.astype(float)) < 1e5).all():
                raise ValueError(f"its zoom detector has bad {name}")
        suspects = arrays["suspects"]
        if suspects.ndim != 1 or suspects.dtype.kind != "i" or (suspects < 0).any():
            raise ValueError("its zoom detector has bad suspects")
        scalars = {name: float(arrays[name]) for name in numbers}
        if not size or not 0 <= scalars["habit"] < 1 or scalars["slope"] <= 0:
            raise ValueError("its zoom detector is empty, or has a bad habit or slope")
        if np.abs(arrays["detectors"]).max() > 1.001:
            raise ValueError("its zoom detector has bad detectors")
        vectors = {name: arrays[name].astype(np.float32) for name in shapes}
        return cls(**vectors, **scalars, suspects=tuple(suspects.tolist()))  # type: ignore[arg-type]
