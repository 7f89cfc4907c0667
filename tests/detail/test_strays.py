"""Thin parts of the background go, and the subject's own stay."""

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from popout.detail.evidence import evidence
from popout.detail.strays import along_geodesics, thin_parts, without_strays
from popout.features.paths import weakest_links

BROWN = (90, 60, 30)


def disc_with_a_line(twigs):
    """The planes, and a matte that has taken the line for a part of the disc."""
    random = np.random.default_rng(0)
    photo, body = np.full((240, 320, 3), 220, np.uint8), np.zeros((240, 320), np.uint8)
    for ends in random.integers(-40, 360, (twigs, 2, 2)).tolist():
        cv2.line(photo, *ends, BROWN, 2, cv2.LINE_AA)
    cv2.line(photo, (120, 120), (250, 90), BROWN, 2, cv2.LINE_AA)
    cv2.circle(photo, (120, 120), 55, (200, 30, 30), cv2.FILLED)
    cv2.circle(body, (120, 120), 55, 255, cv2.FILLED)
    matte = cv2.line(body.copy(), (120, 120), (250, 90), 230, 2, cv2.LINE_AA)
    return evidence(photo, cv2.GaussianBlur(body / np.float32(255), (0, 0), 3)), matte


def test_a_line_among_twigs_goes_and_the_body_is_untouched():
    planes, matte = disc_with_a_line(twigs=70)
    kept = without_strays(planes, matte)
    assert not kept[:, 190:].any()
    assert np.array_equal(kept[:, :165], matte[:, :165])


def test_the_same_line_on_a_plain_ground_stays():
    planes, matte = disc_with_a_line(twigs=0)
    assert np.array_equal(without_strays(planes, matte), matte)


def test_a_part_ends_at_its_first_unlikely_link():
    parts = thin_parts(*disc_with_a_line(twigs=0))
    x = np.nonzero(parts.cells)[1] * parts.step
    odds = along_geodesics(parts, np.where(abs(x - 210) < 8, -4, 1).astype(np.float32))
    assert odds[x < 200].min() > 0 > odds[x > 204].max()


@given(st.integers(0, 2**32), st.integers(1, 40), st.integers(1, 40))
def test_nothing_is_ever_added(seed, height, width):
    random = np.random.default_rng(seed)
    planes = random.integers(0, 256, (height, width, 8), np.uint8)
    matte = random.integers(0, 256, (height, width), np.uint8)
    assert (without_strays(planes, matte) <= matte).all()


def test_the_best_path_may_be_the_long_way_round():
    passable = np.array([[0, 10, 200], [90, 0, 200], [120, 150, 200]], np.uint8)
    seeds = np.zeros((3, 3), bool)
    seeds[0, 0] = True
    assert weakest_links(passable, seeds)[0].tolist() == [255, 10, 90]
