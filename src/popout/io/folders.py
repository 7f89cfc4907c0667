"""Finding the pictures in a folder, and telling files apart, on a disk or behind a URL."""

import os
import stat
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path, PurePath

from popout.errors import InputError
from popout.io.formats import extensions
from popout.io.urls import Place, SomePlace, Url

Stamp = tuple[int | str | None, ...]


def scan(
    folder: SomePlace, skip: Callable[[SomePlace], bool] = lambda _: False
) -> Iterator[SomePlace]:
    """The visible pictures below `folder`, in name order, each folder's own files first.

    Subfolders for which `skip` is true are left out. Links are followed, but not in circles.
    """
    return _scan(folder, skip, ancestors=frozenset())


def _scan(
    folder: SomePlace, skip: Callable[[SomePlace], bool], ancestors: frozenset[Place]
) -> Iterator[SomePlace]:
    real = folder.resolve()
    if real in ancestors:
        return
    visible = sorted(entry for entry in entries(folder) if not entry[0].startswith("."))
    for name, is_subfolder in visible:
        if not is_subfolder and Path(name).suffix.lower() in extensions():
            yield folder / name
    for name, is_subfolder in visible:
        if is_subfolder and not skip(folder / name):
            yield from _scan(folder / name, skip, ancestors | {real})


def entries(folder: Place) -> Iterator[tuple[str, bool]]:
    """Each name in a folder, and whether it is that of a folder."""
    if isinstance(folder, Url):
        yield from ((name, False) for name, url in folder.entries().items() if url.is_file())
        yield from ((name, True) for name, url in folder.entries().items() if url.is_dir())
        return
    try:
        with os.scandir(folder) as found:
            yield from ((entry.name, entry.is_dir()) for entry in found)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error


def name_within(folder: Place, path: Place) -> PurePath:
    return PurePath(*path.parts[len(folder.parts) :])


def is_folder(path: Place) -> bool:
    if isinstance(path, Url):
        return path.is_dir()
    status = _status(path)
    return status is not None and stat.S_ISDIR(status.st_mode)


def stamp(path: Place) -> Stamp | None:
    """The size, then what else changes when a file is edited or replaced. None without a file."""
    if isinstance(path, Url):
        return path.stamp()
    status = _status(path)
    return status and (status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def current_stamp(path: Place) -> Stamp | None:
    """Like `stamp`, but never from an earlier listing."""
    return stamp(path.afresh() if isinstance(path, Url) else path)


def identity(path: Place) -> Hashable | None:
    """The same for all names of one file, links included. None if there is no such file."""
    if isinstance(path, Url):
        return path.identity()
    status = _status(path)
    return status and status.st_dev << 128 | status.st_ino


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except OSError:
        return None
