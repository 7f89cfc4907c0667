"""`cutout`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from popout.errors import InputError, SettingError
from popout.io.defaults import MAX_MEGAPIXELS
from popout.locked_cache import locked_cache
from popout.parameters import parameter
from popout.storage.location import Location, parse_location
from popout.tasks.base import Facts, Task

if TYPE_CHECKING:
    from PIL.Image import Image

    from popout.io.photo import Source
    from popout.outputs.composition import Composition
    from popout.result import Subject
    from popout.tasks.footage import Footage, Pictures

MOST_SPLIT = 50
_SOFT_ABOVE = 2
_NOT_IN_ANY_FRAME = "no subject found in any frame; --at or another method may find one"


def _word_or_file(text: str) -> str | Location:
    from popout.outputs.background import is_word

    if is_word(text):
        return text
    picture = parse_location(text)
    if picture.stamp() is None or picture.is_folder():
        raise SettingError(f"background '{picture}' is not a colour, 'blur' or a file")
    return picture


@dataclass(frozen=True, kw_only=True)
class Cutout(Task):
    """Cut the subject out of a photo or a clip."""

    name = "cutout"

    background: str | bytes | Location = parameter(
        "transparent",
        "What goes behind the subject: `blur`, a colour such as white or #20a040, or a picture.",
        short="b",
        metavar="COLOUR|blur|IMAGE",
        parse=_word_or_file,
    )
    trim: bool = parameter(False, "Crop the result to the subject.")
    margin: str | None = parameter(
        None,
        "Trim, and leave this much around the subject: pixels, or a share such as 5%.",
        metavar="PIXELS|N%",
    )
    canvas: str | None = parameter(
        None, "Centre the subject on a canvas of this size, such as 2000x2000.", metavar="WxH"
    )
    fill: str | None = parameter(
        None, "How much of the canvas the subject spans. By default 85%.", metavar="N%"
    )
    shadow: bool = parameter(False, "Add a soft shadow where the subject meets the ground.")
    split: bool = parameter(
        False, "Give each object a picture of its own, trimmed or on the canvas."
    )

    def __post_init__(self) -> None:
        from popout.outputs.background import backdrop, is_word
        from popout.outputs.geometry import fill_share, margin_pixels

        # Text is never taken for a file's name, since it may come from a request.
        if isinstance(self.background, str) and not is_word(self.background):
            raise SettingError(f"background {self.background!r} is not a colour or 'blur'")
        super().__post_init__()
        backdrop(self._background())
        margin_pixels(self.margin or 0, 0)
        fill_share(self._fill)
        self.fixed_sizes()
        if self.canvas is None and self.fill is not None:
            raise SettingError("--fill is a share of the canvas, and needs --canvas")
        if self.canvas is not None and (self.trim or self.margin is not None):
            raise SettingError("--canvas takes neither --trim nor --margin; --fill sets its margin")
        if self.shadow and self.transparent and self.file_format == "gif":
            raise SettingError(
                "GIF cannot hold a soft shadow: write PNG or WebP, or use --background"
            )

    @property
    def _fill(self) -> str:
        from popout.outputs.placement import DEFAULT_FILL

        return DEFAULT_FILL if self.fill is None else self.fill

    def fixed_sizes(self) -> dict[str, tuple[int, int]]:
        from popout.outputs.geometry import pixel_size

        return {} if self.canvas is None else {"canvas": pixel_size(self.canvas)}

    @property
    def splits(self) -> bool:
        return self.split

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(f"_{number + 1}" for number in range(MOST_SPLIT)) if self.split else ("",)

    def _background(self) -> "Source":
        given = self.background
        return given if isinstance(given, str | bytes) else _picture(given, given.stamp())

    @property
    def transparent(self) -> bool:
        return isinstance(self.background, str) and self.background.lower() == "transparent"

    @property
    def _trims(self) -> bool:
        return self.trim or self.margin is not None or (self.split and self.canvas is None)

    def _composition(self) -> "Composition":
        from popout.outputs.composition import Composition

        placing = self._trims, self.margin or 0, self.canvas, self._fill
        return Composition(self._background(), *placing, self.shadow)

    def pictures(self, subject: "Subject") -> "Iterator[Image]":
        composition = self._composition()
        return (composition(part.segmentation) for part in self._parts(subject))

    def check_for_clips(self) -> None:
        if self.split:
            raise InputError(
                "--split takes only photos; in a clip, --at or --keep chooses an object"
            )

    def clip_pictures(self, footage: "Footage") -> "Pictures":
        from popout.outputs.clip_cutouts import StoredMattes, cutouts
        from popout.outputs.placement import Placement

        clip, composition = footage.clip, self._composition()
        matted = ((frame, found.segmentation.matte()) for frame, found in footage.boxed_subjects())
        if self._trims or self.canvas:
            with footage.scratch() as file:
                mattes = StoredMattes(matted, file)
                if not mattes.extent.any():
                    raise InputError(_NOT_IN_ANY_FRAME)
                place = composition.placement(mattes.extent, clip.size)
                yield from cutouts(clip, mattes.of(footage.frames("writing")), composition, place)
            if self.canvas:
                footage.own_facts["enlargement"] = round(place.scale, 2)
                footage.warnings += _softness(place.scale)
        else:
            yield from cutouts(clip, matted, composition, Placement.whole(clip.size))
            if not footage.found:
                raise InputError(_NOT_IN_ANY_FRAME)

    def _parts(self, subject: "Subject") -> "Iterator[Subject]":
        if self.split and (count := len(subject.objects)) > MOST_SPLIT:
            raise InputError(
                f"{subject.photo.name}: has {count} objects, and --split takes {MOST_SPLIT}; "
                f"--keep {MOST_SPLIT} chooses the largest"
            )
        # One at a time, since each holds a matte of the photo's size.
        parts, any_visible = subject.split()[:MOST_SPLIT] if self.split else [], False
        while parts:
            # Matting may find that a small piece of the map was nothing.
            if (part := parts.pop(0)).alpha_image().getbbox():
                any_visible = True
                yield part
        if not any_visible:
            yield subject

    def _enlargement(self, subject: "Subject") -> float:
        """The greatest, if there are several pictures."""
        if self.canvas is None:
            return 1
        return max(part.enlargement(self.canvas, self._fill) for part in self._parts(subject))

    def _own_facts(self, subject: "Subject") -> Facts:
        scale = {"enlargement": round(self._enlargement(subject), 2)} if self.canvas else {}
        return super()._own_facts(subject) | scale

    def warnings(self, subject: "Subject") -> list[str]:
        return _softness(self._enlargement(subject))


def _softness(times: float) -> list[str]:
    return [f"enlarged {times:.1f} times for the canvas"] if times > _SOFT_ABOVE else []


@locked_cache
def _picture(file: Location, stamp: object) -> "Source":
    """Read once in each process, until it changes."""
    from popout.io.decode import Jpeg, NamedBytes, decode_or_defer
    from popout.io.fetch import fetched
    from popout.io.photo import Photo

    source = fetched(file, MAX_MEGAPIXELS)
    decoded = decode_or_defer(source, MAX_MEGAPIXELS)
    if isinstance(decoded, Jpeg):  # Quicker to decode at each photo's size than to shrink.
        return NamedBytes.of(decoded.name, decoded.encoded)
    return Photo(source).pixels().image()
