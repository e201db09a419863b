"""Generated images for glimpse, with labels that depend on a small part of each."""

import numpy as np

MARKS = {"red": (235, 20, 20), "blue": (20, 20, 235), "green": (20, 235, 20)}
# The regions of a 4x4 grid to which the central one may point.
PLACES = (0, 3, 12, 15, 7, 9)


def marked(label, seed, size=(224, 168), side=12):
    """Dull blotches, with a small square of the label's colour unless the label is "none".

    Returns the picture and the square's centre.
    """
    random = np.random.default_rng([seed, *label.encode()])
    width, height = size
    blotches = random.uniform(70, 180, (6, 8, 1)) + random.normal(0, 9, (6, 8, 3))
    picture = blotches[np.arange(height) * 6 // height][:, np.arange(width) * 8 // width]
    x, y = (int(random.integers(length - side)) for length in size)
    if label != "none":
        picture[y : y + side, x : x + side] = MARKS[label]
    return picture.clip(0, 255).astype(np.uint8), (x + side / 2, y + side / 2)


def marked_set(labels, count, first_seed=0, **options):
    """Pictures, their labels, and their squares' centres."""
    names = [label for _ in range(count) for label in labels]
    made = [marked(label, first_seed + at, **options) for at, label in enumerate(names)]
    return [picture for picture, _ in made], np.array(names), [centre for _, centre in made]


def signposted_set(count, seed, side=32):
    """Grey pictures of 4x4 regions of stripes, in which only one region's stripes tell the label.

    Each of `PLACES` has level or upright stripes at random, and the slant of the central region's
    says which of them counts. Returns the pictures, their labels and the deciding regions.
    """
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:side, :side]

    def stripes(turn):
        phase = (x * np.cos(turn) + y * np.sin(turn)) * 2 * np.pi / 9 + random.uniform(0, 7)
        return 128 + 90 * np.sin(phase)

    pictures, labels, deciding = [], [], []
    for _ in range(count):
        regions = np.full((16, side, side), 128.0)
        upright = random.integers(2, size=len(PLACES))
        which = random.integers(len(PLACES))
        regions[5] = stripes(np.pi * which / len(PLACES))
        for place, value in zip(PLACES, upright, strict=True):
            regions[place] = stripes(np.pi / 2 * value)
        picture = regions.reshape(4, 4, side, side).swapaxes(1, 2).reshape(4 * side, 4 * side)
        pictures.append((picture + random.normal(0, 4, picture.shape)).astype(np.uint8))
        labels.append(upright[which])
        deciding.append(PLACES[which])
    return pictures, np.array(labels), deciding
