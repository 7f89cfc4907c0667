"""Windows through a clip, around subjects whose masks are known."""

from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from popout.outputs.faces import Face, FaceFinder, Faces
from popout.outputs.geometry import Box, holds
from popout.outputs.window import WindowChoice
from popout.tracking import Tracked
from popout.tracking.camera import Zone, _solve_banded, camera_path
from popout.tracking.reframing import Reframer
from tests.subjects import with_map

WIDTH, HEIGHT = 320, 180
VERTICAL = WindowChoice("9:16")


@dataclass(frozen=True, kw_only=True)
class KnownFaces(FaceFinder):
    faces: Faces

    def __call__(self, photo, mask):
        return self.faces


def subject_in(box, face=None):
    mask = np.zeros((HEIGHT, WIDTH), np.float32)
    if box:
        mask[box.window] = 1
    faces = Faces((Face(face, face, 1.0),)) if face else Faces()
    photo = (mask * 255).astype(np.uint8)
    return with_map(photo, mask, face_finder=KnownFaces(faces=faces))


def standing_at(x, half=20):
    return Box(round(x) - half, 90 - 2 * half, round(x) + half, 90 + 2 * half)


def reframer_of(boxes, rate=12, cuts=(), faces=None, step=0):
    reframer = Reframer()
    for index, box in enumerate(boxes):
        shot = sum(cut <= index for cut in cuts)
        reframer.add(Tracked(subject_in(box, faces and faces[index]), shot, step), index / rate)
    return reframer


def lefts(windows):
    return np.array([window.left for window in windows])


def test_the_window_is_still_while_a_restless_subject_stays_in_it():
    boxes = [standing_at(x) for x in np.random.default_rng(0).normal(120, 5, 60)]
    (window,) = set(reframer_of(boxes).boxes(VERTICAL))
    assert window.size == (101, 180)
    assert all(holds(window, box) for box in boxes)


def test_it_holds_pans_smoothly_and_holds_again():
    boxes = [standing_at(x) for x in np.interp(np.arange(168), (48, 120), (50, 270))]
    windows = reframer_of(boxes, rate=24).boxes(VERTICAL)
    steps = np.diff(lefts(windows))
    assert all(map(holds, windows, boxes))
    assert not steps[:24].any()
    assert not steps[-24:].any()
    assert steps.min() == 0
    assert np.abs(np.diff(steps)).max() <= 1


def test_the_path_depends_on_time_and_not_on_the_frame_rate():
    def path(rate):
        boxes = [standing_at(x) for x in np.linspace(50, 270, 3 * rate + 1)]
        return lefts(reframer_of(boxes, rate).boxes(WindowChoice("1:1")))

    assert np.abs(path(10) - path(50)[::5]).max() <= 3


def test_it_jumps_at_a_cut_and_nowhere_else():
    boxes = [standing_at(50)] * 18 + [standing_at(270)] * 18
    assert np.flatnonzero(np.diff(lefts(reframer_of(boxes, cuts=[18]).boxes(VERTICAL)))) == [17]
    assert np.abs(np.diff(lefts(reframer_of(boxes).boxes(VERTICAL)))).max() < WIDTH / 6


@pytest.mark.parametrize("lapse", [None, standing_at(280)])
@pytest.mark.parametrize("start", [0, 20, 40])
def test_a_brief_lapse_of_the_subject_moves_nothing(lapse, start):
    boxes = [standing_at(60)] * 42
    boxes[start : start + 2] = [lapse] * 2
    assert len(set(reframer_of(boxes).boxes(VERTICAL))) == 1


def test_a_face_is_kept_rather_than_the_most_area():
    faces = [Box(left, 30, left + 30, 60) for left in range(30, 210, 4)]
    windows = reframer_of([Box(20, 20, 300, 180)] * len(faces), faces=faces).boxes(VERTICAL)
    assert all(map(holds, windows, faces))


def test_the_front_of_a_long_subject_that_travels_is_kept_but_not_at_a_faces_cost():
    long, face = Box(100, 60, 220, 120), Box(104, 62, 120, 78)

    def window(step, faces=None, choice=VERTICAL):
        (only,) = set(reframer_of([long] * 18, step=step, faces=faces).boxes(choice))
        return only

    assert window(-0.01).left <= long.left + 3
    assert window(0.01).right >= long.right - 3
    most_area = WindowChoice("9:16", favour_top=False)
    assert window(0.01, choice=most_area) == window(-0.01, choice=most_area)
    assert holds(window(0.01, [face] * 18), face)


@pytest.mark.parametrize("options", [{"tight": True}, {"aspect": "1:1", "tight": True}])
def test_a_shot_has_one_size_and_a_clip_one_shape(options):
    boxes = [standing_at(150, half) for half in [*range(10, 22), *[40] * 6]]
    windows = reframer_of(boxes, cuts=[12]).boxes(WindowChoice(**options))
    (first,), (second,) = ({one.size for one in shot} for shot in (windows[:12], windows[12:]))
    assert first < second
    assert first[0] / first[1] == pytest.approx(second[0] / second[1], rel=0.03)
    assert all(map(holds, windows, boxes))


def test_padding_takes_in_a_wide_subject():
    (window,) = set(reframer_of([Box(60, 60, 260, 120)] * 6).boxes(WindowChoice("9:16", pad=True)))
    assert holds(window, Box(60, 0, 260, HEIGHT))


def test_a_portrait_keeps_its_size_while_the_face_is_missed():
    face = Box(140, 50, 160, 70)
    windows = reframer_of([standing_at(150)] * 18, faces=[face] * 6 + [None] * 12).boxes(
        WindowChoice(head=True)
    )
    assert set(windows) == {subject_in(standing_at(150), face).crop_box(head=True)}


def test_with_no_subject_it_is_centred_and_with_no_frames_empty():
    assert set(reframer_of([None] * 3).boxes(WindowChoice("1:1"))) == {Box(70, 0, 250, 180)}
    assert Reframer().boxes(WindowChoice(tight=True)) == []


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(-50, 400)), min_size=1, max_size=12))
def test_a_path_stays_in_the_frame_whatever_is_asked(wishes):
    gaps, places = np.array(wishes).T
    times = np.cumsum(gaps)
    path = camera_path(times, times, [Zone(places, places, np.ones(len(times)))], 200)
    assert len(path) == len(times)
    assert 0 <= min(path) <= max(path) <= 200


def test_the_banded_solver_agrees_with_a_dense_one():
    random = np.random.default_rng(0)
    bands, values = random.random((4, 9)), random.random(9)
    bands[0] += 8
    upper = sum(np.diag(bands[band, : 9 - band], band) for band in range(1, 4))
    expected = np.linalg.solve(np.diag(bands[0]) + upper + upper.T, values)
    _solve_banded(bands, values)
    assert np.allclose(values, expected)
