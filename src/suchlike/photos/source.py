"""What every holder of a photo's pixels offers."""

from typing import TYPE_CHECKING, Protocol, TypeAlias

from suchlike.photos.geometry import Box, Sizing

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Upright sRGB, of shape (height, width, 3).
Pixels: TypeAlias = "NDArray[np.uint8]"


class PixelSource(Protocol):
    """A photo from which any part can be cut at any size."""

    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...

    def pixels(self, sizing: Sizing, box: Box | None = None) -> Pixels:
        """The whole photo or `box`, resized to `sizing.fit` of its size."""
        ...
