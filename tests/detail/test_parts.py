"""The evidence, the views, the tidying and the enlarging, each on its own."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from popout.detail import enlarging
from popout.detail.evidence import LINKED, MIXTURE, POSTERIOR, UNLIKE, evidence
from popout.detail.tidying import tidied, veils, within_reach
from popout.detail.views import MOST_LONG_SIDE, USUAL_SQUEEZE, grid
from popout.io.photo import Pixels
from popout.networks.hardware import Hardware


def test_evidence_tells_the_subjects_wire_from_one_that_lies_apart():
    photo, coarse = np.full((160, 240, 3), 230, np.uint8), np.zeros((160, 240), np.float32)
    photo[40:120, 20:100], coarse[40:120, 20:100] = (150, 20, 20), 1
    photo[79:82, 100:220] = photo[19:22, 140:220] = (150, 20, 20)
    planes = evidence(photo, coarse)
    attached, apart, ground = planes[80, 200], planes[20, 200], planes[140, 200]
    for plane in (UNLIKE, MIXTURE, POSTERIOR):
        assert min(attached[plane], apart[plane]) > 200 > 60 > ground[plane]
    assert attached[LINKED] > 200 > 20 > apart[LINKED]


def test_tidying_removes_debris_and_false_holes_but_keeps_gaps_and_broken_chains():
    coarse = np.zeros((100, 160), np.uint8)
    coarse[20:80, 10:70] = 255
    wanted = coarse.copy()
    coarse[30:36, 20:26] = coarse[60:66, 20:26] = 200
    wanted[30:36, 20:26], wanted[50, 70:150] = 0, 200
    wanted[50, 100:103] = 0
    alpha = wanted.copy()
    alpha[60:66, 20:26], alpha[60:66, 50:56], alpha[5:10, 120:140] = 0, 150, 255
    alpha[84:95, 10:70] = 15
    assert np.array_equal(tidied(alpha, coarse, unlike=wanted), wanted)


def test_a_smooth_haze_is_a_veil_and_hair_and_soft_edges_are_not():
    alpha = np.zeros((120, 300), np.uint8)
    alpha[20:100, 20:60] = 255
    alpha = cv2.GaussianBlur(alpha, (0, 0), 2.5)
    alpha[20:100, 120:160] = np.random.default_rng(0).integers(40, 200, (80, 40))
    alpha[20:100, 230:270] = 110
    assert not veils(alpha)[:, :200].any()
    assert (veils(alpha)[25:95, 235:265] == 255).all()


@pytest.mark.parametrize("verdict", [0, 255])
def test_a_map_of_any_kind_is_obeyed_away_from_its_edge(verdict):
    coarse = np.zeros((100, 100), np.uint8)
    coarse[10:50, 10:90] = coarse[50:95, 49:52] = 255
    alpha = within_reach(np.full((100, 100), verdict, np.uint8), coarse, map_pixel=1)
    assert (alpha[14:46, 14:86] == 255).all()
    assert (alpha[55:90, 50] == 255).all()
    assert not alpha[55:, :44].any()
    assert alpha[10, 30] == alpha[9, 30] == verdict


@given(st.integers(1, 5000), st.integers(1, 5000), st.integers(8, 40))
def test_a_grid_is_bounded_and_squeezes_no_more_than_it_must(width, height, cells):
    columns, rows = grid((width, height), cells, USUAL_SQUEEZE)
    length = max(width, height) / min(width, height)
    assert 4 <= min(columns, rows) <= cells <= max(columns, rows) <= MOST_LONG_SIDE * cells
    assert (columns - rows) * (width - height) >= 0
    if length <= USUAL_SQUEEZE:
        assert columns == rows
    elif length < 16:
        assert length / (max(columns, rows) / min(columns, rows)) < 1.25 * USUAL_SQUEEZE


@pytest.fixture(scope="module")
def large_disc():
    alpha = cv2.circle(np.zeros((900, 1210), np.uint8), (800, 600), 390, 255, -1, cv2.LINE_AA)
    share = alpha[..., None] / 255
    return np.uint8(share * (200, 60, 40) + (1 - share) * (40, 90, 160)), alpha


@pytest.mark.parametrize("zoom", [2, 4, 7])
def test_enlarging_halves_the_error_of_interpolation(large_disc, zoom):
    photo, alpha = large_disc
    small = cv2.resize(alpha, (1210 // zoom, 900 // zoom), interpolation=cv2.INTER_AREA)
    sharp, smooth = enlarging.enlarged(small, photo, Hardware()), cv2.resize(small, (1210, 900))
    assert cv2.absdiff(sharp, alpha).sum() < cv2.absdiff(smooth, alpha).sum() / 2


def test_enlarging_visits_only_the_outline_and_no_more_than_its_limit(large_disc, monkeypatch):
    photo, alpha = large_disc
    small, visited = cv2.resize(alpha, (605, 450), interpolation=cv2.INTER_AREA), []
    tile = enlarging._tile
    monkeypatch.setattr(enlarging, "_tile", lambda *given: visited.append(1) or tile(*given))
    enlarging.enlarged(small, photo, Hardware())
    assert 0 < len(visited) * enlarging.TILE**2 < alpha.size / 4
    monkeypatch.setattr(enlarging, "_MOST_TILES", 3)
    smooth = cv2.resize(small, (1210, 900))
    assert np.array_equal(enlarging.enlarged(small, photo, Hardware()), smooth)


def test_a_cut_out_is_told_from_a_photo_with_some_transparency():
    blank = np.zeros((200, 300), np.uint8)
    trimmed = cv2.ellipse(blank.copy(), (150, 199), (150, 199), 0, 0, 360, 255, -1)
    book = cv2.rectangle(blank.copy(), (50, 30), (250, 170), 255, -1)
    rounded = cv2.dilate(np.pad(~blank[20:-20, 20:-20], 20), cv2.getStructuringElement(2, (41, 41)))
    with_bar = np.pad(~blank, ((0, 0), (80, 0)))

    def is_cut_out(alpha):
        return Pixels(np.zeros((1, 1, 3), np.uint8), alpha).is_cut_out

    assert is_cut_out(trimmed)
    assert is_cut_out(book)
    assert not any(map(is_cut_out, [rounded, with_bar, blank, ~blank // 2, None]))


@pytest.mark.parametrize(("unlike", "expected"), [(200, 255), (20, 0)])
def test_a_broad_part_is_put_back_unless_it_looks_like_background(unlike, expected):
    coarse = np.pad(np.full((60, 60), 220, np.uint8), 20)
    alpha = np.where(coarse > 0, np.uint8(255), np.uint8(0))
    alpha[20:50, 35:65] = 0
    assert (tidied(alpha, coarse, np.full_like(alpha, unlike))[24:48, 37:63] == expected).all()
