"""The subject of each frame in turn."""

from collections.abc import Callable

from popout.io.photo import Source
from popout.pipeline import Pipeline
from popout.result import Subject


class Tracker:
    """Call it with each frame of one clip, in order. `shot` counts the cuts so far.

    `choose` turns the first frame's subject into the one to follow. `rough` is several times
    quicker, and good enough to place a window: pass it when the subjects go to a `Reframer`.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        choose: Callable[[Subject], Subject] | None = None,
        *,
        rough: bool = False,
    ) -> None:
        self._pipeline, self._choose = pipeline, choose
        self.shot = 0

    def __call__(self, frame: Source) -> Subject:
        subject = self._pipeline(frame)
        return self._choose(subject) if self._choose else subject
