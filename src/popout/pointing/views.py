"""What the networks make of a photo, or of a part of it, before any click."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray
from popout.detail.evidence import evidence
from popout.detail.stage import LEAST_SIDE, MOST_ENLARGEMENT, STRIDE
from popout.detail.views import USUAL_SQUEEZE, fast_viewer, grid
from popout.features.maps import resized
from popout.io.limits import Size
from popout.io.photo import Photo
from popout.io.profiles import to_srgb
from popout.networks.hardware import Hardware
from popout.networks.sam import FIRMEST, MASK_SIDE, Mask, Prompt, Role, load_sam
from popout.networks.sam_tensors import SIDE
from popout.networks.shipped import shipped_network
from popout.outputs.geometry import Box
from popout.outputs.grid import Grid
from popout.pointing.patches import Pin

FINE_PIXELS, ROUGH_PIXELS = 200_000, 40_000
CONTEXT, LEAST_CONTEXT = "14%", 12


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
        self.rim = _rim(self.fine, photo.size)
        viewer = fast_viewer(hardware)
        self.saliency = viewer.network(rgb, grid(box.size, viewer.cells, USUAL_SQUEEZE))
        """In log-odds, at a resolution of its own."""
        self._picture, self.colours = resized(rgb, self.fine.size), resized(rgb, self.rough.size)
        steps = cv2.morphologyEx(self.colours, cv2.MORPH_GRADIENT, np.ones((3, 3))).max(axis=2)
        self.edges = np.asarray(np.log1p(steps, dtype=np.float32))

    def place(self, pin: Pin, grid: Grid) -> tuple[int, int]:
        """The row and column of a pin that is known to be in view."""
        index = grid.index(pin.pixel)
        assert index is not None
        return index

    def masks(self, pins: Iterable[Pin], box: Box | None = None) -> list[Mask]:
        """SAM's four answers to those pins that are in view, and to a box."""
        return load_sam(self.hardware).masks(self._embedding, self._prompts(pins, box))

    def tuned_mask(
        self, pins: Iterable[Pin], box: Box | None = None, earlier: FloatArray | None = None
    ) -> Mask:
        """The tuned decoder's answer to the same, which may be to correct earlier log-odds."""
        if earlier is not None:
            earlier = resized(earlier, (MASK_SIDE, MASK_SIDE)).clip(-FIRMEST, FIRMEST)
        return load_sam(self.hardware).tuned_mask(
            self._embedding, self._prompts(pins, box), earlier
        )

    def _prompts(self, pins: Iterable[Pin], box: Box | None) -> list[Prompt]:
        prompts = []
        if box:
            prompts.append(Prompt(*self.fine.shares(*box[:2]), Role.TOP_LEFT))
            prompts.append(Prompt(*self.fine.shares(*box[2:]), Role.BOTTOM_RIGHT))
        for (x, y), inside in pins:
            if self.fine.index((x, y)):
                prompts.append(Prompt(*self.fine.shares(x + 0.5, y + 0.5), Role(inside)))
        return prompts

    def detail(self, shares: FloatArray, window: Box) -> FloatArray:
        """The detail network's log-odds in a window of the fine grid, given a map on that grid."""
        scale = np.clip(LEAST_SIDE / max(self.fine.size), 1, MOST_ENLARGEMENT)
        width, height = (STRIDE * max(1, round(side * scale / STRIDE)) for side in window.size)
        picture = resized(np.ascontiguousarray(self._picture[window.window]), (width, height))
        planes = evidence(picture, resized(shares[window.window], (width // 2, height // 2)))
        (log_odds,) = shipped_network("detail", self.hardware)(planes=planes[None])
        return resized(log_odds[0, 0], window.size)


def _rim(grid: Grid, photo: Size) -> BoolArray:
    """The outermost pixels of a grid, on those sides on which the photo goes on."""
    rim = np.zeros(grid.size[::-1], bool)
    for line, side, end in zip(
        (rim[:, 0], rim[0], rim[:, -1], rim[-1]), grid.box, (0, 0, *photo), strict=True
    ):
        line |= side != end
    return rim


def close_up(box: Box, photo: Size, most_share: float) -> Box | None:
    """A box with its surroundings, unless that is more than a share of the photo.

    Its sides are rounded outwards, so that most clicks on one object lead to the same view.
    """
    around = box.grown(CONTEXT, photo).grown(LEAST_CONTEXT, photo)
    step = 1 << max(max(around.size).bit_length() - 4, 0)
    starts, ends = np.floor_divide(around[:2], step), -np.floor_divide(around[2:], -step)
    around = Box(*(step * np.concatenate([starts, ends])).tolist()).grown(0, photo)
    return around if math.prod(around.size) < most_share * math.prod(photo) else None
