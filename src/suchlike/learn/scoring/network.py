"""The small network that turns likenesses into probabilities. `scripts/scorer` makes it.

In each round the keys are summed up in a `Memory`, to which every picture listens. So a picture is
judged alone, once the memories are there. Negatives come last and can only take away.

It is written once for NumPy and for PyTorch, which trains it: arrays may have a batch in front.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from suchlike.archive import unpack
from suchlike.learn.decision import chance
from suchlike.learn.scoring.views import sameness

FILE = Path(__file__).with_name("network.safetensors")
ROUNDS, GROUPS, VALUES = 4, 8, 12
# How each way of finding a picture's neighbours weighs its kernels.
_NEIGHBOURS = ((16, 0, 0), (0, 12, 0), (10, 4, 10))

Array = Any


class Nodes(NamedTuple):
    features: Array  # (pictures, features)
    kernels: Array  # (3, pictures, keys): likenesses of wholes, of parts, and in the graph.


class Memory(NamedTuple):
    """What one round knows of the keys."""

    groups: Array  # (keys, GROUPS): soft groups, such as the likely matches and the likely others.
    values: Array  # (keys, 3 VALUES): what a key tells the pictures near it.
    logits: Array  # (keys, 1)
    summary: Array  # (1, hidden)


class Operations:
    """What NumPy and PyTorch spell differently."""

    def join(self, arrays: Sequence[Array], axis: int = -1) -> Array:
        return np.concatenate(arrays, axis)

    def exp(self, x: Array) -> Array:
        return np.exp(x)

    def log(self, x: Array) -> Array:
        return np.log(x)

    def relu(self, x: Array) -> Array:
        return np.maximum(x, 0)

    def sigmoid(self, x: Array) -> Array:
        return chance(x)

    def softplus(self, x: Array) -> Array:
        return np.logaddexp(x, 0)

    def normalised(self, x: Array) -> Array:
        return x / np.sqrt(np.vecdot(x, x)[..., None] / x.shape[-1] + 1e-5)

    def linear(self, x: Array, weight: Array, bias: Array) -> Array:
        return x @ weight.T + bias

    def fixed(self, x: Array) -> Array:
        """Training does not follow it back."""
        return x


class Network:
    def __init__(self, weights: Mapping[str, Array], operations: Operations) -> None:
        self._weights, self._do = weights, operations

    def _layer(self, name: str, x: Array) -> Array:
        return self._do.linear(x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _two(self, name: str, x: Array) -> Array:
        return self._layer(f"{name}.out", self._do.relu(self._layer(f"{name}.in", x)))

    def run(
        self, nodes: Nodes, roles: Array, memories: Sequence[Memory] = ()
    ) -> tuple[Array, list[Array], list[Memory]]:
        """The pictures' states, their logits before each round and at the end, and the memories.

        Without `memories`, the first pictures must be the keys. `roles` are those of `Keys`.
        """
        do, memories, keys = self._do, list(memories), roles.shape[-2]
        whole, part, graph = (nodes.kernels[..., each, :, :] for each in range(3))
        real, same = (roles[..., :3].sum(-1) > 0)[..., None, :], sameness(whole)
        other = (1 - same) * real  # No picture speaks for itself, or for its burst.
        kernels = whole * other, part * other, graph * other
        near, crowding = [], [same @ roles[..., :3].clip(0, 1)]
        for of_whole, of_part, of_graph in _NEIGHBOURS:
            odds = do.exp(of_whole * whole + of_part * part + of_graph * graph) * other
            total = odds.sum(-1, keepdims=True) + 1
            near.append(odds / total)
            crowding.append(4 * do.log(total) / (of_whole + of_part + of_graph) - 2)
        state = self._two("start", do.join([nodes.features, *(c.clip(-3, 3) for c in crowding)]))
        logits = []
        for number in range(ROUNDS + 1):
            seen = do.normalised(state)
            logits.append(2 * self._layer(f"logit{number}", seen) - 2)
            if number == ROUNDS:
                break
            if number == len(memories):
                of_keys = seen[..., :keys, :], logits[-1][..., :keys, :]
                memories.append(self._remember(number, *of_keys, roles))
            memory = memories[number]
            mass = other @ memory.groups + 0.3
            heard = [3 * (kernel @ memory.groups) / mass for kernel in kernels]
            heard += [
                each @ memory.values[..., way * VALUES : (way + 1) * VALUES]
                for way, each in enumerate(near)
            ]
            # How many photos score higher, and how many about the same: a gap shows here.
            higher = do.sigmoid(do.fixed(2 * memory.logits.mT - 2 * logits[-1]))
            counts = [
                (each * other) @ roles[..., :1] for each in (higher, higher - higher * higher)
            ]
            heard += [do.log(count + 0.2).clip(-2, 8) / 3 for count in counts]
            hidden = self._layer(f"round{number}.in", do.join([seen, *heard])) + memory.summary
            state = state + self._layer(f"round{number}.out", do.relu(hidden))
        return seen, logits, memories

    def _remember(self, number: int, states: Array, logits: Array, roles: Array) -> Memory:
        do = self._do
        told = do.join([states, do.log(roles[..., :1] + 1) / 2, roles[..., 1:]])
        said = self._layer(f"memory{number}", told)
        gates, pooled = do.sigmoid(said[..., :GROUPS]), said[..., GROUPS : GROUPS + VALUES]
        count, example, rival = roles[..., :1], roles[..., 1:2], roles[..., 2:3]
        anchor, chance = count.clip(0, 1), do.sigmoid(logits)
        likely = chance * count
        groups = 2 * gates * do.join([
            *(likely, likely + 3 * example, example, chance * anchor),
            *(anchor + example, (1 - chance) * anchor + rival, count, rival),
        ])  # fmt: skip
        mass = groups.sum(-2, keepdims=True)
        means = (groups / (mass + 0.1)).mT @ pooled
        flat = means.reshape(*means.shape[:-2], 1, GROUPS * VALUES)
        summary = self._layer(
            f"summary{number}", do.join([flat, do.log(mass + 0.1).clip(-3, 9) / 3])
        )
        return Memory(groups, said[..., GROUPS + VALUES :], logits, summary)

    def lowering(
        self, states: Array, logits: Array, kernels: Array, negatives: Array, real: Array
    ) -> Array:
        """What negatives take off each logit. It is never less for one more of them.

        `kernels` are the pictures' with the negatives, which are given as their state and logit.
        """
        do = self._do
        whole, part, graph = (kernels[..., each, :, :, None] for each in range(3))
        lead = (logits[..., None] - negatives[..., None, :, -1:]).clip(-6, 6) / 3
        pairs = do.join([4 * whole, 4 * part, 4 * graph, 4 * whole * whole, lead])
        hidden = self._layer("no.pair", pairs) + self._layer("no.photo", states)[..., None, :]
        hidden = hidden + self._layer("no.negative", negatives[..., :-1])[..., None, :, :]
        pulls = do.exp((2 * self._layer("no.out", do.relu(hidden)) - 3).clip(-20, 20))
        pulls = do.log(1 + (pulls * real[..., None, :, None]).sum(-2))
        return (pulls * do.softplus(self._layer("no.gain", states))).sum(-1, keepdims=True)

    def outlook(
        self, states: Array, logits: Array, lowered: Array, roles: Array, lines: Array
    ) -> tuple[Array, Array]:
        """From the keys: the logit of the library's having a match, and what `lines` would give.

        For each line, of shape (lines, 1), that is the logits of the F1 to expect, of the part of
        that which is due to the thing's being common, of the harm of the matches if it is absent,
        and of the F1 in a new batch. Mistakes go together, as when all the dogs are wrong, so this
        does not follow from the photos' own chances.
        """
        do, count = self._do, roles[..., :1]
        chances = do.sigmoid(do.fixed(lowered))
        before, after = do.sigmoid(do.fixed(logits)) * count, chances * count
        total, left = (each.sum(-2, keepdims=True) + 1e-4 for each in (before, after))
        best = before * before / ((before * before).sum(-2, keepdims=True) + 1e-9)
        examples = roles[..., 1:2] / (roles[..., 1:2].sum(-2, keepdims=True) + 1e-6)
        means = [each.mT @ states for each in (best, before / total, examples)]
        told = do.join([*means, do.log(total) / 2])
        said = self._two("present", told)
        present = 2 * said[..., :1] + do.softplus(said[..., 1:]) * do.log(left / total)

        above = do.sigmoid(4 * (do.fixed(lowered).mT - lines))
        kept, right = above @ count, above @ after
        sure = above @ (after * chances)
        sizes = [do.log(kept + 0.1) / 2, do.log(right + 0.1) / 2, lines / 2 + 0 * kept]
        shares = [6 * right / (kept + left), 3 * right / (kept + 0.1), 3 * sure / (right + 0.1)]
        whole = do.fixed(do.join([told, present / 3, do.log(left) / 2]))
        hidden = self._layer("line.each", do.join(sizes + shares)) + self._layer("line.all", whole)
        return present[..., 0, 0], self._two("line", do.relu(hidden))


@cache
def packaged_network() -> Network:
    weights = unpack(FILE.read_bytes())[1]
    return Network({name: w.astype(np.float32) for name, w in weights.items()}, Operations())
