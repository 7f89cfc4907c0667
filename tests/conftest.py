import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of benchmark sets."""
    if not os.environ.get("POPOUT_DATA"):
        pytest.skip("needs benchmark data: set POPOUT_DATA")
    return Path(os.environ["POPOUT_DATA"])


@pytest.fixture(scope="session")
def dinov2_weights():
    """DINOv2's weights. Only CI downloads them; elsewhere they are used if cached."""
    from huggingface_hub import try_to_load_from_cache

    from popout.networks import hub

    cached = try_to_load_from_cache(hub.REPOSITORY, hub.FILE_NAME, revision=hub.REVISION)
    if not (isinstance(cached, str) or os.environ.get("CI") or hub.FOLDER_VARIABLE in os.environ):
        pytest.skip("needs DINOv2's weights: run the method 'best' once")
    return hub.dinov2_weights()


@pytest.fixture
def disc():
    """A 120x160 photo of a red disc on grainy green, and the disc's mask."""
    rows, columns = np.mgrid[:120, :160]
    mask = np.hypot(rows - 56, columns - 90) < 30
    photo = np.where(mask[..., None], (205, 50, 40), (70, 125, 80))
    grain = np.random.default_rng(0).normal(0, 5, photo.shape)
    return (photo + grain).clip(0, 255).astype(np.uint8), mask
