"""Probabilities, their log-odds, and weights that fall with distance."""

import numpy as np

from popout.arrays import FloatArray

# Beyond this, products of two results would be denormal, which is slow.
_LARGEST_EXPONENT = np.float32(30)


def sigmoid(log_odds: FloatArray) -> FloatArray:
    return 1 / (1 + np.exp(np.minimum(-log_odds, _LARGEST_EXPONENT)))


def logit(probability: FloatArray, epsilon: float) -> FloatArray:
    """Log-odds of probabilities that are kept `epsilon` away from 0 and 1."""
    kept = probability.clip(np.float32(epsilon), np.float32(1 - epsilon))
    return np.log(kept / (1 - kept))


def gaussian(squared_distances: FloatArray, sigma: float) -> FloatArray:
    return np.exp(np.maximum(squared_distances * np.float32(-0.5 / sigma**2), -_LARGEST_EXPONENT))
