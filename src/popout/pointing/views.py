"""What the networks make of a photo, or of a part of it, before any click."""

from collections.abc import Iterable

from popout.arrays import FloatArray
from popout.detail.views import USUAL_SQUEEZE, fast_viewer, grid
from popout.features.maps import resized
from popout.io.photo import Photo
from popout.io.profiles import to_srgb
from popout.networks.hardware import Hardware
from popout.networks.sam import MASK_SIDE, Masks, Prompt, Role, load_sam
from popout.networks.sam_tensors import SIDE
from popout.outputs.geometry import Box
from popout.outputs.grid import Grid
from popout.pointing.patches import Pin

VIEW_PIXELS = 200_000


class View:
    """A box of a photo. Its maps lie on `grid`, and SAM's on `coarse`. Threads may share it."""

    def __init__(self, photo: Photo, box: Box, hardware: Hardware) -> None:
        self.hardware = hardware
        self.grid, self.coarse = Grid.of(box, VIEW_PIXELS), Grid(box, (MASK_SIDE, MASK_SIDE))
        if box.size == photo.size:
            rgb = photo.reduced(2 * SIDE**2)
        else:
            pixels = photo.analysed().part(box)
            rgb = to_srgb(
                resized(pixels.flattened(), Grid.of(box, 2 * SIDE**2).size), pixels.profile
            )
        self.rgb = resized(rgb, self.grid.size)
        self._embedding = load_sam(hardware).embedding(rgb)
        viewer = fast_viewer(hardware)
        self.saliency = viewer.network(rgb, grid(box.size, viewer.cells, USUAL_SQUEEZE))
        """In log-odds, at a resolution of its own."""

    def masks(
        self, pins: Iterable[Pin], box: Box | None = None, earlier: FloatArray | None = None
    ) -> Masks:
        """SAM's answers to those pins that are in view, to a box, and to an earlier mask."""
        prompts = []
        if box:
            prompts.append(Prompt(*self.grid.shares(*box[:2]), Role.TOP_LEFT))
            prompts.append(Prompt(*self.grid.shares(*box[2:]), Role.BOTTOM_RIGHT))
        for (x, y), inside in pins:
            if self.grid.index((x, y)):
                prompts.append(Prompt(*self.grid.shares(x + 0.5, y + 0.5), Role(inside)))
        return load_sam(self.hardware).masks(self._embedding, prompts, earlier)
