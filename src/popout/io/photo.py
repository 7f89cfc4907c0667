"""Photos from paths, bytes, PIL images and arrays."""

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
from popout.io.raster import Raster, Window

__all__ = ["MAX_MEGAPIXELS", "Photo", "Pixels", "Source"]

_TOO_LIGHT_FOR_WHITE = 200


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
        image = Image.fromarray(self.rgb)
        if self.alpha is not None:
            image.putalpha(Image.fromarray(self.alpha))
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
        decoded = decode_or_defer(source, max_megapixels)
        self._content: Jpeg | Pixels
        self._analysed: Jpeg | Pixels
        self._content, self._analysed = (
            (decoded, decoded) if isinstance(decoded, Jpeg) else _pixels(decoded)
        )
        self.size = self._content.size
        self.orientation = decoded.orientation
        self._reduced: dict[tuple[Size, bool], UInt8Array] = {}
        animated = isinstance(decoded, Raster) and decoded.more_frames
        self._animation = (source, max_megapixels) if animated else None

    @cached_property
    def frames(self) -> int:
        """How many frames or pages the file holds. The photo is the first of them."""
        # Counted on demand, since that takes a pass over the whole file.
        if self._animation is None:
            return 1
        source, max_megapixels = self._animation
        assert not isinstance(source, np.ndarray | Image.Image)
        try:
            return count_frames(source, max_megapixels)
        except InputError:  # A later frame is damaged, but a second one was seen.
            return 2

    @property
    def is_jpeg(self) -> bool:
        return isinstance(self._content, Jpeg)

    @property
    def alpha(self) -> UInt8Array | None:
        """The photo's own opacity at full size, or None if it is opaque."""
        return None if isinstance(self._content, Jpeg) else self._content.alpha

    def pixels(self, may_shrink: int = 1) -> Pixels:
        """The whole photo, with its own levels. Callers must not change it.

        A JPEG is decoded at each call, and up to `may_shrink` times smaller, which is quicker.
        """
        size = (-(-self.size[0] // may_shrink), -(-self.size[1] // may_shrink))
        return _at_least(self._content, size)

    def analysed(self, pixels: Pixels | None = None) -> Pixels:
        """The same as `pixels()`, but deep data that fills a part of its type is spread out.

        A caller that has those `pixels` saves decoding them again.
        """
        if pixels is not None and self._analysed is self._content:
            return pixels
        return _at_least(self._analysed, self.size)

    def part(self, box: Window) -> Pixels:
        """The same as `pixels().part(box)`, without making an array of a JPEG's other pixels."""
        if isinstance(self._content, Jpeg):
            return _pixels(self._content.decode(window=box))[0]
        return self._content.part(box)

    def reduced(self, max_pixels: int, *, own_levels: bool = False) -> UInt8Array:
        """HxWx3 sRGB, shrunk to at most `max_pixels`. Callers must not change it.

        It is made from `analysed()`, or with `own_levels` from `pixels()`.
        """
        scale = min(1.0, (max_pixels / (self.size[0] * self.size[1])) ** 0.5)
        width, height = (max(1, min(int(side * scale), max_pixels)) for side in self.size)
        size = (width, height)
        if (size, own_levels) not in self._reduced:
            pixels = _at_least(self._content if own_levels else self._analysed, size)
            srgb = to_srgb(_shrunk(pixels.flattened(), size), pixels.profile)
            # Kernels would compile again for a read-only or strided array.
            self._reduced[size, own_levels] = np.require(srgb, requirements=["C", "W"])
        return self._reduced[size, own_levels]


def _at_least(content: Jpeg | Pixels, size: Size) -> Pixels:
    return _pixels(content.decode(size))[0] if isinstance(content, Jpeg) else content


def _shrunk(rgb: UInt8Array, size: Size) -> UInt8Array:
    if rgb.shape[1::-1] == size:
        return rgb
    return np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA))
