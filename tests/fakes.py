"""A tiny encoder and generated photos, so that most tests need no weights."""

import colorsys

import numpy as np
from PIL import Image, ImageDraw

from suchlike.photos.geometry import Sizing

HUES = {"red": 0.0, "yellow": 0.17, "green": 0.33, "cyan": 0.5, "blue": 0.67, "pink": 0.83}


class FakeEncoder:
    """Describes a picture, or a patch, by a soft histogram of its colours."""

    dimensions = 64
    patch_size = 14
    sizing = Sizing(56, 56, keep_aspect=True, multiple=14)

    def __init__(self, kind="fake-1"):
        self.kind = kind
        self.seen = []  # The shape of every picture encoded.

    def encode(self, pictures):
        return np.stack([tokens.mean((0, 1)) for tokens in self.encode_patches(pictures)])

    def encode_patches(self, pictures):
        self.seen.extend(picture.shape for picture in pictures)
        return [self._tokens(picture) for picture in pictures]

    def _tokens(self, picture):
        near = np.exp(-(((picture[::2, ::2, :, None] / 85 - np.arange(4)) / 0.7) ** 2))
        bins = np.einsum("yxr,yxg,yxb->yxrgb", near[:, :, 0], near[:, :, 1], near[:, :, 2])
        rows, columns = picture.shape[0] // 14, picture.shape[1] // 14
        return bins.reshape(rows, 7, columns, 7, 64).mean((1, 3)).astype(np.float32)


class FakePartsEncoder(FakeEncoder):
    """The same vectors, and a library that uses it keeps parts too."""

    def encode_tokens(self, pictures):
        return [(tokens.mean((0, 1)), tokens) for tokens in self.encode_patches(pictures)]


class FakeWords:
    """Both halves of a model of words. It knows the names of HUES, and gives SigLIP2's cosines."""

    kind = "fake-words-1"
    dimensions = 8
    sizing = Sizing(16, 16)

    def __init__(self):
        self.read = 0  # How many pictures were encoded.

    def encode(self, pictures):
        self.read += len(pictures)
        colours = 255 * np.array([colorsys.hsv_to_rgb(hue, 0.85, 0.85) for hue in HUES.values()])
        distances = np.linalg.norm(np.stack(pictures)[..., None, :] - colours, axis=-1)
        shares = ((distances < 110) & (distances == distances.min(3, keepdims=True))).mean((1, 2))
        main = np.interp(shares / (shares.max(1, keepdims=True) + 1e-9), (0.8, 0.9), (0, 1))
        cosines = 0.02 + 0.1 * main + 0.01 * shares
        return np.pad(cosines, ((0, 0), (0, 2)), constant_values=0.68).astype(np.float32)

    def encode_text(self, texts):
        named = [[name in text.lower().split() for name in HUES] for text in texts]
        return np.array([[*row, 0.02, -0.02] for row in named], np.float32)


def picture(colour, seed=0, size=(96, 72)):
    """A blotchy picture that is mostly of one of `HUES`, and different for each seed."""
    random = np.random.default_rng([seed, list(HUES).index(colour)])
    blotches = 255 * np.array(colorsys.hsv_to_rgb(HUES[colour], 0.85, 0.85))
    blotches = blotches + random.normal(0, 25, (4, 4, 3)) + random.normal(0, 12, 3)
    blotches[random.random((4, 4)) < 0.25] = random.uniform(0, 255, 3)
    return Image.fromarray(blotches.clip(0, 255).astype(np.uint8)).resize(size, Image.NEAREST)


def write_photos(folder, count=8, colours=HUES, first_seed=0):
    """Write `folder/COLOUR/N.jpg`, and return the paths by colour."""
    paths = {}
    for colour in colours:
        (folder / colour).mkdir(parents=True, exist_ok=True)
        seeds = range(first_seed, first_seed + count)
        paths[colour] = [folder / colour / f"{seed}.jpg" for seed in seeds]
        for seed, path in zip(seeds, paths[colour], strict=True):
            picture(colour, seed).save(path, quality=92)
    return paths


def write_scenes(folder):
    """The pictures that the releases' fixtures were made from. Never change them."""
    for name in ("disc", "bars", "stairs"):
        (folder / name).mkdir(parents=True)
        for n in range(5):
            picture = Image.new("RGB", (160, 120), (230 - 20 * n, 220, 160 + 20 * n))
            draw, colour = ImageDraw.Draw(picture), (200 - 30 * n, 40, 30 * n)
            if name == "disc":
                draw.ellipse((20 + 9 * n, 20, 100 + 9 * n, 100), colour)
            for step in range(0, 160, 16 + 3 * n):
                if name == "bars":
                    draw.rectangle((step, 0, step + 7, 120), colour)
                elif name == "stairs":
                    draw.rectangle((step, step, 160, step + 5), colour)
            picture.save(folder / name / f"{n}.png")
