"""The cache of views: its limit, and its conduct under damage, kills and other processes."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from suchlike.store.caches.patch_cache import PatchCache, trim_zoom_cache, zoom_cache_bytes
from suchlike.store.caches.patch_codes import compress, expand

WRITER = """
import sys
from pathlib import Path
from suchlike.store.caches.patch_cache import PatchCache
for number in range(10**9):
    cache = PatchCache(Path(sys.argv[1]), 600_000, "kind")
    for view in range(3):
        cache.put(bytes([number % 50]), str(view), bytes([number % 50]) * 20_000)
    cache.close()
    if number == 20:
        print(flush=True)
"""


def blob(number):
    return bytes([number]) * 20_000


def fill(folder, numbers, limit=10**7, name="0", vital=False):
    cache = PatchCache(folder, limit, "kind")
    for number in numbers:
        cache.put(bytes([number]), name, blob(number), vital=vital)
    return cache


def kept(cache, name="0"):
    found = {number: cache.get(bytes([number]), name) for number in range(60)}
    assert all(data in (None, blob(number)) for number, data in found.items())
    return {number for number, data in found.items() if data}


@given(st.integers(1, 6), st.integers(1, 6), st.integers(1, 9), st.sampled_from([0, 1e-6, 1, 1e6]))
def test_tokens_survive_within_a_thirtieth_of_their_range(rows, columns, dimensions, scale):
    tokens = (scale * np.random.default_rng(0).normal(size=(rows, columns, dimensions))).astype("f")
    error = np.abs(expand(compress(tokens)) - tokens)
    assert (error <= np.ptp(tokens, axis=(0, 1)) / 30 + 1e-5 * scale).all()


def test_kinds_are_kept_apart(tmp_path):
    assert kept(fill(tmp_path, [1])) == {1}
    assert kept(PatchCache(tmp_path, 10**7, "another kind")) == set()


def test_the_least_recently_used_photos_make_room(tmp_path):
    fill(tmp_path, range(10), 300_000)
    cache = PatchCache(tmp_path, 300_000, "kind")
    cache.claim([bytes([9])])
    assert kept(fill(tmp_path, range(20, 28), 300_000)) >= {9, *range(20, 28)}
    assert zoom_cache_bytes(tmp_path) <= 300_000


def test_photos_in_use_give_way_only_to_vital_views(tmp_path):
    cache = fill(tmp_path, range(30), 300_000)
    first = kept(cache)
    assert first == set(range(len(first))) and 8 < len(first) < 15
    cache.put(bytes([40]), "glance", blob(40), vital=True)
    assert kept(cache, "glance") == {40}
    assert kept(cache) < first


@pytest.mark.parametrize(("limit", "least"), [(200_000, 5), (5000, 0), (0, 0)])
def test_trimming_gives_the_disk_back(tmp_path, limit, least):
    fill(tmp_path, range(30)).close()
    trim_zoom_cache(tmp_path, limit)
    assert zoom_cache_bytes(tmp_path) <= limit
    assert len(kept(PatchCache(tmp_path, limit, "kind"))) >= least


@pytest.mark.parametrize("seed", range(12))
def test_damage_costs_only_time(tmp_path, seed):
    fill(tmp_path, range(10)).close()
    [path] = tmp_path.rglob("*.sqlite")
    data, random = bytearray(path.read_bytes()), np.random.default_rng(seed)
    if seed < 2:
        data = data[: (50, 70_000)[seed]]
    else:
        start = (0, 18, 3800, 4096, 12288, 16384, 20480, 24576, 28672, 100_000)[seed - 2]
        data[start : start + 200] = random.bytes(200)
    path.write_bytes(data)
    kept(fill(tmp_path, range(10)))
    assert kept(fill(tmp_path, range(10))) == set(range(10))


def test_a_cache_that_cannot_be_written_warns_once(tmp_path, caplog):
    (tmp_path / "zoom").write_text("not a folder")
    assert kept(fill(tmp_path, range(3))) == set()
    assert caplog.text.count("Cannot write the zoom cache") == 1


def test_a_full_disk_keeps_what_was_cached(tmp_path, caplog):
    cache = fill(tmp_path, range(3))
    cache._connection.execute("PRAGMA max_page_count = 1")
    cache.put(bytes([9]), "0", blob(9))
    assert "full" in caplog.text
    assert kept(cache) == {0, 1, 2}


def test_two_writers_that_are_killed_leave_a_sound_cache(tmp_path):
    command = [sys.executable, "-c", WRITER, tmp_path]
    writers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    try:
        assert all(writer.stdout.readline() for writer in writers)
    finally:
        for writer in writers:
            writer.kill()
            writer.communicate()
    cache = PatchCache(tmp_path, 600_000, "kind")
    assert len(kept(cache)) > 3
    assert cache._connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert 55 in kept(fill(tmp_path, [55], 600_000))
    assert zoom_cache_bytes(tmp_path) <= 600_000
