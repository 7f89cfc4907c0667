"""The paper's first guess at the subject: region contrast, or a convex hull of interest points."""

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.features.histograms import chi_squared_matrix, region_means
from popout.features.maps import resized, stretched
from popout.features.odds import gaussian
from popout.features.pairwise import squared_distances
from popout.features.regions import Regions
from popout.refinement.appearance import Appearance

INTEREST_POINTS = 30
IGNORED_MARGIN = 0.06
# Colour differences are rarer than differences of lightness, so they say more.
COLOUR_BOOST = np.array([1, 4, 4], np.float32)
HARRIS_WINDOW = 7
HARRIS_K = 0.04


def feature_distances(appearance: Appearance) -> FloatArray:
    """The larger of the colour and texture distances between every two regions."""
    return np.maximum(chi_squared_matrix(appearance.colour), chi_squared_matrix(appearance.texture))


def spatial_weights(regions: Regions, sigma: float) -> FloatArray:
    """The spatial weight of Eq. 2, between every two regions."""
    return gaussian(squared_distances(regions.centres), sigma)


def contrast(appearance: Appearance, sigma: float) -> FloatArray:
    """Eq. 2, scaled to 0..1 so that the threshold of Eq. 3 has a meaning."""
    return stretched(
        (feature_distances(appearance) * spatial_weights(appearance.regions, sigma)).sum(axis=1)
    )


def _interest_points(lab: UInt8Array) -> np.ndarray:
    """(x, y) of the strongest colour-boosted Harris corners away from the frame."""
    channels = cv2.split(lab * COLOUR_BOOST)
    response = np.sum([cv2.cornerHarris(one, HARRIS_WINDOW, 3, HARRIS_K) for one in channels], 0)
    peaks = (response > 0) & (response == cv2.dilate(response, np.ones((HARRIS_WINDOW,) * 2)))
    points = np.argwhere(peaks)
    points = points[(np.abs((points + 0.5) / peaks.shape - 0.5) < 0.5 - IGNORED_MARGIN).all(axis=1)]
    strongest = np.argsort(-response[tuple(points.T)], kind="stable")[:INTEREST_POINTS]
    return points[strongest, ::-1].astype(np.int32)


def inside_hull(lab: UInt8Array, regions: Regions) -> BoolArray:
    """The regions that lie mostly in the convex hull of interest points (Xie et al. 2013)."""
    hull = np.zeros(lab.shape[:2], np.float32)
    points = _interest_points(lab)
    if len(points):
        cv2.fillConvexPoly(hull, cv2.convexHull(points), (1,))
    height, width = regions.labels.shape
    return region_means(regions.labels, resized(hull, (width, height))) > 0.5
