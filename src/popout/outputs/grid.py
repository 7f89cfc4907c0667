"""Moving maps between pictures that show different parts of a photo, at different scales."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from popout.features.maps import Picture, resized
from popout.io.limits import Size
from popout.outputs.geometry import Box


@dataclass(frozen=True)
class Grid:
    """The pixels of a picture of `size` that shows `box` of a photo."""

    box: Box
    size: Size

    @classmethod
    def whole(cls, photo: Size, size: Size | None = None) -> Self:
        return cls(Box(0, 0, *photo), size or photo)

    @classmethod
    def of(cls, box: Box, most_pixels: float) -> Self:
        """With square pixels, no finer than the photo's."""
        scale = min(1, (most_pixels / (box.size[0] * box.size[1])) ** 0.5)
        width, height = (max(1, round(side * scale)) for side in box.size)
        return cls(box, (width, height))

    def shares(self, x: float, y: float) -> tuple[float, float]:
        """How far across and down a place in the photo lies."""
        return (x - self.box.left) / self.box.size[0], (y - self.box.top) / self.box.size[1]

    def index(self, pixel: tuple[int, int]) -> tuple[int, int] | None:
        """The row and column of one of the photo's pixels, if it is shown."""
        across, down = self.shares(pixel[0] + 0.5, pixel[1] + 0.5)
        if not (0 < across < 1 and 0 < down < 1):
            return None
        return int(down * self.size[1]), int(across * self.size[0])

    def in_photo(self, window: Box) -> Box:
        """The least box of the photo that holds a window of this grid."""
        return _moved(window.scaled(self.size, self.box.size), *self.box[:2])

    def window(self, box: Box) -> Box:
        """The least window of this grid that holds what it shows of a box. It may be empty."""
        moved = _moved(box, -self.box.left, -self.box.top)
        return moved.scaled(self.box.size, self.size).grown(0, self.size)

    def taken(self, picture: Picture, shown: Box, window: Box | None = None) -> Picture:
        """On this grid, or a window of it, a picture of the box `shown`, its rim continued."""
        if window is None and shown == self.box:
            return resized(picture, self.size)
        window = window or Box(0, 0, *self.size)
        per_pixel = np.divide(picture.shape[1::-1], shown.size)
        step = per_pixel * self.box.size / self.size
        start = per_pixel * np.subtract(self.box[:2], shown[:2]) + step * window[:2]
        matrix = np.column_stack([np.diag(step), start + step / 2 - 0.5])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        taken: Picture = cv2.warpAffine(  # type: ignore[assignment]
            picture, matrix, window.size, None, flags, cv2.BORDER_REPLICATE
        )
        return taken


def _moved(box: Box, right: int, down: int) -> Box:
    return Box(box.left + right, box.top + down, box.right + right, box.bottom + down)
