import cv2
import numpy as np
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from popout.features.pieces import pieces


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)))
def test_areas_and_boxes_are_opencvs(mask):
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    found = pieces(mask)
    assert np.array_equal(found.labels, labels)
    assert np.array_equal(found.areas[1:], stats[1:, 4])
    assert np.array_equal(found.boxes[1:, :2], stats[1:, :2])
    assert np.array_equal(found.boxes[1:, 2:], stats[1:, :2] + stats[1:, 2:4])
