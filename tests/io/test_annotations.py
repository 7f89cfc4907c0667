"""COCO, LabelMe and YOLO exports, in the layouts that tools write."""

import base64
import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from pycocotools import mask as coco_masks

import popout
from popout import InputError, TooLargeError
from popout.io.masks import mask_of
from popout.io.pairing import pair
from popout.io.photo import Photo

WIDTH, HEIGHT = 40, 30
CAT, DOG = (4, 2, 14, 12), (20, 16, 36, 24)
FORMATS = ["coco", "labelme", "yolo"]


def area(*boxes):
    mask = np.zeros((HEIGHT, WIDTH), bool)
    for left, top, right, bottom in boxes:
        mask[top:bottom, left:right] = True
    return mask


def corners(box, inset=0):
    """LabelMe and YOLO count the pixels on the outline in, so theirs runs through the last ones."""
    left, top, right, bottom = *box[:2], box[2] - inset, box[3] - inset
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def write(name, content, encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content), encoding)


def coco(photos, size=(WIDTH, HEIGHT)):
    """`photos` maps names to a segmentation for the cat, and maybe one for the dog."""
    return {
        "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "Big dog"}],
        "images": [
            {"id": index, "file_name": name, "width": size[0], "height": size[1]}
            for index, name in enumerate(photos)
        ],
        "annotations": [
            {"image_id": index, "category_id": number, "segmentation": one, "bbox": [1, 1, 5, 5]}
            for index, segmentations in enumerate(photos.values())
            for number, one in enumerate(segmentations, 1)
        ],
    }


def polygon(box):
    return [corners(box).ravel().tolist()]


def labelme(*shapes, **fields):
    return {"shapes": shapes, "imageWidth": WIDTH, "imageHeight": HEIGHT, **fields}


def shape(label, kind, points, **fields):
    return {"label": label, "shape_type": kind, "points": np.array(points).tolist(), **fields}


def row(number, box):
    return f"{number} " + " ".join(f"{x:.6f}" for x in (corners(box, 1) / (WIDTH, HEIGHT)).flat)


def export(format, encoding="utf-8"):
    """Photo a shows the cat and the dog, and b nothing. Gives what to name as the masks."""
    if format == "coco":
        photos = {"a.jpg": [polygon(CAT), polygon(DOG)], "b.jpg": []}
        write("labels/coco.json", coco(photos), encoding)
    elif format == "labelme":
        pets = shape("cat", "polygon", corners(CAT, 1)), shape("Big dog", None, corners(DOG, 1))
        write("labels/a.json", labelme(*pets, imagePath="..\\images\\a.jpg"), encoding)
        write("labels/b.json", labelme(imagePath="..\\images\\b.jpg"), encoding)
    else:
        write("labels/a.txt", f"{row(1, CAT)}\r\n\r\n{row(2, DOG)} 0.93\r\n", encoding)
        write("data.yaml", "path: /elsewhere\nnames:\n  1: cat\n  2: Big dog\n", encoding)
    return "labels"


@pytest.fixture
def photos(save):
    def saved(*names, turn=1):
        tags = Image.Exif()
        tags[274] = turn
        for name in names:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Image.new("RGB", (HEIGHT, WIDTH) if turn > 4 else (WIDTH, HEIGHT)).save(name, exif=tags)

    saved("images/a.jpg", "images/b.jpg")
    return saved


def read(images, masks, **options):
    return {
        each.name: mask_of(Photo(each.first), pickle.loads(pickle.dumps(each.labels))).pixels
        for each in pair(images, masks, **options)
    }


def assert_masks(found, expected):
    assert [*found] == [*expected]
    for name, mask in expected.items():
        np.testing.assert_array_equal(found[name], mask, name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("format", FORMATS)
def test_the_subject_is_the_union_of_the_chosen_classes(format, encoding, photos):
    labels = export(format, encoding)
    choices = {(): (CAT, DOG), "CAT": (CAT,), ("cat", "big dog"): (CAT, DOG)}
    for classes, boxes in (choices | ({} if format == "labelme" else {2: (DOG,)})).items():
        expected = {"a.jpg": area(*boxes), "b.jpg": area()}
        assert_masks(read("images", labels, classes=classes), expected)
    with pytest.raises(InputError, match=r"marks nothing as 'bird'; it has .*cat"):
        pair("images", labels, classes="bird")
    assert_masks(read("images/a.jpg", labels), {"a.jpg": area(CAT, DOG)})


@pytest.mark.parametrize("format", FORMATS)
def test_maps_are_scored_with_or_without_their_photos(format, photos, save):
    labels = export(format)
    save(area(CAT), "maps/a_RC.png")
    save(area(), "maps/b_RC.png")
    for images in (None, "images"):
        scores = popout.evaluate("maps", labels, images, classes="cat")
        assert (scores.count, scores.empty_masks, scores.mae) == (2, 1, 0)
    assert popout.evaluate("maps/a_RC.png", labels, classes="cat").mae == 0
    Path("maps/a_RC.png").rename("maps/b_RC.png")
    if format != "yolo":
        with pytest.raises(InputError, match="--subset"):
            popout.evaluate("maps", labels)
        assert popout.evaluate("maps", labels, subset=True).count == 1


def test_run_lengths_plain_and_compressed_keep_their_holes(photos):
    ring = area(DOG) & ~area((24, 18, 30, 22))
    packed = coco_masks.encode(np.asfortranarray(ring, np.uint8))
    changes = np.flatnonzero(np.diff(ring.T.ravel())) + 1
    plain = np.diff(changes, prepend=0, append=ring.size).tolist()
    a, b = ({**packed, "counts": counts} for counts in (packed["counts"].decode(), plain))
    content = coco({"a.jpg": [a], "b.jpg": [polygon(CAT)[0], b]})
    content["annotations"][-1]["iscrowd"] = 1
    write("coco.json", content)
    assert_masks(read("images", "coco.json"), {"a.jpg": ring, "b.jpg": ring | area(CAT)})


def test_cvats_subsets_may_hold_namesakes(photos):
    photos("task/images/train/x/a.jpg", "task/images/val/x/a.jpg")
    write("task/annotations/instances_train.json", coco({"x/a.jpg": [polygon(CAT)]}))
    write("task/annotations/instances_val.json", coco({"x/a.jpg": [polygon(DOG)]}))
    expected = {"train/x/a.jpg": area(CAT), "val/x/a.jpg": area(DOG)}
    assert_masks(read("task/images", "task/annotations"), expected)
    assert_masks(read("task", "task"), {f"images/{name}": one for name, one in expected.items()})


def test_roboflows_splits_and_its_classes_that_are_named_by_numbers(photos, save):
    name = "a_jpg.rf.0f3c.jpg"
    for split, boxes in {"train": (CAT, DOG), "valid": (DOG, CAT)}.items():
        photos(f"set/{split}/{name}")
        content = coco({name: map(polygon, boxes)})
        content["categories"] = [{"id": i, "name": n} for i, n in enumerate(["pets", "0", "1"])]
        write(f"set/{split}/_annotations.coco.json", content)
    write("set/README.roboflow.txt", "pets - v1 2024-01-01")
    expected = {f"train/{name}": area(DOG), f"valid/{name}": area(CAT)}
    assert_masks(read("set", "set", classes=1), expected)
    save(area(CAT, DOG), "maps/a_jpg.rf.0f3c.png")
    assert popout.evaluate("maps", "set/valid").mae == 0


@pytest.mark.parametrize("layout", ["set/{}/train", "set/train/{}"])
@pytest.mark.parametrize(
    ("file", "names"), [("data.yaml", "names: [no, 'cat']"), ("classes.txt", "no\ncat\n")]
)
def test_yolos_layouts_and_background_photos(layout, file, names, photos):
    images, labels = layout.format("images"), layout.format("labels")
    photos(*(f"{images}/{name}.jpg" for name in "abc"))
    write(f"{labels}/a.txt", f"{row(0, DOG)}\n{row(1, CAT)}")
    write(f"{labels}/b.txt", "")
    write("set/train.txt", "data/images/train/a.jpg\n")
    with pytest.raises(InputError, match=r"it has class 0, class 1; a data.yaml"):
        pair(images, labels, classes="no")
    write(f"set/{file}", names)
    for masks in (labels, "set", *(["set/data.yaml"] if file == "data.yaml" else [])):
        expected = {"a.jpg": area(DOG), "b.jpg": area(), "c.jpg": area()}
        assert_masks(read(images, masks, classes="no"), expected)
    photos(layout.format("images").replace("train", "val") + "/d.jpg")
    with pytest.raises(InputError, match=r"d\.jpg: has no partner"):
        pair("set", "set")


def test_labelmes_shapes(photos):
    picture = io.BytesIO()
    Image.fromarray(np.uint8([[1, 0, 1], [0, 1, 1]])).save(picture, "png")
    diamond = [(30.5, 2.5), (36.5, 6.5), (32.5, 12.5), (26.5, 8.5)]
    shapes = [
        shape("cat-1", "rectangle", [(13, 2), (4, 11)]),
        shape("_background_", "polygon", corners((6, 4, 9, 8), 1)),
        shape("cat-2", "circle", [(3, 22), (6, 26)]),
        shape("cat", "oriented_rectangle", diamond),
        shape(
            "cat", "mask", [(38, 28), (40, 29)], mask=base64.b64encode(picture.getvalue()).decode()
        ),
        shape("nose", "point", [(20, 20)]),
    ]
    write("images/a.json", labelme(*shapes, imagePath="before it was renamed.jpg"))
    write("images/renamed.json", {"imagePath": "b.jpg", "shapes": []})
    expected = Image.fromarray(
        area(CAT) & ~area((6, 4, 9, 8)) | area((38, 28, 39, 29), (39, 29, 40, 30))
    )
    ImageDraw.Draw(expected).ellipse((-2, 17, 8, 27), 1)
    ImageDraw.Draw(expected).polygon(diamond, 1)
    for classes in ((), "cat"):
        found = read("images", "images", classes=classes)
        assert_masks(found, {"a.jpg": np.array(expected), "b.jpg": area()})
    with pytest.raises(InputError, match="nose only with lines or points"):
        pair("images", "images", classes="nose")


@pytest.mark.parametrize("turn", [3, 6])
@pytest.mark.parametrize("format", FORMATS)
def test_shapes_drawn_on_a_photo_as_it_is_shown(format, turn, photos):
    labels, options = export(format), {}
    photos("images/a.jpg", turn=turn)
    if (format, turn) == ("coco", 3):
        with pytest.raises(InputError, match=r"coco\.json, for a\.jpg: .*--mask-orientation"):
            read("images", labels)
        options = {"mask_orientation": "upright"}
    assert_masks(read("images/a.jpg", labels, **options), {"a.jpg": area(CAT, DOG)})


@pytest.mark.parametrize("format", FORMATS)
def test_shapes_drawn_on_the_stored_pixels(format, photos):
    tags = Image.Exif()
    tags[274] = 6
    Image.new("RGB", (WIDTH, HEIGHT)).save("images/a.jpg", exif=tags)
    options = {"mask_orientation": "stored"} if format == "yolo" else {}
    found = read("images/a.jpg", export(format), **options)
    assert_masks(found, {"a.jpg": np.rot90(area(CAT, DOG), -1)})


def test_a_recorded_size_that_is_not_the_photos(photos):
    doubled = polygon([2 * edge for edge in CAT])
    write("double.json", coco({"a.jpg": [doubled]}, (2 * WIDTH, 2 * HEIGHT)))
    write("none.json", coco({"a.jpg": [polygon(CAT)]}, (0, 0)))
    assert_masks(
        read("images/a.jpg", "double.json"), {"a.jpg": area(CAT).repeat(2, 0).repeat(2, 1)}
    )
    assert_masks(read("images/a.jpg", "none.json"), {"a.jpg": area(CAT)})
    for size, cause in {(64, 64): "aspect ratio", (40_000, 30_000): "megapixels"}.items():
        write("wrong.json", coco({"a.jpg": [doubled]}, size))
        with pytest.raises(InputError, match=f"wrong.json.*{cause}"):
            read("images/a.jpg", "wrong.json")


@pytest.mark.parametrize(
    ("name", "megabytes"), [("labels/a.json", 500), ("labels/a.txt", 500), ("labels/data.yaml", 1)]
)
def test_a_file_over_the_limit_of_bytes_is_not_read(photos, name, megabytes):
    write("labels/b.txt", "0 0 0 .5 0 .5 .5")
    with Path(name).open("wb") as sparse:
        sparse.truncate(megabytes * 10**6 + 1)
    with pytest.raises(TooLargeError, match=f"{name}: is larger than the limit of {megabytes} MB"):
        read("images", "labels")


def test_boxes_are_neither_filled_nor_taken_for_background(photos):
    write("boxes.json", coco({"a.jpg": [[]], "b.jpg": [None]}))
    write("yolo/a.txt", "0 0.5 0.5 0.2 0.2\n0 0.5 0.5 0.2 0.2 7")
    for masks in ("boxes.json", "yolo"):
        with pytest.raises(InputError, match=r"holds only boxes.*polygons or masks"):
            pair("images", masks)
    write("mixed.json", coco({"a.jpg": [polygon(CAT), []]}))
    with pytest.raises(InputError, match=r"a\.jpg: marks Big dog with only a box.*cat \(1\)"):
        pair("images/a.jpg", "mixed.json")
    assert_masks(read("images/a.jpg", "mixed.json", classes=1), {"a.jpg": area(CAT)})


def test_names_in_a_file_are_never_opened(photos):
    photos("private/c.jpg", "private/a.jpg")
    for name in ("../private/c.jpg", str(Path("private/c.jpg").absolute())):
        write("images/coco.json", coco({"a.jpg": [], "b.jpg": [], name: [polygon(CAT)]}))
        with pytest.raises(InputError, match=r"for c\.jpg: has no partner in images"):
            pair("images", "images")
    write("images/coco.json", coco({"../private/a.jpg": [], "C:\\Users\\me\\B.JPG": []}))
    assert [each.first for each in pair("images", "images")] == [
        Path("images/a.jpg"),
        Path("images/b.jpg"),
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"c.json": coco({"a.jpg": []})}, r"b\.jpg: has no partner"),
        ({"a.json": labelme()}, r"b\.jpg: has no partner"),
        ({"a.txt": row(0, CAT), "c.txt": row(0, CAT)}, r"c\.txt: has no partner"),
        ({name: coco({"a.jpg": []}) for name in ("1.json", "2.json")}, "two partners.*2.json"),
        ({"a.json": labelme(), "b.json": '{"shapes": ['}, r"b\.json: is damaged"),
        ({"a.txt": row(0, CAT), "b.txt": "cat 1 2"}, r"b\.txt: holds no labels in the format"),
        ({"a.txt": "0 4 2 14 2 14 12"}, r"a\.txt: line 1: .* from 0 to 1"),
        ({"a.txt": row(0, CAT), "data.yaml": "kpt_shape: [2, 2]"}, "poses"),
        ({"a.xml": "<annotation/>"}, "no XML"),
        ({"c.json": coco({"a.jpg": [{"size": [30, 40], "counts": [5]}], "b.jpg": []})}, "add up"),
    ],
)
def test_what_cannot_be_used_is_named(files, message, photos):
    for name, content in files.items():
        write(f"labels/{name}", content)
    with pytest.raises(InputError, match=message):
        read("images", "labels")


def test_masks_that_are_pictures_win_over_files_that_lie_beside_them(photos, save):
    save(area(DOG), "labels/a.png", "labels/b.png")
    write("labels/a.txt", "0 0.5 0.5 0.2 0.2")
    write("labels/notes.json", "{")
    assert_masks(read("images", "labels"), {"a.jpg": area(DOG), "b.jpg": area(DOG)})
    assert_masks(read("images", export("coco")), {"a.jpg": area(DOG), "b.jpg": area(DOG)})


def test_a_real_export(data):
    root = data / "label-exports"
    assert popout.evaluate(root / "true", root / "coco.json", classes="animal").dice > 0.97


def test_a_recorded_size_that_cannot_be_the_photos_is_never_drawn(tmp_path, monkeypatch):
    monkeypatch.delattr("popout.io.annotations.annotation.Annotation.drawn")
    photo, labels = tmp_path / "a.png", tmp_path / "labels.json"
    Image.new("RGB", (WIDTH, HEIGHT)).save(photo)
    write(labels, coco({"a.png": [polygon(CAT)]}, size=(15_000, 15_000)))
    with pytest.raises(InputError, match="15000x15000 has the aspect ratio"):
        mask_of(Photo(photo), pair(photo, labels)[0].labels)
