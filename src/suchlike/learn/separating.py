"""Turns what a closer look has found into linear weights, which judge any photo on its own."""

from dataclasses import dataclass

import numpy as np

from suchlike.learn.copies import leaders, squared_distances
from suchlike.learn.discriminant import Floats, default_ridge
from suchlike.learn.looks import Look, SortedExamples

_MOST_MEMBERS = 128
_MOST_RIVALS = 128
_STEPS = 4
# What an error costs: on an example, a photo found, a look-alike and a negative.
_EXAMPLE, _MEMBER, _RIVAL, _NEGATIVE = 0.5, 0.15, 1.5, 3.0
_LOW = 0.25  # What does not match should score no more than this.


@dataclass(frozen=True)
class Separator:
    """`weights . (x - centre)` is about 1 for the members that it was fitted to."""

    weights: Floats
    left_out: Floats  # What each of them would score, had it been left out.
    examples_left_out: Floats  # The same for the examples alone.


def separate(lesson: SortedExamples, look: Look, vectors: Floats, belief: Floats) -> Separator:
    """Fit the examples and the photos believed to match, against those that only look like it.

    This is a least-squares machine with the background's covariance as its penalty. With nothing
    found and no look-alikes, it comes to the de-correlated discriminant.
    """
    # An example that is left out must take its burst with it.
    near = squared_distances(look.vectors, look.vectors) < 1.2 * lesson.radius
    examples = look.vectors[np.unique(leaders(near))]
    members = np.flatnonzero(belief > 0.5)
    members = members[:: len(members) // _MOST_MEMBERS + 1]
    others = np.flatnonzero(belief <= 0.5)
    trust = _MEMBER / _EXAMPLE * (2 * belief[members] - 1)
    count = len(examples) + float(trust.sum())
    likeness = (vectors[others] - lesson.centre) @ (
        look.weights @ (look.vectors - lesson.centre) + trust @ (vectors[members] - lesson.centre)
    )
    rivals = others[np.argsort(-likeness, kind="stable")[:_MOST_RIVALS]]

    rows = np.vstack([examples, vectors[members], vectors[rivals], lesson.negatives])
    rows = rows.astype(np.float64) - lesson.centre
    positives = len(examples) + len(members)
    costs = np.concatenate(
        [
            np.full(len(examples), _EXAMPLE),
            _EXAMPLE * trust,
            _RIVAL * (1 - 2 * belief[rivals]),
            np.full(len(lesson.negatives), _NEGATIVE),
        ]
    )
    ridge = default_ridge(count) + 1
    solved = lesson.background.solve_once(rows, ridge)
    kernel = solved @ rows.T
    scale = float(np.median(np.diag(kernel)[:positives])) or 1.0
    kernel /= scale
    slack = 1 / (costs + 1e-9)
    targets = np.where(np.arange(len(rows)) < positives, 1, _LOW)

    # A look-alike counts only while it scores too high.
    active = np.arange(len(rows)) < positives
    for step in range(_STEPS):
        inverse = np.linalg.inv(kernel[np.ix_(active, active)] + np.diag(slack[active]))
        duals = inverse @ targets[active]
        scores = kernel[:, active] @ duals
        if step < _STEPS - 1:
            active[positives:] = scores[positives:] > _LOW
    typical = float(costs[:positives] @ scores[:positives] / costs[:positives].sum())
    typical = typical if typical > 1e-9 else 1.0
    left_out = (1 - duals / np.diag(inverse))[:positives] / typical
    weights = duals @ solved[active] / (scale * typical)
    return Separator(weights.astype(np.float32), left_out, left_out[: len(examples)])
