"""The patch of a click or a box, whose matte has the detail stage's edges."""

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.detail.stage import DetailStage
from popout.detail.views import fast_viewer
from popout.features.maps import resized
from popout.io.photo import Pixels
from popout.networks.hardware import Hardware
from popout.outputs.geometry import Box, bounds
from popout.outputs.grid import Grid
from popout.outputs.overlay import grey_levels
from popout.pointing.patches import Patch
from popout.pointing.shapes import broad, distance_to, from_levels, grown, pieces_touching

SEAM = 6
"""How many of a view's pixels a part overlaps the rest by, so that no line shows between them."""
# As shares of a part's longer side: how far its hair and thin parts may reach, and the radius
# from which something that the detail stage adds or drops is a part rather than a detail.
REACH, BROAD = 0.25, 0.012
_CONTEXT = 24
_SOLID, _FAINT = 160, 12


class Part(Patch):
    """Adds or removes the pixels `part` of a grid, on which the map was `before`.

    `proposed` is a map that draws the new edge.
    """

    def __init__(
        self,
        adds: bool,
        grid: Grid,
        part: BoolArray,
        before: FloatArray,
        proposed: FloatArray,
        hardware: Hardware,
    ) -> None:
        to_part, to_rest = distance_to(part), distance_to((before > 0.5) & ~part)
        reach = 2 * SEAM + REACH * max(bounds(part).size)
        # The part's own fringe is what lies nearer to it than to the rest of the subject.
        zone = (np.minimum(to_rest + SEAM, reach) - to_part).clip(0, SEAM / 2) / (SEAM / 2)
        near = proposed * (SEAM - to_part).clip(0, 1)
        cover = near if adds else zone * (1 - near)
        super().__init__(adds, grid.box, grey_levels(cover))
        self._stands_alone = adds and to_rest[part].min() > SEAM
        after = np.maximum(before, cover) if adds else np.minimum(before, 1 - cover)
        self._after = grey_levels(cover if self._stands_alone else after)
        self._zone, self._hardware = grey_levels(zone), hardware
        self._matte_cover: tuple[Box, UInt8Array] | None = None

    def matte_cover(self, pixels: Pixels) -> tuple[Box, UInt8Array]:
        if self._matte_cover is None:
            window = bounds(self._zone).grown(_CONTEXT, self.grid.size)
            own = Grid(self.grid.in_photo(window), window.size)
            after = from_levels(own.taken(self._after, self.grid.box))
            matting = _object_matte if self._stands_alone else _edge_matte
            alpha = matting(pixels.part(own.box), after, self._hardware)
            zone = resized(own.taken(self._zone, self.grid.box), own.box.size)
            cover = cv2.multiply(alpha if self.adds else ~alpha, zone, scale=1 / 255)
            self._matte_cover = own.box, np.asarray(cover, np.uint8)
        return self._matte_cover


def _edge_matte(pixels: Pixels, saliency: FloatArray, hardware: Hardware) -> UInt8Array:
    return DetailStage(hardware)(pixels, saliency)


def _object_matte(pixels: Pixels, saliency: FloatArray, hardware: Hardware) -> UInt8Array:
    """The matte that detection would make, but only the map's edge where that disputes a part."""
    alpha = DetailStage(hardware, fast_viewer)(pixels, saliency)
    small, chosen = resized(alpha, (saliency.shape[1], saliency.shape[0])), saliency > 0.5
    radius = max(2, round(BROAD * max(bounds(chosen).size)))
    gained, lost = (small > _SOLID) & ~chosen, (small < 255 - _SOLID) & (saliency > 0.9)
    disputed = grown(broad(gained, radius) | broad(lost, radius // 2), 3 * radius)
    # A thin part that was joined to the subject only through a disputed one goes with that.
    shown = grown(small > _FAINT, 2)
    disputed |= shown & ~pieces_touching(shown & (chosen | ~disputed), chosen)
    if not disputed.any():
        return alpha
    share = resized(cv2.blur(grown(disputed, 2) * np.uint8(255), (5, 5)), pixels.size)
    edge = cv2.multiply(_edge_matte(pixels, saliency, hardware), share, scale=1 / 255)
    return np.asarray(cv2.add(edge, cv2.multiply(alpha, 255 - share, scale=1 / 255)), np.uint8)
