"""The numbers behind the papers' claims, as Markdown."""

from collections.abc import Callable, Mapping, Sequence

from benchmarks.experiments import plan
from benchmarks.experiments.plan import PRESETS, Results, Run
from benchmarks.markdown import print_table
from popout.evaluation import Evaluation

Column = Callable[[Mapping[Run, Evaluation], Run], object]
"""Gives a cell from a set's results and the run of its row."""


def _measure(key: str) -> Column:
    return lambda scores, run: getattr(scores[run], key)


def _least_recall(scores: Mapping[Run, Evaluation], run: Run) -> float:
    return float(scores[run].curves["recall"][-1])


def _change(key: str, reference: Callable[[Run], Run]) -> Column:
    """The paired change from another run, with the margin of its 95% interval."""

    def cell(scores: Mapping[Run, Evaluation], run: Run) -> str:
        if run == reference(run):
            return ""
        change, margin = scores[run].change_from(scores[reference(run)], key)
        return f"{change:+.3f}" + ("" if margin is None else f" ± {margin:.3f}")

    return cell


def _print(
    results: Results,
    headings: Sequence[str],
    rows: Mapping[tuple[str, ...], Run],
    columns: Mapping[str, Column],
) -> None:
    first, *others = columns
    by_set = [heading for name in results for heading in (f"{name}: {first}", *others)]
    cells = (
        [*labels, *(cell(scores, run) for scores in results.values() for cell in columns.values())]
        for labels, run in rows.items()
    )
    print_table([*headings, *by_set], cells)


def _ablations(results: Results) -> None:
    rows = {
        (preset, name): run
        for preset in PRESETS
        for name, run in plan.ablation_runs(preset).items()
        if run.refiner
    }
    columns = {
        "max F": _measure("max_f"),
        "mean F": _measure("mean_f"),
        "change": _change("mean_f", lambda run: Run(run.method, refiner=run.refiner)),
    }
    _print(results, ["Refiner", "Model"], rows, columns)


def _priors(results: Results) -> None:
    rows = {
        (f"`{method}`", preset or "none"): plan.prior_runs(preset)[method]
        for method in plan.PRIORS
        for preset in (None, *PRESETS)
    }
    columns = {
        "max F": _measure("max_f"),
        "mean F": _measure("mean_f"),
        "change": _change("mean_f", lambda run: Run(run.method)),
        "least recall": _least_recall,
    }
    _print(results, ["Prior", "Refiner"], rows, columns)


def _baselines(results: Results) -> None:
    rows = {(name,): run for name, run in plan.baseline_runs().items()}
    columns = {
        "max F": _measure("max_f"),
        "segment F of means": _measure("segment_f_of_means"),
        "change": _change("segment_f", lambda run: Run("transfer", "paper")),
        "least recall": _least_recall,
    }
    _print(results, ["Method"], rows, columns)


def _layers(results: Results) -> None:
    rows: dict[tuple[str, ...], Run] = {}
    above: dict[Run, Run] = {}
    for preset in PRESETS:
        named = plan.layer_runs(preset)
        rows |= {(preset, name): run for name, run in named.items()}
        runs = list(named.values())
        above |= dict(zip(runs, [runs[0], *runs], strict=False))
    columns = {
        "max F": _measure("max_f"),
        "mean F": _measure("mean_f"),
        "change": _change("mean_f", above.__getitem__),
    }
    _print(results, ["Preset", "Map"], rows, columns)


PRINTERS = {"ablations": _ablations, "priors": _priors, "baselines": _baselines, "layers": _layers}
