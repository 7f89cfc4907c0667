import cv2
import numpy as np
import pytest

import popout
from popout.detectors.transfer import MaskTransfer
from popout.evaluation import score_map, summarise
from popout.features.maps import stretched
from popout.io.masks import read_mask
from popout.io.pairing import pair
from popout.parameters import PRESETS
from popout.transfer.contrast import background_contrast


def test_background_contrast_follows_equations_2_and_3():
    random = np.random.default_rng(0)
    labels = np.arange(16, dtype=np.int32).reshape(4, 4).repeat(5, 0).repeat(5, 1)
    bins = random.integers(0, 12, (20, 20, 1), np.uint8)
    location = random.random((20, 20), np.float32)

    histograms = [np.bincount(bins[labels == r].ravel(), minlength=12) for r in range(16)]
    background = [
        histograms[r] for r in range(16) if location[labels == r].mean() < location.mean()
    ]
    norm = np.linalg.norm
    saliency = np.array(
        [np.mean(sorted(1 - h @ b / norm(h) / norm(b) for b in background)[:3]) for h in histograms]
    )
    found = background_contrast(labels, bins, location, nearest=3, power=1.0)
    np.testing.assert_allclose(found, stretched(saliency)[labels], atol=1e-4)


def test_paper_preset_has_the_papers_numbers_and_blends_by_equation_5(disc):
    paper = MaskTransfer.configured("paper", {})
    assert (paper.windows, paper.neighbours, paper.descriptor) == (100, 100, "gist")
    assert (paper.layers, paper.contrasts, paper.region_size, paper.regulariser) == (5, 5, 25, 10)
    slsm, bcsm, blend = (
        popout.detect(disc[0], method, preset="paper").map
        for method in ("slsm", "bcsm", "transfer")
    )
    np.testing.assert_allclose(blend, stretched(0.6 * slsm + 0.4 * bcsm), atol=1e-5)


def test_paper_preset_alone_is_transfer_and_then_refinement(disc):
    def found(*method, **settings):
        return popout.detect(disc[0], *method, preset="paper", **settings).map

    assert np.array_equal(found(), found("transfer", refine=True))
    assert np.array_equal(found(refine=False), found("transfer"))
    assert not np.array_equal(found(), found("transfer"))


CHANGES = {
    "windows": 10,
    "overlap": 0.2,
    "neighbours": 5000,
    "descriptor": "gist",
    "by_coverage": False,
    "layers": 1,
    "region_size": 30,
    "regulariser": 80,
    "contrasts": 100,
    "histogram_power": 2,
    "layer_shrink": 1,
    "eta": 0.2,
    "snap_location": False,
    "steepness": 0,
}


@pytest.mark.parametrize("name", MaskTransfer.rules())
def test_each_parameter_changes_the_map(disc, name):
    changed = popout.detect(disc[0], "transfer", **{name: CHANGES[name]}).map
    assert np.abs(changed - popout.detect(disc[0], "transfer").map).max() > 0.01


@pytest.mark.parametrize("preset", PRESETS)
def test_finds_two_objects_away_from_the_centre(disc, preset):
    photo, mask = (np.hstack([part[:, ::-1], part]) for part in disc)
    saliency = popout.detect(photo, "transfer", preset=preset).map
    for half in (np.s_[:, :160], np.s_[:, 160:]):
        assert saliency[half][mask[half]].mean() > 0.6
    assert saliency[~mask].mean() < 0.25


def test_a_small_object_near_the_frame_is_located_beside_a_large_one():
    labels = np.zeros((240, 320), np.uint8)
    cv2.circle(labels, (130, 120), 55, 1, cv2.FILLED)
    cv2.circle(labels, (275, 50), 22, 2, cv2.FILLED)
    colours = np.array([(70, 125, 80), (220, 40, 40), (60, 70, 190)])
    photo = colours[labels] + np.random.default_rng(0).normal(0, 4, (240, 320, 3))
    location = popout.detect(photo.astype(np.uint8), "slsm").map
    assert location[labels == 2].mean() > 0.6


@pytest.mark.parametrize("shape", [(1, 1), (1, 200), (30, 600)])
def test_paper_preset_takes_any_size(shape):
    photo = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    assert np.isfinite(popout.detect(photo, "transfer", preset="paper").map).all()


def test_accuracy_on_a_sample_of_sed2(data):
    pairs = pair(data / "SED2/images", data / "SED2/masks")[::4]
    scores = [
        score_map(popout.detect(each.first, "transfer").map, read_mask(each.second))
        for each in pairs
    ]
    assert summarise(scores).max_f >= 0.77
