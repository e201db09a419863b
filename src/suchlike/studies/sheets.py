"""Sheets of thumbnails, marked right or wrong."""

import io
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suchlike.errors import PhotoError
from suchlike.photos.geometry import Box
from suchlike.studies.report import COLOURS, drawing
from suchlike.text import printable

if TYPE_CHECKING:
    from PIL.Image import Image

    from suchlike.photos.decoding.pool import DecoderPool

TILE = 96
GAP = 6
ROWS_A_SHEET = 15


class Thumbnail(NamedTuple):
    """A photo on a sheet, with `box` outlined. `right` is None for one that is not judged."""

    path: Path
    right: bool | None = None
    box: Box | None = None


def write_sheets(
    path: Path,
    rows: Sequence[tuple[str, Sequence[Thumbnail]]],
    decoders: "DecoderPool",
    *,
    title: str,
    rows_a_sheet: int = ROWS_A_SHEET,
) -> list[Path]:
    """Write labelled rows of thumbnails, each marked with a tick or a cross.

    Rows that need several sheets go to `NAME-01.EXT`, `NAME-02.EXT` and so on.
    """
    starts = range(0, len(rows), rows_a_sheet)
    written = []
    for number, start in enumerate(starts, 1):
        page = path.with_stem(f"{path.stem}-{number:02}") if len(starts) > 1 else path
        _write_sheet(page, rows[start : start + rows_a_sheet], decoders, title)
        written.append(page)
    return written


def _write_sheet(
    path: Path, rows: Sequence[tuple[str, Sequence[Thumbnail]]], decoders: "DecoderPool", title: str
) -> None:
    step, dpi = TILE + GAP, 150
    columns = max(8, *(len(thumbnails) for _, thumbnails in rows))
    mosaic = np.full((len(rows) * step, columns * step, 3), 255, dtype=np.uint8)
    tiles: dict[Thumbnail, NDArray[np.uint8]] = {}
    for row, (_, thumbnails) in enumerate(rows):
        for column, thumbnail in enumerate(thumbnails):
            if thumbnail not in tiles:
                tiles[thumbnail] = np.asarray(_tile(thumbnail, decoders))
            mosaic[row * step :, column * step :][:TILE, :TILE] = tiles[thumbnail]
    left, top = 260, 50
    width, height = left + mosaic.shape[1], top + mosaic.shape[0]
    with drawing(path, width / dpi, height / dpi) as figure:
        figure.set_layout_engine("none")
        figure.figimage(mosaic, xo=left, yo=0, origin="upper")
        heading = f"{printable(title)}   (\N{CHECK MARK} right, \N{BALLOT X} wrong)"
        figure.text(10 / width, 1 - top / 2 / height, heading, va="center", size=10)
        for row, (label, _) in enumerate(rows):
            middle = 1 - (top + row * step + TILE / 2) / height
            figure.text((left - 10) / width, middle, _wrap(label), ha="right", va="center", size=8)


def _wrap(label: str) -> str:
    parts = [line for part in label.split("\n") for line in textwrap.wrap(printable(part), 24)]
    return "\n".join(parts[:4])


def _tile(thumbnail: Thumbnail, decoders: "DecoderPool") -> "Image":
    """Drawn at twice the size and then halved, because Pillow's lines are not smoothed."""
    from PIL import Image, ImageDraw, ImageOps

    side = 2 * TILE
    tile = Image.new("RGB", (side, side), "#eeeeee")
    pen = ImageDraw.Draw(tile)
    try:
        with decoders.open(thumbnail.path) as photo:
            small = ImageOps.contain(Image.open(io.BytesIO(photo.jpeg(side))), (side, side))
            scale = small.width / photo.width
    except PhotoError:
        pass  # It was read for its vector and has gone since. Its mark is still true.
    else:
        x, y = (side - small.width) // 2, (side - small.height) // 2
        tile.paste(small, (x, y))
        if box := thumbnail.box:
            corners = np.array([box.x, box.y, box.right, box.bottom]) * scale + [x, y, x, y]
            pen.rectangle(corners.tolist(), outline="#F0E442", width=4)
    if thumbnail.right is not None:
        colour = COLOURS[2] if thumbnail.right else "#D01C1C"
        pen.rectangle(
            (0, 0, side - 1, side - 1), outline=colour, width=4 if thumbnail.right else 12
        )
        pen.rectangle((0, 0, 48, 48), fill=colour)
        tick, cross = [(10, 26, 20, 37, 39, 12)], [(12, 12, 37, 37), (12, 37, 37, 12)]
        for stroke in tick if thumbnail.right else cross:
            pen.line(stroke, fill="white", width=7, joint="curve")
    return tile.reduce(2)
