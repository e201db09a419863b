"""What the examples say on their own: their bursts, their looks, and the odd ones out."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from suchlike.errors import InputError
from suchlike.learn.background import Background
from suchlike.learn.copies import copy_radius, squared_distances, unit
from suchlike.learn.discriminant import Decorrelator, Floats
from suchlike.learn.fitting.setting import Setting
from suchlike.learn.pool import Rows, middle

MOST_LOOKS = 4
_MOST_EXAMPLES = 512  # Of more than these, an even sample is used.
_MOST_LINKED = 64
# Similarities, as parts of the usual one between an example and the example nearest to it:
_LINK = 0.24  # Groups of examples that are this alike share a look.
_LOOSE_LINK = 0.12  # The same, among examples too few to form groups, or so many that any do.
_COHESION = 0.3  # The examples of a smaller look must be this alike.
_SUSPECT = 0.2  # An example less like its look than this looks wrong.
# Of the lift that a look gives its own examples: enough for a suspect, and for a look, to join it.
_RECOGNISED, _RECOGNISED_LOOK = 0.08, 0.2
_LEAST_USUAL = 0.2
# Examples that share less than this part of the library's variance may be most of the library.
_STANDING_OUT = 0.12
_ONE_SIDED = 0.12  # Of the library's variance: the squared distance between those two means.
_TRUST_OF_ONE = 0.85  # One example cannot show whether it stands out.


@dataclass(frozen=True)
class Look:
    """Examples that are alike. A burst shares a weight of about one."""

    numbers: Rows  # Which of the examples.
    vectors: Floats
    weights: Floats
    pairs: Floats  # The weight of each pair of examples: none within a burst.

    @property
    def count(self) -> float:
        return float(self.weights.sum())

    @property
    def several(self) -> bool:
        """Whether there is more than one example, or one burst."""
        return float(self.pairs.sum()) > 0.5

    def usual(self, values: Floats) -> float:
        """Between the mean and the median of a value that each example has."""
        order = np.argsort(values)
        below = np.cumsum(self.weights[order]) - self.weights[order] / 2
        median = np.interp(self.count / 2, below, values[order])
        return float(median + self.weights @ values / self.count) / 2

    def agreement(self, vectors: Floats) -> float | None:
        """The mean product of two separate examples, given as `vectors`. None if there is one."""
        total = float(self.pairs.sum())
        return float((vectors @ vectors.T * self.pairs).sum()) / total if total > 0.5 else None


@dataclass(frozen=True)
class SortedExamples:
    """The examples, sorted out, and the background against which they are seen."""

    looks: tuple[Look, ...]
    suspects: tuple[int, ...]
    negatives: Floats
    background: Decorrelator
    centre: Floats  # Where the photos that do not match lie, on the whole.
    radius: float  # The squared distance within which two photos are near copies.
    trust: float  # How far the library's mean stands for photos that do not match.

    def centre_of(self, background: Decorrelator, packaged: Background | None) -> Floats:
        """The like of `centre` in another space."""
        return _centre(background, packaged, self.trust)


def study(examples: Floats, negatives: Floats | None, setting: Setting) -> SortedExamples:
    """Sort out examples of shape (n, d)."""
    library, packaged = setting.library, setting.packaged
    examples = _checked(examples, library.dimensions)
    if not len(examples):
        raise InputError("Give at least one example.")
    if negatives is None or not len(negatives):
        negatives = examples[:0]
    negatives = _checked(negatives, library.dimensions)[-_MOST_EXAMPLES:]
    background = setting.whole
    if packaged is None and not library.count:
        # Nothing is known but the examples' size.
        spread = float(np.mean(examples.astype(np.float64) ** 2))
        background = Decorrelator(library.mean, np.eye(library.dimensions) * spread)
    # Without a library, examples that are very alike may be of a narrow domain and not a burst.
    radius = float(copy_radius(background)) * (1 - 5 / (library.count + 10))
    used = np.linspace(0, len(examples) - 1, min(len(examples), _MOST_EXAMPLES)).round().astype(int)
    whole = _look(examples, used, radius)

    # Where most of the library matches, its mean is the concept's own and says nothing of the rest.
    shared = whole.agreement(whole.vectors - background.mean.astype(np.float32))
    # Many examples measure it well enough to tell a broad concept from that.
    enough = _STANDING_OUT * np.clip(np.sqrt(10 / whole.count), 0.25, 1) * background.variance
    trust = _TRUST_OF_ONE if shared is None else float(np.clip(shared / enough, 0, 1))
    # But a library whose mean is like that of photos in general is not mostly of one thing.
    odd = float(np.square(background.mean - _centre(background, packaged, 0)).sum())
    trust = max(trust, 1 - (odd / (_ONE_SIDED * background.variance)) ** 2)
    if packaged is None:
        trust *= library.count / (library.count + 2)
    centre = _centre(background, packaged, trust)

    groups = _group(unit(whole.vectors - centre), whole)
    looks = tuple(_look(examples, used[groups == k], radius) for k in sorted(set(groups) - {-1}))
    suspects = tuple(used[groups < 0].tolist())
    return SortedExamples(looks, suspects, negatives, background, centre, radius, trust)


def rejoined(
    lesson: SortedExamples, examples: Floats, lifts: Callable[[Look], Floats]
) -> SortedExamples:
    """Give the largest look those other looks and suspects that it finds by itself.

    Photos of one thing can be unlike as wholes. `lifts` gives all the examples' scores under a
    look, from 0 for a picture without the thing to 1 for a typical example.
    """
    main, *others = sorted(lesson.looks, key=lambda look: -look.count)
    if not others and not lesson.suspects:
        return lesson
    found = lifts(main)
    apart = [look for look in others if found[look.numbers].mean() < _RECOGNISED_LOOK]
    suspects = tuple(number for number in lesson.suspects if found[number] < _RECOGNISED)
    numbers = [look.numbers for look in lesson.looks if not any(look is own for own in apart)]
    numbers.append(np.array([n for n in lesson.suspects if n not in suspects], np.intp))
    main = _look(examples, np.sort(np.concatenate(numbers)), lesson.radius)
    return replace(lesson, looks=(main, *apart), suspects=suspects)


def _centre(background: Decorrelator, packaged: Background | None, trust: float) -> Floats:
    anchor = packaged.mean if packaged else np.zeros_like(background.mean)
    return (anchor + trust * (background.mean - anchor)).astype(np.float32)


def _checked(vectors: Floats, dimensions: int) -> Floats:
    vectors = np.asarray(vectors, np.float32)
    if vectors.size and (vectors.ndim != 2 or vectors.shape[1] != dimensions):
        raise InputError(
            f"The examples must have the shape (n, {dimensions}), not {vectors.shape}."
        )
    if not np.isfinite(vectors).all():
        raise InputError("An example's vector holds NaN or infinity.")
    return vectors


def _look(examples: Floats, numbers: Rows, radius: float) -> Look:
    vectors = examples[numbers]
    same = np.clip(2 - squared_distances(vectors, vectors) / (0.75 * radius), 0, 1)
    np.fill_diagonal(same, 1)
    weights = 1 / same.sum(1)
    return Look(numbers, vectors, weights, np.outer(weights, weights) * (1 - same))


def _group(directions: Floats, whole: Look) -> NDArray[np.intp]:
    """Each example's look, or -1 for one that is like no other."""
    together = np.zeros(len(directions), np.intp)
    if not whole.several:
        return together
    similar = directions @ directions.T
    nearest = np.where(whole.pairs > 0, similar, -1).max(1)
    usual = max(middle(nearest), _LEAST_USUAL)

    some = np.linspace(0, len(similar) - 1, min(len(similar), _MOST_LINKED)).round().astype(int)

    def linked(part: float) -> Floats:
        members = np.zeros((len(some), len(similar)), np.float32)
        members[:, some] = _link(similar[np.ix_(some, some)], whole.weights[some], part * usual)
        return members[members.any(1)]

    members = linked(_LINK if whole.count <= 12 else _LOOSE_LINK)
    sizes = members.sum(1)
    pairs = (members @ (whole.pairs > 0) * members).sum(1)
    cohesion = (members @ (similar * (whole.pairs > 0)) * members).sum(1) / (pairs + 1e-9)
    solid = sizes > max(1.5, 0.6 * np.sqrt(sizes.sum()))
    solid &= (cohesion > _COHESION * usual) | (sizes == sizes.max())
    # An example on its own is a look only where too few others agree to outvote it.
    outvoted = sizes.sum() > 3.5 and sizes[solid].sum() > 0.55 * sizes.sum()
    members = members[solid] if outvoted else linked(_LOOSE_LINK)
    if len(members) > MOST_LOOKS:
        return together
    groups: NDArray[np.intp] = (similar @ members.T / members.sum(1)).argmax(1)
    if outvoted:
        others = members[groups] * (whole.pairs > 0)
        mean = (similar * others).sum(1) / (others.sum(1) + 1e-9)
        odd = (mean + (similar * (others > 0)).max(1)) / 2 < _SUSPECT * usual
        if whole.weights[odd].sum() < 0.45 * whole.count:
            groups[odd] = -1
    return groups


def _link(similar: Floats, weights: Floats, least: float) -> Floats:
    """Average linkage down to `least`. Each row holds the weights of one group, or nothing."""
    members, sizes = np.diag(weights), weights.copy()
    similar = similar.copy()
    np.fill_diagonal(similar, -9)
    while True:
        a, b = divmod(int(similar.argmax()), len(similar))
        if similar[a, b] < least:
            return members
        merged = (sizes[a] * similar[a] + sizes[b] * similar[b]) / (sizes[a] + sizes[b])
        similar[a] = similar[:, a] = merged
        similar[b] = similar[:, b] = similar[a, a] = -9
        members[a] += members[b]
        sizes[a] += sizes[b]
        members[b] = 0
