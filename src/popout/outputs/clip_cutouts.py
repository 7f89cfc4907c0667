"""The cut-outs of a clip's frames, which all have one placement so that the picture is steady."""

import zlib
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np
from PIL import Image

from popout.arrays import UInt8Array
from popout.io.clips import Clip, Frame
from popout.io.photo import Photo
from popout.outputs.composition import Composition
from popout.outputs.cutout import cut_out
from popout.outputs.placement import Placement

Matted = Iterable[tuple[Frame, UInt8Array]]
"""Each frame with its matte."""


class StoredMattes:
    """The mattes of a clip, in a file. A placement depends on all that they cover, `extent`."""

    def __init__(self, matted: Matted, file: BinaryIO) -> None:
        self._file, self.extent = file, np.zeros((), np.uint8)
        for _, matte in matted:
            self.extent = np.maximum(self.extent, matte)
            packed = zlib.compress(matte.tobytes(), 1)
            file.write(len(packed).to_bytes(4) + packed)

    def of(self, frames: Iterable[Frame]) -> Matted:
        self._file.seek(0)
        for frame in frames:
            levels = zlib.decompress(self._file.read(int.from_bytes(self._file.read(4))))
            yield frame, np.frombuffer(bytearray(levels), np.uint8).reshape(self.extent.shape)


def cutouts(
    clip: Clip, matted: Matted, composition: Composition, place: Placement
) -> Iterator[tuple[Frame, list[Image.Image]]]:
    """A frame with no subject shows only the background."""
    canvas = None
    for frame, matte in matted:
        pixels = clip.described(Photo(frame.pixels, clip.max_megapixels).pixels())
        if canvas is None or composition.shows_the_photo:
            canvas = composition.empty_canvas(pixels, matte, place)
        yield frame, [composition.finished(cut_out(pixels, matte), place, canvas and canvas.copy())]
