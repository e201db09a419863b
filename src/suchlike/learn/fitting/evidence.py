"""What is known about where a look's matches end, as named inputs. None has a unit.

A photo's lift is its score less that of a picture without the thing.
"""

from dataclasses import dataclass

import numpy as np

from suchlike.learn.copies import unit
from suchlike.learn.discriminant import Floats
from suchlike.learn.fitting.draft import Draft
from suchlike.learn.fitting.graph import NeighbourGraph
from suchlike.learn.fitting.lens import Weights, chosen, scored
from suchlike.learn.fitting.shortlist import Shortlist
from suchlike.learn.pool import middle

LEVELS = np.linspace(0.1, 1.35, 51)  # Where a cut-off may lie, in parts of a typical match's lift.
SMALL = 256  # Fewer photos than these may hold too few matches to show how a typical one scores.
_BLUR = 0.08
_WIDEST_LEAD = (
    1.2  # Of matches over other photos, as a multiple of the variance among the examples.
)
_LEAST_LIFT = 3.0  # Less says only that the thing is very common.


@dataclass(frozen=True)
class Evidence:
    # "one" example or "several", either of them "in a small library"; or too "few" photos for a
    # graph, or "none".
    case: str
    chance: float  # The score of a picture without the thing.
    typical: float  # The lift of a typical match, in standard deviations of the library's scores.
    inputs: dict[str, float]
    places: dict[str, Floats]  # For each of `LEVELS`, what speaks against cutting there.


def gather(
    draft: Draft, shortlist: Shortlist, graph: NeighbourGraph | None, answered: Floats
) -> Evidence:
    """`answered` has the scores of the library's other photos: those that the user has judged.

    Without them, every yes would make the thing seem rarer.
    """
    look, weights, listed = draft.look, draft.weights, shortlist.centred
    chance = draft.lens.chance(weights)
    scores = scored(listed, weights) - chance
    lifts = -np.sort(-np.concatenate([scores, answered[:: shortlist.step] - chance]))
    own, usual = draft.lifts
    small, top = len(scores) < SMALL, float(lifts[:10].sum()) / 10
    case, typical = ("several", (usual + top) / 2) if look.several else ("one", top)
    if small:
        case, typical = f"{case} in a small library", usual
    typical = max(typical, 0.1 * own)
    if small and look.several:
        # Examples that are very alike may be of a narrow domain, where everything scores high.
        shared = max(usual - _WIDEST_LEAD * look.count * max(own - usual, 0.002 * own), 0)
        chance, typical, own, lifts = (
            chance + shared,
            typical - shared,
            own - shared,
            lifts - shared,
        )
    lifts, scores = lifts / typical, scores / typical

    near = np.exp(-0.5 * ((lifts - LEVELS[:, None]) / _BLUR) ** 2).sum(1)
    places = {"crowding": near / (near + (lifts > LEVELS[:, None]).sum(1) + 2)}
    inputs = {
        "constant": 1.0,
        "lift": float(np.log(max(typical, _LEAST_LIFT))),
        "single": float(not look.several),
        "own": own / typical,  # Examples that differ much score far higher than new matches do.
    }
    places["nothing"] = 1.0 * (float(lifts.max(initial=0)) < LEVELS)
    if graph is None:
        return Evidence("few" if len(scores) else "none", chance, typical, inputs, places)

    inputs["top"] = float(lifts[:10].mean())
    inputs["depth"] = float(lifts[:30].mean())
    inputs["crowd"] = middle(scores)
    inputs["breadth"] = float(np.log1p(np.count_nonzero(lifts > 0.6)))
    inputs |= _learning(draft, listed, typical) | _kinship(draft, graph, scores)
    return Evidence(case, chance, typical, inputs, places | {"links": _links_cut(graph, scores)})


def _learning(draft: Draft, listed: Weights, typical: float) -> dict[str, float]:
    """Whether learning from the library's photos helped. Mere look-alikes do not."""
    plain = draft.plain
    own, usual = plain.lifts
    best = float(scored(listed, plain.weights).max()) - plain.lens.chance(plain.weights)
    return {
        # Before the photos were learned from, which lifts the best of them whatever they show.
        "plain_best": best / usual,
        "gain": float(np.log(typical / (usual if draft.look.several else own))),
        "accord": float(unit(plain.concept[0]) @ draft.found[0]),
    }


def _kinship(draft: Draft, graph: NeighbourGraph, scores: Floats) -> dict[str, float]:
    """Whether the examples sit among the best photos as those sit among one another."""
    examples = draft.lens.nodes(chosen(draft.examples, draft.weights))
    between = examples @ graph.nodes.T
    shares = draft.look.weights / draft.look.count
    top = np.argsort(-scores)[:8]
    ours = draft.look.agreement(examples) or 0.5
    theirs = (np.square(graph.nodes[top].sum(0)).sum() - len(top)) / (len(top) * (len(top) - 1))
    apart = ours + theirs - 2 * shares @ between[:, top].mean(1)  # 0 if they are of one kind.
    return {
        "welcome": float(shares @ np.sort(between, 1)[:, -3:].mean(1)),
        "apart": float(apart / (max(ours, 0) + 0.1)),
    }


def _links_cut(graph: NeighbourGraph, scores: Floats) -> Floats:
    """How many photos each level parts from their three nearest, for each photo that it keeps."""
    kept = scores > LEVELS[:, None]
    parted = kept[:, graph.nearest[:, :3]] != kept[:, :, None]
    return np.asarray(np.sqrt(parted.mean(2).sum(1) / np.maximum(kept.sum(1), 1)))
