"""Photos from paths, bytes, PIL images and arrays."""

import operator
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from PIL import Image

from popout.arrays import UInt8Array
from popout.errors import InputError
from popout.io.decode import Jpeg, Source, count_frames, decode_or_defer, name_of
from popout.io.defaults import MAX_MEGAPIXELS
from popout.io.depth import Span, photo_spans, to_bytes
from popout.io.limits import Size
from popout.io.metadata import NO_CREDIT, Credit
from popout.io.profiles import to_srgb
from popout.io.raster import Raster, Window, to_image

__all__ = ["MAX_MEGAPIXELS", "WORKING_PIXELS", "Photo", "Pixels", "Source"]

_TOO_LIGHT_FOR_WHITE = 200
WORKING_PIXELS = 400 * 400
"""The most that a photo is analysed at."""
_CLEAR = 8
_MOST_OF_RIM, _SOME_OF_RIM = 0.7, 0.1
_RECTANGULAR = 0.93


@dataclass(frozen=True)
class Pixels:
    """Eight-bit RGB in the colour space of `profile`, with straight alpha unless it is opaque."""

    rgb: UInt8Array
    alpha: UInt8Array | None = None
    profile: bytes | None = None
    dpi: tuple[float, float] | None = None
    credit: Credit = NO_CREDIT

    @property
    def size(self) -> Size:
        return self.rgb.shape[1], self.rgb.shape[0]

    @cached_property
    def is_cut_out(self) -> bool:
        """Whether the background is transparent already.

        A photo with rounded corners, or with a transparent bar or patch, is still a photo.
        """
        alpha = self.alpha
        if alpha is None or not alpha.any():
            return False
        clear_rim = np.mean(
            np.concatenate([alpha[0], alpha[-1], alpha[:, 0], alpha[:, -1]]) < _CLEAR
        )
        shown = (alpha >= _CLEAR).view(np.uint8)
        _, _, width, height = cv2.boundingRect(shown)
        ragged = np.count_nonzero(shown) < _RECTANGULAR * max(1, width * height)
        return bool(clear_rim > _MOST_OF_RIM or (clear_rim > _SOME_OF_RIM and ragged))

    def part(self, box: Window) -> "Pixels":
        window = np.s_[box[1] : box[3], box[0] : box[2]]
        alpha = None if self.alpha is None else self.alpha[window]
        return replace(self, rgb=self.rgb[window], alpha=alpha)

    def flattened(self) -> UInt8Array:
        """Laid on white, or on black if it is nearly white itself."""
        if self.alpha is None:
            return self.rgb
        light = min(cv2.mean(self.rgb, self.alpha)[:3]) > _TOO_LIGHT_FOR_WHITE
        backdrop = Image.new("RGB", self.size, "black" if light else "white")
        backdrop.paste(Image.fromarray(self.rgb), mask=Image.fromarray(self.alpha))
        return np.array(backdrop)

    def image(self) -> Image.Image:
        """RGB or RGBA, with the profile, DPI and credit, and no other metadata."""
        return self.described(to_image(self.rgb, self.alpha))

    def described(self, image: Image.Image) -> Image.Image:
        """A picture of these pixels, given their metadata."""
        exif = self.credit.tags().tobytes() if any(self.credit) else None
        metadata = {"icc_profile": self.profile, "dpi": self.dpi, "exif": exif}
        image.info.update({key: value for key, value in metadata.items() if value})
        return image


def _pixels(raster: Raster) -> tuple[Pixels, Pixels]:
    """As it is delivered and as it is analysed, which are one object unless the data is deep."""
    alpha = None if raster.alpha is None else np.ascontiguousarray(to_bytes(raster.alpha))
    values = raster.values
    if alpha is not None and alpha.min() == 255:
        alpha = None
    if alpha is not None:
        # Hidden colour must reach neither the range of the values nor any output.
        visible = alpha > 0
        values = values.copy()
        values[~visible] = values[np.unravel_index(visible.argmax(), visible.shape)]

    def spread(span: Span) -> Pixels:
        rgb = np.ascontiguousarray(to_bytes(values, span))
        if alpha is not None:
            rgb[alpha == 0] = 0
        if rgb.ndim == 2:
            rgb = np.asarray(cv2.cvtColor(rgb, cv2.COLOR_GRAY2RGB))
        return Pixels(rgb, alpha, raster.profile, raster.dpi, raster.credit)

    levels, own_range = photo_spans(values)
    delivered = spread(levels)
    return delivered, delivered if own_range == levels else spread(own_range)


class Photo:
    """An upright photo. It keeps no file open and does not see its source change later."""

    def __init__(self, source: Source, max_megapixels: float = MAX_MEGAPIXELS) -> None:
        self.name = name_of(source)
        self.max_megapixels = max_megapixels
        """The limit that it was read under, which holds for its masks too."""
        decoded = decode_or_defer(source, max_megapixels)
        self._content: Jpeg | Pixels
        self._analysed: Jpeg | Pixels
        self._content, self._analysed = (
            (decoded, decoded) if isinstance(decoded, Jpeg) else _pixels(decoded)
        )
        self.size = self._content.size
        self.orientation = decoded.orientation
        self._reduced: dict[tuple[Size, bool], UInt8Array] = {}
        self._preview: Pixels | None = None
        animated = isinstance(decoded, Raster) and decoded.more_frames
        self._animation = source if animated else None

    def __getstate__(self) -> dict[str, object]:
        """Without the preview, which is larger than the file that it is made from."""
        return {**vars(self), "_preview": None}

    @cached_property
    def frames(self) -> int:
        """How many frames or pages the file holds. The photo is the first of them."""
        # Counted on demand, since that takes a pass over the whole file.
        if self._animation is None:
            return 1
        assert not isinstance(self._animation, np.ndarray | Image.Image)
        try:
            return count_frames(self._animation, self.max_megapixels)
        except InputError:  # A later frame is damaged, but a second one was seen.
            return 2

    @property
    def is_jpeg(self) -> bool:
        return isinstance(self._content, Jpeg)

    @property
    def alpha(self) -> UInt8Array | None:
        """The photo's own opacity at full size, or None if it is opaque."""
        return None if isinstance(self._content, Jpeg) else self._content.alpha

    @property
    def is_cut_out(self) -> bool:
        """Whether the background is transparent already."""
        return isinstance(self._analysed, Pixels) and self._analysed.is_cut_out

    def preview(self) -> Pixels:
        """As `pixels()`, but a JPEG is decoded only as large as analysis needs, and only once."""
        if isinstance(self._content, Pixels):
            return self._content
        if self._preview is None:
            self._preview = _pixels(self._content.decode(self._size_within(WORKING_PIXELS)))[0]
        return self._preview

    def _at_least(self, content: Jpeg | Pixels, size: Size) -> Pixels:
        if isinstance(content, Pixels):
            return content
        # For a larger size the preview is what decoding would give, so it is not made for that.
        at_hand = self._preview is not None or size[0] * size[1] <= WORKING_PIXELS
        if at_hand and all(map(operator.le, size, self.preview().size)):
            return self.preview()
        return _pixels(content.decode(size))[0]

    def pixels(self, may_shrink: int = 1) -> Pixels:
        """The whole photo, with its own levels. Callers must not change it.

        A large JPEG is decoded at each call, and for speed up to `may_shrink` times smaller.
        """
        size = (-(-self.size[0] // may_shrink), -(-self.size[1] // may_shrink))
        return self._at_least(self._content, size)

    def analysed(self, pixels: Pixels | None = None) -> Pixels:
        """The same as `pixels()`, but deep data that fills a part of its type is spread out.

        A caller that has those `pixels` saves decoding them again.
        """
        if pixels is not None and self._analysed is self._content:
            return pixels
        return self._at_least(self._analysed, self.size)

    def picture(self, box: Window) -> Image.Image:
        """The same as `pixels().part(box).image()`, but quicker for a large JPEG."""
        content = self._content
        if isinstance(content, Jpeg) and content.is_rgb and self.preview().size != self.size:
            return self.preview().described(content.picture(box))
        return self.pixels().part(box).image()

    def reduced(self, max_pixels: int, *, own_levels: bool = False) -> UInt8Array:
        """HxWx3 sRGB, shrunk to at most `max_pixels`. Callers must not change it.

        It is made from `analysed()`, or with `own_levels` from `pixels()`.
        """
        return self.at_size(self._size_within(max_pixels), own_levels=own_levels)

    def _size_within(self, max_pixels: int) -> Size:
        scale = min(1.0, (max_pixels / (self.size[0] * self.size[1])) ** 0.5)
        width, height = (max(1, min(int(side * scale), max_pixels)) for side in self.size)
        return width, height

    def at_size(self, size: Size, *, own_levels: bool = False) -> UInt8Array:
        """As `reduced`, with this width and height."""
        if (size, own_levels) not in self._reduced:
            pixels = self._at_least(self._content if own_levels else self._analysed, size)
            srgb = to_srgb(_scaled(pixels.flattened(), size), pixels.profile)
            # Kernels would compile again for a read-only or strided array.
            self._reduced[size, own_levels] = np.require(srgb, requirements=["C", "W"])
        return self._reduced[size, own_levels]


def _scaled(rgb: UInt8Array, size: Size) -> UInt8Array:
    """By halving, since OpenCV takes four times as long to average by any other factor."""
    if rgb.shape[1::-1] == size:
        return rgb
    halvings = [
        int(np.log2(max(1, old / new))) for old, new in zip(rgb.shape[1::-1], size, strict=True)
    ]
    if not any(halvings) and rgb.shape[1] >= size[0] and rgb.shape[0] >= size[1]:
        return np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA))
    for step in range(max(halvings) + 1):
        width, height = (side << max(0, n - step) for side, n in zip(size, halvings, strict=True))
        rgb = np.asarray(cv2.resize(rgb, (width, height)))
    return rgb
