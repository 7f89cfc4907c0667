"""Reading GIF, APNG, and animated WebP and AVIF, as a browser shows them."""

from collections.abc import Generator, Iterator
from itertools import islice
from typing import BinaryIO

import numpy as np
from PIL import Image

from popout.arrays import UInt8Array
from popout.errors import InputError, TooLargeError
from popout.io.clips import patches, start_of
from popout.io.clips.base import FOREVER, Clip, File, Frame, undecodable
from popout.io.decode import NamedBytes, reading, stream_of
from popout.io.formats import opened
from popout.io.limits import Size
from popout.io.metadata import SIDEWAYS, TURNS
from popout.io.photo import Photo
from popout.io.signatures import START_BYTES, announces_frames

# Browsers show a frame of 10 ms or less for 100 ms, and files are made to look right in them.
_TOO_SHORT_SECONDS, _DEFAULT_SECONDS = 0.01, 0.1
_PATCHED = {"GIF": patches.of_gif, "PNG": patches.of_apng}


class Animation(Clip):
    def __init__(
        self, source: File, name: str, max_megapixels: float, most_frames: int | None = None
    ) -> None:
        """With `most_frames`, all frames together are held to `max_megapixels` too."""
        if isinstance(source, bytes) or not start_of(source):
            with reading(name), stream_of(source) as stream:  # A pipe can be read only once.
                source = NamedBytes.of(name, stream.read())
        super().__init__(source, name, max_megapixels)
        announced = False
        try:
            with reading(name), stream_of(source) as stream:
                announced = announces_frames(stream.read(START_BYTES))
                image = opened(stream, max_megapixels)
                self._read_structure(image, stream, announced, most_frames)
                if most_frames is not None:
                    self._share_limit(image.size, most_frames)
            first = Photo(self.source, max_megapixels)
        except InputError as error:
            if announced and not isinstance(error, TooLargeError):
                raise InputError(f"{name}: the animation is damaged or cut off") from error
            raise
        pixels = first.pixels()
        self.size, self._orientation = first.size, first.orientation
        self.profile, self.dpi, self.credit = pixels.profile, pixels.dpi, pixels.credit

    def _read_structure(
        self, image: Image.Image, stream: BinaryIO, announced: bool, most_frames: int | None
    ) -> None:
        """It decodes no pixels, and counts no further than one past `most_frames`."""
        self._patches = None
        self.count = getattr(image, "n_frames", 1) if announced else 1
        self.plays = image.info.get("loop", FOREVER)
        if image.format == "GIF" or (image.format == "PNG" and "loop" in image.info):
            self._patches = _PATCHED[image.format]
            counted = islice(self._patches(stream, image.size), most_frames and most_frames + 1)
            self.count = sum(1 for _ in counted)
        if image.format == "GIF":  # It counts the repeats, and the others the showings.
            repeats = image.info.get("loop")
            self.plays = 1 if repeats is None else repeats and repeats + 1

    def _share_limit(self, size: Size, most_frames: int) -> None:
        if self.count > most_frames:
            raise TooLargeError(f"has more than the limit of {most_frames} frames")
        if self.count * size[0] * size[1] > self.max_megapixels * 1e6:
            raise TooLargeError(
                f"an animation of {self.count} frames is over the limit of "
                f"{self.max_megapixels:g} megapixels in all"
            )
        self.max_megapixels /= max(1, self.count)

    def _frames(self, rough: bool) -> Generator[Frame, None, None]:
        time = 0.0
        with stream_of(self.source) as stream:
            for pixels, stated in self._drawn(stream) if self._patches else self._decoded(stream):
                duration = stated if stated > _TOO_SHORT_SECONDS else _DEFAULT_SECONDS
                yield Frame(pixels, round(time, 6), duration)
                time += duration

    def _decoded(self, stream: BinaryIO) -> Iterator[tuple[UInt8Array, float]]:
        image = opened(stream, self.max_megapixels)
        for number in range(self.count):
            try:
                image.seek(number)
                pixels = Photo(image, self.max_megapixels).pixels()
            except (InputError, EOFError) as error:
                raise undecodable(number) from error
            yield np.array(pixels.image()), image.info.get("duration", 0) / 1000

    def _drawn(self, stream: BinaryIO) -> Iterator[tuple[UInt8Array, float]]:
        assert self._patches
        stored = self.size[::-1] if self._orientation in SIDEWAYS else self.size
        canvas = Image.new("RGBA", stored)
        for number, patch in enumerate(self._patches(stream, stored)):
            try:
                picture = Photo(patch.file(), self.max_megapixels).pixels().image().convert("RGBA")
            except InputError as error:
                raise undecodable(number) from error
            before = canvas.crop(patch.box)
            canvas.paste(
                Image.alpha_composite(before, picture) if patch.blends else picture, patch.box
            )
            turn = TURNS.get(self._orientation)
            yield np.array(canvas if turn is None else canvas.transpose(turn)), patch.duration
            if patch.afterwards != "keep":
                canvas.paste(before if patch.afterwards == "restore" else (0, 0, 0, 0), patch.box)
