import logging
import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers
from PIL import Image
from threadpoolctl import threadpool_limits

from popout.cli import main
from popout.networks import hub

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Which test meets a cold cache depends on their order, so the notice must not reach their output.
logging.getLogger("popout.kernel_cache").addFilter(lambda _: False)

# Hypothesis also draws the constants of whichever modules of this repository are loaded, so even
# with a seed its examples would depend on the tests that ran before.
providers.is_local_module_file = lambda path: False
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of benchmark sets."""
    if not os.environ.get("POPOUT_DATA"):
        pytest.skip("needs benchmark data: set POPOUT_DATA")
    return Path(os.environ["POPOUT_DATA"])


def _published(weights, how):
    """Only CI downloads weights; elsewhere they are used if cached."""
    if not (weights.cached() or os.environ.get("CI") or weights.folder_variable in os.environ):
        pytest.skip(f"needs the weights of {weights.repository}: {how} once")
    return weights.path()


@pytest.fixture(scope="session")
def dinov2_weights():
    return _published(hub.DINOV2, "run the method 'best'")


@pytest.fixture(scope="session")
def sam_weights():
    return _published(hub.SAM, "run a command with --at")


@pytest.fixture(params=["fast", "best"])
def method(request):
    """Each of the methods that have a network."""
    if request.param == "best":
        request.getfixturevalue("dinov2_weights")
    return request.param


@pytest.fixture
def disc():
    """A 120x160 photo of a red disc on grainy green, and the disc's mask."""
    rows, columns = np.mgrid[:120, :160]
    mask = np.hypot(rows - 56, columns - 90) < 30
    photo = np.where(mask[..., None], (205, 50, 40), (70, 125, 80))
    grain = np.random.default_rng(0).normal(0, 5, photo.shape)
    return (photo + grain).clip(0, 255).astype(np.uint8), mask


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Saves a picture under any number of names, in a fresh working folder."""
    monkeypatch.chdir(tmp_path)

    def saved(picture, *names):
        image = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            image.save(name, quality=95)

    return saved


@pytest.fixture
def restored_threads(monkeypatch):
    """Commands limit threads for the whole process."""
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    threads = cv2.getNumThreads()
    with threadpool_limits():
        yield
    cv2.setNumThreads(threads)


@pytest.fixture
def popout_command(capsys, restored_threads):
    """Runs `popout`; gives its status, output and errors."""

    def ran(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(arguments))
        return ended.value.code, *capsys.readouterr()

    return ran


@pytest.fixture
def contents():
    """Gives every file below the working folder, to show that a command changed none."""
    return lambda: {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
