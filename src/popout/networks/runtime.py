"""ONNX Runtime sessions on the chosen device."""

import ctypes
import os
import sys
from contextlib import redirect_stdout
from typing import Any
from weakref import WeakSet

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from popout.arrays import FloatArray
from popout.errors import ModelError
from popout.networks.hardware import PROVIDERS, Hardware

Tensors = dict[str, NDArray[Any]]

# Errors reach the caller as exceptions, and need not be printed as well.
_FATAL_ONLY = 4
_sessions: WeakSet[onnxruntime.InferenceSession] = WeakSet()


def _never_free_sessions() -> None:
    """Freeing one waits for its threads, which a forked child lacks: it would hang at exit."""
    for session in _sessions:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_never_free_sessions)


def require_device(device: str) -> None:
    if PROVIDERS[device] not in onnxruntime.get_available_providers():
        raise ModelError(
            f"device {device!r} needs the GPU build of ONNX Runtime: "
            'pip uninstall onnxruntime, then pip install "onnxruntime-gpu[cuda,cudnn]"'
        )


def _options(threads: int) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Idle threads that spin would take cores from the refinement that follows.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # Or a graph, such as one in a stranger's model, could read files of the working folder.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", os.devnull
    )
    options.log_severity_level = _FATAL_ONLY
    return options


class Network:
    """A serialised ONNX graph, ready to run. Safe to call from many threads.

    `tensors` are the values of the initialisers that the graph marks as external.
    """

    def __init__(self, graph: bytes, hardware: Hardware, tensors: Tensors | None = None) -> None:
        require_device(hardware.device)
        provider = PROVIDERS[hardware.device]
        options = _options(hardware.threads)
        if tensors:
            # Kept, since the session may use their memory instead of a copy.
            self._values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, tensors.values()))
            options.add_external_initializers(list(tensors), self._values)
        if hardware.device == "cuda":
            # CUDA libraries from pip are not on the loader's path. Standard output is for results.
            with redirect_stdout(sys.stderr):
                onnxruntime.preload_dlls()
        # With the fallback, a failure is printed to standard output and retried on the CPU.
        self._session = onnxruntime.InferenceSession(graph, options, [provider], enable_fallback=0)
        _sessions.add(self._session)
        if provider not in self._session.get_providers():
            raise ModelError(
                f"device {hardware.device!r} did not start: it needs an NVIDIA GPU and driver, "
                "with the CUDA and cuDNN libraries of this onnxruntime-gpu release"
            )

    def __call__(self, **inputs: NDArray[np.generic]) -> list[FloatArray]:
        return self._session.run(None, inputs)
