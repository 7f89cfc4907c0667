"""Running jobs on workers, whether they are this machine's threads or a cluster's."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Protocol

import cv2

from popout.ahead import ahead
from popout.batch.jobs import Job, Record, Task, run
from popout.batch.ledger import Ledger

# Records come in order, so this many groups for each thread hide a slow file among quick ones.
_GROUPS_A_THREAD = 8

Awaited = Callable[[], list[Record]]
"""Waits for a group of jobs, and gives their records."""


class Workers(Protocol):
    def threads(self) -> int:
        """How many jobs can run at once, as of now."""

    def group_size(self) -> int:
        """How many jobs to submit together next."""

    def submit(self, jobs: list[Job]) -> Awaited: ...

    def close(self) -> None:
        """Drops the jobs that have not started."""


class Threads:
    """This machine's `cores`, shared out among `job_count` jobs."""

    def __init__(self, task: Task, cores: int, job_count: int) -> None:
        self._count = min(cores, job_count)
        self._cores_a_job = cores // self._count
        cv2.setNumThreads(self._cores_a_job)
        # A bad setting or model is one error, not one for each file.
        task.analysis.pipeline(self._cores_a_job)
        self._pool = ThreadPoolExecutor(self._count)

    def threads(self) -> int:
        return self._count

    def group_size(self) -> int:
        return 1

    def submit(self, jobs: list[Job]) -> Awaited:
        return self._pool.submit(lambda: [run(job, self._cores_a_job) for job in jobs]).result

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def run_all(
    jobs: Iterable[Job], workers: Workers, ledger: Ledger | None = None, *, force: bool = False
) -> Iterator[Record]:
    """A record for each job, in order, with only a few groups for each thread submitted at a time.

    Jobs that the ledger knows as finished are skipped, unless `force`.
    """

    def submitted(group: list[Job]) -> Iterator[Record]:
        keyed = [(ledger.inputs_of(job) if ledger else b"", job) for job in group]
        earlier = [ledger.finished(*each) if ledger and not force else None for each in keyed]
        due = [job for job, record in zip(group, earlier, strict=True) if record is None]
        return collected(keyed, earlier, workers.submit(due) if due else list)

    def collected(
        keyed: list[tuple[bytes, Job]], earlier: list[Record | None], awaited: Awaited
    ) -> Iterator[Record]:
        fresh = iter(awaited())
        for (inputs, job), skipped in zip(keyed, earlier, strict=True):
            record = skipped or next(fresh)
            if ledger and record.status == "done":
                ledger.add(inputs, job, record)
            yield record

    remaining = iter(jobs)
    groups = iter(lambda: list(islice(remaining, workers.group_size())), [])
    for records in ahead(map(submitted, groups), lambda: _GROUPS_A_THREAD * workers.threads()):
        yield from records
