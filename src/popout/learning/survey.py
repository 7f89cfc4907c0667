"""A first pass over the examples: what their masks mark, and how thin and large that is."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from popout.arrays import Floats
from popout.learning.examples import Example
from popout.learning.layout import thickness


@dataclass(frozen=True)
class LabelSummary:
    """What `learn` took as the subject, to check that the masks were read as they were meant."""

    taken: tuple[str, ...]
    """In words, such as `white` or `label 2`."""
    share: float
    """Of the frame, as a mean over the examples."""
    border_share: float
    """Of the frame's outermost pixels. Near 1, the masks are probably inverted."""
    files: int
    """The number of masks, which is larger than that of photos if each instance has one."""


@dataclass(frozen=True)
class Survey:
    thicknesses: Floats
    """Of each example's subject, and 0 without one."""
    sides: Floats
    """Of a square with each photo's area."""
    labels: LabelSummary


def survey(examples: Iterable[Example]) -> Survey:
    """Reads everything, which finds a bad file in seconds and not after an hour of learning."""
    rows, taken, files = [], set[str](), 0
    for example in examples:
        photo, mask = example.read()
        photo.reduced(1)  # A JPEG is decoded only on demand.
        pixels = mask.pixels
        border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
        share = np.count_nonzero(pixels) / pixels.size
        rows.append((thickness(pixels), pixels.size**0.5, share, border.mean()))
        taken |= mask.taken
        files += len(example.mask.sources) if example.mask else 1
    thicknesses, sides, shares, borders = np.transpose(rows)
    # By length first, so that label 2 comes before label 10.
    words = tuple(sorted(taken, key=lambda word: (len(word), word)))
    summary = LabelSummary(words, float(shares.mean()), float(borders.mean()), files)
    return Survey(thicknesses, sides, summary)
