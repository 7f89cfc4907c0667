"""Where a cut-out goes in the picture that is delivered."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from PIL import Image

from popout.arrays import UInt8Array
from popout.io.limits import Size
from popout.io.photo import Pixels
from popout.outputs.geometry import Box, Margin, bounds

DEFAULT_FILL = "85%"
# A fainter haze than this level does not count towards the subject's size.
_VISIBLE = 8
# Where the photo cuts a subject, that is about as wide at the edge as this far inside. A round
# one that only touches the edge is much narrower there.
_INSIDE, _AS_WIDE = 0.015, 0.6


@dataclass(frozen=True)
class Placement:
    """Takes `window` of any layer of the photo's size to `target` on a canvas."""

    window: Box
    canvas: Size
    target: Box

    @classmethod
    def showing(cls, window: Box) -> Self:
        return cls(window, window.size, Box(0, 0, *window.size))

    @classmethod
    def whole(cls, photo: Size) -> Self:
        return cls.showing(Box(0, 0, *photo))

    @classmethod
    def trimmed(cls, alpha: UInt8Array, *margins: Margin) -> Self:
        """Around the subject, with the widest of the margins, as far as the photo reaches."""
        subject, photo = bounds(alpha), (alpha.shape[1], alpha.shape[0])
        return cls.showing(max((subject.grown(each, photo) for each in margins), key=_perimeter))

    @classmethod
    def on_canvas(cls, alpha: UInt8Array, canvas: Size, fill: float) -> Self:
        """The whole subject, filling that share of the canvas's width or height.

        It is centred, but stays against each edge at which the photo cuts it.
        """
        window = visible_bounds(alpha)
        cuts = cut_lengths(alpha, window)
        fitting = [canvas[axis] / window.size[axis] for axis in (0, 1)]
        # Cut on opposite sides, it must span the canvas, if it then still fits the other way.
        spans = any(
            cuts[axis] and cuts[axis + 2] and fitting[axis] == min(fitting) for axis in (0, 1)
        )
        scale = min(fitting) * (1 if spans else fill)
        width, height = size = [max(1, round(side * scale)) for side in window.size]
        left, top = (_start(canvas[axis] - size[axis], *cuts[axis::2]) for axis in (0, 1))
        return cls(window, canvas, Box(left, top, left + width, top + height))

    @property
    def scale(self) -> float:
        return max(self.target.size) / max(self.window.size)

    @property
    def is_window(self) -> bool:
        """Whether the canvas is just a part of the photo."""
        return self.window.size == self.target.size == self.canvas

    def __call__(self, layer: Pixels) -> Pixels:
        part = layer.part(self.window)
        if self.is_window:
            return part
        canvas = Image.new("RGBA", self.canvas)
        # Pillow weighs colours by alpha, so the black of clear pixels does not darken the edge.
        canvas.paste(part.image().resize(self.target.size, Image.Resampling.BICUBIC), self.target)
        return with_picture(layer, canvas)


def with_picture(layer: Pixels, picture: Image.Image) -> Pixels:
    """The layer's metadata on an RGBA picture, whose clear pixels become black."""
    rgb, alpha = np.array(picture.convert("RGB")), np.asarray(picture.getchannel("A"))
    rgb *= (alpha > 0)[..., None]
    return replace(layer, rgb=rgb, alpha=alpha)


def visible_bounds(alpha: UInt8Array) -> Box:
    return bounds(alpha >= min(_VISIBLE, alpha.max()))


def cut_lengths(alpha: UInt8Array, subject: Box) -> list[int]:
    """How many pixels of the left, top, right and bottom edge run through the subject."""
    lengths = []
    for inwards in (alpha.T, alpha, alpha.T[::-1], alpha[::-1]):
        depth = min(max(3, round(_INSIDE * max(subject.size))), len(inwards) - 1)
        at_edge, inside = (int(np.count_nonzero(inwards[row] > 127)) for row in (0, depth))
        lengths.append(at_edge if at_edge >= _AS_WIDE * inside else 0)
    return lengths


def _start(spare: int, cut_before: int, cut_after: int) -> int:
    if not (cut_before or cut_after):
        return spare // 2
    return 0 if cut_before > cut_after else spare


def _perimeter(box: Box) -> int:
    return sum(box.size)
