"""Maps with the faults of real detectors, for the detail network to mend."""

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.features.maps import disc, resized, with_long_side
from popout.features.odds import logit, sigmoid
from popout.networks.runtime import Network
from training.scenes.drawing import Random, blurred, log_uniform, noise

LEAST_OVERLAP = 0.72


def coarse_map(
    random: Random, photo: UInt8Array, alpha: UInt8Array, detector: Network
) -> FloatArray:
    """The detector's own map of a small copy if that shows the right subject, or a made-up one."""
    if random.random() < 0.6:
        side = 32 * int(random.choice([4, 5, 5, 6, 6, 7, 8, 9]))
        logits = detector(photo=resized(photo, (side, side))[None])[0][0, 0]
        truth = resized(alpha, logits.shape[::-1]) > 127
        if ((logits > 0) & truth).sum() > LEAST_OVERLAP * ((logits > 0) | truth).sum():
            return sigmoid(resized(logits, (side, side)) * log_uniform(random, 0.7, 1.8))
    return _spoiled(random, alpha)


def _spoiled(random: Random, alpha: UInt8Array) -> FloatArray:
    """Shrunk, with thin parts lost, gaps filled, the outline moved and patches of doubt."""
    shrink = log_uniform(random, 1.6, 5)
    true = with_long_side(alpha, max(alpha.shape) / shrink) * np.float32(1 / 255)
    shape = true.shape
    # Detectors take sheer hair for solid.
    solid = (true * log_uniform(random, 1, 2.5)).clip(0, 1)
    closed = cv2.morphologyEx(solid, cv2.MORPH_CLOSE, disc(random.integers(0, 6)))
    opened = cv2.morphologyEx(closed, cv2.MORPH_OPEN, disc(random.integers(0, 4)))
    if opened.sum() < 0.65 * true.sum():
        opened = closed
    if random.random() < 0.4:
        _, holes, stats, _ = cv2.connectedComponentsWithStats((opened < 0.5).view(np.uint8))
        fills = random.uniform(0.3, 1.2, len(stats)).clip(0, 1).astype(np.float32)
        fills *= stats[:, cv2.CC_STAT_AREA] < 0.25 * opened.sum()
        opened = np.maximum(opened, fills[holes])
    kept = (noise(random, shape, 25) * 0.4 + random.uniform(-0.3, 0.5)).clip(0, 1)
    spoiled = opened + kept * (true - opened)
    y, x = np.indices(shape, np.float32)
    reach = random.uniform(0.1, 0.9)
    x, y = (axis + reach * noise(random, shape, random.uniform(6, 25)) for axis in (x, y))
    spoiled = cv2.remap(spoiled, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    odds = logit(blurred(spoiled, random.uniform(0.4, 1.3)), 3e-3) + random.normal(0, 0.4)
    if random.random() < 0.4:
        doubt = (noise(random, shape, random.uniform(8, 30)) - 0.9).clip(0, 1.15)
        doubt *= (4 * blurred(true, 8)).clip(0, 1)
        odds *= 1 - doubt
    return sigmoid(odds * log_uniform(random, 0.9, 2.2))
