"""The graphs that need no training. The published weights are bound to them when they load."""

from pathlib import Path

WEIGHTS_FOLDER = Path(__file__).parents[2] / "src" / "popout" / "networks" / "weights"
OPSET = 17
BACKBONE_TAPS = ("stride4", "stride8", "stride16", "stride32")
