"""The formats that are written, and what each can hold."""

from pathlib import PurePath
from typing import Literal, NamedTuple

from popout.errors import InputError, SettingError
from popout.io.limits import LONGEST_SIDE, Size


class Format(NamedTuple):
    extension: str
    holds: Literal["photo", "animation", "video"]
    """A format for animations holds a photo too, and one for videos does not."""
    longest_side: int
    has_alpha: bool = True


FORMATS = {
    "png": Format("png", "animation", LONGEST_SIDE),
    "webp": Format("webp", "animation", 16383),
    # An AVIF can be written twice as long, but libavif then refuses to read it.
    "avif": Format("avif", "photo", 32768),
    "jpeg": Format("jpg", "photo", 65500, has_alpha=False),
    "gif": Format("gif", "animation", 65535),
    # Each codec's own limit is higher, but few players show more than 8K.
    "mp4": Format("mp4", "video", 8192, has_alpha=False),
    "mov": Format("mov", "video", 8192),
    "webm": Format("webm", "video", 8192),
    "mkv": Format("mkv", "video", 8192),
}
PICTURE_FORMATS = tuple(name for name, format in FORMATS.items() if format.holds != "video")
_SYNONYMS = {"jpg": "jpeg", "apng": "png", "m4v": "mp4"}
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".webm", ".mkv")


def format_named(name: str) -> str:
    """The output format that a name such as `PNG` or `jpg` stands for."""
    format = _SYNONYMS.get(name.lower(), name.lower())
    if format not in FORMATS:
        raise SettingError(f"cannot write {name!r} files; formats: {', '.join(FORMATS)}")
    return format


def format_of(name: str) -> str:
    """Of a file."""
    return format_named(PurePath(name).suffix.removeprefix("."))


def no_alpha_in(format: str) -> str:
    others = "WebM or MOV" if FORMATS[format].holds == "video" else "PNG, WebP or AVIF"
    return (
        f"{format.upper()} cannot hold transparency: write {others}, or use cutout's --background"
    )


def check_sides(size: Size, format: str) -> None:
    if max(size) > (most := FORMATS[format].longest_side):
        advice = ": write PNG" * (format != "png")
        raise InputError(f"{format} holds at most {most} pixels a side{advice}")
