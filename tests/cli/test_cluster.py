"""A real scheduler and workers on loopback, in another working directory than the command's."""

import json
import signal
import socket
from contextlib import closing
from pathlib import Path

import pytest
from distributed import Client

from benchmarks.frontends.loopback import LoopbackCluster
from popout.cli.terminal import Bars
from tests.films import animation, endless_gif, rolling, video
from tests.waiting import PATIENCE, eventually

# In every worker, each load of a pipeline is noted. A photo named "poison" kills the worker, and
# one named "mishap" does so once. One named "held" waits while a file ".hold" lies beside it.
PRELOAD = """
import os, time
from pathlib import Path

def dask_setup(worker):
    from popout import pipeline
    from popout.batch import worker as batches

    def noted(**options):
        with open("loads", "a") as file:
            print(os.getpid(), options.get("blur"), file=file)
        return load(**options)

    def staged(job, *more):
        photo = Path(job.name)
        if "poison" in photo.name:
            os._exit(1)
        if "mishap" in photo.name and not photo.with_name(".mishap").exists():
            photo.with_name(".mishap").touch()
            os._exit(1)
        if "held" in photo.name:
            photo.with_name(".reached").touch()
            while photo.with_name(".hold").exists():
                time.sleep(0.05)
        return run(job, *more)

    run, load = batches.run, pipeline.Pipeline
    batches.run, pipeline.Pipeline = staged, noted
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    (folder / "preload.py").write_text(PRELOAD)
    return folder


@pytest.fixture(scope="module")
def cluster(home, s3):
    # Fewer deaths than Dask's four before it gives a task up, for a shorter test.
    with closing(LoopbackCluster(home, DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES="1")) as made:
        for _ in range(2):
            made.add_worker("--preload", "preload.py")
        with Client(made.address, set_as_default=False) as made.client:
            yield made


@pytest.fixture
def on_cluster(cluster):
    cluster.client.wait_for_workers(2, timeout=PATIENCE)
    return f"--method ft --scheduler {cluster.address}"


@pytest.fixture
def hold(varied):
    """A file that keeps a run over `in` from ending. The first records come all the same."""
    varied(*(f"in/{number:02}.bmp" for number in range(60)), "in/60 held.bmp")
    (file := Path("in/.hold").absolute()).touch()
    yield file
    file.unlink(missing_ok=True)


@pytest.mark.parametrize(
    "line", ["cutout --split --canvas 200x200 --shadow", "crop -a 1:1 -a 1:9 --pad blur"]
)
def test_finished_pictures_equal_a_local_runs(popout, varied, pictures, on_cluster, line):
    varied("in/a.jpg", "in/b.png")
    local = popout(f"{line} in -o out --json --method ft")
    Path("out").rename("local")
    assert local.statuses == ["done", "done"]
    assert popout(f"{line} in -o out --json {on_cluster}") == local
    assert pictures("out") == pictures("local")
    assert popout(f"{line} in -o out --json {on_cluster}").statuses == ["skipped", "skipped"]


def test_masks_and_clicks_reach_the_workers(popout, varied, pictures, on_cluster, sam_weights):
    varied("in/a.jpg")
    assert popout("detect in -o masks --mask").status == 0
    line = "cutout in --masks masks --add 5%,5% --json -j 1"
    assert popout(f"{line} -o local").statuses == ["done"]
    assert popout(f"{line.removesuffix('-j 1')} -o out {on_cluster}").statuses == ["done"]
    assert pictures("out") == pictures("local")


def test_a_coco_file_equals_a_local_runs(popout, varied, on_cluster):
    varied("in/a.jpg", "in/b.png")
    assert popout("detect in --coco local.json --method ft").status == 0
    assert popout(f"detect in --coco cluster.json {on_cluster}").status == 0
    assert Path("cluster.json").read_bytes() == Path("local.json").read_bytes()


def test_clips_equal_a_local_runs_and_tell_their_progress(
    popout, pictures, on_cluster, monkeypatch
):
    Path("in").mkdir()
    Path("in/a.gif").write_bytes(animation(rolling(3)[0]))
    video("in/b.mp4", rolling(3)[0], sounds=["aac"])
    local = popout("cutout in --videos -o out --json --method ft -j 1")
    Path("out").rename("local")
    told = []
    monkeypatch.setattr(Bars, "show_frames", lambda _, *event: told.append(event))
    assert popout(f"cutout in --videos -o out --json {on_cluster}") == local
    assert (local.statuses, pictures("out")) == (["done", "done"], pictures("local"))
    assert ("in/a.gif", "following", 0, 3) in told


def test_a_worker_drops_a_clip_whose_client_has_left(started, cluster, on_cluster):
    Path("long.gif").write_bytes(endless_gif())

    def busy():
        return any(cluster.client.run(lambda dask_worker: len(dask_worker.active_threads)).values())

    with started(f"detect long.gif -o b.png {on_cluster}") as process:
        eventually(lambda: "long.gif" in str(cluster.client.get_events()))
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=PATIENCE)
    eventually(lambda: not busy())
    assert not Path("b.png").exists()


def test_records_and_files_equal_a_local_runs(popout, varied, pictures, on_cluster):
    varied("in/a.jpg", "in/é/b.png", "in/é/b.jpg", "wall.jpg")
    Path("in/bad.jpg").touch()
    line = "cutout in -o out --json --background wall.jpg"
    local = popout(f"{line} --method ft")
    Path("out").rename("local")
    assert popout(f"{line} {on_cluster}") == local
    assert len(pictures("out")) == 3
    assert pictures("out") == pictures("local")
    assert [path.name for path in Path("out").glob(".*")] == [".popout-ledger"]
    assert popout(f"{line} --method ft").statuses == ["skipped", "failed", "skipped", "skipped"]
    for again in ("crop in/a.jpg -a 1:1", "detect in/a.jpg -o -", "detect in/a.jpg -o new/a.png"):
        assert popout(f"{again} {on_cluster}") == popout(f"{again} --method ft")


def test_workers_keep_the_rule_for_writing(popout, varied, on_cluster):
    varied("in/a.jpg", "in/b.jpg", "in/c.jpg", "out/a.png")
    popout("detect in -o out --method ft")
    Path("out/b.png").write_bytes(b"retouched")
    outcome = popout(f"detect in -o out --json --mask {on_cluster}")
    assert outcome.statuses == ["failed", "failed", "done"]
    assert "in/b.jpg: out/b.png was changed" in outcome.errors
    assert Path("out/b.png").read_bytes() == b"retouched"
    assert popout("detect in -o out --json --method ft").statuses == ["failed", "failed", "done"]


def test_workers_need_the_same_weights(popout, varied, on_cluster, monkeypatch):
    varied("a.jpg")
    monkeypatch.setattr("popout.batch.cluster.installation", lambda: "other")
    assert "has other weights" in popout(f"detect a.jpg -o out {on_cluster}").errors


def test_a_model_and_maps_are_found_by_relative_paths(popout, varied, cluster, model_file):
    varied("in/a.jpg", "maps/a.png")
    Path("m.popout").symlink_to(model_file)
    for line in ("detect in --json --model m.popout", "refine in maps --json"):
        outcome = popout(f"{line} --scheduler {cluster.address}")
        assert (outcome.statuses, outcome) == (["done"], popout(line))


def test_workers_read_and_write_a_bucket(popout, varied, pictures, bucket, on_cluster):
    varied("in/a #?.jpg", "in/[x]/é.jpg", "wall.png")
    bucket.upload(".")
    popout("cutout in -o out --background wall.png")
    line = f"cutout {bucket.url}/in -o {bucket.url}/out --background {bucket.url}/wall.png --json"
    for status in ("done", "skipped"):
        assert popout(f"{line} {on_cluster}").statuses == [status] * 2
    assert bucket.pictures("out/") == pictures("out")


@pytest.mark.parametrize("line", ["in -o memory://out", "memory://in -o out"])
def test_files_that_workers_cannot_see_end_the_run(line, popout, varied, on_cluster, monkeypatch):
    from fsspec.implementations.memory import MemoryFileSystem

    varied("in/a.jpg")
    monkeypatch.setattr(MemoryFileSystem, "store", {})
    MemoryFileSystem().pipe_file("/in/a.jpg", Path("in/a.jpg").read_bytes())
    outcome = popout(f"detect {line} --json {on_cluster}")
    assert (outcome.status, outcome.errors.count("\n")) == (1, 1)
    assert "does not see" in outcome.errors
    assert b"done" not in outcome.output


def test_another_version_or_a_bad_setting_is_one_line(popout, varied, on_cluster, monkeypatch):
    varied("in/a.jpg", "in/b.jpg")
    assert popout(f"detect in -o out --set blurr=1 {on_cluster}") == popout(
        "detect in -o out --set blurr=1"
    )
    monkeypatch.setattr("popout.batch.cluster.version", lambda _: "99")
    outcome = popout(f"detect in -o out {on_cluster}")
    assert (outcome.status, outcome.errors.count("\n")) == (1, 1)
    assert "needs popout 99, but has 0" in outcome.errors
    assert not Path("out").exists()


def test_ctrl_c_leaves_nothing_on_the_scheduler(popout, hold, started, cluster, on_cluster):
    def tasks():
        return cluster.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))

    with started(f"detect in -o out --json {on_cluster}") as process:
        eventually(hold.with_name(".reached").exists)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=PATIENCE)[1]
    assert (process.returncode, b"Traceback" in errors) == (130, False), errors
    eventually(lambda: not tasks())
    hold.unlink()
    outcome = popout(f"detect in -o out --json {on_cluster}")
    assert (outcome.status, outcome.statuses[0], outcome.statuses[-1]) == (0, "skipped", "done")


def test_a_worker_killed_mid_run_loses_nothing(popout, varied, pictures, on_cluster, home):
    varied(*(f"in/{number:02}.bmp" for number in range(60)), "in/30 mishap.bmp")
    outcome = popout(f"detect in -o out --json --set blur=7 {on_cluster}")
    assert (Path("in/.mishap").exists(), outcome.statuses) == (True, ["done"] * 61)
    popout("detect in -o local --set blur=7")
    assert pictures("out") == pictures("local")
    loads = [line for line in (home / "loads").read_text().splitlines() if line.endswith(" 7")]
    assert len(loads) == len(set(loads)) >= 2


def test_a_photo_that_kills_workers_fails_alone(popout, varied, on_cluster):
    varied(*(f"in/{number:02}.bmp" for number in range(60)), "in/30 poison.bmp")
    outcome = popout(f"detect in -o out --json {on_cluster}")
    assert (outcome.status, outcome.statuses) == (1, ["done"] * 30 + ["failed"] + ["done"] * 30)
    assert "in/30 poison.bmp: every worker that tried it died" in outcome.errors


def test_waiting_for_workers_and_losing_the_scheduler(hold, started, home, tmp_path):
    (tmp_path / "cluster").mkdir()
    with (
        closing(LoopbackCluster(tmp_path / "cluster")) as cluster,
        started(f"detect in -o out --json --method ft --scheduler {cluster.address}") as process,
    ):
        assert b"Waiting for workers" in process.stderr.readline()
        cluster.add_worker("--no-nanny", "--preload", str(home / "preload.py"))
        eventually(hold.with_name(".reached").exists)
        cluster.scheduler.kill()
        output, errors = process.stdout.read(), process.stderr.read().decode()
        process.wait(PATIENCE)
    assert process.returncode == 1
    assert 0 < len(json.loads(output)) <= 60
    assert "Traceback" not in errors
    assert "the scheduler was lost" in errors.splitlines()[-1]


@pytest.mark.parametrize(
    "address", ["tcp://127.0.0.1:{port}", "tcp://127.0.0.1:x", "x://y:1", "''"]
)
def test_an_unreachable_scheduler_is_one_line(address, popout, varied, monkeypatch):
    varied("a.jpg")
    monkeypatch.setattr("popout.batch.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = address.format(port=deaf.getsockname()[1])
        outcome = popout(f"detect a.jpg -o out --scheduler {address}")
    assert (outcome.status, outcome.errors.count("\n")) == (1, 1)
    assert "cannot reach a Dask scheduler" in outcome.errors


@pytest.mark.parametrize("line", ["detect -", "detect a.jpg --json --jobs 2"])
def test_what_belongs_to_this_machine_is_refused(line, popout):
    assert popout(f"{line} --scheduler tcp://127.0.0.1:1").status == 2
