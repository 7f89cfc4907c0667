"""What every task has."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, ClassVar

from popout.errors import InputError, SettingError
from popout.io.defaults import DEFAULT_QUALITY
from popout.parameters import parameter
from popout.storage.location import Location
from popout.tasks.options import Options
from popout.tasks.pipeline_config import PipelineConfig, RefinementConfig

if TYPE_CHECKING:
    from PIL.Image import Image

    from popout.io.labels import Reading
    from popout.io.masks import Labels
    from popout.io.photo import Source
    from popout.result import Subject
    from popout.tasks.footage import Footage, Pictures

Facts = dict[str, Any]
"""What `--json` tells of a photo."""


@dataclass(frozen=True, kw_only=True)
class Task(Options, ABC):
    """How to find a photo's subject, and what to make of it. It checks its options when it is made.

    A subclass's docstring is the help of its command and of its route.
    """

    name: ClassVar[str]
    takes_prior: ClassVar[bool] = False
    """Whether each photo comes with a map that was made elsewhere."""
    prints_boxes: ClassVar[bool] = False
    """Whether its command has something to show without `-o` or `--json`."""
    writes_coco: ClassVar[bool] = False
    """Whether its command offers `--coco`."""
    takes_clips: ClassVar[bool] = True
    """Whether it goes through all of a clip. Otherwise it takes an animation's first frame."""
    keeps_jpeg: ClassVar[bool] = False
    """Whether a JPEG gives JPEGs when no format is named."""
    keeps_alpha: ClassVar[bool] = False
    """Whether its pictures are transparent where the photo is."""

    at: tuple[str, ...] = parameter(
        (),
        "Take only the object at this point, in pixels or percent: 410,620 or 50%,40%.",
        metavar="X,Y",
    )
    box: str | None = parameter(
        None, "Take only the object in this box, in pixels or percent.", metavar="L,T,R,B"
    )
    add: tuple[str, ...] = parameter((), "Add the part at this point.", metavar="X,Y")
    remove: tuple[str, ...] = parameter((), "Remove the part at this point.", metavar="X,Y")
    masks: Location | bytes | None = parameter(
        None,
        "Take the subject from a mask instead of looking for it. A command also takes a folder of "
        "masks named like the photos, or annotations.",
        metavar="FILE|FOLDER",
    )
    classes: tuple[str, ...] = parameter(
        (),
        "The class in the masks that is the subject: its name, its number, or its colour as R,G,B. "
        "By default everything but the background.",
        name="class",
        metavar="NAME|NUMBER",
    )
    mask_orientation: str | None = parameter(
        None,
        "Whether masks were drawn after or before EXIF turned their photos. Needed only where the "
        "sizes do not show it.",
        choices=("upright", "stored"),
    )
    strokes: Location | bytes | None = parameter(
        None,
        "A picture of brush strokes: white adds, black removes, and transparent changes nothing.",
        metavar="FILE",
    )
    keep: str = parameter(
        "all",
        "Which of the subject's objects to keep: `all`, the `largest`, or with N the N largest.",
        metavar="all|largest|N",
    )
    format: str | None = parameter(
        None,
        "`png`, `webp`, `avif`, `jpeg`, `gif`, `mp4`, `mov`, `webm` or `mkv`. By default that of "
        "the file to write, or else PNG; a crop of a JPEG is a JPEG, and a video gives a video.",
        metavar="NAME",
    )
    quality: int = parameter(DEFAULT_QUALITY, "Of WebP, AVIF, JPEG and video.", low=1, high=100)
    pipeline: RefinementConfig = field(default_factory=PipelineConfig)

    def __post_init__(self) -> None:
        from popout.io.output_formats import FORMATS, no_alpha_in
        from popout.outputs.objects import kept_count

        super().__post_init__()
        kept_count(self.keep)
        self._check_choice()
        if self.transparent and not FORMATS[self.file_format].has_alpha:
            raise SettingError(no_alpha_in(self.file_format))

    def _check_choice(self) -> None:
        from popout.pointing.coordinates import parsed_box, parsed_points

        for point in (*self.at, *self.add, *self.remove):
            parsed_points(point)
        if self.box is not None:
            parsed_box(self.box)
        if self.masks is None and (self.classes or self.mask_orientation):
            raise SettingError("--class and --mask-orientation say how to read --masks")
        if isinstance(self.strokes, Location) and not self.strokes.is_file():
            raise SettingError(f"{self.strokes}: is not a picture of strokes")

    @property
    def reading(self) -> "Reading":
        """Of the masks."""
        from popout.io.labels import Reading

        return Reading.of(self.classes, self.mask_orientation)

    @property
    def needs_pointing(self) -> bool:
        """Whether it needs SAM, which may have to be downloaded."""
        return bool(self.at or self.box or self.add or self.remove)

    def files(self) -> list[Location]:
        """Without the masks, of which each photo's job watches only its own."""
        return [file for file in super().files() if file is not self.masks]

    @property
    def file_format(self) -> str:
        from popout.io.output_formats import format_named

        return format_named(self.format or "png")

    @property
    def tags(self) -> tuple[str, ...]:
        """What each picture adds to its file's name."""
        return ("",)

    @property
    def splits(self) -> bool:
        """Whether it makes a picture of each object, and so uses only the first few of its tags."""
        return False

    @property
    def transparent(self) -> bool:
        """Whether every picture needs a format with alpha."""
        return False

    @property
    def is_grey(self) -> bool:
        """Whether its pictures are masks or maps."""
        return False

    def fixed_sizes(self) -> dict[str, tuple[int, int]]:
        """The options that set a picture's width and height, which a server must limit."""
        return {}

    def load(self, threads: int) -> None:
        """Whatever it needs, so that a missing network is one error and not one for each photo."""
        if self.masks is None:
            self.pipeline.load(threads)
        if self.needs_pointing:
            from popout.networks.sam import load_sam

            load_sam(self.pipeline.hardware(threads))

    def detected(
        self, sources: "Sequence[Source]", threads: int, labels: "Labels | None" = None
    ) -> "Subject":
        """What the pipeline finds, or what the masks mark.

        `sources` are the photo, and then its map if the task takes one, or the masks of `labels`.
        """
        if self.masks is None:
            return self.pipeline.load(threads)(*sources)
        from popout.io.fetch import fetched
        from popout.io.pairing import by_position
        from popout.pipeline import masked

        photo, *masks = sources
        limit = self.pipeline.max_megapixels
        if labels is None:
            (labels,) = by_position([fetched(self.masks, limit)], self.reading)
        else:
            labels = replace(labels, sources=tuple(masks))
        return masked(photo, labels, self.pipeline.hardware(threads), limit)

    def chosen(self, subject: "Subject") -> "Subject":
        """What the user's options make of the `detected` subject, which does not change."""
        from popout.io.fetch import fetched
        from popout.outputs.objects import kept_count

        if self.at or self.box:
            subject = subject.select(self.at, self.box)
        if self.add or self.remove:
            subject = subject.edit(self.add, self.remove)
        if self.strokes is not None:
            subject = subject.paint(fetched(self.strokes, self.pipeline.max_megapixels))
        return subject.keep(kept_count(self.keep) or "all")

    @abstractmethod
    def pictures(self, subject: "Subject") -> "Iterator[Image]":
        """One for each tag."""

    def format_for(self, subject: "Subject") -> str:
        stays_jpeg = self.keeps_jpeg and self.format is None and subject.photo.is_jpeg
        return "jpeg" if stays_jpeg else self.file_format

    def encoded(self, subject: "Subject", format: str | None = None) -> list[bytes]:
        """A file's content for each picture."""
        from popout.io.encode import encode
        from popout.io.output_formats import FORMATS

        format = format or self.format_for(subject)
        if FORMATS[format].holds == "video":
            raise InputError(f"{subject.photo.name}: is a still picture, and {format} is for clips")
        return [encode(each, format, self.quality) for each in self.pictures(subject)]

    def takes_frames(self, source: object, format: str | None = None) -> bool:
        """Whether it is worked on as a clip. A still format gets an animation's first frame."""
        from popout.io.clips import is_clip, is_video
        from popout.io.output_formats import FORMATS

        still = FORMATS[format or self.file_format].holds == "photo"
        return self.takes_clips and (is_video(source) if still else is_clip(source))

    def video_format(self, name: str) -> str:
        """For a video of this name, when no format is named. It keeps its own if that is fit."""
        own = PurePath(name).suffix[1:].lower()
        if self.transparent or self.is_grey:
            return "webm"
        return own if own in ("mov", "webm", "mkv") else "mp4"

    def check_for_clips(self) -> None:
        """Refuses the options that make no sense for a clip."""

    def follow(self, footage: "Footage") -> None:
        """Goes through a clip for its facts alone."""
        for _ in footage.boxed_subjects():
            pass

    def clip_pictures(self, footage: "Footage") -> "Pictures":
        """Each frame's pictures, which have the same sizes throughout."""
        return ((frame, self.pictures(subject)) for frame, subject in footage.boxed_subjects())

    def facts(self, subject: "Subject", *, complete: bool = True) -> Facts:
        """Unless they are to be `complete`, only those that a batch's report needs."""
        frames, warnings = subject.photo.frames, self.warnings(subject)
        facts: Facts = {
            "size": list(subject.photo.size),
            **({"frames": frames} if frames > 1 else {}),
            "found": subject.found,
        }
        if complete or not self._is_beyond_doubt(subject):
            facts["confidence"] = round(self.confidence(subject), 3)
        if complete:
            facts |= {"focus": list(subject.focus), "faces": [list(box) for box in subject.faces]}
        if complete or self.prints_boxes:
            facts |= self._own_facts(subject)
        return facts | ({"warnings": warnings} if warnings else {})

    def confidence(self, subject: "Subject") -> float:
        """How far its pictures can be trusted, from 0 to 1."""
        return subject.confidence

    def _is_beyond_doubt(self, subject: "Subject") -> bool:
        """Whether a report can do without the confidence, which may take a second look."""
        return False

    def warnings(self, subject: "Subject") -> list[str]:
        """What the user should know of the pictures, each in a few words."""
        return []

    def _own_facts(self, subject: "Subject") -> Facts:
        objects = [
            {"box": list(piece.box), "area": piece.area, "score": round(piece.score, 3)}
            for piece in subject.objects
        ]
        return {"objects": objects}
