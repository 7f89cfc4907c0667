"""What animations and videos have in common."""

import os
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from popout.arrays import UInt8Array
from popout.errors import InputError
from popout.io.decode import reading
from popout.io.limits import Size
from popout.io.metadata import NO_CREDIT, Credit
from popout.io.photo import Pixels

File = str | os.PathLike[str] | bytes
FOREVER = 0


class Frame(NamedTuple):
    pixels: UInt8Array
    """Upright RGB, or RGBA if some of it is transparent."""
    time: float
    """In seconds, by the file's own clock, which need not start at 0."""
    duration: float


def cut_off() -> InputError:
    return InputError("is cut off: the file ends before the clip does")


def damaged(how: str) -> InputError:
    return InputError(f"is damaged: {how}")


def undecodable(frames_before: int) -> InputError:
    return damaged(f"frame {frames_before + 1} cannot be decoded")


class Clip(ABC):
    """A file's frames, which can be gone through any number of times."""

    size: Size
    """Of every frame: upright, in square pixels."""
    count: int
    """The frames that the file lists. A video that starts between keyframes shows a few less."""
    plays = FOREVER
    """How often it is shown."""
    may_have_alpha = True
    profile: bytes | None = None
    dpi: tuple[float, float] | None = None
    credit: Credit = NO_CREDIT
    created: str | None = None
    """When a camera recorded it."""

    def __init__(self, source: File, name: str, max_megapixels: float) -> None:
        self.source, self.name, self.max_megapixels = source, name, max_megapixels
        self._passes = ExitStack()

    @abstractmethod
    def _frames(self, rough: bool) -> Generator[Frame, None, None]: ...

    def frames(self, *, rough: bool = False) -> Iterator[Frame]:
        """Raises `InputError` on reaching a damaged one. `rough` colours may be two levels off."""
        with reading(self.name):
            for frame in self._passes.enter_context(closing(self._frames(rough))):
                if frame.pixels.shape[2] == 4 and frame.pixels[..., 3].min() == 255:
                    frame = frame._replace(pixels=np.ascontiguousarray(frame.pixels[..., :3]))
                yield frame

    def is_transparent(self) -> bool:
        """Whether any pixel is. Many files have room for alpha and leave it unused."""
        return self.may_have_alpha and any(frame.pixels.shape[2] == 4 for frame in self.frames())

    def described(self, pixels: Pixels) -> Pixels:
        """A frame's pixels, with the clip's colour profile, DPI and credit."""
        return replace(pixels, profile=self.profile, dpi=self.dpi, credit=self.credit)

    def losses(self, *, as_video: bool) -> list[str]:
        """What a file that is made from it lacks, each in a few words."""
        return []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Ends the passes that were left half-way, each of which holds the file open."""
        self._passes.close()
