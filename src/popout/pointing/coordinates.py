"""The points and boxes that users write, in pixels or in percent."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from popout.errors import InputError, SettingError
from popout.io.limits import LONGEST_SIDE
from popout.io.photo import Photo
from popout.outputs.geometry import Box, holds

Place = str | Sequence[float | str]
"""A point or a box: `(410, 620)`, `("50%", "40%")` or `"50%,40%"`."""
Points = Place | Iterable[Place]
Pixel = tuple[int, int]


class Coordinate(NamedTuple):
    value: float
    in_percent: bool

    def along(self, length: int) -> float:
        return self.value * length / 100 if self.in_percent else self.value

    def __str__(self) -> str:
        return f"{self.value:g}{'%' * self.in_percent}"


Coordinates = tuple[Coordinate, ...]


def _parsed(place: Place, count: int, form: str) -> Coordinates:
    try:
        parts = place.split(",") if isinstance(place, str) else place
        texts = [str(part).strip() for part in parts]
        found = tuple(Coordinate(float(t.removesuffix("%")), t.endswith("%")) for t in texts)
    except (TypeError, ValueError):
        found = ()
    if len(found) != count or not all(math.isfinite(each.value) for each in found):
        raise SettingError(f"{form}, not {place!r}")
    return found


def parsed_points(points: Points) -> list[Coordinates]:
    """Of one point or several."""
    several = isinstance(points, Iterable) and not isinstance(points, str)
    given: list[Any] = [*points] if several else [points]
    if len(given) == 2 and all(map(_is_coordinate, given)):
        given = [given]
    form = "a point is X,Y in pixels or percent, such as 410,620 or 50%,40%"
    return [_parsed(point, 2, form) for point in given]


def _is_coordinate(given: object) -> bool:
    return "," not in given if isinstance(given, str) else not isinstance(given, Iterable)


def parsed_box(box: Place) -> Coordinates:
    form = "a box is LEFT,TOP,RIGHT,BOTTOM in pixels or percent, such as 10%,5%,90%,100%"
    sides = _parsed(box, 4, form)
    for start, end in (sides[::2], sides[1::2]):
        if start.in_percent == end.in_percent and start.value >= end.value:
            raise SettingError(f"{form}; {_spelt(sides)} has no area")
    return sides


def pixels_at(points: Points, photo: Photo) -> list[Pixel]:
    """The pixel under each point, without repeats."""
    return list(dict.fromkeys(_pixel_at(point, photo) for point in parsed_points(points)))


def _pixel_at(point: Coordinates, photo: Photo) -> Pixel:
    x, y = (
        length - 1 if each == (100, True) else math.floor(max(-1, min(each.along(length), length)))
        for each, length in zip(point, photo.size, strict=True)
    )
    if not (0 <= x < photo.size[0] and 0 <= y < photo.size[1]):
        raise _outside("point", point, photo)
    return x, y


def box_in(box: Place, photo: Photo) -> Box:
    """The part of a box that lies in the photo."""
    sides = parsed_box(box)
    left, top, right, bottom = (
        min(max(0, side.along(length)), length)
        for side, length in zip(sides, photo.size * 2, strict=True)
    )
    if left >= right or top >= bottom:
        raise _outside("box", sides, photo)
    return Box(math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom))


def window_in(window: Place, photo: Photo, *, may_overhang: bool) -> Box:
    """A whole box, to the nearest pixel. Cutting it to the photo would change its shape."""
    sides, whole = parsed_box(window), Box(0, 0, *photo.size)
    edges = (side.along(length) for side, length in zip(sides, photo.size * 2, strict=True))
    box = Box(*(round(max(-2 * LONGEST_SIDE, min(edge, 2 * LONGEST_SIDE))) for edge in edges))
    if min(box.grown(0, photo.size).size) < 1 or max(box.size) > LONGEST_SIDE:
        raise _outside("window", sides, photo)
    if not (may_overhang or holds(whole, box)):
        raise InputError(
            f"{photo.name}: the window {_spelt(sides)} reaches beyond the photo, which is "
            f"{photo.size[0]}x{photo.size[1]}; --pad would fill the rest"
        )
    return box


def _outside(kind: str, place: Coordinates, photo: Photo) -> InputError:
    size = "x".join(map(str, photo.size))
    return InputError(f"{photo.name}: the {kind} {_spelt(place)} lies outside the photo of {size}")


def _spelt(place: Coordinates) -> str:
    return ",".join(map(str, place))
