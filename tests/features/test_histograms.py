import numpy as np
import pytest
from scipy import ndimage

from popout.features.histograms import (
    chi_squared,
    chi_squared_matrix,
    region_histograms,
    region_means,
)


@pytest.fixture
def labels(shape, rng):
    return (rng.permutation(np.prod(shape)) % 5).reshape(shape).astype(np.int32)


@pytest.mark.parametrize("weighted", [False, True])
def test_histograms_match_bincount(labels, noise, rng, weighted):
    weights = rng.random(labels.shape, np.float32) if weighted else np.ones(labels.shape)
    histograms = region_histograms(labels, 6, noise // 16, 16, weights if weighted else None)
    assert histograms.shape == (6, 3, 16)
    for region, channel in np.ndindex(6, 3):
        inside = labels == region
        expected = np.bincount(noise[inside, channel] // 16, weights[inside], minlength=16)
        np.testing.assert_allclose(histograms[region, channel], expected, rtol=1e-5)


def test_histograms_of_strided_views(labels, noise):
    np.testing.assert_array_equal(
        region_histograms(labels.T, 5, noise.transpose(1, 0, 2)[..., :2], 256),
        region_histograms(labels, 5, noise, 256)[:, :2],
    )


def test_means_match_scipy(labels, noise):
    expected = ndimage.mean(noise[..., 0], labels, np.unique(labels))
    np.testing.assert_allclose(region_means(labels, noise[..., 0]), expected, rtol=1e-6)


@pytest.mark.parametrize("count", [1, 2, 9])
def test_chi_squared_matrix_matches_its_formula(rng, count):
    histograms = rng.uniform(-1, 1, (count, 21)).clip(0).astype(np.float32)
    expected = [
        [
            sum((a - b) ** 2 / (a + b) for a, b in zip(p, q, strict=True) if a + b) / 2
            for q in histograms
        ]
        for p in histograms
    ]
    np.testing.assert_allclose(chi_squared_matrix(histograms), expected, rtol=1e-5)


def test_chi_squared_of_equal_disjoint_and_empty_histograms():
    histograms = np.array([[0.5, 0.5, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]], np.float32)
    first, second = np.array([[0, 0, 2], [0, 1, 2]], np.int32)
    np.testing.assert_allclose(chi_squared(histograms, first, second), [0, 1, 0], atol=1e-6)
