"""Which formats are read, and opening a file as one of them without changing Pillow's settings."""

import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache
from typing import TYPE_CHECKING, Any, BinaryIO

from PIL import Image, UnidentifiedImageError

from popout.errors import InputError
from popout.io.limits import check_icon, check_picture, check_wrapped, without_pillows_limit
from popout.io.signatures import START_BYTES, demuxer_for

if TYPE_CHECKING:
    from numpy.typing import NDArray

# AVIF comes before HEIF, whose plugin also claims some AVIF files that it cannot decode.
COMMON = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF")
COMMON_IN_WORDS = "JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP or GIF"
_QUICK_TO_LOAD = COMMON[:2]
_HEIF_EXTENSIONS = (".heic", ".heics", ".heif", ".heifs", ".hif")
# Pillow only writes or only recognises these, or would run Ghostscript on an EPS file, also one
# that is wrapped in IPTC.
_NOT_DECODED = {"BUFR", "EPS", "GRIB", "HDF5", "IPTC", "MPEG", "PALM", "PDF", "WMF"}
_PREFIX_BYTES = 16
_OTHER_FORMAT = (SyntaxError, IndexError, TypeError, struct.error)
_decoder_settings = threading.Lock()

_Plugin = tuple[Callable[..., Image.Image], Callable[[bytes], bool | str] | None]


@cache
def extensions() -> dict[str, str]:
    """The format of each lower-case extension that can be read."""
    registered = Image.registered_extensions() | dict.fromkeys(_HEIF_EXTENSIONS, "HEIF")
    return {suffix: kind for suffix, kind in registered.items() if kind not in _NOT_DECODED}


class PictureSuffixes:
    """Holds `extensions` and some `others`. The usual ones need none of Pillow's slow plugins."""

    def __init__(self, *others: str) -> None:
        self._at_once = {".jpg", ".jpeg", ".png", *others}

    def __contains__(self, suffix: object) -> bool:
        return suffix in self._at_once or suffix in extensions()


def opened(file: BinaryIO, max_megapixels: float, *, common_only: bool = False) -> Image.Image:
    """The file as Pillow's picture, if it is within the limit. Only an icon is decoded at once.

    This asks the plugins as `Image.open` does, which would apply a limit of its own.
    """
    file.seek(0)
    prefix = file.read(_PREFIX_BYTES)
    for kind, (factory, accepts) in _plugins(common_only):
        with suppress(*_OTHER_FORMAT):
            verdict = accepts is None or accepts(prefix)
            if not verdict or isinstance(verdict, str):  # Text says that a codec is missing.
                continue
            if kind == "ICO":
                check_icon(file, max_megapixels)
            file.seek(0)
            with _while_opening(kind):
                image = factory(file, "")
            check_picture(image.size, max_megapixels)
            check_wrapped(image, max_megapixels)
            return image
    file.seek(0)
    if demuxer_for(file.read(START_BYTES)):
        raise InputError(
            "is a video, which only the commands detect, cutout and crop, and popout.track, take"
        )
    raise UnidentifiedImageError


def _while_opening(kind: str) -> AbstractContextManager[None]:
    if kind in ("JPEG", "TIFF"):  # These decode nothing yet, so our own limit can follow.
        return without_pillows_limit()
    return _opencvs_thread_limit() if kind in ("AVIF", "HEIF") else nullcontext()


def _plugins(common_only: bool) -> Iterator[tuple[str, _Plugin]]:
    """Each is imported only when those before it have declined a file."""
    Image.preinit()
    yield from ((kind, Image.OPEN[kind]) for kind in _QUICK_TO_LOAD)
    Image.init()
    rare = [] if common_only else [kind for kind in Image.ID if kind not in COMMON]
    for kind in (*COMMON[len(_QUICK_TO_LOAD) :], *rare):
        if kind == "HEIF":
            import pillow_heif

            yield kind, (pillow_heif.HeifImageFile, pillow_heif.is_supported)
        elif kind in Image.OPEN and kind not in _NOT_DECODED:
            yield kind, Image.OPEN[kind]


@contextmanager
def _opencvs_thread_limit() -> Iterator[None]:
    """Two decoders have threads of their own. OpenCV's count follows --jobs and OMP_NUM_THREADS.

    They take it only from a setting of their module, as a file is opened.
    """
    import cv2
    from PIL import AvifImagePlugin
    from pillow_heif import options

    with _decoder_settings:
        theirs = AvifImagePlugin.DEFAULT_MAX_THREADS, options.DECODE_THREADS
        AvifImagePlugin.DEFAULT_MAX_THREADS = options.DECODE_THREADS = cv2.getNumThreads()
        try:
            yield
        finally:
            AvifImagePlugin.DEFAULT_MAX_THREADS, options.DECODE_THREADS = theirs


def avif_colour(file: BinaryIO) -> dict[str, Any] | None:
    """An AVIF's nclx colour, which Pillow leaves out. Its container is that of HEIC."""
    import pillow_heif

    file.seek(0)
    try:
        return pillow_heif.open_heif(file).info.get("nclx_profile")
    except (OSError, EOFError, RuntimeError, SyntaxError, ValueError):
        return None


def deep_heif_values(file: BinaryIO) -> "NDArray[Any]":
    """A HEIC of more than 8 bits, upright. The plugin keeps 8, too few for high dynamic range."""
    import numpy as np
    import pillow_heif

    file.seek(0)
    with _opencvs_thread_limit():
        picture = pillow_heif.open_heif(file, convert_hdr_to_8bit=False)
    return np.asarray(picture)
