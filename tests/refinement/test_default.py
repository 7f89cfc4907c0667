"""The default refiner, and what both refiners promise."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import popout
from benchmarks.methods.fidelity import HINTS, blurred, blurred_dice, hinted_wins
from benchmarks.overlap import dice
from popout.features.regions import region_graph
from popout.parameters import PRESETS
from popout.refinement.graph import border_means

COFFEE = Path(__file__).parents[2] / "examples" / "coffee.jpg"
ABLATIONS = [
    *({"preset": preset, name: False} for preset in PRESETS for name in ("texture", "geodesic")),
    {"preset": "paper", "initial_region": "hull"},
]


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


def beside_the_cup(corner):
    """The coffee photo with a dull patch in a corner, and the mask of both."""
    photo = cv2.resize(cv2.imread(str(COFFEE))[..., ::-1], (360, 240))
    mask = cv2.circle(np.zeros((240, 360), np.uint8), (175, 115), 85, 1, cv2.FILLED)
    for picture, ink in ((photo, (150, 120, 90)), (mask, 1)):
        cv2.circle(picture, corner, 18, ink, cv2.FILLED)
    return photo, mask > 0


@pytest.mark.parametrize("hint", HINTS)
def test_follows_a_weak_hint_away_from_the_obvious_subject(hint):
    photos = map(beside_the_cup, [(30, 30), (335, 40), (15, 215), (325, 205)])
    assert hinted_wins(photos, hint) == [(True, True)] * 4


def drawn(kind, shape=(240, 360)):
    """A mask that has nothing to do with any photo's edges."""
    random, mask = np.random.default_rng(0), np.zeros(shape, np.uint8)
    places = random.integers(0, shape[::-1], (400, 2)).astype(np.int32)
    if kind == "cracks":
        cv2.polylines(mask, [places[:6]], False, 1, 2)
    elif kind == "mesh":
        mask[(np.indices(shape) % 12 < 4).any(axis=0)] = 1
    elif kind == "frame":
        mask[:, :8] = mask[:8] = 1
    else:
        count, radius = {"speck": (1, 2), "spots": (400, 3), "patch": (1, 50)}[kind]
        for place in places[:count]:
            cv2.circle(mask, place.tolist(), radius, 1, cv2.FILLED)
    return mask > 0


@pytest.mark.parametrize("kind", ["cracks", "mesh", "frame", "speck", "spots", "patch"])
def test_spares_a_good_map_whatever_it_shows(kind):
    before, after, *stretched = blurred_dice(beside_the_cup((30, 30))[0], drawn(kind))
    assert before > 0.5
    assert after >= before - 0.01
    assert stretched[1] >= stretched[0] - 0.01


@pytest.mark.parametrize("kind", ["cracks", "spots", "patch"])
def test_a_plain_mask_is_returned(kind):
    mask = drawn(kind).astype(np.float32)
    np.testing.assert_array_equal(popout.refine(beside_the_cup((30, 30))[0], mask).map, mask)


def test_keeps_the_thin_parts_of_a_large_photos_map():
    photo, mask = (
        cv2.resize(beside_the_cup((30, 30))[0], (1500, 1000)),
        drawn("cracks", (1000, 1500)),
    )
    prior = blurred(mask, 1)
    assert dice(popout.refine(photo, prior).map > 0.5, mask) == dice(prior > 0.5, mask) > 0.9


def test_a_networks_map_is_left_as_it_is():
    photo = beside_the_cup((30, 30))[0]
    plain, refined = (popout.detect(photo, refine=on).map for on in (False, True))
    np.testing.assert_array_equal(refined, plain)


def test_border_means_are_of_the_pixels_on_both_sides():
    regions = region_graph(np.int32([[0, 0, 1], [2, 2, 1]]))
    values = np.float32([[1, 2, 4], [8, 16, 32]])[..., None]
    assert border_means(regions, values)[:, 0].tolist() == [6 / 2, 27 / 4, 48 / 2]


def test_a_faint_prior_stays_faint(disc):
    photo, mask = disc
    assert popout.refine(photo, 0.2 * blurred(mask, 4)).map.max() <= np.float32(0.2)


@pytest.mark.parametrize("level", [0, 0.5, 1])
def test_a_flat_prior_is_returned(disc, level):
    photo, mask = disc
    assert (popout.refine(photo, np.full(mask.shape, level, np.float32)).map == level).all()


@pytest.mark.parametrize("ablation", ABLATIONS)
def test_each_ablation_changes_the_map(ablation):
    prior = popout.detect(COFFEE, "ft").map
    whole = popout.refine(COFFEE, prior, preset=ablation["preset"]).map
    ablated = popout.refine(COFFEE, prior, **ablation).map
    assert np.abs(whole - ablated).max() > 0.1


@given(
    height=st.integers(1, 40),
    width=st.integers(1, 40),
    levels=st.sampled_from([1, 2, 256]),
    power=st.sampled_from([1, 30]),
    regions=st.sampled_from([2, 200]),
    settings=st.sampled_from([{}, {"preset": "paper"}, *ABLATIONS]),
)
def test_any_photo_and_prior_give_a_probability_map(
    height, width, levels, power, regions, settings
):
    random = np.random.default_rng(height * 100 + width)
    photo = random.integers(levels, size=(height, width, 3), dtype=np.uint8)
    prior = random.random((height, width), np.float32) ** power
    before = prior.copy()
    refined = popout.refine(photo, prior, regions=regions, **settings).map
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


def test_geodesics_help_on_real_photos(data):
    names = [path.stem for path in sorted((data / "ECSSD" / "images").iterdir())[::25]]
    whole, plain = (
        [*scores(data, names, lambda photo: popout.detect(photo, "ft").map, geodesic=on)][1]
        for on in (True, False)
    )
    assert whole["mean_f"] > plain["mean_f"]


def test_improves_the_reference_rc_maps(data):
    maps = {path.stem[:4]: path for path in sorted((data / "ECSSD/reference/rc").iterdir())}
    before, after = scores(data, maps, lambda photo: maps[photo.stem])
    assert after["mae"] < before["mae"]
    assert after["mean_f"] > before["mean_f"]
