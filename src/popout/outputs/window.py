"""What a user asks of a crop's window."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from popout.arrays import FloatArray
from popout.errors import SettingError
from popout.io.limits import Size
from popout.outputs.faces import Faces
from popout.outputs.framing import Layout
from popout.outputs.geometry import Aspect, Box, Margin, aspect_ratio, iou, largest_size

TIGHT_MARGIN = "5%"
_UNSURE_WEIGHTS = (0.3**2, 0.7**2)


class WindowChoice:
    """The arguments of `Subject.crop_box`, checked."""

    def __init__(
        self,
        aspect: Aspect | None = None,
        tight: bool = False,
        margin: Margin = TIGHT_MARGIN,
        favour_top: bool = True,
        head: bool = False,
        pad: bool = False,
    ) -> None:
        if aspect is None and not (tight or head):
            raise SettingError("a crop needs an aspect, a size, to be tight, or a head")
        if tight and head:
            raise SettingError("choose a tight crop or a head, not both")
        self.ratio = None if aspect is None else aspect_ratio(aspect)
        self.margin = margin if tight else None
        self.favour_top, self.head, self.pad = favour_top, head, pad
        self.is_largest = not (tight or head)
        self.key = (self.ratio, str(self.margin), favour_top, head, pad)

    def leaves_none(self, photo: Size) -> bool:
        """Whether the window is the whole photo, wherever the subject is."""
        return bool(self.ratio and self.is_largest and largest_size(photo, self.ratio) == photo)

    def box(self, photo: Size, layout: Callable[[bool], Layout]) -> Box:
        """`layout` is called only if there is a choice, and is told whether faces matter."""
        if self.leaves_none(photo):
            return Box(0, 0, *photo)
        return layout(self.favour_top or self.head or self.pad).window(
            self.ratio, self.margin, favour_top=self.favour_top, head=self.head, pad=self.pad
        )

    def confidence(self, window: Box, layout: Layout) -> float:
        """From 0 to 1: how little the window moves if the map's unsure parts are in or are out."""

        def moved(weights: FloatArray) -> Box:
            other = replace(layout, mask=weights > 0, weights=weights)
            return self.box(
                layout.photo, lambda faced: other if faced else replace(other, faces=Faces())
            )

        readings = ((layout.weights > level).astype(np.float32) for level in _UNSURE_WEIGHTS)
        return min(iou(window, moved(weights)) for weights in readings)
