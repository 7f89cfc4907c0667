"""Matrix products that leave BLAS's threads asleep."""

import numpy as np

from popout.arrays import Floats

# OpenBLAS shares out any product with more multiplications than this. Its threads then spin for
# a tenth of a second, on cores that the network or the next photo needs.
_ON_ONE_THREAD = 2**18


def small_product(left: Floats, right: Floats) -> Floats:
    """`left @ right`, for a `right` of no more than a few hundred rows and columns."""
    step = max(1, _ON_ONE_THREAD // right.size)
    return np.concatenate([left[row : row + step] @ right for row in range(0, len(left), step)])
