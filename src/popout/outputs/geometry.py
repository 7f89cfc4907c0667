"""Boxes, and the aspects, sizes and margins that users write."""

import math
import re
from typing import NamedTuple

import cv2
import numpy as np

from popout.arrays import BoolArray, UInt8Array
from popout.errors import SettingError
from popout.io.defaults import MAX_MEGAPIXELS
from popout.io.limits import LONGEST_SIDE, Size

Aspect = str | float | tuple[float, float]
Margin = int | str
Share = float | str


class Box(NamedTuple):
    """A rectangle in pixels of the upright photo, as a named tuple that Pillow's `crop` takes.

    Attributes
    ----------
    left, top : int
        The first column and row inside.
    right, bottom : int
        The first column and row outside.

    Examples
    --------
    >>> import popout
    >>> popout.Box(left=10, top=20, right=110, bottom=70).size
    (100, 50)
    """

    left: int
    top: int
    right: int
    bottom: int

    @property
    def size(self) -> Size:
        """Width and height."""
        return self.right - self.left, self.bottom - self.top

    @property
    def window(self) -> tuple[slice, slice]:
        """Rows and columns, so that `array[box.window]` is the part in the box."""
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def grown(self, margin: Margin, within: Size) -> "Box":
        """The box with a margin on every side.

        Parameters
        ----------
        margin : int or str
            Pixels, or a share of the longer side such as `"5%"`.
        within : pair
            The width and height of the photo, which the result does not leave.

        Returns
        -------
        Box

        Raises
        ------
        SettingError
            The margin is malformed.

        Examples
        --------
        >>> import popout
        >>> popout.Box(5, 20, 105, 70).grown("10%", within=(200, 200))
        Box(left=0, top=10, right=115, bottom=80)
        """
        pixels = margin_pixels(margin, max(self.size))
        return Box(
            max(0, self.left - pixels),
            max(0, self.top - pixels),
            min(within[0], self.right + pixels),
            min(within[1], self.bottom + pixels),
        )

    def scaled(self, old: Size, new: Size) -> "Box":
        """The least box that covers this one when the picture is resized.

        Parameters
        ----------
        old, new : pair
            The picture's width and height, before and after.

        Returns
        -------
        Box

        Examples
        --------
        >>> import popout
        >>> popout.Box(10, 20, 111, 70).scaled((200, 100), (100, 50))
        Box(left=5, top=10, right=56, bottom=35)
        """
        return Box(
            self.left * new[0] // old[0],
            self.top * new[1] // old[1],
            -(-self.right * new[0] // old[0]),
            -(-self.bottom * new[1] // old[1]),
        )


def bounds(mask: BoolArray | UInt8Array) -> Box:
    """The box around all that is not zero."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return Box(left, top, left + width, top + height)


def holds(outer: Box, inner: Box) -> bool:
    return all(outer[axis] <= inner[axis] and inner[axis + 2] <= outer[axis + 2] for axis in (0, 1))


def iou(first: Box, second: Box) -> float:
    """The area that two boxes share, over that which they cover."""
    shared = math.prod(
        max(0, min(first[axis + 2], second[axis + 2]) - max(first[axis], second[axis]))
        for axis in (0, 1)
    )
    return shared / (math.prod(first.size) + math.prod(second.size) - shared)


def largest_size(within: Size, ratio: float) -> Size:
    width, height = within
    return min(width, max(1, round(height * ratio))), min(height, max(1, round(width / ratio)))


def aspect_ratio(aspect: Aspect) -> float:
    """Width over height, from `"9:16"`, `"9x16"`, `"9/16"`, `(9, 16)` or a number."""
    parts = aspect if isinstance(aspect, tuple) else re.split("[:xX/]", str(aspect))
    try:
        width, height = map(float, parts if len(parts) > 1 else (*parts, 1))
        ratio = width / height if height > 0 else math.nan
    except (ValueError, TypeError, OverflowError):
        ratio = math.nan
    if not 1 / LONGEST_SIDE <= ratio <= LONGEST_SIDE:
        raise SettingError(f"an aspect is WIDTH:HEIGHT, such as 9:16, not {aspect!r}")
    return ratio


def pixel_size(size: str | Size) -> Size:
    """Width and height from `"1080x1920"` or a pair."""
    text = "x".join(map(str, size)) if isinstance(size, tuple | list) else str(size)
    match = re.fullmatch(r"(\d{1,9})[xX](\d{1,9})", text)
    width, height = map(int, match.groups()) if match else (0, 0)
    if not 0 < width * height <= MAX_MEGAPIXELS * 1e6 or max(width, height) > LONGEST_SIDE:
        raise SettingError(
            f"a size is WIDTHxHEIGHT, such as 1080x1920, of at most {MAX_MEGAPIXELS:g} "
            f"megapixels and {LONGEST_SIDE:,} pixels a side, not {size!r}"
        )
    return width, height


def fill_share(fill: Share) -> float:
    """From `"85%"` or 0.85."""
    match = re.fullmatch(r"(\d{1,9}(?:\.\d*)?|\.\d+)(%?)", str(fill))
    share = float(match[1]) / (100 if match[2] else 1) if match else 0
    if not 0.01 <= share <= 1:
        raise SettingError(f"a fill is a share from 1% to 100%, such as 85%, not {fill!r}")
    return share


def margin_pixels(margin: Margin, side: int) -> int:
    """A whole number of pixels, or a percentage of `side`."""
    match = re.fullmatch(r"(\d{1,9})(?:px)?|(\d{1,9}(?:\.\d+)?)%", str(margin))
    if not match:
        raise SettingError(f"a margin is pixels or a percentage, such as 20 or 5%, not {margin!r}")
    return int(match[1]) if match[1] else round(float(match[2]) / 100 * side)
