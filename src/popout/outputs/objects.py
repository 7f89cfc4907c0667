"""The separate objects of a mask."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from popout.arrays import BoolArray, FloatArray
from popout.errors import SettingError
from popout.features.pieces import pieces
from popout.io.limits import Size
from popout.outputs.geometry import Box

# A piece is a speck if it is smaller than either share.
LEAST_SHARE_OF_LARGEST = 0.01
LEAST_SHARE_OF_PHOTO = 1e-4


@dataclass(frozen=True)
class Object:
    """One connected piece of the subject, as `Subject.objects` lists them.

    Attributes
    ----------
    box : Box
        The least box around it.
    area : int
        In pixels.
    score : float
        The mean of the map over the object.

    Examples
    --------
    >>> import popout
    >>> largest = popout.detect("examples/coffee.jpg").objects[0]
    >>> largest.mask.shape, int(largest.mask.sum()) == largest.area
    ((400, 600), True)
    """

    box: Box
    area: int
    score: float
    _within_box: BoolArray = field(repr=False, compare=False)
    _photo_size: Size = field(repr=False)

    @property
    def mask(self) -> BoolArray:
        """The object's pixels, with the height and width of the photo."""
        return union([self], self._photo_size)


def find_objects(
    saliency: FloatArray, threshold: float, wanted: BoolArray | None = None
) -> list[Object]:
    """The pieces above `threshold`, largest first, without specks that hold no `wanted` pixel."""
    mask = saliency > threshold
    labels, areas, boxes = pieces(mask)
    least = max(LEAST_SHARE_OF_LARGEST * areas.max(), LEAST_SHARE_OF_PHOTO * mask.size)
    counts = areas >= least
    if wanted is not None:
        counts[labels[wanted & mask]] = True
    objects, by_area = [], np.argsort(-areas, kind="stable")
    for label in by_area[counts[by_area]]:
        box, area = Box(*boxes[label].tolist()), int(areas[label])
        window = np.s_[box.top : box.bottom, box.left : box.right]
        inside = labels[window] == int(label)
        score = cv2.mean(saliency[window], inside.view(np.uint8))[0]
        objects.append(Object(box, area, score, inside, (mask.shape[1], mask.shape[0])))
    return objects


def union(objects: list[Object], size: Size) -> BoolArray:
    mask = np.zeros(size[::-1], bool)
    for piece in objects:
        left, top, right, bottom = piece.box
        mask[top:bottom, left:right] |= piece._within_box
    return mask


def kept_count(keep: int | str) -> int | None:
    """How many objects `largest`, `all` or a number keeps. None is all."""
    count = "1" if keep == "largest" else str(keep)
    if count == "all":
        return None
    if not (count.isdecimal() and len(count) < 10 and int(count) > 0):
        raise SettingError(f"keep is largest, all or a number from 1, not {keep!r}")
    return int(count)


def nearest(objects: list[Object], size: Size) -> NDArray[np.intp]:
    """For each pixel, the index of the object that is nearest to it."""
    owners = np.full(size[::-1], -1)
    for index, piece in enumerate(objects):
        owners[piece.box.window][piece._within_box] = index
    _, sources = cv2.distanceTransformWithLabels(
        (owners < 0).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    # OpenCV numbers the objects' pixels row by row, from 1.
    return owners[owners >= 0][np.asarray(sources, np.int32) - 1]


def only(objects: list[Object], saliency: FloatArray, threshold: float) -> FloatArray:
    """The map of these objects alone, with the soft edge that each has below the threshold."""
    height, width = saliency.shape
    kept = union(objects, (width, height))
    others = (saliency > threshold) & ~kept
    to_kept, to_others = (
        cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3) for mask in (kept, others)
    )
    soft_edge = 0.02 * max(width, height) + 1
    return saliency * ((to_kept < to_others) & (to_kept < soft_edge))
