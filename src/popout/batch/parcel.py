"""What a cluster's worker receives, and what it does with it."""

import ctypes
import pickle
import platform
import socket
import time
from dataclasses import dataclass

import cv2

from popout.batch.jobs import Job, Record, Task, run
from popout.errors import PopoutError
from popout.io.folders import current_stamp
from popout.io.urls import Place
from popout.once import once

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@dataclass(frozen=True)
class Witness:
    """A file of the client's. A worker that lacks it is looking at another disk or store."""

    file: Place
    size: object
    stands_for: Place


@dataclass(frozen=True)
class Parcel:
    task: Task
    witnesses: tuple[Witness, ...]
    jobs: list[Job]


@dataclass(frozen=True)
class Answer:
    records: list[Record]
    seconds: float


def answer(pickled_parcel: bytes) -> bytes:
    """A pickled `Answer`, or the pickled `PopoutError` that ends the run."""
    parcel: Parcel = pickle.loads(pickled_parcel)
    try:
        _check_witnesses(parcel.witnesses)
        _tune_process()
        parcel.task.analysis.pipeline(threads=1)
    except PopoutError as error:
        return pickle.dumps(error)
    started = time.perf_counter()
    records = [run(job, threads=1) for job in parcel.jobs]
    return pickle.dumps(Answer(records, time.perf_counter() - started))


@once
def _tune_process() -> None:
    # Each of a worker's threads holds a photo, so none may start threads of its own.
    cv2.setNumThreads(1)
    if platform.libc_ver()[0] == "glibc":
        # Dask has freed memory go back to the system at once, and fetching it again for every
        # array costs a fifth of a photo's time. These are the limits that glibc reaches unaided.
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 2**25)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 2**26)


@once
def _check_witnesses(witnesses: tuple[Witness, ...]) -> None:
    for witness in witnesses:
        stamp = current_stamp(witness.file)
        if stamp is None or stamp[0] != witness.size:
            raise PopoutError(
                f"{witness.stands_for}: the worker on {socket.gethostname()} does not see what is "
                "here; use a disk that all machines mount at the same path, or a URL"
            )
