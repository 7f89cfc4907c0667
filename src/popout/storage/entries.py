"""What disks and remote stores have in common."""

import hashlib
import os
import secrets
from typing import Any, BinaryIO, Literal, NamedTuple

Stamp = tuple[int | str | None, ...]
"""A file's size, its version, and perhaps more that changes when it is edited or replaced."""
Content = bytes | BinaryIO
"""What is written: bytes, or all of a file that `scratch_file` gave."""


class Entry(NamedTuple):
    """A name in a folder. `special` is a pipe, socket or device, and `loop` a link to itself."""

    name: str
    kind: Literal["file", "folder", "special", "loop"]


def temporary_name() -> str:
    """Hidden, so that scans pass over what a killed process leaves."""
    return f".popout-{secrets.token_hex(8)}.part"


def checksum(content: Content) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    content.seek(0)
    file: Any = content  # The stubs ask for more than it uses.
    return hashlib.file_digest(file, "sha256").hexdigest()


def length_of(content: Content) -> int:
    return len(content) if isinstance(content, bytes) else content.seek(0, os.SEEK_END)
