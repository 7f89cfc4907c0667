"""What a user asks of a crop's window."""

from collections.abc import Callable

from popout.errors import SettingError
from popout.io.limits import Size
from popout.outputs.framing import Layout
from popout.outputs.geometry import Aspect, Box, Margin, aspect_ratio, largest_size

TIGHT_MARGIN = "5%"


class WindowChoice:
    """The arguments of `Subject.crop_box`, checked."""

    def __init__(
        self,
        aspect: Aspect | None,
        tight: bool,
        margin: Margin,
        favour_top: bool,
        head: bool,
        pad: bool,
    ) -> None:
        if aspect is None and not (tight or head):
            raise SettingError("a crop needs an aspect, a size, to be tight, or a head")
        if tight and head:
            raise SettingError("choose a tight crop or a head, not both")
        self.ratio = None if aspect is None else aspect_ratio(aspect)
        self.margin = margin if tight else None
        self.favour_top, self.head, self.pad = favour_top, head, pad

    def box(self, photo: Size, layout: Callable[[bool], Layout]) -> Box:
        """`layout` is called only if there is a choice, and is told whether faces matter."""
        largest = self.margin is None and not self.head
        if self.ratio and largest and largest_size(photo, self.ratio) == photo:
            return Box(0, 0, *photo)
        return layout(self.favour_top or self.head or self.pad).window(
            self.ratio, self.margin, favour_top=self.favour_top, head=self.head, pad=self.pad
        )
