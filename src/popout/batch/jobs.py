"""One photo's work. A job holds paths and settings, so any executor can run it anywhere."""

from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from popout.batch.fingerprints import photo_marks
from popout.errors import explained
from popout.io.annotations.coco import entry_of
from popout.io.fetch import local_copy
from popout.io.masks import Labels
from popout.io.output_formats import format_of
from popout.progress import OnFrame, unwatched
from popout.storage.location import Location
from popout.storage.writing import Output, Written, write_outputs
from popout.tasks.base import Facts, Task

PIPE = "-"
COCO = "coco"
"""The fact that holds a photo's objects for `--coco`. It is too long to print."""


@dataclass(frozen=True)
class Job:
    task: Task
    sources: tuple[Location | bytes, ...]
    """The photo, and then its map or its masks. Bytes came from standard input."""
    outputs: tuple[Output, ...] | None
    """A file for each of the task's tags, or none. None returns the picture in the record."""
    as_json: bool = True
    """Whether its record is printed, and so needs every fact."""
    as_coco: bool = False
    labels: Labels | None = None
    """How to read the other sources, if they are masks."""

    @property
    def name(self) -> str:
        return PIPE if isinstance(self.sources[0], bytes) else str(self.sources[0])

    @property
    def files(self) -> tuple[Location, ...]:
        return tuple(output.location for output in self.outputs or ())

    @property
    def format(self) -> str | None:
        """None if it is left to the input, as it can be for standard output."""
        if self.files and not self.task.format:
            return format_of(self.files[0].name)
        return self.task.format and self.task.file_format

    def source_states(self) -> list[object]:
        """What changes when a source does."""
        return [s if isinstance(s, bytes) else (s.address(), s.stamp()) for s in self.sources]

    def absolute(self, task: Task) -> "Job":
        """The same, wherever the working directory is. `task` is so already."""
        sources = tuple(s if isinstance(s, bytes) else s.absolute() for s in self.sources)
        outputs = [replace(each, location=each.location.absolute()) for each in self.outputs or ()]
        return replace(self, task=task, sources=sources, outputs=self.outputs and tuple(outputs))


@dataclass(frozen=True)
class Record:
    """How a job went."""

    input: str
    status: Literal["done", "skipped", "failed"]
    outputs: tuple[Location, ...] = ()
    facts: Facts = field(default_factory=dict)
    error: str | None = None
    picture: bytes | None = None
    written: tuple[Written, ...] = ()
    photo_marks: tuple[str, ...] = ()

    def as_json(self) -> dict[str, Any]:
        return {
            "input": self.input,
            "status": self.status,
            "outputs": [str(path) for path in self.outputs],
            **{name: fact for name, fact in self.facts.items() if name != COCO},
            "error": self.error,
        }


def run(job: Job, threads: int = 1, on_frame: OnFrame = unwatched) -> Record:
    """Does not raise: one bad file must not stop the others."""
    task, facts = job.task, {}
    try:
        with ExitStack() as downloads:
            limit = task.pipeline.max_megapixels
            sources = [downloads.enter_context(local_copy(each, limit)) for each in job.sources]
            if task.takes_frames(sources[0], job.format):
                from popout.batch.clips import run_clip

                return run_clip(job, sources, threads, on_frame)
            subject = task.chosen(task.detected(sources, threads, job.labels))
        facts = task.facts(subject, complete=job.as_json)
        if job.as_coco:
            facts[COCO] = [entry_of(one.mask, one.box, one.score) for one in subject.objects]
        if job.outputs == ():
            return Record(job.name, "done", facts=facts)
        if job.outputs is None:
            return Record(job.name, "done", facts=facts, picture=task.encoded(subject)[0])
        encoded = task.encoded(subject, job.format)
        outputs, files = job.outputs[: len(encoded)], job.files[: len(encoded)]
        marks = photo_marks(job.sources[0], sources[0])
        written = write_outputs(outputs, encoded, marks)
        return Record(job.name, "done", files, facts, written=(*written,), photo_marks=marks)
    except Exception as error:
        cause = explained(error)
        if job.name == PIPE:  # The decoder's name for bytes.
            cause = cause.removeprefix("image: ")
        cause = cause.removeprefix(f"{job.name}: ")
        return Record(job.name, "failed", facts=facts, error=f"{job.name}: {cause}")
