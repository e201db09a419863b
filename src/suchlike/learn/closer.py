"""The closer look at one look's best photos, for `find` and for `teach` alike."""

from dataclasses import dataclass

import numpy as np

from suchlike.learn.cutoff import Verdict, judge_graph
from suchlike.learn.discriminant import Floats
from suchlike.learn.graph import NEIGHBOURS
from suchlike.learn.looks import Lesson, Look
from suchlike.learn.pool import Pool
from suchlike.learn.shortlist import Shortlist, draw_up, every_nth

SHORTLIST = 512  # Photos, shared out among the looks.
_CROWDED = 0.5  # A shortlist with this share of matches may be too short.


@dataclass(frozen=True)
class Finding:
    """A shortlist and the verdict on it. Each of its rows stands for `step` rows of the pool."""

    shortlist: Shortlist
    verdict: Verdict
    step: int = 1

    @property
    def margins(self) -> Floats:
        """One for each row of the shortlist."""
        return self.verdict.margins[self.shortlist.node]


def rough_scores(lesson: Lesson, discriminants: Floats, pool: Pool) -> list[Floats]:
    """The one pass over the pool: every photo's score, for each column of `discriminants`."""
    products = pool.dot(discriminants) if len(pool) else discriminants[:0]
    return [products[:, k] - level for k, level in enumerate(lesson.centre @ discriminants)]


def look_closer(
    lesson: Lesson,
    look: Look,
    discriminant: Floats,
    pool: Pool,
    rough: Floats,
    neighbours: int | None = None,
) -> tuple[Finding, Finding | None]:
    """The finding on the best photos and, if the matches run on past them, on a thinner sample."""
    size = round(SHORTLIST / len(lesson.looks) ** 0.5)

    def examine(size: int, step: int) -> Finding:
        among = every_nth(len(pool), step) if step > 1 else None
        listed = draw_up(
            lesson, look, discriminant, pool, rough, size, neighbours or NEIGHBOURS, among
        )
        if listed.graph is None:
            return Finding(listed, Verdict(rough[:0], rough[:0]), step)
        verdict = judge_graph(lesson, look, listed.graph, listed.vectors, discriminant)
        return Finding(listed, verdict, step)

    best = examine(size, 1)
    head = best.shortlist
    if head.complete or head.graph is None:
        return best, None
    share = float((best.margins > 0).mean())
    # With no room for what does not match, the verdict may mistake a part for the whole.
    usual = _usual_score(lesson, look, discriminant, head)
    if share < _CROWDED and head.rough[-1] < 0.7 * usual:
        return best, None

    thin = size * 5 // 8
    reach = max(int(np.count_nonzero(rough > 0.35 * min(usual, head.rough[-1]))), 2 * size)
    # A power of two seldom changes with the pool's rounding, or with a few more photos.
    step = 2 ** int(np.ceil(np.log2(min(reach, len(pool)) / thin)))
    wide = examine(thin, step)
    found = int((wide.margins > 0).sum()) * step
    return best, wide if found > 0.8 * size else None


def _usual_score(lesson: Lesson, look: Look, discriminant: Floats, head: Shortlist) -> float:
    """What a member that is not an example should score."""
    centred = look.vectors - lesson.centre
    shared = look.agreement(centred)
    if shared is None:
        return 0.9 * float(head.rough[:10].mean())
    mean = look.mean - lesson.centre
    return float(mean @ discriminant) * shared / (float(mean @ mean) or 1.0)
