"""`popout learn`."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from popout.cli import options
from popout.cli.terminal import progress, say
from popout.errors import ModelError, SettingError
from popout.io.text import printable
from popout.storage.writing import claimed_model
from popout.threads import available_threads, limit_threads

if TYPE_CHECKING:
    from popout.learning import LabelSummary, Model

WORST_SHOWN = 5
INVERTED_ABOVE = 0.5


def command(
    images: Annotated[Path, Argument(help="Photos: a folder or a file.", show_default=False)],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The model to write, as my.popout.")
    ],
    masks: Annotated[
        Path | None,
        Argument(
            help="Their masks, or a COCO, LabelMe or YOLO export. Leave out if IMAGES holds such "
            "an export, or cut-outs with transparency.",
            show_default=False,
        ),
    ] = None,
    classes: options.Classes = None,
    mask_orientation: options.MaskOrientation = None,
    descriptor: Annotated[
        str | None,
        Option(
            metavar="dinov2|compact|gist",
            help="By default dinov2, the most accurate (88 MB to download). The others need no "
            "download.",
        ),
    ] = None,
    add: Annotated[
        Path | None,
        Option(metavar="FILE", help="Extend this model. Its own photos are not needed."),
    ] = None,
    detail: Annotated[
        int | None,
        Option(metavar="N", help="Windows along a photo's side. By default it suits the subject."),
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace the model that is there.")] = False,
    device: options.Device = "cpu",
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Learn your own subject from a few photos and masks, for use with --model."""
    limit_threads(jobs or available_threads())
    from popout.learning import learn

    _refuse_other_files(output)
    # `learn` checks these itself, and suggests the nearest name.
    unchecked: dict[str, Any] = {"descriptor": descriptor, "device": device}
    with claimed_model(output, add=add, force=force, tell=say):
        model = learn(
            images,
            masks,
            classes=classes or (),
            mask_orientation=mask_orientation,
            add=add,
            detail=detail,
            threads=jobs,
            progress=progress,
            **unchecked,
        )
        model.save(output)
    print(_as_json(model, output) if as_json else _as_text(model, output))


def _refuse_other_files(output: Path) -> None:
    """Even --force replaces only a model, so that no slip destroys a photo or mask."""
    from popout.learning import Model

    # Unlike Path.is_file, this does not fail on a name that is too long for a file.
    if os.path.isfile(output) and output.suffix != ".popout" and output.stat().st_size:  # noqa: PTH113
        try:
            Model.load(output)
        except ModelError as error:
            raise SettingError(
                f"{output}: exists and is not a model; choose another name"
            ) from error


def _as_json(model: "Model", output: Path) -> str:
    report = {
        "model": str(output),
        "descriptor": model.descriptor,
        "examples": model.examples,
        "labels": model.labels and asdict(model.labels),
        "detail": model.layout.cells,
        "dice": model.dice,
        "threshold": model.threshold,
        "refine": model.refines,
        "scores": [{"name": name, "dice": dice} for name, dice in model.scores],
    }
    return json.dumps(report, indent=2)


def _as_text(model: "Model", output: Path) -> str:
    examples = f"{model.examples} example{'s' * (model.examples > 1)}"
    settings = f"descriptor {model.descriptor}, detail {model.layout.cells}"
    lines = [printable(f"Wrote {output}: {examples}, {settings}.")]
    if model.labels:
        lines += _about_labels(model.labels)
    if model.dice is None:
        lines.append("No cross-validated Dice: that takes two examples that show the subject.")
        return "\n".join(lines)
    scope = "" if len(model.scores) == model.examples else f" on the {len(model.scores)} added"
    refinement = "with" if model.refines else "without"
    lines += [
        f"Cross-validated Dice{scope}: {model.dice:.3f}, at threshold {model.threshold:g}, "
        f"{refinement} refinement.",
        "Worst fits (check their masks, or add more examples like them):",
        *(f"  {dice:.3f}  {printable(name)}" for name, dice in model.scores[:WORST_SHOWN]),
    ]
    return "\n".join(lines)


def _about_labels(summary: "LabelSummary") -> list[str]:
    from popout.io.labels import listed

    lines = [
        f"Took as the subject, in {summary.files} mask{'s' * (summary.files > 1)}: "
        f"{listed(summary.taken) or 'nothing'}, {summary.share:.1%} of the frame."
    ]
    if summary.border_share > INVERTED_ABOVE:
        lines.append(
            f"That includes {summary.border_share:.0%} of the photos' borders. If the masks are "
            "inverted, learn again with --class 0."
        )
    return lines
