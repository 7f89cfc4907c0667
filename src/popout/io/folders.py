"""Finding the pictures in a folder, and telling files apart."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from popout.errors import InputError
from popout.io.decode import extensions


def scan(folder: Path, skip: Callable[[Path], bool] = lambda _: False) -> Iterator[Path]:
    """The visible pictures below `folder`, in name order, each folder's own files first.

    Subfolders for which `skip` is true are left out. Links are followed, but not in circles.
    """
    return _scan(folder, skip, ancestors=frozenset())


def _scan(folder: Path, skip: Callable[[Path], bool], ancestors: frozenset[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real in ancestors:
        return
    try:
        with os.scandir(folder) as entries:
            visible = sorted((e.name, e.is_dir()) for e in entries if not e.name.startswith("."))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error
    for name, is_folder in visible:
        if not is_folder and Path(name).suffix.lower() in extensions():
            yield folder / name
    for name, is_folder in visible:
        if is_folder and not skip(folder / name):
            yield from _scan(folder / name, skip, ancestors | {real})


def stamp(path: Path) -> tuple[int, int, int] | None:
    """What changes when a file is edited or replaced. None if there is no such file."""
    status = _status(path)
    return status and (status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def identity(path: Path) -> int | None:
    """The same for all names of one file, links included. None if there is no such file."""
    status = _status(path)
    return status and status.st_dev << 128 | status.st_ino


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except OSError:
        return None
