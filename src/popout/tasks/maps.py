"""`detect` and `refine`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from popout.errors import SettingError
from popout.parameters import parameter
from popout.tasks.base import Task
from popout.tasks.options import Option
from popout.tasks.pipeline_config import RefinementConfig

if TYPE_CHECKING:
    from PIL.Image import Image

    from popout.result import Subject

_CLEAR_ENOUGH = 0.7


@dataclass(frozen=True, kw_only=True)
class Detect(Task):
    """Give the saliency map, the mask or the matte of a photo or a clip."""

    name = "detect"
    writes_coco = True

    mask: bool = parameter(False, "Give a mask of 0 and 255 instead of the map.")
    alpha: bool = parameter(False, "Give the matte, a cut-out's opacity, instead of the map.")
    overlay: bool = parameter(False, "Draw the map on the photo.")

    def __post_init__(self) -> None:
        super().__post_init__()
        chosen = [f"--{name}" for name in ("mask", "alpha", "overlay") if getattr(self, name)]
        if len(chosen) > 1:
            raise SettingError(f"choose one of {' and '.join(chosen)}")

    @property
    def is_grey(self) -> bool:
        return not self.overlay

    def _is_beyond_doubt(self, subject: "Subject") -> bool:
        """A map that is mostly clear. A model judges its own maps, at no cost."""
        from popout.outputs.confidence import clear_share

        if self.alpha or getattr(self.pipeline, "model", None) or not subject.found:
            return False
        return clear_share(subject.segmentation.centred_map()) >= _CLEAR_ENOUGH

    def pictures(self, subject: "Subject") -> "Iterator[Image]":
        if self.overlay:
            yield subject.overlay()
        elif self.alpha:
            yield subject.alpha_image()
        else:
            yield subject.mask_image() if self.mask else subject.map_image()


@dataclass(frozen=True, kw_only=True)
class Refine(Detect):
    """Improve a saliency map that was made elsewhere."""

    name = "refine"
    takes_prior = True
    takes_clips = False

    pipeline: RefinementConfig = field(default_factory=RefinementConfig)

    @classmethod
    def options(cls) -> dict[str, Option]:
        """Without those of masks, which would leave nothing to refine."""
        of_masks = ("masks", "class", "mask_orientation")
        return {name: each for name, each in super().options().items() if name not in of_masks}
