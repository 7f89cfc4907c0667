import numpy as np
import pytest
from skimage.measure import label
from skimage.metrics import adapted_rand_error
from skimage.segmentation import felzenszwalb

from popout.features.graph_segments import graph_segments


def plain_segments(picture, scale, min_size):
    height, width = picture.shape[:2]
    colours = picture.astype(int)
    edges = [
        (
            np.linalg.norm(colours[y, x] - colours[y + down, x + across]),
            (y, x),
            (y + down, x + across),
        )
        for y, x in np.ndindex(height, width)
        for down, across in [(0, 1), (1, 0), (1, 1), (1, -1)]
        if y + down < height and 0 <= x + across < width
    ]
    edges.sort(key=lambda edge: edge[0])
    labels = np.arange(height * width).reshape(height, width)
    inner = np.zeros(height * width)
    for tidying in (False, True):
        for weight, one, other in edges:
            pair = [labels[one], labels[other]]
            sizes = np.array([(labels == member).sum() for member in pair])
            joins = sizes.min() < min_size if tidying else weight < min(inner[pair] + scale / sizes)
            if pair[0] != pair[1] and joins:
                labels[labels == max(pair)] = min(pair)
                inner[min(pair)] = weight
    return np.unique(labels, return_inverse=True)[1].reshape(height, width)


@pytest.mark.parametrize(("scale", "min_size"), [(150.3, 1), (90.3, 4)])
def test_matches_the_plain_version(noise, scale, min_size):
    labels = graph_segments(noise, sigma=0, scale=scale, min_size=min_size)
    assert labels.dtype == np.int32
    np.testing.assert_array_equal(labels, plain_segments(noise, scale, min_size))


@pytest.mark.parametrize("sigma", [0.5, 0.8])
def test_matches_scikit_image(astronaut, sigma):
    ours = graph_segments(astronaut, sigma=sigma, scale=100, min_size=20)
    theirs = felzenszwalb(astronaut, sigma=sigma, scale=100, min_size=20)
    assert adapted_rand_error(theirs + 1, ours + 1)[0] < 0.01


def test_segments_are_connected_and_large_enough(noise):
    labels = graph_segments(noise, sigma=0.5, scale=50, min_size=5)
    assert label(labels + 1, connectivity=2).max() == labels.max() + 1
    assert np.bincount(labels.ravel()).min() >= min(5, labels.size)


def test_flat_picture_is_one_segment(shape):
    flat = np.full((*shape, 3), 77, np.uint8)
    assert not graph_segments(flat, sigma=0.5, scale=50, min_size=1).any()
