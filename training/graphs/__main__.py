"""Writes the graphs that need no training, so that running popout needs no `onnx` package.

They are DINOv2 and SAM 2.1 without their weights, in int8 and in float32.

Run: python -m training.graphs
"""

import argparse
from pathlib import Path

from training.graphs import WEIGHTS_FOLDER, dinov2, sam


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=WEIGHTS_FOLDER, help="a folder")
    folder = parser.parse_args().output
    for name, graph in (dinov2.graphs() | sam.graphs()).items():
        (folder / f"{name}.onnx").write_bytes(graph.SerializeToString())


if __name__ == "__main__":
    main()
