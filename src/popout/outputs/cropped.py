"""The pictures in the windows of crops."""

from collections.abc import Iterator, Sequence

from PIL import Image

from popout.io.limits import Size
from popout.io.photo import Photo
from popout.outputs.crop import largest_size
from popout.outputs.geometry import Aspect, Box, aspect_ratio

# Lanczos is as sharp from this many times the size that it makes as from the whole photo.
_OVERSAMPLING = 2


def cropped(
    photo: Photo, windows: Sequence[tuple[Box, Aspect | None]], size: Size | None
) -> Iterator[Image.Image]:
    """Each box of a photo; with `size`, as large as fits in that at the aspect asked for."""
    # One decoding serves all boxes of full size.
    whole = photo.pixels() if size is None and len(windows) > 1 else photo
    for box, aspect in windows:
        if size is None or aspect is None:
            yield whole.part(box).image()
        else:
            yield _resized(photo, box, largest_size(size, aspect_ratio(aspect)))


def _resized(photo: Photo, box: Box, size: Size) -> Image.Image:
    spare = min(box.size[0] // size[0], box.size[1] // size[1]) // _OVERSAMPLING
    pixels = photo.pixels(may_shrink=max(1, spare))
    cover = box.scaled(photo.size, pixels.size)
    left, top, right, bottom = (
        side * pixels.size[index % 2] / photo.size[index % 2] - cover[index % 2]
        for index, side in enumerate(box)
    )
    image = pixels.part(cover).image()
    return image.resize(size, Image.Resampling.LANCZOS, (left, top, right, bottom))
