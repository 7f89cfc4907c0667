import cv2
import numpy as np
import pytest
from skimage import data as examples

import popout
from tests.subjects import with_map

ROWS, COLUMNS = np.mgrid[:150, :200]
NOISE = np.random.default_rng(0).normal(0, 1, (150, 200, 3))
PLAIN = {
    "flat": np.full((150, 200, 3), (200, 30, 90)),
    "gradient": np.dstack([COLUMNS, ROWS, 255 - COLUMNS]),
    "grainy gradient": 25 + COLUMNS[..., None] + 4 * NOISE,
    "vignette": 230 - ((COLUMNS - 100) ** 2 + (ROWS - 75) ** 2) / 150,
    "noise": 128 + 40 * NOISE,
    "checks": (ROWS // 8 + COLUMNS // 8) % 2 * 200,
    "bricks": examples.brick(),
    "gravel": examples.gravel(),
}


@pytest.mark.parametrize("name", PLAIN)
def test_a_plain_photo_has_an_empty_map_and_a_centred_crop(name):
    subject = popout.detect(PLAIN[name].clip(0, 255).astype(np.uint8), "ft")
    assert not subject.map.any()
    assert (subject.found, subject.confidence, subject.objects) == (False, 0, [])
    width, height = subject.photo.size
    assert subject.focus == (width // 2, height // 2)
    for tight in (False, True):
        box = subject.crop_box("1:2", tight=tight)
        assert abs(box.left + box.right - width) <= 1


def test_a_blob_that_a_method_imagines_in_texture_is_dropped():
    blob = (np.hypot(ROWS - 70, COLUMNS - 90) < 30).astype(np.float32)
    assert not with_map(examples.gravel()[:300, :400], blob).found


@pytest.mark.parametrize(("end", "thickness"), [((170, 120), 1), ((42, 30), 3)])
def test_a_faint_crack_or_a_dot_in_texture_is_a_subject(end, thickness):
    mark = cv2.line(np.zeros((150, 200), np.float32), (40, 30), end, 1, thickness)
    photo = (128 + 12 * NOISE - 25 * mark[..., None]).astype(np.uint8)
    assert with_map(photo, mark).found
