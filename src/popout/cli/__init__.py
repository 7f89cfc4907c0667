"""The `popout` command. Each module of `commands` holds one subcommand, named like the module."""

import atexit
import gc
import pkgutil
import sys
import warnings
from importlib import import_module
from typing import Annotated

import typer

from popout.cli import commands
from popout.cli.terminal import complain
from popout.cli.waiting import announce_compiling
from popout.errors import PopoutError, SettingError

FAILURE, MISUSE = 1, 2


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
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(module.name)(import_module(f"{commands.__name__}.{module.name}").command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit with its status."""
    # Pillow's remarks on odd files name no file; those that matter become errors that do.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    # Collecting Numba's many objects at exit would take a quarter of a one-photo run.
    atexit.register(gc.freeze)
    announce_compiling()
    try:
        application()(arguments, prog_name="popout")
    except PopoutError as error:
        complain(str(error))
        sys.exit(MISUSE if isinstance(error, SettingError) else FAILURE)
