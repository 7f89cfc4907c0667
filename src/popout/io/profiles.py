"""ICC colour profiles. RGB pixels keep theirs; other colour spaces are converted to sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

from popout.arrays import Bytes

_SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
_SPACES = {"L": b"GRAY", "RGB": b"RGB ", "CMYK": b"CMYK"}
_SPACE_IN_HEADER = slice(16, 20)
_UNNOTICEABLE_LEVELS = 1


@lru_cache(16)
def _transform(profile: bytes, mode: str, *, back: bool) -> ImageCms.ImageCmsTransform | None:
    """To sRGB, or back from it. None if the profile is damaged or changes nothing."""
    try:
        own = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        start, end = (_SRGB, own) if back else (own, _SRGB)
        transform = ImageCms.buildTransform(start, end, mode, "RGB")
    except (OSError, ImageCms.PyCMSError):
        return None
    if mode == "RGB":
        probe = np.ascontiguousarray(np.mgrid[:256:51, :256:51, :256:51].T, np.uint8)
        probe = probe.reshape(1, -1, 3)
        moved = np.asarray(transform.apply(Image.fromarray(probe)), np.int16) - probe
        if np.abs(moved).max() <= _UNNOTICEABLE_LEVELS:
            return None
    return transform


def grey_or_rgb(image: Image.Image) -> tuple[Image.Image, bytes | None]:
    """The picture in mode L or RGB, without alpha, and the profile that still describes it."""
    profile = image.info.get("icc_profile")
    if image.mode in ("La", "RGBa"):
        image = image.convert(image.mode.upper())
    elif image.mode == "P" and image.has_transparency_data:
        image = image.convert("RGBA")
    mode = {"1": "L", "L": "L", "LA": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")
    if image.mode != mode:
        image = image.convert(mode)
    if isinstance(profile, bytes) and profile[_SPACE_IN_HEADER] == _SPACES[mode]:
        if mode == "RGB":
            return image, profile
        if transform := _transform(profile, mode, back=False):
            return transform.apply(image), None
    return image.convert("RGB") if mode == "CMYK" else image, None


def _converted(rgb: Bytes, profile: bytes | None, *, back: bool) -> Bytes:
    transform = _transform(profile, "RGB", back=back) if profile else None
    return rgb if transform is None else np.array(transform.apply(Image.fromarray(rgb)))


def to_srgb(rgb: Bytes, profile: bytes | None) -> Bytes:
    return _converted(rgb, profile, back=False)


def from_srgb(rgb: Bytes, profile: bytes | None) -> Bytes:
    return _converted(rgb, profile, back=True)
