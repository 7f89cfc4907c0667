"""What a fresh process does, and leaves undone."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PHOTO = str(Path(__file__).parents[1] / "examples" / "coffee.jpg")
COMMAND = "from popout.cli import main; main()"


def python(code, *arguments, **variables):
    inherited = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    command = [sys.executable, "-c", code, *map(str, arguments)]
    run = subprocess.run(command, env=inherited | variables, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run


def test_importing_compiles_nothing_and_changes_no_thread_setting(tmp_path):
    code = """
import os, cv2, numba.core.event
cv2.setNumThreads(3)
def settings():
    variables = {name: value for name, value in os.environ.items() if "THREAD" in name}
    return cv2.getNumThreads(), variables
before = settings()
with numba.core.event.install_recorder("numba:compile") as compiled:
    from popout import *
    import pkgutil, popout.cli, popout.detectors
    popout.cli.application()
    for method in popout.detectors.method_names():
        popout.detectors.detector_class(method)
assert settings() == before
assert not compiled.buffer
"""
    run = python(code, NUMBA_CACHE_DIR=str(tmp_path), OMP_NUM_THREADS="1")
    assert run.stdout == run.stderr == ""
    assert not list(tmp_path.iterdir())


def test_only_the_first_run_says_that_it_compiles(tmp_path):
    line = ["detect", PHOTO, "-o", tmp_path / "map.png", "--method", "hc", "--force"]
    first, second = (python(COMMAND, *line, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    notice, *rest = first.stderr.splitlines()
    assert "compiling" in notice
    assert rest == second.stderr.splitlines()


def test_the_library_compiles_in_silence(tmp_path):
    run = python(f"import popout; popout.detect({PHOTO!r}, 'hc')", NUMBA_CACHE_DIR=str(tmp_path))
    assert list(tmp_path.rglob("*.kernel"))
    assert run.stdout == run.stderr == ""


@pytest.mark.parametrize("job", [["cutout"], ["detect"], ["crop", "--aspect", "9:16"]])
def test_the_default_jobs_open_no_socket_and_load_no_compiler(tmp_path, job):
    spy = """
import atexit, sys
calls = []
sys.addaudithook(lambda event, _: event.startswith("socket.") and calls.append(event))
unneeded = {"huggingface_hub", "numba", "onnx", "scipy"}
atexit.register(lambda: print(calls, sorted(unneeded & set(sys.modules))))
"""
    assert python(spy + COMMAND, *job, PHOTO, "-o", tmp_path / "out.png").stdout == "[] []\n"


def test_kernels_once_compiled_load_without_the_compiler():
    code = f"""
import popout, sys
popout.detect({PHOTO!r}, "hc").map
print({{"numba", "numba.np.arrayobj", "numba.np.linalg", "scipy.linalg"}} & set(sys.modules))
"""
    python(code)
    assert python(code).stdout == "{'numba'}\n"


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_a_limit_of_one_thread_holds_in_every_library():
    code = f"""
import os, popout
popout.detect({PHOTO!r}).cutout()
print(len(os.listdir("/proc/self/task")))
"""
    assert python(code, OMP_NUM_THREADS="1").stdout == "1\n"


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_child_can_use_a_loaded_network_and_exit():
    code = f"""
import os, signal, popout
pipeline = popout.Pipeline(threads=2, refine=False)
found = pipeline({PHOTO!r}).map
if child := os.fork():
    print(os.waitpid(child, 0)[1])
else:
    signal.alarm(60)
    assert (pipeline({PHOTO!r}).map == found).all()
"""
    assert python(code).stdout == "0\n"
