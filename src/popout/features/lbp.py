"""Local binary patterns (Ojala et al. 1996)."""

import numpy as np

from popout.arrays import Bytes
from popout.kernel import kernel


def local_binary_patterns(grey: Bytes) -> Bytes:
    """Each pixel's 8-bit code: a bit for each neighbour that is at least as bright.

    Bit 0 is the right neighbour and the rest follow anticlockwise. The border is repeated.
    """
    codes = np.empty(grey.shape, np.uint8)
    _encode(np.pad(grey, 1, mode="edge"), codes)
    return codes


@kernel
def _encode(padded: Bytes, codes: Bytes) -> None:
    for y in range(codes.shape[0]):
        above, row, below, out = padded[y], padded[y + 1], padded[y + 2], codes[y]
        for x in range(codes.shape[1]):
            centre = row[x + 1]
            out[x] = (
                (row[x + 2] >= centre)
                | (above[x + 2] >= centre) << 1
                | (above[x + 1] >= centre) << 2
                | (above[x] >= centre) << 3
                | (row[x] >= centre) << 4
                | (below[x] >= centre) << 5
                | (below[x + 1] >= centre) << 6
                | (below[x + 2] >= centre) << 7
            )
