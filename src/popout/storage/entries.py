"""What disks and remote stores have in common."""

import secrets
from typing import Literal, NamedTuple

Stamp = tuple[int | str | None, ...]
"""A file's size, its version, and perhaps more that changes when it is edited or replaced."""


class Entry(NamedTuple):
    """A name in a folder. `special` is a pipe, socket or device, and `loop` a link to itself."""

    name: str
    kind: Literal["file", "folder", "special", "loop"]


def temporary_name() -> str:
    """Hidden, so that scans pass over what a killed process leaves."""
    return f".popout-{secrets.token_hex(8)}.part"
