"""How finely a model looks at photos, chosen from how thin its subject is."""

from dataclasses import dataclass

import numpy as np

from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.features.maps import resized
from popout.io.photo import Photo
from popout.networks.dinov2_tensors import PATCH

FEWEST_CELLS, MOST_CELLS = 23, 44
"""Along the side of a square photo. `detail` can ask for any number in `DETAIL_RANGE`."""
DETAIL_RANGE = (4, 128)
SMALLEST_SIDE, USUAL_SIDE, LARGEST_SIDE = 64, 368, 2048
PIXELS_PER_THICKNESS = 4
LEAST_PIXELS_PER_CELL, MOST_PIXELS_PER_CELL = 16, 23


def thickness(mask: BoolArray) -> float:
    """The subject's width if it is a line, half that if it is round, with the photo's side as 1."""
    outline = np.count_nonzero(mask[1:] != mask[:-1]) + np.count_nonzero(
        mask[:, 1:] != mask[:, :-1]
    )
    return float(2 * np.count_nonzero(mask) / max(int(outline), 1) / mask.size**0.5)


def shaped_like(size: tuple[int, int], area: float) -> tuple[int, int]:
    """A (width, height) with about the aspect of `size` and the given area."""
    scale = (area / (size[0] * size[1])) ** 0.5
    width, height = (int(np.clip(round(side * scale), 1, max(area, 1))) for side in size)
    return width, height


@dataclass(frozen=True)
class Layout:
    """A square photo is `cells` cells and `side` pixels wide. Other shapes get the same areas."""

    cells: int
    side: int

    @classmethod
    def suited_to(cls, thicknesses: FloatArray, sides: FloatArray, detail: int | None) -> "Layout":
        """Cells about as wide as the subject, if the photos have the pixels for that."""
        thin, native = float(np.median(thicknesses)), float(np.median(sides))
        suited = np.clip(
            round(min(1 / thin, native / LEAST_PIXELS_PER_CELL)), FEWEST_CELLS, MOST_CELLS
        )
        cells = int(detail or suited)
        resolving = min(PIXELS_PER_THICKNESS / thin, MOST_PIXELS_PER_CELL * cells)
        wanted = max(USUAL_SIDE, PATCH * cells, resolving)
        return cls(cells, int(np.clip(round(min(wanted, native)), SMALLEST_SIDE, LARGEST_SIDE)))

    def working_picture(self, photo: Photo) -> UInt8Array:
        return resized(photo.reduced(2 * self.side**2), shaped_like(photo.size, self.side**2))
