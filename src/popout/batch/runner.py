"""Running jobs on workers, whether they are this machine's threads or a cluster's."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Protocol

from popout.batch.jobs import COCO, Job, Record, run
from popout.batch.ledger import Ledger, inputs_digest, settings_digest
from popout.errors import PopoutError
from popout.prefetch import prefetch
from popout.tasks import Task
from popout.threads import limit_opencv_threads

# Records come in order, so this many groups for each thread hide a slow file among quick ones.
_GROUPS_A_THREAD = 8

Awaited = Callable[[], list[Record]]
"""Waits for a group of jobs, and gives their records."""
OnRecord = Callable[[Job, Record], Record]
"""Sees each record as early as can be, on any thread, and hands it on."""
Watcher = Callable[[str, str, int, int], None]
"""Is told a clip's name and then what `OnFrame` is, on any thread."""


class Workers(Protocol):
    def threads(self) -> int:
        """How many jobs can run at once, as of now."""

    def group_size(self) -> int:
        """How many jobs to submit together next."""

    def submit(self, jobs: list[Job], on_record: OnRecord) -> Awaited: ...

    def close(self) -> None:
        """Drops the jobs that have not started, and stops each clip at its next frame."""


class Threads:
    """This machine's `cores`, shared out among `job_count` jobs."""

    def __init__(
        self, task: Task, cores: int, job_count: int, watcher: Watcher = lambda *_: None
    ) -> None:
        self._watcher, self._closed = watcher, threading.Event()
        self._count = min(cores, job_count)
        self._cores_a_job = cores // self._count
        limit_opencv_threads(self._cores_a_job)
        # A bad setting or model is one error, not one for each file.
        task.load(self._cores_a_job)
        self._pool = ThreadPoolExecutor(self._count)

    def threads(self) -> int:
        return self._count

    def group_size(self) -> int:
        return 1

    def submit(self, jobs: list[Job], on_record: OnRecord) -> Awaited:
        return self._pool.submit(lambda: [on_record(job, self._run(job)) for job in jobs]).result

    def _run(self, job: Job) -> Record:
        def on_frame(step: str, done: int, total: int) -> None:
            if self._closed.is_set():
                raise PopoutError("was stopped")
            self._watcher(job.name, step, done, total)

        return run(job, self._cores_a_job, on_frame)

    def close(self) -> None:
        self._closed.set()
        self._pool.shutdown(cancel_futures=True)


def _lacks_facts(job: Job, finished: Record) -> bool:
    """A run notes faces only with `--json`, and shapes only with `--coco`, so a later one may."""
    needs = {"faces": job.as_json, COCO: job.as_coco}
    return any(needed and fact not in finished.facts for fact, needed in needs.items())


def run_all(
    jobs: Iterable[Job], workers: Workers, ledger: Ledger | None = None, *, redo: bool = False
) -> Iterator[Record]:
    """A record for each job, in order, with only a few groups for each thread submitted at a time.

    The jobs share one task. Those that the ledger knows as finished are skipped, unless `redo`.
    """
    settings = cache(settings_digest)

    def submitted(group: list[Job]) -> Awaited:
        if ledger is None:
            return workers.submit(group, lambda _, record: record)
        inputs = {job.files: inputs_digest(settings(job.task), job) for job in group}

        def noted(job: Job, record: Record) -> Record:
            if record.status == "done" and job.files:
                ledger.add(inputs[job.files], job, record)
            return record

        earlier = [None if redo else ledger.finished(inputs[job.files], job) for job in group]
        due = [
            replace(job, outputs=()) if record else ledger.with_receipts(job)
            for job, record in zip(group, earlier, strict=True)
            if record is None or _lacks_facts(job, record)
        ]
        awaited = workers.submit(due, noted) if due else list

        def completed(job: Job, skipped: Record | None, fresh: Iterator[Record]) -> Record:
            if skipped and not _lacks_facts(job, skipped):
                return skipped
            record = next(fresh)
            if skipped and record.status == "done":
                record = replace(skipped, facts=skipped.facts | record.facts)
                ledger.add_facts(inputs[job.files], job, record)
            return record

        def records() -> list[Record]:
            fresh = iter(awaited())
            return [completed(*each, fresh) for each in zip(group, earlier, strict=True)]

        return records

    remaining = iter(jobs)
    groups = iter(lambda: list(islice(remaining, workers.group_size())), [])
    for records in prefetch(map(submitted, groups), lambda: _GROUPS_A_THREAD * workers.threads()):
        yield from records()
