"""The backbone of the `fast` method's network, as a source of features."""

import onnx

from popout.networks.shipped import shipped_graph
from popout.once import once

STRIDES = (4, 8, 16, 32)


@once
def backbone_graph() -> bytes:
    """From `photo` (1xHxWx3 bytes, sides multiples of 32) to NCHW features at `STRIDES`."""
    whole = onnx.utils.Extractor(onnx.load_from_string(shipped_graph("fast")))
    backbone = whole.extract_model(["photo"], [f"stride{stride}" for stride in STRIDES])
    return bytes(backbone.SerializeToString())
