"""The quick look that places the largest window of the default method's crops."""

import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import popout
from popout import Box
from popout.detail.views import Viewer
from popout.io.decode import Jpeg
from popout.io.photo import Photo
from popout.networks.hardware import Hardware
from popout.outputs import glance
from popout.outputs.confidence import DOUBTFUL_BELOW
from popout.outputs.geometry import holds, iou
from popout.outputs.segmentation import Segmentation
from popout.outputs.window import WindowChoice
from popout.tasks import Crop, Detect
from tests.subjects import with_map

ASTRONAUT = Path(__file__).parents[2] / "examples" / "astronaut.jpg"


@pytest.fixture(scope="module")
def large():
    file = io.BytesIO()
    Image.open(ASTRONAUT).resize((3203, 3203)).save(file, "jpeg", quality=95)
    return file.getvalue()


def test_it_sees_the_subject_and_her_face():
    subject = popout.detect(ASTRONAUT)
    framer = glance.glance(Hardware(), subject.segmentation)
    assert framer.segmentation is not subject.segmentation
    assert ((framer.segmentation.full_map() > 0.5) == subject.mask()).mean() > 0.85
    (face,) = framer.faces().boxes()
    assert iou(face, subject.faces[0]) > 0.6


def test_a_window_needs_no_map(monkeypatch, popout_command, tmp_path):
    monkeypatch.delattr(Viewer, "__call__")
    monkeypatch.delattr(Viewer, "mirrored")
    assert popout.detect(ASTRONAUT).crop("16:9").size == (512, 288)
    popout_command("crop", str(ASTRONAUT), "-a", "16:9", "-o", str(tmp_path / "a.jpg"))
    assert Image.open(tmp_path / "a.jpg").size == (512, 288)


def test_a_refined_map_places_its_own_window(monkeypatch):
    monkeypatch.delattr(glance, "head_answer")
    assert popout.detect(ASTRONAUT, refine=True).crop_box("16:9").size == (512, 288)


def test_the_box_is_the_same_whatever_was_asked_before(large):
    box = popout.detect(large).crop_box("9:16")
    asked = popout.detect(large)
    assert asked.faces and asked.mask().any() and asked.crop(tight=True) and asked.confidence
    assert asked.crop_box("9:16") == box
    assert pickle.loads(pickle.dumps(popout.detect(large))).crop_box("9:16") == box
    facts = json.loads(json.dumps(Crop(aspects=("9:16",)).facts(popout.detect(large))))
    assert facts["crops"][0]["box"] == [*box]


def test_a_pickled_result_brings_its_map(monkeypatch):
    sent = pickle.dumps(popout.detect(ASTRONAUT))
    monkeypatch.delattr(Viewer, "__call__")
    assert pickle.loads(sent).found


def test_a_thumbnail_takes_one_decoding_and_is_as_sharp_as_from_the_whole(large, monkeypatch):
    decodings, decode = [], Jpeg.decode
    monkeypatch.setattr(Jpeg, "decode", lambda *call: decodings.append(call[1:]) or decode(*call))
    subject = popout.detect(large)
    small = np.asarray(subject.crop(size="180x320"), float)
    assert len(decodings) == 1
    whole = Image.open(io.BytesIO(large)).crop(subject.crop_box("9:16"))
    whole = np.asarray(whole.resize((180, 320), Image.Resampling.LANCZOS), float)
    assert np.abs(small - whole).mean() < 3
    assert np.diff(small, axis=0).std() == pytest.approx(np.diff(whole, axis=0).std(), rel=0.03)


def test_a_damaged_jpeg_is_refused_at_once(large):
    with pytest.raises(popout.InputError, match="truncated"):
        popout.detect(large[: len(large) // 2])


def test_a_subject_too_small_for_a_glance_is_still_in_the_window():
    photo = np.full((600, 1600, 3), (150, 190, 230), np.uint8)
    photo[300:340, 1400:1440] = (200, 30, 30)
    assert holds(popout.detect(photo).crop_box("9:16"), Box(1400, 300, 1440, 340))


@pytest.fixture
def unsure(monkeypatch):
    """A glance at a wide subject with a doubtful face at its left end, and what looks it takes."""
    photo, looks = Photo(np.zeros((100, 400, 3), np.uint8)), []
    saliency = np.zeros((100, 400), np.float32)
    saliency[:, :300] = np.linspace(0.6, 1, 300)

    def framer(score, found):
        faces = np.float32(found).reshape(-1, 5)
        monkeypatch.setattr(glance, "candidates", lambda *_, **__: looks.append(1) or faces)
        seen = np.float32([[10, 20, 40, 50, score]])
        return glance._UnsureFramer(Segmentation(photo, saliency, 0.5), Hardware(), seen)

    return framer, looks


def window(framer, aspect):
    choice = WindowChoice(aspect, False, 0, True, False, False)
    return framer.placing(choice).window(choice)


@pytest.mark.parametrize(
    ("score", "found", "has_room"),
    [(0.05, [], False), (0.9, [], True), (0.05, [12, 20, 40, 50, 0.9], True)],
)
def test_a_doubtful_face_that_moves_the_window_gets_a_closer_look(unsure, score, found, has_room):
    framer, looks = unsure[0](score, found), unsure[1]
    assert holds(window(framer, "1:1"), Box(12, 20, 40, 50)) == has_room
    assert framer.faces().boxes() == [tuple(found[:4])] * bool(found)
    assert len(looks) == 1


def test_a_face_that_the_closer_look_does_not_confirm_yields_to_a_smaller_one_that_it_finds(unsure):
    framer = unsure[0](0.95, [270, 20, 290, 40, 0.9])
    assert holds(window(framer, "1:1"), Box(270, 20, 290, 40))


def test_a_doubtful_face_that_is_in_the_window_anyway_gets_none(unsure):
    framer, looks = unsure[0](0.05, []), unsure[1]
    wide = window(framer, "3.5")
    assert holds(wide, Box(10, 20, 40, 50)) and not looks
    assert window(framer, "1:1") and looks
    assert window(framer, "3.5") == wide


def test_a_crop_is_doubtful_only_if_the_unsure_parts_move_its_window():
    def confidence(unsure):
        saliency = np.zeros((100, 400), np.float32)
        saliency[unsure] = 0.55
        saliency[30:70, 40:70] = 1
        subject = with_map(saliency, saliency)
        assert subject.confidence < DOUBTFUL_BELOW
        return Crop(aspects=("1:1",)).confidence(subject)

    assert confidence(np.s_[10:90, 20:90]) == 1
    assert confidence(np.s_[10:90, 280:370]) < DOUBTFUL_BELOW


def test_a_clear_map_gets_no_second_look_unless_all_facts_are_wanted(disc, monkeypatch):
    subject = popout.detect(disc[0])
    with monkeypatch.context() as patch:
        patch.delattr(Viewer, "mirrored")
        assert Detect().facts(subject, complete=False).keys() == {"size", "found"}
    assert Detect().facts(subject)["confidence"] == round(subject.confidence, 3)
    assert "confidence" in Detect(alpha=True).facts(subject, complete=False)
