"""Making the picture in a crop's window."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image

from popout.io.limits import LONGEST_SIDE, Size
from popout.io.photo import Photo, Pixels
from popout.io.raster import rgb_of
from popout.outputs.background import Padding, blurred_cover, plain
from popout.outputs.geometry import Aspect, Box, aspect_ratio, holds, largest_size

# Lanczos is as sharp from this many times the size that it makes as from the whole photo.
_OVERSAMPLING = 2
# Decoding at a smaller scale averages blocks of pixels. This filter undoes the blur of that.
_UNBLUR = (-0.06, 1.12, -0.06)
# To shrink by more than this, filtering every pixel is the slower way.
_MOST_FILTERED = 4
# Padding to an extreme aspect makes no picture larger than this, or than the photo.
MOST_PADDED_MEGAPIXELS = 50


def cropped(
    photo: Photo,
    windows: Sequence[tuple[Box, Aspect | None]],
    size: Size | None,
    pad: Padding | None = None,
    max_megapixels: float = MOST_PADDED_MEGAPIXELS,
) -> Iterator[Image.Image]:
    """Each box of a photo; with `size`, as large as fits in that at the aspect asked for.

    `pad` fills what a box has beyond the photo.
    """
    # One decoding serves the boxes that need the same scale.
    shrunk_by = lru_cache(1)(photo.pixels)
    for box, aspect in windows:
        padded = pad is not None and not holds(Box(0, 0, *photo.size), box)
        if size is not None and aspect is not None:
            target = largest_size(size, aspect_ratio(aspect))
        elif padded:
            target = _bounded(box.size, photo.size, max_megapixels)
        else:
            yield shrunk_by(1).part(box).image() if len(windows) > 1 else photo.picture(box)
            continue
        spare = min(box.size[0] / target[0], box.size[1] / target[1])
        # A preview of the target's size errs less than JPEG does, so it saves decoding again.
        pixels = photo.preview()
        if pixels.size != photo.size and spare * pixels.size[0] < photo.size[0]:
            pixels = shrunk_by(max(1, int(spare / _OVERSAMPLING)))
        if pad is not None and padded:
            yield _padded(pixels, photo.size, box, target, pad)
        else:
            yield _resized(pixels, photo.size, box, target)


def steady_size(
    boxes: Sequence[Box],
    aspect: Aspect | None,
    size: Size | None,
    frame: Size,
    max_megapixels: float,
) -> Size:
    """The one size of a clip's crops, whose windows may be larger in one shot than in another."""
    if size is not None and aspect is not None:
        return largest_size(size, aspect_ratio(aspect))
    return _bounded(max(box.size for box in boxes), frame, max_megapixels)


def _bounded(size: Size, photo: Size, max_megapixels: float) -> Size:
    most = max(min(max_megapixels, MOST_PADDED_MEGAPIXELS) * 1e6, photo[0] * photo[1])
    scale = min(1, (most / (size[0] * size[1])) ** 0.5, LONGEST_SIDE / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _padded(pixels: Pixels, full_size: Size, box: Box, size: Size, pad: Padding) -> Image.Image:
    seen = box.grown(0, full_size)
    place = Box(*(side - box[index % 2] for index, side in enumerate(seen))).scaled(box.size, size)
    front = _resized(pixels, full_size, seen, place.size)
    if pad == "blur":
        canvas = blurred_cover(pixels, None, size)
    else:
        canvas = plain(pad, size, pixels.profile)
    canvas.paste(front, place[:2], front if front.mode == "RGBA" else None)
    return replace(pixels, rgb=rgb_of(canvas), alpha=None).image()


def _resized(pixels: Pixels, full_size: Size, box: Box, size: Size) -> Image.Image:
    """`box` is in the photo's own pixels, of which `pixels` may be a smaller version."""
    scale = np.divide(pixels.size, full_size)
    exact = np.tile(scale, 2) * box
    shrinkage = float(min(scale * box.size / size))
    if pixels.alpha is not None or not 1 <= shrinkage < _MOST_FILTERED:
        cover = box.scaled(full_size, pixels.size)
        left, top, right, bottom = (exact - cover[:2] * 2).tolist()
        image = pixels.part(cover).image()
        return image.resize(size, Image.Resampling.LANCZOS, (left, top, right, bottom))
    # Lanczos's filter and then cubic samples give the same as Pillow, in a quarter of the time.
    places = np.arange(-int(3 * shrinkage), int(3 * shrinkage) + 1) / shrinkage
    taps = np.sinc(places) * np.sinc(places / 3)
    if pixels.size != full_size:
        taps = np.convolve(taps, _UNBLUR)
    taps /= taps.sum()
    part = pixels.part(Box(*np.rint(exact).astype(int).tolist()))
    rgb = cv2.resize(cv2.sepFilter2D(part.rgb, -1, taps, taps), size, interpolation=cv2.INTER_CUBIC)
    return replace(part, rgb=np.asarray(rgb)).image()
