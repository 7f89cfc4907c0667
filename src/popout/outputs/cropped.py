"""The pictures in the windows of crops."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from PIL import Image

from popout.io.limits import Size
from popout.io.photo import Photo
from popout.outputs.crop import largest_size
from popout.outputs.geometry import Aspect, Box, aspect_ratio

# Lanczos is as sharp from this many times the size that it makes as from the whole photo.
_OVERSAMPLING = 2


def cropped(
    photo: Photo, windows: Iterable[tuple[Box, Aspect | None]], size: Size | None
) -> Iterator[Image.Image]:
    """Each box of a photo; with `size`, as large as fits in that at the aspect asked for."""
    decoded = lru_cache(1)(photo.pixels)
    for box, aspect in windows:
        if size is None or aspect is None:
            yield decoded(1).part(box).image()
            continue
        target = largest_size(size, aspect_ratio(aspect))
        spare = min(box.size[0] // target[0], box.size[1] // target[1]) // _OVERSAMPLING
        pixels = decoded(max(1, spare))
        cover = box.scaled(photo.size, pixels.size)
        left, top, right, bottom = (
            side * pixels.size[index % 2] / photo.size[index % 2] - cover[index % 2]
            for index, side in enumerate(box)
        )
        image = pixels.part(cover).image()
        yield image.resize(target, Image.Resampling.LANCZOS, (left, top, right, bottom))
