import numpy as np
from scipy import special

from popout.features.odds import gaussian, logit, sigmoid

SMALLEST_NORMAL = np.finfo(np.float32).tiny


def test_sigmoid_matches_scipy_and_never_overflows():
    log_odds = np.array([-np.inf, -1e9, -200, -5, 0, 0.3, 200, 1e9, np.inf], np.float32)
    result = sigmoid(log_odds)
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, special.expit(log_odds), atol=1e-7)
    assert (result**2 >= SMALLEST_NORMAL).all()


def test_logit_matches_scipy_and_is_finite_at_the_ends():
    result = logit(np.array([0, 0.2, 0.5, 1], np.float32), 0.01)
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, special.logit([0.01, 0.2, 0.5, 0.99]), atol=1e-5)


def test_gaussian_matches_its_formula_and_never_underflows():
    squared = np.array([0, 0.04, 1, 1e6, np.inf], np.float32)
    result = gaussian(squared, 0.2)
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, np.exp(-squared / (2 * 0.2**2)), atol=1e-7)
    assert (result**2 >= SMALLEST_NORMAL).all()
