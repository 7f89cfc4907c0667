"""What static int8 would give `fast` and the face finder's backbone, on held-out DUTS-TR photos.

Run: python -m benchmarks.methods.static_int8 DUTS-TR
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnxruntime
from onnxruntime.quantization import QuantType, quantize_static

import popout
from benchmarks.markdown import print_table
from benchmarks.yardstick import median_seconds
from popout.arrays import UInt8Array
from popout.features.maps import resized
from popout.features.odds import sigmoid
from popout.networks.hardware import Hardware
from popout.networks.runtime import Network
from popout.networks.shipped import shipped_graph
from training import duts

SIDES = {"fast": 320, "compact": 256}
CALIBRATION_PHOTOS, PAIR_STRIDE, TIMED_PHOTOS = 12, 8, 8


def quantised(graph: bytes, photos: Sequence[UInt8Array]) -> bytes:
    """Weights have seven bits, which CPUs without VNNI need, and a scale for each channel."""
    inputs = ({"photo": photo[None]} for photo in photos)
    with tempfile.TemporaryDirectory() as folder:
        folded, result = Path(folder, "float32.onnx"), Path(folder, "int8.onnx")
        # The shipped weights are float16 behind casts, which this folds away.
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(folded)
        onnxruntime.InferenceSession(graph, options)
        reader = SimpleNamespace(get_next=lambda: next(inputs, None))
        quantize_static(
            folded,
            result,
            reader,
            per_channel=True,
            reduce_range=True,
            activation_type=QuantType.QUInt8,
        )
        return result.read_bytes()


def rows(
    name: str, training: Sequence[duts.Pair], held_out: Sequence[duts.Pair]
) -> list[list[str]]:
    size = (SIDES[name],) * 2
    originals, masks = zip(*(pair.load() for pair in held_out), strict=True)
    photos = [resized(photo, size) for photo in originals]
    graph = shipped_graph(name)
    graphs = {
        "float32": graph,
        "int8": quantised(graph, [resized(pair.load()[0], size) for pair in training]),
    }
    networks = {kind: Network(each, Hardware()) for kind, each in graphs.items()}
    jobs = {kind: lambda i, run=each: run(photo=photos[i][None]) for kind, each in networks.items()}
    seconds = median_seconds(jobs, originals[:TIMED_PHOTOS])

    def s_measure(kind: str) -> str:
        if name != "fast":
            return ""
        maps = (sigmoid(jobs[kind](index)[0][0, 0]) for index in range(len(photos)))
        sized = [resized(one, mask.shape[::-1]) for one, mask in zip(maps, masks, strict=True)]
        return f"{popout.evaluate(sized, [np.greater(mask, 127) for mask in masks]).s_measure:.4f}"

    return [[name, kind, f"{1000 * seconds[kind]:.1f}", s_measure(kind)] for kind in graphs]


def main() -> None:
    training, held_out = duts.split(duts.parser(__doc__).parse_args().duts)
    training = training[:: max(1, len(training) // CALIBRATION_PHOTOS)]
    print_table(
        ["Network", "Arithmetic", "CPU time, ms", "S"],
        (row for name in SIDES for row in rows(name, training, held_out[::PAIR_STRIDE])),
    )


if __name__ == "__main__":
    main()
