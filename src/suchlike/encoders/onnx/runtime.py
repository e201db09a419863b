"""ONNX Runtime, on one core or one GPU, with its telemetry off. Nothing else imports it."""

import os
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from suchlike.encoders.devices import Device
from suchlike.errors import EncoderError

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # It is read during the import.

import onnxruntime

onnxruntime.disable_telemetry_events()  # The caller may have imported it first.

VERSION: str = onnxruntime.__version__
CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"
_INSTALL = (
    "It needs an NVIDIA GPU, its driver, and ONNX Runtime's GPU build in place of the plain one: "
    'pip uninstall onnxruntime, then pip install "onnxruntime-gpu[cuda,cudnn]".'
)


def require(device: Device) -> None:
    """Fail unless this installation has what `device` needs."""
    if device.gpu is not None and CUDA not in onnxruntime.get_available_providers():
        raise EncoderError(f"The device {device} is not available. {_INSTALL}")


class Session:
    """One graph, which any number of threads may run at once.

    A graph that is `tuned` is run as it was written. `content` stands in for the file's.
    """

    def __init__(
        self, graph: Path, device: Device, *, tuned: bool = False, content: bytes | None = None
    ) -> None:
        require(device)
        self._graph = graph
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # Errors arrive as exceptions.
        if tuned:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        providers: list[Any] = [CPU]
        if device.gpu is not None:
            onnxruntime.preload_dlls()
            # The search for the best convolution would be repeated for each size of batch.
            settings = {"device_id": device.gpu, "cudnn_conv_algo_search": "HEURISTIC"}
            providers.insert(0, (CUDA, settings))
        try:
            self._session = onnxruntime.InferenceSession(
                content or graph, options, providers, enable_fallback=False
            )
        except Exception as error:  # The runtime's exceptions share no narrower base.
            advice = "" if device.gpu is None else f" {_INSTALL}"
            raise EncoderError(
                f"Cannot load {graph} on {device}: {_one_line(error)}.{advice}"
            ) from error
        self._session.disable_fallback()  # ONNX Runtime 1.22 ignores the argument above.
        if device.gpu is not None and CUDA not in self._session.get_providers():
            raise EncoderError(f"The device {device} did not start. {_INSTALL}")
        self.inputs: list[Any] = self._session.get_inputs()
        self.outputs: list[Any] = self._session.get_outputs()

    @property
    def metadata(self) -> dict[str, str]:
        return dict(self._session.get_modelmeta().custom_metadata_map)

    def run(self, inputs: dict[str, NDArray[Any]]) -> NDArray[Any]:
        """The graph's first output."""
        try:
            output: NDArray[Any] = self._session.run([self.outputs[0].name], inputs)[0]
        except Exception as error:
            raise EncoderError(f"Cannot run {self._graph}: {_one_line(error)}.") from error
        return output


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".")
