"""How far a result can be trusted, from 0 to 1."""

from collections.abc import Callable

import numpy as np

from popout.arrays import FloatArray

DOUBTFUL_BELOW = 0.85

Confidence = Callable[[FloatArray], float]
"""Of a result that has a subject, from its map with the threshold at 1/2. It must pickle."""


def clear_share(centred: FloatArray) -> float:
    """The share of what may be subject that clearly is."""
    return float(np.count_nonzero(centred > 0.9) / np.count_nonzero(centred > 0.1))


def stable_share(centred: FloatArray) -> float:
    """How little the mask depends on its threshold. It suits maps that are soft by nature."""
    return float(np.count_nonzero(centred > 0.6) / np.count_nonzero(centred > 0.4))


def known(confidence: float, centred: FloatArray) -> float:
    """For `partial`, where the value does not depend on the final map."""
    return confidence
