import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from suchlike.archive import pack
from suchlike.encoders.catalogue import DEFAULT, describe
from suchlike.errors import InputError
from suchlike.learn.background import Background
from suchlike.learn.discriminant import Decorrelator
from suchlike.learn.packaged import compress, expand, packaged_background

VECTORS = np.random.default_rng(0).normal(3, 1, (60, 5)) * [1, 2, 3, 4, 5]


def assert_describes(background, vectors):
    assert background.count == len(vectors)
    np.testing.assert_allclose(background.mean, vectors.mean(0), atol=1e-9)
    np.testing.assert_allclose(background.covariance, np.cov(vectors.T, bias=True), atol=1e-8)


@given(st.integers(0, 58))
def test_parts_add_up_to_the_whole_and_come_out_again(cut):
    first, second = Background.of(VECTORS[:cut]), Background.of(VECTORS[cut:])
    assert_describes(first + second, VECTORS)
    assert_describes(first + second - first, VECTORS[cut:])
    first.update(VECTORS[cut:])
    assert_describes(first, VECTORS)


def test_taking_everything_out_leaves_an_empty_background():
    empty = Background.of(VECTORS) - Background.of(VECTORS)
    assert (empty.count, empty.mean.any(), empty.covariance.any()) == (0, False, False)


def test_a_small_spread_survives_far_from_the_origin():
    far = Background.of(VECTORS + 1e8)
    np.testing.assert_allclose(far.covariance, np.cov(VECTORS.T, bias=True), atol=1e-5)


@pytest.mark.parametrize(
    "bad",
    [[1, 2, 3, 4, 5], [[1, 2]], [["a"] * 5], [[1] * 5, [1]], [[0] * 5] * 5000 + [[np.nan] * 5]],
)
def test_refused_vectors_change_nothing(bad):
    background = Background.of(VECTORS)
    with pytest.raises(InputError):
        background.update(bad)
    assert_describes(background, VECTORS)


def test_backgrounds_that_do_not_fit_are_refused():
    with pytest.raises(InputError, match="dimensions"):
        Background(3) + Background(4)
    with pytest.raises(InputError, match="Cannot take 60"):
        Background(5) - Background.of(VECTORS)
    with pytest.raises(InputError, match="1 or more"):
        Background(0)


def test_a_file_comes_back_the_same(tmp_path):
    Background.of(VECTORS).save(tmp_path / "saved")
    assert_describes(Background.load(tmp_path / "saved"), VECTORS)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"nonsense", "another format"),
        (pack({"format": "other"}, {}), "something else"),
        (pack({"format": "suchlike background", "version": 2}, {}), "newer version"),
        (pack({"format": "suchlike background", "version": 1}, {}), "lacks count"),
    ],
    ids=["missing", "nonsense", "other", "newer", "hollow"],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, cause):
    if content:
        (tmp_path / "bad").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.*{cause}"):
        Background.load(tmp_path / "bad")


@pytest.mark.parametrize("ridge", [0, 0.5, 100])
def test_both_solvers_agree_with_the_formula(ridge):
    background, difference = Decorrelator.of(Background.of(VECTORS)), np.arange(5.0)
    matrix = background.covariance + ridge * np.trace(background.covariance) / 5 * np.eye(5)
    for solved in (background.solve(difference, ridge), background.solve_once(difference, ridge)):
        np.testing.assert_allclose(matrix @ solved, difference, atol=1e-9)


def test_a_huge_ridge_gives_the_plain_difference():
    solved = Decorrelator.of(Background.of(VECTORS)).solve(np.arange(5.0), 1e9)
    np.testing.assert_allclose(solved / solved[-1] * 4, np.arange(5), atol=1e-6)


def test_packaged_statistics_fade_as_the_library_grows():
    packaged = Background.of(VECTORS + 10)
    np.testing.assert_allclose(Decorrelator.of(Background(5), packaged).mean, packaged.mean)
    large = Background.of(np.tile(VECTORS, (500, 1)))
    np.testing.assert_allclose(Decorrelator.of(large, packaged).mean, large.mean, atol=0.02)


def test_compression_keeps_the_statistics():
    background = Background.of(VECTORS)
    kind, again = expand(compress(background, "some kind"))
    assert (kind, again.count) == ("some kind", 60)
    np.testing.assert_allclose(again.covariance, background.covariance, atol=0.2)


def test_the_default_encoder_has_packaged_statistics():
    info = describe(DEFAULT)
    packaged = packaged_background(info.kind, "l2")
    assert packaged.dimensions == info.dimensions
    assert np.trace(packaged.covariance) + packaged.mean @ packaged.mean == pytest.approx(1, 0.01)
    assert packaged_background("../another kind", "l2") is None
