"""What NumPy lacks: products that stay on one thread, and robust principal components."""

import numpy as np

from popout.arrays import FloatArray

# OpenBLAS shares out any product with more multiplications than this. Its threads then spin for
# a tenth of a second, on cores that the network or the next photo needs.
_ON_ONE_THREAD = 2**18
MOST_ROUNDS = 100
PENALTY_GROWTH = 1.5
TOLERANCE = 1e-3


def small_product(left: FloatArray, right: FloatArray) -> FloatArray:
    """`left @ right` with BLAS's threads asleep, for a `right` of a few hundred a side at most."""
    step = max(1, _ON_ONE_THREAD // right.size)
    if len(left) <= step:
        return left @ right
    return np.concatenate([left[row : row + step] @ right for row in range(0, len(left), step)])


def _with_shrunk_spectrum(matrix: np.ndarray, amount: float) -> np.ndarray:
    """Every singular value less `amount`. For few rows, this is faster than an SVD."""
    squares, axes = np.linalg.eigh(matrix @ matrix.T)
    kept = 1 - amount / np.sqrt(np.maximum(squares, amount**2))
    return (axes * kept) @ axes.T @ matrix


def sparse_part(matrix: FloatArray, sparsity: float) -> FloatArray:
    """The S that minimises the nuclear norm of `matrix` - S plus `sparsity` times S's L1 norm.

    By inexact augmented Lagrange multipliers (Lin, Chen and Ma 2010).
    """
    whole = matrix.astype(np.float64)
    size = np.linalg.norm(whole)
    if not size:
        return np.zeros_like(matrix)
    sparse, multipliers = np.zeros((2, *whole.shape))
    penalty = float(1 / size)
    for _ in range(MOST_ROUNDS):
        target = whole + multipliers / penalty
        low_rank = _with_shrunk_spectrum(target - sparse, 1 / penalty)
        rest = target - low_rank
        sparse = rest - rest.clip(-sparsity / penalty, sparsity / penalty)
        residual = whole - low_rank - sparse
        if np.linalg.norm(residual) < TOLERANCE * size:
            break
        multipliers += penalty * residual
        penalty *= PENALTY_GROWTH
    return sparse.astype(np.float32)
