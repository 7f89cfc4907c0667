"""Robust principal component analysis, by inexact augmented Lagrange multipliers (Lin, Chen and
Ma 2010)."""

import numpy as np

from popout.arrays import Floats

MOST_ROUNDS = 100
PENALTY_GROWTH = 1.5
TOLERANCE = 1e-3


def _with_shrunk_spectrum(matrix: np.ndarray, amount: float) -> np.ndarray:
    """Every singular value less `amount`. For few rows, this is faster than an SVD."""
    squares, axes = np.linalg.eigh(matrix @ matrix.T)
    kept = 1 - amount / np.sqrt(np.maximum(squares, amount**2))
    return (axes * kept) @ axes.T @ matrix


def sparse_part(matrix: Floats, sparsity: float) -> Floats:
    """The S that minimises the nuclear norm of `matrix` - S plus `sparsity` times S's L1 norm."""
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
