"""What every task has."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar

from popout.errors import SettingError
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
    needs_faces: ClassVar[bool] = False
    keeps_jpeg: ClassVar[bool] = False
    """Whether a JPEG gives JPEGs when no format is named."""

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
        "`png`, `webp`, `avif` or `jpeg`. By default that of the file to write, or else PNG; "
        "a crop of a JPEG is a JPEG.",
        metavar="NAME",
    )
    quality: int = parameter(DEFAULT_QUALITY, "Of WebP, AVIF and JPEG.", low=1, high=100)
    pipeline: RefinementConfig = field(default_factory=PipelineConfig)

    def __post_init__(self) -> None:
        from popout.io.encode import NO_ALPHA_IN_JPEG
        from popout.outputs.objects import kept_count

        super().__post_init__()
        kept_count(self.keep)
        self._check_choice()
        if self.file_format == "jpeg" and self.transparent:
            raise SettingError(NO_ALPHA_IN_JPEG)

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
        from popout.io.encode import format_named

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

        format = format or self.format_for(subject)
        return [encode(each, format, self.quality) for each in self.pictures(subject)]

    def facts(self, subject: "Subject", *, with_faces: bool = True) -> Facts:
        """Faces take time to find, which a run that prints no JSON may save."""
        frames, warnings = subject.photo.frames, self.warnings(subject)
        facts: Facts = {
            "size": list(subject.photo.size),
            **({"frames": frames} if frames > 1 else {}),
            "found": subject.found,
            "confidence": round(subject.confidence, 3),
        }
        if with_faces or self.needs_faces:
            facts |= {"focus": list(subject.focus), "faces": [list(box) for box in subject.faces]}
        return facts | self._own_facts(subject) | ({"warnings": warnings} if warnings else {})

    def warnings(self, subject: "Subject") -> list[str]:
        """What the user should know of the pictures, each in a few words."""
        return []

    def _own_facts(self, subject: "Subject") -> Facts:
        objects = [
            {"box": list(piece.box), "area": piece.area, "score": round(piece.score, 3)}
            for piece in subject.objects
        ]
        return {"objects": objects}
