import numpy as np

from popout.features.elements import elements
from popout.features.regions import region_graph


def test_a_free_step_forgives_a_ramp_but_not_an_edge():
    labels = np.arange(6, dtype=np.int32)[None]
    lab = np.full((1, 6, 3), 128, np.uint8)
    lab[..., 1] = [100, 102, 104, 106, 146, 148]
    strip = elements(region_graph(labels), lab)
    np.testing.assert_allclose(strip.geodesics(strip.adjacent)[0], [0, 2, 4, 6, 46, 48], atol=0.02)
    np.testing.assert_allclose(
        strip.geodesics(strip.adjacent, 2)[0], [0, 0, 0, 0, 38, 38], atol=0.02
    )
