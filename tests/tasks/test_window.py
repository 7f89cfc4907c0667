"""A crop to a window that the user gives."""

import numpy as np
import pytest

import popout
from popout import InputError, SettingError
from popout.tasks import Crop


@pytest.fixture
def crop(disc):
    subject = popout.detect(disc[0], "ft")
    return lambda **options: np.array(next(Crop(**options).pictures(subject)))


def test_it_is_those_very_pixels(crop, disc):
    assert np.array_equal(crop(window="10,20,50%,100%"), disc[0][20:, 10:80])


def test_its_facts_tell_what_it_cuts(disc):
    facts = Crop(window="0,0,90,120").facts(popout.detect(disc[0]))
    assert facts["confidence"] == 1 and facts["crops"][0]["box"] == [0, 0, 90, 120]
    assert facts["crops"][0]["lost"]["share"] == pytest.approx(0.5, abs=0.05)


def test_a_size_never_distorts_it(crop):
    assert crop(window="0,0,81,101", size="400x500").shape[:2] == (500, 400)
    assert crop(window="0,0,100,50", size="400x500").shape[:2] == (200, 400)


def test_only_padding_lets_it_reach_beyond_the_photo(crop, disc):
    padded = crop(window="-10,0,160,120", pad="white")
    assert (padded[:, :10] == 255).all() and np.array_equal(padded[:, 10:], disc[0])
    with pytest.raises(InputError, match="reaches beyond the photo, which is 160x120"):
        crop(window="-10,0,160,120")
    with pytest.raises(InputError, match="outside the photo"):
        crop(window="160,0,200,120", pad="white")


@pytest.mark.parametrize("other", [{"aspects": ("1:1",)}, {"tight": True}, {"head": True}])
def test_it_takes_no_other_framing(other):
    with pytest.raises(SettingError, match="--window takes none"):
        Crop(window="0,0,9,9", **other)
