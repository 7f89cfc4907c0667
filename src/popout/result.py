"""The one result type."""

import copy

import cv2
import numpy as np
from PIL import Image

from popout.arrays import Bools, Bytes, Floats
from popout.errors import InputError, SettingError
from popout.features.maps import resized
from popout.io.encode import encode
from popout.io.limits import Size
from popout.io.photo import Photo, Pixels
from popout.io.profiles import to_srgb
from popout.outputs import crop
from popout.outputs.background import Background, backdrop, laid_on
from popout.outputs.cropped import cropped
from popout.outputs.cutout import cut_out
from popout.outputs.geometry import Aspect, Box, Margin, aspect_ratio, bounds, pixel_size
from popout.outputs.objects import Object, find_objects, kept_count, only, union
from popout.outputs.overlay import heat_map
from popout.outputs.plainness import is_plain
from popout.scene import WORKING_PIXELS

DOUBTFUL_BELOW = 0.85
TIGHT_MARGIN = "5%"


def _levels(saliency: Floats) -> Bytes:
    """`to_bytes` in one pass, which is right only for values that are never negative."""
    return np.asarray(cv2.convertScaleAbs(saliency, alpha=255))


class Subject:
    """What a method found in a photo. Anything at the photo's full size is made when asked for.

    `working_map` is saliency in 0..1 at any resolution, and `threshold` is where it is cut.
    """

    def __init__(self, photo: Photo, working_map: Floats, threshold: float = 0.5) -> None:
        self.photo = photo
        self.threshold = threshold
        if working_map.shape[1] > photo.size[0] or working_map.shape[0] > photo.size[1]:
            working_map = resized(working_map, photo.size)
        if is_plain(photo.reduced(WORKING_PIXELS), working_map, threshold):
            working_map = np.zeros_like(working_map)
        self._hold(working_map)

    def _hold(self, working_map: Floats) -> None:
        self._unmasked_map = working_map
        self._working_map = self._visible(working_map)
        self._pieces: list[Object] | None = None
        self._map: Floats | None = None
        self._objects: list[Object] | None = None

    def _visible(self, saliency: Floats) -> Floats:
        if self.photo.alpha is None:
            return saliency
        size = (saliency.shape[1], saliency.shape[0])
        return saliency * (resized(self.photo.alpha, size) > 0)

    def _working_objects(self) -> list[Object]:
        if self._pieces is None:
            self._pieces = find_objects(self._working_map, self.threshold)
        return self._pieces

    def _centred_map(self) -> Floats:
        """The working map, stretched on each side of the threshold so that this lies at 1/2."""
        if self.threshold == 0.5:
            return self._working_map
        return np.interp(self._working_map, (0, self.threshold, 1), (0, 0.5, 1)).astype(np.float32)

    @property
    def map(self) -> Floats:
        """Saliency in 0..1, with the height and width of the upright photo."""
        if self._map is None:
            self._map = self._full_map()
        return self._map

    def _full_map(self) -> Floats:
        return self._visible(resized(self._unmasked_map, self.photo.size))

    def mask(self, threshold: float | None = None) -> Bools:
        """Where the map exceeds `threshold`, by default the method's own."""
        return self.map > (self.threshold if threshold is None else threshold)

    @property
    def found(self) -> bool:
        """Whether the photo has a subject: more than specks lie above the threshold."""
        return bool(self._working_objects())

    @property
    def objects(self) -> list[Object]:
        """The separate pieces of the mask, largest first, without specks."""
        if self._working_size == self.photo.size or not self.found:
            return self._working_objects()
        if self._objects is None:
            # Not through `map`, which would stay in memory beside a cut-out.
            self._objects = find_objects(self._full_map(), self.threshold)
        return self._objects

    @property
    def confidence(self) -> float:
        """From 0 to 1: the share of what may be subject that clearly is. 0 if none is found."""
        if not self.found:
            return 0.0
        centred = self._centred_map()
        return float(np.count_nonzero(centred > 0.9) / np.count_nonzero(centred > 0.1))

    @property
    def focus(self) -> tuple[int, int]:
        """The (x, y) to keep in view: in the upper middle of the largest object, or the centre."""
        largest = union(self._working_objects()[:1], self._working_size)
        return crop.focal_point(largest.astype(np.float32), self.photo.size)

    @property
    def _working_size(self) -> Size:
        return self._working_map.shape[1], self._working_map.shape[0]

    def keep(self, objects: int | str = "largest") -> "Subject":
        """A result with only the `"largest"` object, that many of the largest, or `"all"`."""
        count = kept_count(objects)
        if count is None:
            return self
        kept = copy.copy(self)
        kept._hold(only(self._working_objects()[:count], self._working_map, self.threshold))
        return kept

    def map_image(self) -> Image.Image:
        """The map as an 8-bit grey picture."""
        return Image.fromarray(_levels(self.map))

    def mask_image(self) -> Image.Image:
        """The mask as a picture of 0 and 255."""
        return Image.fromarray(self.mask() * np.uint8(255))

    def overlay(self) -> Image.Image:
        """The map as a heat map on the photo."""
        pixels = self.photo.pixels()
        heat = self._heat_on(to_srgb(pixels.flattened(), pixels.profile))
        return Pixels(heat, dpi=pixels.dpi, credit=pixels.credit).image()

    def _heat_on(self, rgb: Bytes) -> Bytes:
        levels = _levels(self._working_map)
        return heat_map(rgb, resized(levels, (rgb.shape[1], rgb.shape[0])))

    def cutout(
        self, background: Background = None, *, trim: bool = False, margin: Margin = 0
    ) -> Image.Image:
        """The subject as RGBA, or as RGB on a `background`: a colour, `"blur"` or a picture.

        `trim` crops to the subject and a `margin`, in pixels or like `"5%"`. Raises `InputError`
        if no subject was found.
        """
        behind = backdrop(background)
        if not self.found:
            raise InputError(
                f"{self.photo.name}: no subject found; another method or a model may find one"
            )
        pixels = self.photo.pixels()
        cutout = cut_out(pixels, self._centred_map())
        assert cutout.alpha is not None
        if not cutout.alpha.any():
            raise InputError(f"{self.photo.name}: the subject is too faint to cut out")
        box = bounds(cutout.alpha).grown(margin, pixels.size) if trim else Box(0, 0, *pixels.size)
        if behind is not None:
            return laid_on(behind, cutout, pixels, box).image()
        del pixels
        return cutout.part(box).image()

    def crop_box(
        self,
        aspect: Aspect | None = None,
        *,
        tight: bool = False,
        margin: Margin = TIGHT_MARGIN,
        favour_top: bool = True,
    ) -> Box:
        """The largest window of an `aspect`, such as `"9:16"`, that keeps most of the subject.

        With `tight`, the smallest that holds the subject and a `margin`; that needs no aspect.
        `favour_top` gives up some of a subject that is too tall, to keep its head. With no subject
        the window is centred.
        """
        if aspect is None and not tight:
            raise SettingError("a crop needs an aspect, a size, or to be tight")
        size = self.photo.size
        ratio = size[0] / size[1] if aspect is None else aspect_ratio(aspect)
        objects = self._working_objects()
        if tight and objects:
            frame = bounds(union(objects, self._working_size)).scaled(self._working_size, size)
            frame = frame.grown(margin, size)
            if window := frame if aspect is None else crop.tight_window(frame, size, ratio):
                return window
        # Squared, so that a faint haze over a large area does not draw the window.
        weights = self._centred_map() ** 2 * bool(objects)
        return crop.largest_window(weights, size, ratio, favour_top)

    def crop(
        self,
        aspect: Aspect | None = None,
        *,
        size: Size | str | None = None,
        tight: bool = False,
        margin: Margin = TIGHT_MARGIN,
        favour_top: bool = True,
    ) -> Image.Image:
        """The picture in `crop_box`, resized to fit `size`. A size alone also gives the aspect."""
        target = None if size is None else pixel_size(size)
        aspect = target if aspect is None else aspect
        box = self.crop_box(aspect, tight=tight, margin=margin, favour_top=favour_top)
        return next(cropped(self.photo, [(box, aspect)], target))

    def __repr__(self) -> str:
        width, height = self.photo.size
        return f"<Subject {width}x{height} found={self.found} confidence={self.confidence:.2f}>"

    def _repr_png_(self) -> bytes:
        """What a notebook shows: the photo, small, beside its heat map."""
        rgb = self.photo.reduced(WORKING_PIXELS)
        return encode(Image.fromarray(np.hstack([rgb, self._heat_on(rgb)])), "png")
