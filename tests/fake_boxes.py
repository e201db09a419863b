"""A model of boxes that sees blots of colour, and scenes for it."""

import colorsys
from dataclasses import replace

import numpy as np
from fakes import HUES
from PIL import Image, ImageDraw
from scipy import ndimage

from suchlike.encoders import catalogue
from suchlike.encoders.protocol import Proposals
from suchlike.photos.geometry import Box, Sizing
from suchlike.regions.boxes import subjects

COLOURS = {
    name: tuple(round(255 * c) for c in colorsys.hsv_to_rgb(hue, 0.85, 0.85))
    for name, hue in HUES.items()
}
_PROPOSALS, _DIMENSIONS = 200, 32


class FakeBoxes:
    """Both halves. Like the real one, it misses what is tiny, and most of its boxes are junk."""

    sizing = Sizing(128, 128)

    def __init__(self):
        self.seen = 0

    def install(self, monkeypatch):
        monkeypatch.setattr(catalogue, "BOXES", replace(catalogue.BOXES, kind="fake-boxes-1"))
        monkeypatch.setattr(catalogue, "load_box_encoder", lambda **_: self)
        monkeypatch.setattr(catalogue, "load_box_text_encoder", lambda **_: self)
        names = subjects.Names(self.encode_text(list(HUES)), np.full(len(HUES), 0.1))
        monkeypatch.setattr(subjects, "packaged_names", lambda kind: names)
        return self

    def propose(self, picture):
        self.seen += 1
        random = np.random.default_rng(0)
        corners = np.sort(random.random((_PROPOSALS, 2, 2)), axis=1).reshape(-1, 4) / 50
        vectors = random.normal(0, 0.2, (_PROPOSALS, _DIMENSIONS))
        vectors[:, : len(HUES)], vectors[:, -1] = 0, 1
        shifts, at = np.full(_PROPOSALS, -0.9), 0
        for kind, colour in enumerate(COLOURS.values()):
            blots, _ = ndimage.label(np.abs(picture.astype(int) - colour).max(2) < 50)
            for down, across in ndimage.find_objects(blots):
                if min(down.stop - down.start, across.stop - across.start) >= 4:
                    corners[at] = np.array([across.start, down.start, across.stop, down.stop]) / 128
                    vectors[at], shifts[at], at = np.eye(_DIMENSIONS)[kind], -0.6, at + 1
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return Proposals(*map(np.float32, (corners, vectors, shifts, np.full(_PROPOSALS, 12))))

    def encode_text(self, texts):
        named = [[name in text.split() for name in HUES] for text in texts]
        return np.pad(np.float32(named), ((0, 0), (0, _DIMENSIONS - len(HUES))))


def scene(things, size=(192, 128), grey=128):
    """`things` has a colour's name for each box."""
    picture = Image.new("RGB", size, (grey,) * 3)
    for box, colour in things.items():
        corners = box.x, box.y, box.right - 1, box.bottom - 1
        ImageDraw.Draw(picture).rectangle(corners, COLOURS[colour])
    return picture


def row_of(count, y=15):
    return [Box(6 + 48 * at, y, 36, 40) for at in range(count)]


def write_rows(folder):
    """`COLOUR-N.png` has N things of that colour, for N from 1 to 4."""
    folder.mkdir(parents=True)
    for colour in ("red", "blue", "green"):
        for count in range(1, 5):
            things = dict.fromkeys(row_of(count), colour)
            scene(things, grey=120 + count).save(folder / f"{colour}-{count}.png")
    return folder
