"""How a saliency network is shown a photo: whole, unsqueezed if long, and closer where it helps."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.detail.snapping import snapped
from popout.features.maps import resized
from popout.io.limits import Size
from popout.io.photo import WORKING_PIXELS
from popout.networks.hardware import Hardware
from popout.networks.shipped import shipped_network
from popout.outputs.geometry import Box, bounds
from popout.scene import Scene

# The networks learned from photos that were squeezed into squares, most of them from 3:2 or 4:3.
USUAL_SQUEEZE = 1.6
LEAST_SHORT_SIDE, MOST_LONG_SIDE = 0.55, 6
# A subject is small if it spans less than this share of the frame.
SMALL = 0.3
CONTEXT = "60%"
CLOSER_SHARE = 0.7
CLOSER_PIXELS = 8 * WORKING_PIXELS
LOG_ODDS_LIMIT = 8
FAST_STRIDE, FAST_CELLS, FAST_FINE_CELLS = 32, 10, 13


def grid(size: Size, cells: int, squeeze: float) -> Size:
    """Columns and rows: about `cells` squared, unless a picture is too long for that."""
    length = max(max(size) / min(size) / squeeze, 1)
    short = max(length**-0.5, LEAST_SHORT_SIDE)
    long = min(short * length, MOST_LONG_SIDE)
    columns, rows = (long, short) if size[0] > size[1] else (short, long)
    return round(columns * cells), round(rows * cells)


@dataclass(frozen=True)
class Viewer:
    """`network` gives the log-odds of a picture that it sees as a grid of cells.

    A side of that grid usually has `cells`, and `fine_cells` for a cut-out.
    """

    network: Callable[[UInt8Array, Size], FloatArray]
    cells: int
    fine_cells: int

    def __call__(self, scene: Scene) -> FloatArray:
        """The prior. A picture that is cut out already has its own."""
        own_alpha = scene.photo.alpha
        if own_alpha is not None and scene.photo.is_cut_out:
            return np.divide(resized(own_alpha, scene.size), own_alpha.max(), dtype=np.float32)
        log_odds = resized(self._view(scene.rgb, self.cells, USUAL_SQUEEZE), scene.size)
        box = bounds(log_odds > -1)
        if 0 < math.hypot(*box.size) < SMALL * math.hypot(*scene.size):
            self._look_closer(scene, box.grown(CONTEXT, scene.size).grown(8, scene.size), log_odds)
        return snapped(scene, log_odds)

    def _look_closer(self, scene: Scene, box: Box, log_odds: FloatArray) -> None:
        rgb = scene.photo.reduced(CLOSER_PIXELS)
        part = rgb[box.scaled(scene.size, (rgb.shape[1], rgb.shape[0])).window]
        closer = resized(self._view(part, self.cells, USUAL_SQUEEZE), box.size)
        # Without its surroundings a subject may look like none, and must not be lost for that.
        if (closer > 0).any():
            log_odds[box.window] = blended(log_odds[box.window], closer, CLOSER_SHARE)

    def mirrored(self, rgb: UInt8Array, cells: int) -> FloatArray:
        """The log-odds of a second view, whose errors differ from those of the first."""
        return np.asarray(cv2.flip(self._view(np.asarray(cv2.flip(rgb, 1)), cells, 1.2), 1))

    def _view(self, rgb: UInt8Array, cells: int, squeeze: float) -> FloatArray:
        return self.network(rgb, grid((rgb.shape[1], rgb.shape[0]), cells, squeeze))


def fast_viewer(hardware: Hardware) -> Viewer:
    """The network of the `fast` method, which also gives a second opinion on `best`."""
    network = partial(shipped_network, "fast", hardware)
    if hardware.device != "cpu":  # A device may fail to start. Otherwise a crop need not load it.
        network()

    def log_odds(rgb: UInt8Array, cells: Size) -> FloatArray:
        size = (cells[0] * FAST_STRIDE, cells[1] * FAST_STRIDE)
        return network()(photo=resized(rgb, size)[None])[0][0, 0]

    return Viewer(log_odds, FAST_CELLS, FAST_FINE_CELLS)


def blended(first: FloatArray, second: FloatArray, share: float) -> FloatArray:
    """Log-odds, of which `share` comes from the second. Neither may be so sure as to win alone."""
    first, second = (one.clip(-LOG_ODDS_LIMIT, LOG_ODDS_LIMIT) for one in (first, second))
    return first + np.float32(share) * (second - first)
