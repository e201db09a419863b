"""The signs that the matches end at some place in a ranking. None has a unit or a dimension."""

import numpy as np

from suchlike.learn.copies import unit
from suchlike.learn.discriminant import Floats
from suchlike.learn.graph import NeighbourGraph
from suchlike.learn.looks import Look, SortedExamples
from suchlike.learn.pool import Rows


def end_signs(
    lesson: SortedExamples, look: Look, graph: NeighbourGraph, vectors: Floats, scores: Floats
) -> tuple[Rows, Floats]:
    """The numbers of photos that might match, from none to all, and a row of signs for each.

    `vectors` and `scores` are those of the graph's photos.
    """
    total = len(scores)
    order = np.argsort(-scores, kind="stable")
    ends = np.r_[0 : min(total, 96), 96:total:4, total]
    width = 1 + np.sqrt(ends).astype(int)
    before, after = np.maximum(ends - width, 0), np.minimum(ends + width, total)
    head = np.maximum(ends, min(3, total) * (ends == 0))  # With no match, see what is turned down.

    def mean(values: Floats, start: Rows | int, stop: Rows) -> Floats:
        sums = np.concatenate([[0], np.cumsum(values[order], dtype=np.float64)])
        means: Floats = (sums[stop] - sums[start]) / np.maximum(stop - start, 1)
        return means

    examples = lesson.directions(look.vectors)
    share = look.weights / look.count
    each = graph.directions @ examples.T
    likeness = each @ share
    measured = look.agreement(examples)
    best = float(np.sort(likeness)[-3:].mean())
    # How alike two members are. Most signs are told as parts of it.
    agreement = 0.7 * best if measured is None else measured
    level = max(agreement, 0) + 0.1

    sums = np.zeros((total + 1, vectors.shape[1]), np.float32)
    np.cumsum(graph.directions[order], 0, out=sums[1:])
    lengths = np.einsum("ij,ij->i", sums, sums)
    among = (lengths[head] - head + agreement) / (head * (head - 1) + 1)
    across = mean(likeness, 0, head)
    # A two-sample test: near zero if the examples and the photos kept are of one kind.
    apart = agreement + among - 2 * across

    def between(middle: Rows, stop: Rows) -> tuple[Floats, Floats]:
        """How alike photos `middle:stop` are to those before them, and to each other."""
        shared = np.einsum("ij,ij->i", sums[middle], sums[stop]) - lengths[middle]
        count = stop - middle
        own = lengths[stop] - lengths[middle] - 2 * shared - count
        return shared / np.maximum(middle * count, 1), (own + agreement) / (count * (count - 1) + 1)

    inward, _ = between(before, ends)
    onward, _ = between(ends, after)
    halves, second_half = between(ends * 2 // 3, ends)
    beyond, among_beyond = between(ends, np.minimum(2 * ends + 2, total))

    # Half of the members should be more like the examples than an example left out is.
    pairs = look.pairs.sum(1)
    left_out = ((examples @ examples.T * look.pairs).sum(1) + 1e-3 * agreement) / (pairs + 1e-3)
    above = total - np.searchsorted(np.sort(likeness), left_out)
    expected = float(share @ np.log(2 * above + 1))

    places = np.argsort(order)
    weights = graph.weights / (graph.weights.sum(1, keepdims=True) + 1e-6)
    mine, theirs = np.broadcast_arrays(places[:, None], places[graph.nearest])

    def crossing(links: Floats) -> Floats:
        """The weight of the links that each end would cut."""
        first, last = np.minimum(mine, theirs).ravel(), np.maximum(mine, theirs).ravel()
        steps = np.bincount(first + 1, links.ravel(), total + 1)
        cut: Floats = np.cumsum(steps - np.bincount(last + 1, links.ravel(), total + 1))[ends]
        cut /= np.maximum(np.minimum(ends, total - ends), 1)
        return cut

    raw_examples = unit(look.vectors)
    cosine = unit(vectors) @ (share @ raw_examples)
    raw_agreement = look.agreement(raw_examples)
    if raw_agreement is None:
        raw_agreement = float(np.sort(cosine)[-3:].mean())
    farther = np.log((np.maximum(1 - cosine, 0) + 0.01) / (max(1 - raw_agreement, 0) + 0.01))
    farther = np.clip(farther, -1.5, 1.5)

    ranked = scores[order]
    padded = np.concatenate([ranked[:1], ranked, ranked[-1:]])
    closest = each.max(1)
    welcome = float(share @ np.sort(each, 0)[-3:].mean(0))
    columns = (
        # The place, and the gap in the scores there.
        ends == 0,
        ends == total,
        np.log(ends + 1),
        ends / total,
        np.sqrt(padded[ends] - padded[ends + 1]),
        np.sqrt(padded[before] - padded[after + 1]),
        (padded[ends] + padded[ends + 1]) / 2,
        mean(scores, 0, head),
        # Whether the photos kept are of the examples' kind.
        mean(likeness, before, ends) / level,
        mean(likeness, ends, after) / level,
        across / level,
        among / level,
        apart / level,
        np.arcsinh(10 * apart / level / np.sqrt(1 / look.count + 1 / np.maximum(head, 1))),
        # Whether they are one cluster, and all of it.
        inward / (np.maximum(among, 0) + 0.1),
        onward / (np.maximum(among, 0) + 0.1),
        (second_half - halves) / level,
        beyond / level,
        (among_beyond - beyond) / level,
        np.log(ends + 1) - expected,
        (agreement - left_out.min()) / level,
        np.sqrt(np.abs(crossing(weights * (mine < theirs)))),
        np.sqrt(np.abs(crossing(weights * (mine > theirs)))),
        np.sqrt(np.abs(crossing(np.broadcast_to(np.arange(mine.shape[1]) < 3, mine.shape) / 3))),
        # Whether the examples sit in it as its members do.
        welcome - mean(graph.closeness[:, :3].mean(1), 0, head),
        mean(closest - graph.closeness[:, 0], before, ends),
        mean(farther, before, ends),
        mean(farther, ends, after),
        # The same for every place.
        1 / look.count,
        agreement,
        best / level,
        farther.mean(),
        cosine.mean(),
        likeness.mean() / level,
        np.log(min(lesson.library_size, 300) + 10),
    )
    return ends, np.stack(np.broadcast_arrays(*columns), 1, dtype=np.float32)
