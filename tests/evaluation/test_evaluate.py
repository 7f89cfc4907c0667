from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from popout import InputError, SettingError
from popout.evaluation import evaluate


def names(evaluation):
    return [row["name"] for row in evaluation.rows]


def test_folders_files_and_arrays_score_alike(save, saliency, mask):
    save(saliency, "maps/a.png")
    save(mask, "masks/a.png")
    expected = evaluate([saliency], [mask])
    assert 0.8 < expected.max_f < 1
    for maps, masks in [
        ("maps", Path("masks")),
        ("maps/a.png", "masks"),
        ("maps", "masks/a.png"),
        ("maps/a.png", "masks/a.png"),
        (["maps/a.png"], (Image.fromarray(mask),)),
        (Path("maps/a.png").read_bytes(), mask),
        (saliency / 255, mask),
        (saliency[None], mask[None]),
    ]:
        assert evaluate(maps, masks).as_dict() == expected.as_dict()


def as_palette(mask):
    image = Image.fromarray(mask.astype(np.uint8))
    image.putpalette([0, 0, 0, 128, 0, 0])
    return image


MASK_FORMS = {
    "0-255.png": lambda mask: mask * np.uint8(255),
    "0-1.png": lambda mask: mask.astype(np.uint8),
    "two-greys.png": lambda mask: np.uint8(np.where(mask, 90, 30)),
    "16-bit.png": lambda mask: mask * np.uint16(65535),
    "palette.png": as_palette,
    "blue.png": lambda mask: mask[..., None] * np.uint8([0, 0, 200]),
    "lossy.jpg": lambda mask: mask * np.uint8(255),
    "cut-out.png": lambda mask: np.uint8(np.dstack([~mask * 200] * 3 + [mask * 255])),
    "votes.png": lambda mask: np.uint8(mask * 170 + np.indices(mask.shape)[0] % 2 * 85),
}


@pytest.mark.parametrize("name", MASK_FORMS)
def test_every_form_of_a_mask_scores_alike(save, saliency, mask, name):
    save(MASK_FORMS[name](mask), name)
    assert evaluate(saliency, name) == evaluate(saliency, mask)


@pytest.mark.parametrize(
    ("photos", "masks", "maps"),
    [
        (["a.JPG", "b.jpg"], ["a.png", "b.png"], ["a_RC.png", "b_RC.png"]),
        (["a.JPG", "b.jpg"], ["a_mask.png", "b_mask.png"], ["a.png", "b.png"]),
        (["a.JPG", "b.jpg"], ["a_mask.png", "b_mask.png"], ["a_RC.png", "b_RC.png"]),
        (["x/a.jpg", "y/a.jpg"], ["x/a.png", "y/a.png"], ["x/a.png", "y/a.png"]),
        (["a.jpg"], ["a_mask.png"], ["a.png"]),
    ],
)
@pytest.mark.parametrize("photo_folder", ["photos", "masks"])
@pytest.mark.parametrize("given_photos", [False, True])
def test_pairing(save, disc, photos, masks, maps, photo_folder, given_photos):
    for turn, (photo_name, mask_name, map_name) in enumerate(zip(photos, masks, maps, strict=True)):
        photo, mask = (np.rot90(picture[::3, ::3], turn) for picture in disc)
        save(photo, f"{photo_folder}/{photo_name}")
        save(mask, f"masks/{mask_name}", f"maps/{map_name}")
    evaluation = evaluate("maps", "masks", photo_folder if given_photos else None)
    assert (names(evaluation), evaluation.mae) == (maps, 0)
    assert (evaluation.segment_f is not None) == given_photos


def test_masks_against_themselves(save, mask):
    save(mask, "masks/a.png", "masks/b.png")
    assert evaluate("masks", "masks").max_f == 1


def test_maps_inside_the_folder_of_masks_are_no_masks(save, saliency, mask):
    save(mask, "set/a.png")
    save(saliency, "set/maps/a.png")
    assert evaluate("set/maps", "set").as_dict() == evaluate(saliency, mask).as_dict()


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("maps/c.png", r"c\.png: has no partner in masks"),
        ("masks/c.png", r"c\.png: has no partner in maps; --subset"),
        ("maps/a_RC.png", r"a\.png: has two partners"),
        ("masks/a.bmp", r"a\.png: has two partners"),
    ],
)
def test_a_file_with_no_partner_or_two_is_named(save, mask, extra, message):
    save(mask, "maps/a.png", "maps/b.png", "masks/a.png", "masks/b.png", extra)
    with pytest.raises(InputError, match=message):
        evaluate("maps", "masks")


def test_subset_passes_over_masks_but_not_over_maps(save, mask):
    save(mask, "maps/b.png", "masks/a.png", "masks/b.png")
    assert names(evaluate("maps", "masks", subset=True)) == ["b.png"]
    save(mask, "maps/c.png")
    with pytest.raises(InputError, match=r"c\.png"):
        evaluate("maps", "masks", subset=True)


def test_a_missing_photo_is_named(save, mask):
    save(mask, "maps/a.png", "maps/b.png", "masks/a.png", "masks/b.png", "photos/a.png")
    with pytest.raises(InputError, match=r"b\.png: has no partner in photos"):
        evaluate("maps", "masks", "photos")


@pytest.mark.parametrize("size", [(80, 60), (400, 300)])
def test_map_of_another_size_is_resized(saliency, mask, size):
    scaled = Image.fromarray(saliency).resize(size)
    assert evaluate(scaled, mask).mae == pytest.approx(evaluate(saliency, mask).mae, abs=0.002)


def test_another_aspect_ratio_is_named(save, disc, saliency, mask):
    save(saliency.T, "turned.png")
    with pytest.warns(UserWarning, match=r"turned\.png.*aspect ratio"):
        evaluate("turned.png", mask)
    with pytest.warns(UserWarning, match=r"pair 1: .*aspect ratio"):
        evaluate([saliency, saliency.T], [mask, mask])
    with pytest.raises(InputError, match="aspect ratio"):
        evaluate(saliency, mask, np.rot90(disc[0]))


@pytest.mark.parametrize("size", [(160, 120), (80, 60), (640, 480)])
def test_segments_snap_a_map_to_the_photo(disc, saliency, mask, size):
    evaluation = evaluate(saliency, mask, Image.fromarray(disc[0]).resize(size))
    assert evaluation.adaptive_f < evaluation.segment_f == evaluation.segment_f_of_means


def test_empty_and_full_masks_are_finite_and_the_empty_are_counted(saliency, mask):
    evaluation = evaluate([saliency] * 3, [mask, mask & False, mask | True])
    assert (evaluation.count, evaluation.empty_masks) == (3, 1)
    assert [row["empty_mask"] for row in evaluation.rows] == [False, True, False]
    numbers = evaluation.as_dict()
    assert np.isfinite(list(numbers.pop("curves").values())).all()
    assert np.isfinite(list(numbers.values())).all()


def test_threads_change_nothing(saliency, mask):
    maps = [np.roll(saliency, shift) for shift in range(6)]
    assert evaluate(maps, [mask] * 6, threads=3) == evaluate(maps, [mask] * 6, threads=1)
    with pytest.raises(SettingError, match="threads"):
        evaluate(saliency, mask, threads=0)


def test_unusable_arguments(save, mask):
    save(mask, "masks/a.png")
    Path("empty").mkdir()
    for maps, masks, message in [
        ([], [], "no maps"),
        ([mask], [mask, mask], "maps is 1, but of masks 2"),
        ([mask], "masks", "paired by name"),
        ("missing", "masks", "missing: no such"),
        ("empty", "masks", "empty: holds no pictures"),
    ]:
        with pytest.raises(InputError, match=message):
            evaluate(maps, masks)
