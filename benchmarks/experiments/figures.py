"""The papers' figures, redrawn from our results."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from benchmarks.experiments import plan
from benchmarks.experiments.plan import PRESETS, Results, Run
from popout.evaluation.reports.plots import Plot, colour, draw_bars, draw_curve, legend

_WIDTH = 8.5
_REFINERS = {"unrefined": None, **{f"{preset} refiner": preset for preset in PRESETS}}


def figures_of(experiment: str, results: Results) -> dict[str, Plot]:
    """By the name of the file."""
    if experiment == "priors":
        columns = {title: plan.prior_runs(preset) for title, preset in _REFINERS.items()}
        bars = {title: (runs, "mean_f") for title, runs in columns.items()}
        return {
            "priors-curves": _curves(results, columns),
            "priors-f": _bars(results, bars, "mean F"),
        }
    if experiment == "baselines":
        runs = plan.baseline_runs()
        measures = {"precision": "precision", "recall": "recall", "F": "f_of_means"}
        bars = {title: (runs, f"segment_{measure}") for title, measure in measures.items()}
        return {
            "baselines-curves": _curves(results, {"": runs}, in_black=len(PRESETS)),
            "baselines-f": _bars(results, bars, "Adaptive threshold, per segment"),
        }
    runs_of = {"ablations": plan.ablation_runs, "layers": plan.layer_runs}[experiment]
    return {experiment: _curves(results, {preset: runs_of(preset) for preset in PRESETS})}


def _curves(results: Results, columns: Mapping[str, Mapping[str, Run]], in_black: int = 0) -> Plot:
    """A panel for each set and column. The first `in_black` runs stand out from the others."""
    shape = (len(results), len(columns)) if len(columns) > 1 else (1, len(results))
    panels = [(name, title, runs) for name in results for title, runs in columns.items()]

    def draw(figure: Figure) -> None:
        grid = figure.subplots(*shape, sharex=True, sharey=True, squeeze=False)
        named = {}
        for axes, (name, title, runs) in zip(grid.flat, panels, strict=True):
            lines = [
                draw_curve(axes, results[name][run], "black", dashed=index < in_black - 1)
                if index < in_black
                else draw_curve(axes, results[name][run], colour(index - in_black))
                for index, run in enumerate(runs.values())
            ]
            axes.set_title(f"{name}, {title}" if title else name)
            axes.label_outer()
            named |= zip(runs, lines, strict=True)
        legend(figure, list(named.values()), list(named))

    return Plot((_WIDTH, 1 + 2.5 * shape[0]), draw)


def _bars(results: Results, bars: Mapping[str, tuple[Mapping[str, Run], str]], axis: str) -> Plot:
    """A panel for each set, with a bar for each measure of runs that share their labels."""
    labels: Sequence[str] = list(next(iter(bars.values()))[0])

    def draw(figure: Figure) -> None:
        grid = figure.subplots(1, len(results), sharey=True, squeeze=False)
        for axes, (name, scores) in zip(grid.flat, results.items(), strict=True):
            groups = {
                title: [(scores[run], measure) for run in runs.values()]
                for title, (runs, measure) in bars.items()
            }
            handles = draw_bars(axes, labels, groups)
            axes.set(title=name, xlabel=axis)
        legend(figure, handles, list(bars))

    return Plot((_WIDTH, 0.9 + 0.32 * len(labels)), draw)
