"""What is known of each pixel: the transferred masks, and the photo's own fine detail.

Stored models depend on these definitions. Changing one needs a new version of the format.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from popout.arrays import FloatArray, UInt8Array
from popout.features.colour import lab_bytes
from popout.features.edge_aware import smoothed_along
from popout.features.maps import magnitude, resized
from popout.features.odds import sigmoid
from popout.features.slic import slic
from popout.learning.layout import shaped_like
from popout.learning.matcher import Matcher
from popout.learning.views import View
from popout.transfer.contrast import background_contrast, hsv_bins

CUES = 25
SMOOTHED_MAP_CUES = [0, 5]
"""These add up to the transferred map, smoothed up to the photo's edges."""
SAMPLES_PER_CELL = 4
SELF_RIDGE = 2.0
DETAIL_SIGMAS = (1, 2, 4)


@dataclass(frozen=True, eq=False)
class TransferredMaps:
    """Small maps of one photo."""

    plain: FloatArray
    """The mean of the views' transferred masks, relative to a faint peak."""
    relative: FloatArray
    """The same relative to its own peak, unless that is faint."""
    self_matched: FloatArray
    """Where the photo resembles its own best-matched windows."""


def _blurred(values: FloatArray, sigma: float) -> FloatArray:
    return np.asarray(cv2.GaussianBlur(values, (0, 0), sigma))


def transferred(
    rgb: UInt8Array, views: list[View], matcher: Matcher, cells: int, faint_peak: float
) -> TransferredMaps:
    small = shaped_like((rgb.shape[1], rgb.shape[0]), (SAMPLES_PER_CELL * cells) ** 2)
    plain = np.mean([v.placed(matcher.soft_masks(v.descriptors), small) for v in views], axis=0)
    relative = plain / max(faint_peak, float(_blurred(plain, SAMPLES_PER_CELL / 2).max()))
    return TransferredMaps(plain / faint_peak, relative, _self_matched(views[0], matcher, relative))


def _self_matched(view: View, matcher: Matcher, relative: FloatArray) -> FloatArray:
    """Transfer once more, by ridge regression, with the photo as its own only example."""
    pieces = view.pieces(sigmoid(12 * (relative - np.float32(0.55))))
    rows = view.descriptors * matcher.scales
    rows -= rows.mean(axis=0)
    gram = rows.T @ rows
    gram += (SELF_RIDGE * gram.trace() / len(rows) + 1e-6) * np.eye(len(gram), dtype=np.float32)
    fitted = rows @ np.linalg.solve(gram, rows.T @ pieces) + pieces.mean(axis=0)
    return view.placed(fitted, (relative.shape[1], relative.shape[0]))


def _guidance(
    rgb: UInt8Array, lab: UInt8Array, maps: TransferredMaps, cell: float
) -> Iterator[FloatArray]:
    size = (rgb.shape[1], rgb.shape[0])
    both = (maps.relative + maps.self_matched) / 2
    sharp = resized(both, size)
    yield sharp
    yield resized(maps.relative - maps.self_matched, size)
    yield resized(maps.plain, size)
    for cells in (0.7, 2):
        yield resized(_blurred(both, cells * SAMPLES_PER_CELL), size)
    for reach, edge in ((cell, 40), (3 * cell, 120)):
        yield smoothed_along(sharp, lab, reach, edge) - sharp
    half = shaped_like(size, size[0] * size[1] / 4)
    labels = slic(resized(lab, half), max(cell / 2, 2), 15)
    bins, location = hsv_bins(resized(rgb, half)), resized(both, half)
    yield resized(background_contrast(labels, bins, location, 5, 0.5), size)


def _detail(lab: UInt8Array) -> Iterator[FloatArray]:
    """Spots, lines and edges at several scales, each relative to its usual strength."""

    def relative(response: NDArray[Any]) -> FloatArray:
        strength = np.abs(response)
        usual = np.float32(strength.mean() + 0.1)
        return response / np.sqrt(usual * (usual + strength))

    lightness, *colours = (plane.astype(np.float32) for plane in cv2.split(lab))
    ground = _blurred(lightness, 8)
    yield relative(lightness - ground)
    for sigma in DETAIL_SIGMAS:
        smooth = _blurred(lightness, sigma)
        dx, dy, xx, yy, xy = (
            cv2.Sobel(smooth, -1, *order) for order in ((1, 0), (0, 1), (2, 0), (0, 2), (1, 1))
        )
        # The sum and the difference of the Hessian's eigenvalues.
        yield relative((xx + yy) * sigma**2)
        yield relative(magnitude(xx - yy, 2 * xy) * sigma**2)
        yield relative(magnitude(dx, dy) * sigma)
        yield relative(smooth - ground)
    for colour in colours:
        ground = _blurred(colour, 8)
        yield relative(colour - ground)
        yield relative(_blurred(colour, 2) - ground)


def pixel_cues(rgb: UInt8Array, maps: TransferredMaps, cells: int) -> FloatArray:
    """With shape (`CUES`, pixels). The first is the transferred map."""
    lab = lab_bytes(rgb)
    cell = (rgb.shape[0] * rgb.shape[1]) ** 0.5 / cells
    cues = np.empty((CUES, *rgb.shape[:2]), np.float32)
    for plane, cue in zip(cues, chain(_guidance(rgb, lab, maps, cell), _detail(lab)), strict=True):
        plane[:] = cue
    return cues.reshape(CUES, -1)
