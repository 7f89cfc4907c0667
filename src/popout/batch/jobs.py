"""One photo's work. A job holds paths and settings, so any executor can run it anywhere."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from popout.batch.analysis import Analysis
from popout.batch.recipes import Facts, Recipe
from popout.errors import PopoutError, SettingError
from popout.io.atomic import write_atomically
from popout.io.decode import NamedBytes, check_header
from popout.io.defaults import DEFAULT_QUALITY
from popout.io.encode import NO_ALPHA_IN_JPEG, encode
from popout.io.folders import Stamp, current_stamp
from popout.io.photo import Source
from popout.io.urls import Place, Url
from popout.result import Subject

PIPE = "-"
_HEADER_BYTES = 2**20
_LARGE_BYTES = 2**25


@dataclass(frozen=True)
class Task:
    """What all jobs of a batch share."""

    analysis: Analysis
    recipe: Recipe
    format: str = "png"
    quality: int = DEFAULT_QUALITY

    def __post_init__(self) -> None:
        if self.format == "jpeg" and self.recipe.transparent:
            raise SettingError(NO_ALPHA_IN_JPEG)

    def subject(self, sources: Sequence[Source], threads: int) -> Subject:
        """`sources` are the photo, and for refinement its map."""
        return self.analysis.pipeline(threads)(*sources).keep(self.recipe.keep)

    def encoded(self, subject: Subject) -> list[bytes]:
        """A file's content for each of the recipe's tags."""
        return [encode(each, self.format, self.quality) for each in self.recipe.pictures(subject)]

    def files(self) -> list[Place]:
        """What every job reads."""
        model = self.analysis.model
        return [*self.recipe.files(), *([model] if model else [])]

    def absolute(self) -> "Task":
        """The same, wherever the working directory is."""
        analysis = replace(
            self.analysis, model=self.analysis.model and self.analysis.model.absolute()
        )
        return replace(self, analysis=analysis, recipe=self.recipe.absolute())


@dataclass(frozen=True)
class Job:
    task: Task
    sources: tuple[Place | bytes, ...]
    """The photo, and for refinement its map. Bytes came from standard input."""
    outputs: tuple[Place, ...] | None
    """A file for each of the recipe's tags, or none. None returns the picture in the record."""

    @property
    def name(self) -> str:
        return PIPE if isinstance(self.sources[0], bytes) else str(self.sources[0])


@dataclass(frozen=True)
class Record:
    """How a job went."""

    input: str
    status: Literal["done", "skipped", "failed"]
    outputs: tuple[Place, ...] = ()
    facts: Facts = field(default_factory=dict)
    error: str | None = None
    picture: bytes | None = None
    stamps: tuple[Stamp | None, ...] = ()
    """Of the outputs, as they were written."""

    def as_json(self) -> dict[str, Any]:
        return {
            "input": self.input,
            "status": self.status,
            "outputs": [str(path) for path in self.outputs],
            **self.facts,
            "error": self.error,
        }


def run(job: Job, threads: int = 1) -> Record:
    """Does not raise: one bad file must not stop the others."""
    task, facts = job.task, {}
    try:
        subject = task.subject([_fetched(each, task) for each in job.sources], threads)
        facts = task.recipe.facts(subject)
        if job.outputs == ():
            return Record(job.name, "done", facts=facts)
        encoded = task.encoded(subject)
        if job.outputs is None:
            return Record(job.name, "done", facts=facts, picture=encoded[0])
        for path, content in zip(job.outputs, encoded, strict=True):
            write_atomically(path, content)
        stamps = tuple(map(current_stamp, job.outputs))
        return Record(job.name, "done", job.outputs, facts, stamps=stamps)
    except Exception as error:
        return Record(job.name, "failed", facts=facts, error=_explained(error, job.name))


def _fetched(source: Place | bytes, task: Task) -> Source:
    if not isinstance(source, Url):
        return source
    size = (source.stamp() or [0])[0]
    if size and size > _LARGE_BYTES:
        start = NamedBytes.of(str(source), source.read_bytes(_HEADER_BYTES))
        check_header(start, task.analysis.max_megapixels)
    return NamedBytes.of(str(source), source.read_bytes())


def _explained(error: Exception, name: str) -> str:
    """One line that starts with the photo's name."""
    cause = str(error) if isinstance(error, PopoutError) else " ".join(repr(error).split())
    return f"{name}: {cause.removeprefix('image: ' if name == PIPE else f'{name}: ')}"
