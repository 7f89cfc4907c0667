"""Windows around faces that are given, so that no network has a say."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from popout import Box, SettingError
from popout.outputs.faces import FaceFinder
from popout.outputs.geometry import holds
from popout.tasks import Crop
from popout.tasks.pipeline_config import PipelineConfig
from tests.subjects import with_map


def scene(size, parts, faces=()):
    mask = np.zeros(size[::-1], bool)
    for left, top, right, bottom in parts:
        mask[top:bottom, left:right] = True

    class Given(FaceFinder):
        def detections(self, photo, mask):
            return np.array([[*face, 0.99] for face in faces], np.float32).reshape(-1, 5)

    photo = np.where(mask[..., None], np.uint8([200, 40, 40]), np.uint8([20, 90, 160]))
    return with_map(photo, mask.astype(np.float32), face_finder=Given())


def cuts(window, face):
    overlap = np.minimum(window, face)[2:] - np.maximum(window, face)[:2]
    return (overlap > 0).all() and not holds(window, Box(*face))


@pytest.fixture
def bust():
    return scene((300, 600), [(120, 100, 180, 200), (10, 200, 290, 600)], [(125, 130, 175, 195)])


def test_a_bust_keeps_its_head_with_room_above(bust):
    assert 85 <= bust.crop_box("16:9").top <= 95
    assert bust.crop_box("16:9", favour_top=False).top >= 200
    assert bust.focus == (150, 162)


def test_an_animal_keeps_its_head_rather_than_its_body():
    horse = scene((600, 300), [(50, 120, 450, 280), (450, 100, 540, 150)], [(490, 100, 540, 150)])
    assert 540 <= horse.crop_box("9:16").right <= 560


def test_a_subject_that_just_fits_is_not_cut_for_headroom():
    figure = scene((300, 600), [(100, 200, 200, 498)], [(120, 210, 180, 280)])
    assert figure.loss(figure.crop_box("1:1")) == (0, [])


def test_a_face_too_large_for_the_window_keeps_its_eyes():
    window = scene((300, 600), [(0, 50, 300, 600)], [(20, 100, 280, 500)]).crop_box("3:1")
    assert window.top < 100 + 0.42 * 400 < window.bottom


def test_a_group_that_cannot_fit_loses_whole_faces_and_says_so():
    faces = [(left, 50, left + 60, 120) for left in range(40, 560, 100)]
    group = scene((640, 300), [(20, 40, 620, 300)], faces)
    window = group.crop_box("3:4")
    assert not any(cuts(window, face) for face in faces)
    assert len(group.loss(window).faces) == 4
    assert group.loss(window).share == pytest.approx(0.63, abs=0.03)
    assert group.loss(group.crop_box("3:4", pad=True)) == (0, [])


def test_a_bystander_is_not_cut_and_is_not_the_subjects():
    own, bystander = (270, 60, 330, 130), (440, 80, 465, 110)
    subject = scene((600, 300), [(250, 40, 350, 300)], [own, bystander])
    assert subject.faces == [own]
    assert not cuts(subject.crop_box("1:1"), bystander)
    assert subject.loss(subject.crop_box("1:1")) == (0, [])


@given(st.integers(0, 9999), st.floats(0.3, 3))
def test_faces_that_fit_together_are_all_whole(seed, ratio):
    random = np.random.default_rng(seed)
    corners = random.integers(0, 80, (random.integers(1, 4), 2))
    faces = np.hstack([corners, corners + random.integers(5, 20, corners.shape)])
    subject = scene((100, 100), [*faces, np.repeat(np.sort(random.integers(0, 99, 2)), 2)], faces)
    window = subject.crop_box(ratio)
    if (faces.max(0)[2:] - faces.min(0)[:2] <= window.size).all():
        assert subject.loss(window).faces == []
    padded = subject.crop_box(ratio, pad=True)
    assert subject.loss(padded) == (0, [])
    assert abs(padded.size[0] - ratio * padded.size[1]) <= max(1, ratio)


def test_head_frames_head_and_shoulders(bust):
    window = bust.crop_box(head=True)
    assert window.size[0] == window.size[1] < 200
    assert holds(window, Box(115, 95, 185, 230))
    assert abs(window.left + window.right - 300) <= 2
    assert bust.crop(size=(64, 48), head=True).size == (64, 48)


def test_head_without_a_face_is_an_ordinary_square():
    box = scene((300, 100), [(180, 20, 220, 80)])
    assert box.crop_box(head=True) == box.crop_box("1:1")


def test_padding_is_used_only_where_the_subject_would_be_cut():
    wide = scene((300, 100), [(50, 20, 250, 80)])
    assert wide.crop("5:2", pad="white").tobytes() == wide.crop("5:2").tobytes()
    picture = np.asarray(wide.crop("1:1", pad="white"))
    assert picture.shape == (212, 212, 3)
    assert (picture[:56] == 255).all()
    assert (picture[156:] == 255).all()
    assert np.array_equal(picture[56:156], wide.photo.pixels().rgb[:, 44:256])
    blurred = np.asarray(wide.crop(size=(106, 106), pad="blur"), int)
    assert blurred.shape == (106, 106, 3)
    assert np.abs(blurred[0, 50] - (20, 90, 160)).max() < 10


def test_padding_to_an_extreme_aspect_stays_of_a_bounded_size():
    wide = scene((300, 100), [(50, 20, 250, 80)])
    task = Crop(aspects=("1:100",), pad="red", pipeline=PipelineConfig(max_megapixels=1))
    assert [picture.size for picture in task.pictures(wide)] == [(100, 10_000)]


@pytest.mark.parametrize(
    "arguments", [{"pad": "transparent"}, {"pad": "wall.jpg"}, {"head": True, "tight": True}]
)
def test_bad_arguments_are_errors(bust, arguments):
    with pytest.raises(SettingError):
        bust.crop("1:1", **arguments)
