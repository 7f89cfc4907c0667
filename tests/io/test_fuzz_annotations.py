"""Shapes agree with pycocotools, and damaged files give one line that names them."""

import base64
import io
import json
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from pycocotools import mask as coco_masks

from popout import InputError
from popout.io.annotations import coco, run_lengths
from popout.io.masks import mask_of
from popout.io.pairing import pair
from popout.io.photo import Photo

# pycocotools has not caught up with NumPy 2.
pytestmark = pytest.mark.filterwarnings("ignore:__array__:DeprecationWarning")

ODD_VALUES = [None, True, -1, 0, 1.5, 10**30, float("nan"), float("inf"), "", "x", "../", "\0"]
ODD_VALUES += [[], {}, [[]], [[1]], [1, 2], [[1e6, -1e6]] * 3, {"size": 1}, "\ud800", 10**400]


@settings(max_examples=100)
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)), st.data())
def test_run_lengths_are_those_of_pycocotools(part, data):
    margins = data.draw(arrays(int, (2, 2), elements=st.sampled_from([0, 0, 1, 300])))
    mask = np.pad(part, margins)
    size, corner = mask.shape[::-1], margins[::-1, 0]
    text = coco.entry_of(mask, (*corner, *corner + part.shape[::-1]), 1)["segmentation"]["counts"]
    assert text == coco_masks.encode(np.asfortranarray(mask, np.uint8))["counts"].decode()
    assert np.array_equal(run_lengths.mask_from(run_lengths.decompressed(text), size), mask)


@pytest.mark.parametrize("decimals", [0, 2])
def test_polygons_are_those_of_pycocotools(decimals):
    random_numbers, differing, areas = np.random.default_rng(0), 0, 0
    for corners in random_numbers.integers(3, 12, 100):
        points = random_numbers.uniform(-10, 90, 2 * corners).round(decimals).tolist()
        entry = {"image_id": 1, "category_id": 1, "segmentation": [points]}
        content = {"images": [{"id": 1, "file_name": "a"}], "annotations": [entry]}
        (annotation,) = coco.read(Path("c.json"), Path("c.json"), content)
        theirs = coco_masks.decode(coco_masks.frPyObjects([points], 60, 80))[..., 0] > 0
        differing += np.count_nonzero(annotation.drawn((80, 60)) != theirs)
        areas += np.count_nonzero(theirs)
    # They round to a fifth of a pixel, which moves a few pixels along the outline.
    assert differing < 0.02 * areas


def sound_files():
    picture = io.BytesIO()
    Image.new("1", (3, 2), 1).save(picture, "png")
    segmentations = [[[1, 1, 9, 1, 5, 7]], {"size": [8, 12], "counts": [40, 6, 50]}]
    segmentations.append({"size": [8, 12], "counts": "X16b1"})
    kinds = {"polygon": [[1, 1], [9, 1], [5, 7]], "circle": [[4, 4], [6, 4]]}
    kinds |= {"rectangle": [[1, 1], [3, 3]], "mask": [[1, 1], [3, 2]]}
    mask = base64.b64encode(picture.getvalue()).decode()
    return {
        "coco.json": {
            "info": {},
            "categories": [{"id": 1, "name": "cat"}],
            "images": [{"id": 1, "file_name": "a.png", "width": 12, "height": 8}],
            "annotations": [
                {"image_id": 1, "category_id": 1, "segmentation": one} for one in segmentations
            ],
        },
        "a.json": {
            "imagePath": "a.png",
            "imageWidth": 12,
            "imageHeight": 8,
            "shapes": [
                {"label": "cat", "shape_type": kind, "points": points, "mask": mask}
                for kind, points in kinds.items()
            ],
        },
        "a.txt": "0 0.1 0.1 0.9 0.1 0.5 0.9\n1 0.2 0.2 0.4 0.2 0.4 0.4 0.2 0.4\n",
        "data.yaml": "nc: 2\nnames:\n  0: cat\n  1: 'dog'\n",
    }


def with_odd_value(value, chance):
    if not (value and isinstance(value, list | dict)) or chance.random() < 0.1:
        return chance.choice(ODD_VALUES)
    key, changed = (
        chance.choice([*value] if isinstance(value, dict) else range(len(value))),
        value.copy(),
    )
    changed[key] = with_odd_value(value[key], chance)
    if chance.random() < 0.05:
        del changed[key]
    return changed


def damaged(content, chance):
    if isinstance(content, dict) and chance.random() < 0.8:
        return json.dumps(with_odd_value(content, chance)).encode()
    text = bytearray((content if isinstance(content, str) else json.dumps(content)).encode())
    start = chance.randrange(len(text))
    junk = [b"", b"-", b"e99", b" nan ", b"\n", b"[", b"{a: ", b"*", b"\xff", chance.randbytes(2)]
    text[start : start + chance.choice([0, 1, 4, 999])] = chance.choice(junk)
    return text


@pytest.mark.parametrize("name", sound_files())
def test_a_damaged_file_is_read_or_named(name, save):
    save(np.zeros((8, 12, 3), np.uint8), "images/a.png")
    photo, sound, chance = Photo("images/a.png"), sound_files(), random.Random(0)
    Path("labels").mkdir()
    if name == "data.yaml":
        Path("labels/a.txt").write_text(sound["a.txt"])
    refused = 0
    for _ in range(300):
        Path("labels", name).write_bytes(damaged(sound[name], chance))
        try:
            (found,) = pair("images", "labels")
            assert mask_of(photo, found.labels).pixels.shape == (8, 12)
        except InputError as error:
            refused += 1
            assert "labels" in str(error)
            assert "\n" not in str(error)
    assert 0 < refused < 300
