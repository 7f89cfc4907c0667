"""What GIST cannot tell of a window: where it lies, and how its parts stand out in the photo."""

import numpy as np

from popout.arrays import FloatArray
from popout.features.elements import elements
from popout.features.geodesic import boundary_connectivity
from popout.features.maps import stretched
from popout.features.odds import gaussian
from popout.scene import Scene, per_scene
from popout.transfer.windows import IntegralImage, areas, extents

REGIONS = 300
COMPACTNESS = 15.0
CELLS = 6
SIMILAR_COLOUR = 12.0
CONNECTED_COLOUR = 10.0
NEAR = 0.3


def _weighted_mean(values: FloatArray, weights: FloatArray) -> FloatArray:
    return (values * weights).sum(axis=1) / (weights.sum(axis=-1) + 1e-6)


@per_scene
def region_cues(scene: Scene) -> FloatArray:
    """For each superpixel, several classical measures of standing out, each in 0..1."""
    regions = scene.superpixels(REGIONS, COMPACTNESS, 2)
    parts = elements(regions, scene.lab())
    colours, difference, on_frame = parts.colours, parts.colour_distances, parts.on_frame
    spacings = np.sqrt(parts.squared_spacings)
    steps = difference[regions.first, regions.second]
    grain = float(np.quantile(steps, 0.3)) if len(steps) else 0
    path = parts.geodesics(parts.adjacent, grain)
    alike, joined = gaussian(difference**2, SIMILAR_COLOUR), gaussian(path**2, CONNECTED_COLOUR)
    background = 1 - gaussian(boundary_connectivity(joined, on_frame, squared=True), 1)
    nearest_on_frame = np.sort(difference[:, on_frame])[:, : max(1, on_frame.sum() // 8)]
    off_centre = np.linalg.norm(regions.centres - 0.5, axis=1)
    cues = [
        background,
        stretched(path[:, on_frame].min(axis=1), 1),
        stretched(nearest_on_frame.mean(axis=1), 1),
        stretched(_weighted_mean(difference, gaussian(spacings**2, NEAR) * background), 1),
        stretched(_weighted_mean(spacings, alike)),
        stretched(_weighted_mean(off_centre[None], alike)),
        np.sqrt(_weighted_mean(background[None], alike)),
        np.sqrt(joined.mean(axis=1)),
        np.tanh(np.linalg.norm(colours[:, 1:], axis=1) / 50),
        np.tanh(colours[:, 1] / 30) / 2 + 0.5,
    ]
    return np.column_stack(cues).astype(np.float32)


def context(scene: Scene, windows: FloatArray) -> FloatArray:
    """A row for each window: the cues on a grid inside it, then its place and shape."""
    labels = scene.superpixels(REGIONS, COMPACTNESS, 2).labels
    grids = IntegralImage(region_cues(scene)[labels[::2, ::2]]).means(windows, CELLS)
    off_centre = np.abs(windows[:, :2] + windows[:, 2:] - 1)
    geometry = [windows, windows**2, off_centre, np.log(extents(windows)), areas(windows)[:, None]]
    return np.hstack([grids.reshape(len(windows), -1), *geometry])
