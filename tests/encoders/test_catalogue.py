import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from suchlike.encoders.batches import by_shape
from suchlike.encoders.catalogue import NAMES, describe, load_encoder, precision_in_use
from suchlike.encoders.devices import Device
from suchlike.encoders.models.transformer import quantise
from suchlike.encoders.onnx import runtime
from suchlike.errors import EncoderError, InputError


def test_the_kinds_that_libraries_store_stay_as_they_are():
    assert [describe(name).kind for name in NAMES] == [
        "dinov2-small-ed25f3a3-p144-v1",
        "dinov2-small-fast-ed25f3a3-p90-v1",
        "dinov2-base-f9e44c81-p144-v1",
        "resnet-50-34c2154c-224px-v1",
        "resnet-50-outputs-34c2154c-224px-v1",
        "hog-128px-v1",
        "siglip2-base-75de2d55-224px-v1",
    ]


def test_describing_imports_nothing_heavy():
    program = """
import sys
sys.modules.update(numpy=None, onnxruntime=None)
from suchlike.encoders.catalogue import DEFAULT, describe
assert describe(DEFAULT).dimensions == 384
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_an_unknown_name_lists_the_known():
    with pytest.raises(InputError, match=r"'clip'.*dinov2-small.*hog.*\.onnx"):
        describe("clip")


def test_asking_for_the_precision_builds_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("SUCHLIKE_MODEL_CACHE", str(tmp_path / "models"))
    assert precision_in_use("dinov2-base") is None
    assert not (tmp_path / "models").exists()


@pytest.mark.parametrize("device", ["gpu", "cuda:", "cuda:-1", ""])
def test_an_unknown_device(device):
    with pytest.raises(InputError, match="Choose cpu, cuda"):
        load_encoder(device=device)


def test_a_missing_gpu_says_what_to_install(monkeypatch):
    monkeypatch.setattr(runtime.onnxruntime, "get_available_providers", lambda: [runtime.CPU])
    with pytest.raises(EncoderError, match=r"cuda:0 is not available.*onnxruntime-gpu"):
        load_encoder(device="cuda")


def test_a_gpu_that_does_not_start_is_no_silent_fallback(monkeypatch):
    calls = []

    def session(graph, options, providers, **settings):
        calls.append((providers[0][0], providers[0][1]["device_id"], settings))
        return SimpleNamespace(get_providers=lambda: [runtime.CPU], disable_fallback=list)

    monkeypatch.setattr(runtime.onnxruntime, "get_available_providers", lambda: [runtime.CUDA])
    monkeypatch.setattr(runtime.onnxruntime, "preload_dlls", lambda: None)
    monkeypatch.setattr(runtime.onnxruntime, "InferenceSession", session)
    with pytest.raises(EncoderError, match="cuda:2 did not start"):
        runtime.Session(Path("graph.onnx"), Device(2))
    assert calls == [(runtime.CUDA, 2, {"enable_fallback": False})]


def test_reduced_weights_cannot_saturate_and_full_ones_can():
    matrix = np.random.default_rng(0).normal(size=(384, 500)).astype(np.float32)
    for reduced in (False, True):
        whole, scales = quantise(matrix, reduced)
        assert (np.abs(whole * scales - matrix) <= 0.501 * scales).all()
        pairs = whole.astype(int).reshape(-1, 2, 500)
        worst = 255 * max(pairs.clip(min=0).sum(1).max(), -pairs.clip(max=0).sum(1).min())
        assert (worst < 2**15) == reduced


def test_batches_hold_one_shape():
    pictures = [np.full((2 + n % 2, 2, 3), n, np.uint8) for n in range(5)]
    batches = list(by_shape(pictures, 2))
    assert [indices for indices, _ in batches] == [[0, 2], [4], [1, 3]]
    assert all(list(batch[:, 0, 0, 0]) == indices for indices, batch in batches)
    for bad in (np.zeros((2, 2), np.uint8), np.zeros((2, 2, 3)), np.zeros((0, 2, 3), np.uint8)):
        with pytest.raises(InputError, match="height, width, 3"):
            list(by_shape([bad], 1))


@pytest.mark.parametrize("degrees", [0, 40, 100, 160])
def test_hog_finds_the_direction_of_stripes_whatever_their_contrast(degrees):
    y, x = np.mgrid[:128, :128]
    wave = np.sin((x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))) / 3)
    pictures = [np.dstack([128 + gain * wave] * 3).astype(np.uint8) for gain in (100, -50)]
    strong, faint = load_encoder("hog").encode(pictures).reshape(2, 49, 36)
    assert strong.reshape(-1, 9).sum(0).argmax() == degrees // 20
    assert np.linalg.norm(strong, axis=1) == pytest.approx(1, abs=1e-5)
    assert (strong * faint).sum(1).min() > 0.98


def test_hog_of_a_blank_picture_can_be_normalised():
    assert load_encoder("hog").encode([np.zeros((128, 128, 3), np.uint8)]).min() > 0
