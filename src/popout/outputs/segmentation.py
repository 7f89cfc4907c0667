"""Where a photo's subject is: a small map, and all that is made from it, each only once."""

from collections.abc import Callable

import numpy as np

from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.features.maps import resized
from popout.io.limits import Size
from popout.io.photo import WORKING_PIXELS, Photo, Pixels
from popout.outputs.cutout import Matting, visible
from popout.outputs.faces import Faces
from popout.outputs.framing import Layout, focal_point
from popout.outputs.geometry import Box, bounds
from popout.outputs.grid import Grid
from popout.outputs.objects import Object, find_objects, nearest, only, union
from popout.outputs.plainness import is_plain


def centred(saliency: FloatArray, threshold: float) -> FloatArray:
    """Stretched on each side of the threshold, so that this lies at 1/2."""
    if threshold == 0.5:
        return saliency
    return np.interp(saliency, (0, threshold, 1), (0, 0.5, 1)).astype(np.float32)


class Segmentation:
    """Its `working_map` is no larger than the photo, and 0 where that is transparent.

    Pieces with a pixel that the user `wanted` are never taken for specks.
    Threads may share it: at worst two of them compute the same thing.
    """

    def __init__(
        self,
        photo: Photo,
        working_map: FloatArray,
        threshold: float,
        matting: Matting | None = None,
        wanted: BoolArray | None = None,
    ) -> None:
        self.photo, self.threshold, self.matting = photo, threshold, matting
        self.working_size: Size = working_map.shape[1], working_map.shape[0]
        self._unmasked_map, self.wanted = working_map, wanted
        self.working_map = self._visible(working_map)
        self._pieces: list[Object] | None = None
        self._objects: list[Object] | None = None
        self._matte: UInt8Array | None = None

    def _visible(self, saliency: FloatArray) -> FloatArray:
        if self.photo.alpha is None:
            return saliency
        size = (saliency.shape[1], saliency.shape[0])
        return saliency * (resized(self.photo.alpha, size) > 0)

    def centred_map(self) -> FloatArray:
        return centred(self.working_map, self.threshold)

    def view(self, grid: Grid) -> FloatArray:
        """The map of a part of the photo, quickly. Callers must not change it."""
        return grid.taken(self._unmasked_map, Box(0, 0, *self.photo.size))

    def wanted_at(self, size: Size) -> BoolArray | None:
        return None if self.wanted is None else resized(self.wanted * np.uint8(255), size) > 0

    def full_map(self) -> FloatArray:
        """It is not kept, since it would stay in memory beside a cut-out."""
        return self._visible(resized(self._unmasked_map, self.photo.size))

    def pieces(self) -> list[Object]:
        """The objects of the working map."""
        if self._pieces is None:
            self._pieces = find_objects(self.working_map, self.threshold, self.wanted)
        return self._pieces

    def objects(self) -> list[Object]:
        """The objects at the photo's size."""
        if self.working_size == self.photo.size or not self.pieces():
            return self.pieces()
        if self._objects is None:
            wanted = self.wanted_at(self.photo.size)
            self._objects = find_objects(self.full_map(), self.threshold, wanted)
        return self._objects

    def bounds(self) -> Box | None:
        """Around all the objects, in the photo's pixels but only as exact as the working map."""
        if not self.pieces():
            return None
        return bounds(self.working_mask()).scaled(self.working_size, self.photo.size)

    def working_mask(self) -> BoolArray:
        return union(self.pieces(), self.working_size)

    def matte(self, pixels: Pixels | None = None) -> UInt8Array:
        """A caller that has the photo's `pixels` saves decoding them again."""
        if self._matte is None:
            self._matte = self._new_matte(pixels)
        return self._matte

    def _new_matte(self, pixels: Pixels | None) -> UInt8Array:
        if not (self.pieces() and self.matting):
            return np.zeros(self.photo.size[::-1], np.uint8)
        return self.matting(self.photo.analysed(pixels), self.centred_map())

    def alpha(self) -> UInt8Array:
        """The matte, without what the photo itself hides."""
        return visible(self.matte(), self.photo.alpha)

    def largest(self, count: int) -> "Segmentation":
        """Only so many of the objects, of which there must be one."""
        owners = nearest(self.pieces(), self.working_size)
        return _Part(self, self.pieces()[:count], owners < count)

    def split(self) -> list["Segmentation"]:
        if not self.pieces():
            return []
        owners = nearest(self.pieces(), self.working_size)
        return [_Part(self, [piece], owners == index) for index, piece in enumerate(self.pieces())]

    def focus(self) -> tuple[int, int]:
        largest = union(self.pieces()[:1], self.working_size)
        return focal_point(largest.astype(np.float32), self.photo.size)

    def layout(self, faces: Faces) -> Layout:
        # Squared, so that a faint haze over a large area does not draw the window.
        weights = self.centred_map() ** 2 * bool(self.pieces())
        return Layout(self.photo.size, self.working_mask(), weights, faces)


class Detected(Segmentation):
    """Of a method's map, which is empty if the photo is plain.

    If `saliency` is a function, that is called only when something first needs the map.
    """

    def __init__(
        self,
        photo: Photo,
        saliency: FloatArray | Callable[[], FloatArray],
        threshold: float,
        matting: Matting,
    ) -> None:
        self.photo, self.threshold, self.matting = photo, threshold, matting
        self._find = saliency if callable(saliency) else None
        if not callable(saliency):
            self._take(saliency)

    def _take(self, saliency: FloatArray) -> None:
        photo = self.photo
        if saliency.shape[1] > photo.size[0] or saliency.shape[0] > photo.size[1]:
            saliency = resized(saliency, photo.size)
        if is_plain(photo.reduced(WORKING_PIXELS), saliency, self.threshold):
            saliency = np.zeros_like(saliency)
        # Another thread may have been quicker, and what it has kept since must stay.
        for name, value in vars(
            Segmentation(photo, saliency, self.threshold, self.matting)
        ).items():
            vars(self).setdefault(name, value)
        self._find = None

    def _settle(self) -> None:
        if find := vars(self).get("_find"):
            self._take(find())

    def __getattr__(self, name: str) -> object:
        self._settle()
        return super().__getattribute__(name)

    def __getstate__(self) -> dict[str, object]:
        """With the map, or the process that receives it would do the work."""
        self._settle()
        return vars(self)


class _Part(Segmentation):
    """Its matte is cut from the whole's, since the detail stage would find the others again."""

    def __init__(self, whole: Segmentation, pieces: list[Object], territory: BoolArray) -> None:
        own = only(pieces, whole.working_map, whole.threshold)
        super().__init__(whole.photo, own, whole.threshold, wanted=whole.wanted)
        self._whole, self._territory = whole, territory

    def full_map(self) -> FloatArray:
        """Cut from the whole's too, which may be finer than its working map."""
        own = resized((self.working_map > 0) * np.uint8(255), self.photo.size)
        return self._whole.full_map() * (own > 0)

    def _new_matte(self, pixels: Pixels | None) -> UInt8Array:
        within = resized(self._territory * np.uint8(255), self.photo.size) > 127
        return self._whole.matte(pixels) * within
