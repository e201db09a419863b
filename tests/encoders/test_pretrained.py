import subprocess
import sys

import numpy as np
import pytest
from skimage import data as samples

from suchlike.encoders.catalogue import (
    DEFAULT,
    ENTRIES,
    describe,
    load_encoder,
    precision_in_use,
)
from suchlike.encoders.devices import Device
from suchlike.encoders.onnx.precision import agrees, cosines, trial_pictures
from suchlike.encoders.onnx.weights import find_weights, read_tensors
from suchlike.encoders.protocol import PatchEncoder
from suchlike.errors import InputError
from suchlike.photos.decoding.pool import DecoderPool
from suchlike.photos.geometry import Sizing
from suchlike.photos.memory import MemoryPhoto

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    def build(precision, name=DEFAULT):
        entry, folder = ENTRIES[name], tmp_path_factory.mktemp(precision)
        tensors = read_tensors(find_weights(entry.weights, None))
        entry.network.write(folder, entry.info, tensors, precision)
        return entry.network.open(folder, entry.info, Device())

    return build


@pytest.fixture(scope="module")
def exact(build):
    return build("float32")


@pytest.fixture(scope="module")
def fast():
    return load_encoder()


@pytest.fixture(scope="module")
def pictures(fast):
    photos = [samples.chelsea(), samples.astronaut(), samples.coffee()]
    return [MemoryPhoto(photo).pixels(fast.sizing) for photo in photos]


def test_float32_gives_the_makers_numbers(exact):
    """The expected values come from Dinov2Model in transformers."""
    y, x = np.mgrid[:42, :70]
    picture = np.dstack([3 * x, 5 * y, x * y % 256]).astype(np.uint8)
    [(vector, patches)] = exact.encode_tokens([picture])
    assert vector[:4] == pytest.approx([1.0307, 0.2718, 1.5673, 1.5674], abs=2e-3)
    assert patches[1, 3, :4] == pytest.approx([1.2999, 2.8964, 1.5142, -0.5898], abs=2e-3)
    assert exact.encode([picture])[0] == pytest.approx(vector, abs=1e-3)


def test_a_vector_is_the_same_with_or_without_its_patch_tokens(fast, pictures):
    vectors = [vector for vector, _ in fast.encode_tokens(pictures)]
    np.testing.assert_array_equal(vectors, fast.encode(pictures))


def test_the_precision_in_use_agrees_on_real_photos(data, fast, exact):
    pictures = []
    with DecoderPool(1) as decoders:
        for folder in sorted((data / "objects").iterdir())[::2]:
            with decoders.open(min(folder.iterdir())) as photo:
                pictures.append(photo.pixels(fast.sizing))
    found = cosines(fast.encode(pictures), exact.encode(pictures))
    assert found.mean() >= 0.99
    assert np.sort(found)[1] >= 0.98
    assert precision_in_use(DEFAULT) in ("int8", "int8-reduced")


def test_patch_tokens_agree_at_another_size(fast, exact):
    picture = MemoryPhoto(samples.coffee()).pixels(Sizing(350, 210))
    [ours], [reference] = fast.encode_patches([picture]), exact.encode_patches([picture])
    assert ours.shape == (15, 25, 384)
    assert cosines(ours, reference).mean() >= 0.99


@pytest.mark.parametrize("precision", ["int8-reduced", "float16"])
def test_the_precisions_for_other_machines_agree(build, exact, pictures, precision):
    assert agrees(build(precision).encode(pictures), exact.encode(pictures))


def test_the_trial_pictures_expose_clipped_products(build, exact, monkeypatch):
    """Saturation loses part of the largest products. Clipping the weights does so anywhere."""
    from suchlike.encoders.models import transformer

    def clipped(matrix, reduced, quantise=transformer.quantise):
        whole, scales = quantise(matrix, True)
        return whole.clip(-64, 64), scales

    monkeypatch.setattr(transformer, "quantise", clipped)
    trial = trial_pictures(exact.sizing, 4)
    assert not agrees(build("int8-reduced").encode(trial), exact.encode(trial))


def test_a_vector_does_not_depend_on_its_batch(fast, pictures):
    batch = [*pictures, np.zeros_like(pictures[0]), np.full_like(pictures[0], 255)]
    together = fast.encode(batch)
    assert np.isfinite(together).all()
    assert np.array_equal(together[:3], [fast.encode([picture])[0] for picture in pictures])


def test_large_batches_as_on_a_gpu_keep_their_order(exact, pictures, monkeypatch):
    small = [pictures[0][:28, :42], pictures[1][:42, :28], pictures[2][:28, :42]]
    vectors, tokens = exact.encode(small), exact.encode_patches(small)
    monkeypatch.setattr(exact, "batch_size", Device(0).batch_size)
    assert exact.encode(small) == pytest.approx(vectors, abs=1e-3)
    for batched, alone in zip(exact.encode_patches(small), tokens, strict=True):
        assert batched == pytest.approx(alone, abs=1e-3)


def test_it_is_what_the_catalogue_describes(fast):
    info = describe(DEFAULT)
    assert isinstance(fast, PatchEncoder)
    assert (fast.kind, fast.sizing, fast.patch_size) == (info.kind, info.sizing, info.patch_size)
    assert fast.encode([]).shape == (0, info.dimensions)
    assert fast.encode_patches([np.zeros((14, 14, 3), np.uint8)])[0].shape == (1, 1, 384)
    with pytest.raises(InputError, match="multiples of 14"):
        fast.encode([np.zeros((28, 30, 3), np.uint8)])


def test_a_cached_model_loads_without_the_hub_or_onnx(fast):
    program = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
sys.modules.update(huggingface_hub=None, onnx=None, safetensors=None)
import numpy
from suchlike.encoders.catalogue import load_encoder
load_encoder().encode([numpy.zeros((14, 14, 3), "uint8")])
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_resnet_knows_a_cat_from_a_coffee():
    outputs, pooled = load_encoder("resnet-50-outputs"), load_encoder("resnet-50")
    pictures = [
        MemoryPhoto(p).pixels(outputs.sizing) for p in (samples.chelsea(), samples.coffee())
    ]
    cat, coffee = outputs.encode(pictures).argmax(1)
    assert cat in range(281, 286)  # ImageNet's house cats.
    assert coffee in (967, 968)  # Espresso, cup.
    vectors = pooled.encode(pictures)
    assert vectors.shape == (2, 2048)
    assert vectors.min() >= 0
