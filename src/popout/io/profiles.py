"""Colour spaces. RGB pixels keep their ICC profile, and others are converted to sRGB.

HEIC and AVIF may state their colour in numbers instead (nclx, by ITU-T H.273).
"""

import io
import struct
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from popout.arrays import UInt8Array
from popout.io.depth import full_scale

_SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
_SPACES = {"L": b"GRAY", "RGB": b"RGB ", "CMYK": b"CMYK"}
_SPACE_IN_HEADER = slice(16, 20)
_UNNOTICEABLE_LEVELS = 1
_Doubles = NDArray[np.float64]

_SRGB_PRIMARIES = {1, 2}  # BT.709, and unspecified.
_PQ, _HLG = 16, 18
_WHITE_NITS = 203  # Of paper in an HDR picture, by ITU-R BT.2408.
_HLG_WHITE, _HLG_GAMMA = 0.75, 1.2
_KNEE = 0.75
_D50 = np.array([0.9642, 1.0, 0.8249])
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)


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


def _converted(rgb: UInt8Array, profile: bytes | None, *, back: bool) -> UInt8Array:
    transform = _transform(profile, "RGB", back=back) if profile else None
    return rgb if transform is None else np.array(transform.apply(Image.fromarray(rgb)))


def to_srgb(rgb: UInt8Array, profile: bytes | None) -> UInt8Array:
    return _converted(rgb, profile, back=False)


def from_srgb(rgb: UInt8Array, profile: bytes | None) -> UInt8Array:
    return _converted(rgb, profile, back=True)


def _pq_light(signal: _Doubles) -> _Doubles:
    """SMPTE ST 2084."""
    root = signal ** (32 / 2523)
    nits = 10_000 * ((root - 107 / 128).clip(0) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305)
    return _compressed(nits / _WHITE_NITS)


def _hlg_light(signal: _Doubles) -> _Doubles:
    """ITU-R BT.2100, with the display's gamma applied to each channel."""

    def scene(level: Any) -> _Doubles:  # noqa: ANN401
        upper = (np.exp((level - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(level <= 0.5, level**2 / 3, upper)

    return _compressed((scene(signal) / scene(_HLG_WHITE)) ** _HLG_GAMMA)


def _compressed(light: _Doubles) -> _Doubles:
    """Unchanged up to the knee. All that is brighter shares the room that is left below white."""
    excess = (light - _KNEE).clip(0) / (1 - _KNEE)
    return np.minimum(light, _KNEE) + (1 - _KNEE) * excess / (1 + excess)


# From a signal to light in 0..1. Viewers show the other curves, those of video, as sRGB's.
_TO_LIGHT: dict[int, Callable[[_Doubles], _Doubles]] = {
    4: lambda signal: signal**2.2,
    5: lambda signal: signal**2.8,
    8: lambda signal: signal,
    17: lambda signal: signal**2.6,
    _PQ: _pq_light,
    _HLG: _hlg_light,
}


def is_hdr(nclx: Mapping[str, Any] | None) -> bool:
    return nclx is not None and nclx["transfer_characteristics"] in (_PQ, _HLG)


def from_nclx(values: NDArray[Any], nclx: Mapping[str, Any]) -> tuple[NDArray[Any], bytes | None]:
    """Grey or RGB values on sRGB's curve, and the ICC profile of their primaries, if not sRGB's.

    High dynamic range becomes plain sRGB.
    """
    transfer = nclx["transfer_characteristics"]
    if transfer in _TO_LIGHT:
        light = _TO_LIGHT[transfer](np.linspace(0, 1, int(full_scale(values)) + 1))
        signal = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
        values = np.rint(255 * signal).astype(np.uint8)[values]
    corners = tuple(
        (nclx[f"color_primary_{name}_x"], nclx[f"color_primary_{name}_y"])
        for name in ("red", "green", "blue", "white")
    )
    # libheif gives zeros for primaries that it does not know.
    known = all(y > 0 for _, y in corners)
    if values.ndim == 2 or nclx["color_primaries"] in _SRGB_PRIMARIES or not known:
        return values, None
    profile = _icc_profile(corners)
    return (to_srgb(values, profile), None) if is_hdr(nclx) else (values, profile)


@lru_cache(8)
def _icc_profile(corners: tuple[tuple[float, float], ...]) -> bytes:
    """Version 4, with sRGB's curve and the (x, y) of red, green, blue and white."""
    xyz = np.array([[x / y, 1, (1 - x - y) / y] for x, y in corners]).T
    primaries, white = xyz[:, :3], xyz[:, 3]
    gains = np.diag((_BRADFORD @ _D50) / (_BRADFORD @ white))
    to_d50 = np.linalg.solve(_BRADFORD, gains @ _BRADFORD)
    colourants = to_d50 @ (primaries * np.linalg.solve(primaries, white))

    def fixed(numbers: Any) -> bytes:  # noqa: ANN401
        return np.rint(np.ravel(numbers) * 2**16).astype(">i4").tobytes()

    def text(words: str) -> bytes:
        coded = words.encode("utf-16-be")
        return struct.pack(">4s4xII4sII", b"mluc", 1, 12, b"enUS", len(coded), 28) + coded

    srgb_curve = fixed([2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045])
    tags = {
        b"desc": text("RGB with the photo's primaries"),
        b"cprt": text("No copyright"),
        b"wtpt": b"XYZ \0\0\0\0" + fixed(_D50),
        b"chad": b"sf32\0\0\0\0" + fixed(to_d50),
    }
    for letter, colourant in zip((b"r", b"g", b"b"), colourants.T, strict=True):
        tags[letter + b"XYZ"] = b"XYZ \0\0\0\0" + fixed(colourant)
        tags[letter + b"TRC"] = struct.pack(">4s4xH2x", b"para", 3) + srgb_curve
    table, content, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, body in tags.items():
        table += struct.pack(">4sII", name, start + len(content), len(body))
        content += body + bytes(-len(body) % 4)
    size, date = start + len(content), (2000, 1, 1, 0, 0, 0)
    header = struct.pack(">I4xI12s6H4s28x", size, 0x04300000, b"mntrRGB XYZ ", *date, b"acsp")
    return (header + fixed(_D50)).ljust(128, b"\0") + table + content
