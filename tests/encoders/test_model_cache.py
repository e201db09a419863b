"""Fetching, checking and caching, with a tiny network and a hub on this machine."""

import dataclasses
import hashlib
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from fakes import FakeEncoder
from safetensors.numpy import save

from suchlike.encoders.devices import Device
from suchlike.encoders.info import EncoderInfo, HubFile, HubWeights
from suchlike.encoders.onnx import cache, runtime
from suchlike.encoders.onnx.network import Network
from suchlike.encoders.onnx.weights import find_weights
from suchlike.errors import EncoderError

CONTENT = save({"gain": np.ones(64, np.float32)})
WEIGHTS = HubWeights("maker/tiny", "a" * 40, hashlib.sha256(CONTENT).hexdigest(), len(CONTENT))
INFO = EncoderInfo("tiny", "tiny-1", 64, FakeEncoder.sizing, None)


class Tiny:
    """A network whose precisions are each off by a given error."""

    def __init__(self, folder):
        self.model_folder = folder
        self.errors = {}
        self.written = []
        self.network = Network(1, ("int8", "int8-reduced"), self.write, self.open)

    def write(self, folder, info, tensors, precision):
        self.written.append(precision)
        noise = np.random.default_rng(0).normal(size=64) * self.errors.get(precision, 0)
        np.save(folder / "gain.npy", tensors("gain") + noise)

    def open(self, folder, info, device):
        encoder, gain = FakeEncoder(), np.load(folder / "gain.npy")
        encoder.encode = lambda pictures: FakeEncoder().encode(pictures) * gain
        return encoder

    def load(self, device="cpu"):
        return cache.load_cached(
            INFO, self.network, WEIGHTS, self.model_folder, Device.parse(device)
        )

    def precision(self, device="cpu"):
        return cache.cached_precision(INFO, self.network, Device.parse(device))


@pytest.fixture
def models(tmp_path, monkeypatch):
    monkeypatch.setenv("SUCHLIKE_MODEL_CACHE", str(tmp_path / "models"))
    return tmp_path / "models"


@pytest.fixture
def tiny(tmp_path, models):
    (tmp_path / "weights").mkdir()
    (tmp_path / "weights/model.safetensors").write_bytes(CONTENT)
    return Tiny(tmp_path / "weights")


@pytest.mark.parametrize(
    ("errors", "chosen"),
    [
        ({"int8": 0.02}, "int8"),
        ({"int8": 0.5, "int8-reduced": 0.02}, "int8-reduced"),
        ({"int8": np.nan, "int8-reduced": 0.5}, "float32"),
    ],
)
def test_the_first_precision_that_agrees_is_kept(tiny, errors, chosen):
    tiny.errors = errors
    assert tiny.precision() is None
    tiny.load()
    assert tiny.precision() == chosen


@pytest.mark.parametrize(("error", "chosen"), [(0.01, "float16"), (0.5, "float32")])
def test_a_gpu_has_a_check_of_its_own(tiny, monkeypatch, error, chosen):
    monkeypatch.setattr(runtime, "require", lambda device: None)
    tiny.errors = {"float16": error}
    tiny.load("cuda:1")
    assert (tiny.precision("cuda:1"), tiny.precision()) == (chosen, None)


def test_a_cached_model_needs_no_weights(tiny):
    tiny.load()
    shutil.rmtree(tiny.model_folder)
    tiny.load()
    assert tiny.written == ["float32", "int8"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "gain.npy").unlink(),
        lambda folder: (folder / "gain.npy").write_bytes(
            (folder / "gain.npy").read_bytes()[:-1] + b"\1"
        ),
        lambda folder: (folder / "manifest.json").write_text("{"),
        lambda folder: (folder / "manifest.json").write_text('{"files": 3}'),
        lambda folder: (folder / "manifest.json").write_text('{"files": {}}'),
    ],
)
def test_a_damaged_model_is_built_again(tiny, models, damage):
    tiny.load()
    [folder] = filter(os.path.isdir, models.iterdir())
    damage(folder)
    tiny.load()
    assert tiny.written.count("int8") == 2
    assert (np.load(folder / "gain.npy") == 1).all()
    assert list(filter(os.path.isdir, models.iterdir())) == [folder]


@pytest.mark.parametrize("change", ["processor", "runtime", "graph"])
def test_another_machine_or_version_checks_again(tiny, monkeypatch, change):
    tiny.load()
    if change == "processor":
        monkeypatch.setattr(cache, "processor", lambda: "one without VNNI")
    elif change == "runtime":
        monkeypatch.setattr(runtime, "VERSION", "99")
    else:
        tiny.network = dataclasses.replace(tiny.network, version=2)
    tiny.errors = {"int8": 0.5}
    tiny.load()
    assert tiny.precision() == "int8-reduced"


def test_callers_at_the_same_time_build_once(tiny):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: tiny.load(), range(4)))
    assert tiny.written == ["float32", "int8"]


def test_an_interrupted_build_leaves_no_model(tiny, models):
    def interrupt(*_):
        raise KeyboardInterrupt

    tiny.network = dataclasses.replace(tiny.network, open=interrupt)
    with pytest.raises(KeyboardInterrupt):
        tiny.load()
    assert not any(map(os.path.isdir, models.iterdir()))


def test_a_cache_that_cannot_be_written_is_named(tiny, models):
    models.write_text("in the way")
    with pytest.raises(EncoderError, match=r"Cannot write the model cache .*SUCHLIKE_MODEL_CACHE"):
        tiny.load()


def test_other_weights_do_not_pass(tiny):
    (tiny.model_folder / "model.safetensors").write_bytes(save({"gain": np.zeros(64, np.float32)}))
    with pytest.raises(EncoderError, match="does not hold the weights of maker/tiny"):
        tiny.load()
    (tiny.model_folder / "tiny").mkdir()
    (tiny.model_folder / "tiny/model.safetensors").write_bytes(CONTENT)
    assert find_weights(WEIGHTS, tiny.model_folder).parent.name == "tiny"


def test_a_companion_file_must_be_there_and_reaches_the_model_once(tiny, models):
    words = HubFile("words.txt", hashlib.sha256(b"dog").hexdigest(), 3)
    weights, copies = dataclasses.replace(WEIGHTS, companions=(words,)), []

    def write_common(folder, source):
        copies.append(shutil.copy(source.with_name(words.name), folder))

    def load():
        network = dataclasses.replace(tiny.network, write_common=write_common)
        cache.load_cached(INFO, network, weights, tiny.model_folder, Device())

    for content, message in ((None, "also needs"), (b"cat", "checksum differs")):
        if content:
            (tiny.model_folder / words.name).write_bytes(content)
        with pytest.raises(EncoderError, match=f"{message}.*/words.txt"):
            load()
    (tiny.model_folder / words.name).write_bytes(b"dog")
    tiny.errors = {"int8": 0.5, "int8-reduced": 0.5}
    load()
    assert [path.read_bytes() for path in models.glob("*/words.txt")] == [b"dog"]
    assert len(copies) == 1
    assert tiny.written == ["float32", "int8", "int8-reduced"]


def test_an_empty_model_folder_says_what_to_download(tmp_path):
    with pytest.raises(EncoderError, match=f"maker/tiny/resolve/{'a' * 40}/model.safetensors"):
        find_weights(WEIGHTS, tmp_path)


def test_downloading(tmp_path):
    """One process meets each case in turn, as the hub's client reads its settings only once."""
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, dict(self.headers)))
            self.send_response(404 if "absent" in self.path else 200)
            self.send_header("X-Repo-Commit", WEIGHTS.revision)
            self.send_header("ETag", f'"{WEIGHTS.sha256}"')
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(CONTENT[::-1] if "forged" in self.path else CONTENT)

        def log_message(self, *_):
            pass

    program = f"""
import dataclasses
from suchlike.encoders.info import HubWeights
from suchlike.encoders.onnx.weights import find_weights
from suchlike.errors import EncoderError
weights = {WEIGHTS!r}
find_weights(weights, None).write_bytes(b"damaged")
print(find_weights(weights, None).stat().st_size)
find_weights(weights, None)
for name in ("maker/forged", "maker/absent"):
    try:
        find_weights(dataclasses.replace(weights, repository=name), None)
    except EncoderError as error:
        print(error)
"""
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        settings = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
        settings |= {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_TOKEN": "a-token-that-must-stay-here",
            "no_proxy": "127.0.0.1",
        }
        done = subprocess.run(
            [sys.executable, "-c", program], env=settings, capture_output=True, text=True
        )
        server.shutdown()
    assert done.returncode == 0, done.stderr
    size, forged, absent = done.stdout.splitlines()
    assert int(size) == len(CONTENT)
    assert "wrong checksum" in forged
    assert "https://huggingface.co/maker/absent/resolve/" in absent
    assert "--model-folder" in absent
    assert all(path.endswith(f"/{WEIGHTS.revision}/model.safetensors") for path, _ in requests)
    assert "must-stay-here" not in str(requests)
    assert sum("tiny" in path for path, _ in requests) == 4  # Twice a HEAD and a GET, not thrice.
