import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from popout.learning.classifier import validated_classifiers
from popout.learning.cues import CUES, SMOOTHED_MAP_CUES
from popout.learning.descriptors import LARGEST_TILE, Dinov2Descriptor, GridDescriptor, tiles
from popout.learning.layout import Layout, thickness
from popout.learning.matcher import MatcherFit, window_sample
from popout.learning.sample import FOLDS, Reservoir, Sample
from popout.learning.validation import THRESHOLDS, Calibration, Choice, dice_curve
from popout.learning.views import views_of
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
    descriptor = Dinov2Descriptor(Dinov2Descriptor.current_assets(), Hardware())
    grid, plain = (descriptor.features(each, 50, 3) for each in (picture, picture * 0 + 120))
    for part in np.array_split(grid - plain, 4, axis=2):
        change = np.linalg.norm(part, axis=2)
        assert abs(change.sum(axis=0).argmax() - 40) <= 1
    assert np.linalg.norm(grid - plain, axis=2).argmax() == 50 + 40


def pixels_of_five_photos(seed, line_strength, map_noise):
    """Cue 9 marks the subject's pixels. Cue 4 is a quirk that tells only which photo it is."""
    random, samples = np.random.default_rng(seed), []
    for fold in range(FOLDS):
        truth = np.arange(400) < (320 if fold % 2 else 80)
        cues = np.zeros((400, CUES))
        cues[:, SMOOTHED_MAP_CUES[0]] = truth + random.normal(0, map_noise, 400)
        cues[:, 4] = fold
        cues[:, 9] = line_strength * truth + random.normal(0, 1, 400)
        samples.append(Sample.of_example(cues, truth[:, None], np.ones(400, np.float32), fold))
    return Sample.joined(samples)


@pytest.mark.parametrize(("line_strength", "map_noise"), [(0, 0.4), (4, 2)])
def test_the_classifier_trusts_what_holds_in_unseen_photos(line_strength, map_noise):
    classifier, _ = validated_classifiers(pixels_of_five_photos(0, line_strength, map_noise))
    new = pixels_of_five_photos(1, line_strength, map_noise)
    cues, truth = new.inputs.T.astype(np.float32), new.targets[:, 0] > 0.5
    cues[4] = FOLDS - 2 - cues[4]  # The quirk now misleads.
    assert dice_curve(classifier(cues), truth).max() > 0.85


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
