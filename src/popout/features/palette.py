"""A photo's frequent colours (Cheng et al. 2011, section 3.1)."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from popout.arrays import FloatArray, IntArray, UInt8Array
from popout.features.colour import lab_bytes, lab_units
from popout.features.pairwise import distances, squared_distances
from popout.kernel import kernel

LEVELS = 12
COVERAGE = 0.95
# With fewer, a small subject on a flat background would count as rare colours and vanish.
FEWEST_COLOURS = 10
MOST_COLOURS = 256


@dataclass(frozen=True)
class Palette:
    indices: UInt8Array
    """HxW: the colour of each pixel."""
    colours: FloatArray
    """CIE Lab, the most frequent first."""
    shares: FloatArray
    distances: FloatArray

    def as_map(self, values: FloatArray) -> FloatArray:
        """The map in which each colour has its value."""
        table = np.zeros(MOST_COLOURS, np.float32)
        table[: len(values)] = values
        return np.asarray(cv2.LUT(self.indices, table))

    def smoothed(self, values: FloatArray, share: float) -> FloatArray:
        """Each colour's value averaged with those of the nearest `share` of the colours.

        Weights fall linearly with distance. This hides where quantisation split similar colours.
        """
        count = round(share * len(values))
        if count < 2:
            return values
        nearest = np.sort(self.distances, axis=1)[:, :count]
        weights = nearest.sum(axis=1, keepdims=True) - self.distances + np.float32(1e-6)
        weights *= self.distances <= nearest[:, -1:]
        return weights @ values / weights.sum(axis=1)


def palette(rgb: UInt8Array) -> Palette:
    """Rare colours, which together cover 5% of the pixels, become the nearest frequent one."""
    cells = np.empty(rgb.shape[:2], np.uint16)
    totals = np.zeros((LEVELS**3, 4), np.int32)
    _quantise(rgb.reshape(-1), cells.reshape(-1), totals)
    used = np.flatnonzero(totals[:, 3])
    used = used[np.argsort(-totals[used, 3], kind="stable")]
    counts = totals[used, 3]
    means = np.rint(totals[used, :3] / counts[:, None]).astype(np.uint8)
    colours = lab_units(lab_bytes(means[None])[0])

    needed = int(np.searchsorted(counts.cumsum(), COVERAGE * cells.size)) + 1
    kept = colours[: min(max(needed, FEWEST_COLOURS), MOST_COLOURS)]
    colour_of_cell = np.zeros(len(totals), np.uint8)
    colour_of_cell[used] = squared_distances(colours, kept).argmin(axis=1)
    colour_of_cell[used[: len(kept)]] = np.arange(len(kept))
    shares = (np.bincount(colour_of_cell[used], counts) / cells.size).astype(np.float32)
    return Palette(colour_of_cell.take(cells), kept, shares, distances(kept))


@kernel
def _quantise(levels: UInt8Array, cells: NDArray[np.uint16], totals: IntArray) -> None:
    """Each pixel's cell of the RGB cube, and each cell's sums of red, green, blue and pixels."""
    for pixel in range(len(cells)):
        red, green, blue = levels[3 * pixel], levels[3 * pixel + 1], levels[3 * pixel + 2]
        cell = np.uint16(
            ((red * LEVELS >> 8) * LEVELS + (green * LEVELS >> 8)) * LEVELS + (blue * LEVELS >> 8)
        )
        cells[pixel] = cell
        totals[cell, 0] += red
        totals[cell, 1] += green
        totals[cell, 2] += blue
        totals[cell, 3] += 1
