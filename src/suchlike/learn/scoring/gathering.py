"""Gathers the evidence of one search: its candidates, its anchors and its keys."""

from dataclasses import dataclass

import numpy as np

from suchlike.learn.copies import unit
from suchlike.learn.discriminant import Floats
from suchlike.learn.pool import Rows, best_rows
from suchlike.learn.scoring.anchors import thinned
from suchlike.learn.scoring.candidates import candidates, scanned
from suchlike.learn.scoring.evidence import (
    Evidence,
    Ranking,
    columns_of,
    ladder_of,
    scales_of,
    weights_of,
)
from suchlike.learn.scoring.expansion import Expansion, chooser_of, expanded
from suchlike.learn.scoring.graph import Graph, Marks, Placed
from suchlike.learn.scoring.keys import Keys
from suchlike.learn.scoring.likeness import Probes
from suchlike.learn.scoring.network import Nodes
from suchlike.learn.scoring.sought import Sought
from suchlike.learn.scoring.unlabelled import Unlabelled
from suchlike.learn.scoring.views import Viewer, Views

CANDIDATES, ANCHORS, EXAMPLES, RIVALS = 400, 120, 24, 16
_IDENTICAL = 0.998  # The likeness of a picture to itself, whatever was rounded.
_MOST_EXAMPLES = 256


@dataclass(frozen=True)
class Scan:
    """A concept, and one pass over the library for it."""

    sought: Sought
    library: Unlabelled
    viewer: Viewer
    used: Rows  # Of the examples,
    examples: Views
    inside: Floats  # and whether each is in the library.
    scores: Floats

    @classmethod
    def of(cls, sought: Sought, library: Unlabelled) -> "Scan":
        viewer, used = _viewer(sought, library), _spaced(len(sought.examples), _MOST_EXAMPLES)
        examples = viewer.of(sought.examples[used])
        scores, inside = scanned(examples, sought.examples.whole[used], viewer, library)
        return cls(sought, library, viewer, used, examples, inside, scores)


@dataclass(frozen=True)
class Gathered:
    """The evidence of one search, with the pictures that it came from."""

    viewer: Viewer
    evidence: Evidence
    keys: Nodes
    placed: Placed  # The keys,
    nodes: Placed  # and the nodes of the graph.
    anchors: Rows  # The library's rows that are the first keys.
    examples: Rows  # The examples that come next.
    candidates: Rows  # The rows from which the anchors were drawn, in their order, and then bursts.
    weights: Floats  # How many photos each stands for.

    @property
    def counts(self) -> Floats:
        """How many photos each anchor stands for."""
        return self.evidence.keys.roles[: len(self.anchors), 0]


def gather(scan: Scan, step: int = 1, count: int = CANDIDATES) -> Gathered:
    """From so many candidates, among one in `step` of the library's pictures."""
    sought, viewer, examples = scan.sought, scan.viewer, scan.examples
    pictures = scan.library.pictures
    rows, counts, views, leading = candidates(scan.scores, step, count, viewer, pictures)
    probes = Probes.of(examples, viewer, views[:32], views[len(views) // 2 :][-32:])
    views = views if len(leading) == len(views) else views[leading]
    likenesses, weights = probes.likenesses(views), counts[leading]
    first = weights_of(likenesses, weights, len(examples), sought.text is not None)
    known = weights, probes.part, float(probes.weights.sum())
    scores = expanded(views, likenesses @ first, *known)
    graph, nodes = Graph.of(views, chooser_of(views, scores, *known), sought.neighbours)
    shown = _spaced(len(examples), EXAMPLES)
    shares = probes.weights[shown] * probes.weights.sum() / max(probes.weights[shown].sum(), 1e-6)
    of_shown = graph.place(examples[shown])
    expansion = Expansion.of(nodes, scores / first.sum(), weights, shares @ of_shown.links)
    ranking = Ranking(first, expansion)
    scores = ranking.scores(likenesses, nodes)

    # The keys: anchors, examples and rivals, in that order.
    order = np.argsort(-scores, kind="stable")
    kept, stands_for = thinned(weights[order], ANCHORS, 0.3)
    places, rivals = order[kept], _rivals(examples, viewer, scan.library)
    of_rivals = probes.likenesses(rivals)
    nearest = best_rows(of_rivals @ ranking.weights, min(RIVALS, len(rivals)))
    placed = nodes[places].joined(of_shown, graph.place(rivals[nearest]))
    of_examples = probes.likenesses(examples[shown], left_out=True)
    likenesses = np.vstack([likenesses[places], of_examples, of_rivals[nearest]])
    roles = np.zeros((len(placed), 4), np.float32)
    anchors, given = slice(len(places)), slice(len(places), len(places) + len(shown))
    roles[anchors, 0], roles[given.stop :, 2], roles[given, 3] = stands_for, 1, scan.inside[shown]
    roles[given, 1] = shares
    marks = Marks.of(placed, nodes)
    keys = Keys.of(marks, roles, kernels := marks.kernels(placed))

    columns = columns_of(likenesses, placed, kernels, ranking, keys)
    scales = scales_of(columns[anchors], stands_for, columns[given], roles[given, 1])
    reached = weights @ ranking.expansion.walks.clip(0, 1)
    context = _context(scan, roles, float(scan.inside @ probes.weights), reached)
    ladder = ladder_of(nodes, scores, weights)
    evidence = Evidence(probes, graph, ranking, keys, ladder, scales, context)
    facts = np.vstack([views.facts[places], examples.facts[shown], rivals.facts[nearest]])
    described = Nodes(evidence.features(facts, placed, columns, 0, np.sign(roles[:, 1])), kernels)
    every = np.concatenate([leading[order], np.delete(np.arange(len(rows)), leading)])
    chosen = rows[leading[places]], scan.used[shown], rows[every], counts[every]
    return Gathered(viewer, evidence, described, placed, nodes, *chosen)


def _context(scan: Scan, roles: Floats, inside: float, reached: Floats) -> Floats:
    """What is the same for every picture, each of about the size of 1."""
    viewer, (photos, examples, rivals) = scan.viewer, roles[:, :3].sum(0)
    sizes = (
        min(np.log1p(photos), 10) / 4 - 1.5,
        np.log1p(examples) - 1,
        examples < 1.5,
        not examples,
    )
    given = np.log1p(inside), inside > 0, scan.sought.boxed, np.log1p(rivals) / 2
    domain = 2 * viewer.whole.narrowness, viewer.whole.general.any()
    spaces = [each is not None for each in (viewer.parts, viewer.second, viewer.text)]
    level, walks = 30 * scan.library.text_level(scan.sought.text), np.log1p(reached)
    # Where a longer walk reaches no more photos, it has filled a cluster.
    growth = np.append(walks[0] - 3, 2 * np.diff(walks) - 1)
    return np.array([*sizes, *given, *domain, *spaces, level, *growth], np.float32)


def _viewer(sought: Sought, library: Unlabelled) -> Viewer:
    examples = sought.examples
    with_parts = not len(examples) or (
        examples.parts is not None and examples.parts[:, 0].any(1).mean() > 0.5
    )
    in_words = len(examples) and examples.words is not None and examples.words.any(1).all()
    parts, second = library.parts if with_parts else None, library.words if in_words else None
    return Viewer(library.whole, parts, second, sought.text)


def _spaced(total: int, most: int) -> Rows:
    """Up to `most` of so many, evenly, and with the latest."""
    return np.linspace(0, total - 1, min(total, most)).round().astype(np.intp)


def _rivals(examples: Views, viewer: Viewer, library: Unlabelled) -> Views:
    if not library.rivals:
        return examples[:0]
    rivals, size = viewer.of(library.rivals), len(viewer.whole.mean)
    likeness = unit(rivals.whole[:, :size]) @ unit(examples.whole[:, :size]).T
    return rivals[likeness.max(1, initial=0) < _IDENTICAL]
