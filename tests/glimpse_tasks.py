"""Generated images for glimpse, with labels that depend on a small part of each."""

import numpy as np
from PIL import Image

from suchlike.photos.geometry import Sizing

RED, BLUE = (235, 20, 20), (20, 20, 235)
# The colours of a mark's quarters. From afar, "checked" looks like "purple".
MARKS = {
    "red": [[RED] * 2] * 2,
    "blue": [[BLUE] * 2] * 2,
    "purple": [[(128, 20, 128)] * 2] * 2,
    "checked": [[RED, BLUE], [BLUE, RED]],
}
# The regions of a 4x4 grid to which the central one may point.
PLACES = (0, 3, 12, 15, 7, 9)


def marked(label, seed, size=(160, 120), side=10):
    """Dull blotches, with a small square of the label's colour unless the label is "none".

    Returns the picture and the square's centre.
    """
    random = np.random.default_rng([seed, *label.encode()])
    width, height = size
    blotches = random.uniform(70, 180, (6, 8, 1)) + random.normal(0, 4, (6, 8, 3))
    picture = blotches[np.arange(height) * 6 // height][:, np.arange(width) * 8 // width]
    x, y = (int(random.integers(length - side)) for length in size)
    if label != "none":
        picture[y : y + side, x : x + side] = np.kron(
            MARKS[label], np.ones((side // 2, side // 2, 1))
        )
    return picture.clip(0, 255).astype(np.uint8), (x + side / 2, y + side / 2)


def marked_set(labels, count, first_seed=0, **options):
    """Pictures, their labels, and their squares' centres."""
    names = [label for _ in range(count) for label in labels]
    made = [marked(label, first_seed + at, **options) for at, label in enumerate(names)]
    return [picture for picture, _ in made], np.array(names), [centre for _, centre in made]


def signposted_set(count, seed, side=32):
    """Noisy grey pictures of 4x4 regions. One of `PLACES` has stripes, level or upright by label.

    The slant of the stripes in the central region says which. Returns the pictures, their labels
    and the deciding regions.
    """
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:side, :side]
    # Descriptors reach past a region's border, and must not show a neighbour's stripes.
    middle = np.maximum(abs(x - side // 2), abs(y - side // 2)) < side // 4

    def stripes(turn):
        phase = (x * np.cos(turn) + y * np.sin(turn)) * 2 * np.pi / 9 + random.uniform(0, 7)
        return 128 + 90 * np.sin(phase) * middle

    labels, signposts = random.integers(2, size=count), random.integers(len(PLACES), size=count)
    pictures = []
    for label, signpost in zip(labels, signposts, strict=True):
        regions = np.full((16, side, side), 128.0)
        regions[5] = stripes(np.pi * signpost / len(PLACES))
        regions[PLACES[signpost]] = stripes(np.pi / 2 * label)
        picture = regions.reshape(4, 4, side, side).swapaxes(1, 2).reshape(4 * side, 4 * side)
        pictures.append((picture + random.normal(0, 4, picture.shape)).astype(np.uint8))
    return pictures, labels, np.array(PLACES)[signposts]


def write_classes(folder, pictures, labels):
    """Write `folder/LABEL/N.png`, and return the paths."""
    paths = [folder / str(label) / f"{at:03}.png" for at, label in enumerate(labels)]
    for picture, path in zip(pictures, paths, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(path, compress_level=1)
    return paths


class QuickEncoder:
    """Like the fake encoder, from each patch's mean colour alone: glimpse encodes many patches."""

    kind = "quick-1"
    dimensions = 27
    patch_size = 7
    sizing = Sizing(56, 56, keep_aspect=True, multiple=7)

    def __init__(self, batch_size=1):
        self.batch_size = batch_size
        self.calls = []  # The number of pictures in each call.

    def encode(self, pictures):
        return np.stack([tokens.mean((0, 1)) for tokens in self.encode_patches(pictures)])

    def encode_patches(self, pictures):
        self.calls.append(len(pictures))
        return [self._tokens(picture) for picture in pictures]

    def _tokens(self, picture):
        colours = np.asarray(Image.fromarray(picture).reduce(7), np.float32)
        near = np.exp(-((colours[..., None] / 127 - np.arange(3, dtype=np.float32)) ** 2) * 2)
        bins = np.einsum("yxr,yxg,yxb->yxrgb", near[:, :, 0], near[:, :, 1], near[:, :, 2])
        return bins.reshape(*colours.shape[:2], 27)
