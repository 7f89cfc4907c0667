import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from popout import InputError
from popout.io.masks import read_map, read_mask


def palette(mask):
    image = Image.fromarray(mask.astype(np.uint8))
    image.putpalette([0, 0, 0, 128, 0, 0])
    return image


FORMS = {
    "0/255": lambda mask, rgb: mask * np.uint8(255),
    "0/1": lambda mask, rgb: mask.astype(np.uint8),
    "bool": lambda mask, rgb: mask,
    "16-bit": lambda mask, rgb: mask * np.uint16(65535),
    "16-bit 0/1": lambda mask, rgb: mask.astype(np.uint16),
    "palette": lambda mask, rgb: palette(mask),
    "dark blue": lambda mask, rgb: mask[..., None] * np.uint8([0, 0, 90]),
    "opaque RGBA": lambda mask, rgb: np.where(mask[..., None], 255, (0, 0, 0, 255)).astype("u1"),
    "cut-out": lambda mask, rgb: np.dstack([rgb, mask * np.uint8(255)]),
    "black cut-out": lambda mask, rgb: np.dstack([rgb * 0, mask * np.uint8(255)]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_mask_and_map(form, disc, encoded):
    rgb, mask = disc
    picture = FORMS[form](mask, rgb)
    for source in (picture, encoded(picture)):
        assert np.array_equal(read_mask(source), mask)
        assert np.array_equal(read_map(source), mask)


@pytest.mark.parametrize("colour", [(255, 255, 255), (128, 0, 0), (0, 200, 0)])
def test_jpeg_masks_lose_their_ringing(colour, disc, encoded):
    picture = disc[1][..., None] * np.uint8(colour)
    assert (read_mask(encoded(picture, "jpeg")) != disc[1]).sum() < 25


@given(st.integers(1, 255), st.integers(2, 63), st.integers(64, 255))
def test_two_values_are_binary_if_one_is_0_or_the_only_dark_one(label, dark, light):
    for values in ([0, label], [dark, light]):
        assert read_mask(np.uint8([values])).tolist() == [[False, True]]


def test_votes_are_cut_at_half_of_full_scale():
    votes = np.uint8([[0, 85, 127, 128, 170]])
    for source in (votes, votes * np.uint16(257), votes / 255, votes.astype(int)):
        assert read_mask(source).tolist() == [[False, False, False, True, True]]


def test_empty_and_full_masks():
    assert not read_mask(np.zeros((3, 3), np.uint8)).any()
    assert not read_mask(np.full((3, 3, 4), (9, 200, 9, 0), np.uint8)).any()
    assert read_mask(np.ones((3, 3), np.uint8)).all()
    assert read_mask(np.full((3, 3), 255, np.uint8)).all()


def test_a_faint_map_stays_faint():
    assert read_map(np.uint8([[0, 20, 51]])).max() == pytest.approx(0.2)
    assert read_map(np.float64([[0.1, 0.2]])).max() == pytest.approx(0.2)


def test_another_size_is_resized_and_another_aspect_is_named(disc, encoded, tmp_path):
    path = tmp_path / "small.png"
    path.write_bytes(encoded(disc[1][::2, ::2]))
    assert (read_mask(path, (160, 120)) == disc[1]).mean() > 0.99
    assert read_map(path, (41, 30)).shape == (30, 41)
    with pytest.raises(InputError, match=r"small\.png.*aspect ratio"):
        read_map(path, (120, 120))


def test_logits_are_refused():
    with pytest.raises(InputError, match="negative"):
        read_map(np.float32([[-4, 3]]))
