"""Scripts that measure accuracy, time and memory. See docs/benchmarks.md."""

import os

# A script may import ONNX Runtime before popout has turned its telemetry off.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
