import numpy as np
import pytest

from popout.features.orientation import WAVELENGTH, gabor_energies, steered_slopes


@pytest.mark.parametrize("filters", [gabor_energies, steered_slopes])
@pytest.mark.parametrize("step", range(4))
def test_stripes_excite_their_own_orientation_and_flat_grey_none(filters, step):
    y, x = np.indices((30, 30))
    along = x * np.cos(step * np.pi / 4) + y * np.sin(step * np.pi / 4)
    stripes = np.sin(2 * np.pi * along / WAVELENGTH).astype(np.float32)
    assert filters(stripes, 4)[5:-5, 5:-5].mean(axis=(0, 1)).argmax() == step
    assert filters(np.ones_like(stripes), 4).max() < 1e-5
