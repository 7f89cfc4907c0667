"""ONNX Runtime sessions on the chosen device."""

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from popout.arrays import Floats
from popout.errors import ModelError
from popout.networks.hardware import PROVIDERS, Hardware

_ERRORS_ONLY = 3


def require_device(device: str) -> None:
    if PROVIDERS[device] not in onnxruntime.get_available_providers():
        raise ModelError(
            f"device {device!r} needs the GPU build of ONNX Runtime: "
            "pip uninstall onnxruntime && pip install 'onnxruntime-gpu[cuda,cudnn]'"
        )


class Network:
    """A serialised ONNX graph, ready to run. Safe to call from many threads."""

    def __init__(self, graph: bytes, hardware: Hardware) -> None:
        require_device(hardware.device)
        provider = PROVIDERS[hardware.device]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = hardware.threads
        # Idle threads that spin would take cores from the refinement that follows.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.log_severity_level = _ERRORS_ONLY
        self._session = onnxruntime.InferenceSession(graph, options, [provider])
        if provider not in self._session.get_providers():
            raise ModelError(
                f"device {hardware.device!r} did not start: it needs an NVIDIA GPU and driver, "
                "with the CUDA and cuDNN libraries of this onnxruntime-gpu release"
            )
        self._session.disable_fallback()

    def __call__(self, **inputs: NDArray[np.generic]) -> list[Floats]:
        return self._session.run(None, inputs)
