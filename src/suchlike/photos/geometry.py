"""Parts and sizes of photos. All coordinates are pixels of the upright, full-size photo."""

import math
from dataclasses import dataclass
from typing import NamedTuple


class Box(NamedTuple):
    """A rectangle, from the top left corner of the upright photo.

    >>> Box(160, 120, 320, 240).right
    480
    """

    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height


@dataclass(frozen=True)
class Sizing:
    """The size at which an encoder wants its pictures. Nothing is ever cropped.

    Without `keep_aspect`, exactly `width` by `height`. With it, about as many pixels in the
    photo's own shape, and both sides a multiple of `multiple`.

    >>> Sizing(168, 168, keep_aspect=True, multiple=14).fit(4000, 3000)
    (196, 140)
    """

    width: int
    height: int
    keep_aspect: bool = False
    multiple: int = 1

    def fit(self, width: int, height: int) -> tuple[int, int]:
        """The width and height to which a picture of this size is resized."""
        if not self.keep_aspect:
            return self.width, self.height
        cells = max(1, self.width * self.height // self.multiple**2)
        # The short side is rounded first, so that a turned photo gets the turned size.
        short = max(1, round(math.sqrt(cells * min(width, height) / max(width, height))))
        long = max(short, round(cells / short))
        across, down = (long, short) if width >= height else (short, long)
        return across * self.multiple, down * self.multiple
