"""What every registered detector promises."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from popout import Pipeline
from popout.detectors import detector_class, method_names
from popout.parameters import PRESETS
from popout.refinement import refiner_class

NEEDS = {"best": "dinov2_weights"}


@pytest.fixture(scope="module", params=method_names())
def pipeline(request):
    if request.param in NEEDS:
        request.getfixturevalue(NEEDS[request.param])
    return Pipeline(request.param, refine=False, threads=1)


def assert_is_map_of(photo, saliency):
    assert (saliency.shape, saliency.dtype) == (photo.shape[:2], np.float32)
    assert np.isfinite(saliency).all()
    assert 0 <= saliency.min() <= saliency.max() <= 1


def test_finds_a_plain_subject_and_leaves_the_photo_unchanged(pipeline, disc):
    photo, mask = disc
    before = photo.copy()
    saliency = pipeline(photo).map
    assert_is_map_of(photo, saliency)
    assert saliency[mask].mean() > 2 * saliency[~mask].mean()
    np.testing.assert_array_equal(photo, before)


def test_same_photo_gives_the_same_map_on_any_thread(pipeline, disc):
    photo, _ = disc
    expected = pipeline(photo).map
    with ThreadPoolExecutor(2) as pool:
        # A map may be put off until it is asked for, so ask on the thread.
        _, again = pool.map(lambda each: pipeline(each).map, [photo[::-1], photo])
    np.testing.assert_array_equal(again, expected)


@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (1, 200), (200, 1), (30, 600), (450, 410)])
def test_any_size(pipeline, shape):
    photo = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    assert_is_map_of(photo, pipeline(photo).map)


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (200, 60, 40)])
def test_flat_photo_gives_an_empty_map(pipeline, colour):
    photo = np.full((60, 80, 3), colour, np.uint8)
    saliency = pipeline(photo).map
    assert_is_map_of(photo, saliency)
    assert saliency.max() < 0.5 / 255, "saved as 8 bits, the map would not be black"


@pytest.mark.parametrize("name", method_names())
@pytest.mark.parametrize("preset", PRESETS)
def test_parameters_are_valid_and_apart_from_the_refiners(name, preset):
    detector = detector_class(name)
    assert not detector.rules().keys() & refiner_class(preset).rules().keys()
    assert detector.paper.keys() <= detector.rules().keys()
    configured = detector.configured(preset, {})
    values = {key: getattr(configured, key) for key in detector.rules()}
    assert detector.configured("default", values) == configured
