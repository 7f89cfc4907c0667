"""Writing GIF, APNG and animated WebP.

Pillow would hold every frame in memory. Here it encodes the part of each that changed, as a still
picture, and that is wrapped as a frame and written at once.
"""

import io
import struct
from abc import abstractmethod
from collections.abc import Iterator
from fractions import Fraction
from typing import BinaryIO, ClassVar

import cv2
import numpy as np
from PIL import GifImagePlugin, Image

from popout.arrays import BoolArray, UInt8Array
from popout.errors import InputError
from popout.io.clips.base import FOREVER, Clip, Frame
from popout.io.clips.palettes import CLEAR, paletted
from popout.io.clips.patches import FRAME_CONTROL, PNG_SIGNATURE, png_chunk, png_chunks
from popout.io.clips.writing import Writer
from popout.io.encode import encode
from popout.io.limits import Size
from popout.io.photo import Pixels
from popout.io.profiles import to_srgb
from popout.io.raster import Window

_UINT16_MAX = 2**16 - 1
"""The limit of a count of loops or a delay, in all three formats but for WebP's delay."""


class _AnimationWriter(Writer):
    _TICKS_A_SECOND: ClassVar[int] = 1000
    _FEWEST_TICKS: ClassVar[int] = 11
    """Browsers slow a shorter frame down to 100 ms, so the next one is left out instead."""

    def __init__(self, file: BinaryIO, format: str, clip: Clip, quality: int) -> None:
        super().__init__(file, format, clip, quality)
        self._waiting: Image.Image | None = None
        self._shown: UInt8Array | None = None
        self._seconds, self._ticks, self._count = 0.0, 0, 0

    def add(self, picture: Image.Image, frame: Frame) -> None:
        self._waiting = self._waiting or picture
        self._seconds += frame.duration
        # The ends are rounded, not the lengths, so that the errors do not add up.
        ticks = round(self._seconds * self._TICKS_A_SECOND) - self._ticks
        if ticks >= self._FEWEST_TICKS:
            self._write_waiting(ticks)

    def _write_waiting(self, ticks: int) -> None:
        assert self._waiting is not None
        values = np.asarray(self._waiting)
        changed: BoolArray = np.ones(values.shape[:2], bool)
        if self._shown is not None:
            changed = np.asarray(np.atleast_3d(values != self._shown).any(axis=2))
        self._write(self._waiting, changed, ticks)
        self._waiting, self._shown = None, values
        self._ticks, self._count = self._ticks + ticks, self._count + 1

    def finish(self) -> None:
        if self._waiting is not None:
            self._write_waiting(self._FEWEST_TICKS)
        self._end()

    @abstractmethod
    def _write(self, picture: Image.Image, changed: BoolArray, ticks: int) -> None: ...

    @abstractmethod
    def _end(self) -> None: ...

    def _still(self, picture: Image.Image, window: Window) -> bytes:
        """That of the first frame has the clip's colour profile, DPI and credit."""
        part = picture.crop(window)
        part.info = {}
        if not self._count and picture.mode != "L":
            part.info = self._clip.described(Pixels(np.zeros((1, 1, 3), np.uint8))).image().info
        return encode(part, self._format, self._quality)


def _around(marked: BoolArray) -> Window:
    """A frame needs a pixel even if none is marked."""
    left, top, width, height = cv2.boundingRect(marked.view(np.uint8))
    return left, top, left + max(1, width), top + max(1, height)


def _size_of(window: Window) -> Size:
    return window[2] - window[0], window[3] - window[1]


class _Apng(_AnimationWriter):
    _sequence = 0

    def _write(self, picture: Image.Image, changed: BoolArray, ticks: int) -> None:
        window = _around(changed)
        chunks = [*png_chunks(io.BytesIO(self._still(picture, window)))][:-1]
        if not self._count:
            header = [png_chunk(*chunk) for chunk in chunks if chunk[0] != b"IDAT"]
            self._file.write(PNG_SIGNATURE + b"".join(header))
            self._count_at = self._file.tell()
            self._write_count()
        delay = (
            Fraction(ticks, 1000)
            if ticks <= _UINT16_MAX
            else Fraction(min(ticks // 1000, _UINT16_MAX))
        )
        control = (*_size_of(window), *window[:2], delay.numerator, delay.denominator, 0, 0)
        self._file.write(png_chunk(b"fcTL", FRAME_CONTROL.pack(self._number(), *control)))
        data = b"".join(body for kind, body in chunks if kind == b"IDAT")
        if self._count:
            self._file.write(png_chunk(b"fdAT", self._number().to_bytes(4) + data))
        else:
            self._file.write(png_chunk(b"IDAT", data))

    def _number(self) -> int:
        self._sequence += 1
        return self._sequence - 1

    def _write_count(self) -> None:
        self._file.write(png_chunk(b"acTL", struct.pack(">2I", self._count, self._clip.plays)))

    def _end(self) -> None:
        self._file.write(png_chunk(b"IEND", b""))
        self._file.seek(self._count_at)
        self._write_count()


class _Webp(_AnimationWriter):
    _PICTURE_CHUNKS = (b"ALPH", b"VP8 ", b"VP8L")
    _HAS_PROFILE, _HAS_ALPHA, _HAS_EXIF, _IS_ANIMATED = 0x20, 0x10, 0x08, 0x02
    _REPLACES = b"\2"

    def _write(self, picture: Image.Image, changed: BoolArray, ticks: int) -> None:
        left, top, right, bottom = _around(changed)
        window = (left & ~1, top & ~1, right, bottom)  # A frame starts at even pixels.
        chunks = dict(_riff_chunks(self._still(picture, window)))
        if not self._count:
            self._begin(picture, chunks.get(b"ICCP", b""), chunks.get(b"EXIF", b""))
        width, height = _size_of(window)
        place = _triples(left // 2, top // 2, width - 1, height - 1, min(ticks, 2**24 - 1))
        data = b"".join(chunks.get(kind, b"") for kind in self._PICTURE_CHUNKS)
        self._file.write(_riff_chunk(b"ANMF", place + self._REPLACES + data))
        if self._file.tell() + len(self._exif) >= 2**32:
            raise InputError("WebP holds at most 4 GB: write a video, or lower --quality")

    def _begin(self, picture: Image.Image, profile: bytes, exif: bytes) -> None:
        flags = self._IS_ANIMATED | self._HAS_ALPHA * (picture.mode == "RGBA")
        flags |= self._HAS_PROFILE * bool(profile) | self._HAS_EXIF * bool(exif)
        canvas = struct.pack("<I", flags) + _triples(picture.width - 1, picture.height - 1)
        looping = struct.pack("<IH", 0, min(self._clip.plays, _UINT16_MAX))
        self._file.write(b"RIFF\0\0\0\0WEBP" + _riff_chunk(b"VP8X", canvas) + profile)
        self._file.write(_riff_chunk(b"ANIM", looping))
        self._exif = exif

    def _end(self) -> None:
        self._file.write(self._exif)
        length = self._file.tell() - 8
        self._file.seek(4)
        self._file.write(struct.pack("<I", length))


def _triples(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)


def _riff_chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack("<4sI", kind, len(body)) + body + bytes(len(body) % 2)


def _riff_chunks(content: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each one's kind, and all its bytes."""
    at = 12
    while at < len(content):
        kind, length = struct.unpack_from("<4sI", content, at)
        yield kind, content[at : (at := at + 8 + length + length % 2)]


class _Gif(_AnimationWriter):
    _TICKS_A_SECOND, _FEWEST_TICKS = 100, 2

    def _write(self, picture: Image.Image, changed: BoolArray, ticks: int) -> None:
        if not self._count:
            self._file.write(_gif_header(picture.size, self._clip.plays))
        whole = not self._count
        self._file.write(
            _gif_frame(picture, self._clip.profile, changed, whole, min(ticks, _UINT16_MAX))
        )

    def _end(self) -> None:
        self._file.write(b";")


def _gif_header(size: Size, plays: int) -> bytes:
    """With a palette of two colours, which some viewers need although each frame has its own."""
    header = struct.pack("<6s2H3B6x", b"GIF89a", *size, 0xF0, 0, 0)
    if plays == 1:
        return header
    repeats = 0 if plays == FOREVER else min(plays - 1, _UINT16_MAX)
    return header + b"!\xff\x0bNETSCAPE2.0\3\1" + struct.pack("<HB", repeats, 0)


def _gif_frame(
    picture: Image.Image, profile: bytes | None, changed: BoolArray, whole: bool, ticks: int
) -> bytes:
    """An opaque one draws what `changed`. A transparent one draws itself, and is then cleared."""
    keep, clear = 1, 2
    transparent = picture.mode == "RGBA"
    drawn = np.asarray(picture.getchannel("A")) > 127 if transparent else changed
    window = (0, 0, *picture.size) if whole else _around(drawn)
    rgb = np.asarray(picture.crop(window).convert("RGB"))
    left, top, right, bottom = window
    indexed = paletted(
        rgb if picture.mode == "L" else to_srgb(rgb, profile),
        drawn[top:bottom, left:right],
        (left, top),
    )
    options = {"duration": 10 * ticks, "disposal": clear if transparent else keep}
    if transparent or not whole:
        options["transparency"] = CLEAR
    return b"".join(GifImagePlugin.getdata(indexed, (left, top), include_color_table=1, **options))


def still_gif(picture: Image.Image) -> bytes:
    """So that a folder of GIFs, some of which do not move, can stay one."""
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
    everything = np.ones(picture.size[::-1], bool)
    frame = _gif_frame(picture, picture.info.get("icc_profile"), everything, whole=True, ticks=0)
    return _gif_header(picture.size, plays=1) + frame + b";"


WRITERS: dict[str, type[Writer]] = {"png": _Apng, "webp": _Webp, "gif": _Gif}
