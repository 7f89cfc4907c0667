"""Finding out before a long run, not after it, that its result has nowhere to go."""

import os
from pathlib import Path

from popout.errors import SettingError


def check_writable(path: Path, option: str) -> None:
    """Raises unless a file can be made or replaced at `path`, which the user gave as `option`."""
    try:
        nearest = next(filter(_exists, [path, *path.absolute().parents]))
    except OSError as error:
        raise SettingError(f"{path}: {option} cannot write there: {error.strerror}") from error
    if nearest == path and not path.is_file():
        raise SettingError(f"{path}: {option} needs a plain file, not a folder or a device")
    folder = path.absolute().parent if nearest == path else nearest
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise SettingError(f"{path}: {option} cannot write there: {folder} is no writable folder")


def _exists(path: Path) -> bool:
    """From Python 3.14 on, `Path.exists` hides errors such as a name that is too long."""
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True
