"""The colour space of a video, and its frames as eight-bit RGB."""

from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import (
    ColorPrimaries,
    Colorspace,
    ColorTrc,
    Interpolation,
    VideoReformatter,
)
from numpy.typing import NDArray

from popout.arrays import UInt8Array
from popout.io.limits import Size
from popout.io.profiles import from_nclx, is_hdr

# Without the last two, FFmpeg takes a short cut that darkens every level by one or two.
EXACT_COLOURS = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
# The codes of ITU-T H.273 that leave a matrix, primaries or a transfer unstated.
_UNSTATED = (2, 3)
_HIGH_DEFINITION = 720
_D65 = (0.3127, 0.329)
_P3 = ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06))
_WIDE_GAMUTS: dict[int, tuple[tuple[float, float], ...]] = {
    ColorPrimaries.BT2020: ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046), _D65),
    ColorPrimaries.SMPTE431: (*_P3, (0.314, 0.351)),
    ColorPrimaries.SMPTE432: (*_P3, _D65),
}


def codec_threads() -> int:
    """OpenCV's count follows --jobs and OMP_NUM_THREADS."""
    return max(1, cv2.getNumThreads())


class Colours:
    """What a decoded frame tells. `primaries`, `transfer` and `profile` describe `rgb`'s result."""

    def __init__(self, frame: av.VideoFrame) -> None:
        self.has_alpha = frame.format.has_palette or any(
            component.is_alpha for component in frame.format.components
        )
        self._stated = _nclx(frame.color_primaries, frame.color_trc)
        self.is_hdr = is_hdr(self._stated)
        self.primaries: int = ColorPrimaries.BT709
        self.transfer: int = ColorTrc.IEC61966_2_1 if self.is_hdr else ColorTrc.BT709
        self.profile: bytes | None = None
        if not self.is_hdr:
            if frame.color_primaries not in (0, *_UNSTATED):
                self.primaries = frame.color_primaries
            if frame.color_trc not in (0, *_UNSTATED):
                self.transfer = frame.color_trc
            gamut = _nclx(self.primaries, ColorTrc.IEC61966_2_1)
            self.profile = from_nclx(np.zeros((1, 1, 3), np.uint8), gamut)[1]

    def rgb(
        self, frame: av.VideoFrame, size: Size, reformatter: VideoReformatter, *, rough: bool
    ) -> UInt8Array:
        """With alpha if the video has it. HDR becomes sRGB."""
        formats = ("rgb48le", "rgba64le") if self.is_hdr else ("rgb24", "rgba")
        matrix = None
        if frame.colorspace in _UNSTATED:  # Players go by the size.
            is_large = min(frame.width, frame.height) >= _HIGH_DEFINITION
            matrix = Colorspace.ITU709 if is_large else Colorspace.ITU601
        values: NDArray[Any] = reformatter.reformat(
            frame,
            *size,
            formats[self.has_alpha],
            src_colorspace=matrix,
            interpolation=Interpolation.BILINEAR if rough else EXACT_COLOURS,
            threads=codec_threads(),
        ).to_ndarray()
        if self.is_hdr:
            rgb = from_nclx(values[..., :3], self._stated)[0]
            values = np.dstack([rgb, (values[..., 3:] >> 8).astype(np.uint8)])
        return values


def _nclx(primaries: int, transfer: int) -> dict[str, Any]:
    """A video's colour, as HEIC states it. The narrow gamuts all pass for sRGB's."""
    corners = _WIDE_GAMUTS.get(primaries, ((0, 0),) * 4)
    colour: dict[str, Any] = {"color_primaries": primaries, "transfer_characteristics": transfer}
    for name, (x, y) in zip(("red", "green", "blue", "white"), corners, strict=True):
        colour |= {f"color_primary_{name}_x": x, f"color_primary_{name}_y": y}
    return colour
