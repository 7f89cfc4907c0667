"""Cheng, Warrell, Lin, Zheng, Vineet and Crook: Efficient salient region detection with soft image
abstraction, 2013.

Departures: the mixture is fitted in Lab, and positions are measured on a coarse grid of pixels.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import FloatArray
from popout.detectors.base import PlainDetector
from popout.features.clusters import exemplars, mixture_posteriors, principal_splits
from popout.features.maps import stretched
from popout.features.odds import gaussian
from popout.features.pairwise import distances, grid_points, spatial_variances, squared_distances
from popout.features.palette import palette
from popout.parameters import parameter
from popout.scene import Scene

GRID = 48
QUANTISATION_BLUR = 3.0
REACH = 0.45
_POSITIONS = grid_points(GRID, GRID)
_OFF_CENTRE = np.linalg.norm(_POSITIONS - 0.5, axis=1)


def spatial_overlaps(presence: FloatArray) -> FloatArray:
    """How much of the smaller of two components lies in or beside the other."""
    maps = np.array([cv2.blur(row.reshape(GRID, GRID), (3, 3)).ravel() for row in presence])
    shared = np.array([np.minimum(row, maps).sum(axis=1) for row in maps])
    return shared / np.minimum.outer(shared.diagonal(), shared.diagonal())


def global_uniqueness(presence: FloatArray, colours: FloatArray) -> FloatArray:
    """Each component's colour contrast to the others, weighted by their size and nearness."""
    sizes = presence.sum(axis=1)
    near = gaussian(squared_distances(presence @ _POSITIONS / sizes[:, None]), REACH)
    return stretched((near * distances(colours)) @ sizes)


def spatial_distribution(presence: FloatArray) -> FloatArray:
    """High for clusters that are compact and central."""
    spread = stretched(spatial_variances(presence, _POSITIONS))
    off_centre = stretched(presence @ _OFF_CENTRE / presence.sum(axis=1))
    return stretched((1 - spread) * (1 - off_centre))


@dataclass(frozen=True)
class GlobalCues(PlainDetector):
    """Uniqueness or compactness of the components of a colour mixture (Cheng et al. 2013)."""

    name = "gc"

    components: int = parameter(15, "Gaussians of the colour mixture", low=2, high=64)
    preference: float = parameter(
        0.5, "overlap below which components stay apart in clustering", low=0, high=1
    )

    def saliency(self, scene: Scene) -> FloatArray:
        colours = palette(scene.rgb)
        members = principal_splits(colours.colours, colours.shares, self.components)
        posteriors = mixture_posteriors(colours.colours, colours.shares, members, QUANTISATION_BLUR)
        samples = cv2.resize(colours.indices, (GRID, GRID), interpolation=cv2.INTER_NEAREST_EXACT)
        # A row for each component, and a column for each place.
        presence = posteriors.T.take(np.asarray(samples, np.intp).ravel(), axis=1)
        weights = posteriors.T * colours.shares
        means = weights @ colours.colours / weights.sum(axis=1, keepdims=True)
        leaders = exemplars(spatial_overlaps(presence), self.preference)
        clusters = (np.unique(leaders)[:, None] == leaders).astype(np.float32)

        cues = [
            global_uniqueness(presence, means),
            spatial_distribution(clusters @ presence) @ clusters,
        ]
        # The paper trusts whichever cue gives the more compact map, and does not blend them.
        spreads = spatial_variances(np.array(cues) @ presence + np.float32(1e-9), _POSITIONS)
        spreads[[not cue.any() for cue in cues]] = np.inf
        return colours.as_map(stretched(posteriors @ cues[spreads.argmin()]))
