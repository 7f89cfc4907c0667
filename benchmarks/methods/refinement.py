"""What refinement does to weak and strong priors on ECSSD, and its time with superpixels."""

from collections.abc import Iterator, Sequence
from functools import partial

import popout
from benchmarks import runs
from benchmarks.markdown import print_table
from benchmarks.methods.fidelity import blurred
from benchmarks.yardstick import data_folder
from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.evaluation import MapScores, score_map
from popout.io.masks import read_map, read_mask
from popout.io.pairing import Pair, pair
from popout.parameters import PRESETS

SET = "ECSSD"
PRIORS = {
    "ft": "`ft`",
    "rc": "RC, reference maps",
    **{f"blur{sigma}": f"Mask blurred by {sigma} px" for sigma in (2, 4, 8)},
}


def reference_maps() -> list[Pair]:
    root = data_folder() / SET
    return pair(root / "images", root / "reference/rc", allow_spare_first=True)


def prior_of(kind: str, rgb: UInt8Array, mask: BoolArray, reference: Pair | None) -> FloatArray:
    if reference is not None:
        return read_map(reference.second, (mask.shape[1], mask.shape[0]))
    if kind == "ft":
        return popout.detect(rgb, kind, refine=False).map
    return blurred(mask, int(kind.removeprefix("blur")))


def inputs(
    kind: str, references: dict[str, Pair], one: Pair
) -> tuple[UInt8Array, FloatArray, BoolArray]:
    rgb, mask = runs.decoded(one.first), read_mask(one.second)
    return rgb, prior_of(kind, rgb, mask, references.get(one.name)), mask


def score_photo(
    kind: str, references: dict[str, Pair], presets: Sequence[str], one: Pair
) -> dict[str, MapScores]:
    rgb, prior, mask = inputs(kind, references, one)
    maps = {preset: popout.refine(rgb, prior, preset=preset).map for preset in presets}
    return {name: score_map(values, mask) for name, values in {"none": prior, **maps}.items()}


def time_in_y(
    kind: str, references: dict[str, Pair], presets: Sequence[str], pairs: Sequence[Pair]
) -> dict[str, float]:
    photos, priors, _ = zip(*(inputs(kind, references, one) for one in pairs), strict=True)

    def job(preset: str, index: int) -> object:
        return popout.refine(photos[index], priors[index], preset=preset).map

    jobs = {preset: partial(job, preset) for preset in presets}
    return runs.times_in_y(jobs, photos)[0]


def main() -> None:
    parser = runs.shared_options(__doc__)
    parser.add_argument("--priors", nargs="+", choices=PRIORS, default=PRIORS)
    parser.add_argument("--presets", nargs="+", choices=PRESETS, default=PRESETS)
    options = parser.parse_args()
    presets = options.presets
    every_pair = runs.photos_and_masks(SET)
    scoring, timing = options.only != "speed", options.only != "accuracy"

    def rows(kind: str) -> Iterator[list[object]]:
        references = {one.name: one for one in reference_maps()} if kind == "rc" else {}
        # There are too few reference maps to sample them.
        pairs = [one for one in every_pair if one.name in references] or every_pair
        scored = pairs if references else pairs[:: options.stride]
        timed = runs.spread_over(pairs, options.timed)
        job = partial(score_photo, kind, references, presets)
        measures = runs.accuracy(pool, job, scored) if scoring else {}
        times = pool.submit(time_in_y, kind, references, presets, timed).result() if timing else {}
        for name in measures or times:
            yield [
                PRIORS[kind],
                name,
                *([len(scored), *measures[name]] if scoring else []),
                *([times.get(name, "")] if timing else []),
            ]

    headings = ["Prior", "Refinement"]
    headings += ["Photos", *runs.MEASURES] if scoring else []
    headings += ["Time (Y)"] if timing else []
    with runs.worker_processes(options.workers) as pool:
        print_table(headings, (row for kind in options.priors for row in rows(kind)))


if __name__ == "__main__":
    main()
