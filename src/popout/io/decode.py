"""The one place where files become pixels: upright, the first frame, at their own depth."""

import io
import mimetypes
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from popout.arrays import UInt8Array
from popout.errors import InputError, TooLargeError
from popout.io.defaults import MAX_MEGAPIXELS
from popout.io.formats import COMMON_IN_WORDS, avif_colour, deep_heif_values, opened
from popout.io.limits import Size, check_picture, lift_pillows_limit
from popout.io.metadata import SIDEWAYS, TURNS, credit_of, dpi_of, orientation_of
from popout.io.profiles import from_nclx, is_hdr
from popout.io.raster import (
    Raster,
    Window,
    as_stored,
    from_array,
    from_image,
    load_from_array,
    load_into_array,
    shrunk,
    window_of,
)

Source = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]

# Encoders write about ten. Each costs a pass over the picture, however few bytes it has.
_MOST_JPEG_SCANS = 100
_OTHER_VIDEOS = (".ts", ".mts", ".m2ts", ".m3u", ".m3u8", ".mpd", ".ffconcat")
# Decoding at half the size takes three quarters of the time. A JPEG of up to this many pixels is
# therefore decoded whole and then shrunk, which spares its crop or cut-out a second decoding.
_MOST_KEPT_PIXELS = 2_560_000
# So is a larger one if its time goes into unpacking, which no scale saves: one that is progressive
# or has this many bytes for each pixel.
_MOST_KEPT_DENSE_PIXELS, _DENSE = 4 * _MOST_KEPT_PIXELS, 0.4
_SMALLEST_SCALE = 8
_JPEG_SCAN = b"\xff\xda\0"
_JPEG_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd8-\xfe]")


class NamedBytes(bytes):
    """A file's content, with what to call it in a message."""

    name: str

    @classmethod
    def of(cls, name: str, content: bytes) -> "NamedBytes":
        named = cls(content)
        named.name = name
        return named


def name_of(source: Source) -> str:
    """What to call a source in a message."""
    if isinstance(source, NamedBytes):
        return source.name
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return "array" if isinstance(source, np.ndarray) else "image"


def check_header(start: bytes, max_megapixels: float) -> bool:
    """Whether the first bytes of a file show that it is within the limit. Decodes no pixels.

    False if they do not tell yet. If they show that it is over the limit, `TooLargeError`.
    """
    try:
        with reading(name_of(start)):
            _open(io.BytesIO(start), max_megapixels, common_only=True)
    except TooLargeError:
        raise
    except InputError:
        return False
    return True


def check_upload(content: bytes, max_megapixels: float) -> None:
    """Refuse a stranger's file if it could cost far more to decode than its size suggests.

    Among the rarer formats, 600 bytes of JPEG 2000 can take 1.6 GB for each megapixel.
    """
    with reading(name_of(content)):
        try:
            image = _open(io.BytesIO(content), max_megapixels, common_only=True)
        except UnidentifiedImageError:
            raise InputError(f"not an image, or not {COMMON_IN_WORDS}") from None
        jpeg = isinstance(image, JpegImageFile)
        if jpeg and content.count(_JPEG_SCAN) > _MOST_JPEG_SCANS:
            raise InputError(f"a JPEG of over {_MOST_JPEG_SCANS} scans is too slow to decode")


def decode(source: Source, max_megapixels: float = MAX_MEGAPIXELS) -> Raster:
    decoded = decode_or_defer(source, max_megapixels)
    return decoded.decode() if isinstance(decoded, Jpeg) else decoded


def decode_or_defer(source: Source, max_megapixels: float) -> "Raster | Jpeg":
    """A JPEG file is left encoded, since a small version of it is much cheaper to decode."""
    name = name_of(source)
    if not isinstance(source, np.ndarray | Image.Image | bytes | str | os.PathLike):
        kind = type(source).__name__
        raise InputError(f"expected a path, bytes, a PIL image or an array, not {kind}")
    with reading(name):
        if isinstance(source, np.ndarray):
            return from_array(source, max_megapixels)
        if isinstance(source, Image.Image):
            check_picture(source.size, max_megapixels)
            return from_image(source)
        with stream_of(source) as stream:
            image = _open(stream, max_megapixels)
            if isinstance(image, JpegImageFile):
                orientation = orientation_of(image)
                size = image.size[::-1] if orientation in SIDEWAYS else image.size
                stream.seek(0)
                is_rgb = image.mode == "RGB"
                return Jpeg(name, stream.read(), size, orientation, is_rgb, max_megapixels)
            raster = _decoded(image, stream, max_megapixels)
            return replace(raster, more_frames=_has_more_frames(image))


def _decoded(image: Image.Image, file: BinaryIO, max_megapixels: float) -> Raster:
    if image.format == "AVIF" and (colour := avif_colour(file)):
        image.info["nclx_profile"] = colour
    colour = image.info.get("nclx_profile")
    if image.format == "HEIF" and colour and is_hdr(colour) and image.info["bit_depth"] > 8:
        deep = from_array(deep_heif_values(file), max_megapixels)
        values, profile = from_nclx(deep.values, colour)
        return Raster(values, deep.alpha, profile, dpi_of(image), credit_of(image))
    lift_pillows_limit(image)
    return from_image(image)


def count_frames(file: str | os.PathLike[str] | bytes, max_megapixels: float) -> int:
    """The frames of an animation, or the pages of a TIFF. Decodes no pixels."""
    with reading(name_of(file)), stream_of(file) as stream:
        return getattr(_open(stream, max_megapixels), "n_frames", 1)


@contextmanager
def stream_of(file: str | os.PathLike[str] | bytes) -> Iterator[BinaryIO]:
    with io.BytesIO(file) if isinstance(file, bytes) else Path(file).open("rb") as stream:
        yield stream if stream.seekable() else io.BytesIO(stream.read())


def _has_more_frames(image: Image.Image) -> bool:
    try:
        # Pillow calls the layers of a Photoshop file frames, though it reads their composite.
        return image.format != "PSD" and getattr(image, "is_animated", False)
    except Exception:  # Damage further on does not spoil the first frame.
        return False


@dataclass(frozen=True)
class Jpeg:
    name: str
    encoded: bytes
    size: Size
    orientation: int
    is_rgb: bool
    max_megapixels: float
    _kept: list[UInt8Array] = field(default_factory=list, init=False, repr=False, compare=False)
    """The whole picture from which a smaller one was made, until a caller takes it over."""

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_kept": []}

    def decode(self, size: Size | None = None) -> Raster:
        """With `size`, the upright picture is about that large, or up to twice as large."""
        with reading(self.name):
            image = self._opened()
            window, scale, width = None, 1, image.width
            stored = size and (size[::-1] if self.orientation in SIDEWAYS else size)
            if stored and (drafted := image.draft(None, stored)):
                _, _, right, bottom = drafted[1]
                # A side that the scale does not divide ends in a part of a pixel.
                window, scale = (0, 0, round(right), round(bottom)), round(width / right)
            if scale == _SMALLEST_SCALE and "progressive" in image.info:
                image.fp = io.BytesIO(_without_fine_scans(self.encoded, image))
            memory = self._load(image, scale) if image.mode == "RGB" else None
            return from_image(image, window, memory)

    def picture(self, window: Window) -> Image.Image:
        """A part of the upright picture, which must be RGB, with as little copying as can be."""
        with reading(self.name):
            memory = self._load(self._opened())
            part = window_of(memory, as_stored(window, self.size, self.orientation))
            return part.transpose(TURNS[self.orientation]) if self.orientation in TURNS else part

    def _opened(self) -> JpegImageFile:
        image = cast(JpegImageFile, _open(io.BytesIO(self.encoded), self.max_megapixels))
        # libjpeg takes a slower path near the end of each block that it is given.
        image.decodermaxblock = len(self.encoded)
        return image

    def _load(self, image: Image.Image, scale: int = 1) -> UInt8Array:
        """As `load_into_array`, for an `image` that is drafted `scale` times smaller."""
        if scale == 1:
            with suppress(IndexError):
                return load_from_array(image, self._kept.pop())
        elif scale < _SMALLEST_SCALE and self._is_worth_keeping(image):
            whole = self._load(self._opened())
            small = load_from_array(image, shrunk(whole, scale))
            self._kept[:] = [whole]
            return small
        return load_into_array(image)

    def _is_worth_keeping(self, image: Image.Image) -> bool:
        pixels = self.size[0] * self.size[1]
        is_dense = "progressive" in image.info or len(self.encoded) > _DENSE * pixels
        return pixels <= (_MOST_KEPT_DENSE_PIXELS if is_dense else _MOST_KEPT_PIXELS)


def _without_fine_scans(encoded: bytes, image: JpegImageFile) -> bytes:
    """A progressive JPEG that gives the same pixels at an eighth of its size, in half the time.

    Each block of brightness is then one pixel, so the scans of its detail are not needed. Those of
    its coarsest detail stay, or libjpeg would blur the picture. `image` has just been opened.
    """
    brightness, start = image.layer[0][0], cast(BinaryIO, image.fp).tell()
    # A scan of that one component. After its tables comes its lowest frequency, which is not 0.
    header = re.compile(re.escape(_JPEG_SCAN + bytes([8, 1, brightness])) + rb".[^\0]", re.DOTALL)
    parts, kept_from = [], 0
    for scan in islice(header.finditer(encoded, start), 1, None):
        parts.append(encoded[kept_from : scan.start()])
        after = _JPEG_MARKER.search(encoded, scan.end())
        kept_from = after.start() if after else len(encoded)
    return b"".join([*parts, encoded[kept_from:]])


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns any failure into one line with the name."""
    try:
        yield
    except TooLargeError as error:
        raise TooLargeError(f"{name}: {error}") from error
    except Image.DecompressionBombError as error:
        most = 2 * (Image.MAX_IMAGE_PIXELS or 0) / 1e6
        raise TooLargeError(
            f"{name}: is larger than Pillow's limit of {most:.3g} megapixels for this kind of file"
        ) from error
    except UnidentifiedImageError as error:
        raise InputError(f"{name}: {_what_else(name)}") from error
    except MemoryError:
        raise
    except Exception as error:  # Pillow's plugins raise almost any type on a damaged file.
        cause = getattr(error, "strerror", None) or str(error) or "damaged file"
        raise InputError(f"{name}: {' '.join(cause.split())}") from error


def _what_else(name: str) -> str:
    """Why a file that is no picture cannot be used, as far as its name tells."""
    kind = mimetypes.guess_type(name)[0] or ""
    if kind.startswith("video/") or name.lower().endswith(_OTHER_VIDEOS):
        return "is no MP4, MOV, WebM or MKV file; other videos, and playlists, are not read"
    if kind in ("application/pdf", "image/svg+xml", "application/postscript"):
        return "is a document or a drawing, not an image of pixels; export it as PNG"
    return "not an image, or too damaged to recognise"


def _open(file: BinaryIO, max_megapixels: float, *, common_only: bool = False) -> Image.Image:
    if not file.read(1):
        raise InputError("the file is empty")
    return opened(file, max_megapixels, common_only=common_only)
