import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from popout.learning.descriptors import LARGEST_TILE, Dinov2Descriptor, GridDescriptor, tiles
from popout.learning.layout import Layout, thickness
from popout.learning.matcher import MatcherFit, window_sample
from popout.learning.sample import FOLDS, Reservoir, Sample
from popout.learning.validation import THRESHOLDS, Calibration, Choice, dice_curve
from popout.learning.views import views_of
from popout.networks.dinov2_tensors import WIDTH
from popout.networks.hardware import Hardware
from popout.outputs.confidence import DOUBTFUL_BELOW


@given(st.integers(1, 500))
def test_tiles_describe_each_cell_once(cells):
    axis = np.arange(cells)
    assert np.hstack([axis[seen][used] for seen, used in tiles(cells)]).tolist() == axis.tolist()
    assert max(len(axis[seen]) for seen, _ in tiles(cells)) <= LARGEST_TILE


def test_tiled_features_stay_in_place(dinov2_weights):
    picture = np.full((3 * 14, 50 * 14, 3), 120, np.uint8)
    picture[14:28, 40 * 14 : 41 * 14] = (255, 0, 0)
    descriptor = Dinov2Descriptor(Dinov2Descriptor.current_assets(23), Hardware())
    grid, plain = (descriptor.features(each, 50, 3) for each in (picture, picture * 0 + 120))
    context, own = (np.linalg.norm(part, axis=2) for part in np.dsplit(grid - plain, [WIDTH]))
    assert np.unravel_index(own.argmax(), own.shape) == (1, 40)
    assert abs(context.sum(axis=0).argmax() - 40) <= 2


def test_each_variant_gives_the_columns_that_it_was_validated_on(dinov2_weights, example):
    whole = Dinov2Descriptor(Dinov2Descriptor.current_assets(6), Hardware())
    _, rows = whole(example(0)[0], 36)
    for assets, columns in whole.variants():
        _, own = Dinov2Descriptor(assets, Hardware())(example(0)[0], 36)
        np.testing.assert_allclose(own, rows[:, columns], atol=1e-5)


def test_descriptors_that_tell_the_mask_validate_better_than_noise():
    random, ones = np.random.default_rng(0), np.ones(40, np.float32)
    inputs = random.random((FOLDS, 40, 4))
    sample = Sample.joined(
        [Sample.of_example(rows, rows[:, :1] > 0.5, ones, f) for f, rows in enumerate(inputs)]
    )
    telling, noise = (MatcherFit(sample.narrowed(s), random) for s in (np.s_[:2], np.s_[2:]))
    assert telling.held_out_gain() > 1.5 * noise.held_out_gain()


def test_thin_subjects_get_finer_grids_if_the_photos_allow():
    line = np.zeros((2000, 2000), bool)
    line[1000:1008] = True
    assert thickness(line) == pytest.approx(8 / 2000)
    broad, thin = (Layout.suited_to([t], [2000], None) for t in (0.2, thickness(line)))
    assert thin.cells > broad.cells
    assert thin.side * thickness(line) >= 4
    assert Layout.suited_to([0.004], [300], None) == Layout(broad.cells, 300)


class BlankGrid(GridDescriptor):
    current_assets = dict

    def __init__(self):
        pass

    def features(self, rgb, columns, rows):
        return np.zeros((rows, columns, 1), np.float32)


def test_every_view_puts_a_masks_pieces_back_where_they_were():
    mask = np.zeros((90, 120), np.float32)
    mask[:40, 70:] = 1
    views = views_of(np.zeros((90, 120, 3), np.uint8), BlankGrid(), 12, 3)
    assert len(views) == 3
    for view in views:
        placed = view.placed(view.pieces(mask), (120, 90))
        assert np.abs(placed - mask).mean() < 0.02
        assert placed[0, -1] > 0.95


def test_an_example_weighs_more_the_smaller_its_subject_unless_it_has_none():
    views = views_of(np.zeros((90, 120, 3), np.uint8), BlankGrid(), 12, 1)
    weights = []
    for width in (0, 30, 60, 90):
        mask = np.zeros((90, 120), np.float32)
        mask[:, :width] = 1
        weights.append(window_sample(views, mask, 0, usual_share=0.5).weights.min())
    assert weights == pytest.approx([1, 2, 1, 2 / 3])


def test_a_reservoir_is_bounded_and_keeps_weighted_sums():
    reservoir = Reservoir(1000, np.random.default_rng(0))
    for index in range(100):
        rows = np.zeros((200, 1), np.float32)
        weights = np.full(200, 1 + 4 * (index >= 50), np.float32)
        reservoir.add(Sample.of_example(rows, rows, weights, index // 50))
    sample = reservoir.sample()
    assert len(sample) == 1000
    np.testing.assert_allclose(np.bincount(sample.folds, sample.weights), [1e4, 5e4], rtol=0.2)


def test_a_held_out_fold_has_no_say_in_its_matcher():
    inputs = np.random.default_rng(0).random((FOLDS, 20, 6))
    ones = np.ones(20, np.float32)
    sample = Sample.joined(
        [Sample.of_example(inputs[f], ones[:, None] * (f == 2), ones, f) for f in range(FOLDS)]
    )
    fit = MatcherFit(sample, np.random.default_rng(0))
    assert not fit.matcher(without_fold=2).masks.any()
    whole = fit.matcher()
    assert whole.soft_masks(whole.points(sample.inputs)).mean() == pytest.approx(
        1 / FOLDS, abs=0.03
    )


def test_dice_curve():
    saliency = np.float32([0.02, 0.32, 0.62, 0.92])
    curve = dict(zip(THRESHOLDS, dice_curve(saliency, saliency > 0.5), strict=True))
    assert [curve[t] for t in (0.1, 0.5, 0.7, 0.95)] == pytest.approx([0.8, 1, 2 / 3, 0])
    assert dice_curve(saliency, saliency > 1)[-2:].tolist() == [0, 1]


def test_choice_follows_the_scores_and_is_plain_in_a_tie():
    hill = 0.8 - np.abs(THRESHOLDS - 0.3)
    choice = Choice.best_for(np.stack([hill, hill[::-1] + 0.05]), 1)
    assert (choice.refines, choice.threshold(False), choice.threshold(True)) == (True, 0.3, 0.7)
    tie = Choice.best_for(np.ones((2, len(THRESHOLDS))), 1)
    assert (tie.refines, tie.threshold(False)) == (False, 0.5)


def test_doubt_is_relative_to_what_is_usual_unless_that_is_poor():
    def doubtful(usual_dice, level):
        prior = np.float32([0, level])
        return Calibration(0.3, 0.6, usual_dice).confidence(prior) < DOUBTFUL_BELOW

    for usual_dice in (0.6, 0.95):
        assert [doubtful(usual_dice, level) for level in (0.9, 0.58, 0.5)] == [False, False, True]
    assert doubtful(0.2, 0.6)


def test_examples_without_a_subject_do_not_lower_the_usual_certainty():
    rows, ones = np.zeros((2, 1)), np.ones(2, np.float32)
    truths = np.float32([[[0], [1]], [[0], [0]], [[0], [0]]])
    pixels = Sample.joined([Sample.of_example(rows, t, ones, f) for f, t in enumerate(truths)])
    calibration = Calibration.of(pixels, np.float32([0, 0.75, 0, 0.6, 0, 0]), 0.5, 0.9)
    assert calibration.usual_certainty == 0.75
