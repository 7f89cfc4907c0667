"""`popout eval`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from popout.cli import options, scores
from popout.cli.terminal import complain, progress
from popout.threads import limit_threads


def command(
    maps: Annotated[
        list[Path], Argument(help="Folders of maps, or single maps.", show_default=False)
    ],
    masks: Annotated[
        Path,
        Option(
            "--masks", metavar="MASKS", help="The true masks, or a COCO, LabelMe or YOLO export."
        ),
    ],
    images: Annotated[
        Path | None,
        Option("--images", metavar="IMAGES", help="The photos, for adaptive F per segment."),
    ] = None,
    subset: Annotated[
        bool, Option("--subset", help="Pass over the masks that have no map.")
    ] = False,
    classes: options.Classes = None,
    mask_orientation: options.MaskOrientation = None,
    csv: scores.Csv = None,
    markdown: scores.Markdown = None,
    latex: scores.Latex = None,
    report: scores.Report = None,
    plots: scores.Plots = None,
    force: scores.Force = False,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Score saliency maps against masks."""
    limit_threads(1)  # Maps are scored in parallel.
    from popout.evaluation.maps import entry_of_maps, evaluate_pairs
    from popout.evaluation.reports.exports import Exports
    from popout.io.labels import Reading
    from popout.io.pairing import pair_maps

    reading = Reading.of(classes or (), mask_orientation)
    sets = [
        (str(path), pair_maps(path, masks, images, subset=subset, reading=reading)) for path in maps
    ]
    every_pair = [pair for _, pairs in sets for pair in pairs]
    folders = {"Masks": masks} if images is None else {"Photos": images, "Masks": masks}
    exports = Exports(csv, markdown, latex, report, plots, force)
    inputs = (source for one in every_pair for source in (one.map, *one.mask.sources, one.photo))
    exports.check(inputs, [*maps, *folders.values()])
    with progress("Scoring", len(every_pair)) as advance:
        entries = [
            entry_of_maps(name, pairs, evaluate_pairs(pairs, jobs, advance, complain))
            for name, pairs in sets
        ]
    scores.print_scores(entries, as_json)
    exports.write(entries, {name: str(folder) for name, folder in folders.items()})
