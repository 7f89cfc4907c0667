"""COCO's run lengths: the pixels of a mask by column, as runs that start with the background."""

import numpy as np
from numpy.typing import NDArray

from popout.arrays import BoolArray
from popout.io.limits import Size

Runs = NDArray[np.int64]

# In the compressed text, a character holds five bits of a signed number, lowest bits first, and
# a sixth bit if the number goes on. From the fourth on, a number is a run less the last but one.
_FIRST_CHARACTER, _BITS, _GOES_ON = 48, 5, 32
_MOST_CHARACTERS = 8


def runs_of(part: BoolArray, corner: tuple[int, int], size: Size) -> Runs:
    """Of a mask of `size` that is empty but for `part`, whose left and top are `corner`."""
    (left, top), (width, height) = corner, size
    columns, rows = np.nonzero(np.diff(part.T, axis=1, prepend=False, append=False))
    changes, counts = np.unique((columns + left) * height + rows + top, return_counts=True)
    # A run that ends at the foot of one column and starts at the head of the next is one run.
    changes = changes[(counts == 1) & (changes < width * height)]
    return np.diff(changes, prepend=0, append=width * height)


def mask_from(runs: Runs, size: Size) -> BoolArray:
    pixels = size[0] * size[1]
    if runs.ndim != 1 or ((runs < 0) | (runs > pixels)).any() or runs.sum() != pixels:
        raise ValueError(f"its run lengths do not add up to {size[0]}x{size[1]} pixels")
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(size).T


def compressed(runs: Runs) -> str:
    numbers = runs.copy()
    numbers[3:] -= runs[1:-2]
    codes = bytearray()
    for number in numbers.tolist():
        while not -_GOES_ON // 2 <= number < _GOES_ON // 2:
            number, low_bits = divmod(number, _GOES_ON)
            codes.append(_FIRST_CHARACTER + _GOES_ON + low_bits)
        codes.append(_FIRST_CHARACTER + number % _GOES_ON)
    return codes.decode()


def decompressed(text: str) -> Runs:
    codes = np.frombuffer(text.encode(), np.uint8).astype(np.int64) - _FIRST_CHARACTER
    if not len(codes) or codes.min() < 0 or codes.max() >= 2 * _GOES_ON or codes[-1] >= _GOES_ON:
        raise ValueError("its run lengths are not valid")
    lasts = np.flatnonzero(codes < _GOES_ON)
    lengths = np.diff(lasts, prepend=-1)
    if lengths.max() > _MOST_CHARACTERS:
        raise ValueError("its run lengths are too long")
    firsts, digits = lasts + 1 - lengths, codes % _GOES_ON
    digits[lasts] -= _GOES_ON * (digits[lasts] >= _GOES_ON // 2)
    places = np.arange(len(codes)) - np.repeat(firsts, lengths)
    runs = np.add.reduceat(digits * 2 ** (_BITS * places), firsts)
    for start in (1, 2):
        runs[start::2] = np.cumsum(runs[start::2])
    return runs
