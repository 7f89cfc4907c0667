"""A result as a user changed it: patches that each add or remove something, and pinned pixels."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.features.maps import Picture
from popout.features.morphology import dilated, eroded, piece_at, shrunk_with_lines
from popout.io.photo import WORKING_PIXELS, Pixels
from popout.outputs.geometry import Box, bounds
from popout.outputs.grid import Grid
from popout.outputs.segmentation import Segmentation, centred
from popout.pointing.coordinates import Pixel

_PIN_RADIUS = 2.5
# In pixels of a map of _SETTLING_PIXELS: how far a matte's edge usually lies from the map's.
_SETTLING_PIXELS, _EDGE = 500_000, 3
_FAINT = 24


class Pin(NamedTuple):
    """A pixel that the user said is `inside` the subject, or is not."""

    pixel: Pixel
    inside: bool


class Patch:
    """`cover` shows a `box` of the photo, with 255 where it `adds` to the subject or removes."""

    def __init__(self, adds: bool, box: Box, cover: UInt8Array) -> None:
        self.adds, self.cover = adds, cover
        self.grid = Grid(box, (cover.shape[1], cover.shape[0]))
        self.extent = self.grid.in_photo(bounds(cover).grown(1, self.grid.size))

    def on(self, grid: Grid) -> tuple[Box, UInt8Array] | None:
        """A window of the grid with the cover in it, or None if that is out of sight."""
        window = grid.window(self.extent)
        if min(window.size) <= 0:
            return None
        cover, fitting = self.cover, Grid.of(self.grid.box, self._pixels_on(grid)).size
        if self.adds and 1.5 * fitting[0] < self.grid.size[0]:
            cover = shrunk_with_lines(cover, fitting)
        return window, grid.taken(cover, self.grid.box, window)

    def _pixels_on(self, grid: Grid) -> float:
        return float(np.prod(np.multiply(self.grid.box.size, grid.size) / grid.box.size))

    def matte_cover(self, pixels: Pixels) -> tuple[Box, UInt8Array] | None:
        """The same as `on`, for the matte of the photo that has these pixels."""
        return self.on(Grid.whole(pixels.size))

    def trim(self, room: float) -> float:
        """Forgets its share of the matte unless that fits in `room` bytes. Gives the room left."""
        return room

    def lay_on(self, matte: UInt8Array, pixels: Pixels) -> None:
        if found := self.matte_cover(pixels):
            window, cover = found
            _limit(matte[window.window], cover if self.adds else ~cover, self.adds)

    def overrules(self, pin: Pin) -> bool:
        index = self.grid.index(pin.pixel)
        return pin.inside != self.adds and index is not None and self.cover[index] > 127


@dataclass(frozen=True)
class Edits:
    """Patches over a base, in order. No patch changes a pinned pixel.

    Two are equal if they hold the very same base and patches, so they can key a cache.
    """

    base: Segmentation
    patches: tuple[Patch, ...] = ()
    pins: tuple[Pin, ...] = ()

    @classmethod
    def of(cls, segmentation: Segmentation) -> "Edits":
        return segmentation.edits if isinstance(segmentation, Edited) else cls(segmentation)

    def pointed(self, pin: Pin, patch: Patch | None) -> Self:
        """With a click, which undoes an earlier one only on that very pixel."""
        pins = (*(each for each in self.pins if each.pixel != pin.pixel), pin)
        return replace(self, patches=(*self.patches, *filter(None, [patch])), pins=pins)

    def painted(self, patch: Patch) -> Self:
        """With strokes, which undo the clicks beneath them."""
        pins = tuple(pin for pin in self.pins if not patch.overrules(pin))
        return replace(self, patches=(*self.patches, patch), pins=pins)

    def merged(self, other: "Edits", since: "Edits") -> Self:
        """With the clicks that made `other` of a common start."""
        merged = replace(self, patches=self.patches + other.patches[len(since.patches) :])
        for pin in other.pins:
            merged = merged if pin in since.pins else merged.pointed(pin, None)
        return merged

    def holds(self, pixel: Pixel) -> bool:
        """Whether the mask does, leaving the pins aside."""
        return bool(self.view(Grid(Box(*pixel, pixel[0] + 1, pixel[1] + 1), (1, 1)))[0, 0] > 0.5)

    def view(self, grid: Grid) -> FloatArray:
        """The map on a grid, with its threshold at 1/2 and without the pins."""
        return centred(self.laid_on(self.base.view(grid), grid), self.base.threshold)

    def laid_on(self, saliency: FloatArray, grid: Grid) -> FloatArray:
        """A copy of a map of the base, with the patches."""
        saliency = saliency.copy()
        shares = np.interp(np.arange(256), (0, 127.5, 255), (0, self.base.threshold, 1))
        for patch in self.patches:
            if found := patch.on(grid):
                window, cover = found
                limits = shares[:: 1 if patch.adds else -1].astype(np.float32)
                _limit(
                    saliency[window.window],
                    np.asarray(cv2.LUT(cover, limits), np.float32),
                    patch.adds,
                )
        return saliency


class Edited(Segmentation):
    """Outside its patches, the map and the matte are those of the base, to the bit."""

    def __init__(self, edits: Edits) -> None:
        self.edits, base = edits, edits.base
        grid = Grid.of(Box(0, 0, *base.photo.size), WORKING_PIXELS)
        working_map = self._patched(base.view(grid), grid)
        added = replace(edits, patches=tuple(patch for patch in edits.patches if patch.adds))
        wanted = self._pinned(added.laid_on(np.zeros_like(working_map), grid), grid, 1) > 0.5
        if (wanted_before := base.wanted_at(grid.size)) is not None:
            wanted |= wanted_before
        super().__init__(base.photo, working_map, base.threshold, wanted=wanted)

    def _patched(self, saliency: FloatArray, grid: Grid) -> FloatArray:
        return self._pinned(self.edits.laid_on(saliency, grid), grid, 1)

    def _pinned(self, picture: Picture, grid: Grid, full: int) -> Picture:
        """Changes the picture, in which `full` is the subject's level."""
        pins = [(index, pin.inside) for pin in self.edits.pins if (index := grid.index(pin.pixel))]
        for radius in (_PIN_RADIUS, 1):  # No pin's soft rim may cover another's pixel.
            for (row, column), inside in pins:
                spot = Box(column, row, column + 1, row + 1).grown(int(radius), grid.size)
                rows, columns = np.ogrid[spot.window]
                cone = (1 - np.hypot(rows - row, columns - column) / radius).clip(0)
                limit = (full * (cone if inside else 1 - cone)).astype(picture.dtype)
                _limit(picture[spot.window], limit, inside)
        return picture

    def full_map(self) -> FloatArray:
        grid = Grid.whole(self.photo.size)
        return self._visible(self._patched(self.edits.base.full_map(), grid))

    def view(self, grid: Grid) -> FloatArray:
        return self.edits.laid_on(self.edits.base.view(grid), grid)

    def _new_matte(self, pixels: Pixels | None) -> UInt8Array:
        pixels = pixels or self.photo.pixels()
        matte, analysed = self.edits.base.matte(pixels).copy(), self.photo.analysed(pixels)
        for patch in self.edits.patches:
            patch.lay_on(matte, analysed)
        for pin in self.edits.pins:
            if patch_under := self._settling(matte, pin):
                patch_under.lay_on(matte, analysed)
        self._pinned(matte, Grid.whole(self.photo.size), 255)
        return matte

    def _settling(self, matte: UInt8Array, pin: Pin) -> Patch | None:
        """Where the matte strays from the map under a pin, the map decides that whole part."""
        if abs(int(matte[pin.pixel[::-1]]) - 255 * pin.inside) < _FAINT:
            return None
        grid = Grid.of(Box(0, 0, *self.photo.size), _SETTLING_PIXELS)
        small, index = grid.taken(matte, grid.box), grid.index(pin.pixel)
        assert index is not None
        agrees = (self.edits.view(grid) > 0.5) == pin.inside
        strays = (~small if pin.inside else small) > _FAINT // 2
        strays[index] = True
        # Along the map's own edge the two always differ a little, which would join all parts.
        part = piece_at(strays & eroded(agrees, _EDGE), index)
        cover = (dilated(part, 2 * _EDGE) & agrees) * np.uint8(255)
        return Patch(pin.inside, grid.box, cover) if part.any() else None


def _limit(values: FloatArray | UInt8Array, limit: FloatArray | UInt8Array, below: bool) -> None:
    """Raises the values to a limit from `below`, or else lowers them to it."""
    (np.maximum if below else np.minimum)(values, limit, out=values)
