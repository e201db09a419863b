"""Trains the scorer's network on the searches that `simulate.py` wrote. It needs PyTorch."""

import argparse
import time
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from simulate import A_FILE, NAMES
from torch.nn import functional

from suchlike.archive import pack, unpack
from suchlike.atomic import replacing
from suchlike.learn.scoring.network import FILE, GROUPS, ROUNDS, VALUES, Network, Nodes, Operations

WIDTH, HIDDEN, PAIRS, BATCH = 64, 112, 16, 20
COLUMNS = 26  # The first features are likenesses as they are,
NEW = 4 * COLUMNS  # and this one marks the photos of a new batch.
SURROUNDINGS = [*range(NEW + 8, NEW + 14), NEW + 23]  # These do not depend on what is sought.
HARM = 25  # So many matches of a thing that is absent do most of the harm that any number can.
MANY = 25  # From so many matches on, a thing is common.
SHARES = torch.tensor([1, 0.15, 3, 0.3, 1, 3])  # Of the losses.


class Torch(Operations):
    exp, log, relu, sigmoid = torch.exp, torch.log, torch.relu, torch.sigmoid
    softplus, linear = staticmethod(functional.softplus), staticmethod(functional.linear)

    def join(self, arrays, axis=-1):
        return torch.cat(list(arrays), axis)

    def normalised(self, x):
        return x * torch.rsqrt((x * x).mean(-1, keepdim=True) + 1e-5)

    def fixed(self, x):
        return x.detach()


def first_weights(features):
    shapes = {"start.in": (features + 6, HIDDEN), "start.out": (HIDDEN, WIDTH)}
    for number in range(ROUNDS):
        shapes[f"memory{number}"] = WIDTH + 4, GROUPS + 4 * VALUES
        shapes[f"summary{number}"] = GROUPS * (VALUES + 1), HIDDEN
        shapes[f"round{number}.in"] = WIDTH + 3 * GROUPS + 3 * VALUES + 2, HIDDEN
        shapes[f"round{number}.out"] = HIDDEN, WIDTH
    shapes |= {f"logit{number}": (WIDTH, 1) for number in range(ROUNDS + 1)}
    shapes |= {"no.pair": (5, PAIRS), "no.photo": (WIDTH, PAIRS), "no.negative": (WIDTH, PAIRS)}
    shapes |= {"no.out": (PAIRS, 3), "no.gain": (WIDTH, 3)}
    shapes |= {"present.in": (3 * WIDTH + 1, 48), "present.out": (48, 2)}
    shapes |= {"line.each": (6, 48), "line.all": (3 * WIDTH + 3, 48)}
    shapes |= {"line.in": (48, 48), "line.out": (48, 4)}
    layers = {name: torch.nn.Linear(*shape) for name, shape in shapes.items()}
    return {f"{n}.{w}": p for n, layer in layers.items() for w, p in layer.named_parameters()}


def losses(network, features, kernels, roles, targets, present):
    """Of the chances, in the end and before; of the order; of the examples; and of the outlook."""
    keys, negatives = roles.shape[1], kernels.shape[-1] - roles.shape[1]
    kernels = kernels / 127
    truth, weights, refused = targets[:, 0].clamp(0), targets[:, 1], targets[:, 2, -negatives:]
    states, logits, _ = network.run(Nodes(features, kernels[..., :keys]), roles)
    last, rows = logits[-1], refused.any(1).nonzero()[:, 0]
    said = torch.cat([states[rows, -negatives:], last[rows, -negatives:]], -1)
    taken = network.lowering(
        states[rows], last[rows], kernels[rows, ..., keys:], said, refused[rows]
    )
    lowered = last.index_add(0, rows, -taken)

    def entropy(logit, right):
        return functional.binary_cross_entropy_with_logits(logit, right, reduction="none")

    def error(logit):
        """Both parts reward honest chances. The square spends less on what cannot be seen."""
        return 0.2 * entropy(logit[..., 0], truth) + 2 * (logit[..., 0].sigmoid() - truth) ** 2

    # Weighing a search by its true number of matches would bias every chance.
    expected = (lowered[..., 0].detach().sigmoid() * weights).sum(1, keepdim=True)
    worth = weights / (expected + 5) ** 0.85
    early = sum(map(error, logits[1:-1])) / (ROUNDS - 1)
    example = roles[..., 1].sign()
    of_examples = (entropy(last[:, :keys, 0], truth[:, :keys]) * example).sum(1)

    lines = torch.linspace(-3.4, 2.2, 15)[:, None] + 0.4 * torch.rand(1)
    there, outlook = network.outlook(
        *(each[:, :keys] for each in (states, last, lowered)), roles, lines
    )
    above = (lowered.detach().mT > lines).float()
    own, new = weights.clone(), weights * (features[..., NEW] > 0.5)
    own[:, keys:] = 0
    harm = (1 - present[:, None]) * (1 - torch.exp(-(above @ own[..., None])[..., 0] / HARM))
    found, matches = f1(above, own, truth), (own * truth).sum(1, keepdim=True)
    outcomes = found, found * (matches / MANY).clamp(0, 1) ** 2, harm, f1(above, new, truth)
    known = torch.ones(len(present), 1, len(outcomes))
    known[:, 0, -1] = new.any(1)
    return (
        (error(lowered) * worth).sum(1),
        (early * worth).sum(1),
        disorder(lowered[:, :keys, 0], own[:, :keys], truth[:, :keys]),
        of_examples / (example.sum(1) + 2),
        entropy(there, present),
        (entropy(outlook, torch.stack(outcomes, -1)) * known).mean((1, 2)),
    )


def f1(above, weights, truth):
    kept, right = ((above @ each[..., None])[..., 0] for each in (weights, weights * truth))
    return 2 * right / (kept + (weights * truth).sum(1, keepdim=True) + 1e-6)


def disorder(logits, weights, truth):
    """One less a smooth average precision."""
    ahead = (2.5 * (logits[:, None] - logits[..., None])).sigmoid()
    right = weights * truth
    found, wrong = (ahead @ torch.stack([right, weights - right], -1)).unbind(-1)
    return (right * wrong / (found + 0.5 + wrong)).sum(1) / (right.sum(1) + 1e-6)


def batches(files, random):
    """Searches with about as many keys go together, so that little padding is left."""
    counts = np.concatenate([(roles[..., :3].sum(2) > 0).sum(1) for _, _, roles, *_ in files])
    while True:
        drawn = random.integers(len(counts), size=BATCH * 4)
        for chosen in random.permutation(drawn[np.argsort(counts[drawn])].reshape(-1, BATCH)):
            each = ([file[at % A_FILE] for file in files[at // A_FILE]] for at in chosen)
            features, kernels, roles, targets, present = map(np.stack, zip(*each, strict=True))
            padding = slice(counts[chosen].max(), roles.shape[1])
            arrays = (
                np.delete(features, padding, 1),
                np.delete(np.delete(kernels, padding, 2), padding, 3),
                *(np.delete(roles, padding, 1), np.delete(targets, padding, 2), present),
            )
            yield [torch.from_numpy(array).float() for array in arrays]


def varied(features, *rest):
    """In another domain, likenesses run on another scale.

    Without the noise on a photo's surroundings, the network would know the photo by them.
    """
    searches, nodes, width = features.shape
    noise = 0.07 * torch.randn(searches, 1, 1) + 0.03 * torch.randn(searches, 1, COLUMNS)
    features[..., :COLUMNS] *= noise.exp()
    noise = 0.07 * (torch.randn(searches, 1, width) + torch.randn(nodes, width))
    noise[..., SURROUNDINGS] += 0.2 * torch.randn(searches, nodes, len(SURROUNDINGS))
    noise[..., SURROUNDINGS] += 0.12 * torch.randn(searches, 1, len(SURROUNDINGS))
    return features + noise, *rest


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("searches", type=Path)
    parser.add_argument("--steps", type=int, default=30_000)
    parser.add_argument("--rate", type=float, default=3e-3)
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument("--out", type=Path, default=FILE)
    given = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    stems = sorted(
        str(p).removesuffix(".present.npy") for p in given.searches.glob("*.present.npy")
    )
    files = [[np.load(f"{stem}.{part}.npy", mmap_mode="r") for part in NAMES] for stem in stems]
    weights = first_weights(files[0][0].shape[2])
    if given.start:
        for name, array in unpack(given.start.read_bytes())[1].items():
            if name in weights:
                weights[name].data = torch.from_numpy(array.astype(np.float32))
    network, random = Network(weights, Torch()), np.random.default_rng(given.steps)

    # Muon, which trains small networks in far fewer steps, for all that is a proper matrix.
    matrices = {n: w for n, w in weights.items() if w.ndim == 2 and min(w.shape) >= PAIRS}
    rest = [w for n, w in weights.items() if n not in matrices]
    optimisers = [
        torch.optim.Muon(list(matrices.values()), given.rate, 0.5, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, given.rate, weight_decay=0.0),
    ]
    sums, started = np.zeros(len(SHARES)), time.monotonic()
    for step, batch in enumerate(islice(batches(files, random), given.steps), 1):
        each = torch.stack([loss.mean() for loss in losses(network, *varied(*batch))])
        (each @ SHARES).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 15)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = given.rate * min(
                step / 100, 1.01 - step / given.steps
            )
            optimiser.step()
            optimiser.zero_grad()
        sums += each.detach().numpy()
        if step % 500 == 0 or step == given.steps:
            print(step, (sums / 500).round(3), f"{time.monotonic() - started:.0f} s", flush=True)
            sums[:] = 0
            arrays = {n: w.detach().numpy().astype(np.float16) for n, w in weights.items()}
            with replacing(given.out) as file:
                file.write(pack({"format": "suchlike scorer"}, arrays))


if __name__ == "__main__":
    main()
