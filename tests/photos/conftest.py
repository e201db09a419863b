import itertools

import pytest

from suchlike.photos.decoding.pool import DecoderPool
from suchlike.photos.geometry import Sizing


@pytest.fixture(scope="module")
def decoders():
    with DecoderPool(1) as pool:
        yield pool


@pytest.fixture
def write(tmp_path):
    numbers = itertools.count()

    def write(data, name=None):
        path = tmp_path / (name or f"{next(numbers)}.jpg")
        path.write_bytes(data)
        return path

    return write


@pytest.fixture
def read(decoders, write):
    """The pixels of a file or of its bytes, at full size unless told. Its name ends in .jpg."""

    def read(source, size=None, box=None):
        with decoders.open(write(source) if isinstance(source, bytes) else source) as photo:
            whole = (box.width, box.height) if box else (photo.width, photo.height)
            return photo.pixels(Sizing(*(size or whole)), box)

    return read


@pytest.fixture
def _shared_decoders():
    """Not here, where the processes themselves are tested: their start, end and memory."""
