"""What sets each classical detector apart, on pictures whose answer is obvious."""

import numpy as np
import pytest

import popout
from benchmarks.methods.baselines import REFERENCES
from popout.detectors import ca, detector_class, gb, gc, hdct, it, rbd
from popout.features.maps import resized
from popout.features.odds import gaussian
from popout.features.pairwise import grid_points, squared_distances
from popout.io.masks import read_map
from popout.io.photo import Photo
from popout.scene import Scene

GREY, RED, BLUE = (128, 128, 128), (220, 40, 40), (40, 60, 220)
RED_AS_LIGHT_AS_GREY = (255, 73, 76)
MIDDLE = np.s_[45:75, 65:95]
LEFT, RIGHT = np.s_[48:72, 28:52], np.s_[48:72, 108:132]


def picture(*patches, background=GREY):
    rgb = np.full((120, 160, 3), background, np.uint8)
    for place, colour in patches:
        rgb[place] = colour
    return rgb


def saliency(method, photo, **parameters):
    """The detector's own map, which `detect` would blank for some of these even pictures."""
    scene = Scene(Photo(photo))
    return resized(detector_class(method)(**parameters).saliency(scene), scene.size)


@pytest.mark.parametrize("method", REFERENCES)
def test_every_parameter_works_at_both_ends_of_its_range(method):
    rgb = picture((MIDDLE, RED), (LEFT, BLUE))[44::4, ::4]
    for name, rule in detector_class(method).rules().items():
        for value in (rule.low, rule.high):
            found = saliency(method, rgb, **{name: value})
            assert 0 <= found.min() <= found.max() <= 1, (name, value)


def test_center_ignores_the_photo():
    one, other = (saliency("center", picture((place, RED))) for place in (LEFT, RIGHT))
    np.testing.assert_array_equal(one, other)
    np.testing.assert_allclose(one, one[::-1, ::-1], atol=1e-5)
    assert one[60, 80] > 0.99


def test_lc_is_the_sum_of_differences_from_every_pixel():
    grey = np.random.default_rng(0).integers(40, 200, (9, 11), np.uint8)
    sums = np.abs(grey[..., None].astype(int) - grey.ravel()).sum(axis=2)
    found = saliency("lc", grey)
    np.testing.assert_allclose(found, (sums - sums.min()) / np.ptp(sums), atol=1e-5)


@pytest.mark.parametrize(("method", "sees"), [("lc", 0), ("ft", 1), ("hc", 1)])
def test_only_colour_methods_see_a_change_of_hue_alone(method, sees):
    found = saliency(method, picture((MIDDLE, RED_AS_LIGHT_AS_GREY)))
    assert found[60, 80] == pytest.approx(sees, abs=0.01)


def test_ft_measures_from_the_mean_and_hc_from_every_colour():
    rgb = picture((np.s_[:, :80], 0), (MIDDLE, 119), background=(255, 255, 255))
    assert saliency("ft", rgb)[60, 80] < 0.05
    rgb[MIDDLE] = (150, 105, 105)
    assert saliency("ft", rgb)[60, 80] < 0.5
    assert saliency("hc", rgb)[60, 80] == 1


def test_ac_marks_the_rim_of_what_is_wider_than_its_surrounds():
    found = saliency("ac", picture((np.s_[20:100, 40:120], RED)))
    assert found[60, 80] < 0.01
    assert found[60, 42] > 0.5


@pytest.mark.parametrize("method", ["rc", "gs", "rbd"])
def test_a_colour_on_the_frame_is_background_and_the_same_inside_is_not(method):
    found = saliency(method, picture((np.s_[:24], BLUE), (MIDDLE, BLUE)))
    assert found[60, 80] > 0.9
    assert found[8, 80] < 0.2


def test_gs_keeps_a_subject_that_the_frame_cuts_by_the_frames_own_saliency():
    rgb = picture((np.s_[60:, 68:92], RED))
    assert saliency("gs", rgb)[90, 80] > 0.5
    assert saliency("gs", rgb, frame_cost=0)[90, 80] < 0.05


def test_rbd_takes_a_surface_that_barely_touches_the_frame_for_no_background():
    scene = Scene(Photo(picture((np.s_[30:100, 40:120], RED), (np.s_[100:, 74:86], RED))))
    detector = rbd.RobustBackground()
    elements = detector.elements(scene)
    background = elements.as_map(detector.background_probability(elements))
    assert background[-1, 40] < 0.1
    assert background[0, 0] > 0.9


@pytest.mark.parametrize("method", ["sf", "gc"])
def test_a_compact_colour_beats_a_scattered_one(method):
    scattered = [(np.s_[y : y + 16, x : x + 16], BLUE) for y in (8, 96) for x in (8, 136)]
    found = saliency(method, picture(*scattered, (MIDDLE, RED)))
    assert found[60, 80] > 0.9
    assert found[16, 16] < 0.2


def test_gc_finds_interleaved_components_to_overlap_and_distant_ones_not():
    y, x = np.indices((gc.GRID, gc.GRID)).reshape(2, -1)
    presence = np.float32([(y < 20) & (x % 2 == 0), (y < 20) & (x % 2 == 1), y > 30])
    overlaps = gc.spatial_overlaps(presence)
    assert overlaps[0, 1] > 0.6
    assert overlaps[0, 2] == 0


@pytest.mark.parametrize("method", ["sr", "it", "gb", "ca"])
def test_the_one_bar_that_lies_across_pops_out(method):
    places = [(y, x) for y in range(10, 120, 20) for x in range(10, 160, 20) if (y, x) != (50, 110)]
    bars = [(np.s_[y - 7 : y + 7, x - 2 : x + 2], 255) for y, x in places]
    found = saliency(method, picture(*bars, (np.s_[48:52, 103:117], 255), background=(60,) * 3))
    assert found[50, 110] > 1.3 * np.median([found[place] for place in places])


def test_it_promotes_one_peak_over_many():
    one, many = np.zeros((2, 12, 12), np.float32)
    one[4, 4] = 3
    many[1::3, 1::3] = 2.7
    many[4, 4] = 3
    assert it.normalised(one).max() == 1
    assert it.normalised(many).max() == pytest.approx(0.01, rel=1e-3)


def test_gb_equilibria_are_those_of_its_markov_chains():
    def equilibrium(weights):
        steps = weights / weights.sum(axis=1, keepdims=True)
        return np.linalg.matrix_power(steps.astype(float), 256)[0]

    feature = np.random.default_rng(0).random(20, np.float32)
    near = gaussian(squared_distances(grid_points(4, 5)), 0.3)
    active = gb.activation(feature, near)
    expected = equilibrium(np.abs(feature[:, None] - feature) * near)
    np.testing.assert_allclose(active / active.sum(), expected, rtol=1e-3)
    focused = gb.concentrated(active[None], near)[0]
    np.testing.assert_allclose(focused, equilibrium(near * active), rtol=1e-3)


def test_ca_dims_what_is_far_from_the_attended_places():
    even = np.full((10, 40), 0.5, np.float32)
    even[:, 0] = 1
    dimmed = ca.with_context(even)[5]
    assert dimmed[0] == 1
    np.testing.assert_allclose(dimmed[1:], 0.5 * (1 - np.arange(1, 40) / 39), atol=1e-3)


def test_hdct_separates_a_middle_grey_from_both_darker_and_lighter_ones():
    levels = np.uint8([10, 40, 120, 135, 220, 250, 128, 25])
    labels = np.arange(len(levels), dtype=np.int32).repeat(30).reshape(-1, 1)
    transform = hdct.colour_transform(labels, np.dstack([levels[labels]] * 3))
    foreground, background = np.isin(levels, (120, 135)), np.isin(levels, (10, 40, 220, 250))
    *_, unknown_middle, unknown_dark = hdct.colour_saliency(transform, foreground, background)
    assert transform.shape == (8, 44)
    assert unknown_middle > unknown_dark + 0.3


def test_lr_explains_a_striped_background_but_not_the_patch_on_it():
    stripes = [(np.s_[:, x : x + 20], (40, 40, 40)) for x in range(0, 160, 40)]
    found = saliency("lr", picture(*stripes, (MIDDLE, RED), background=(200, 200, 200)))
    assert found[MIDDLE].mean() > 3 * found[60, [30, 50, 110, 130]].max()


@pytest.mark.parametrize(
    ("folder", "methods", "least"),
    [
        ("ECSSD", "lc ft hc", 0.9),
        ("ECSSD", "rc gc sr", 0.6),
        ("SED2", "sf gs", 0.6),
        ("MSRA-sample", "ac ca", 0.7),
        # These two references are sparse dots, where ours are smooth.
        ("MSRA-sample", "it gb", 0.4),
    ],
)
def test_maps_resemble_those_of_other_programs(data, folder, methods, least):
    photos = sorted((data / folder / "images").iterdir())[:6]
    for method in methods.split():
        correlations = []
        for photo in photos:
            ours = saliency(method, photo)
            path = data / folder / "reference" / method / f"{photo.stem}.png"
            theirs = read_map(path, ours.shape[::-1])
            correlations.append(np.corrcoef(ours.ravel(), theirs.ravel())[0, 1])
        assert np.mean(correlations) > least, method


def test_the_paper_preset_of_ca_compares_whole_patches_at_250_pixels():
    paper = ca.ContextAware.configured("paper", {})
    patch = np.random.default_rng(0).uniform(0, 100, ca.PATCH**2)
    length = np.linalg.norm(patch @ ca.cosine_basis(paper.frequencies))
    assert length == pytest.approx(np.sqrt(np.mean(patch**2)) / ca.LAB_RANGE, rel=1e-5)
    assert paper.side == 250


@pytest.mark.parametrize("method", ["sr", "ca"])
def test_the_paper_preset_gives_another_map_of_the_same_subject(disc, method):
    photo, mask = disc
    paper = popout.detect(photo, method, preset="paper").map
    assert np.abs(paper - popout.detect(photo, method).map).max() > 0.05
    assert paper[mask].mean() > 2 * paper[~mask].mean()
