"""HEIC and AVIF that state their colour in numbers."""

import struct

import numpy as np
import pytest

from popout.io.encode import encode
from popout.io.photo import Photo

SRGB = np.array([(200, 60, 50), (60, 160, 80), (50, 70, 190), (118, 118, 118), (30, 30, 30)])
# From linear sRGB, as ITU-R BT.2087 and SMPTE EG 432-1 give them.
TO_BT2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
TO_P3 = [[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]]


def light(matrix):
    return ((SRGB / 255 + 0.055) / 1.055) ** 2.4 @ np.transpose(matrix)


def srgb_curve(linear):
    return 1.055 * linear ** (1 / 2.4) - 0.055


def pq_curve(linear):
    power = (linear * 203 / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg_curve(linear):
    scene = linear ** (1 / 1.2) * 0.265
    upper = 0.17883277 * np.log((12 * scene - 0.28466892).clip(1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)


def patches(signal, dtype):
    levels = np.rint(signal * np.iinfo(dtype).max).astype(dtype)
    return levels[None].repeat(64, 0).repeat(32, 1)


def as_seen(content):
    return Photo(content).reduced(10**6)[32, 16::32].astype(int)


@pytest.mark.parametrize(
    ("primaries", "matrix", "transfer", "curve", "dtype"),
    [
        (1, np.eye(3), 13, srgb_curve, np.uint8),
        (12, TO_P3, 13, srgb_curve, np.uint8),
        (9, TO_BT2020, 13, srgb_curve, np.uint16),
        (1, np.eye(3), 5, lambda linear: linear ** (1 / 2.8), np.uint8),
        (9, TO_BT2020, 16, pq_curve, np.uint16),
        (9, TO_BT2020, 18, hlg_curve, np.uint16),
    ],
)
def test_a_heic_keeps_its_look(primaries, matrix, transfer, curve, dtype, heic):
    stored = patches(curve(light(matrix)), dtype)
    content = heic(stored, color_primaries=primaries, transfer_characteristics=transfer)
    delivered = encode(Photo(content).pixels().image(), "png")
    assert np.abs(as_seen(content) - SRGB).max() <= 4
    assert np.array_equal(as_seen(delivered), as_seen(content))
    assert (b"iCCP" in delivered) == (primaries != 1 and transfer == 13)


def test_an_avif_keeps_a_wide_gamut(encoded):
    stored = patches(srgb_curve(light(TO_P3)), np.uint8)
    plain = encoded(stored, "avif", quality=95)
    content = plain.replace(b"nclx" + struct.pack(">H", 1), b"nclx" + struct.pack(">H", 12))
    assert np.abs(as_seen(content) - SRGB).max() <= 3 < np.abs(as_seen(plain) - SRGB).max()
    assert np.array_equal(Photo(content).pixels().rgb, Photo(plain).pixels().rgb)


def test_highlights_brighter_than_white_stay_apart(heic):
    stored = patches(pq_curve(np.outer([0.5, 1, 2, 8], np.ones(3))), np.uint16)
    greys = as_seen(heic(stored, color_primaries=9, transfer_characteristics=16))[:, 1]
    assert (np.diff(greys) > 0).all()
    assert greys[1] > 235
