import os
from contextlib import closing
from pathlib import Path

import pytest
from fakes import FakeEncoder, FakeWords, write_photos
from hypothesis import settings
from spare_decoders import SpareDecoders

from suchlike import Library

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def require():
    """Skip where something is missing, except in CI, which must have everything."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def data(require):
    """The folder of real images: $SUCHLIKE_DATA, or ../shared/data."""
    folder = Path(os.environ.get("SUCHLIKE_DATA") or Path(__file__).parents[2] / "shared/data")
    require(folder.is_dir(), f"no real images in {folder}")
    return folder


@pytest.fixture(autouse=True)
def _own_library(tmp_path, monkeypatch):
    """No test touches the user's library."""
    monkeypatch.setenv("SUCHLIKE_LIBRARY", str(tmp_path / "library"))
    monkeypatch.setenv("SUCHLIKE_STUDY_CACHE", str(tmp_path / "study-cache"))


@pytest.fixture(scope="session")
def _spare_decoders():
    with closing(SpareDecoders()) as spare:
        yield spare


@pytest.fixture(autouse=True)
def _shared_decoders(_spare_decoders):
    with pytest.MonkeyPatch.context() as patch:
        _spare_decoders.install(patch)
        yield


@pytest.fixture
def encoder():
    return FakeEncoder()


@pytest.fixture
def library(tmp_path, encoder):
    with Library(tmp_path / "library", encoder=encoder, threads=1) as opened:
        yield opened


@pytest.fixture
def words(monkeypatch):
    """The fake model of words, under the real one's name."""
    from suchlike.encoders import catalogue

    fake, name, load = FakeWords(), catalogue.WORDS, catalogue.load_encoder
    info = catalogue.EncoderInfo(name, fake.kind, fake.dimensions, fake.sizing, None)
    monkeypatch.setitem(catalogue.ENTRIES, name, catalogue.Entry(info))
    monkeypatch.setattr(catalogue, "load_text_encoder", lambda **_: fake)
    monkeypatch.setattr(
        catalogue,
        "load_encoder",
        lambda asked, **how: fake if asked == name else load(asked, **how),
    )
    return fake


@pytest.fixture
def photos(tmp_path):
    """48 generated photos under `tmp_path/photos`, by colour."""
    return write_photos(tmp_path / "photos")
