"""A frame in the 255 colours that a GIF has beside transparency."""

import numpy as np
from PIL import Image

from popout.arrays import BoolArray, UInt8Array

CLEAR = 255
"""The transparent index, and so also the number of colours."""

_SAMPLES = 2**15
# A colour with this share of the pixels is a flat area, such as a background, and stays exact.
_FLAT_SHARE = 0.01
# So few come from another GIF, which is dithered already. Most of them stay exact.
_FEW, _EXACT_OF_FEW = 512, 192
_REFINEMENTS = 2
# A fixed pattern, since error diffusion would swarm from frame to frame. It spans 8 levels.
_DITHER = (
    np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.int16) // 2 - 3
)


def paletted(rgb: UInt8Array, drawn: BoolArray, origin: tuple[int, int]) -> Image.Image:
    """Only the `drawn` pixels count, and the others are clear. `origin` anchors the dithering.

    A frame with few enough colours keeps them all.
    """
    packed = rgb[..., 0] | rgb[..., 1].astype(np.uint32) << 8 | rgb[..., 2].astype(np.uint32) << 16
    wanted = packed[drawn]
    exact, counts = np.unique(wanted, return_counts=True)
    indices, fitted = np.zeros(drawn.shape, np.uint8), []
    if len(exact) > CLEAR:
        is_few = len(exact) <= _FEW
        kept = (
            np.argsort(counts)[-_EXACT_OF_FEW:] if is_few else counts >= _FLAT_SHARE * len(wanted)
        )
        exact = np.sort(exact[kept])
        others = wanted[~np.isin(wanted, exact)]
        sample = _unpacked(others[:: len(others) // _SAMPLES + 1])
        palette = Image.fromarray(sample[None]).quantize(
            CLEAR - len(exact), Image.Quantize.MEDIANCUT, _REFINEMENTS
        )
        dithered = Image.fromarray(rgb if is_few else _dithered(rgb, origin))
        indices = np.array(dithered.quantize(palette=palette, dither=Image.Dither.NONE))
        fitted = palette.getpalette() or []
    if len(exact):
        places = np.searchsorted(exact, packed).clip(max=len(exact) - 1)
        indices = np.where(exact[places] == packed, len(fitted) // 3 + places, indices)
    image = Image.fromarray(np.where(drawn, indices, CLEAR).astype(np.uint8))
    image.putpalette((bytes(fitted) + _unpacked(exact).tobytes()).ljust(3 * 256, b"\0"))
    return image


def _unpacked(colours: np.ndarray) -> UInt8Array:
    return np.stack([colours, colours >> 8, colours >> 16], axis=-1).astype(np.uint8)


def _dithered(rgb: UInt8Array, origin: tuple[int, int]) -> UInt8Array:
    across, down = ((np.arange(rgb.shape[1 - axis]) + origin[axis]) % 4 for axis in (0, 1))
    return (rgb + _DITHER[np.ix_(down, across)][..., None]).clip(0, 255).astype(np.uint8)
