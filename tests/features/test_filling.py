import numpy as np
import pytest

from popout.features.filling import spread


def test_spreading_keeps_what_is_known_and_continues_the_nearest():
    picture = np.full((20, 64, 3), 255, np.uint8)
    picture[:, :4], picture[:, -4:] = 10, 110
    filled = spread(picture, picture[..., 0] < 255)[10, :, 0]
    assert filled[[0, 3, -4, -1]] == pytest.approx([10, 10, 110, 110], abs=0.01)
    assert filled[6] < 30
    assert 90 < filled[-7] <= 110
