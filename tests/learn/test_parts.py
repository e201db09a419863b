import numpy as np

from suchlike.learn.parts import PARTS, pack_parts, part_codes, parts_of, unpack_parts


def test_a_small_thing_gets_a_part_of_its_own():
    random = np.random.default_rng(0)
    wall, thing = random.normal(size=(2, 96))
    tokens = wall + 0.3 * random.normal(size=(12, 12, 96))
    tokens[:2, :2] += thing - wall
    assert (parts_of(tokens) @ thing).max() > 0.9 * np.linalg.norm(thing)


def test_a_blank_picture_and_a_single_patch_have_parts_too():
    for tokens in (np.ones((4, 4, 16)), np.ones((1, 1, 16))):
        np.testing.assert_allclose(parts_of(tokens), np.full((PARTS, 16), 0.25), atol=1e-6)


def test_packed_parts_take_about_a_kilobyte_and_keep_their_direction():
    random = np.random.default_rng(0)
    parts = [parts_of(random.normal(size=(144, 384))) for _ in range(3)]
    packed = b"".join(map(pack_parts, parts))
    assert len(packed) == 3 * 1152
    assert np.einsum("npd,npd->np", unpack_parts(packed, 384), parts).min() > 0.97
    assert set(part_codes(packed, 384).ravel().tolist()) == set(range(-7, 8, 2))
