"""Running the commands that take photos: plan, run on threads or a cluster, report."""

import sys
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

import typer

from popout.batch import plan
from popout.batch.analysis import Analysis
from popout.batch.destination import Destination
from popout.batch.jobs import PIPE, Job, Task
from popout.batch.ledger import Ledger
from popout.batch.recipes import CropRecipe, Recipe
from popout.batch.runner import Threads, Workers, run_all
from popout.cli.options import Batch, Finding
from popout.cli.report import Report
from popout.cli.terminal import progress, say
from popout.errors import SettingError
from popout.extras import require_extra
from popout.io.folders import is_folder
from popout.io.urls import Place, Url, located, place
from popout.networks.hardware import available_threads
from popout.parameters import parsed_settings

if TYPE_CHECKING:
    from popout.batch.cluster import Cluster


def run(texts: list[str], recipe: Recipe, batch: Batch, finding: Finding | None) -> None:
    """`texts` name photos and folders. Without `finding`, they name photos and then their maps."""
    inputs = [located(text) for text in texts]
    named = inputs if finding else inputs[:1]
    one_photo = len(named) == 1 and not is_folder(place(named[0]))
    destination = _destination(batch, texts, recipe, one_photo=one_photo)
    task = Task(_analysis(batch, finding), recipe, destination.format, batch.quality)
    with ExitStack() as stack:
        # Before the plan, which may take minutes.
        cluster = _cluster(batch, texts, stack)
        if finding:
            items = plan.photos(inputs, destination.folder)
        else:
            items = plan.photos_with_maps(inputs[0], inputs[1], destination.folder)
        names = plan.stems(items)
        ledger = Ledger(destination.folder, task) if destination.folder else None
        replaceable = ledger.wrote if ledger and not batch.force else lambda _: True
        plan.check_outputs(items, names, destination, task, replaceable)

        workers: Workers
        if cluster:
            workers = cluster
            samples = {place(source) for item in (items[0], items[-1]) for source in item.sources}
            cluster.prepare(task, [*samples], len(items))
        else:
            workers = Threads(task, batch.jobs or available_threads(), len(items))
            stack.callback(workers.close)
        if ledger:
            ledger.begin()
            stack.callback(ledger.close)
        if cluster and destination.kind in ("file", "folder"):
            cluster.share(destination.folder or destination.path.parent)

        jobs = (
            Job(task, tuple(map(_source, item.sources)), destination.paths(name, recipe.tags))
            for item, name in zip(items, names, strict=True)
        )
        report = Report(len(items), as_json=batch.as_json, boxes=destination.kind == "nowhere")
        with closing(report), progress("Photos", len(items)) as advance:
            for record in run_all(jobs, workers, ledger, force=batch.force):
                report.add(record)
                advance()
    if report.failed:
        raise typer.Exit(1)


def _destination(batch: Batch, texts: list[str], recipe: Recipe, *, one_photo: bool) -> Destination:
    output = batch.output
    # Records and boxes need no picture. What comes through a pipe goes on through one.
    if output is None and not batch.as_json and not isinstance(recipe, CropRecipe):
        if PIPE not in texts:
            raise SettingError("say where to write with -o, or ask for --json")
        output = PIPE
    destination = Destination.of(output, batch.format, one_photo=one_photo)
    if destination.kind == "pipe" and batch.as_json:
        raise SettingError("-o - and --json both need standard output")
    if destination.kind == "pipe" and sys.stdout.isatty():
        raise SettingError("-o - writes a picture: redirect it to a file or a program")
    return destination


def _analysis(batch: Batch, finding: Finding | None) -> Analysis:
    chosen = finding or Finding()
    return Analysis(
        chosen.method,
        None if chosen.model is None else place(located(chosen.model)),
        chosen.refine,
        batch.preset,
        chosen.device,
        batch.max_megapixels,
        parsed_settings(batch.settings),
        of_priors=finding is None,
    )


def _cluster(batch: Batch, texts: list[str], stack: ExitStack) -> "Cluster | None":
    if batch.scheduler is None:
        return None
    if PIPE in texts:
        raise SettingError("--scheduler takes files and URLs: workers cannot read standard input")
    if batch.jobs:
        raise SettingError(
            "--jobs counts this machine's cores; --scheduler uses all of a cluster's"
        )
    require_extra("cluster", "--scheduler", "distributed")
    from popout.batch.cluster import Cluster

    return stack.enter_context(closing(Cluster(batch.scheduler, say)))


def _source(name: str | Url) -> Place | bytes:
    return sys.stdin.buffer.read() if name == PIPE else place(name)
