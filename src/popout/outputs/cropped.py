"""The pictures in the windows of crops."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from PIL import Image

from popout.io.limits import Size
from popout.io.photo import Photo, Pixels
from popout.outputs.crop import largest_size
from popout.outputs.geometry import Aspect, Box, aspect_ratio

# Lanczos is as sharp from this many times the size that it makes as from the whole photo.
_OVERSAMPLING = 2


def cropped(
    photo: Photo, windows: Sequence[tuple[Box, Aspect | None]], size: Size | None
) -> Iterator[Image.Image]:
    """Each box of a photo; with `size`, as large as fits in that at the aspect asked for."""
    # One decoding serves the boxes that need the same scale.
    shrunk_by = lru_cache(1)(photo.pixels)
    for box, aspect in windows:
        if size is None or aspect is None:
            yield (shrunk_by(1) if len(windows) > 1 else photo).part(box).image()
        else:
            target = largest_size(size, aspect_ratio(aspect))
            spare = min(box.size[0] // target[0], box.size[1] // target[1]) // _OVERSAMPLING
            yield _resized(shrunk_by(max(1, spare)), photo.size, box, target)


def _resized(pixels: Pixels, full_size: Size, box: Box, size: Size) -> Image.Image:
    """`box` is in the photo's own pixels, of which `pixels` may be a smaller version."""
    cover = box.scaled(full_size, pixels.size)
    left, top, right, bottom = (
        side * pixels.size[index % 2] / full_size[index % 2] - cover[index % 2]
        for index, side in enumerate(box)
    )
    image = pixels.part(cover).image()
    return image.resize(size, Image.Resampling.LANCZOS, (left, top, right, bottom))
