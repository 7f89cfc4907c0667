"""The command of each task, made from its fields."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Annotated, Any

from typer import Argument

from popout.cli.options import BatchOptions, as_parameter, parsed
from popout.tasks import Task
from popout.threads import limit_threads

_PHOTOS = {
    "inputs": Annotated[
        list[str],
        Argument(
            metavar="INPUT",
            help="Photos, clips or folders, as paths or URLs, or - for standard input.",
        ),
    ]
}
_PHOTOS_AND_MAPS = {
    "images": Annotated[str, Argument(metavar="IMAGES", help="A photo or a folder of photos.")],
    "maps": Annotated[
        str, Argument(metavar="MAPS", help="Its map, or a folder of maps named like the photos.")
    ],
}


def command_of(kind: type[Task]) -> Callable[..., None]:
    options, batch_options = kind.options(), BatchOptions.options()
    if not kind.writes_coco:
        del batch_options["coco"]
    if not kind.takes_clips:
        del batch_options["videos"]

    def command(**given: Any) -> None:  # noqa: ANN401
        limit_threads(1)  # Photos run in parallel.
        from popout.cli.batch import run

        texts = [given["images"], given["maps"]] if kind.takes_prior else given["inputs"]
        run(kind, texts, parsed(options, given), BatchOptions.of(given))

    arguments = _PHOTOS_AND_MAPS if kind.takes_prior else _PHOTOS
    # -o leads, since nearly every command line has it.
    shown = {"output": batch_options["output"]} | options | batch_options
    parameters = [
        *(Parameter(name, Parameter.KEYWORD_ONLY, annotation=a) for name, a in arguments.items()),
        *map(as_parameter, shown.values()),
    ]
    command.__doc__ = f"{kind.__doc__}{' Without -o, print the boxes.' * kind.prints_boxes}"
    command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command
