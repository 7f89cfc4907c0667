"""Short digests by which a photo, or the installed weights, are known again."""

import hashlib
import io
import math
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO

from PIL import ExifTags, Image

from popout.io.formats import opened
from popout.storage.entries import checksum
from popout.storage.local import LocalPath
from popout.storage.location import Location

_PACKAGE = Path(__file__).parents[1]
_NOT_FITTED = {"", ".css", ".html", ".js", ".py", ".pyc", ".svg", ".typed"}


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


@cache
def installation() -> str:
    """Of the version and of every fitted file in the package, which may change on its own."""
    checksums = [
        str(LocalPath(path).checksum())
        for path in _PACKAGE.rglob("[!.]*")
        if path.suffix not in _NOT_FITTED and path.parent.name != "__pycache__" and path.is_file()
    ]
    return digest(version("popout"), sorted(checksums))


def photo_marks(
    source: Location | bytes, content: Path | bytes, taken: str | None = None
) -> tuple[str, ...]:
    """Two files that share a mark are the same photo. `content` is what was read from `source`.

    A moved photo keeps its bytes. An edited one keeps its address and the time when it was taken;
    its namesake on the next memory card has only the address. A video brings its `taken`.
    """
    if isinstance(source, LocalPath) and not source.is_file():
        return ()  # A pipe brings another photo each time.
    with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as file:
        marks = [digest(checksum(file))]
        if not isinstance(source, bytes):
            marks.append(digest(source.address(), taken or _time_taken(file)))
    return tuple(marks)


def _time_taken(file: BinaryIO) -> object:
    file.seek(0)
    with suppress(Exception):  # Damaged tags raise almost any type.
        # The base class's method, since PNG's own would decode the picture.
        tags = Image.Image.getexif(opened(file, math.inf))
        return tags.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
    return None
