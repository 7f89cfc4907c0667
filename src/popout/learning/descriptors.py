"""Cutting a picture into windows and describing each, in one of three ways."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from popout.arrays import FloatArray, UInt8Array
from popout.errors import ModelError
from popout.features.maps import resized
from popout.io.photo import Photo
from popout.learning.layout import FEWEST_CELLS, shaped_like
from popout.networks import dinov2, hub
from popout.networks.binding import resampling
from popout.networks.dinov2_tensors import LAYERS, PATCH, WIDTH
from popout.networks.hardware import Hardware
from popout.networks.runtime import Network, require_device
from popout.networks.shipped import shipped_graph
from popout.scene import Scene
from popout.transfer.gist import gist
from popout.transfer.index import shipped_index
from popout.transfer.objectness import Objectness

Assets = Mapping[str, NDArray[Any]]
DescriptorName = Literal["dinov2", "compact", "gist"]

PHOTO_CENTRING = 0.6
LARGEST_TILE = 36
TILE_MARGIN = 2
CONTEXT_SHARE = 0.4
"""Of the grid's cells: about 15 x 15 beside 23 x 23."""


class Variant(NamedTuple):
    """The assets of a descriptor whose rows are some `columns` of another's."""

    assets: Assets
    columns: slice


class Descriptor(ABC):
    """Built from `assets`, which a model stores: all that a later release might change."""

    mask_side: ClassVar[int]
    cells_to_detect: ClassVar[int] = 1800
    """How many cells a new model may describe in a photo, over all of its views."""

    @staticmethod
    @abstractmethod
    def current_assets(cells: int) -> Assets:
        """For a new model with a grid of so many cells a side."""

    def __init__(self, assets: Assets, hardware: Hardware) -> None:
        self.assets, self.hardware = assets, hardware

    @abstractmethod
    def __call__(self, rgb: UInt8Array, cells: float) -> tuple[FloatArray, FloatArray]:
        """Windows, and a row for each. `cells` is the area of the grid, if there is one."""

    def variants(self) -> list[Variant]:
        """Those of `current_assets`, for validation to choose among. Without it, the first wins."""
        return [Variant(self.assets, slice(None))]


class GridDescriptor(Descriptor):
    """Each cell of a network's feature grid is the middle of a window twice its size."""

    mask_side = 8

    @abstractmethod
    def features(self, rgb: UInt8Array, columns: int, rows: int) -> FloatArray:
        """A grid of about that many columns and rows, with the features last."""

    def __call__(self, rgb: UInt8Array, cells: float) -> tuple[FloatArray, FloatArray]:
        grid = self.features(rgb, *shaped_like((rgb.shape[1], rgb.shape[0]), cells))
        rows, columns, length = grid.shape
        y, x = np.indices((rows, columns)).reshape(2, -1) + 0.5
        windows = np.column_stack([x - 1, y - 1, x + 1, y + 1]) / (columns, rows, columns, rows)
        # What a whole photo has in common tells more of its lighting and setting than of its parts.
        centred = grid - PHOTO_CENTRING * grid.mean(axis=(0, 1))
        return windows.astype(np.float32), centred.reshape(-1, length)


def tiles(cells: int) -> Iterator[tuple[slice, slice]]:
    """Along one axis: the cells that each tile sees, and those of them that it describes."""
    count = 1 if cells <= LARGEST_TILE else -(-cells // (LARGEST_TILE - 2 * TILE_MARGIN))
    for index in range(count):
        start, stop = cells * index // count, cells * (index + 1) // count
        first = max(0, start - TILE_MARGIN)
        yield slice(first, min(cells, stop + TILE_MARGIN)), slice(start - first, stop - first)


class Dinov2Descriptor(GridDescriptor):
    """Some `layers` of DINOv2, and perhaps its last layer on a coarser grid, as `context`.

    Large grids are tiled, since attention's cost is quadratic.
    """

    cells_to_detect = 600

    @staticmethod
    def current_assets(cells: int) -> Assets:
        return {
            "weights_sha256": np.frombuffer(bytes.fromhex(hub.DINOV2.sha256), np.uint8),
            "layers": np.array([6, 9, 12], np.uint8),
            # A subject that needs a finer grid is too thin for a coarser one to see.
            "context": np.array([cells <= FEWEST_CELLS], np.uint8),
        }

    def __init__(self, assets: Assets, hardware: Hardware) -> None:
        super().__init__(assets, hardware)
        if assets["weights_sha256"].tobytes().hex() != hub.DINOV2.sha256:
            raise ModelError("the model was learned with other DINOv2 weights than this release's")
        self._backbone = dinov2.load_dinov2(hardware)

    def variants(self) -> list[Variant]:
        """The last layers tell an object from other objects, and the middle ones know textures."""
        layers, no_context = self.assets["layers"], np.zeros(1, np.uint8)
        deep = {**self.assets, "layers": layers[1:], "context": no_context}
        shallow = {**self.assets, "layers": layers[:-1]}
        return [Variant(deep, np.s_[-2 * WIDTH :]), Variant(shallow, np.s_[:-WIDTH])]

    def features(self, rgb: UInt8Array, columns: int, rows: int) -> FloatArray:
        grid = self._grid(rgb, columns, rows, self.assets["layers"].tolist())
        if not self.assets["context"].any():
            return grid
        # Seen in a mirror, since that is a second opinion for free.
        across, down = shaped_like((columns, rows), CONTEXT_SHARE * columns * rows)
        context = self._grid(rgb[:, ::-1].copy(), across, down, [LAYERS])[:, ::-1]
        by_row = (resampling(down, rows) @ context.reshape(down, -1)).reshape(rows, across, WIDTH)
        return np.dstack([resampling(across, columns) @ by_row, grid])

    def _grid(self, rgb: UInt8Array, columns: int, rows: int, layers: Sequence[int]) -> FloatArray:
        picture = resized(rgb, (columns * PATCH, rows * PATCH))
        patches = picture.reshape(rows, PATCH, columns, PATCH, 3)
        strips = [
            [
                self._tile(patches[down, :, across], layers)[used_y, used_x]
                for across, used_x in tiles(columns)
            ]
            for down, used_y in tiles(rows)
        ]
        return np.vstack([np.hstack(strip) for strip in strips])

    def _tile(self, patches: UInt8Array, layers: Sequence[int]) -> FloatArray:
        rows, _, columns = patches.shape[:3]
        tokens = self._backbone.layers(patches.reshape(rows * PATCH, columns * PATCH, 3), layers)
        return np.hstack(tokens)[1:].reshape(rows, columns, -1)


class CompactDescriptor(GridDescriptor):
    """Every stage of the shipped network's backbone, brought to its stride of 16."""

    @staticmethod
    def current_assets(cells: int) -> Assets:
        return {"graph": np.frombuffer(shipped_graph("compact"), np.uint8)}

    def __init__(self, assets: Assets, hardware: Hardware) -> None:
        super().__init__(assets, hardware)
        require_device(hardware.device)
        self._backbone = Network(assets["graph"].tobytes(), hardware)

    def features(self, rgb: UInt8Array, columns: int, rows: int) -> FloatArray:
        columns, rows = columns + columns % 2, rows + rows % 2
        stages = self._backbone(photo=resized(rgb, (columns * 16, rows * 16))[None])
        planes = [resized(plane, (columns, rows)) for stage in stages for plane in stage[0]]
        return np.dstack(planes)


class GistDescriptor(Descriptor):
    """The paper's: GIST of objectness windows."""

    mask_side = 16
    # Stored models depend on these, so they do not follow the defaults of `slsm`.
    WINDOWS, OVERLAP = 100, 0.6

    @staticmethod
    def current_assets(cells: int) -> Assets:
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
