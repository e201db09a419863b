import itertools
import shutil
import threading
import time

import numpy as np
import pytest
from fakes import FakeEncoder

from suchlike.encoders.pipeline import encode_files
from suchlike.errors import EncoderError
from suchlike.photos.decoding.pool import DecoderPool
from suchlike.photos.geometry import Box


@pytest.fixture(scope="module")
def decoders():
    with DecoderPool(2) as pool:
        yield pool


@pytest.fixture
def paths(photos):
    return list(itertools.chain(*photos.values()))


def whole(paths):
    return ((path, None) for path in paths)


def alone(decoders, path, box=None):
    with decoders.open(path) as photo:
        return FakeEncoder().encode([photo.pixels(FakeEncoder.sizing, box)])[0]


def running():
    return [thread for thread in threading.enumerate() if thread.name == "suchlike-files"]


@pytest.mark.parametrize("batch_size", [1, 8])
def test_a_bad_file_shifts_nothing(encoder, decoders, paths, batch_size):
    encoder.batch_size = batch_size
    paths[3].write_bytes(paths[3].read_bytes()[:100])
    paths[9].unlink()
    results = list(encode_files(encoder, decoders, whole(paths), 3))
    assert [result.path for result in results] == paths
    assert [index for index, result in enumerate(results) if result.error] == [3, 9]
    assert (results[3].size, bool(results[3].digest), results[9].digest) == (100, True, b"")
    for result in results:
        if not result.error:
            assert (result.width, result.height) == (96, 72)
            assert np.array_equal(result.vector, alone(decoders, result.path))


def test_batches_fill_up_behind_a_slow_model(encoder, decoders, paths):
    sizes, read = [], threading.Semaphore(0)

    def encode(pictures):
        if not sizes:
            assert all(read.acquire(timeout=30) for _ in range(20))
        sizes.append(len(pictures))
        return FakeEncoder().encode(pictures)

    encoder.batch_size, encoder.encode = 8, encode
    list(encode_files(encoder, decoders, whole(paths), 1, lambda _: read.release()))
    assert (max(sizes), sum(sizes)) == (8, len(paths))


def test_copies_are_encoded_once_and_keep_their_own_names(encoder, decoders, paths, tmp_path):
    paths[1].write_bytes(paths[1].read_bytes()[:100])
    copies = [shutil.copy(paths[n % 2], tmp_path / f"{n}.jpg") for n in range(8)]
    results = list(encode_files(encoder, decoders, whole(copies), 2))
    assert len(encoder.seen) == 1
    assert [result.mtime_ns for result in results] == [c.stat().st_mtime_ns for c in copies]
    assert all(np.array_equal(r.vector, alone(decoders, paths[0])) for r in results[::2])
    assert [result.error.path for result in results[1::2]] == list(map(str, copies[1::2]))


def test_a_box_is_not_a_copy_of_its_photo(encoder, decoders, paths):
    boxes = [None, Box(0, 0, 30, 30), Box(40, 30, 30, 30)]
    results = encode_files(encoder, decoders, [(paths[0], box) for box in boxes], 2)
    for result, box in zip(results, boxes, strict=True):
        assert np.array_equal(result.vector, alone(decoders, paths[0], box))


def test_known_content_is_not_encoded(encoder, decoders, paths):
    digests = {result.digest for result in encode_files(encoder, decoders, whole(paths[:2]), 1)}
    results = list(encode_files(encoder, decoders, whole(paths[:3]), 2, digests.__contains__))
    assert [result.vector is None for result in results] == [True, True, False]
    assert len(encoder.seen) == 3


def test_it_reads_a_bounded_distance_ahead_and_stops_when_closed(encoder, decoders, paths):
    pulled = []

    def endless():
        for path in itertools.cycle(paths):
            pulled.append(threading.current_thread())
            yield path, None

    results = encode_files(encoder, decoders, endless(), 2)
    assert len(list(itertools.islice(results, 5))) == 5
    results.close()
    assert len(pulled) < 64
    assert set(pulled) == {threading.current_thread()}
    deadline = time.monotonic() + 30
    while running() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not running()


def test_a_vector_that_is_not_finite_is_that_photos_error(encoder, decoders, paths):
    encoder.encode = lambda pictures: np.full((1, 64), np.nan)
    [result] = encode_files(encoder, decoders, whole(paths[:1]), 1)
    assert result.vector is None
    assert "not finite" in result.error.reason


def test_failures_in_other_threads_reach_the_caller(encoder, decoders, paths):
    with pytest.raises(ZeroDivisionError):
        list(encode_files(encoder, decoders, whole(paths), 2, lambda digest: 1 / 0))
    encoder.encode = lambda pictures: np.zeros((1, 5))
    with pytest.raises(EncoderError, match=r"shape \(1, 5\), not \(1, 64\)"):
        list(encode_files(encoder, decoders, whole(paths), 2))
