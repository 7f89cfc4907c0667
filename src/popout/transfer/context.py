"""What GIST cannot tell of a window: where it lies, and how its parts stand out in the photo."""

import numpy as np

from popout.arrays import Floats
from popout.features.colour import LIGHTNESS_SCALE
from popout.features.geodesic import geodesic_distances
from popout.features.histograms import region_means
from popout.features.maps import resized, stretched
from popout.features.odds import gaussian
from popout.features.regions import Regions
from popout.scene import Scene, per_scene
from popout.transfer.prototypes import squared_distances
from popout.transfer.windows import Integral, areas, extents

REGIONS = 300
COMPACTNESS = 15.0
CELLS = 6
SIMILAR_COLOUR = 12.0
CONNECTED_COLOUR = 10.0
NEAR = 0.3


def _region_colours(scene: Scene, regions: Regions) -> Floats:
    """Mean Lab colour of each region."""
    lab = resized(scene.lab(), regions.labels.shape[::-1])
    means = np.column_stack([region_means(regions.labels, lab[..., c]) for c in range(3)])
    return np.asarray((means - (0, 128, 128)) / (LIGHTNESS_SCALE, 1, 1), np.float32)


def _distances(points: Floats) -> Floats:
    return np.sqrt(squared_distances(points, points).clip(0))


def _weighted_mean(values: Floats, weights: Floats) -> Floats:
    return (values * weights).sum(axis=1) / (weights.sum(axis=-1) + 1e-6)


@per_scene
def region_cues(scene: Scene) -> Floats:
    """For each superpixel, several classical measures of standing out, each in 0..1."""
    regions = scene.superpixels(REGIONS, COMPACTNESS, 2)
    colours = _region_colours(scene, regions)
    difference, apart = _distances(colours), _distances(regions.centres)
    steps = difference[regions.first, regions.second]
    grain = np.quantile(steps, 0.3) if len(steps) else 0
    path = geodesic_distances(len(regions), regions.first, regions.second, (steps - grain).clip(0))
    framing = regions.frame_lengths > 0
    alike, joined = gaussian(difference**2, SIMILAR_COLOUR), gaussian(path**2, CONNECTED_COLOUR)
    # Zhu et al.'s boundary connectivity: how much of a stretch of one colour lies on the frame.
    backdrop = 1 - gaussian(joined[:, framing].sum(axis=1) ** 2 / joined.sum(axis=1), 1)
    closest_framing = np.sort(difference[:, framing])[:, : max(1, framing.sum() // 8)]
    off_centre = np.linalg.norm(regions.centres - 0.5, axis=1)
    cues = [
        backdrop,
        stretched(path[:, framing].min(axis=1), 1),
        stretched(closest_framing.mean(axis=1), 1),
        stretched(_weighted_mean(difference, gaussian(apart**2, NEAR) * backdrop), 1),
        stretched(_weighted_mean(apart, alike)),
        stretched(_weighted_mean(off_centre[None], alike)),
        np.sqrt(_weighted_mean(backdrop[None], alike)),
        np.sqrt(joined.mean(axis=1)),
        np.tanh(np.linalg.norm(colours[:, 1:], axis=1) / 50),
        np.tanh(colours[:, 1] / 30) / 2 + 0.5,
    ]
    return np.column_stack(cues).astype(np.float32)


def context(scene: Scene, windows: Floats) -> Floats:
    """A row for each window: the cues on a grid inside it, then its place and shape."""
    labels = scene.superpixels(REGIONS, COMPACTNESS, 2).labels
    grids = Integral(region_cues(scene)[labels[::2, ::2]]).means(windows, CELLS)
    off_centre = np.abs(windows[:, :2] + windows[:, 2:] - 1)
    geometry = [windows, windows**2, off_centre, np.log(extents(windows)), areas(windows)[:, None]]
    return np.hstack([grids.reshape(len(windows), -1), *geometry])
