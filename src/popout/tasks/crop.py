"""`crop`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from popout.errors import SettingError
from popout.parameters import parameter
from popout.tasks.base import Facts, Task

if TYPE_CHECKING:
    from PIL.Image import Image

    from popout.outputs.framer import Framer
    from popout.outputs.geometry import Box
    from popout.outputs.window import WindowChoice
    from popout.result import Subject
    from popout.tasks.footage import Footage, Pictures

_LOSS_WORTH_TELLING = 0.02
_NO_FACE = "no face was found to frame"
_FRAMES_BETWEEN_FACES = 5


@dataclass(frozen=True, kw_only=True)
class Crop(Task):
    """Crop a photo or a clip around its subject, and keep its faces."""

    name = "crop"
    prints_boxes = True
    keeps_jpeg = True
    keeps_alpha = True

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
        True, "Keep the subject's faces, or else its top, rather than most of its area."
    )
    head: bool = parameter(False, "Frame head and shoulders, by default in a square.")
    window: str | None = parameter(
        None,
        "Crop to this very window, in pixels or percent. With `pad` it may reach beyond the photo.",
        metavar="L,T,R,B",
    )
    pad: str | None = parameter(
        None,
        "Where the subject would be cut, fit it all in and fill the rest with this.",
        metavar="blur|COLOUR",
    )

    def __post_init__(self) -> None:
        from popout.outputs.background import padding
        from popout.outputs.geometry import aspect_ratio, margin_pixels
        from popout.pointing.coordinates import parsed_box

        super().__post_init__()
        frames = self.aspects or self.tight or self.margin or self.head
        if self.window is not None:
            parsed_box(self.window)
            if frames:
                raise SettingError("--window takes none of --aspect, --tight, --margin and --head")
        elif not (frames or self.size):
            raise SettingError("crop needs --aspect, --size, --tight, --head or --window")
        if self.head and (self.tight or self.margin is not None):
            raise SettingError("--head frames the head, so it takes neither --tight nor --margin")
        padding(self.pad)
        margin_pixels(self.margin or 0, 0)
        self.fixed_sizes()
        for aspect in self.aspects:
            aspect_ratio(aspect)

    def fixed_sizes(self) -> dict[str, tuple[int, int]]:
        from popout.outputs.geometry import pixel_size

        return {} if self.size is None else {"size": pixel_size(self.size)}

    def _shapes(self) -> dict[str, str | None]:
        """The aspect of each crop, by its tag."""
        if aspects := self.aspects or ([self.size] if self.size else []):
            return {"_" + re.sub("[:X/]", "x", aspect.strip()): aspect for aspect in aspects}
        if self.head:
            return {"_head": "1:1"}
        return {"_window" if self.window else "_tight": None}

    def _framing(self) -> dict[str, Any]:
        """The keywords of `crop_box`."""
        from popout.outputs.window import TIGHT_MARGIN

        return {
            "tight": self.tight or self.margin is not None,
            "margin": self.margin or TIGHT_MARGIN,
            "favour_top": self.favour_top,
            "head": self.head,
            "pad": self.pad is not None,
        }

    def _choices(self) -> "list[WindowChoice]":
        from popout.outputs.window import WindowChoice

        return [WindowChoice(aspect, **self._framing()) for aspect in self._shapes().values()]

    def _basis(self, subject: "Subject") -> "Subject":
        """The result that places the windows, and of which the facts and warnings tell."""
        from popout.result import window_basis

        return subject if self.window else window_basis(subject, self._choices()[0])

    def facts(self, subject: "Subject", *, complete: bool = True) -> Facts:
        return super().facts(self._basis(subject), complete=complete)

    def confidence(self, subject: "Subject") -> float:
        """That of its windows, which most flaws of an outline do not move."""
        if self.window:
            return 1.0
        basis = self._basis(subject)
        if not basis.found:
            return 0.0
        if self.needs_pointing or self.masks is not None or self.strokes is not None:
            return 1.0
        placed = zip(self._choices(), self._framers(subject), strict=True)
        return min(each.confidence(framer.window(each), framer.layout()) for each, framer in placed)

    def _framers(self, subject: "Subject") -> "list[Framer]":
        """What placed each window, and so can tell what that loses."""
        framer = self._basis(subject).framer
        return [framer] if self.window else [*map(framer.placing, self._choices())]

    def _windows(self, subject: "Subject") -> "list[tuple[Box, str | None]]":
        """Each crop's box and aspect."""
        if self.window is not None:
            return [self._given_window(self.window, subject)]
        framing = self._framing()
        return [(subject.crop_box(aspect, **framing), aspect) for aspect in self._shapes().values()]

    def _given_window(self, window: str, subject: "Subject") -> "tuple[Box, str]":
        """One that has the shape of `size`, to the nearest pixel, is resized to just that."""
        from popout.outputs.geometry import aspect_ratio, largest_size
        from popout.pointing.coordinates import window_in

        box = window_in(window, subject.photo, may_overhang=self.pad is not None)
        if self.size:
            fitted = largest_size(box.size, aspect_ratio(self.size))
            if box.size[0] - fitted[0] <= 1 and box.size[1] - fitted[1] <= 1:
                return box, self.size
        return box, "{}:{}".format(*box.size)

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(self._shapes())

    def pictures(self, subject: "Subject") -> "Iterator[Image]":
        from popout.outputs.background import padding
        from popout.outputs.crop import cropped

        size, limit = self.fixed_sizes().get("size"), self.pipeline.max_megapixels
        return cropped(subject.photo, self._windows(subject), size, padding(self.pad), limit)

    def _paths(self, footage: "Footage") -> "list[tuple[list[Box], str | None]]":
        """Each crop's box in every frame, and its aspect."""
        from popout.tracking.reframing import Reframer

        reframer, count, lacks_face = Reframer(), 0, self.head
        for frame, followed in footage.subjects(rough=True):
            reframer.add(followed, frame.time)
            if lacks_face and count % _FRAMES_BETWEEN_FACES == 0:
                lacks_face = not followed.subject.faces
            count += 1
        footage.warnings += [_NO_FACE] * lacks_face
        if self.window is None:
            paths = [
                *zip(map(reframer.boxes, self._choices()), self._shapes().values(), strict=True)
            ]
        else:
            paths = [([box] * count, aspect) for box, aspect in self._windows(footage.first)]
        footage.own_facts["crops"] = [
            _crop_facts(footage.first.framer, boxes[0], aspect) | {"boxes": [*map(list, boxes)]}
            for boxes, aspect in paths
        ]
        return paths

    def follow(self, footage: "Footage") -> None:
        self._paths(footage)

    def clip_pictures(self, footage: "Footage") -> "Pictures":
        from popout.io.photo import Photo
        from popout.outputs.background import padding
        from popout.outputs.crop import cropped, steady_size

        clip, size, pad = footage.clip, self.fixed_sizes().get("size"), padding(self.pad)
        paths = [
            (boxes, steady_size(boxes, aspect, size, clip.size, clip.max_megapixels))
            for boxes, aspect in self._paths(footage)
        ]
        for number, frame in enumerate(footage.frames("writing")):
            photo = Photo(frame.pixels, clip.max_megapixels)
            if pad and clip.profile:  # The padding's colour depends on it.
                photo = Photo(clip.described(photo.pixels()).image(), clip.max_megapixels)
            crops = [cropped(photo, [(boxes[number], to)], to, pad) for boxes, to in paths]
            yield frame, map(next, crops)

    def _own_facts(self, subject: "Subject") -> Facts:
        placed = zip(self._framers(subject), self._windows(subject), strict=True)
        return {"crops": [_crop_facts(framer, *window) for framer, window in placed]}

    def warnings(self, subject: "Subject") -> list[str]:
        warnings = [_NO_FACE] if self.head and not subject.faces else []
        placed = zip(self._framers(subject), self._windows(subject), strict=True)
        for framer, (box, aspect) in placed:
            faces, (share, cut) = len(framer.faces().boxes()), framer.layout().loss(box)
            lost = [f"{len(cut)} of {faces} faces" if faces > 1 else "the face"] if cut else []
            if share >= _LOSS_WORTH_TELLING and not (self.head and faces):
                lost.append(f"{share:.0%} of the subject")
            if lost:
                warnings.append(f"the {aspect or 'tight'} crop cuts {' and '.join(lost)}")
        return warnings


def _crop_facts(framer: "Framer", box: "Box", aspect: str | None) -> Facts:
    share, faces = framer.layout().loss(box)
    lost = {"share": round(share, 3), "faces": [list(face) for face in faces]}
    return {"aspect": aspect, "box": list(box), "lost": lost}
