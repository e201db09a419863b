"""Writing ONNX graphs whose weights lie in one shared file, which the runtime maps into memory."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import xxhash
from numpy.typing import ArrayLike, DTypeLike, NDArray
from onnx import helper, numpy_helper

_CONTRIBUTED = "com.microsoft"


class WeightFile:
    """Takes each array as it comes, so that a model is never in memory as a whole."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._offsets: dict[bytes, int] = {}

    def add(self, array: NDArray[Any]) -> int:
        """The offset of `array`, which is written only once."""
        content = array.tobytes()
        key = xxhash.xxh3_128_digest(content)
        if key not in self._offsets:
            with self.path.open("ab") as file:
                file.write(bytes(-file.tell() % 4096))
                self._offsets[key] = file.tell()
                file.write(content)
        return self._offsets[key]


class Graph:
    """A graph under construction. A value is its name, and an array stands for a constant."""

    def __init__(self, weights: WeightFile, floats: DTypeLike = np.float32) -> None:
        self._weights = weights
        self._floats = np.dtype(floats)
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: list[onnx.TensorProto] = []
        # What is asked for a second time is computed, or stored, only once.
        self._outputs: dict[str, list[str]] = {}
        self._names: dict[tuple[object, ...], str] = {}

    def input(self, name: str, dtype: DTypeLike, shape: list[int | str]) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, _type(dtype), shape))
        return name

    def as_floats(self, value: str) -> str:
        """Convert a value to the type in which this graph computes."""
        return self("Cast", value, to=_type(self._floats))

    def __call__(self, operator: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(
        self, count: int, operator: str, *inputs: str | ArrayLike, **attributes: Any
    ) -> list[str]:
        """Add a node with `count` outputs. The runtime's own operators begin with "ms."."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        if (key := repr((count, operator, names, attributes))) in self._outputs:
            return self._outputs[key]
        outputs = self._outputs[key] = [f"v{len(self._nodes)}_{index}" for index in range(count)]
        domain = _CONTRIBUTED if operator.startswith("ms.") else None
        operator = operator.removeprefix("ms.")
        self._nodes.append(helper.make_node(operator, names, outputs, domain=domain, **attributes))
        return outputs

    def save(self, path: Path, output: str) -> None:
        """Write the part of the graph that leads to `output`, which it gives as float32."""
        if self._floats != np.float32:
            output = self("Cast", output, to=_type(np.float32))
        needed = {output}
        nodes = []
        for node in reversed(self._nodes):
            if needed.intersection(node.output):
                needed.update(node.input)
                nodes.append(node)
        constants = [constant for constant in self._constants if constant.name in needed]
        outputs = [helper.make_tensor_value_info(output, _type(np.float32), None)]
        graph = helper.make_graph(nodes[::-1], path.stem, self._inputs, outputs, constants)
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(_CONTRIBUTED, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        path.write_bytes(model.SerializeToString())

    def _constant(self, value: ArrayLike) -> str:
        array = np.asarray(value)
        if array.dtype.kind == "f":
            array = array.astype(self._floats)
        key = array.dtype, array.shape, xxhash.xxh3_128_digest(array.tobytes())
        if key in self._names:
            return self._names[key]
        name = self._names[key] = f"c{len(self._constants)}"
        if array.nbytes < 65536:
            tensor = numpy_helper.from_array(array, name)
        else:
            tensor = onnx.TensorProto(name=name, dims=array.shape, data_type=_type(array.dtype))
            tensor.data_location = onnx.TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value=self._weights.path.name)
            tensor.external_data.add(key="offset", value=str(self._weights.add(array)))
            tensor.external_data.add(key="length", value=str(array.nbytes))
        self._constants.append(tensor)
        return name


def _type(dtype: DTypeLike) -> int:
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))
