import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from photos import faults
from photos.samples import difference, encoded, scene

from suchlike.errors import PhotoError, SuchlikeError
from suchlike.photos.decoding import pool as pool_module
from suchlike.photos.decoding.pool import DecoderPool
from suchlike.photos.geometry import Box, Sizing

PLAIN = scene()
WHOLE = Sizing(*PLAIN.size)

posix = pytest.mark.skipif(os.name != "posix", reason="sends signals")


@pytest.fixture
def faulty(tmp_path, monkeypatch):
    faults.install(tmp_path, monkeypatch)
    with DecoderPool(1) as pool:
        yield pool


def pixels(pool, path):
    with pool.open(path) as photo:
        return photo.pixels(WHOLE)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_digest_names_the_content_and_stays_the_same_for_good(decoders, write):
    def digest(data):
        with decoders.open(path := write(data)) as photo:
            assert (photo.size, photo.mtime_ns) == (len(data), path.stat().st_mtime_ns)
            return photo.digest.hex()

    assert digest(b"GIF89a") == digest(b"GIF89a") == "01c73ae08352d3440db4d1889de5fda4fe"
    assert digest(b"GIF89a" + bytes(3 << 20)) != digest(b"GIF89a" + bytes((3 << 20) - 1) + b"!")


def test_the_file_is_read_once(decoders, write):
    with decoders.open(path := write(encoded(PLAIN))) as photo:
        path.write_bytes(b"gone")
        photo.pixels(Sizing(24, 16))
        assert difference(photo.pixels(WHOLE), PLAIN) < 4


def test_threads_share_a_few_workers_and_each_gets_its_own_photo(write):
    pictures = [scene(seed=seed) for seed in range(24)]
    paths = [write(encoded(picture)) for picture in pictures]
    with DecoderPool(2) as pool, ThreadPoolExecutor(6) as threads:
        results = list(threads.map(lambda path: pixels(pool, path), paths))
        pids = [worker._process.pid for worker in pool._idle]
    assert max(map(difference, results, pictures)) < 4
    assert 1 <= len(pids) <= 2
    assert not any(map(psutil.pid_exists, pids))


def test_a_pool_that_is_dropped_leaves_no_process(write):
    pool = DecoderPool(1)
    pixels(pool, write(encoded(PLAIN)))
    pid = pool._idle[0]._process.pid
    del pool
    assert not psutil.pid_exists(pid)


@posix
@pytest.mark.parametrize(
    ("action", "reason", "passing"),
    [("crash", "crashed", False), ("kill", "killed", True), ("hang", "hung", False)],
)
def test_a_failing_decoder_costs_only_its_photo(faulty, write, action, reason, passing):
    with faulty.open(write(encoded(PLAIN, comment=action))) as photo:
        assert photo.width == PLAIN.width
        faulty.timeout = 0.5 if action == "hang" else 30
        with pytest.raises(PhotoError, match=reason) as caught:
            photo.pixels(WHOLE)
    faulty.timeout = 30
    assert caught.value.passing == passing
    assert difference(pixels(faulty, write(encoded(PLAIN))), PLAIN) < 4


def test_a_worker_killed_from_outside_is_replaced_without_blame(decoders, write):
    path = write(encoded(PLAIN))
    pixels(decoders, path)
    decoders._idle[0]._process.kill()
    with decoders.open(path) as photo:
        photo._process._process.kill()
        assert difference(photo.pixels(WHOLE), PLAIN) < 4

        path.write_bytes(encoded(scene(seed=1)))
        photo._process._process.kill()
        with pytest.raises(PhotoError, match="changed while it was read"):
            photo.pixels(WHOLE)


def test_a_slow_drive_is_waited_for_and_a_dead_one_is_not_the_photos_fault(
    faulty, write, monkeypatch
):
    monkeypatch.setattr(pool_module, "STALLED_DRIVE_SECONDS", 1.5)
    faulty.timeout = 0.25
    with faulty.open(write(encoded(PLAIN) + b"!" * (7 << 20), "slow.jpg")) as photo:
        assert photo.size > 7 << 20
    with pytest.raises(PhotoError, match="drive does not answer") as caught:
        pixels(faulty, write(encoded(PLAIN), "stalled.jpg"))
    assert caught.value.passing


def test_closing_ends_calls_in_flight_and_those_waiting(faulty, write, tmp_path):
    path = write(encoded(PLAIN, comment=f"hang {tmp_path / 'pid'}"))
    with ThreadPoolExecutor(2) as threads:
        calls = [threads.submit(pixels, faulty, path) for _ in range(2)]
        wait_for((tmp_path / "pid").exists)
        faulty.close()
        assert all(call.exception(timeout=20).passing for call in calls)


@posix
def test_a_hung_worker_ignores_ctrl_c_but_dies_with_its_parent(faulty, write, tmp_path):
    marker = tmp_path / "pid"
    program = (
        "import signal, sys; from suchlike.photos.decoding.pool import DecoderPool\n"
        "signal.signal(signal.SIGINT, lambda *_: print(flush=True))\n"
        "with DecoderPool(1).open(sys.argv[1]) as photo: photo.jpeg(9)"
    )
    command = [sys.executable, "-c", program, write(encoded(PLAIN, comment=f"hang {marker}"))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as parent:
        wait_for(lambda: marker.exists() and marker.read_text())
        os.killpg(parent.pid, signal.SIGINT)
        parent.stdout.readline()
        time.sleep(0.2)
        alive = not has_ended(int(marker.read_text()))
        parent.kill()
    assert alive
    wait_for(lambda: has_ended(int(marker.read_text())))


def test_a_decoders_chatter_reaches_nobody(faulty, write, capfd):
    assert difference(pixels(faulty, write(encoded(PLAIN, comment="chatter"))), PLAIN) < 4
    assert capfd.readouterr() == ("", "")


def test_a_broken_install_is_not_blamed_on_the_photo(write, tmp_path, monkeypatch):
    write(b"raise ImportError('xxhash is broken')", "xxhash.py")
    monkeypatch.syspath_prepend(tmp_path)
    with DecoderPool(1) as pool, pytest.raises(SuchlikeError, match="xxhash is broken") as caught:
        pixels(pool, write(encoded(PLAIN)))
    assert not isinstance(caught.value, PhotoError)


def test_workers_stay_light_and_ignore_code_beside_the_photos(write, tmp_path, monkeypatch):
    write(b"raise SystemExit(1)", "json.py")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", *sys.path])
    with DecoderPool(1) as pool:
        pixels(pool, write(encoded(PLAIN)).relative_to(tmp_path))
        if sys.platform == "linux":
            loaded = str(psutil.Process(pool._idle[0]._process.pid).memory_maps())
            assert "_imaging" in loaded
            assert not any(name in loaded for name in ("numpy", "pillow_heif", "rawpy"))


def test_the_callers_process_never_loads_a_decoder(write):
    program = (
        "import sys; from suchlike.photos.decoding.pool import DecoderPool\n"
        "with DecoderPool(1) as pool, pool.open(sys.argv[1]) as photo: photo.jpeg(9)\n"
        "assert not {'PIL', 'numpy', 'pillow_heif'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, write(encoded(PLAIN, "HEIF"))], check=True)


@posix
def test_what_is_not_a_file_is_refused_without_waiting(decoders, tmp_path, write):
    os.mkfifo(tmp_path / "pipe.jpg")
    for name, reason in {"pipe.jpg": "not a regular", ".": "a folder", "no": "no such"}.items():
        with pytest.raises(PhotoError, match=reason) as caught:
            pixels(decoders, tmp_path / name)
        assert caught.value.passing == (name == "no")
    with decoders.open(write(encoded(PLAIN))) as photo, pytest.raises(PhotoError, match="outside"):
        photo.pixels(WHOLE, Box(500, 0, 9, 9))
