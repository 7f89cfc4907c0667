"""Neural networks on ONNX Runtime."""

import os

# ONNX Runtime sends telemetry unless this is set before it is imported. Only this package
# imports it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
