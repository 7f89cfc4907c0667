"""`popout eval`."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from popout.cli import options
from popout.cli.terminal import progress
from popout.errors import SettingError

if TYPE_CHECKING:
    from popout.evaluation.samples import Sample


def command(
    maps: Annotated[
        list[Path], Argument(help="Folders of maps, or single maps.", show_default=False)
    ],
    masks: Annotated[Path, Option("--masks", metavar="MASKS", help="The true masks.")],
    images: Annotated[
        Path | None,
        Option("--images", metavar="IMAGES", help="The photos, for adaptive F per segment."),
    ] = None,
    subset: Annotated[
        bool, Option("--subset", help="Pass over the masks that have no map.")
    ] = False,
    csv: Annotated[
        Path | None, Option("--csv", metavar="FILE", help="Write each map's scores to this file.")
    ] = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Score saliency maps against masks."""
    from popout.evaluation.run import evaluate_samples
    from popout.evaluation.samples import find_samples
    from popout.evaluation.tables import per_image_csv, terminal_table
    from popout.io.atomic import write_atomically

    sets = [(str(path), find_samples(path, masks, images, subset=subset)) for path in maps]
    every_sample = [sample for _, samples in sets for sample in samples]
    if csv:
        _protect_pictures(csv, every_sample)
    with progress("Scoring", len(every_sample)) as advance:
        evaluations = [(name, evaluate_samples(samples, jobs, advance)) for name, samples in sets]
    if as_json:
        print(json.dumps([{"maps": name, **one.as_dict()} for name, one in evaluations]))
    else:
        print(terminal_table(evaluations))
    if csv:
        write_atomically(csv, per_image_csv(evaluations))


def _protect_pictures(csv: Path, samples: "Iterable[Sample]") -> None:
    from popout.io.decode import extensions

    inputs = (source for sample in samples for source in (sample.map, sample.mask, sample.photo))
    if csv.suffix.lower() in extensions() or (
        csv.exists() and any(isinstance(path, Path) and csv.samefile(path) for path in inputs)
    ):
        raise SettingError(f"{csv}: --csv needs a file that is not a picture")
