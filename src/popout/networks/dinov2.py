"""Frozen DINOv2-small features of a photo's patches."""

from pathlib import Path

import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.locked_cache import locked_cache
from popout.networks import hub
from popout.networks.binding import resampling
from popout.networks.dinov2_tensors import PATCH, TAPPED_LAYERS, WIDTH, graph_tensors
from popout.networks.hardware import Hardware
from popout.networks.runtime import Network, require_device
from popout.networks.shipped import shipped_graph

PRETRAINED_GRID = 37


class Dinov2:
    """In int8 on a CPU and in float32 on a GPU, unless `int8` says otherwise."""

    def __init__(self, weights: Path, hardware: Hardware, int8: bool | None = None) -> None:
        int8 = hardware.device == "cpu" if int8 is None else int8
        with hub.DINOV2.opened(weights) as published:
            tensors = graph_tensors(published, int8=int8)
            self._positions = published("embeddings.position_embeddings")[0, 1:]
        graph = shipped_graph("dinov2-int8" if int8 else "dinov2-float32")
        self._network = Network(graph, hardware, tensors)
        self._positions_for = locked_cache(self._resampled_positions)

    def _resampled_positions(self, rows: int, columns: int) -> FloatArray:
        by_row = resampling(PRETRAINED_GRID, rows) @ self._positions.reshape(PRETRAINED_GRID, -1)
        by_row = by_row.reshape(rows, PRETRAINED_GRID, WIDTH)
        return (resampling(PRETRAINED_GRID, columns) @ by_row).reshape(-1, WIDTH)

    def __call__(self, rgb: UInt8Array) -> FloatArray:
        """Tokens of a photo whose sides are multiples of 14, with shape (1 + patches, 4 * 384).

        The class token is first and the patches follow row by row. Each holds layers 3, 6, 9
        and 12, standardised one by one.
        """
        return np.hstack(self.taps(rgb)[: len(TAPPED_LAYERS)])

    def taps(self, rgb: UInt8Array) -> list[FloatArray]:
        """Those layers one by one, and then what the attention heads of layer 10 gather."""
        rows, columns = (side // PATCH for side in rgb.shape[:2])
        patches = rgb.reshape(rows, PATCH, columns, PATCH, 3).swapaxes(1, 2)
        taps = self._network(
            patches=patches.reshape(1, rows * columns, -1).astype(np.float32),
            positions=self._positions_for(rows, columns),
        )
        return [tap[0] for tap in taps]


def load_dinov2(hardware: Hardware, folder: str = "") -> Dinov2:
    """The shared backbone, downloaded first if need be."""
    require_device(hardware.device)
    return _shared(hub.DINOV2.path(folder), hardware)


_shared = locked_cache(Dinov2)
