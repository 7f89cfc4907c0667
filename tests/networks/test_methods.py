"""The `fast` and `best` methods with their shipped weights."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import popout
from popout.networks import runtime
from popout.networks.shipped import shipped_graph

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_finds_the_astronaut_and_not_the_wall(method):
    mask = popout.detect(EXAMPLES / "astronaut.jpg", method).mask()
    assert mask[100:160, 200:250].all()
    assert mask[280:340, 100:280].mean() > 0.99
    assert not mask[10:60, 310:350].any()


@pytest.mark.parametrize("surface", ["gradient", "grain"])
def test_a_photo_of_nothing_gets_an_empty_map(method, surface):
    levels = {
        "gradient": np.linspace(30, 220, 400)[None, :, None] * np.ones((300, 1, 1)),
        "grain": np.random.default_rng(0).normal(128, 20, (300, 400, 1)).clip(0, 255),
    }[surface]
    assert popout.detect((levels * (0.8, 0.9, 1)).astype(np.uint8), method).map.max() < 0.1


def test_threads_share_a_pipeline(method, disc):
    pipeline, photos = popout.Pipeline(method, threads=1), [disc[0], disc[0][::-1]] * 2
    with ThreadPoolExecutor(4) as pool:
        maps = pool.map(lambda photo: pipeline(photo).map, photos)
        for photo, saliency in zip(photos, maps, strict=True):
            np.testing.assert_array_equal(saliency, pipeline(photo).map)


def test_refinement_does_no_harm_on_real_photos(method, data):
    photos = sorted((data / "ECSSD" / "images").iterdir())[::25]
    masks = [data / "ECSSD" / "masks" / f"{photo.stem}.png" for photo in photos]
    priors = [popout.detect(photo, method, refine=False).map for photo in photos]
    refined = [popout.refine(*pair).map for pair in zip(photos, priors, strict=True)]
    before, after = (popout.evaluate(maps, masks).as_dict() for maps in (priors, refined))
    assert after["mae"] <= before["mae"]
    assert after["s_measure"] >= before["s_measure"] > 0.89


@pytest.mark.parametrize(("name", "megabytes"), [("fast", 8), ("best", 5)])
def test_shipped_graphs_are_small(name, megabytes):
    assert len(shipped_graph(name)) <= megabytes * 1e6


def test_cuda_without_its_provider_says_what_to_install(monkeypatch):
    only_cpu = ["CPUExecutionProvider"]
    monkeypatch.setattr(runtime.onnxruntime, "get_available_providers", lambda: only_cpu)
    for method in ("fast", "best"):
        with pytest.raises(popout.ModelError, match="onnxruntime-gpu"):
            popout.Pipeline(method, device="cuda")


def test_telemetry_is_off_before_onnx_runtime_is_imported():
    # The spy stops the import, so a failure here sends nothing either.
    spy = """
import os, sys
class Spy:
    def find_spec(self, name, *rest):
        if name == "onnxruntime":
            sys.exit("telemetry disabled: " + os.environ.get("ORT_DISABLE_TELEMETRY", "no"))
sys.meta_path.insert(0, Spy())
import popout
import numpy
popout.detect(numpy.eye(8)).map
"""
    bare = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    run = subprocess.run([sys.executable, "-c", spy], env=bare, capture_output=True, text=True)
    assert run.stderr.strip() == "telemetry disabled: 1"


def test_a_parameter_of_the_refiner_turns_it_on():
    assert popout.Pipeline().refiner is None
    assert popout.Pipeline(regions=300).refiner.regions == 300
    with pytest.raises(popout.SettingError, match="refinement, which is off"):
        popout.Pipeline(regions=300, refine=False)
