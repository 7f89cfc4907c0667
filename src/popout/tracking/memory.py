"""Mask transfer through time: cells of earlier frames, with their labels, vote on new ones."""

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from popout.arrays import FloatArray
from popout.detail.views import FAST_CELLS, FAST_STRIDE, grid
from popout.features.maps import resized
from popout.networks.hardware import Hardware
from popout.networks.shipped import shipped_network
from popout.outputs.geometry import Box
from popout.scene import Scene

SQUEEZE = 1.2
TEMPERATURE = 0.05
MOST_LOG_ODDS = 8
RECENT_FRAMES, RECENT_CELLS = 4, 400
LASTING_CELLS = 700
_QUERIES_AT_ONCE = 200


class View(NamedTuple):
    """What the network of `fast` makes of a box of a scene."""

    box: Box
    saliency: FloatArray
    """Log-odds, at the box's size."""
    features: FloatArray
    """Rows x columns x features: two stages of the backbone, on the grid of the finer."""

    @classmethod
    def of(cls, scene: Scene, box: Box, hardware: Hardware, mirrored: bool = False) -> "View":
        size = scene.photo.size
        part = scene.photo.analysed().part(box.scaled(scene.size, size)).flattened()
        columns, rows = grid(box.size, FAST_CELLS, SQUEEZE)
        step = -1 if mirrored else 1
        picture = resized(part, (columns * FAST_STRIDE, rows * FAST_STRIDE))
        network = shipped_network("fast", hardware, ("stride8", "stride16"))
        outputs = network(photo=np.asarray(cv2.flip(picture, 1) if mirrored else picture)[None])
        saliency, fine, coarse = (
            np.ascontiguousarray(output[0].transpose(1, 2, 0)[:, ::step]) for output in outputs
        )
        features = np.dstack([fine, resized(coarse, (fine.shape[1], fine.shape[0]))])
        return cls(box, resized(saliency[..., 0], box.size), features)


class Memory:
    """Of a bounded size: cells that it keeps for good, and those of the last few views.

    Features are standardised as in the `first` view, and compared by their cosine.
    """

    def __init__(self, first: View) -> None:
        self._mean, spread = first.features.mean(axis=(0, 1)), first.features.std(axis=(0, 1))
        self._spread = spread + 0.3 * spread.mean() + np.float32(1e-6)
        self._lasting: list[tuple[FloatArray, FloatArray]] = []
        self._recent: deque[tuple[FloatArray, FloatArray]] = deque(maxlen=RECENT_FRAMES)
        self._random = np.random.default_rng(0)

    def _keys(self, features: FloatArray) -> FloatArray:
        keys = (features.reshape(-1, features.shape[-1]) - self._mean) / self._spread
        return keys / np.sqrt(np.einsum("ij,ij->i", keys, keys) + np.float32(1e-6))[:, None]

    def add(self, view: View, shares: FloatArray, *, lasting: bool = False) -> None:
        """`shares` says how much of each pixel of the scene is subject."""
        rows, columns, length = view.features.shape
        labels = resized(shares[view.box.window], (columns, rows)).ravel()
        # The rarer class gets more than its share of the cells.
        is_subject = (labels > 0.5).astype(np.intp)
        chances = np.bincount(is_subject)[is_subject] ** -0.5
        count = min(len(labels), LASTING_CELLS if lasting else RECENT_CELLS)
        cells = self._random.choice(len(labels), count, replace=False, p=chances / chances.sum())
        keys = self._keys(view.features.reshape(-1, length)[cells]) / np.float32(TEMPERATURE)
        votes = np.column_stack([labels[cells], 1 - labels[cells]]).clip(0)
        (self._lasting if lasting else self._recent).append((keys, votes))

    def transferred(self, view: View) -> FloatArray:
        """Log-odds in the view's box: those of the labels of the most similar cells."""
        keys, votes = map(np.vstack, zip(*self._lasting, *self._recent, strict=True))
        queries, totals = self._keys(view.features), []
        for start in range(0, len(queries), _QUERIES_AT_ONCE):  # So few stay in the CPU's cache.
            weights = queries[start : start + _QUERIES_AT_ONCE] @ keys.T
            totals.append(np.exp(weights, out=weights) @ votes)
        subject, background = np.vstack(totals).T + np.float32(1e-9)
        log_odds = np.log(subject / background).reshape(view.features.shape[:2])
        return resized(log_odds, view.box.size).clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)
