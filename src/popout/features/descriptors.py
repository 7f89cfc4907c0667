"""What tells a salient superpixel from others (after Kim et al. 2014)."""

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.features.colour import grey_bytes, hue_and_saturation, lab_bytes
from popout.features.elements import Elements
from popout.features.histograms import chi_squared_matrix, region_histograms, region_vectors
from popout.features.maps import magnitude, stretched
from popout.features.odds import gaussian
from popout.features.pairwise import gaussian_shares, spatial_variances
from popout.features.regions import Regions

BINS = 8
LOCAL_SIGMA = 0.25
LIKENESS_SIGMA = 20 / 255
# RGB, Lab, hue and saturation, among the channels of `colour_spaces`.
_HISTOGRAM_CHANNELS = (slice(0, 3), slice(3, 6), slice(6, 7), slice(7, 8))


def colour_spaces(rgb: UInt8Array) -> UInt8Array:
    """HxWx8: RGB, Lab, hue and saturation."""
    return np.dstack([rgb, lab_bytes(rgb), hue_and_saturation(rgb)])


def gradients(picture: UInt8Array) -> tuple[FloatArray, FloatArray]:
    """Magnitudes in 0..1 and angles in 0..2 pi, for each channel."""
    across, down = (cv2.Sobel(picture, cv2.CV_32F, dx, 1 - dx, scale=1 / 1020) for dx in (1, 0))
    return magnitude(across, down).clip(max=1), np.arctan2(down, across) + np.float32(np.pi)


def _histogram_contrasts(regions: Regions, channels: UInt8Array) -> list[FloatArray]:
    counts = region_histograms(regions.labels, len(regions), channels // (256 // BINS), BINS)
    shares = counts / regions.areas[:, None, None]
    return [
        chi_squared_matrix(shares[:, part].reshape(len(regions), -1).copy()).mean(axis=1)
        for part in _HISTOGRAM_CHANNELS
    ]


def _oriented_gradients(regions: Regions, rgb: UInt8Array) -> FloatArray:
    magnitudes, angles = gradients(grey_bytes(rgb))
    bins = (angles * (BINS / np.pi)).astype(np.uint8)[..., None] % BINS
    sums = region_histograms(regions.labels, len(regions), bins, BINS, magnitudes)
    return sums[:, 0] / regions.areas[:, None]


def region_descriptors(elements: Elements, rgb: UInt8Array) -> FloatArray:
    """A row for each region. `rgb` has the size of the regions."""
    regions, channels = elements.regions, colour_spaces(rgb)
    colours = region_vectors(regions.labels, channels) / 255
    near = gaussian_shares(elements.squared_spacings, LOCAL_SIGMA)
    columns = [regions.centres, regions.areas / regions.areas.mean(), colours]
    columns += [*_histogram_contrasts(regions, channels), _oriented_gradients(regions, rgb)]
    for lengths in (elements.colour_distances, elements.geodesics(elements.adjacent)):
        columns.append(stretched(lengths[:, elements.on_frame].mean(axis=1)))
    for levels in colours.T:
        squares = (levels[:, None] - levels) ** 2
        spread = spatial_variances(gaussian(squares, LIKENESS_SIGMA), regions.centres)
        columns += [squares.mean(axis=1), (squares * near).sum(axis=1), spread]
    return np.column_stack(columns)
