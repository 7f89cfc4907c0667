"""Which pixels of a labelled picture are the subject. docs/inputs.md lists the cases."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, NoReturn, get_args

import numpy as np
from numpy.typing import NDArray

from popout.arrays import BoolArray, FloatArray
from popout.errors import AmbiguousError, InputError, SettingError
from popout.io.depth import OVERSHOOT, full_scale
from popout.io.raster import Raster

Classes = int | str | Iterable[int | str]
"""Labels by number, colours as `"128,0,0"`, or names of classes in annotations or files' names."""
MaskOrientation = Literal["upright", "stored"]
Colour = tuple[int, int, int]

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_LEAST_COLOURFULNESS = 0.125
_DARK = 0.25
"""Of full scale. Class indices lie below it, as does the ground of a painted mask."""
_VOID_INDEX, _VOID_COLOUR = 255, (224, 224, 192)  # Those of PASCAL VOC.
_FLAT = 0.5
_STRAY = 0.02
_FEW_TRANSPARENT = 0.05
_MOST_VOTERS, _MOST_GREY_CLASSES = 10, 32
_MOST_COLOURS = 256
_RINGING = 0.125
"""Of full scale. Lossy formats move black and white by less."""
_LISTED = 8
_MOST_DIGITS = 18  # NumPy compares nothing larger than 64 bits.


@dataclass(frozen=True)
class Reading:
    """What a user has said about their labels."""

    numbers: tuple[int, ...] = ()
    colours: tuple[Colour, ...] = ()
    names: tuple[str, ...] = ()
    orientation: MaskOrientation | None = None

    @classmethod
    def of(cls, classes: Classes = (), orientation: str | None = None) -> "Reading":
        if orientation not in (None, *get_args(MaskOrientation)):
            raise SettingError(f"mask orientation is 'upright' or 'stored', not {orientation!r}")
        several = isinstance(classes, Iterable) and not isinstance(classes, str)
        parsed = [_parsed_class(one) for one in (classes if several else [classes])]  # type: ignore[union-attr]
        return cls(
            tuple(one for one in parsed if isinstance(one, int)),
            tuple(one for one in parsed if isinstance(one, tuple)),
            tuple(one for one in parsed if isinstance(one, str)),
            orientation,  # type: ignore[arg-type]
        )

    @property
    def labels(self) -> list[str]:
        """The chosen numbers and colours, in words."""
        return [*map(_in_words, self.numbers), *map(_in_words, self.colours)]


AS_USUAL = Reading()


def _parsed_class(given: object) -> int | Colour | str:
    text = str(given).strip() if isinstance(given, str | Integral) else ""
    if text.isdecimal() and len(text) <= _MOST_DIGITS:
        return int(text)
    if match := re.fullmatch(r"(\d{1,3}), *(\d{1,3}), *(\d{1,3})", text):
        red, green, blue = map(int, match.groups())
        if max(red, green, blue) <= 255:
            return red, green, blue
    elif re.search(r"[^\W\d]", text):
        return text
    raise SettingError(f"a class is one number, a colour as 128,0,0, or a name, not {given!r}")


def _in_words(label: int | Colour) -> str:
    return f"colour {','.join(map(str, label))}" if isinstance(label, tuple) else f"label {label}"


def listed(words: Iterable[str]) -> str:
    """The first few, for a message."""
    every = list(words)
    return ", ".join(every[:_LISTED]) + f" and {len(every) - _LISTED} more" * (len(every) > _LISTED)


def channels(raster: Raster) -> NDArray[Any]:
    """The alpha of a cut-out, or else the grey or colour values."""
    values = raster.values
    if values.ndim == 3 and (values[..., 1:] == values[..., :1]).all():
        values = values[..., 0]
    if raster.alpha is not None and _is_cutout(raster.alpha, values):
        values = raster.alpha
    if values.dtype.kind in "if" and values.min() < -OVERSHOOT:
        raise InputError("a map cannot be negative; scale it to 0..1")
    return values


def _is_cutout(alpha: NDArray[Any], values: NDArray[Any]) -> bool:
    """A brush or a resize leaves a few pixels of a black-and-white mask less than opaque."""
    clear = np.count_nonzero(alpha <= alpha.max() / 2) / alpha.size
    if clear == 0 or clear > _FEW_TRANSPARENT:
        return bool(clear)
    painted = strength(values)[alpha > alpha.max() / 2]
    dark, light = (np.mean(side) for side in (painted < _DARK, painted > 1 - _DARK))
    return not (dark > 0 and light > 0 and dark + light > 1 - _FEW_TRANSPARENT)


def strength(values: NDArray[Any]) -> FloatArray:
    """Grey or painted values in 0..1."""
    zeros_and_ones = values.dtype.kind != "f" and values.max() <= 1
    scaled = values.astype(np.float32, order="C")
    scaled /= 1 if zeros_and_ones else full_scale(values)
    if scaled.ndim == 3:
        coloured = np.ptp(scaled, axis=2).max() > _LEAST_COLOURFULNESS
        scaled = scaled.max(axis=2)
        if coloured:  # The paint is full scale, however dark it is.
            scaled /= np.median(scaled[scaled > scaled.max() / 2])
    return scaled.clip(0, 1, out=scaled)


def subject_in(raster: Raster, reading: Reading, *, lossy: bool) -> tuple[BoolArray, list[str]]:
    """The subject's pixels, and what they have in common in words.

    A `lossy` file cannot hold class indices.
    """
    values = channels(raster)
    if reading.labels:
        return _chosen(raster, values, reading, lossy), reading.labels
    if values is raster.alpha:
        return _brighter(values), ["what is opaque"]
    return _grey_subject(values, lossy) if values.ndim == 2 else _colour_subject(raster, lossy)


def _chosen(raster: Raster, values: NDArray[Any], reading: Reading, lossy: bool) -> BoolArray:
    cutout = values is raster.alpha
    shown = values > 0 if cutout else True
    mask = np.zeros(values.shape[:2], bool)
    for colour in reading.colours:
        levels = np.atleast_3d(raster.values) * np.float32(255 / full_scale(raster.values))
        mask |= shown & (np.abs(levels - colour).max(axis=2) <= (255 * _RINGING if lossy else 0.5))
    for number in reading.numbers:
        if raster.indices is not None and (number or not _is_reordered(raster)):
            mask |= raster.indices == number
        elif number in (0, 255) and (cutout or values.ndim == 3 or _is_graded(values, lossy)):
            mask |= _brighter(values) == bool(number)
        elif raster.values.ndim == 2 or (values.ndim == 2 and not cutout):
            mask |= shown & ((raster.values if cutout else values) == number)
        else:
            raise AmbiguousError("holds colours, not numbers; give --class as R,G,B")
    return mask


def _is_reordered(raster: Raster) -> bool:
    """Whether an encoder has moved black, the ground, from the start of the palette."""
    assert raster.indices is not None
    return bool(raster.indices[~raster.values.any(axis=2)].any())


def _is_graded(values: NDArray[Any], lossy: bool) -> bool:
    """Whether black and white have shades between them that are no classes."""
    if lossy or (values.dtype.kind == "f" and values.max() <= 1 + OVERSHOOT):
        return True
    between = (values > 0) & (values < _white(values))
    return bool(between.any() and values[between].max() > _DARK * _white(values)) and (
        _flat_share(values, between) < _FLAT
    )


def _has_two_values(values: NDArray[Any]) -> bool:
    low, high = values.min(), values.max()
    return bool(low < high and ((values == low) | (values == high)).all())


def _brighter(values: NDArray[Any]) -> BoolArray:
    """The brighter of two values, or of more those above half of full scale."""
    brightness = values if values.ndim == 2 else values @ _LUMA
    return brightness == brightness.max() if _has_two_values(brightness) else strength(values) > 0.5


def _white(values: NDArray[Any]) -> float:
    """Labels of 8 bits are often saved in a wider type."""
    return 255 if values.max() == 255 else full_scale(values)


def _flat_share(values: NDArray[Any], among: BoolArray) -> float:
    """The share of some pixels that equal those to their right and below. Classes are flat."""
    corner = values[:-1, :-1]
    flat = (corner == values[1:, :-1]) & (corner == values[:-1, 1:]) & among[:-1, :-1]
    return int(np.count_nonzero(flat)) / max(1, int(np.count_nonzero(among[:-1, :-1])))


def _grey_subject(values: NDArray[Any], lossy: bool) -> tuple[BoolArray, list[str]]:
    low, high, white = float(values.min()), float(values.max()), _white(values)
    whole = values.dtype.kind != "f" or (white > 1 and not (values % 1).any())
    if high in (0, 1) and low in (0, 1) and whole:
        return values > 0, [_in_words(1)] * (high > 0 and values.dtype.kind != "b")
    if lossy or not whole:
        return _brighter(values), ["white"]
    if _has_two_values(values):
        if low == 0:
            return values > 0, [_in_words(int(high)) if high < white else "white"]
        # A dark ground under a light subject, or two labels of which either may be the ground.
        if low > _DARK * white or high < _DARK * white or low == 1:
            _ask(map(_in_words, (int(low), int(high))))
        return values == high, ["white"]
    between = (values > 0) & (values < white)
    levels = np.unique(values[between])
    if not len(levels):
        return values > 0, ["white"]
    if low == high > _DARK * white or not _are_classes(values, between, levels, white):
        return values > white / 2, ["white"]
    words = [_in_words(int(level)) for level in levels]
    if 0 < low < high:
        _ask(words)
    return between, words


def _are_classes(
    values: NDArray[Any], between: BoolArray, levels: NDArray[Any], white: float
) -> bool:
    """Whether the `levels` of the pixels `between` black and white are classes, not shades."""
    whites = np.count_nonzero(values >= white)
    small = levels[-1] < _DARK * white
    if small and not whites:
        return True
    if small and np.count_nonzero(between) < _STRAY * whites:
        return False
    ringing = (np.minimum(levels, white - levels) < _RINGING * white).all()
    if not small and (ringing or len(levels) > _MOST_GREY_CLASSES or _are_votes(levels, white)):
        return False
    flat = _flat_share(values, between) >= _FLAT
    if whites and small != flat:
        # White may be the subject, or a void outline around it.
        _ask(map(_in_words, (*map(int, levels), int(white))))
    return flat


def _are_votes(levels: NDArray[Any], white: float) -> bool:
    steps = white / np.arange(2, _MOST_VOTERS + 1)[:, None]
    return bool((np.abs(levels - steps * np.rint(levels / steps)) < white / 255).all(axis=1).any())


def _colour_subject(raster: Raster, lossy: bool) -> tuple[BoolArray, list[str]]:
    rgb, indices, white = raster.values, raster.indices, full_scale(raster.values)
    if lossy or rgb.dtype != np.uint8:
        return _painted(rgb, white)
    packed = rgb.astype(np.int32) @ np.array([2**16, 2**8, 1], np.int32)
    codes, places, counts = _distinct(packed.ravel())
    if len(codes) > _MOST_COLOURS:
        return _painted(rgb, white)
    colours: list[Colour] = [tuple(one) for one in rgb.reshape(-1, 3)[places].tolist()]
    labels: list[Any] = colours if indices is None else indices.ravel()[places].tolist()
    words = dict(zip(codes.tolist(), map(_in_words, labels), strict=True))
    void = [
        code
        for code, colour, label in zip(codes, colours, labels, strict=True)
        if colour == _VOID_COLOUR or (label == _VOID_INDEX and 2 < len(codes) < _MOST_COLOURS / 2)
    ]
    ground = 0 if 0 in words else int(codes[labels.index(0)]) if 0 in labels else None
    if len(codes) == 2 and 0 not in words:
        darker, lighter = sorted(colours, key=lambda colour: _LUMA @ colour)
        # As in a plot's colour map. White beside a colour is more likely paper.
        if _LUMA @ darker < _DARK * white and min(lighter) < (1 - _DARK) * white:
            return (rgb == lighter).all(axis=2), [_in_words(lighter)]
        _ask(words.values())
    if len(codes) > 2 and not void:
        paint = codes[np.where(codes == ground, 0, counts).argmax()]
        ringing = indices is None and any(0 < max(one) < _RINGING * white for one in colours)
        if ringing or _flat_share(packed, (packed != ground) & (packed != paint)) < _FLAT:
            return _painted(rgb, white)
    if ground is None and len(codes) > 1:
        _ask(words.values())
    taken = [code for code in words if code != ground and code not in void]
    return np.isin(packed, taken), [words[code] for code in taken]


def _distinct(row: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Each value, a place where it occurs, and its count. Only runs are sorted, which are few."""
    starts = np.append(0, np.flatnonzero(row[1:] != row[:-1]) + 1)
    values, first, which = np.unique(row[starts], return_index=True, return_inverse=True)
    return values, starts[first], np.bincount(which, np.diff(starts, append=len(row)))


def _painted(rgb: NDArray[Any], white: float) -> tuple[BoolArray, list[str]]:
    """Colour on black, with soft edges."""
    mask = _brighter(rgb)
    if mask.all() and np.ptp(rgb, axis=(0, 1)).max() > _DARK * white:
        raise AmbiguousError("has no black background; give the subject's colour as --class R,G,B")
    return mask, ["what is not black"]


def _ask(labels: Iterable[str]) -> NoReturn:
    raise AmbiguousError(f"holds {listed(labels)}; say which is the subject with --class")
