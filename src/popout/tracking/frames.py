"""The frames of whatever `track` is given."""

from collections.abc import Iterable, Iterator
from io import IOBase
from os import PathLike

import numpy as np

from popout.errors import InputError
from popout.io.clips import open_clip
from popout.io.clips.base import File
from popout.io.photo import Pixels, Source


def frames_of(clip: File | Iterable[Source], max_megapixels: float) -> Iterable[Source]:
    if isinstance(clip, str | bytes | PathLike):
        return _decoded(clip, max_megapixels)
    if isinstance(clip, IOBase | bytearray | memoryview):  # Their lines and bytes are no frames.
        raise InputError(f"expected a path, bytes or frames, not {type(clip).__name__}")
    is_photo = isinstance(clip, np.ndarray) and (
        clip.ndim < 3 or (clip.ndim == 3 and clip.shape[2] <= 4)
    )
    if is_photo or not isinstance(clip, Iterable):
        raise InputError("track takes a clip's file or its frames; detect takes a single picture")
    return clip


def _decoded(file: File, max_megapixels: float) -> Iterator[Source]:
    """As PIL images, which carry the clip's colour profile and credit to each result."""
    with open_clip(file, max_megapixels) as clip:
        for pixels, *_ in clip.frames():
            alpha = pixels[..., 3] if pixels.shape[2] == 4 else None
            yield clip.described(Pixels(pixels[..., :3], alpha)).image()
