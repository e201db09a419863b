"""The closer look at one look's best photos, for `find` and for `teach` alike."""

from dataclasses import dataclass

import numpy as np

from suchlike.learn.cutoff import judge_graph
from suchlike.learn.discriminant import Floats
from suchlike.learn.graph import NEIGHBOURS
from suchlike.learn.looks import Look, SortedExamples
from suchlike.learn.pool import Pool
from suchlike.learn.shortlist import Shortlist, connect, draw_up, every_nth

SHORTLIST = 512  # Photos, shared out among the looks.
_CROWDED = 0.5  # A shortlist with this share of matches may be too short.
_STILL_ALIKE = 0.7  # And so may one whose last photo has this part of a member's score.


@dataclass(frozen=True)
class Finding:
    """A shortlist, and the verdict on it."""

    shortlist: Shortlist
    margins: Floats  # How far each of its rows is above the cut-off.
    vectors: Floats  # Those of its rows, without near copies.
    belief: Floats  # That each of `vectors` matches.


def rough_scores(lesson: SortedExamples, discriminants: Floats, pool: Pool) -> list[Floats]:
    """The one pass over the pool: every photo's score, for each column of `discriminants`."""
    products = pool.dot(discriminants) if len(pool) else discriminants[:0]
    return [products[:, k] - level for k, level in enumerate(lesson.centre @ discriminants)]


def look_closer(
    lesson: SortedExamples,
    look: Look,
    discriminant: Floats,
    pool: Pool,
    rough: Floats,
    neighbours: int | None = None,
) -> tuple[Shortlist, Finding]:
    """The best photos, and the finding on them.

    If the matches run on past them, the finding is on a thinner sample that reaches further.
    """
    size = round(SHORTLIST / len(lesson.looks) ** 0.7)
    head = draw_up(lesson, look, discriminant, pool, rough, size)

    def examine(listed: Shortlist) -> Finding:
        if not len(listed.rows):
            return Finding(listed, listed.rough, listed.vectors, listed.rough)
        graph, firsts, nodes = connect(lesson, listed.vectors, neighbours or NEIGHBOURS)
        verdict = judge_graph(lesson, look, graph, listed.vectors[firsts], discriminant)
        return Finding(listed, verdict.margins[nodes], listed.vectors[firsts], verdict.belief)

    if head.complete or not len(head.rows):
        return head, examine(head)
    # With no room for what does not match, a verdict on the best could take a part for the whole.
    usual, best = _usual_score(lesson, look, discriminant, head), None
    if head.rough[-1] < _STILL_ALIKE * usual:
        best = examine(head)
        if np.mean(best.margins > 0) < _CROWDED:
            return head, best

    thin = size * 5 // 8
    reach = max(int(np.count_nonzero(rough > 0.35 * min(usual, head.rough[-1]))), 2 * size)
    # A power of two seldom changes with the pool's rounding, or with a few more photos.
    step = 2 ** int(np.ceil(np.log2(min(reach, len(pool)) / thin)))
    among = every_nth(len(pool), step)
    wide = examine(draw_up(lesson, look, discriminant, pool, rough, thin, among))
    if np.count_nonzero(wide.margins > 0) * step > 0.8 * size:
        return head, wide
    return head, best or examine(head)


def _usual_score(
    lesson: SortedExamples, look: Look, discriminant: Floats, head: Shortlist
) -> float:
    """What a member that is not an example should score."""
    centred = look.vectors - lesson.centre
    shared = look.agreement(centred)
    if shared is None:
        return 0.9 * float(head.rough[:10].mean())
    mean = look.mean - lesson.centre
    return float(mean @ discriminant) * shared / (float(mean @ mean) or 1.0)
