"""Which of a TIFF's bands are shown, and what their values mean."""

import contextlib
import re
from collections.abc import Callable

import numpy as np
from PIL import Image
from tifffile import EXTRASAMPLE, PHOTOMETRIC, TiffPage

from suchlike.photos.decoding.depth import Alpha, Tones, Values

_GDAL_METADATA, _GDAL_NO_DATA = 42112, 42113
_BAND_NAME = re.compile(r'sample="(\d+)"[^>]*>\s*(red|green|blue)\s*<', re.IGNORECASE)
_ALPHAS: dict[int, Alpha] = {
    EXTRASAMPLE.ASSOCALPHA: "premultiplied",
    EXTRASAMPLE.UNASSALPHA: "doubtful",
}


class Bands:
    """Three bands or more are shown in colour: those named red, green and blue, or the first."""

    def __init__(self, page: TiffPage) -> None:
        self._page = page
        count, extras = page.samplesperpixel, page.extrasamples
        if page.photometric == PHOTOMETRIC.RGB and count == 4 and not extras:
            extras = (EXTRASAMPLE.UNASSALPHA,)  # Old programs leave the tag out.
        kinds = dict(enumerate(extras, count - len(extras)))
        alphas = [band for band, kind in kinds.items() if kind in _ALPHAS and band > 0][:1]
        others = [band for band in range(count) if band not in alphas]
        if page.photometric == PHOTOMETRIC.SEPARATED and len(others) >= 4:
            colours = others[:4]
        elif page.photometric != PHOTOMETRIC.PALETTE and len(others) >= 3:
            colours = _named_colours(page) or others[:3]
        else:
            colours = others[:1]
        self._alpha: Alpha = _ALPHAS[kinds[alphas[0]]] if alphas else "none"
        self.shown = colours + alphas

    def painter(self, sample: Callable[[], list[Values]]) -> Callable[[Values], Image.Image]:
        """From values of the `shown` bands to 8 bits. `sample` is called only if it is needed."""
        page = self._page
        if page.photometric == PHOTOMETRIC.PALETTE and (palette := page.colormap) is not None:
            colours = (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8).T
            return lambda values: Image.fromarray(colours[values[:, :, 0].astype(np.intp)])
        if page.bitspersample <= 8 and page.sampleformat == 1 and self._alpha != "doubtful":
            pieces = [np.zeros((1, 1, len(self.shown)), np.uint8)]  # Nothing depends on them.
        else:
            pieces = list(map(self._widened, sample()))
        tones = Tones(pieces, self._alpha, _no_data(page))
        if page.photometric == PHOTOMETRIC.MINISWHITE:
            tones.black, tones.white = tones.white, tones.black
        return lambda values: tones.picture(self._widened(values))

    def _widened(self, values: Values) -> Values:
        """Values of fewer than 8 bits, at 8."""
        if (bits := self._page.bitspersample) >= 8:
            return values
        return np.asarray(values.astype(np.uint16) * 255 // (2**bits - 1), np.uint8)


def _named_colours(page: TiffPage) -> list[int] | None:
    found = _BAND_NAME.findall(str(page.tags.valueof(_GDAL_METADATA, "")))
    bands = {name.lower(): int(band) for band, name in found if int(band) < page.samplesperpixel}
    return [bands["red"], bands["green"], bands["blue"]] if len(bands) == 3 else None


def _no_data(page: TiffPage) -> float | None:
    with contextlib.suppress(TypeError, ValueError):
        return float(page.tags.valueof(_GDAL_NO_DATA))
    return None
