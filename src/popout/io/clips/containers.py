"""Knowing a video by its first bytes, and checking that all of it is there.

FFmpeg takes the end of a cut-off file for the end of the clip, and steps over a broken part of a
Matroska file, both in silence. So the sizes that the file states are followed here first.
"""

import io
from typing import BinaryIO, Literal

from popout.io.clips.base import cut_off, damaged

Demuxer = Literal["mov", "matroska"]
"""The only two that are allowed. Others, such as HLS, DASH and concat, open further files."""

START_BYTES = 64
_MATROSKA = b"\x1a\x45\xdf\xa3"
_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot")
_NEEDED_BOXES = (b"moov", b"moof", b"mdat")
# AVIF, HEIC and Canon's raw files are made of the same boxes as MP4.
_PICTURE_BRANDS = {b"avif", b"avis", b"mif1", b"msf1", b"heic", b"heix", b"hevc", b"crx "}
_WEBP_ANIMATED = 2
_SEGMENT, _CLUSTER, _BLOCK_GROUP = 0x18538067, 0x1F43B675, 0xA0


def _brands(start: bytes) -> set[bytes]:
    end = min(int.from_bytes(start[:4]), len(start)) if start[4:8] == b"ftyp" else 0
    return {start[at : at + 4] for at in range(8, end, 4)}


def demuxer_for(start: bytes) -> Demuxer | None:
    """FFmpeg is always told which, so it never guesses from a name or from the content."""
    if start.startswith(_MATROSKA):
        return "matroska"
    return "mov" if start[4:8] in _FIRST_BOXES and not _brands(start) & _PICTURE_BRANDS else None


def announces_frames(start: bytes) -> bool:
    """Whether it starts like an animated WebP or AVIF."""
    if start[8:16] == b"WEBPVP8X":
        return bool(int.from_bytes(start[20:21]) & _WEBP_ANIMATED)
    return b"avis" in _brands(start)


def check_whole(file: BinaryIO, demuxer: Demuxer) -> None:
    length = file.seek(0, io.SEEK_END)
    file.seek(0)
    (_check_boxes if demuxer == "mov" else _check_elements)(file, length)


def _check_boxes(file: BinaryIO, length: int) -> None:
    """Some phones add data of their own after the last box."""
    at, seen = 0, set()
    while at + 8 <= length:
        file.seek(at)
        header = file.read(16)
        size, kind = int.from_bytes(header[:4]), header[4:8]
        size = {0: length - at, 1: int.from_bytes(header[8:])}.get(size, size)
        if kind in _NEEDED_BOXES and at + size > length:
            raise cut_off()
        if size < 8:
            break
        seen.add(kind)
        at += size
    if b"moov" not in seen:  # The index, which a camera writes last.
        raise cut_off() if at >= length - 8 else damaged("its index is missing")


def _check_elements(file: BinaryIO, length: int) -> None:
    """A browser's recording states no size for its segment and clusters, only for blocks."""
    end = length
    while file.tell() < end:
        kind, _ = _number(file)
        number, marker = _number(file)
        size = 0 if number == 2 * marker - 1 else number - marker
        if file.tell() + size > end:
            raise cut_off() if end == length else damaged("a part of it is out of place")
        if kind == _SEGMENT and size:
            end = file.tell() + size
        if kind not in (_SEGMENT, _CLUSTER, _BLOCK_GROUP):
            file.seek(size, io.SEEK_CUR)


def _number(file: BinaryIO) -> tuple[int, int]:
    """One of EBML's, and its highest set bit, whose place tells how many bytes it has."""
    first = file.read(1)
    if first == b"\0":
        raise damaged("a part of it cannot be read")
    count = 9 - int.from_bytes(first).bit_length()
    content = first + file.read(count - 1)
    if len(content) < count:
        raise cut_off()
    return int.from_bytes(content), 1 << 7 * count
