"""Running the commands that take photos: plan, run on threads, report."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import cv2
import typer

from popout.batch import plan
from popout.batch.analysis import Analysis
from popout.batch.destination import Destination
from popout.batch.jobs import PIPE, Job, Task
from popout.batch.ledger import Ledger
from popout.batch.recipes import Recipe
from popout.batch.runner import run_all
from popout.cli.report import Report
from popout.cli.terminal import progress
from popout.errors import SettingError
from popout.io.defaults import DEFAULT_QUALITY
from popout.networks.hardware import available_threads

# Records come in order, so this many jobs for each worker hide a slow file among quick ones.
_JOBS_IN_FLIGHT = 8


@dataclass(frozen=True)
class Batch:
    """The options that say where results go and how the work is run."""

    output: str | None
    format: str | None = None
    quality: int = DEFAULT_QUALITY
    jobs: int | None = None
    force: bool = False
    as_json: bool = False

    def run(self, inputs: list[str], analysis: Analysis, recipe: Recipe) -> None:
        """`inputs` are photos and folders, or for refinement the photos and then the maps."""
        named = inputs[:1] if analysis.of_priors else inputs
        one_photo = len(named) == 1 and not os.path.isdir(named[0])  # noqa: PTH112
        destination = Destination.of(self.output, self.format, one_photo=one_photo)
        self._check(destination)
        task = Task(analysis, recipe, destination.format, self.quality)
        if analysis.of_priors:
            items = plan.photos_with_maps(inputs[0], inputs[1], destination.folder)
        else:
            items = plan.photos(inputs, destination.folder)
        names = plan.stems(items)
        ledger = Ledger(destination.folder, task) if destination.folder else None
        replaceable = ledger.wrote if ledger and not self.force else lambda _: True
        plan.check_outputs(items, names, destination, task, replaceable)

        cores = self.jobs or available_threads()
        workers = min(cores, len(items))
        threads = cores // workers
        cv2.setNumThreads(threads)
        analysis.pipeline(threads)  # A bad setting or model is one error, not one for each file.
        jobs = (
            Job(
                task,
                tuple(map(_source, item.sources)),
                destination.paths(name, recipe.tags),
                threads,
            )
            for item, name in zip(items, names, strict=True)
        )
        with (
            closing(Report(len(items), as_json=self.as_json, boxes=self.output is None)) as report,
            progress("Photos", len(items)) as advance,
            ThreadPoolExecutor(workers) as executor,
            closing(
                run_all(jobs, executor, _JOBS_IN_FLIGHT * workers, ledger, force=self.force)
            ) as records,
        ):
            for record in records:
                report.add(record)
                advance()
        if report.failed:
            raise typer.Exit(1)

    def _check(self, destination: Destination) -> None:
        if destination.kind == "pipe" and self.as_json:
            raise SettingError("-o - and --json both need standard output")
        if destination.kind == "pipe" and sys.stdout.isatty():
            raise SettingError("-o - writes a picture: redirect it to a file or a program")


def _source(name: str) -> Path | bytes:
    return sys.stdin.buffer.read() if name == PIPE else Path(name)
