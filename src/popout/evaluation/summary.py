"""The scores of a set of maps."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from popout.errors import InputError
from popout.evaluation.confusion import f_measure
from popout.evaluation.intervals import margin, margin_of_scatter
from popout.evaluation.scores import MapScores
from popout.evaluation.tally import Doubles

Row = dict[str, str | bool | float]
_PEAKED = ("f", "e")


@dataclass(frozen=True)
class Evaluation:
    """Means over the maps of a set. The `segment_` measures are None without photos."""

    count: int
    empty_masks: int
    max_f: float
    mean_f: float
    adaptive_f: float
    mae: float
    s_measure: float
    max_e: float
    mean_e: float
    adaptive_e: float
    weighted_f: float
    iou: float
    dice: float
    adaptive_precision: float
    adaptive_recall: float
    max_f_of_means: float
    mean_f_of_means: float
    adaptive_f_of_means: float
    curves: dict[str, Doubles] = field(repr=False, compare=False)
    """`precision`, `recall`, `f`, `e` and `f_of_means` at the thresholds 0 to 255."""
    margins: dict[str, float] = field(repr=False)
    """Half the width of each measure's 95% confidence interval. Empty for a single map."""
    names: Sequence[str] = field(repr=False)
    mask_is_empty: Sequence[int] = field(repr=False)
    columns: Mapping[str, Sequence[float]] = field(repr=False)
    """Each measure of every map, in the order of `names`."""
    segment_f: float | None = None
    segment_precision: float | None = None
    segment_recall: float | None = None
    segment_f_of_means: float | None = None
    mask_dice: float | None = None
    """Of a method's mask, cut at its own threshold. None for maps that came without one."""

    @property
    def rows(self) -> list[Row]:
        """Each map's `name`, `empty_mask` and measures."""
        return list(self.each_row())

    def each_row(self) -> Iterator[Row]:
        for index, name in enumerate(self.names):
            measures = {measure: column[index] for measure, column in self.columns.items()}
            yield {"name": name, "empty_mask": bool(self.mask_is_empty[index]), **measures}

    def change_from(self, other: "Evaluation", measure: str) -> tuple[float, float | None]:
        """The mean gain of a map over the other's map of the same photo, and its margin."""
        gains = np.subtract(self.columns[measure], other.columns[measure])
        return float(gains.mean()), margin(gains)

    def as_dict(self) -> dict[str, object]:
        """The measures, margins and curves as plain numbers and lists, ready for JSON."""
        numbers = {name: v for name, v in vars(self).items() if isinstance(v, int | float)}
        numbers |= {f"{name}_margin": value for name, value in self.margins.items()}
        return {**numbers, "curves": {name: curve.tolist() for name, curve in self.curves.items()}}


class Summary:
    """Takes scores as they come. It sums their curves, so a map costs only 8 bytes a measure."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._mask_is_empty = bytearray()
        self._columns: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self._sums: dict[str, Doubles] = {}
        self._squares: dict[str, Doubles] = {}

    def add(self, name: str, scores: MapScores) -> None:
        curves = scores.curves
        self._names.append(name)
        self._mask_is_empty.append(scores.empty_mask)
        for measure, value in {**_peaks_and_means(curves, _PEAKED), **scores.measures}.items():
            self._columns[measure].append(value)
        self._sums = {key: self._sums.get(key, 0) + curve for key, curve in curves.items()}
        self._squares = {key: self._squares.get(key, 0) + curves[key] ** 2 for key in _PEAKED}

    def finished(self) -> Evaluation:
        """Add nothing after this."""
        count = len(self._names)
        if not count:
            raise InputError("there are no maps to score")
        curves = {name: total / count for name, total in self._sums.items()}
        curves["f_of_means"] = f_measure(curves["precision"], curves["recall"])
        means = {name: fmean(column) for name, column in self._columns.items()}
        means |= _peaks_and_means(curves, (*_PEAKED, "f_of_means"))
        for cut in ("adaptive", "segment"):
            if f"{cut}_f" in means:
                f_of_means = f_measure(means[f"{cut}_precision"], means[f"{cut}_recall"])
                means[f"{cut}_f_of_means"] = float(f_of_means)
        return Evaluation(
            count=count,
            empty_masks=sum(self._mask_is_empty),
            curves=curves,
            margins=self._margins(),
            names=self._names,
            mask_is_empty=self._mask_is_empty,
            columns=dict(self._columns),
            **means,
        )

    def _margins(self) -> dict[str, float]:
        margins = {
            name: value
            for name, column in self._columns.items()
            if (value := margin(column)) is not None
        }
        count = len(self._names)
        # A set's peak is the mean at one threshold, not the mean of its maps' own peaks.
        for name in _PEAKED if margins else ():
            peak = self._sums[name].argmax()
            scatter = self._squares[name][peak] - self._sums[name][peak] ** 2 / count
            margins[f"max_{name}"] = margin_of_scatter(float(scatter), count)
        return margins


def summarise(scores: Iterable[MapScores], names: Iterable[str] = ()) -> Evaluation:
    """Average the scores of maps. Those beyond the last of `names` are named by their index."""
    remaining_names = iter(names)
    summary = Summary()
    for index, one in enumerate(scores):
        summary.add(next(remaining_names, str(index)), one)
    return summary.finished()


def _peaks_and_means(curves: Mapping[str, Doubles], names: Iterable[str]) -> dict[str, float]:
    measures = {}
    for name in names:
        measures[f"max_{name}"] = float(curves[name].max())
        measures[f"mean_{name}"] = float(curves[name].mean())
    return measures
