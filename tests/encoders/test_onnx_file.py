import shutil

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from suchlike.encoders.catalogue import describe, load_encoder
from suchlike.errors import InputError, SuchlikeError
from suchlike.photos.geometry import Sizing


def write(path, shape=("n", 3, 8, 12), dtype=TensorProto.FLOAT, axes=(2, 3), keep=0, **metadata):
    """A model that gives the mean of its input along `axes`."""
    nodes = [
        helper.make_node("Cast", ["x"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("Mul", ["floats", "one"], ["same"]),
        helper.make_node("ReduceMean", ["same"], ["y"], axes=axes, keepdims=keep),
    ]
    graph = helper.make_graph(
        nodes,
        "mean",
        [helper.make_tensor_value_info("x", dtype, shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.ones(1, np.float32), "one")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    helper.set_model_props(model, {f"suchlike.{key}": text for key, text in metadata.items()})
    onnx.save(model, path)
    return str(path)


@pytest.mark.parametrize(
    ("model", "size", "vector"),
    [
        ({}, (12, 8), [2.2489, -2.0357, -0.9156]),
        ({"keep": 1, "mean": "0,0,0", "std": "1,1,0.5"}, (12, 8), [1, 0, 0.4]),
        ({"shape": (1, 3, "h", "w"), "dtype": TensorProto.UINT8}, (224, 224), [255, 0, 51]),
        (
            {"shape": (1, "h", "w", 3), "dtype": TensorProto.UINT8, "axes": [1], "size": "16"},
            (16, 16),
            [255, 0, 51],
        ),
    ],
)
def test_the_convention(tmp_path, model, size, vector):
    encoder = load_encoder(write(tmp_path / "model.onnx", **model))
    assert (encoder.sizing, encoder.dimensions) == (Sizing(*size), 3)
    picture = np.full((size[1], size[0], 3), (255, 0, 51), np.uint8)
    assert encoder.encode([picture, picture]) == pytest.approx(np.array([vector] * 2), abs=1e-3)


def test_the_kind_follows_the_content_and_not_the_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = describe(write("a.onnx"))
    assert first.name == str(tmp_path / "a.onnx")
    assert describe(shutil.copy("a.onnx", "B.ONNX")).kind == first.kind
    assert describe(write("a.onnx", mean="0,0,0")).kind != first.kind


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        ({"shape": (4, 3, 8, 8)}, "a batch that is 1 or free"),
        ({"shape": (1, 1, 8, 8)}, "its input has the shape"),
        ({"shape": (1, 3, 8), "axes": [2]}, "its input has the shape"),
        ({"shape": (1, 3, 8, 90000)}, "pixels wide or high"),
        ({"dtype": TensorProto.INT64}, "must be float, float16 or uint8"),
        ({"axes": [1, 2, 3]}, "its first output has the shape"),
        ({"std": "0,1,1"}, "suchlike.std"),
        ({"mean": "grey"}, "suchlike.mean"),
        ({"size": "nan"}, "suchlike.size"),
    ],
)
def test_a_model_outside_the_convention(tmp_path, model, reason):
    with pytest.raises(InputError, match=f"model.onnx as an encoder: .*{reason}"):
        describe(write(tmp_path / "model.onnx", **model))


def test_weights_that_the_kind_would_not_cover_are_refused(tmp_path):
    path = write(tmp_path / "model.onnx")
    onnx.save(onnx.load(path), path, save_as_external_data=True, size_threshold=0)
    with pytest.raises(InputError, match="its weights lie in another file"):
        describe(path)


@pytest.mark.parametrize("content", [None, b"", b"not a model \x0a\x08location", "folder"])
def test_a_bad_file_gets_one_line(tmp_path, capfd, content):
    path = tmp_path / "model.onnx"
    if content == "folder":
        path.mkdir()
    elif content is not None:
        path.write_bytes(content)
    with pytest.raises(SuchlikeError, match=r"^Cannot [^\n]*model\.onnx[^\n]*$"):
        load_encoder(str(path))
    assert capfd.readouterr() == ("", "")
