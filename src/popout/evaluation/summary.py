"""The scores of a set of maps: means over photos, and their confidence intervals."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike

from popout.errors import InputError
from popout.evaluation.measures.histograms import Doubles, f_measure
from popout.evaluation.measures.scores import MapScores

Row = dict[str, str | bool | float]
_PEAKED = ("f", "e")
CONFIDENCE = 0.95
_STEPS = 20_000


@dataclass(frozen=True)
class Evaluation:
    """Means over the maps of a set, as `evaluate` gives them. docs/evaluation.md defines each.

    Attributes
    ----------
    count, empty_masks : int
    max_f, mean_f, adaptive_f, weighted_f, mae, s_measure, max_e, iou, dice and others : float
        The `segment_` measures are None without photos. `mask_dice`, of a method's mask at its own
        threshold, is None outside `compare`.
    curves : dict of arrays
        `precision`, `recall`, `f`, `e` and `f_of_means` at the thresholds 0 to 255.
    margins : dict of float
        Half the width of each measure's 95% confidence interval. Empty for a single map.
    names : sequence of str
    columns : mapping of sequences
        Each measure of every map, in the order of `names`.

    Examples
    --------
    >>> import numpy as np, popout
    >>> mask = np.zeros((48, 64), bool)
    >>> mask[12:36, 20:44] = True
    >>> scores = popout.evaluate([mask, ~mask], [mask, mask])
    >>> scores.count, scores.mae
    (2, 0.5)
    >>> [(row["name"], row["dice"]) for row in scores.rows]
    [('0', 1.0), ('1', 0.0)]
    """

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
    margins: dict[str, float] = field(repr=False)
    names: Sequence[str] = field(repr=False)
    mask_is_empty: Sequence[int] = field(repr=False)
    columns: Mapping[str, Sequence[float]] = field(repr=False)
    segment_f: float | None = None
    segment_precision: float | None = None
    segment_recall: float | None = None
    segment_f_of_means: float | None = None
    mask_dice: float | None = None

    @property
    def rows(self) -> list[Row]:
        """Each map's `name`, `empty_mask` and measures."""
        return list(self.each_row())

    def each_row(self) -> Iterator[Row]:
        """The same as `rows`, one at a time.

        Returns
        -------
        iterator of dict

        Examples
        --------
        >>> import numpy as np, popout
        >>> mask = np.eye(8, dtype=bool)
        >>> next(popout.evaluate([mask], [mask]).each_row())["mae"]
        0.0
        """
        for index, name in enumerate(self.names):
            measures = {measure: column[index] for measure, column in self.columns.items()}
            yield {"name": name, "empty_mask": bool(self.mask_is_empty[index]), **measures}

    def change_from(self, other: "Evaluation", measure: str) -> tuple[float, float | None]:
        """The mean gain of a map over the other's map of the same photo, and its margin.

        Parameters
        ----------
        other : Evaluation
            Of the same photos, in the same order.
        measure : str
            A key of `columns`, such as "mean_f" or "mae".

        Returns
        -------
        gain : float
        margin : float or None
            Half the width of the gain's 95% confidence interval. None for a single map.

        Raises
        ------
        KeyError
            If either lacks that measure.
        InputError
            If their numbers of maps differ.

        Examples
        --------
        >>> import numpy as np, popout
        >>> mask = np.zeros((48, 64), bool)
        >>> mask[12:36, 20:44] = True
        >>> wrong = popout.evaluate([~mask], [mask])
        >>> popout.evaluate([mask], [mask]).change_from(wrong, "dice")
        (1.0, None)
        """
        if self.count != other.count:
            raise InputError(f"{self.count} maps cannot be paired with {other.count}")
        gains = np.subtract(self.columns[measure], other.columns[measure])
        return float(gains.mean()), margin(gains)

    def as_dict(self) -> dict[str, object]:
        """The measures, margins and curves as plain numbers and lists, ready for JSON.

        Returns
        -------
        dict
            As `popout eval --json` prints it. The margin of `mae` is under `mae_margin`.

        Examples
        --------
        >>> import numpy as np, popout
        >>> mask = np.zeros((48, 64), bool)
        >>> mask[12:36, 20:44] = True
        >>> popout.evaluate([mask], [mask]).as_dict()["iou"]
        1.0
        """
        numbers = {name: v for name, v in vars(self).items() if isinstance(v, int | float)}
        numbers |= {f"{name}_margin": value for name, value in self.margins.items()}
        return {**numbers, "curves": {name: curve.tolist() for name, curve in self.curves.items()}}


class Accumulator:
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
    """Average the scores of maps.

    Parameters
    ----------
    scores : iterable of MapScores
        From `score_map`. They are taken one at a time, so a generator needs little memory.
    names : iterable of str
        Maps beyond the last name are named by their index.

    Returns
    -------
    Evaluation

    Raises
    ------
    InputError
        If there are no scores.

    Examples
    --------
    >>> import numpy as np
    >>> from popout.evaluation import score_map
    >>> mask = np.array([[False, True]])
    >>> summarise(score_map(np.float32([row]), mask) for row in ([0, 1], [1, 0])).mae
    0.5
    """
    remaining_names = iter(names)
    accumulator = Accumulator()
    for index, one in enumerate(scores):
        accumulator.add(next(remaining_names, str(index)), one)
    return accumulator.finished()


def _peaks_and_means(curves: Mapping[str, Doubles], names: Iterable[str]) -> dict[str, float]:
    measures = {}
    for name in names:
        measures[f"max_{name}"] = float(curves[name].max())
        measures[f"mean_{name}"] = float(curves[name].mean())
    return measures


@lru_cache(16)
def _student_quantile(freedom: int) -> float:
    # With t = sqrt(freedom) tan(angle) the density is cos(angle)^(freedom - 1), on a finite range.
    edges = np.linspace(0, min(np.pi / 2, 10 / freedom**0.5), _STEPS + 1)
    mass = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    return float(freedom**0.5 * np.tan(np.interp(CONFIDENCE * mass[-1], mass, edges[1:])))


def margin_of_scatter(scatter: float, count: int) -> float:
    """Half the width of Student's interval, from the summed squared deviations of 2 or more."""
    return _student_quantile(count - 1) * (max(scatter, 0) / (count - 1) / count) ** 0.5


def margin(values: ArrayLike) -> float | None:
    """Half the width of the interval of their mean. One value has none."""
    count = np.size(values)
    scatter = float(np.asarray(values).var()) * count
    return margin_of_scatter(scatter, count) if count > 1 else None
