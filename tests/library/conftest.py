import pytest

from suchlike import Library


@pytest.fixture
def library(tmp_path, encoder):
    """On two threads, as most users index."""
    with Library(tmp_path / "library", encoder=encoder, threads=2) as opened:
        yield opened


@pytest.fixture
def root(tmp_path, photos):
    return tmp_path / "photos"


@pytest.fixture
def indexed(library, root, encoder):
    library.index(root)
    encoder.seen.clear()
    return library
