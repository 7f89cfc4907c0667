"""Animations and videos, read and written a frame at a time.

Animations need only Pillow. PyAV, the extra `video`, is imported only for a video.
"""

import math
import os
from contextlib import suppress
from pathlib import Path

from popout.errors import InputError
from popout.extras import require_extra
from popout.io.clips.base import Clip, File, Frame
from popout.io.decode import name_of, reading, stream_of
from popout.io.defaults import MAX_MEGAPIXELS
from popout.io.formats import opened
from popout.io.signatures import START_BYTES, announces_frames, demuxer_for

__all__ = ["Clip", "Frame", "is_clip", "is_video", "open_clip", "start_of"]


def start_of(source: object) -> bytes:
    """A local file's first bytes, and else none. A pipe cannot be read twice, so it gives none."""
    if isinstance(source, bytes):
        return source[:START_BYTES]
    with suppress(OSError, ValueError):  # Opening it will tell why it cannot be read.
        if isinstance(source, str | os.PathLike) and Path(source).is_file():
            with Path(source).open("rb", buffering=0) as file:
                return file.read(START_BYTES)
    return b""


def is_video(source: object) -> bool:
    """Whether a path or bytes start like MP4, MOV, WebM or MKV, whatever the file is called."""
    return demuxer_for(start_of(source)) is not None


def is_clip(source: object) -> bool:
    """Whether it is a video, or an animation of several frames. Decodes no pixels.

    The pages of a TIFF and the views in a multi-picture JPEG are no clip.
    """
    start = start_of(source)
    if demuxer_for(start):
        return True
    if not (announces_frames(start) or start.startswith((b"GIF8", b"\x89PNG"))):
        return False
    assert isinstance(source, bytes | str | os.PathLike)
    try:
        with reading(""), stream_of(source) as stream:
            image = opened(stream, math.inf)
            if image.format == "PNG":
                return getattr(image, "n_frames", 1) - image.info.get("default_image", 0) > 1
            return getattr(image, "is_animated", False)
    except InputError:
        return announces_frames(start)


def open_clip(
    source: File, max_megapixels: float = MAX_MEGAPIXELS, name: str | None = None
) -> Clip:
    """For a `with` block: a clip whose structure is whole, and whose frames are within the limit.

    A still picture is a clip of one frame. `name` is what to call it in a message.
    """
    name = name or name_of(source)
    if demuxer := demuxer_for(start_of(source)):
        require_extra("video", f"{name}: a video", "av")
        from popout.io.clips.video import Video

        return Video(source, name, max_megapixels, demuxer)
    from popout.io.clips.animation import Animation

    return Animation(source, name, max_megapixels)
