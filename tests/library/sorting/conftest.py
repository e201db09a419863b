import pytest


@pytest.fixture
def root(tmp_path, photos):
    return tmp_path / "photos"
