"""Masks that are taken as true, and strokes that are painted over a result."""

import cv2
import numpy as np
from PIL import Image

from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.detail.enlarging import levels
from popout.errors import InputError
from popout.features.maps import disc, from_levels, resized
from popout.features.morphology import dilated, eroded, opened, shrunk_with_lines
from popout.io.decode import Jpeg, decode_or_defer
from popout.io.labels import channels, strength
from popout.io.masks import Labels, MaskSource, mask_of, other_aspect
from popout.io.metadata import TURNS
from popout.io.photo import WORKING_PIXELS, Photo, Pixels, Source
from popout.outputs.geometry import Box
from popout.outputs.grid import Grid
from popout.outputs.overlay import grey_levels
from popout.outputs.segmentation import Segmentation
from popout.pointing.patches import Patch

EDGE_REACH = 2
"""How many of a mask's own pixels its hard edge may move."""
_ALIKE, _MISFIT_WEIGHT, _HAZE = 60, 8, 0.12
_RINGING = 0.125
_SHADED = {"white", "what is opaque"}


class Masked(Segmentation):
    """A user's mask, at its own resolution. Each of its pieces counts, however small."""

    def __init__(self, photo: Photo, source: MaskSource) -> None:
        labels = Labels.of(source)
        mask = mask_of(photo, labels)
        matte = _shades(labels, mask.pixels, photo) if mask.taken <= _SHADED else None
        self._is_soft = matte is not None
        self._levels = mask.pixels * np.uint8(255) if matte is None else matte
        if self._levels.shape[1] > photo.size[0]:
            self._levels = shrunk_with_lines(self._levels, photo.size)
        working = Grid.of(Box(0, 0, *photo.size), WORKING_PIXELS)
        small = shrunk_with_lines(self._levels, working.size)
        super().__init__(photo, from_levels(small), 0.5, wanted=small > 127)

    def full_map(self) -> FloatArray:
        return self._visible(from_levels(resized(self._levels, self.photo.size)))

    def view(self, grid: Grid) -> FloatArray:
        if grid.box.size == self.photo.size:
            return super().view(grid)
        return from_levels(grid.taken(self._levels, Box(0, 0, *self.photo.size)))

    def _new_matte(self, pixels: Pixels | None) -> UInt8Array:
        size = self.photo.size
        if self._is_soft or not self._levels.any():
            return resized(self._levels, size)
        rgb = self.photo.analysed(pixels).flattened()
        return _with_photos_edge(self._levels > 127, rgb)


def _with_photos_edge(mask: BoolArray, rgb: UInt8Array) -> UInt8Array:
    """A matte of the photo's size. Along the outline, a pixel counts by where its colour lies
    between those on the two sides; where they are alike, the mask is only smoothed."""
    size = (rgb.shape[1], rgb.shape[0])
    inside, outside = (resized(_fixed(side) * np.uint8(255), size) > 127 for side in (mask, ~mask))
    matte = resized(np.asarray(cv2.GaussianBlur(mask * np.uint8(255), (0, 0), 0.8), np.uint8), size)
    rows, columns = band = np.nonzero(~(inside | outside))
    cells = (-(-mask.shape[1] // EDGE_REACH), -(-mask.shape[0] // EDGE_REACH))
    cell = rows * cells[1] // size[1], columns * cells[0] // size[0]

    def colours(side: BoolArray) -> FloatArray:
        shown = cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA)
        shown = resized(np.asarray(cv2.copyTo(shown, side.view(np.uint8))), cells)
        sums = cv2.boxFilter(shown, cv2.CV_16U, (5, 5), normalize=False)[cell].astype(np.float32)
        return 255 * sums[:, :3] / (sums[:, 3:] + 1)

    behind = colours(outside)
    seen, step = rgb[band] - behind, colours(inside) - behind
    contrast = (step**2).sum(axis=1)
    mixture = ((seen * step).sum(axis=1) / (contrast + 1)).clip(0, 1)
    misfit = ((seen - mixture[:, None] * step) ** 2).sum(axis=1)
    trust = contrast / (contrast + _ALIKE**2 + _MISFIT_WEIGHT * misfit)
    drawn = trust * mixture + (1 - trust) * from_levels(matte[band])
    matte = inside * np.uint8(255)
    matte[band] = levels(drawn, _HAZE).ravel() if len(drawn) else 0
    return matte


def _fixed(side: BoolArray) -> BoolArray:
    """What no edge may move across: the inside, and thin parts, which have no inside."""
    return eroded(side, EDGE_REACH) | (side & ~dilated(opened(side, EDGE_REACH + 1), 1))


def _shades(labels: Labels, mask: BoolArray, photo: Photo) -> UInt8Array | None:
    """The matte that `mask` was cut from, if its one picture has shades between the extremes."""
    if labels.annotation or len(labels.sources) > 1 or labels.reading.labels or not mask.any():
        return None
    decoded = decode_or_defer(labels.sources[0], photo.max_megapixels)
    lossy = isinstance(decoded, Jpeg)
    shares = strength(channels(decoded.decode() if isinstance(decoded, Jpeg) else decoded))
    matte = levels(shares, _RINGING) if lossy else grey_levels(shares)
    between = np.count_nonzero((matte > matte.min()) & (matte < matte.max()))
    outline = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_GRADIENT, disc(1))
    if between <= (np.count_nonzero(outline) / 8 if lossy else 0):
        return None
    if photo.orientation != 1 and not np.array_equal(shares > 0.5, mask):
        matte = np.asarray(Image.fromarray(matte).transpose(TURNS[photo.orientation]))
    # Rounding must take no pixel across the middle.
    return np.where(mask, np.maximum(matte, 128), np.minimum(matte, 127))


def painted_patches(strokes: Source, photo: Photo) -> list[Patch]:
    """What white strokes add, and what black ones remove."""
    picture = Photo(strokes, photo.max_megapixels)
    if fault := other_aspect(picture.size, photo.size):
        raise InputError(f"{photo.name}: the picture of strokes, {fault}")
    pixels = picture.pixels()
    white = np.asarray(cv2.cvtColor(pixels.rgb, cv2.COLOR_RGB2GRAY), np.uint8)
    opacity = np.full_like(white, 255) if pixels.alpha is None else pixels.alpha
    added = np.asarray(cv2.multiply(white, opacity, scale=1 / 255), np.uint8)
    covers = ((True, added), (False, opacity - added))
    return [Patch(adds, Box(0, 0, *photo.size), cover) for adds, cover in covers if cover.any()]
