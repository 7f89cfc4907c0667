"""Rerun the experiments of the two papers: print their tables and draw their figures."""

import argparse
from contextlib import closing
from pathlib import Path

from benchmarks import runs
from benchmarks.experiments.plan import EXPERIMENTS
from benchmarks.experiments.scoring import evaluations
from benchmarks.experiments.store import Store
from benchmarks.experiments.tables import PRINTERS
from popout.errors import PopoutError
from popout.extras import require_extra
from popout.storage.writing import write_named_file


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks.experiments", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=EXPERIMENTS, default=EXPERIMENTS, help="these experiments")
    add("--sets", nargs="+", default=["ECSSD", "SED2"], help="folders, or names in POPOUT_DATA")
    add(
        "--stride",
        type=runs.positive,
        default=1,
        metavar="N",
        help=f"score every Nth photo of the sets that have over {runs.SMALL_SET}",
    )
    add("--work", type=Path, default=Path("out/experiments"), help="where scores are kept")
    add("--figures", type=Path, help="where to draw; by default the work folder")
    add("--jobs", type=runs.positive, metavar="N", help="threads; by default all cores")
    return parser


def main(arguments: list[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    require_extra("report", "drawing the figures", "matplotlib")
    from benchmarks.experiments.figures import figures_of

    sets = {Path(name).name: runs.photos_and_masks(name) for name in options.sets}
    needed = dict.fromkeys(run for name in options.only for run in EXPERIMENTS[name])
    results = {}
    with closing(Store(options.work)) as store:
        for name, pairs in sets.items():
            sample = runs.strided(pairs, options.stride)
            print(f"{name}: {len(sample)} of {len(pairs)} photos", flush=True)
            results[name] = evaluations(needed, sample, store, options.jobs)
    for experiment in options.only:
        print(f"\n## {experiment}\n")
        PRINTERS[experiment](results)
        for name, plot in figures_of(experiment, results).items():
            write_named_file((options.figures or options.work) / f"{name}.svg", plot.encoded("svg"))


if __name__ == "__main__":
    try:
        main()
    except PopoutError as error:
        raise SystemExit(str(error)) from error
