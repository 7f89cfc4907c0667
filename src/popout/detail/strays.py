"""Telling a subject's thin parts from the background's: its whiskers from the twigs behind it.

The detail network sees too little of the picture for that. Here each cell of a thin part gets
learned odds of belonging to the subject, from cues such as the clutter around it. The odds weigh
the steps of a geodesic from the subject's body, so a part ends at its first unlikely link.
"""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.detail.evidence import COARSE, POSTERIOR, UNLIKE
from popout.features.maps import disc, from_levels, resized
from popout.features.morphology import dilated, distance_to, opened
from popout.features.paths import weakest_links
from popout.features.perceptrons import Perceptrons
from popout.features.pieces import pieces

SHIPPED = Path(__file__).with_suffix(".npz")
MODEL = "own"
LEAST_LOG_ODDS = -0.5
_MOST_CELLS = 70_000
_CLEAR, _SURE = 8, 200
_BROAD_RADIUS = 5
_ISLAND = 0.02
_LEVELS_PER_LOG_ODDS = 16
_PLAIN_GROUND_LOG_ODDS = 4
_FADE = 0.25


@dataclass(frozen=True, eq=False)
class ThinParts:
    """A matte in cells of `step` pixels. Each of the `cells` beyond the `body` has its `cues`."""

    step: int
    alpha: UInt8Array
    body: BoolArray
    cells: BoolArray
    opacity: FloatArray
    clutter: FloatArray
    """The mean slope of the background nearby, in grey levels."""
    cues: FloatArray

    def painted(self, values: ArrayLike, elsewhere: float) -> FloatArray:
        picture = np.full(self.cells.shape, elsewhere, np.float32)
        picture[self.cells] = values
        return picture


def max_pooled(plane: UInt8Array, step: int) -> UInt8Array:
    """For each cell, so that a line of one pixel does not fade."""
    square = np.ones((step, step), np.uint8)
    return np.array(cv2.dilate(np.ascontiguousarray(plane), square, anchor=(0, 0))[::step, ::step])


def thin_parts(planes: UInt8Array, matte: UInt8Array) -> ThinParts | None:
    """If the matte has any. `planes` are the evidence from which it was decided."""
    step = 2 if matte.size <= 4 * _MOST_CELLS else 3
    alpha, sampled = max_pooled(matte, step), planes[::step, ::step]
    coarse = sampled[..., COARSE]
    body = _body(alpha, coarse)
    distance = distance_to(body)
    cells = (alpha > _CLEAR) & (distance > 1.5) & body.any()
    if not cells.any():
        return None

    def mean(plane: UInt8Array | FloatArray, side: int) -> FloatArray:
        means = cv2.boxFilter(np.ascontiguousarray(plane), cv2.CV_32F, (side, side))
        return np.asarray(means, np.float32)[cells]

    def weighted(plane: UInt8Array, weights: FloatArray, side: int) -> FloatArray:
        return mean(plane * weights, side) / (mean(weights, side).clip(0) + 0.01)

    grey = cv2.cvtColor(np.ascontiguousarray(planes[..., :3]), cv2.COLOR_RGB2GRAY)
    steps = np.asarray(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2))), np.uint8)
    slope = max_pooled(steps, step)
    ground = (cv2.dilate(alpha, disc(1)) < _CLEAR).astype(np.float32)
    own = from_levels(alpha * ~body)
    rows, columns = np.nonzero(cells)
    to_frame = np.min([rows, columns, len(alpha) - 1 - rows, alpha.shape[1] - 1 - columns], axis=0)
    levels: tuple[ArrayLike, ...] = (
        alpha[cells],
        mean(alpha, 5),
        weighted(alpha, own, 15),
        max_pooled(planes[..., UNLIKE], step)[cells],
        *(weighted(sampled[..., POSTERIOR], own, side) for side in (3, 11)),
    )
    magnitudes = (
        *(mean(coarse, side) for side in (1, 9, 31)),
        weighted(slope, own, 7),
        weighted(slope, ground, 21),
        clutter := weighted(slope, ground, 61),
        np.full(len(rows), (slope * ground).sum() / (ground.sum() + 1)),
        distance[cells],
        to_frame,
    )
    cues = np.column_stack([*levels, *(np.log1p(each.clip(0)) for each in magnitudes)])
    return ThinParts(step, alpha, body, cells, own[cells], clutter, cues.astype(np.float32))


def _body(alpha: UInt8Array, coarse: UInt8Array) -> BoolArray:
    """What is broad or what both stages are sure of, without small islands."""
    sure = (coarse > _SURE) & (alpha > 127)
    labels, areas, _ = pieces(sure | opened(alpha > _SURE, _BROAD_RADIUS))
    return (areas > _ISLAND * areas.max())[labels]


def log_odds(parts: ThinParts, fitted: Perceptrons) -> FloatArray:
    """That each cell is the subject's."""
    # DUTS's masks leave out cords and whiskers. On a plain ground there is little else to be.
    plain = np.interp(parts.clutter, (1.5, 4), (_PLAIN_GROUND_LOG_ODDS, 0))
    return np.asarray(fitted(MODEL, parts.cues)[:, 0] + plain)


def along_geodesics(parts: ThinParts, odds: FloatArray) -> FloatArray:
    """For each cell, the least log-odds on the best path to it from the body.

    A cell's own odds are averaged with those of its whole part, so that few stubs remain.
    """
    owner = pieces(parts.cells).labels[parts.cells]
    of_part = (
        np.bincount(owner, odds * parts.opacity)[owner] / np.bincount(owner, parts.opacity)[owner]
    )
    weights = parts.painted(128 + _LEVELS_PER_LOG_ODDS * (odds + of_part) / 2, 0).clip(0, 255)
    # A faint chain has breaks, and a logo has dots.
    passable = cv2.dilate(weights.astype(np.uint8), np.ones((5, 5), np.uint8))
    seeds = dilated(parts.body, 1) | (weights > 128 + 2 * _LEVELS_PER_LOG_ODDS)
    links = np.minimum(weakest_links(np.asarray(passable), seeds), weights)
    return (links[parts.cells] - np.float32(128)) / _LEVELS_PER_LOG_ODDS


def without_strays(planes: UInt8Array, matte: UInt8Array) -> UInt8Array:
    parts = thin_parts(planes, matte)
    if parts is None:
        return matte
    odds = along_geodesics(parts, log_odds(parts, Perceptrons.load(SHIPPED)))
    lost = parts.painted((0.5 + (LEAST_LOG_ODDS - odds) / _FADE).clip(0, 1), 0)
    # The faint fringe of a stray lies in cells of its own.
    fringe = cv2.dilate(lost, np.ones((3, 3), np.uint8)) * (parts.alpha <= _CLEAR)
    rows, columns = lost.shape
    kept = resized(1 - np.maximum(lost, fringe), (columns * parts.step, rows * parts.step))
    return np.asarray(cv2.convertScaleAbs(matte * kept[: len(matte), : matte.shape[1]]))
