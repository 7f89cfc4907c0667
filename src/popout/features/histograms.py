"""Histograms and means over regions, and distances between histograms."""

import numpy as np

from popout.arrays import FloatArray, IntArray, UInt8Array
from popout.kernel import kernel


def region_histograms(
    labels: IntArray,
    count: int,
    bin_of_pixel: UInt8Array,
    bins: int,
    weights: FloatArray | None = None,
) -> FloatArray:
    """Pixel counts, or sums of `weights`, with shape (count, channels, bins).

    `bin_of_pixel` is HxWxC with values below `bins`.
    """
    channels = bin_of_pixel.shape[2]
    histograms = np.zeros((count, channels, bins), np.float32)
    if weights is None:
        weights = np.ones(labels.shape, np.float32)
    _accumulate(
        labels.ravel(),
        np.ascontiguousarray(bin_of_pixel).reshape(-1, channels),
        weights.ravel(),
        histograms,
    )
    return histograms


@kernel
def _accumulate(
    labels: IntArray, bin_of_pixel: UInt8Array, weights: FloatArray, histograms: FloatArray
) -> None:
    for pixel in range(len(labels)):
        region, weight = np.uint32(labels[pixel]), weights[pixel]
        for channel in range(bin_of_pixel.shape[1]):
            histograms[region, channel, bin_of_pixel[pixel, channel]] += weight


def region_means(labels: IntArray, values: FloatArray | UInt8Array) -> FloatArray:
    """The mean of an HxW map over each region."""
    flat = labels.ravel()
    return (np.bincount(flat, values.ravel()) / np.bincount(flat)).astype(np.float32)


def region_vectors(labels: IntArray, picture: FloatArray | UInt8Array) -> FloatArray:
    """`region_means` of each channel of an HxWxC picture, with shape (regions, C)."""
    sums = np.zeros((labels.max() + 1, picture.shape[2] + 1))
    rows = np.require(picture, np.float32, ["C", "W"]).reshape(labels.size, -1)
    _sum_and_count(labels.ravel(), rows, sums)
    return (sums[:, :-1] / sums[:, -1:]).astype(np.float32)


@kernel
def _sum_and_count(labels: IntArray, rows: FloatArray, sums: np.ndarray) -> None:
    channels = rows.shape[1]
    for pixel in range(len(labels)):
        region = np.uint32(labels[pixel])
        for channel in range(channels):
            sums[region, channel] += rows[pixel, channel]
        sums[region, channels] += 1


def chi_squared(histograms: FloatArray, first: IntArray, second: IntArray) -> FloatArray:
    """Half the chi-squared distance between the listed rows: 0..1 for rows that sum to 1."""
    distances = np.empty(len(first), np.float32)
    _listed_distances(histograms, first, second, distances)
    return distances


def chi_squared_matrix(histograms: FloatArray) -> FloatArray:
    """`chi_squared` between every two rows."""
    distances = np.empty((len(histograms), len(histograms)), np.float32)
    _all_distances(histograms, distances)
    return distances


@kernel
def _chi_squared(histograms: FloatArray, first: int, second: int) -> np.float32:
    total = np.float32(0)
    for index in range(histograms.shape[1]):
        one, other = histograms[first, index], histograms[second, index]
        total += (one - other) ** 2 / (one + other + np.float32(1e-12))
    return total / np.float32(2)


@kernel
def _listed_distances(
    histograms: FloatArray, first: IntArray, second: IntArray, distances: FloatArray
) -> None:
    for pair in range(len(first)):
        distances[pair] = _chi_squared(histograms, first[pair], second[pair])


@kernel
def _all_distances(histograms: FloatArray, distances: FloatArray) -> None:
    for one in range(len(histograms)):
        for other in range(one + 1):
            distances[one, other] = distances[other, one] = _chi_squared(histograms, one, other)
