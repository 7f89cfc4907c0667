import numpy as np
import pytest

from popout.outputs.closed_form import solve
from popout.outputs.filling import spread


def laplacian(rgb, noise):
    """Eq. 12 of Levin et al., as printed."""
    height, width = rgb.shape[:2]
    index = np.arange(height * width).reshape(height, width)
    matrix = np.zeros((index.size,) * 2)
    for y, x in np.ndindex(height - 2, width - 2):
        members = index[y : y + 3, x : x + 3].ravel()
        colours = rgb.reshape(-1, 3)[members].astype(float)
        colours -= colours.mean(axis=0)
        inverse = np.linalg.inv(colours.T @ colours / 9 + noise**2 * np.eye(3))
        matrix[np.ix_(members, members)] += np.eye(9) - (1 + colours @ inverse @ colours.T) / 9
    return matrix


@pytest.mark.parametrize("seed", range(4))
def test_it_solves_the_papers_system(seed):
    random = np.random.default_rng(seed)
    rgb = random.integers(0, 256, (7, 9, 3), np.uint8)
    alpha = random.integers(0, 256, (7, 9), np.uint8)
    unknown = random.random((7, 9)) < 0.6
    target, weight = random.uniform(0.05, 1, (2, unknown.sum())).astype(np.float32)
    matrix, free = laplacian(rgb, 2.0), unknown.ravel()
    pull = weight * target - matrix[free][:, ~free] @ alpha[~unknown] / 255
    expected = np.linalg.solve(matrix[free][:, free] + np.diag(weight), pull)
    assert solve(rgb, alpha, unknown, target, weight, 2.0, 60) == pytest.approx(expected, abs=1e-3)


def test_spreading_keeps_what_is_known_and_continues_the_nearest():
    picture = np.full((20, 64, 3), 255, np.uint8)
    picture[:, :4], picture[:, -4:] = 10, 110
    filled = spread(picture, picture[..., 0] < 255)[10, :, 0]
    assert filled[[0, 3, -4, -1]] == pytest.approx([10, 10, 110, 110], abs=0.01)
    assert filled[6] < 30
    assert 90 < filled[-7] <= 110
