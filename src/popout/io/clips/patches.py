"""Taking a GIF or an APNG apart into still pictures, each a patch on the frame before.

Pillow decodes each patch. Its own sequences differ from what browsers show: a GIF whose first frame
is opaque never becomes transparent, an APNG's default image shows through its frames, and a file
that is cut off just ends early.
"""

import io
import struct
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO, Literal, NamedTuple

from popout.io.clips.base import cut_off, damaged
from popout.io.limits import Size

Afterwards = Literal["keep", "clear", "restore"]

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
FRAME_CONTROL = struct.Struct(">5I2H2B")
"""An APNG's: number, width, height, left, top, the duration as a fraction, disposal, blending."""
_PNG_DISPOSALS: dict[int, Afterwards] = {1: "clear", 2: "restore"}
_PNG_COLOUR_CHUNKS = (b"PLTE", b"tRNS", b"iCCP")
_GIF_DISPOSALS: dict[int, Afterwards] = {2: "clear", 3: "restore", 4: "restore"}
_GIF_CONTROL = b"\xf9"
# A GIF's patch may jut out of the picture, but one far larger would only cost time.
_MOST_GIF_OVERHANG = 4


class Patch(NamedTuple):
    file: Callable[[], bytes]
    box: tuple[int, int, int, int]
    duration: float
    blends: bool
    afterwards: Afterwards


def _read(stream: BinaryIO, count: int) -> bytes:
    content = stream.read(count)
    if len(content) < count:
        raise cut_off()
    return content


def of_gif(stream: BinaryIO, size: Size) -> Iterator[Patch]:
    stream.seek(0)
    screen = _read(stream, 13)[10:]
    screen += _gif_palette(stream, screen[0])
    control = bytes(4)
    while (kind := _read(stream, 1)) != b";":
        if kind == b"!":
            label, blocks = _read(stream, 1), _gif_blocks(stream)
            control = blocks[1:5] if label == _GIF_CONTROL and blocks[0] >= 4 else control
        elif kind == b",":
            left, top, width, height, flags = struct.unpack("<4HB", _read(stream, 9))
            if not 0 < width * height <= _MOST_GIF_OVERHANG * size[0] * size[1]:
                raise damaged("a frame does not fit the picture")
            data = _gif_palette(stream, flags) + _read(stream, 1) + _gif_blocks(stream)
            parts = (
                struct.pack("<6s2H", b"GIF89a", width, height) + screen,
                b"!" + _GIF_CONTROL + b"\4" + control + b"\0",
                struct.pack("<c4HB", b",", 0, 0, width, height, flags) + data + b";",
            )
            yield Patch(
                partial(b"".join, parts),
                (left, top, left + width, top + height),
                int.from_bytes(control[1:3], "little") / 100,
                blends=True,
                afterwards=_GIF_DISPOSALS.get(control[0] >> 2 & 7, "keep"),
            )
            control = bytes(4)
        elif kind != b"\0":  # Some encoders pad their blocks.
            raise damaged("a part of it cannot be read")


def _gif_palette(stream: BinaryIO, flags: int) -> bytes:
    return _read(stream, 6 << (flags & 7)) if flags & 0x80 else b""


def _gif_blocks(stream: BinaryIO) -> bytes:
    """A run of blocks, each led by its length, up to and with the empty one."""
    start = stream.tell()
    while length := _read(stream, 1)[0]:
        stream.seek(length, io.SEEK_CUR)
    length = stream.tell() - start
    stream.seek(start)
    return stream.read(length)


def png_chunk(kind: bytes, body: bytes) -> bytes:
    return len(body).to_bytes(4) + kind + body + zlib.crc32(body, zlib.crc32(kind)).to_bytes(4)


def png_chunks(stream: BinaryIO) -> Iterator[tuple[bytes, bytes]]:
    """The kind and body of each, up to and with the last."""
    end, kind = stream.seek(0, io.SEEK_END), b""
    stream.seek(len(PNG_SIGNATURE))
    while kind != b"IEND":
        length, kind = struct.unpack(">I4s", _read(stream, 8))
        body = _read(stream, min(length, end))  # A damaged length must not claim gigabytes.
        if _read(stream, 4) != zlib.crc32(body, zlib.crc32(kind)).to_bytes(4):
            raise damaged("a checksum is wrong")
        yield kind, body


def of_apng(stream: BinaryIO, size: Size) -> Iterator[Patch]:
    """Data before the first frame's control is a default image, which is not one of the frames."""
    layout, control, missing = b"", b"", 0
    colours: dict[bytes, bytes] = {}
    data: list[bytes] = []
    for kind, body in png_chunks(stream):
        if kind == b"IHDR":
            layout = body[8:]
        elif kind == b"acTL":
            missing = int.from_bytes(body[:4])
        elif kind in _PNG_COLOUR_CHUNKS:
            colours.setdefault(kind, png_chunk(kind, body))  # A PNG has at most one of each.
        elif kind in (b"IDAT", b"fdAT"):
            data.append(body[4:] if kind == b"fdAT" else body)
        elif kind in (b"fcTL", b"IEND"):
            if control:
                yield _png_patch(control, size, layout, b"".join(colours.values()), data)
                missing -= 1
            control, data = body, []
    if missing > 0:
        raise damaged("frames are missing")


def _png_patch(
    control: bytes, size: Size, layout: bytes, colours: bytes, data: list[bytes]
) -> Patch:
    _, width, height, left, top, delay, unit, disposal, blend = FRAME_CONTROL.unpack(control)
    if left + width > size[0] or top + height > size[1]:
        raise damaged("a frame does not fit the picture")

    def file() -> bytes:
        header = png_chunk(b"IHDR", control[4:12] + layout)
        pixels = png_chunk(b"IDAT", b"".join(data))
        return PNG_SIGNATURE + header + colours + pixels + png_chunk(b"IEND", b"")

    box = (left, top, left + width, top + height)
    return Patch(
        file, box, delay / (unit or 100), bool(blend), _PNG_DISPOSALS.get(disposal, "keep")
    )
