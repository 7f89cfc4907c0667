"""Turning clicks and boxes into edits, with one analysis of the photo for all of them."""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from popout.errors import InputError, SettingError
from popout.io.photo import Photo, Source
from popout.networks.hardware import Hardware
from popout.outputs.geometry import Box
from popout.outputs.segmentation import Segmentation
from popout.pointing.coordinates import Pixel, Place, Points, box_in, pixels_at
from popout.pointing.masks import painted_patches
from popout.pointing.patches import Edited, Edits, Patch, Pin

if TYPE_CHECKING:
    from popout.pointing.views import View

Result = TypeVar("Result")

_KEPT_VIEWS, _KEPT_CLICKS = 4, 96
# The matte of a click may be as large as the photo.
_KEPT_MATTE_BYTES = 100e6


class _LruCache:
    """The results that were last asked for."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._results: dict[Hashable, Any] = {}

    def __call__(self, key: Hashable, make: Callable[[], Result]) -> Result:
        result = self._results[key] = self._results.pop(key) if key in self._results else make()
        if len(self._results) > self._most:
            del self._results[next(iter(self._results))]
        return result

    def newest_first(self) -> Iterator[Any]:
        return reversed(self._results.values())


class Pointer:
    """Subjects that derive from one another share one. It remembers views and recent clicks.

    What it remembers changes no result, and is left out of a pickle.
    """

    def __init__(self, photo: Photo, hardware: Hardware) -> None:
        self._photo, self._hardware = photo, hardware
        self._views, self._clicks = _LruCache(_KEPT_VIEWS), _LruCache(_KEPT_CLICKS)
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Pointer, (self._photo, self._hardware)

    @cached_property
    def _nothing(self) -> Edits:
        return Edits(Segmentation(self._photo, np.zeros((1, 1), np.float32), 0.5))

    def view(self, box: Box) -> "View":
        # Imported here, since only those who point need wait for it.
        from popout.pointing.views import View

        return self._views(box, lambda: View(self._photo, box, self._hardware))

    def select(self, at: Points, box: Place | None) -> Edited:
        from popout.pointing.selecting import selected

        pixels = pixels_at(at, self._photo)
        frame = None if box is None else box_in(box, self._photo)
        if not (pixels or frame):
            raise SettingError("say what to select, with a point or a box")
        for x, y in pixels:
            if self._photo.alpha is not None and not self._photo.alpha[y, x]:
                raise InputError(f"{self._photo.name}: is transparent at the point {x},{y}")
        # Points in a box describe one thing, and other points may each be on another.
        first = tuple(Pin(pixel, True) for pixel in (pixels if frame else pixels[:1]))
        with self._lock:
            patch = self._clicks(
                (first, frame), lambda: selected(self.view, self._photo.size, first, frame)
            )
            edits = self._clicked(self._nothing.painted(patch), pixels, True)
            self._trim_mattes()
        return Edited(edits)

    def edit(self, segmentation: Segmentation, add: Points, remove: Points) -> Edited | None:
        """Plus and minus the parts under points, if there are any.

        The parts to add and those to remove are found apart, so that one more point of either kind
        leaves the others' parts as they are remembered. Points that undo those parts come last.
        """
        added, removed = pixels_at(add, self._photo), pixels_at(remove, self._photo)
        for x, y in set(added) & set(removed):
            raise SettingError(f"the pixel {x},{y} cannot be both added and removed")
        if not (added or removed):
            return None
        start = Edits.of(segmentation)
        inside = set(filter(start.holds, [*added, *removed]))
        with self._lock:
            less = self._clicked(start, [each for each in removed if each in inside], False)
            more = self._clicked(start, [each for each in added if each not in inside], True)
            edits = less.merged(more, since=start)
            edits = self._clicked(self._clicked(edits, removed, False), added, True)
            self._trim_mattes()
        return Edited(edits)

    def _trim_mattes(self) -> None:
        room = _KEPT_MATTE_BYTES
        for patch in filter(None, self._clicks.newest_first()):
            room = patch.trim(room)

    def _clicked(self, edits: Edits, pixels: Sequence[Pixel], inside: bool) -> Edits:
        for pixel in pixels:
            pin = Pin(pixel, inside)
            if pin not in edits.pins:
                edits = edits.pointed(pin, self._patch(edits, pin))
        return edits

    def _patch(self, edits: Edits, pin: Pin) -> Patch | None:
        from popout.pointing.editing import part_under

        return self._clicks((edits, pin), lambda: part_under(self.view, edits, pin))

    def paint(self, segmentation: Segmentation, strokes: Source) -> Edited:
        edits = Edits.of(segmentation)
        for patch in painted_patches(strokes, self._photo):
            edits = edits.painted(patch)
        return Edited(edits)
