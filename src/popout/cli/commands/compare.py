"""`popout compare`."""

import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option

from popout.cli import options, scores
from popout.cli.terminal import complain, progress, say
from popout.errors import SettingError
from popout.io.defaults import MAX_MEGAPIXELS
from popout.threads import limit_threads


def _allow_more_methods(context: Context, methods: list[str] | None) -> list[str] | None:
    """An option takes one value, so in `--method rc ft hc` the others are spare arguments."""
    context.allow_extra_args = True
    return methods


def command(
    context: Context,
    images: Annotated[Path, Argument(help="Photos: a folder or a file.", show_default=False)],
    masks: Annotated[
        Path, Argument(help="Their masks, or a COCO, LabelMe or YOLO export.", show_default=False)
    ],
    methods: Annotated[
        list[str] | None,
        Option(
            "--method",
            "-m",
            metavar="NAME...",
            callback=_allow_more_methods,
            help="Methods; see `popout methods`.",
        ),
    ] = None,
    models: Annotated[
        list[Path] | None,
        Option("--model", metavar="FILE", help="A model made by `popout learn`. Repeatable."),
    ] = None,
    refine: Annotated[
        bool | None,
        Option("--refine/--no-refine", help="Only with, or only without. By default both."),
    ] = None,
    preset: options.Preset = "default",
    settings: options.Settings = None,
    timed: Annotated[
        int, Option("--timed", min=0, metavar="N", help="Photos to time each method on.")
    ] = 9,
    classes: options.Classes = None,
    mask_orientation: options.MaskOrientation = None,
    csv: scores.Csv = None,
    markdown: scores.Markdown = None,
    latex: scores.Latex = None,
    report: scores.Report = None,
    plots: scores.Plots = None,
    force: scores.Force = False,
    device: options.Device = "cpu",
    max_megapixels: options.MaxMegapixels = MAX_MEGAPIXELS,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Run methods on photos, with and without refinement, and score them against masks."""
    limit_threads(1)  # Photos run in parallel, and times are those of one thread.
    from popout.evaluation.comparison import compare
    from popout.evaluation.contenders import contenders
    from popout.evaluation.reports.exports import Exports
    from popout.io.pairing import pair
    from popout.tasks.pipeline_config import parsed_settings

    if context.args and not methods:
        raise SettingError(f"unexpected {context.args[0]!r}: methods follow --method")
    pairs = pair(images, masks, classes=classes or (), mask_orientation=mask_orientation)
    exports = Exports(csv, markdown, latex, report, plots, force)
    pictures = [path for one in pairs for path in (one.first, *one.labels.sources)]
    exports.check([*pictures, *(models or ())], [images, masks])
    # The pipelines check these themselves, and suggest the nearest name.
    unchecked: dict[str, Any] = {"preset": preset, "device": device}
    chosen = contenders(
        [*(methods or ()), *context.args],
        models or (),
        refine=refine,
        max_megapixels=max_megapixels,
        parameters=dict(parsed_settings(settings)),
        **unchecked,
    )
    entries = compare(
        pairs,
        chosen,
        threads=jobs,
        timed=timed,
        clock=time.process_time if device == "cpu" else time.perf_counter,
        progress=progress,
        skipped=lambda error: complain(str(error)),
    )
    scores.print_scores(entries, as_json)
    facts = {"Photos": str(images), "Masks": str(masks), "Preset": preset}
    if settings:
        facts["Settings"] = ", ".join(settings)
    if left_out := len(pairs) - entries[0].evaluation.count:
        facts["Left out"] = f"{left_out} of {len(pairs)} photos, for every method"
        say(f"Left out {facts['Left out']}")
    exports.write(entries, facts)
    if left_out:
        raise Exit(1)
