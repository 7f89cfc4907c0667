"""The scores of a set of maps."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from statistics import fmean

from popout.errors import InputError
from popout.evaluation.confusion import f_measure
from popout.evaluation.scores import MapScores
from popout.evaluation.tally import Doubles

Row = dict[str, str | bool | float]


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
    rows: list[Row] = field(repr=False)
    """Each map's `name`, `empty_mask` and measures."""
    segment_f: float | None = None
    segment_precision: float | None = None
    segment_recall: float | None = None
    segment_f_of_means: float | None = None

    def as_dict(self) -> dict[str, object]:
        """The measures and curves as plain numbers and lists, ready for JSON."""
        numbers = {name: v for name, v in vars(self).items() if isinstance(v, int | float)}
        return {**numbers, "curves": {name: curve.tolist() for name, curve in self.curves.items()}}


def summarise(scores: Iterable[MapScores], names: Iterable[str] = ()) -> Evaluation:
    """Average the scores of maps. Those beyond the last of `names` are named by their index."""
    remaining_names = iter(names)
    rows: list[Row] = []
    # Curves are summed as they come, so that a long set takes little memory.
    totals: dict[str, Doubles] = {}
    for index, one in enumerate(scores):
        rows.append(
            {
                "name": next(remaining_names, str(index)),
                "empty_mask": one.empty_mask,
                **_peaks_and_means(one.curves, ("f", "e")),
                **one.measures,
            }
        )
        totals = {name: totals.get(name, 0) + curve for name, curve in one.curves.items()}
    if not rows:
        raise InputError("there are no maps to score")
    curves = {name: total / len(rows) for name, total in totals.items()}
    curves["f_of_means"] = f_measure(curves["precision"], curves["recall"])
    means = {name: fmean(float(row[name]) for row in rows) for name in one.measures}
    for cut in ("adaptive", "segment"):
        if f"{cut}_f" in means:
            f_of_means = f_measure(means[f"{cut}_precision"], means[f"{cut}_recall"])
            means[f"{cut}_f_of_means"] = float(f_of_means)
    return Evaluation(
        count=len(rows),
        empty_masks=sum(bool(row["empty_mask"]) for row in rows),
        curves=curves,
        rows=rows,
        **means,
        **_peaks_and_means(curves, ("f", "e", "f_of_means")),
    )


def _peaks_and_means(curves: Mapping[str, Doubles], names: Iterable[str]) -> dict[str, float]:
    measures = {}
    for name in names:
        measures[f"max_{name}"] = float(curves[name].max())
        measures[f"mean_{name}"] = float(curves[name].mean())
    return measures
