"""Cutting a picture into windows and describing each, in one of three ways."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from popout.arrays import FloatArray, UInt8Array
from popout.errors import ModelError
from popout.features.maps import resized
from popout.io.photo import Photo
from popout.learning.layout import shaped_like
from popout.networks import dinov2, hub
from popout.networks.dinov2_tensors import PATCH
from popout.networks.hardware import Hardware
from popout.networks.runtime import Network, require_device
from popout.networks.shipped import shipped_graph, shipped_network
from popout.scene import Scene
from popout.transfer.gist import gist
from popout.transfer.index import shipped_index
from popout.transfer.objectness import Objectness

Assets = Mapping[str, NDArray[Any]]
DescriptorName = Literal["dinov2", "compact", "gist"]

LARGEST_TILE = 36
TILE_MARGIN = 2
DINOV2_GAINS = {
    "layer 3": 0.16,
    "layer 6": 0,
    "layer 9": 0,
    "layer 12": 0.36,
    "attention 10": 1,
    "compact": 0.03,
}
"""Of a new model. Layer 3 and `compact` know colour and texture, the attention knows which cells
belong together, and layer 12 knows what they are. The gains mostly even out their magnitudes."""
STAGE_SAMPLES = (2, 2, 1, 1)
"""Along a cell's side. The finer stages of `compact` tell where in a cell an outline runs."""


class Descriptor(ABC):
    """Built from `assets`, which a model stores: all that a later release might change."""

    mask_side: ClassVar[int]
    cells_to_detect: ClassVar[int] = 1800
    """How many cells a new model may describe in a photo, over all of its views."""

    @staticmethod
    @abstractmethod
    def current_assets() -> Assets:
        """For a new model."""

    def __init__(self, assets: Assets, hardware: Hardware) -> None:
        self.assets, self.hardware = assets, hardware

    @abstractmethod
    def __call__(self, rgb: UInt8Array, cells: float) -> tuple[FloatArray, FloatArray]:
        """Windows, and a row for each. `cells` is the area of the grid, if there is one."""


class GridDescriptor(Descriptor):
    """Each cell of a network's feature grid is the middle of a window twice its size."""

    mask_side = 8
    centring = 0.6
    """How much of a photo's mean is taken off, since it tells mostly of lighting and setting."""

    @abstractmethod
    def features(self, rgb: UInt8Array, columns: int, rows: int) -> FloatArray:
        """A grid of about that many columns and rows, with the features last."""

    def __call__(self, rgb: UInt8Array, cells: float) -> tuple[FloatArray, FloatArray]:
        grid = self.features(rgb, *shaped_like((rgb.shape[1], rgb.shape[0]), cells))
        rows, columns, length = grid.shape
        y, x = np.indices((rows, columns)).reshape(2, -1) + 0.5
        windows = np.column_stack([x - 1, y - 1, x + 1, y + 1]) / (columns, rows, columns, rows)
        centred = grid - self.centring * grid.mean(axis=(0, 1))
        return windows.astype(np.float32), centred.reshape(-1, length)


def tiles(cells: int) -> Iterator[tuple[slice, slice]]:
    """Along one axis: the cells that each tile sees, and those of them that it describes."""
    count = 1 if cells <= LARGEST_TILE else -(-cells // (LARGEST_TILE - 2 * TILE_MARGIN))
    for index in range(count):
        start, stop = cells * index // count, cells * (index + 1) // count
        first = max(0, start - TILE_MARGIN)
        yield slice(first, min(cells, stop + TILE_MARGIN)), slice(start - first, stop - first)


def _stages(backbone: Network, rgb: UInt8Array, columns: int, rows: int) -> list[FloatArray]:
    """The planes of the shipped backbone at strides 4, 8, 16 and 32, with 16 pixels to a cell."""
    return [stage[0] for stage in backbone(photo=resized(rgb, (16 * columns, 16 * rows))[None])]


def _on_grid(stage: FloatArray, columns: int, rows: int, samples: int = 1) -> FloatArray:
    """With so many `samples` of each plane along the side of a cell, as the cell's features."""
    # Resizing is linear, so two matrices do it for all the planes at once.
    down, across = (
        resized(np.eye(old, dtype=np.float32), (old, cells * samples))
        for old, cells in zip(stage.shape[1:], (rows, columns), strict=True)
    )
    planes: FloatArray = (down @ stage @ across.T).reshape(-1, rows, samples, columns, samples)
    return planes.transpose(1, 3, 0, 2, 4).reshape(rows, columns, -1)


class Dinov2Descriptor(GridDescriptor):
    """Taps of DINOv2 and the shipped backbone, each times its gain, and left out if that is 0.

    Large grids are tiled, since attention's cost is quadratic.
    """

    cells_to_detect = 600

    @staticmethod
    def current_assets() -> Assets:
        return {
            "weights_sha256": np.frombuffer(bytes.fromhex(hub.DINOV2.sha256), np.uint8),
            "gains": np.array([*DINOV2_GAINS.values()], np.float32),
            "centring": np.array([0.3], np.float32),
        }

    def __init__(self, assets: Assets, hardware: Hardware) -> None:
        super().__init__(assets, hardware)
        if assets["weights_sha256"].tobytes().hex() != hub.DINOV2.sha256:
            raise ModelError("the model was learned with other DINOv2 weights than this release's")
        self.centring = assets["centring"].item()
        *self._tap_gains, self._compact_gain = assets["gains"]
        self._backbone = dinov2.load_dinov2(hardware)
        self._compact = shipped_network("compact", hardware)

    def features(self, rgb: UInt8Array, columns: int, rows: int) -> FloatArray:
        picture = resized(rgb, (columns * PATCH, rows * PATCH))
        patches = picture.reshape(rows, PATCH, columns, PATCH, 3)
        strips = [
            [
                self._tile(patches[down, :, across])[used_y, used_x]
                for across, used_x in tiles(columns)
            ]
            for down, used_y in tiles(rows)
        ]
        parts = [np.vstack([np.hstack(strip) for strip in strips])]
        if self._compact_gain:
            stages = _stages(self._compact, rgb, columns, rows)
            for stage, samples in zip(stages, STAGE_SAMPLES, strict=True):
                parts.append(self._compact_gain * _on_grid(stage, columns, rows, samples))
        return np.dstack(parts)

    def _tile(self, patches: UInt8Array) -> FloatArray:
        rows, _, columns = patches.shape[:3]
        taps = self._backbone.taps(patches.reshape(rows * PATCH, columns * PATCH, 3))
        tokens = [gain * tap[1:] for gain, tap in zip(self._tap_gains, taps, strict=True) if gain]
        return np.hstack(tokens).reshape(rows, columns, -1)


class CompactDescriptor(GridDescriptor):
    """Every stage of the shipped network's backbone, brought to its stride of 16."""

    @staticmethod
    def current_assets() -> Assets:
        return {"graph": np.frombuffer(shipped_graph("compact"), np.uint8)}

    def __init__(self, assets: Assets, hardware: Hardware) -> None:
        super().__init__(assets, hardware)
        require_device(hardware.device)
        self._backbone = Network(assets["graph"].tobytes(), hardware)

    def features(self, rgb: UInt8Array, columns: int, rows: int) -> FloatArray:
        columns, rows = columns + columns % 2, rows + rows % 2
        stages = _stages(self._backbone, rgb, columns, rows)
        return np.dstack([_on_grid(stage, columns, rows) for stage in stages])


class GistDescriptor(Descriptor):
    """The paper's: GIST of objectness windows."""

    mask_side = 16
    # Stored models depend on these, so they do not follow the defaults of `slsm`.
    WINDOWS, OVERLAP = 100, 0.6

    @staticmethod
    def current_assets() -> Assets:
        return dict(vars(shipped_index().objectness))

    def __init__(self, assets: Assets, hardware: Hardware) -> None:
        super().__init__(assets, hardware)
        hardware.require_cpu("the descriptor 'gist'")
        self._objectness = Objectness(assets["levels"], assets["evidence"])

    def __call__(self, rgb: UInt8Array, cells: float) -> tuple[FloatArray, FloatArray]:
        scene = Scene(Photo(rgb))
        windows = self._objectness.windows(scene, self.WINDOWS, self.OVERLAP)
        return windows, gist(scene, windows)


DESCRIPTORS: dict[str, type[Descriptor]] = {
    "dinov2": Dinov2Descriptor,
    "compact": CompactDescriptor,
    "gist": GistDescriptor,
}
DEFAULT_DESCRIPTOR = "dinov2"
