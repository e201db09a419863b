"""The scorer: fitted to a concept and a library, it gives any photo its chance."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.decision import (
    LEVEL,
    SPAN,
    Judged,
    best_line,
    chance,
    cutoff_for,
    line_for_later,
    scores_of,
    sparing,
)
from suchlike.learn.discriminant import Floats
from suchlike.learn.pictures import Pictures, PictureVectors
from suchlike.learn.pool import Rows, in_pieces
from suchlike.learn.scoring.candidates import standardised
from suchlike.learn.scoring.evidence import Evidence
from suchlike.learn.scoring.gathering import Gathered, Scan, gather
from suchlike.learn.scoring.graph import Marks, Placed
from suchlike.learn.scoring.network import Memory, packaged_network
from suchlike.learn.scoring.sought import Sought
from suchlike.learn.scoring.unlabelled import Unlabelled
from suchlike.learn.scoring.views import Viewer, Views
from suchlike.learn.sifting import sifted

Logits = NDArray[np.float32]

_PIECE = 128  # So many pictures' parts fit the processor's cache.
_MOST_NEGATIVES = 256
_SAMPLE, _ENOUGH = 3000, 50  # A sample has at least so many photos, and so many matches.
_GLANCE = 128  # Candidates, which are enough to count that far.
_LINES = np.linspace(-2.2, 2.4, 47, dtype=np.float32)  # Logits: no match has a chance under 0.1.
_HOPELESS = 0.3  # With less chance of being there, nothing matches.
_UNKNOWN = -6.0  # The logit of a photo of which nothing is known.
_FEW = 4  # While there are no more examples than these, one yes can turn the concept.
_ALL_UP_TO = 3000  # Pictures. More are sifted.
_COPY = 0.95, 0.98  # Between these likenesses to an example, a photo becomes a near copy of it.


@dataclass(frozen=True)
class Negatives:
    marks: Marks
    states: Floats  # The network's, and then the logit.


@dataclass(frozen=True)
class Scorer:
    viewer: Viewer
    evidence: Evidence
    memories: list[Memory]
    hint: Floats  # Its product with a whole vector is in about the order of the logits.
    negatives: Negatives | None = None
    line: float = 0.0  # The logit above which a photo matches, until strictness moves it.
    present: float = 1.0  # The chance that the library has a match, the examples aside.
    suspects: tuple[int, ...] = ()  # The examples that look wrong. They count all the same.

    def logits(self, pictures: Pictures, rows: Rows) -> Logits:
        """Of these rows. Each depends on its own picture alone."""
        if self._blind_to(pictures):
            return np.full(len(rows), _UNKNOWN, np.float32)
        logits = [np.zeros(0, np.float32)]
        for piece in in_pieces(rows, _PIECE):
            new = 0.0 if pictures.new is None else pictures.new[piece].astype(np.float32)
            logits.append(self._judge(self.viewer(pictures, piece), new))
        return _rounded(np.concatenate(logits))

    def judge(
        self,
        pictures: Pictures,
        strictness: float = 0.0,
        scanned: Floats | None = None,
        recall: Callable[[Rows], Logits] | None = None,
    ) -> Judged:
        """Of many pictures, only the matches and the best others are judged exactly.

        A caller may have `scanned` them with `hint` already, or `recall` some of their logits.
        """
        logits_of = recall or partial(self.logits, pictures)
        if len(pictures) <= max(_ALL_UP_TO, pictures.listed or 0):
            logits = logits_of(np.arange(len(pictures)))
            return Judged.of(logits, self.line, self.present).at(strictness)
        hints = pictures.whole.dot(self.hint[:, None])[:, 0] if scanned is None else scanned
        if self.viewer.text is not None and pictures.words:
            hints = standardised(hints) + standardised(pictures.words.cosines(self.viewer.text))

        def exact(rows: Rows) -> Logits:
            return scores_of(logits_of(rows), self.line)

        cutoff = cutoff_for(strictness)
        scores = sifted(pictures.whole, hints, exact, cutoff, pictures.listed)
        logits = _rounded(self.line + SPAN * (scores - LEVEL))
        return Judged(scores, chance(logits), self.present, cutoff)

    def _blind_to(self, pictures: Pictures) -> bool:
        """With no example, no guess and nothing read, nothing speaks for any photo."""
        words = pictures.words
        seen = words and (words.has_map or words.read.any())
        return not (len(self.evidence.probes.whole) or seen)

    def _listen(self, views: Views, placed: Placed, new: Floats | float) -> tuple[Floats, Floats]:
        nodes = self.evidence.nodes(views, placed, new)
        states, logits, _ = packaged_network().run(nodes, self.evidence.keys.roles, self.memories)
        return states, logits[-1]

    def _judge(self, views: Views, new: Floats | float) -> Logits:
        placed = self.evidence.graph.place(views)
        logits = self._lowered(placed, *self._listen(views, placed, new))[:, 0]
        # Someone who shows a photo expects its near copies first.
        nearest = (views.whole @ self.evidence.probes.whole.T).max(1, initial=0)
        gain = np.maximum(200 * (nearest - _COPY[0]) - logits, 0)
        return np.asarray(logits + np.interp(nearest, _COPY, (0, 1)) * gain, np.float32)

    def _lowered(self, placed: Placed, states: Floats, logits: Floats) -> Logits:
        if no := self.negatives:
            kernels, real = no.marks.kernels(placed), np.ones(len(no.states), np.float32)
            logits = logits - packaged_network().lowering(states, logits, kernels, no.states, real)
            logits -= 1e-4 * len(real)  # More than rounding could add with one more of them.
        return np.asarray(logits, np.float32)


def _rounded(logits: Floats) -> Logits:
    """A product's last bits depend on a row's place in it, and on the processor."""
    return np.asarray(np.round(logits * 256) / 256, np.float32)


class _Learned(NamedTuple):
    """From the examples and the words. The scorer has no line yet."""

    scorer: Scorer
    gathered: Gathered
    states: Floats  # The keys',
    logits: Floats  # in a column.
    answered: bool  # The latest example is a photo of the library, and so may be a yes.


def fit(sought: Sought, library: Unlabelled) -> Scorer:
    learned, examples = _learned(sought, library), sought.examples
    scorer, logits = _with_line(learned, sought.negatives, library.pictures)
    if (sought.text is None) < len(examples) <= _FEW and learned.answered:
        boxed = min(sought.boxed * len(examples) / max(len(examples) - 1, 1), 1.0)
        without = _learned(replace(sought, examples=examples[:-1], boxed=boxed), library)
        earlier, _ = _with_line(without, sought.negatives, library.pictures)
        anchors, counts = learned.gathered.anchors, learned.gathered.counts
        before = Judged.of(earlier.logits(library.pictures, anchors), earlier.line, 1)
        return replace(scorer, line=sparing(scorer.line, logits, counts, before))
    return scorer


def _learned(sought: Sought, library: Unlabelled) -> _Learned:
    return cast(_Learned, library.searches.get(sought.digest(), partial(_learn, sought, library)))


def _learn(sought: Sought, library: Unlabelled) -> _Learned:
    scan = Scan.of(sought, library)
    gathered = gather(scan, step_for(scan))
    keys, viewer, anchors = gathered.evidence.keys, gathered.viewer, len(gathered.anchors)
    states, (*_, logits), memories = packaged_network().run(gathered.keys, keys.roles)
    shares = chance(logits[:, 0]) * (keys.roles[:, 0] + 3 * keys.roles[:, 1])
    hint = viewer.whole.damped(shares @ keys.marks.whole[:, : len(viewer.whole.mean)])
    doubtful = logits[anchors : anchors + len(gathered.examples), 0] < 0
    suspects = tuple(gathered.examples[doubtful].tolist())
    scorer = Scorer(viewer, gathered.evidence, memories, hint, suspects=suspects)
    return _Learned(scorer, gathered, states, logits, bool(scan.inside[-1:].any()))


def step_for(scan: Scan) -> int:
    """A large library is seen through one picture in so many, which holds enough matches.

    Among all of them, the best would be one corner of a common thing. Negatives have no say.
    """
    if (step := len(scan.scores) // _SAMPLE + 1) == 1:
        return step
    gathered = gather(scan, step, _GLANCE)
    logits = packaged_network().run(gathered.keys, gathered.evidence.keys.roles)[1][-1]
    matches = chance(logits[: len(gathered.anchors), 0]) @ gathered.counts
    return max(int(step * min(matches / _ENOUGH, 1)), 1)


def _with_line(
    learned: _Learned, negatives: PictureVectors | None, pictures: Pictures
) -> tuple[Scorer, Logits]:
    """And the anchors' logits."""
    scorer, gathered, states, logits, _ = learned
    if negatives:
        views = scorer.viewer.of(negatives[-_MOST_NEGATIVES:])
        placed = gathered.evidence.graph.place(views)
        said = np.hstack(scorer._listen(views, placed, 0.0))
        scorer = replace(scorer, negatives=Negatives(Marks.of(placed, gathered.nodes), said))
    lowered, roles = scorer._lowered(gathered.placed, states, logits), gathered.evidence.keys.roles
    outlook = packaged_network().outlook(states, logits, lowered, roles, _LINES[:, None])
    present, own = float(chance(outlook[0])), lowered[: len(gathered.anchors), 0]
    present *= not scorer._blind_to(pictures)
    hopeless = present < _HOPELESS  # Then the line is for the photos to come, and above these.
    line = best_line(_LINES, chance(outlook[1]), own, gathered.counts * (not hopeless), present)
    line = line_for_later(line, own, gathered.counts) if hopeless or not len(own) else line
    return replace(scorer, line=line, present=present), own
