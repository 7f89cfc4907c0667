"""Which formats are read, and opening a file as one of them."""

from contextlib import suppress
from functools import cache
from typing import BinaryIO

from PIL import Image, UnidentifiedImageError

# AVIF comes before HEIF, whose plugin also claims some AVIF files that it cannot decode.
COMMON = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF")
COMMON_IN_WORDS = "JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP or GIF"
_QUICK_TO_LOAD = COMMON[:2]
# Pillow only writes or only recognises these, or would run Ghostscript on an EPS file, also one
# that is wrapped in IPTC.
_NOT_DECODED = {"BUFR", "EPS", "GRIB", "HDF5", "IPTC", "MPEG", "PALM", "PDF", "WMF"}


@cache
def extensions() -> dict[str, str]:
    """The format of each lower-case extension that can be read."""
    import pi_heif

    pi_heif.register_heif_opener()
    registered = Image.registered_extensions()
    return {suffix: kind for suffix, kind in registered.items() if kind not in _NOT_DECODED}


def opened(file: BinaryIO, *, common_only: bool = False) -> Image.Image:
    """The file as Pillow's picture. Only an icon, which is not common, is decoded at once."""
    with suppress(UnidentifiedImageError):
        return Image.open(file, formats=_QUICK_TO_LOAD)
    extensions()
    _share_opencvs_thread_limit()
    others = [kind for kind in Image.ID if kind not in {*COMMON, *_NOT_DECODED}]
    wanted = COMMON if common_only else (*COMMON, *others)
    return Image.open(file, formats=[kind for kind in wanted if kind in Image.OPEN])


def _share_opencvs_thread_limit() -> None:
    """Two decoders have threads of their own. OpenCV's count follows --jobs and OMP_NUM_THREADS."""
    import cv2
    import pi_heif
    from PIL import AvifImagePlugin

    AvifImagePlugin.DEFAULT_MAX_THREADS = pi_heif.options.DECODE_THREADS = cv2.getNumThreads()
