"""Running the commands that take photos: plan, run on threads or a cluster, report."""

import sys
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any

import typer

from popout.batch import plan
from popout.batch.coco_file import CocoFile
from popout.batch.destination import Destination
from popout.batch.jobs import PIPE, Job
from popout.batch.ledger import Ledger
from popout.batch.masks import with_masks
from popout.batch.names import output_stems
from popout.batch.runner import Threads, Workers, run_all
from popout.cli.options import BatchOptions
from popout.cli.report import Report
from popout.cli.terminal import Bars, say
from popout.errors import SettingError
from popout.extras import require_extra
from popout.storage.location import Location, parse_location
from popout.tasks import Task
from popout.threads import available_threads

if TYPE_CHECKING:
    from popout.batch.cluster import Cluster


def run(kind: type[Task], texts: list[str], values: dict[str, Any], batch: BatchOptions) -> None:
    """`texts` name photos and folders, or photos and then maps. `values` are the task's options."""
    # The options are checked first, since the 430 of `--at 400 430` looks like another photo.
    task = kind.of(values)
    destination = _destination(kind, texts, task.format, batch)
    task = replace(task, format=destination.format)
    with ExitStack() as stack:
        # Before the plan, which may take minutes.
        cluster = _cluster(batch, texts, stack)
        inputs = _inputs(texts, paired=task.takes_prior)
        finder = plan.PhotoFinder(inputs, destination.folder, videos=batch.videos)
        items = finder.photos_with_maps() if task.takes_prior else finder.photos()
        if isinstance(task.masks, Location):
            items = with_masks(items, inputs, task.masks, task.reading, destination.folder)
        formats = [item.format(task) if destination.folder else task.file_format for item in items]
        names, tags = output_stems(items, formats, destination.path.legal_name), task.tags
        coco = None if batch.coco is None else CocoFile(batch.coco, items, force=batch.force)
        planned = chain.from_iterable(map(destination.files, names, repeat(tags), formats))
        plan.check_inputs_survive(
            chain(task.files(), (source for item in items for source in item.sources)),
            chain(planned, [coco.location] if coco else []),
        )
        ledger = _ledger(destination, task, stack)

        workers: Workers
        bars = Bars()
        if cluster:
            workers = cluster
            cluster.prepare(
                task, [*{*items[0].files, *items[-1].files}], len(items), bars.show_frames
            )
        else:
            workers = Threads(task, batch.jobs or available_threads(), len(items), bars.show_frames)
            stack.callback(workers.close)
        if ledger:
            ledger.begin()
        if cluster and destination.kind in ("file", "folder"):
            cluster.share(destination.folder or destination.path.parent)

        outputs = partial(destination.outputs, force=batch.force, bystanders=finder.bystanders)
        jobs = (
            Job(
                task,
                item.sources,
                outputs(name, tags, format),
                batch.as_json,
                coco is not None,
                item.labels,
            )
            for item, name, format in zip(items, names, formats, strict=True)
        )
        boxes = destination.kind == "nowhere"
        report = Report(len(items), finder.omissions, as_json=batch.as_json, boxes=boxes)
        redo = batch.force or not destination.folder
        with closing(report), closing(bars):
            bars.show("Photos", 0, len(items))
            for done, record in enumerate(run_all(jobs, workers, ledger, redo=redo), 1):
                bars.remove_frames(record.input)
                report.add(record)
                if coco:
                    coco.add(record)
                bars.show("Photos", done, len(items))
        if coco:
            coco.write()
    if report.failed:
        raise typer.Exit(1)


def _inputs(texts: list[str], *, paired: bool) -> list[plan.Input]:
    if paired and texts == [PIPE, PIPE]:
        raise SettingError("only one of the photo and the map can come from standard input")
    piped = sys.stdin.buffer.read() if PIPE in texts else b""
    return [piped if text == PIPE else parse_location(text) for text in texts]


def _ledger(destination: Destination, task: Task, stack: ExitStack) -> Ledger | None:
    """Open it before the threads start, so that it closes after their last job."""
    folder = destination.ledger_folder(task.tags)
    return None if folder is None else stack.enter_context(closing(Ledger(folder)))


def _destination(
    kind: type[Task], texts: list[str], format: str | None, batch: BatchOptions
) -> Destination:
    output = batch.output
    # Records and boxes need no picture. What comes through a pipe goes on through one.
    if output is None and not (batch.as_json or batch.coco or kind.prints_boxes):
        if PIPE not in texts:
            raise SettingError("say where to write with -o, or ask for --json")
        output = PIPE
    one_photo = (kind.takes_prior or len(texts) == 1) and not parse_location(texts[0]).is_folder()
    destination = Destination.of(output, format, one_photo=one_photo)
    if destination.kind == "pipe" and batch.as_json:
        raise SettingError("-o - and --json both need standard output")
    if destination.kind == "pipe" and sys.stdout.isatty():
        raise SettingError("-o - writes a picture: redirect it to a file or a program")
    return destination


def _cluster(batch: BatchOptions, texts: list[str], stack: ExitStack) -> "Cluster | None":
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
