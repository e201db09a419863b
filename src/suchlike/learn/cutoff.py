"""Where the matches end in a shortlist, if there are any."""

from dataclasses import dataclass

import numpy as np

from suchlike.learn.cutoff_features import end_signs
from suchlike.learn.cutoff_network import beliefs
from suchlike.learn.discriminant import Floats
from suchlike.learn.graph import NeighbourGraph
from suchlike.learn.looks import Look, SortedExamples
from suchlike.learn.pool import Rows

# What it costs to show many photos of a concept that is absent. Missing all of one costs 1.
_ABSENT_COST = 0.8


@dataclass(frozen=True)
class Margins:
    """For each photo of a graph: how far it is above the cut-off, and the belief in its match."""

    margins: Floats
    belief: Floats


def judge_graph(
    lesson: SortedExamples, look: Look, graph: NeighbourGraph, vectors: Floats, discriminant: Floats
) -> Margins:
    scores = graph.score(lesson, look, discriminant)
    ends, signs = end_signs(lesson, look, graph, vectors, scores)
    belief = beliefs("end", signs)
    end = best_end(ends, belief)

    order = np.argsort(-scores, kind="stable")
    ranked = scores[order]
    if end == 0:
        level = np.clip(0.35, ranked[0] + 0.02, ranked[0] + 0.15)
    else:
        level = ranked[-1] - 0.05 if end == len(ranked) else (ranked[end - 1] + ranked[end]) / 2
    # A photo matches under every end that comes after it.
    later = np.cumsum(belief[::-1])[::-1][np.searchsorted(ends, np.argsort(order), "right")]
    later = later * (0.3 if end == 0 else 1)
    margins = scores - np.float32(level)
    if not len(lesson.negatives):
        return Margins(margins, later)
    lowered = lesson.discount(look, graph.steadied, margins)
    return Margins(lowered, later * np.exp(10 * (lowered - margins)))


def best_end(ends: Rows, belief: Floats) -> int:
    """The end with the best F1 to be expected, given the belief that each is the true one."""
    worth = 2 * np.minimum(ends[:, None], ends) / np.maximum(ends[:, None] + ends, 1)
    worth[:, 0] = -_ABSENT_COST * false_alarm(ends)
    return int(ends[(worth @ belief).argmax()])


def false_alarm(count: Rows | Floats) -> Floats:
    """How bad it is to show `count` photos when none matches: about 1 for a screenful."""
    cost: Floats = count / (count + 6) * (1 + 0.2 * np.log1p(count / 10))
    return cost
