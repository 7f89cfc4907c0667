"""Whole cut-outs by the shipped networks, of drawn pictures whose alpha is known."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import popout
from popout.outputs.confidence import DOUBTFUL_BELOW

EXAMPLES = Path(__file__).parents[2] / "examples"


def photographed(alpha, colour, ground):
    share = alpha[..., None] / 255
    grain = np.random.default_rng(0).normal(0, 1.5, (*alpha.shape, 1))
    return np.uint8((share * colour + (1 - share) * ground + grain).clip(0, 255))


def overlap(alpha, truth):
    ours, true = alpha > 0.5, truth > 127
    return (ours & true).sum() / (ours | true).sum()


def test_a_cable_is_kept_and_a_handles_gap_is_cleared(method):
    body = cv2.rectangle(np.zeros((600, 900), np.uint8), (250, 220), (520, 480), 255, -1)
    cv2.ellipse(body, (385, 220), (70, 90), 0, 180, 360, 255, 9, cv2.LINE_AA)
    cable = cv2.ellipse(np.zeros_like(body), (520, 400), (60, 50), 0, -90, 90, 255, 2, cv2.LINE_AA)
    photo = photographed(np.maximum(body, cable), (40, 40, 45), (240, 238, 235))
    alpha = popout.detect(photo, method).alpha()
    assert (alpha[cable == 255] > 0.5).mean() > 0.95
    assert not alpha[160:210, 345:425].any()
    assert not alpha[380:420, 530:565].any()
    assert (alpha[230:470, 260:510] == 1).all()


def test_lettering_is_whole_and_its_counters_are_clear(method):
    ink = np.zeros((300, 800), np.uint8)
    cv2.putText(ink, "Good bags", (60, 180), cv2.FONT_HERSHEY_DUPLEX, 3.6, 255, 7, cv2.LINE_AA)
    photo = photographed(ink, (20, 70, 40), (252, 250, 245))
    assert overlap(popout.detect(photo, method).alpha(), ink) > 0.9


@pytest.mark.parametrize(("shape", "radius"), [((1300, 1700), 22), ((260, 3400), 60)])
def test_a_small_subject_and_one_in_a_panorama_are_found_whole(method, shape, radius):
    centre = (shape[1] * 2 // 3, shape[0] // 2)
    truth = cv2.circle(np.zeros(shape, np.uint8), centre, radius, 255, -1, cv2.LINE_AA)
    photo = photographed(truth, (200, 50, 40), (150, 190, 225))
    assert overlap(popout.detect(photo, method).alpha(), truth) > 0.9


def test_a_cut_out_comes_back_unchanged(method):
    first = popout.detect(EXAMPLES / "astronaut.jpg").cutout(trim=True)
    again = popout.detect(first, method)
    assert np.array_equal(again.cutout(), first)
    assert again.confidence == 1


def test_objects_that_are_not_kept_stay_out_of_the_cut_out(method):
    large = cv2.circle(np.zeros((400, 600), np.uint8), (220, 200), 110, 255, -1)
    small = cv2.circle(np.zeros_like(large), (410, 200), 60, 255, -1)
    subject = popout.detect(photographed(large | small, (200, 50, 40), (235, 235, 235)), method)
    assert overlap(subject.alpha(), large | small) > 0.95
    assert overlap(subject.keep("largest").alpha(), large) > 0.95


def test_a_map_that_a_second_view_disputes_is_doubtful(method):
    pipeline = popout.Pipeline(method, refine=False)
    scene = popout.scene.Scene(popout.io.photo.Photo(EXAMPLES / "astronaut.jpg"))
    truth = cv2.circle(np.zeros((400, 600), np.uint8), (300, 200), 120, 255, -1)
    assert pipeline(photographed(truth, (200, 50, 40), (235, 235, 235))).confidence > 0.95
    sure_of_half = np.float32(pipeline.prior(scene) > 0.5)
    sure_of_half[:, 150:] = 0
    assert pipeline.subject(scene, sure_of_half).confidence < DOUBTFUL_BELOW


def test_the_hard_cases(method, data):
    for truth in sorted((data / "hard-cases").glob("*.true.png")):
        (photo,) = set(truth.parent.glob(truth.name.replace("true.png", "*"))) - {truth}
        alpha = popout.detect(photo, method).alpha()
        assert overlap(alpha, np.asarray(Image.open(truth).convert("L"))) >= 0.9, photo.name
