"""What the writers of all formats have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import BinaryIO

from PIL import Image

from popout.extras import require_extra
from popout.io.clips.base import Clip, Frame
from popout.io.output_formats import FORMATS


class Writer(ABC):
    """Writes each picture as it comes, into a file that it can seek in and read.

    The pictures have one size and one mode: L, RGB or RGBA. Their colours are in the clip's space.
    """

    def __init__(self, file: BinaryIO, format: str, clip: Clip, quality: int) -> None:
        self._file, self._format, self._clip, self._quality = file, format, clip, quality

    @abstractmethod
    def add(self, picture: Image.Image, frame: Frame) -> None:
        """The picture is shown when, and as long as, the clip's `frame` was."""

    @abstractmethod
    def finish(self) -> None: ...

    def close(self) -> None:  # noqa: B027
        """Lets go of what it holds, whether or not it finished."""


@contextmanager
def clip_writer(file: BinaryIO, format: str, clip: Clip, quality: int) -> Iterator[Writer]:
    """The file is complete once the block has ended without an error."""
    kind: type[Writer]
    if FORMATS[format].holds == "video":
        require_extra("video", f"writing {format}", "av")
        from popout.io.clips.video_writer import VideoWriter

        kind = VideoWriter
    else:
        from popout.io.clips.animation_writers import WRITERS

        kind = WRITERS[format]
    with closing(kind(file, format, clip, quality)) as writer:
        yield writer
        writer.finish()
