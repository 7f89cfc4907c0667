"""The default refiner, and what both refiners promise."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import popout

COFFEE = Path(__file__).parents[2] / "examples" / "coffee.jpg"
ABLATIONS = [{"texture": False}, {"geodesic": False}, {"initial_region": "hull"}]


def blurred(mask, sigma):
    return cv2.GaussianBlur(mask.astype(np.float32), (0, 0), sigma).clip(0, 1)


def error(saliency, mask):
    return np.abs(saliency - mask).mean()


def pieces(mask):
    return cv2.connectedComponents(mask.astype(np.uint8))[0] - 1


@pytest.mark.parametrize("sigma", [2, 4, 8])
def test_fits_a_blurred_prior_to_the_outline(disc, sigma):
    photo, mask = disc
    prior = blurred(mask, sigma)
    assert error(popout.refine(photo, prior).map, mask) < error(prior, mask) / 3


def test_rescues_a_noisy_prior_and_leaves_no_speckle(disc):
    photo, mask = disc
    prior = (0.2 * mask + np.random.default_rng(0).uniform(0, 0.8, mask.shape)).astype(np.float32)
    refined = popout.refine(photo, prior).map > 0.5
    assert error(refined * 1.0, mask) < 0.01
    assert (pieces(refined), pieces(~refined)) == (1, 1)


def test_keeps_a_strong_priors_choice_between_equal_objects(disc):
    photo, mask = disc
    twins = np.hstack([photo, photo])
    chosen = np.hstack([mask, np.zeros_like(mask)])
    assert error(popout.refine(twins, blurred(chosen, 4)).map, chosen) < 0.005


def test_a_faint_prior_stays_faint(disc):
    photo, mask = disc
    assert popout.refine(photo, 0.2 * blurred(mask, 4)).map.max() <= np.float32(0.2)


@pytest.mark.parametrize("level", [0, 0.5, 1])
def test_a_flat_prior_is_returned(disc, level):
    photo, mask = disc
    assert (popout.refine(photo, np.full(mask.shape, level, np.float32)).map == level).all()


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("ablation", ABLATIONS)
def test_each_ablation_changes_the_map(preset, ablation):
    prior = popout.detect(COFFEE, "ft").map
    whole = popout.refine(COFFEE, prior, preset=preset).map
    ablated = popout.refine(COFFEE, prior, preset=preset, **ablation).map
    assert np.abs(whole - ablated).max() > 0.1


@given(
    height=st.integers(1, 40),
    width=st.integers(1, 40),
    levels=st.sampled_from([1, 2, 256]),
    power=st.sampled_from([1, 30]),
    preset=st.sampled_from(["default", "paper"]),
    settings=st.sampled_from([{}, {"regions": 2}, {"initial_region": "contrast"}, *ABLATIONS]),
)
def test_any_photo_and_prior_give_a_probability_map(height, width, levels, power, preset, settings):
    random = np.random.default_rng(height * 100 + width)
    photo = random.integers(levels, size=(height, width, 3), dtype=np.uint8)
    prior = random.random((height, width), np.float32) ** power
    before = prior.copy()
    refined = popout.refine(photo, prior, preset=preset, **settings).map
    assert (refined.shape, refined.dtype) == (prior.shape, np.float32)
    assert 0 <= refined.min() <= refined.max() <= 1
    np.testing.assert_array_equal(prior, before)


def scores(data, names, make_prior, **settings):
    """The scores of the priors and of their refined maps."""
    photos = [data / "ECSSD" / "images" / f"{name}.jpg" for name in names]
    masks = [data / "ECSSD" / "masks" / f"{name}.png" for name in names]
    priors = [make_prior(photo) for photo in photos]
    refined = [popout.refine(*pair, **settings).map for pair in zip(photos, priors, strict=True)]
    return (popout.evaluate(maps, masks).as_dict() for maps in (priors, refined))


def test_rescues_ft_on_real_photos(data):
    names = [path.stem for path in sorted((data / "ECSSD" / "images").iterdir())[::25]]
    before, after = scores(data, names, lambda photo: popout.detect(photo, "ft").map)
    assert before["max_f"] < 0.5
    assert after["max_f"] >= 0.62


def test_improves_the_reference_rc_maps(data):
    maps = {path.stem[:4]: path for path in sorted((data / "ECSSD/reference/rc").iterdir())}
    before, after = scores(data, maps, lambda photo: maps[photo.stem])
    assert after["mae"] < before["mae"]
    assert after["mean_f"] > before["mean_f"]
