"""The one place where pictures become files."""

import io
import zlib
from typing import Any

from PIL import ExifTags, Image

from popout.errors import InputError
from popout.io.defaults import DEFAULT_QUALITY
from popout.io.metadata import credit_of
from popout.io.output_formats import check_sides, no_alpha_in

_LONGEST_JPEG_PROFILE = 255 * 65519
_INCHES = 2


def encode(image: Image.Image, format: str, quality: int = DEFAULT_QUALITY) -> bytes:
    """The file's bytes, with the image's colour profile, DPI and credit.

    A grey picture is a mask or a map, and is stored without loss unless the format is JPEG.
    """
    if format == "jpeg" and image.mode == "RGBA":
        raise InputError(no_alpha_in(format))
    check_sides(image.size, format)
    if format == "gif":
        from popout.io.clips.animation_writers import still_gif

        return still_gif(image)
    by_format: dict[str, dict[str, Any]] = {
        # Each is about as small as zlib's default, in a half to a quarter of the time.
        "png": {"compress_type": zlib.Z_RLE} if image.mode == "L" else {"compress_level": 1},
        "webp": {"quality": quality, "lossless": image.mode == "L"},
        "avif": {"quality": 100 if image.mode == "L" else quality, "speed": 8, "max_threads": 1},
        "jpeg": {"quality": quality},
    }
    options = by_format[format]
    if profile := image.info.get("icc_profile"):
        if format == "jpeg" and len(profile) > _LONGEST_JPEG_PROFILE:
            raise InputError("the colour profile is too large for JPEG: write WebP or AVIF")
        options["icc_profile"] = profile
    tags = credit_of(image).tags()
    if (dpi := image.info.get("dpi")) and format in ("png", "jpeg"):
        options["dpi"] = dpi
    elif dpi:
        tags[ExifTags.Base.XResolution], tags[ExifTags.Base.YResolution] = dpi
        tags[ExifTags.Base.ResolutionUnit] = _INCHES
    if tags:
        options["exif"] = tags.tobytes()
    buffer = io.BytesIO()
    try:
        image.save(buffer, format, **options)
    except (OSError, RuntimeError, ValueError) as error:  # Each encoder has a type of its own.
        raise InputError(f"the picture cannot be written as {format}: {error}") from error
    return buffer.getvalue()
