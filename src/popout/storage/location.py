"""A file or folder, wherever it lies. Both kinds have the same methods, so callers need not ask."""

import os
import re
from collections.abc import Hashable
from pathlib import Path, PurePath
from typing import TypeVar

from popout.storage import local
from popout.storage.local import LocalPath
from popout.storage.remote import Url, parse_url

Location = LocalPath | Url
AnyPath = TypeVar("AnyPath", Path, Location)
"""For code that takes any location, but gives only paths when it is given paths."""

Compact = str | Url
"""A location that takes little memory, for a list of every file. `as_location` restores it."""

_FILE_URL = re.compile(r"(?:file|local)://(?:localhost(?=/))?(.*)", re.DOTALL | re.IGNORECASE)


def parse_location(text: str) -> Location:
    """What a user's text names: a URL, or else a local path."""
    if match := _FILE_URL.fullmatch(text):
        return LocalPath(re.sub("^/(?=[A-Za-z]:)", "", match[1]) if local.WINDOWS else match[1])
    return parse_url(text) or LocalPath(text)


def as_location(path: str | os.PathLike[str] | Url) -> Location:
    """Text is taken for a local path."""
    return path if isinstance(path, Location) else LocalPath(path)


def compact(location: Location) -> Compact:
    return str(location) if isinstance(location, Path) else location


def identity(path: Path | Url) -> Hashable | None:
    """The same for all names of one file or folder. None if there is no such thing."""
    return as_location(path).identity()


def name_within(folder: Path | Url, path: Path | Url) -> PurePath:
    return PurePath(*path.parts[len(folder.parts) :])
