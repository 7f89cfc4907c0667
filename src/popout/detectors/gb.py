"""Harel, Koch and Perona: Graph-based visual saliency, 2006.

Both of the paper's Markov chains are reversible, so their equilibria are written down, not
iterated to. Departures: dissimilarity is the absolute difference, since a log ratio is undefined
for signed colour channels; the channels are those of `it`; and the map is blurred at the end.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import FloatArray
from popout.detectors.base import PlainDetector
from popout.features.colour import intensity_and_opponents
from popout.features.maps import resized, stretched, with_long_side
from popout.features.odds import gaussian
from popout.features.pairwise import grid_points, squared_distances
from popout.features.texture import ITTI_ORIENTATIONS, gabor_energies, pyramid
from popout.parameters import parameter
from popout.scene import Scene

SIDE = 128
LEVELS = 3
FAINT = 1e-3
FINAL_BLUR = 0.02


def activation(feature: FloatArray, near: FloatArray) -> FloatArray:
    """The equilibrium of a walk that prefers steps to near and dissimilar nodes, unscaled."""
    differences = np.subtract.outer(feature, feature)
    return np.einsum("ij,ij->i", np.abs(differences, out=differences), near)


def concentrated(activations: FloatArray, near: FloatArray) -> FloatArray:
    """For each row, the equilibrium of a walk that prefers steps to near and active nodes."""
    mass = activations * (activations @ near)
    return mass / mass.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class GraphBased(PlainDetector):
    """Where a random walk between dissimilar places lingers (Harel et al. 2006)."""

    name = "gb"

    nodes: int = parameter(32, "nodes along the longer side", low=4, high=64)
    reach: float = parameter(0.15, "deviation of a step to dissimilar nodes", low=0.02, high=100)
    focus: float = parameter(0.06, "deviation of a step to active nodes", low=0.02, high=100)

    def saliency(self, scene: Scene) -> FloatArray:
        channels = intensity_and_opponents(with_long_side(scene.rgb, SIDE))
        height, width = with_long_side(channels, self.nodes).shape[:2]
        squared = squared_distances(grid_points(height, width))
        wide, narrow = gaussian(squared, self.reach), gaussian(squared, self.focus)

        levels = pyramid(channels, LEVELS)
        kinds = (
            [level[..., 0] for level in levels],
            [level[..., opponent] for level in levels for opponent in (1, 2)],
            [
                energy
                for level in levels
                for energy in gabor_energies(level[..., 0].copy(), ITTI_ORIENTATIONS).transpose(
                    2, 0, 1
                )
            ],
        )
        total = np.zeros(height * width, np.float32)
        for maps in kinds:
            features = [resized(one, (width, height)).ravel() for one in maps]
            activations = [activation(one, wide) for one in features if np.ptp(one) > FAINT]
            if activations:
                total += concentrated(np.array(activations), narrow).mean(axis=0)
        master = stretched(total.reshape(height, width))
        return stretched(cv2.GaussianBlur(master, (0, 0), FINAL_BLUR * self.nodes))
