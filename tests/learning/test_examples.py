import numpy as np
import pytest
from PIL import Image

from popout import InputError
from popout.learning.examples import listed_examples


def test_folders_lists_and_stacks_give_the_same_examples(examples, tmp_path):
    photos, masks = examples(range(2))
    for index, (photo, mask) in enumerate(zip(photos, masks, strict=True)):
        Image.fromarray(photo).save(tmp_path / f"{index}.png")
        Image.fromarray(np.uint8(mask)).save(tmp_path / f"{index}_mask.png")
    for given in [(tmp_path, tmp_path), (photos, iter(masks)), (np.stack(photos), np.stack(masks))]:
        photo, mask = listed_examples(*given)[1].read()
        np.testing.assert_array_equal(photo.pixels().rgb, photos[1])
        np.testing.assert_array_equal(mask.pixels, masks[1])


def test_a_stack_of_one(examples):
    photos, masks = examples(range(1))
    (only,) = listed_examples(np.stack(photos), np.stack(masks))
    np.testing.assert_array_equal(only.read()[1].pixels, masks[0])


def test_a_cutout_gives_back_its_hidden_background(example):
    original, truth = example(0)
    photo, mask = listed_examples(np.dstack([original, np.uint8(truth) * 255]), None)[0].read()
    np.testing.assert_array_equal(photo.pixels().rgb, original)
    np.testing.assert_array_equal(mask.pixels, truth)


def test_a_cutout_without_one_is_laid_on_clutter(example):
    original, truth = example(0)
    cutout = np.dstack([original, np.full(truth.shape, 255, np.uint8)]) * truth[..., None]
    rgb = listed_examples(cutout, None)[0].read()[0].pixels().rgb
    np.testing.assert_array_equal(rgb[truth], original[truth])
    assert rgb[~truth].std(axis=0).min() > 10


def test_faults_are_named(examples, tmp_path):
    photos, masks = examples(range(2))
    with pytest.raises(InputError, match="2 images but 1 masks"):
        listed_examples(photos, masks[:1])
    with pytest.raises(InputError, match="holds no pictures"):
        listed_examples(tmp_path, None)
    with pytest.raises(InputError, match=r"images\[0\]: .*no transparency"):
        listed_examples(photos, None)[0].read()
    with pytest.raises(InputError, match=r"images\[1\]: .*aspect ratio"):
        listed_examples(photos, [masks[0], masks[1].T])[1].read()
