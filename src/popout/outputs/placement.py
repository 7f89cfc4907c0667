"""Where a cut-out goes in the picture that is delivered."""

from dataclasses import dataclass
from typing import Self

from popout.arrays import Bytes
from popout.io.limits import Size
from popout.io.photo import Pixels
from popout.outputs.geometry import Box, Margin, bounds


@dataclass(frozen=True)
class Placement:
    """Takes any layer of the photo's size to the canvas, which shows `window` of it."""

    window: Box

    @classmethod
    def whole(cls, photo: Size) -> Self:
        return cls(Box(0, 0, *photo))

    @classmethod
    def trimmed(cls, alpha: Bytes, margin: Margin) -> Self:
        """Around the subject, as far as the photo reaches."""
        return cls(bounds(alpha).grown(margin, (alpha.shape[1], alpha.shape[0])))

    @property
    def canvas(self) -> Size:
        return self.window.size

    def __call__(self, layer: Pixels) -> Pixels:
        return layer.part(self.window)
