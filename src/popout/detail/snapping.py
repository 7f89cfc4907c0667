"""From a network's log-odds to a map that follows the photo's own colours and edges.

This is the first paper's model at its cheapest: Bayes' rule on colour, and votes that travel along
geodesics. The weights were chosen on held-out photos and scenes, and on DAVIS's training clips.
"""

import cv2
import numpy as np

from popout.arrays import FloatArray
from popout.features.colour_cube import colour_bins, colour_likelihood
from popout.features.edge_aware import smoothed_along
from popout.features.maps import resized
from popout.features.odds import sigmoid
from popout.scene import Scene

OWN, NEIGHBOURS, COLOUR = 0.6, 0.5, 0.6
# The networks learned from outlines that were drawn a little outside their subjects.
BIAS = -0.5
LOG_ODDS_LIMIT = 7
RAREST_COLOUR = 2e-5
# As a share of the subject's size, so that a small subject is not outvoted by its surroundings.
REACH = 0.3
EDGE = 65
HAZE = 0.02


def snapped(scene: Scene, log_odds: FloatArray) -> FloatArray:
    """The map. Both have the scene's size, and the evidence is gathered at half of that."""
    log_odds = log_odds.clip(-LOG_ODDS_LIMIT, LOG_ODDS_LIMIT)
    if log_odds.max() > 0:
        log_odds = _posterior(scene, log_odds)
    saliency = sigmoid(log_odds)
    saliency -= HAZE
    saliency /= 1 - 2 * HAZE
    return saliency.clip(0, 1, out=saliency)


def _posterior(scene: Scene, log_odds: FloatArray) -> FloatArray:
    half = (-(-scene.size[0] // 2), -(-scene.size[1] // 2))
    # Bilinear halving is nearly an average, and quick at odd sizes too.
    rgb = np.asarray(cv2.resize(scene.rgb, half), np.uint8)
    votes = np.asarray(cv2.resize(log_odds, half), np.float32)
    shares, bins = sigmoid(votes), colour_bins(rgb)
    subject, background = (
        colour_likelihood(bins, weights) + RAREST_COLOUR for weights in (shares, 1 - shares)
    )
    of_colours = COLOUR * np.log(subject / background) + BIAS
    # Not Lab, for which OpenCV first builds tables, in more time than a photo takes.
    guide = np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb), np.uint8)
    around = smoothed_along(votes, guide, REACH * float(shares.sum()) ** 0.5, EDGE)
    of_places = cv2.addWeighted(log_odds, OWN, resized(around, scene.size), NEIGHBOURS, 0)
    return np.asarray(of_places + of_colours.take(colour_bins(scene.rgb)), np.float32)
