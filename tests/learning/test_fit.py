import pickle
from typing import get_args, get_type_hints

import cv2
import numpy as np
import pytest

import popout
from popout import InputError, SettingError
from popout.learning import Model, fit, learn, matcher, trainer
from popout.learning.descriptors import DESCRIPTORS
from popout.outputs.confidence import DOUBTFUL_BELOW

QUICK = {"descriptor": "compact", "detail": 10}


def found(model, photo):
    return popout.detect(photo, model=model).mask()


def test_learns_the_taught_subject_not_the_striking_one(model, example, dice):
    photo, mask = example(100)
    assert dice(found(model, photo), mask) > 0.9
    assert model.dice > 0.85
    assert len(model.scores) == model.examples == 4


def test_a_photo_of_another_size_gets_the_same_mask(model, example, dice):
    photo, mask = (part.repeat(7, 0).repeat(7, 1) for part in example(100))
    assert dice(found(model, photo), mask) > 0.9


@pytest.mark.parametrize("shape", [(1, 1), (1, 200), (600, 30)])
def test_any_shape_of_photo(model, shape):
    photo = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    saliency = popout.detect(photo, model=model).map
    assert saliency.shape == shape
    assert 0 <= saliency.min() <= saliency.max() <= 1


@pytest.mark.parametrize("descriptor", ["compact", "gist"])
@pytest.mark.parametrize("shape", [(1, 1), (2, 90)])
def test_flat_slivers_with_full_masks_make_a_sound_model(descriptor, shape, tmp_path):
    photo, mask = np.zeros((*shape, 3), np.uint8), np.ones(shape, bool)
    learn([photo] * 2, [mask] * 2, descriptor=descriptor, detail=4).save(tmp_path / "model")
    assert np.isfinite(popout.detect(photo, model=tmp_path / "model").map).all()


def test_gist(examples, example, dice):
    photo, mask = example(100)
    assert dice(found(learn(*examples(range(4)), descriptor="gist"), photo), mask) > 0.85


def test_one_pair_with_dinov2(dinov2_weights, example, dice):
    model = learn(*example(0), detail=10)
    photo, mask = example(100)
    assert (model.descriptor, model.dice, model.threshold) == ("dinov2", None, 0.5)
    assert dice(found(model, photo), mask) > 0.85


def test_a_saved_dinov2_model_can_be_extended(dinov2_weights, examples, example, dice, tmp_path):
    learn(*examples(range(3)), detail=6).save(tmp_path / "first.popout")
    model = learn(*example(3), add=tmp_path / "first.popout")
    photo, mask = example(100)
    assert dice(found(model, photo), mask) > 0.85


def test_empty_masks_teach_nothing_here(example, dice):
    pairs = [example(seed, subject=seed < 3) for seed in range(5)]
    model = learn(*zip(*pairs, strict=True), **QUICK)
    photo, mask = example(100)
    assert dice(found(model, photo), mask) > 0.9
    assert not popout.detect(example(101, subject=False)[0], model=model).found


def test_a_wrong_mask_is_named_as_the_worst_fit(examples):
    photos, masks = examples(range(6))
    masks[4] = masks[4][:, ::-1]
    (worst, worst_dice), (_, next_dice), *_ = learn(photos, masks, **QUICK).scores
    assert worst == "images[4]"
    assert worst_dice < 0.3 < next_dice


def scratched(seed, depth=60):
    random = np.random.default_rng(seed)
    mask = np.zeros((128, 128), np.uint8)
    cv2.polylines(mask, [random.integers(0, 128, (3, 2), np.int32)], False, 1)
    blots = cv2.dilate(np.uint8(random.random(mask.shape) < 0.001), np.ones((5, 5)))
    photo = random.normal(150, 8, mask.shape) - np.where(blots, 60, depth * mask)
    return photo.astype(np.uint8), mask > 0


def test_thin_lines_are_found_and_doubted_only_where_the_mask_is_poor(dice):
    model = learn(*zip(*map(scratched, range(4)), strict=True), **QUICK)
    (clear, mask), (faint, _) = scratched(100), scratched(100, depth=24)
    good, poor = (popout.detect(photo, model=model) for photo in (clear, faint))
    assert dice(good.mask(), mask) > 0.8 > 0.6 > dice(poor.mask(), mask)
    assert good.confidence > DOUBTFUL_BELOW > poor.confidence > 0


def test_confidence_survives_saving_and_pickling(model, example, tmp_path):
    model.save(tmp_path / "model.popout")
    photo, _ = example(100)
    subject = popout.detect(photo, model=model)
    assert subject.confidence > DOUBTFUL_BELOW
    assert pickle.loads(pickle.dumps(subject)).confidence == subject.confidence
    assert popout.detect(photo, model=tmp_path / "model.popout").confidence == subject.confidence


def test_a_lone_example_is_not_doubtful_to_its_own_model(example):
    photo, mask = example(0)
    assert popout.detect(photo, model=learn(photo, mask, **QUICK)).confidence > DOUBTFUL_BELOW


def test_added_examples_extend_a_saved_model(model, example, dice, tmp_path):
    def yellow(seed):
        photo, mask = example(seed)
        photo[mask] = (240, 220, 60)
        return photo, mask

    model.save(tmp_path / "first.popout")
    extended = learn(*zip(*map(yellow, range(10, 13)), strict=True), add=tmp_path / "first.popout")
    assert (extended.examples, len(extended.scores), extended.descriptor) == (7, 3, "compact")
    for photo, mask in (example(100), yellow(101)):
        assert dice(found(extended, photo), mask) > 0.9


def test_a_model_of_one_example_can_be_extended(example):
    extended = learn(*example(1), add=learn(*example(0), **QUICK))
    assert extended.dice > 0.7


def test_many_examples_are_all_scored_but_make_no_larger_model(
    examples, example, dice, monkeypatch, tmp_path
):
    monkeypatch.setattr(trainer, "HELD_EXAMPLES", 5)
    monkeypatch.setattr(trainer, "FITTED_WINDOWS", 600)
    monkeypatch.setattr(fit, "STORED_WINDOWS", 200)
    monkeypatch.setattr(fit, "STORED_PIXELS", 50)
    monkeypatch.setattr(matcher, "PROTOTYPES", 150)
    learn(*examples(range(14)), **QUICK).save(tmp_path / "many.popout")
    model = Model.load(tmp_path / "many.popout")
    sizes = map(len, (model.scores, model.windows, model.pixels, model.matcher.prototypes))
    assert tuple(sizes) == (14, 200, 50, 150)
    photo, mask = example(100)
    assert dice(found(model, photo), mask) > 0.9


def test_a_model_keeps_working_when_the_shipped_network_changes(
    model, example, monkeypatch, tmp_path
):
    model.save(tmp_path / "model.popout")
    monkeypatch.setattr("popout.learning.descriptors.shipped_graph", lambda _: b"another network")
    photo, _ = example(100)
    np.testing.assert_array_equal(found(tmp_path / "model.popout", photo), found(model, photo))


def test_refinement_can_be_forced_but_a_method_cannot_be_added(model):
    for refine in (False, True):
        assert (popout.Pipeline(model=model, refine=refine).refiner is not None) == refine
    with pytest.raises(SettingError, match="not both"):
        popout.Pipeline("ft", model=model)
    with pytest.raises(SettingError, match="unknown parameter 'eta'"):
        popout.Pipeline(model=model, eta=0.5)


def test_bad_requests(model, example):
    photo, mask = example(0)
    with pytest.raises(InputError, match="every mask is empty"):
        learn(photo, mask & False)
    with pytest.raises(SettingError, match="did you mean 'dinov2'"):
        learn(photo, mask, descriptor="dino2")
    with pytest.raises(SettingError, match="detail must be"):
        learn(photo, mask, detail=0)
    with pytest.raises(SettingError, match="keeps its descriptor"):
        learn(photo, mask, descriptor="gist", add=model)


def test_the_signature_offers_every_descriptor():
    choices, _ = get_args(get_type_hints(learn)["descriptor"])
    assert {*get_args(choices)} == DESCRIPTORS.keys()
