"""A photo seen several ways. In learning they multiply the examples; in detection they vote."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from popout.arrays import FloatArray, UInt8Array
from popout.features.maps import Picture
from popout.learning.descriptors import Descriptor
from popout.transfer.windows import IntegralImage, placed_mean

# The share of the full grid's cells, and the axes that are reversed.
VIEWS = ((1.0, ()), (0.7, (1,)), (0.45, (0, 1)))
EPSILON = 0.01


def _flipped(picture: Picture, axes: tuple[int, ...]) -> Picture:
    return np.flip(picture, axes).copy()


@dataclass(frozen=True, eq=False)
class View:
    """Windows of the photo flipped along `axes`, and their descriptors."""

    axes: tuple[int, ...]
    windows: FloatArray
    descriptors: NDArray[np.floating]
    mask_side: int

    def pieces(self, mask: FloatArray) -> FloatArray:
        """Each window's piece of an unflipped map, as a row."""
        # Windows reach over the frame, where the map is continued.
        size = np.array(mask.shape[::-1])
        margin = np.ceil(-self.windows[:, :2].min(axis=0).clip(max=0) * size).astype(int)
        padded = np.pad(_flipped(mask, self.axes), margin[::-1, None], mode="edge")
        windows = (self.windows.reshape(-1, 2, 2) * size + margin) / (size + 2 * margin)
        means = IntegralImage(padded).means(windows.reshape(-1, 4), self.mask_side)
        return means.reshape(len(means), -1)

    def placed(self, pieces: FloatArray, size: tuple[int, int]) -> FloatArray:
        """Eq. 1 of mask transfer: the unflipped map that the windows' pieces make."""
        masks = pieces.clip(0, 1).reshape(-1, self.mask_side, self.mask_side)
        return _flipped(placed_mean(masks, self.windows, size, EPSILON), self.axes)


def view_count(cells: int, allowed_cells: float) -> int:
    """The finest view, and as many of the others as fit."""
    spent = np.cumsum([share * cells**2 for share, _ in VIEWS])
    return max(1, int(np.count_nonzero(spent <= allowed_cells)))


def views_of(rgb: UInt8Array, descriptor: Descriptor, cells: int, count: int) -> list[View]:
    views = []
    for share, axes in VIEWS[:count]:
        windows, descriptors = descriptor(_flipped(rgb, axes), share * cells**2)
        views.append(View(axes, windows, descriptors, descriptor.mask_side))
    return views
