import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from popout.features.morphology import dilated, eroded, opened, shrunk_with_lines


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=20)), st.integers(0, 3))
def test_each_operation_holds_the_one_before(mask, radius):
    steps = eroded(mask, radius), opened(mask, radius), mask, dilated(mask, radius)
    assert (np.diff(np.array(steps, int), axis=0) >= 0).all()


def test_a_line_of_one_pixel_outlasts_shrinking():
    levels = np.zeros((80, 80), np.uint8)
    levels[41] = 255
    assert np.array_equal((shrunk_with_lines(levels, (10, 10)) > 127).sum(axis=0), np.ones(10))
