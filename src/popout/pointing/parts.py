"""The patch of a click or a box, whose matte has the detail stage's edges."""

from typing import TYPE_CHECKING

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.detail.stage import DetailStage
from popout.detail.views import fast_viewer
from popout.features.maps import from_levels, resized
from popout.features.morphology import dilated, distance_to, opened, pieces_touching
from popout.features.odds import sigmoid
from popout.features.pieces import pieces
from popout.io.photo import Pixels
from popout.networks.hardware import Hardware
from popout.outputs.geometry import Box, bounds
from popout.outputs.grid import Grid
from popout.outputs.overlay import grey_levels
from popout.pointing.patches import Patch

if TYPE_CHECKING:
    from popout.pointing.views import View

SEAM = 6
"""How many of a view's pixels a part overlaps the rest by, so that no line shows between them."""
# As shares of a part's longer side: how far its hair and thin parts may reach, and the radius
# from which something that the detail stage adds or drops is a part rather than a detail.
REACH, BROAD = 0.5, 0.012
# A knot or a buckle with less than this share of its object is a detail too.
_TRIFLE = 0.005
_CONTEXT = 24
_SOLID, _FAINT = 160, 12


class Part(Patch):
    """Adds or removes the pixels `part` of a view's fine grid, on which the map was `before`.

    `log_odds` of the subject draw the new edge.
    """

    def __init__(
        self, adds: bool, view: "View", part: BoolArray, before: FloatArray, log_odds: FloatArray
    ) -> None:
        rest = (before > 0.5) & ~part
        to_part, to_rest = distance_to(part), distance_to(rest)
        reach = 2 * SEAM + REACH * max(bounds(part).size)
        # The part's own fringe is what lies nearer to it than to the rest of the subject.
        zone = (np.minimum(to_rest + SEAM, reach) - to_part).clip(0, SEAM / 2) / (SEAM / 2)
        near = sigmoid(log_odds) * (SEAM - to_part).clip(0, 1)
        cover = near if adds else zone * (1 - near * (SEAM / 2 - to_rest).clip(0, 1))
        super().__init__(adds, view.box, grey_levels(cover))
        stands_alone = adds and to_rest[part].min() > SEAM
        after = np.maximum(before, cover) if adds else np.minimum(before, 1 - cover)
        self._after = grey_levels(cover if stands_alone else after)
        self._zone, self._hardware = grey_levels(zone), view.hardware
        self._salient = (view.saliency > 0) * np.uint8(255)
        self._matte_cover: tuple[Box, UInt8Array] | None = None

    def matte_cover(self, pixels: Pixels) -> tuple[Box, UInt8Array]:
        if (kept := self._matte_cover) is None:
            window = bounds(self._zone).grown(_CONTEXT, self.grid.size)
            own = Grid(self.grid.in_photo(window), window.size)
            after = from_levels(own.taken(self._after, self.grid.box))
            seen, salient = pixels.part(own.box), own.taken(self._salient, self.grid.box) > 127
            if self.adds:
                alpha = _object_matte(seen, after, salient, self._hardware)
            else:
                alpha = DetailStage(self._hardware)(seen, after)
            zone = resized(own.taken(self._zone, self.grid.box), own.box.size)
            cover = cv2.multiply(alpha if self.adds else ~alpha, zone, scale=1 / 255)
            kept = self._matte_cover = own.box, np.asarray(cover, np.uint8)
        return kept

    def trim(self, room: float) -> float:
        if kept := self._matte_cover:
            room -= kept[1].nbytes
            if room < 0:
                self._matte_cover = None
        return room


def _object_matte(
    pixels: Pixels, saliency: FloatArray, salient: BoolArray, hardware: Hardware
) -> UInt8Array:
    """The matte that detection would make, but only the map's edge where that disputes a part.

    `salient` is what detection would take for the subject, whether or not the user chose it.
    """
    chosen, edge_only = saliency > 0.5, DetailStage(hardware)
    if np.count_nonzero(salient & chosen) < np.count_nonzero(chosen) / 2:
        return edge_only(pixels, saliency)
    alpha = DetailStage(hardware, fast_viewer)(pixels, saliency)
    disputed = _disputed(resized(alpha, (chosen.shape[1], chosen.shape[0])), saliency, salient)
    if not disputed.any():
        return alpha
    share = resized(np.asarray(cv2.blur(disputed * np.uint8(255), (5, 5)), np.uint8), pixels.size)
    edge = cv2.multiply(edge_only(pixels, saliency), share, scale=1 / 255)
    return np.asarray(cv2.add(edge, cv2.multiply(alpha, ~share, scale=1 / 255)), np.uint8)


def _disputed(alpha: UInt8Array, saliency: FloatArray, salient: BoolArray) -> BoolArray:
    """Around the parts that a matte has brought back or dropped, and those that it might have."""
    chosen = saliency > 0.5
    radius = max(2, round(BROAD * max(bounds(chosen).size)))
    gained, lost = ((alpha > _SOLID) | salient) & ~chosen, (alpha < 255 - _SOLID) & chosen
    labels, areas, _ = pieces(opened(gained, radius))
    cores = (areas > _TRIFLE * chosen.sum())[labels] | opened(lost & (saliency > 0.9), radius // 2)
    disputed = dilated(pieces_touching(opened(gained | lost, radius // 2), cores), 2 * radius)
    # A thin part that was joined to the subject only through a disputed one goes with that.
    shown = dilated(alpha > _FAINT, 2)
    return dilated(disputed | (shown & ~pieces_touching(shown & (chosen | ~disputed), chosen)), 2)
