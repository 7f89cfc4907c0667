import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import popout
from popout import Box
from popout.networks import faces
from popout.outputs.faces import FaceFinder
from popout.outputs.geometry import holds
from tests.subjects import with_map

EXAMPLES = Path(__file__).parents[2] / "examples"
ASTRONAUT = EXAMPLES / "astronaut.jpg"
EYES_TO_MOUTH, HEAD = Box(195, 92, 255, 155), Box(145, 10, 305, 205)


def is_her_face(box):
    return holds(box, EYES_TO_MOUTH) and holds(HEAD, box)


@pytest.mark.parametrize("method", ["fast", "ft", "center"])
def test_the_astronauts_face_is_found_and_kept_by_any_method(method):
    subject = popout.detect(ASTRONAUT, method)
    assert is_her_face(subject.faces[0])
    assert holds(EYES_TO_MOUTH, Box(*subject.focus, *subject.focus))
    for aspect in ("16:9", "9:16", "3:1"):
        assert holds(subject.crop_box(aspect), subject.faces[0])


def test_a_doubtful_face_must_be_seen_in_the_mirror_too(monkeypatch):
    sure, twice, once = [0, 0, 10, 10, 0.999], [20, 0, 30, 10, 0.9], [40, 0, 50, 10, 0.9]
    looks = iter([[sure, twice, once], [[70, 0, 80, 10, 0.9]]])
    monkeypatch.setattr(faces, "candidates", lambda *_: np.array(next(looks)))
    assert faces.find_faces(np.zeros((10, 100, 3), np.uint8), None).tolist() == [sure, twice]


def test_a_cup_has_no_face():
    assert popout.detect(EXAMPLES / "coffee.jpg").faces == []


def test_a_small_subject_in_a_large_photo_is_looked_at_closely():
    photo, mask = Image.new("RGB", (4000, 3000), "grey"), np.zeros((300, 400), np.float32)
    photo.paste(Image.open(ASTRONAUT), (3000, 2000))
    mask[200:251, 300:351] = 1
    face = with_map(photo, mask).faces[0]
    assert is_her_face(Box(*np.subtract(face, (3000, 2000) * 2)))


def test_faces_belong_to_the_objects_that_are_kept():
    photo, mask = Image.new("RGB", (1100, 512), "grey"), np.zeros((512, 1100), np.float32)
    for left in (0, 588):
        photo.paste(Image.open(ASTRONAUT), (left, 0))
    mask[:, :400] = mask[:400, 700:950] = 1
    subject = with_map(photo, mask)
    assert sorted(face.left // 550 for face in subject.faces) == [0, 1]
    assert [[face.left // 550 for face in part.faces] for part in subject.split()] == [[0], [1]]
    assert len(subject.keep("largest").faces) == 1


def test_a_chosen_subject_has_no_face_beside_it():
    helmet = np.zeros((512, 512), np.float32)
    helmet[350:, 290:490] = 1
    assert with_map(ASTRONAUT, helmet).faces
    assert not with_map(ASTRONAUT, helmet, face_finder=FaceFinder(trusts_mask=True)).faces


def test_faces_are_sought_only_when_needed(monkeypatch):
    monkeypatch.delattr(FaceFinder, "detections")
    subject = popout.detect(ASTRONAUT, "center")
    assert subject.crop_box("16:9", favour_top=False).size == (512, 288)
    assert subject.crop_box("1:1") == (0, 0, 512, 512)
    assert subject.objects


def test_a_pickled_result_finds_faces():
    subject = popout.detect(ASTRONAUT)
    assert pickle.loads(pickle.dumps(subject)).faces == subject.faces
