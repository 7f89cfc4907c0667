import multiprocessing
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from popout.batch import plan
from popout.batch.analysis import Analysis
from popout.batch.jobs import Job, Record, Task, run
from popout.batch.recipes import MapRecipe
from popout.batch.runner import run_all

TASK = Task(Analysis("ft"), MapRecipe())


def stems(paths):
    return plan.stems([plan.Item(Path(path).name, (path,)) for path in paths])


class Manual(Executor):
    """Finishes only the first job that it is given."""

    def __init__(self):
        self.futures = []

    def submit(self, function, job):
        self.futures.append(Future())
        if len(self.futures) == 1:
            self.futures[0].set_result(Record(job.name, "done"))
        return self.futures[-1]


def test_submission_is_bounded_and_closing_cancels_the_rest():
    executor = Manual()
    records = run_all((Job(TASK, (Path(f"{n}.jpg"),), ()) for n in range(10**6)), executor, 4)
    assert next(records).input == "0.jpg"
    records.close()
    assert [future.cancelled() for future in executor.futures] == [False, True, True, True]


def test_a_job_gives_the_same_file_in_another_process(disc, tmp_path):
    Image.fromarray(disc[0]).save(tmp_path / "a.jpg")
    here, there = (Job(TASK, (tmp_path / "a.jpg",), (tmp_path / n,)) for n in ("1.png", "2.png"))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        (record,) = run_all([there], executor, 2)
    assert record.facts == run(here).facts
    assert here.outputs[0].read_bytes() == there.outputs[0].read_bytes()


def test_an_unexpected_error_fails_only_its_job(monkeypatch):
    def exhausted(self, threads):
        raise MemoryError

    monkeypatch.setattr(Analysis, "pipeline", exhausted)
    assert run(Job(TASK, (Path("a.jpg"),), ())).error == "a.jpg: MemoryError()"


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
