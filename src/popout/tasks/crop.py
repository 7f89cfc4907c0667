"""`crop`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from popout.errors import SettingError
from popout.parameters import parameter
from popout.tasks.base import Facts, Task

if TYPE_CHECKING:
    from PIL.Image import Image

    from popout.outputs.geometry import Box
    from popout.result import Subject


@dataclass(frozen=True, kw_only=True)
class Crop(Task):
    """Crop a photo around its subject."""

    name = "crop"
    prints_boxes = True

    aspects: tuple[str, ...] = parameter(
        (), "The crop's shape, such as 9:16.", name="aspect", short="a", metavar="W:H"
    )
    size: str | None = parameter(
        None, "Resize to fit this, such as 1080x1920. Alone, it is also the aspect.", metavar="WxH"
    )
    tight: bool = parameter(False, "Frame the subject instead of taking the largest window.")
    margin: str | None = parameter(
        None, "Crop tight, with this much around the subject. By default 5%.", metavar="PIXELS|N%"
    )
    favour_top: bool = parameter(
        True, "Keep the head of a subject that is too tall, rather than most of its area."
    )

    def __post_init__(self) -> None:
        from popout.outputs.geometry import aspect_ratio, margin_pixels

        super().__post_init__()
        if not (self.aspects or self.size or self.tight or self.margin):
            raise SettingError("crop needs --aspect, --size or --tight")
        margin_pixels(self.margin or 0, 0)
        self.fixed_sizes()
        for aspect in self.aspects:
            aspect_ratio(aspect)

    def fixed_sizes(self) -> dict[str, tuple[int, int]]:
        from popout.outputs.geometry import pixel_size

        return {} if self.size is None else {"size": pixel_size(self.size)}

    def _shapes(self) -> dict[str, str | None]:
        """The aspect of each crop, by its tag."""
        aspects = self.aspects or ([self.size] if self.size else [])
        tagged = {"_" + re.sub("[:X/]", "x", aspect.strip()): aspect for aspect in aspects}
        return {**tagged} if tagged else {"_tight": None}

    def _windows(self, subject: "Subject") -> "list[tuple[Box, str | None]]":
        """Each crop's box and aspect."""
        from popout.result import TIGHT_MARGIN

        tight, margin = self.tight or self.margin is not None, self.margin or TIGHT_MARGIN
        return [
            (subject.crop_box(each, tight=tight, margin=margin, favour_top=self.favour_top), each)
            for each in self._shapes().values()
        ]

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(self._shapes())

    def pictures(self, subject: "Subject") -> "Iterator[Image]":
        from popout.outputs.crop import cropped

        return cropped(subject.photo, self._windows(subject), self.fixed_sizes().get("size"))

    def _own_facts(self, subject: "Subject") -> Facts:
        windows = self._windows(subject)
        return {"crops": [{"aspect": aspect, "box": list(box)} for box, aspect in windows]}
