"""What a cluster's worker receives, and what it does with it."""

import ctypes
import math
import os
import pickle
import platform
import socket
import time
from dataclasses import dataclass

from popout.batch.fingerprints import installation
from popout.batch.jobs import Job, Record, run
from popout.errors import PopoutError
from popout.locked_cache import locked_cache
from popout.progress import OnFrame
from popout.storage.location import Location
from popout.tasks import Task
from popout.threads import limit_threads

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_SECONDS_BETWEEN_REPORTS = 1


@dataclass(frozen=True)
class SharedFileCheck:
    """A file of the client's. A worker that lacks it is looking at another disk or store."""

    file: Location
    size: object
    stands_for: Location


@dataclass(frozen=True)
class JobBatch:
    installation: str
    task: Task
    checks: tuple[SharedFileCheck, ...]
    jobs: list[Job]
    names: list[str]
    """Of the jobs, as the user spelt them."""
    topic: str
    """Of the events that tell the client how far each clip is."""


@dataclass(frozen=True)
class BatchResult:
    records: list[Record]
    seconds: float


def run_batch(pickled_batch: bytes) -> bytes:
    """A pickled `BatchResult`, or the pickled `PopoutError` that ends the run."""
    batch: JobBatch = pickle.loads(pickled_batch)
    try:
        if batch.installation != installation():
            raise PopoutError(
                f"the worker on {socket.gethostname()} has other weights than this machine; "
                "install the same popout on both"
            )
        _check_shared_files(batch.checks)
        _tune_process()
        batch.task.load(threads=1)
    except PopoutError as error:
        return pickle.dumps(error)
    started = time.perf_counter()
    records = [
        run(job, 1, _reporter(batch.topic, name))
        for job, name in zip(batch.jobs, batch.names, strict=True)
    ]
    return pickle.dumps(BatchResult(records, time.perf_counter() - started))


def _reporter(topic: str, name: str) -> OnFrame:
    """It also ends a clip whose client has left, since Dask cannot stop a running task."""
    reported = -math.inf

    def on_frame(step: str, done: int, total: int) -> None:
        from distributed import get_worker

        nonlocal reported
        worker = get_worker()
        if worker.state.tasks[worker.get_current_task()].state == "cancelled":
            raise PopoutError("was stopped")
        if time.monotonic() - reported >= _SECONDS_BETWEEN_REPORTS:
            reported = time.monotonic()
            worker.log_event(topic, [os.fsencode(name), step, done, total])

    return on_frame


@locked_cache
def _tune_process() -> None:
    # Each of a worker's threads holds a photo, so none may start threads of its own.
    limit_threads(1)
    if platform.libc_ver()[0] == "glibc":
        # Dask has freed memory go back to the system at once, and fetching it again for every
        # array costs a fifth of a photo's time. These are the limits that glibc reaches unaided.
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 2**25)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 2**26)


@locked_cache
def _check_shared_files(checks: tuple[SharedFileCheck, ...]) -> None:
    for check in checks:
        stamp = check.file.afresh().stamp()
        if stamp is None or stamp[0] != check.size:
            raise PopoutError(
                f"{check.stands_for}: the worker on {socket.gethostname()} does not see what is "
                "here; use a disk that all machines mount at the same path, or a URL"
            )
