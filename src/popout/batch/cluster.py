"""The workers of a Dask cluster."""

import logging
import math
import os
import pickle
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.metadata import version

from distributed import CancelledError, Client, Future, KilledWorker

from popout.batch.fingerprints import installation
from popout.batch.jobs import Job, Record
from popout.batch.runner import Awaited, OnRecord, Watcher
from popout.batch.worker import BatchResult, JobBatch, SharedFileCheck
from popout.errors import PopoutError
from popout.storage.entries import temporary_name
from popout.storage.location import Location
from popout.tasks import Task

_CONNECT_SECONDS = 5
# Long enough to hide the milliseconds that Dask spends on a task. With the runner's groups ahead,
# it also exceeds the backlog of 5 seconds a thread above which an adaptive cluster grows.
_GROUP_SECONDS = 1.0
_LARGEST_GROUP = 64
_RECOUNT_SECONDS = 1.0
_POLL_SECONDS = 0.01


def _entry_point() -> Callable[[str, bytes], bytes | str]:
    """A nested function travels as code, so it runs even where popout is missing, and tells so.

    The batch and its result travel as bytes, so the scheduler needs no popout.
    """

    def popout(wanted: str, batch: bytes) -> bytes | str:
        import socket
        from importlib.metadata import PackageNotFoundError, version

        worker = f"the worker on {socket.gethostname()}"
        try:
            if (found := version("popout")) != wanted:
                return f"{worker} needs popout {wanted}, but has {found}"
            from popout.batch.worker import run_batch

            return run_batch(batch)
        except PackageNotFoundError:
            return f"{worker} needs popout {wanted}, but has none"
        except Exception as error:  # One that Dask fails to pickle would never reach the client.
            return f"{worker} failed: {error!r}"

    return popout


class Cluster:
    """A connection to a scheduler. `tell` is given what the user should hear while waiting."""

    def __init__(self, address: str, tell: Callable[[str], None]) -> None:
        self._address, self._tell = address, tell
        self._version, self._topic = version("popout"), f"popout-{secrets.token_hex(8)}"
        self._checks: tuple[SharedFileCheck, ...] = ()
        self._probe: Location | None = None
        self._running: set[Future] = set()
        self._threads, self._counted = 1, -math.inf
        self._seconds_a_job, self._jobs_left = _GROUP_SECONDS, 0
        # Dask would log tracebacks of the failures that become one line here, and through Tornado
        # one of its own when Ctrl-C cancels a call that has not begun.
        for name in ("distributed", "distributed.client", "tornado.application"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # A bad address raises almost any type.
            cause = "nothing answers there" if isinstance(error, OSError) else repr(error)
            raise PopoutError(f"{address}: cannot reach a Dask scheduler: {cause}") from error

    def prepare(
        self, task: Task, inputs: Sequence[Location], job_count: int, watcher: Watcher
    ) -> None:
        """Tries the task on one worker. Every worker will have to see the files among `inputs`."""
        self._task, self._jobs_left = task.absolute(), job_count
        for file in [*inputs, *task.files()]:
            self._require_shared(file, stands_for=file)

        def told(event: tuple[float, tuple[bytes, str, int, int]]) -> None:
            name, step, done, total = event[1]
            watcher(os.fsdecode(name), step, done, total)

        with self._reported():
            self._client.subscribe_topic(self._topic, told)
            self._result(self._sent([]))

    def share(self, folder: Location) -> None:
        """Makes every worker show that it would write to this very folder."""
        self._probe = folder / temporary_name()
        self._probe.write(b"")
        self._require_shared(self._probe, stands_for=folder)

    def _require_shared(self, file: Location, stands_for: Location) -> None:
        if stamp := file.afresh().stamp():
            self._checks += (SharedFileCheck(file.absolute(), stamp[0], stands_for.absolute()),)

    def threads(self) -> int:
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            with self._reported():
                count = sum(self._client.nthreads().values())
            if self._threads and not count:
                self._tell(f"Waiting for workers to join {self._address}")
            self._threads, self._counted = count, time.monotonic()
        return max(1, self._threads)

    def group_size(self) -> int:
        # Groups shrink towards the end, so that all threads finish together.
        fair_share = self._jobs_left / (2 * self.threads())
        size = math.ceil(min(_GROUP_SECONDS / self._seconds_a_job, fair_share, _LARGEST_GROUP))
        self._jobs_left -= size
        return max(1, size)

    def submit(self, jobs: list[Job], on_record: OnRecord) -> Awaited:
        with self._reported():
            future = self._sent(jobs)

        def records() -> list[Record]:
            with self._reported():
                with suppress(KilledWorker):
                    return self._records(future, jobs)
                # Dask blames every task that a dying worker held. Only a job run alone is guilty.
                for other in self._running:
                    self._wait(other)
                return [self._alone(job) for job in jobs]

        return lambda: [*map(on_record, jobs, records())]

    def _alone(self, job: Job) -> Record:
        try:
            return self._records(self._sent([job]), [job])[0]
        except KilledWorker:
            cause = "every worker that tried it died, perhaps for lack of memory"
            return Record(job.name, "failed", error=f"{job.name}: {cause}")

    def _sent(self, jobs: list[Job]) -> Future:
        absolute, names = [job.absolute(self._task) for job in jobs], [job.name for job in jobs]
        batch = JobBatch(installation(), self._task, self._checks, absolute, names, self._topic)
        future = self._client.submit(_entry_point(), self._version, pickle.dumps(batch), pure=False)
        self._running.add(future)
        return future

    def _records(self, future: Future, jobs: list[Job]) -> list[Record]:
        result = self._result(future)
        self._seconds_a_job += (result.seconds / len(jobs) - self._seconds_a_job) / 2
        return [*map(_as_spelt, result.records, jobs)]

    def _result(self, future: Future) -> BatchResult:
        try:
            self._wait(future)
            reply = future.result()
        finally:
            self._running.remove(future)
            future.release()
        result = PopoutError(reply) if isinstance(reply, str) else pickle.loads(reply)
        if isinstance(result, PopoutError):
            raise result
        return result

    def _wait(self, future: Future) -> None:
        while not future.done():
            self.threads()
            time.sleep(_POLL_SECONDS)

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except PopoutError:
            raise
        except Exception as error:
            if isinstance(error, CancelledError | OSError) or self._client.status != "running":
                cause = "the scheduler was lost or dropped the work; run again to go on"
            else:
                cause = " ".join(f"the cluster failed: {type(error).__name__}: {error}".split())
            raise PopoutError(f"{self._address}: {cause}") from error

    def close(self) -> None:
        # The scheduler drops the tasks of a client that leaves.
        self._client.close()
        if self._probe:
            with suppress(OSError, PopoutError):
                self._probe.unlink()


def _as_spelt(record: Record, job: Job) -> Record:
    """With the job's own paths in place of the absolute ones that the worker got."""
    error = record.error and record.error.removeprefix(record.input)
    for file in job.files:
        error = error and error.replace(f": {file.absolute()}", f": {file}")
    outputs = job.files[: len(record.outputs)]
    return replace(record, input=job.name, outputs=outputs, error=error and job.name + error)
