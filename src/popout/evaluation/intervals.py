"""Confidence intervals of a mean over photos."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

CONFIDENCE = 0.95
_STEPS = 20_000


@lru_cache(16)
def _student_quantile(freedom: int) -> float:
    # With t = sqrt(freedom) tan(angle) the density is cos(angle)^(freedom - 1), on a finite range.
    edges = np.linspace(0, min(np.pi / 2, 10 / freedom**0.5), _STEPS + 1)
    mass = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    return float(freedom**0.5 * np.tan(np.interp(CONFIDENCE * mass[-1], mass, edges[1:])))


def margin_of_scatter(scatter: float, count: int) -> float:
    """Half the width of Student's interval, from the summed squared deviations of 2 or more."""
    return _student_quantile(count - 1) * (max(scatter, 0) / (count - 1) / count) ** 0.5


def margin(values: ArrayLike) -> float | None:
    """Half the width of the interval of their mean. One value has none."""
    count = np.size(values)
    scatter = float(np.asarray(values).var()) * count
    return margin_of_scatter(scatter, count) if count > 1 else None
