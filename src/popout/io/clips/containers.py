"""Checking that all of a video is there.

FFmpeg takes the end of a cut-off file for the end of the clip, and steps over a broken part of a
Matroska file, both in silence. So the sizes that the file states are followed here first.
"""

import io
from collections import Counter
from typing import BinaryIO

from popout.io.clips.base import cut_off, damaged
from popout.io.signatures import Demuxer

_NEEDED_BOXES = (b"moov", b"moof", b"mdat")
_SEGMENT, _CLUSTER, _BLOCK_GROUP = 0x18538067, 0x1F43B675, 0xA0
_BLOCKS = (0xA1, 0xA3)
_TIME_AND_FLAGS = 3  # The bytes between a block's track number and its data.


def check_whole(file: BinaryIO, demuxer: Demuxer) -> Counter[int]:
    """Gives how many blocks each track of a Matroska file has, by the place of its first."""
    length = file.seek(0, io.SEEK_END)
    file.seek(0)
    if demuxer != "mov":
        return _check_elements(file, length)
    _check_boxes(file, length)
    return Counter()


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


def _check_elements(file: BinaryIO, length: int) -> Counter[int]:
    """A browser's recording states no size for its segment and clusters, only for blocks."""
    end = length
    firsts: dict[int, int] = {}
    blocks: Counter[int] = Counter()
    while file.tell() < end:
        kind, _ = _number(file)
        number, marker = _number(file)
        size = 0 if number == 2 * marker - 1 else number - marker
        if file.tell() + size > end:
            raise cut_off() if end == length else damaged("a part of it is out of place")
        if kind == _SEGMENT and size:
            end = file.tell() + size
        start = file.tell()
        if kind in _BLOCKS:
            track, _ = _number(file)
            if file.tell() + _TIME_AND_FLAGS < start + size:
                blocks[firsts.setdefault(track, start)] += 1
        if kind not in (_SEGMENT, _CLUSTER, _BLOCK_GROUP):
            file.seek(start + size)
    return blocks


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
