from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from popout.batch import names, plan
from popout.batch.jobs import Job, Record, run
from popout.batch.runner import run_all
from popout.tasks import Detect
from popout.tasks.pipeline_config import PipelineConfig

TASK = Detect()


def stems(paths):
    return names.stems([plan.Item(Path(path).name, (path,)) for path in paths])


class Counting:
    """Workers that count what they are given, and do nothing."""

    def __init__(self):
        self.count, self.submitted = 1, 0

    def threads(self):
        return self.count

    def group_size(self):
        return 3

    def submit(self, jobs, on_record):
        self.submitted += len(jobs)
        return lambda: [Record(job.name, "done") for job in jobs]


def test_submission_is_bounded_and_follows_the_number_of_threads():
    workers = Counting()
    records = run_all((Job(TASK, (Path(f"{n}.jpg"),), ()) for n in range(10**6)), workers)
    in_flight, taken = [], 0
    for workers.count in (1, 10, 2):
        for record in islice(records, 300):
            assert record.input == f"{taken}.jpg"
            taken += 1
        in_flight.append(workers.submitted - taken)
    assert in_flight == [3 * (8 * count - 1) for count in (1, 10, 2)]


@pytest.mark.parametrize(
    ("error", "told"),
    [
        (KeyError(1), "KeyError(1)"),
        (MemoryError(), "out of memory"),
        (RuntimeError("[ONNXRuntimeError] : 6 : std::bad_alloc"), "out of memory"),
    ],
)
def test_an_unexpected_error_fails_only_its_job(error, told, monkeypatch):
    def exhausted(self, threads):
        raise error

    monkeypatch.setattr(PipelineConfig, "load", exhausted)
    assert run(Job(TASK, (Path("a.jpg"),), ())).error.startswith(f"a.jpg: {told}")


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("x/a.jpg x/b.jpg", "a b"),
        ("x/a.jpg x/a.png x/b.png", "a.jpg a.png b"),
        ("x/a.jpg y/a.jpg", "x/a.jpg y/a.jpg"),
        ("x/a.jpg x/A.JPG", "a.jpg~1 A.JPG~2"),
    ],
)
def test_namesakes_get_distinct_names(paths, expected):
    assert stems(paths.split()) == expected.split()


@given(st.sets(st.from_regex(r"[xy]/[aA](\.jpg|\.png|~1){1,3}", fullmatch=True), min_size=1))
def test_names_never_clash_or_leave_the_output_folder(paths):
    names = stems(sorted(paths))
    assert len({name.lower() for name in names}) == len(paths)
    assert not any(name.startswith(("/", "..")) for name in names)
