"""Bringing an alpha up to the photo's size, with a network that runs only along the outline."""

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.features.maps import resized
from popout.networks.hardware import Hardware
from popout.networks.shipped import shipped_network

TILE = 80
MARGIN = 8
MOST_ZOOM = 4.5
_BATCH = 8
# A lace curtain is all outline, and would take too long at full size.
_MOST_TILES = 6000


def enlarged(alpha: UInt8Array, rgb: UInt8Array, hardware: Hardware) -> UInt8Array:
    """`alpha` at the size of `rgb`, which shows the same view."""
    height, width = rgb.shape[:2]
    if width <= alpha.shape[1] and height <= alpha.shape[0]:
        return resized(alpha, (width, height))
    if width > MOST_ZOOM * alpha.shape[1]:
        alpha = enlarged(alpha, resized(rgb, (width // 2, max(1, height // 2))), hardware)
    smooth = resized(alpha, (width, height))
    corners = _tiles_on_outline(alpha, (height, width))
    if len(corners) > _MOST_TILES:
        return smooth
    network, sharp = shipped_network("enlarging", hardware), smooth.copy()
    for start in range(0, len(corners), _BATCH):
        batch = corners[start : start + _BATCH]
        (tiles,) = network(planes=np.stack([_tile(rgb, smooth, *corner) for corner in batch]))
        for (top, left), tile in zip(batch, tiles[:, 0], strict=True):
            part = sharp[top : top + TILE, left : left + TILE]
            inner = tile[MARGIN : MARGIN + part.shape[0], MARGIN : MARGIN + part.shape[1]]
            part[:] = levels(inner)
    return sharp


def levels(alpha: FloatArray, haze: float = 0.012) -> UInt8Array:
    """Bytes in which all but clear is clear, and all but opaque is opaque."""
    stretched = (alpha - np.float32(haze)).clip(0)
    return np.asarray(cv2.convertScaleAbs(stretched, alpha=255 / (1 - 2 * haze)))


def _tiles_on_outline(alpha: UInt8Array, shape: tuple[int, int]) -> list[tuple[int, int]]:
    """The top left corners of the tiles in which alpha changes by more than a trace."""
    rows, columns = np.nonzero(cv2.morphologyEx(alpha, cv2.MORPH_GRADIENT, np.ones((3, 3))) > 24)
    grid = np.zeros([-(-side // TILE) for side in shape], bool)
    grid[
        rows * shape[0] // alpha.shape[0] // TILE, columns * shape[1] // alpha.shape[1] // TILE
    ] = 1
    return [(top, left) for top, left in (np.argwhere(grid) * TILE).tolist()]


def _tile(rgb: UInt8Array, alpha: UInt8Array, top: int, left: int) -> UInt8Array:
    """With its margin, the photo's border continued outwards."""
    rows = slice(max(top - MARGIN, 0), top + TILE + MARGIN)
    columns = slice(max(left - MARGIN, 0), left + TILE + MARGIN)
    tile = cv2.merge([rgb[rows, columns], alpha[rows, columns]])
    above, before = rows.start - top + MARGIN, columns.start - left + MARGIN
    below, after = (TILE + 2 * MARGIN - have for have in np.add(tile.shape[:2], (above, before)))
    return np.asarray(cv2.copyMakeBorder(tile, above, below, before, after, cv2.BORDER_REPLICATE))
