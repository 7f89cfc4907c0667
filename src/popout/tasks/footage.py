"""A task's work on an animation or a video."""

import statistics
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from tempfile import TemporaryFile
from typing import BinaryIO, cast

from PIL import Image

from popout.errors import InputError
from popout.io.clips import Clip, Frame
from popout.io.clips.writing import clip_writer
from popout.io.masks import Labels
from popout.io.output_formats import FORMATS, check_sides, no_alpha_in
from popout.io.photo import Source
from popout.pipeline import Pipeline
from popout.progress import OnFrame, unwatched
from popout.result import Subject
from popout.tasks.base import Facts, Task
from popout.tracking import Tracked, tracked

Scratch = Callable[[], AbstractContextManager[BinaryIO]]
"""Gives a temporary file."""
Pictures = Iterator[tuple[Frame, Iterable[Image.Image]]]
"""Each frame, with a picture for each of a task's tags."""

# Confidence can cost as much as tracking does, and changes little from frame to frame.
_SECONDS_BETWEEN_CONFIDENCES = 0.5


class Footage:
    """A clip, as one task goes through it. It keeps the first subject and a few numbers a frame."""

    first: Subject
    """The first frame's subject, once `subjects` has given it."""

    def __init__(
        self,
        task: Task,
        clip: Clip,
        threads: int,
        on_frame: OnFrame = unwatched,
        scratch: Scratch = TemporaryFile,
        masks: Sequence[Source] = (),
        labels: Labels | None = None,
    ) -> None:
        """`masks` and `labels` are those of the first frame, as `Task.detected` takes them."""
        self._masks, self._labels = masks, labels
        self.clip, self.scratch = clip, scratch
        self._task, self._threads, self._on_frame = task, threads, on_frame
        self.own_facts: Facts = {}
        """What the task has to tell, which takes the place of what it tells of the first frame."""
        self.warnings: list[str] = []
        self._times: list[float] = []
        self._cuts: list[int] = []
        self._confidences: list[float] = []
        self._duration, self.found = 0.0, False
        task.check_for_clips()

    def frames(self, step: str, *, rough: bool = False) -> Iterator[Frame]:
        """One pass over the clip, whose progress is shown as `step`."""
        for done, frame in enumerate(self.clip.frames(rough=rough)):
            self._on_frame(step, done, self.clip.count)
            yield frame

    def subjects(self, *, rough: bool = False) -> Iterator[tuple[Frame, Tracked]]:
        """The pass that follows the subject. `rough` is quicker, and enough to place a window."""
        pipeline = cast(Pipeline, self._task.pipeline.load(self._threads))
        ahead: deque[Frame] = deque()

        def pictures() -> Iterator[Source]:
            for frame in self.frames("following", rough=rough):
                ahead.append(frame)
                yield frame.pixels

        next_confidence = 0.0
        for number, followed in enumerate(tracked(pictures(), pipeline, self._chosen, rough=rough)):
            frame, subject = ahead.popleft(), followed.subject
            if not number:
                self.first = subject
            if followed.shot > len(self._cuts):
                self._cuts.append(number)
            if self._duration >= next_confidence and subject.found:
                self._confidences.append(self._task.confidence(subject))
                self.found = True
                next_confidence = self._duration + _SECONDS_BETWEEN_CONFIDENCES
            self._times.append(round(frame.time, 6))
            self._duration += frame.duration
            yield frame, followed

    def _chosen(self, subject: Subject) -> Subject:
        if self._task.masks is not None:
            sources = [subject.photo.pixels().image(), *self._masks]
            subject = self._task.detected(sources, self._threads, self._labels)
        return self._task.chosen(subject)

    def boxed_subjects(self) -> Iterator[tuple[Frame, Subject]]:
        """`subjects`, noting the box around each for the facts."""
        boxes = self.own_facts["boxes"] = []
        for frame, (subject, *_) in self.subjects():
            box = subject.segmentation.bounds()
            boxes.append(box and [*box])
            yield frame, subject

    def write(self, files: Sequence[BinaryIO], format: str) -> None:
        """A file for each of the task's tags."""
        task, clip = self._task, self.clip
        if FORMATS[format].holds == "photo":
            raise InputError(
                f"is a video, and {format} holds only a still picture: write MP4 or GIF"
            )
        transparent = task.transparent or (task.keeps_alpha and clip.is_transparent())
        if transparent and not FORMATS[format].has_alpha:
            raise InputError(no_alpha_in(format))
        for size in task.fixed_sizes().values():
            check_sides(size, format)
        with ExitStack() as stack:
            writers = [
                stack.enter_context(clip_writer(file, format, clip, task.quality)) for file in files
            ]
            for frame, pictures in task.clip_pictures(self):
                for writer, picture in zip(writers, pictures, strict=True):
                    check_sides(picture.size, format)
                    writer.add(picture.convert("RGBA") if transparent else picture, frame)
        self.warnings += clip.losses(as_video=FORMATS[format].holds == "video")

    def facts(self) -> Facts:
        """Those of the first frame, as for a photo, and those of the whole clip."""
        facts = self._task.facts(self.first) | {
            "found": self.found,
            "confidence": round(statistics.median(self._confidences or [0]), 3),
            "frames": len(self._times),
            "duration": round(self._duration, 6),
            "times": self._times,
            "cuts": self._cuts,
        }
        facts.pop("warnings", None)
        return facts | self.own_facts | ({"warnings": self.warnings} if self.warnings else {})
