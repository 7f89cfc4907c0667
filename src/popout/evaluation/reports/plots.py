"""Plots of entries. Any label is plain text, and a plot always gives the same bytes."""

import io
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib import colormaps, style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from matplotlib.typing import ColorType

from popout.evaluation.entry import Entry
from popout.evaluation.reports.tables import HEADINGS
from popout.evaluation.summary import Evaluation

_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "font.size": 9,
    "grid.color": "0.9",
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "path.simplify_threshold": 0.25,
    "svg.fonttype": "none",
    "svg.hashsalt": "popout",
    "text.parse_math": False,
}
_METADATA = {"svg": {"Creator": "popout", "Date": None}, "png": {"Software": "popout"}}
_PNG_DPI = 150
_LONGEST_LABEL = 36
_BARS = ("max_f", "mean_f", "adaptive_f")
_INTERVALS = ("max_f", "mean_f", "s_measure", "mae")
_WIDTH, _ROW = 7.5, 0.22
_SHORTEST_MILLISECONDS = 0.01


@dataclass(frozen=True)
class Plot:
    inches: tuple[float, float]
    draw: Callable[[Figure], None]

    def encoded(self, format: str) -> bytes:
        """As `svg` or `png`."""
        buffer = io.BytesIO()
        with style.context(["default", _STYLE]), warnings.catch_warnings():
            # An SVG's viewer has fonts of its own, and a PNG shows a box.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            figure = Figure(self.inches, layout="constrained")
            self.draw(figure)
            figure.savefig(buffer, format=format, dpi=_PNG_DPI, metadata=_METADATA[format])
        return _compact(buffer.getvalue()) if format == "svg" else buffer.getvalue()


def _compact(svg: bytes) -> bytes:
    """With the points of each path on one line, to a hundredth of a point."""

    def rounded(path: re.Match[bytes]) -> bytes:
        return re.sub(rb"(\.\d\d)\d+", rb"\1", b" ".join(path[0].split()))

    return re.sub(rb'<path d="[^"]*"', rounded, svg)


def colour(index: int) -> ColorType:
    """Ten strong colours, then their pale forms."""
    return colormaps["tab20"]((2 * index + index // 10 % 2) % 20)


def shortened(label: str) -> str:
    """Without the start of a long path, which would leave no room for the plot."""
    return label if len(label) <= _LONGEST_LABEL else f"…{label[1 - _LONGEST_LABEL :]}"


def legend(figure: Figure, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    """To the right of the plot."""
    box = figure.legend(handles, ["label"] * len(handles), loc="outside right upper")
    # Set afterwards, since Matplotlib 3.9 drops a label that starts with an underscore.
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set_text(shortened(label))


def plots_of(entries: Sequence[Entry]) -> dict[str, Plot]:
    """By name. Time is plotted only if it was measured."""
    with_legend = (_WIDTH, max(4.4, 0.2 * (len(_groups(entries)) + 3)))
    drawings = {
        "precision-recall": (with_legend, _precision_recall),
        "f-measure": ((_WIDTH, 0.9 + 2 * _ROW * max(len(entries), 2)), _f_bars),
        "intervals": ((_WIDTH, 0.9 + _ROW * len(entries)), _intervals),
    }
    if entries[0].milliseconds is not None:
        drawings["time"] = (with_legend, _time_against_accuracy)
    return {name: Plot(inches, partial(draw, entries)) for name, (inches, draw) in drawings.items()}


def draw_curve(axes: Axes, evaluation: Evaluation, tint: ColorType, dashed: bool = False) -> Line2D:
    """Precision against recall."""
    axes.set(xlim=(0, 1), ylim=(0, 1.02), xlabel="Recall", ylabel="Precision")
    curves = evaluation.curves
    return axes.plot(curves["recall"], curves["precision"], "--" if dashed else "-", color=tint)[0]


def draw_bars(
    axes: Axes,
    labels: Sequence[str],
    groups: Mapping[str, Sequence[tuple[Evaluation, str]]],
) -> list[Artist]:
    """Beside each label a bar for each group, of an evaluation's measure with its interval."""
    height = 0.8 / len(groups)
    handles: list[Artist] = []
    for index, members in enumerate(groups.values()):
        places = np.arange(len(labels)) - 0.4 + (index + 0.5) * height
        values = [getattr(evaluation, measure) for evaluation, measure in members]
        margins = [evaluation.margins.get(measure, 0) for evaluation, measure in members]
        whiskers = {"elinewidth": 0.7, "ecolor": "0.2"}
        bars = axes.barh(places, values, height, xerr=margins, error_kw=whiskers)
        for bar in bars:
            bar.set_facecolor(colour(index))
        handles.append(bars[0])
    label_rows(axes, labels)
    axes.set_xlim(0, 1)
    return handles


def label_rows(axes: Axes, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), list(map(shortened, labels)))
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.grid(False, axis="y")


def _groups(entries: Sequence[Entry]) -> list[list[Entry]]:
    """A method without and then with refinement shares a colour. Any other entry has its own."""
    groups: list[list[Entry]] = []
    for before, entry in zip([None, *entries], entries, strict=False):
        if before and entry.refines(before):
            groups[-1].append(entry)
        else:
            groups.append([entry])
    return groups


def _legend_of_groups(figure: Figure, groups: Sequence[Sequence[Entry]], dots: bool) -> None:
    def sample(tint: ColorType, unrefined: bool = False) -> Line2D:
        if dots:
            face = "white" if unrefined else tint
            return Line2D([], [], color=tint, marker="o", markerfacecolor=face, linestyle="")
        return Line2D([], [], color=tint, linestyle="--" if unrefined else "-")

    handles = [sample(colour(index)) for index in range(len(groups))]
    labels = [group[0].label for group in groups]
    if any(len(group) > 1 for group in groups):
        handles += [sample("black", unrefined=True), sample("black")]
        labels += ["unrefined", "refined"]
    legend(figure, handles, labels)


def _precision_recall(entries: Sequence[Entry], figure: Figure) -> None:
    axes, groups = figure.subplots(), _groups(entries)
    for index, group in enumerate(groups):
        for entry in group:
            draw_curve(axes, entry.evaluation, colour(index), dashed=entry is not group[-1])
    _legend_of_groups(figure, groups, dots=False)


def _f_bars(entries: Sequence[Entry], figure: Figure) -> None:
    axes = figure.subplots()
    groups = {HEADINGS[key]: [(entry.evaluation, key) for entry in entries] for key in _BARS}
    legend(figure, draw_bars(axes, [entry.label for entry in entries], groups), list(groups))
    axes.set_xlabel("F-measure")


def _intervals(entries: Sequence[Entry], figure: Figure) -> None:
    tints = [colour(index) for index, group in enumerate(_groups(entries)) for _ in group]
    panels = figure.subplots(1, len(_INTERVALS), sharey=True)
    for axes, key in zip(panels, _INTERVALS, strict=True):
        for row, (entry, tint) in enumerate(zip(entries, tints, strict=True)):
            margin = entry.evaluation.margins.get(key)
            axes.errorbar(entry.value(key), row, xerr=margin, fmt="o", markersize=4, color=tint)
        axes.set_title(HEADINGS[key])
        axes.locator_params("x", nbins=3)
        label_rows(axes, [entry.label for entry in entries])


def _time_against_accuracy(entries: Sequence[Entry], figure: Figure) -> None:
    axes, groups = figure.subplots(), _groups(entries)
    for index, group in enumerate(groups):
        # A coarse clock can read 0, which has no place on a logarithmic axis.
        times = [max(entry.milliseconds or 0, _SHORTEST_MILLISECONDS) for entry in group]
        scores = [entry.evaluation.mean_f for entry in group]
        axes.plot(times, scores, "o-", color=colour(index), markerfacecolor="white", linewidth=0.7)
        axes.plot(times[-1], scores[-1], "o", color=colour(index))
    axes.set(xscale="log", ylim=(0, 1.02), xlabel="Milliseconds per photo", ylabel="mean F")
    shortest, longest = axes.get_xlim()
    axes.set_xlim(shortest / 1.6, longest * 1.6)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    _legend_of_groups(figure, groups, dots=True)
