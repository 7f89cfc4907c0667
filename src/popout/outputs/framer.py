"""The faces of one segmentation and the windows around it, each found only once."""

from collections.abc import Hashable

from popout.outputs.faces import FaceFinder, Faces
from popout.outputs.framing import Layout
from popout.outputs.geometry import Box
from popout.outputs.segmentation import Segmentation
from popout.outputs.window import WindowChoice


class Framer:
    """Threads may share it: at worst two of them compute the same thing."""

    def __init__(self, segmentation: Segmentation, face_finder: FaceFinder) -> None:
        self.segmentation, self.face_finder = segmentation, face_finder
        self._faces: Faces | None = None
        self._layout: Layout | None = None
        self._windows: dict[Hashable, Box] = {}

    def faces(self) -> Faces:
        if self._faces is None:
            photo, mask = self.segmentation.photo, self.segmentation.working_mask()
            self._faces = self.face_finder(photo, mask)
        return self._faces

    def layout(self, with_faces: bool = True) -> Layout:
        if not with_faces:
            return self.segmentation.layout(Faces())
        if self._layout is None:
            self._layout = self.segmentation.layout(self.faces())
        return self._layout

    def placing(self, choice: WindowChoice) -> "Framer":
        """The framer to ask for this window, which may be one that knows just enough for it."""
        return self

    def window(self, choice: WindowChoice) -> Box:
        if choice.key not in self._windows:
            self._windows[choice.key] = choice.box(self.segmentation.photo.size, self.layout)
        return self._windows[choice.key]
