import json
from pathlib import Path

import numpy as np
import pytest

import training
from benchmarks.cutouts.products import KINDS, Spot, labelled_spots, shares


@pytest.mark.parametrize(
    ("level", "right"),
    [
        (0, {"gap", "surroundings"}),
        (0.3, set()),
        (0.7, {"thin"}),
        (1, {"thin", "inside"}),
    ],
)
def test_a_haze_is_neither_clear_nor_solid(level, right):
    alpha = np.full((9, 9), level, np.float32)
    assert {kind for kind in KINDS if Spot("a", kind, 4, 4).is_right(alpha)} == right


def test_a_wire_counts_within_two_pixels():
    alpha = np.zeros((5, 20), np.float32)
    alpha[:, 12] = 1
    kept = [x for x in range(20) if Spot("a", "thin", x, 0).is_right(alpha)]
    assert kept == [10, 11, 12, 13, 14]


def test_one_wrong_pixel_beside_a_spot_spoils_it():
    alpha = np.zeros((9, 9), np.float32)
    alpha[4, 5] = 1
    assert not Spot("a", "gap", 4, 4).is_right(alpha)
    assert not Spot("a", "inside", 4, 4).is_right(1 - alpha)


def test_a_photo_with_two_misses_fails_once():
    spots = [Spot(photo, kind, 0, 0) for photo in "ab" for kind in KINDS]
    half, whole = "50% (1/2)", "100% (2/2)"
    assert shares(spots, spots[:2]) == [half, half, whole, whole, half]


def test_training_and_benchmark_keep_to_their_halves():
    prompts = json.loads(Path(training.__file__).with_name("product_prompts.json").read_text())
    assert {int(name[-1]) % 2 for name in prompts["photos"]} == {0}
    assert {int(name[-1]) % 2 for name in labelled_spots()} == {1}
    assert {spot.kind for spots in labelled_spots().values() for spot in spots} == set(KINDS)
