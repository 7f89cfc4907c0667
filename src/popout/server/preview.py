"""Small, quick pictures of a photo and its subject, for a client that edits."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image

from popout.arrays import UInt8Array
from popout.features.maps import with_long_side
from popout.io.limits import LONGEST_SIDE
from popout.outputs.confidence import DOUBTFUL_BELOW
from popout.outputs.overlay import grey_levels
from popout.parameters import parameter
from popout.result import Subject
from popout.tasks.base import Facts, Task

# Steep enough to read as a mask, while its edge stays smooth.
_DRAFT_SLOPE = 8


@dataclass(frozen=True, kw_only=True)
class Preview(Task):
    """Give a small picture of a photo or its subject. Of an animation it shows the first frame."""

    name = "preview"
    takes_clips = False

    show: str = parameter(
        "draft",
        "The upright `photo`, its `map`, a `draft` of the mask, which is quick, or the cut-out's "
        "`matte`. The last two are the picture's opacity.",
        choices=("photo", "map", "draft", "matte"),
    )
    side: int = parameter(1024, "The most pixels along its longer side.", low=1, high=LONGEST_SIDE)

    def format_for(self, subject: Subject) -> str:
        is_opaque_photo = self.show == "photo" and subject.photo.alpha is None
        return "jpeg" if is_opaque_photo and self.format is None else self.file_format

    @property
    def transparent(self) -> bool:
        return self.show in ("draft", "matte")

    def pictures(self, subject: Subject) -> Iterator[Image.Image]:
        photo, segmentation = subject.photo, subject.segmentation
        side = min(self.side, max(photo.size))
        if self.show == "photo":
            picture = photo.pixels(may_shrink=max(photo.size) // side).image()
            picture.thumbnail((side, side), Image.Resampling.BILINEAR)
            yield picture
        elif self.show == "map":
            yield Image.fromarray(with_long_side(grey_levels(segmentation.working_map), side))
        elif self.show == "matte":
            yield _stencil(with_long_side(segmentation.alpha(), side))
        else:
            saliency = with_long_side(grey_levels(segmentation.centred_map()), side)
            steep = ((np.arange(256) - 127.5) * _DRAFT_SLOPE + 127.5).clip(0, 255) * subject.found
            yield _stencil(steep.astype(np.uint8)[saliency])

    def facts(self, subject: Subject, *, complete: bool = False) -> Facts:
        return super().facts(subject, complete=False) | {
            "doubtful": subject.confidence < DOUBTFUL_BELOW,
            "orientation": subject.photo.orientation,
            "transparent": subject.photo.alpha is not None,
        }


def _stencil(alpha: UInt8Array) -> Image.Image:
    """White, with this opacity. A palette is encoded in half the time of two channels."""
    stencil = Image.fromarray(alpha)
    stencil.putpalette(b"\xff" * 768)
    stencil.info["transparency"] = bytes(range(256))
    return stencil
