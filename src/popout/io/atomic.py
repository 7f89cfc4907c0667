"""Writing files so that a final name never holds a part of one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from popout.errors import PopoutError
from popout.io.urls import Url


def temporary_name() -> str:
    """Hidden, so that scans pass over what a killed process leaves."""
    return f".popout-{secrets.token_hex(8)}.part"


@contextmanager
def atomic_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A new file that replaces `path` when the block ends without error. Makes its folder."""
    path = Path(path)
    unfinished = path.parent / temporary_name()
    try:
        if path.exists() and not path.is_file():
            raise PopoutError(f"{path}: cannot be written: it exists and is not a plain file")
        path.parent.mkdir(parents=True, exist_ok=True)
        with unfinished.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError as error:
        raise PopoutError(f"{path}: cannot be written: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            unfinished.unlink()


def write_atomically(path: str | os.PathLike[str] | Url, content: bytes) -> None:
    if isinstance(path, Url):
        path.write_atomically(content, temporary_name())
        return
    with atomic_file(path) as file:
        file.write(content)
