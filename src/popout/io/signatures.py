"""What a file's first bytes tell of frames, whatever the file is called."""

from typing import Literal

Demuxer = Literal["mov", "matroska"]
"""The only two of FFmpeg's that are used. Others, such as HLS, DASH and concat, open more files."""

START_BYTES = 64
_MATROSKA = b"\x1a\x45\xdf\xa3"
_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot")
# AVIF, HEIC and Canon's raw files are made of the same boxes as MP4.
_PICTURE_BRANDS = {b"avif", b"avis", b"mif1", b"msf1", b"heic", b"heix", b"hevc", b"crx "}
_WEBP_ANIMATED = 2


def _brands(start: bytes) -> set[bytes]:
    end = min(int.from_bytes(start[:4]), len(start)) if start[4:8] == b"ftyp" else 0
    return {start[at : at + 4] for at in range(8, end, 4)}


def demuxer_for(start: bytes) -> Demuxer | None:
    """None unless it is a video. FFmpeg is always told which, so that it never guesses."""
    if start.startswith(_MATROSKA):
        return "matroska"
    return "mov" if start[4:8] in _FIRST_BOXES and not _brands(start) & _PICTURE_BRANDS else None


def announces_frames(start: bytes) -> bool:
    """Whether it starts like an animated WebP or AVIF."""
    if start[8:16] == b"WEBPVP8X":
        return bool(int.from_bytes(start[20:21]) & _WEBP_ANIMATED)
    return b"avis" in _brands(start)
