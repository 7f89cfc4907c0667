"""Running jobs on an executor."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Executor, Future

from popout.batch.jobs import Job, Record, run
from popout.batch.ledger import Ledger


def run_all(
    jobs: Iterable[Job],
    executor: Executor,
    in_flight: int,
    ledger: Ledger | None = None,
    *,
    force: bool = False,
) -> Generator[Record, None, None]:
    """A record for each job, in order, with at most `in_flight` submitted at a time.

    Jobs that the ledger knows as finished are skipped, unless `force`. Closing the generator
    cancels the jobs that have not started.
    """
    waiting: deque[tuple[Job, bytes, Record | Future[Record]]] = deque()

    def oldest() -> Record:
        job, inputs, outcome = waiting.popleft()
        record = outcome if isinstance(outcome, Record) else outcome.result()
        if ledger and record.status == "done":
            ledger.add(inputs, job, record)
        return record

    if ledger:
        ledger.begin()
    try:
        for job in jobs:
            inputs = ledger.inputs_of(job) if ledger else b""
            earlier = ledger.finished(inputs, job) if ledger and not force else None
            waiting.append((job, inputs, earlier or executor.submit(run, job)))
            if len(waiting) >= in_flight:
                yield oldest()
        while waiting:
            yield oldest()
    finally:
        for _, _, outcome in waiting:
            if not isinstance(outcome, Record):
                outcome.cancel()
