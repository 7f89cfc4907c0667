"""Finding the pictures in a folder."""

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
