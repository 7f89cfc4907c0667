"""What the networks make of a photo, or of a part of it, before any click."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from popout.arrays import FloatArray
from popout.detail.views import USUAL_SQUEEZE, fast_viewer, grid
from popout.features.maps import resized
from popout.io.limits import Size
from popout.io.photo import Photo
from popout.io.profiles import to_srgb
from popout.networks.hardware import Hardware
from popout.networks.sam import MASK_SIDE, Masks, Prompt, Role, load_sam
from popout.networks.sam_tensors import SIDE
from popout.outputs.geometry import Box
from popout.outputs.grid import Grid
from popout.pointing.patches import Pin

FINE_PIXELS, ROUGH_PIXELS = 200_000, 40_000
CONTEXT, LEAST_CONTEXT = "20%", 16


class View:
    """A box of a photo. Threads may share it.

    Proposals are compared on its `rough` grid, and the one that is chosen is drawn on the `fine`.
    """

    def __init__(self, photo: Photo, box: Box, hardware: Hardware) -> None:
        self.box, self.hardware = box, hardware
        self.fine, self.rough = Grid.of(box, FINE_PIXELS), Grid.of(box, ROUGH_PIXELS)
        size = Grid.of(box, 2 * SIDE**2).size
        if box.size == photo.size:
            rgb = photo.at_size(size)
        else:
            pixels = photo.analysed().part(box)
            rgb = to_srgb(resized(pixels.flattened(), size), pixels.profile)
        self._embedding = load_sam(hardware).embedding(rgb)
        viewer = fast_viewer(hardware)
        self.saliency = viewer.network(rgb, grid(box.size, viewer.cells, USUAL_SQUEEZE))
        """In log-odds, at a resolution of its own."""
        self.colours = resized(rgb, self.rough.size)
        steps = cv2.morphologyEx(self.colours, cv2.MORPH_GRADIENT, np.ones((3, 3))).max(axis=2)
        self.edges = np.asarray(np.log1p(steps, dtype=np.float32))

    def place(self, pin: Pin, grid: Grid) -> tuple[int, int]:
        """The row and column of a pin that is known to be in view."""
        index = grid.index(pin.pixel)
        assert index is not None
        return index

    def masks(
        self, pins: Iterable[Pin], box: Box | None = None, earlier: FloatArray | None = None
    ) -> Masks:
        """SAM's answers to those pins that are in view, to a box, and to earlier log-odds."""
        prompts = []
        if box:
            prompts.append(Prompt(*self.fine.shares(*box[:2]), Role.TOP_LEFT))
            prompts.append(Prompt(*self.fine.shares(*box[2:]), Role.BOTTOM_RIGHT))
        for (x, y), inside in pins:
            if self.fine.index((x, y)):
                prompts.append(Prompt(*self.fine.shares(x + 0.5, y + 0.5), Role(inside)))
        mask = None if earlier is None else resized(earlier, (MASK_SIDE, MASK_SIDE))
        return load_sam(self.hardware).masks(self._embedding, prompts, mask)


def close_up(box: Box, photo: Size, most_share: float) -> Box | None:
    """A box with its surroundings, unless that is more than a share of the photo."""
    around = box.grown(CONTEXT, photo).grown(LEAST_CONTEXT, photo)
    return around if math.prod(around.size) < most_share * math.prod(photo) else None
