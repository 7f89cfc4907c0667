import math

import cv2
import pytest
from threadpoolctl import threadpool_info

from popout import threads


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000\n"}, 1.5),
        ("0::/", {"cpu.max": "max 100000\n"}, math.inf),
        ("0::/a/b", {"a/cpu.max": "200000 100000\n", "a/b/cpu.max": "400000 100000\n"}, 2),
        ("0::/a", {"b/cpu.max": "200000 100000\n"}, math.inf),
        (
            "5:memory:/x\n4:cpu,cpuacct:/docker/unseen",
            {"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"},
            0.5,
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100\n"}, math.inf),
        (None, {}, math.inf),
    ],
)
def test_the_quota_is_the_least_of_the_groups_above(tmp_path, groups, files, cores):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert threads.cpu_quota(tmp_path) == cores


@pytest.mark.parametrize(("quota", "count"), [(0.5, 1), (2.5, 3), (math.inf, 64)])
def test_a_quota_limits_the_threads(monkeypatch, quota, count):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr("os.sched_getaffinity", lambda process: range(64), raising=False)
    monkeypatch.setattr(threads, "cpu_quota", lambda: quota)
    assert threads.available_threads() == count


@pytest.mark.parametrize("count", [1, 3])
def test_a_limit_reaches_libraries_that_are_loaded_already(restored_threads, count):
    threads.limit_threads(count)
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    # A build of BLAS without threads, such as OpenCV's, stays at one.
    assert max(pool["num_threads"] for pool in pools) == cv2.getNumThreads() == count
