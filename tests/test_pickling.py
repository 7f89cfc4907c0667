import os
import pickle
import subprocess
import sys
from multiprocessing import get_all_start_methods
from pathlib import Path

import numpy as np
import pytest

import popout

ROOT = Path(__file__).parents[1]
POOL = """
import multiprocessing, sys, cv2, popout
cv2.setNumThreads(2)
pipeline, files = popout.Pipeline(threads=2), sys.argv[2:]
expected = [pipeline(file).cutout().tobytes() for file in files]
with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
    subjects = pool.map_async(pipeline, files).get(120)
    try:
        pool.map(pipeline, ["absent.jpg"])
    except popout.InputError as error:
        print(error)
assert [subject.cutout().tobytes() for subject in subjects] == expected
"""


@pytest.mark.parametrize("start", sorted({"fork", "spawn"} & set(get_all_start_methods())))
def test_a_pool_of_processes_gives_the_same_results(start):
    inherited = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    command = [sys.executable, "-c", POOL, start, *ROOT.glob("examples/*.jpg")]
    run = subprocess.run(command, env=inherited, capture_output=True, text=True, timeout=200)
    assert (run.returncode, run.stderr) == (0, "")
    assert run.stdout.startswith("absent.jpg: ")


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "ft", "refine": True, "preset": "paper", "blur": 4, "texture": False},
        {"method": "transfer"},
        {"model": ROOT / "tests/learning/version-1/gist.popout"},
    ],
    ids=["classical", "transfer", "learned"],
)
def test_a_copy_of_a_pipeline_or_a_result_is_like_the_original(settings, disc):
    pipeline = popout.Pipeline(**settings)
    original = pipeline(disc[0])
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(pipeline))(disc[0])))
    assert copy.threshold == original.threshold
    assert np.array_equal(copy.map, original.map)
    assert np.array_equal(copy.alpha(), original.alpha())
