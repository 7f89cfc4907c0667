"""The `popout` command. Each task is a subcommand, and so is each module of `commands`."""

import atexit
import errno
import gc
import glob
import io
import os
import pkgutil
import signal
import sys
import warnings
from importlib import import_module
from threading import Timer
from typing import Annotated

import typer

from popout.cli import commands
from popout.cli.tasks import command_of
from popout.cli.terminal import complain, prepare_streams, show_notices
from popout.errors import PopoutError, SettingError, explained, is_out_of_memory
from popout.tasks import TASKS

FAILURE, MISUSE = 1, 2
_SECONDS_TO_REPEAT = 0.05


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"popout {version('popout')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find the subject of a photo: a saliency map, mask, cut-out or crop."""


def application() -> typer.Typer:
    # Plain help, since importing Rich's takes longer than everything else that --help does.
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for kind in TASKS:
        app.command(kind.name)(command_of(kind))
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(module.name)(import_module(f"{commands.__name__}.{module.name}").command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit with its status."""
    # Pillow's remarks on odd files name no file; those that matter become errors that do.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    # Collecting Numba's many objects at exit would take a quarter of a one-photo run.
    atexit.register(gc.freeze)
    prepare_streams()
    show_notices()
    if arguments is None:  # The process is popout's own.
        sys.unraisablehook = _repeat_lost_interrupt
        arguments = expanded(sys.argv[1:]) if os.name == "nt" else sys.argv[1:]
    try:
        try:
            application()(arguments, prog_name="popout")
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except OSError as error:
        complain(_about_the_system(error))
        sys.exit(FAILURE)
    except Exception as error:
        if not (isinstance(error, PopoutError) or is_out_of_memory(error)):
            raise
        complain(explained(error))
        sys.exit(MISUSE if isinstance(error, SettingError) else FAILURE)


def _repeat_lost_interrupt(ignored: "sys.UnraisableHookArgs") -> None:
    """Python would print and then ignore a Ctrl-C that arrives while an object is being freed."""
    if ignored.exc_type is KeyboardInterrupt:
        Timer(_SECONDS_TO_REPEAT, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(ignored)


def expanded(arguments: list[str]) -> list[str]:
    """With `~`, `*` and `?` expanded, which the shells of Windows leave to each program.

    Typer's own expansion also gives a meaning to brackets, `$` and `%`, which names may hold.
    """
    return [
        match
        for argument in map(os.path.expanduser, arguments)
        for match in _matches(argument) or [argument]
    ]


def _matches(pattern: str) -> list[str]:
    if not {"*", "?"} & {*pattern}:
        return []
    return sorted(glob.glob(pattern.replace("[", "[[]"), recursive=True))  # noqa: PTH207


def _about_the_system(error: OSError) -> str:
    """Files are read and written under guards of their own, so a nameless one is the output."""
    name = error.filename
    if name is None and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EPIPE):
        name = "standard output"
        sys.stdout = io.StringIO()  # Or Python would try again as it exits, and say so.
    cause = error.strerror or str(error)
    return f"{name}: {cause}" if name else cause
