"""The eight ways in which a picture can be turned and mirrored, numbered as in EXIF."""

from PIL import Image

from suchlike.photos.geometry import Box

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def turned(size: tuple[int, int], orientation: int) -> tuple[int, int]:
    """A stored size as it is when upright, or the other way round."""
    return (size[1], size[0]) if orientation >= 5 else size


def upright(picture: Image.Image, orientation: int) -> Image.Image:
    return picture.transpose(_TURNS[orientation]) if orientation in _TURNS else picture


def as_stored(region: Box, whole: tuple[int, int], orientation: int) -> Box:
    """Where `region` of an upright photo of size `whole` lies in the stored picture."""
    x, y, width, height = region
    if orientation >= 5:
        x, y, width, height = y, x, height, width
    across, down = turned(whole, orientation)
    if orientation in (2, 3, 7, 8):
        x = across - x - width
    if orientation in (3, 4, 6, 7):
        y = down - y - height
    return Box(x, y, width, height)


def between(applied: int, wanted: int) -> int:
    """The orientation that takes a picture on from `applied` to `wanted`.

    >>> between(6, 3), between(6, 6)
    (6, 1)
    """
    corners = Image.frombytes("L", (2, 2), b"abcd")
    start, goal = upright(corners, applied), upright(corners, wanted).tobytes()
    return next(turn for turn in range(1, 9) if upright(start, turn).tobytes() == goal)
