"""COCO's JSON for instances, which holds the shapes of many photos. It is read and written."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, TypeGuard

import numpy as np

from popout.arrays import BoolArray
from popout.errors import InputError
from popout.io.annotations import run_lengths
from popout.io.annotations.annotation import (
    Annotation,
    Category,
    Instance,
    Patch,
    Points,
    Shape,
    Surface,
    box_around,
    name_in,
    points_in,
    recorded_size,
)
from popout.io.limits import Size, check_size
from popout.io.masks import fitted_mask
from popout.io.raster import Window
from popout.storage.entries import checksum

Json = Mapping[str, Any]

CATEGORY = "subject"
_MAKER = "popout"
_EDGES_AT_ONCE = 512


def is_coco(content: object) -> TypeGuard[Json]:
    return isinstance(content, dict) and {"images", "annotations"} <= content.keys()


def is_popouts(content: Json) -> bool:
    info = content.get("info")
    return isinstance(info, dict) and info.get("contributor") == _MAKER


def is_as_written(content: Json) -> bool:
    """Whether popout made it and nobody has corrected it since. Some editors keep its `info`."""
    return is_popouts(content) and content["info"].get("checksum") == _checksum(content)


def _checksum(content: Json) -> str:
    labels = [content.get(part) for part in ("categories", "images", "annotations")]
    return checksum(json.dumps(labels, sort_keys=True).encode())


def read(file: Path, name: PurePosixPath, content: Json) -> Iterator[Annotation]:
    """`name` is the file's path within the folder that the user named."""
    names = {str(each["id"]): str(each["name"]) for each in content.get("categories", ())}
    instances: dict[str, list[Instance]] = defaultdict(list)
    for entry in content["annotations"]:
        if "segments_info" in entry:
            raise InputError("is a panoptic export; give the folder of its PNG masks instead")
        number = entry["category_id"]
        category = Category(int(number), names.get(str(number)))
        shapes = _shapes(entry.get("segmentation"))
        instances[str(entry["image_id"])] += [Instance(category, shape) for shape in shapes] or [
            Instance(category, "line" if entry.get("keypoints") else "box")
        ]
    images = {str(image["id"]): image for image in content["images"]}
    if len(images) < len(content["images"]):
        raise ValueError("two of its images have one id")
    for stray in instances.keys() - images.keys():
        raise ValueError(f"an annotation is of the image {stray}, which it does not list")

    # CVAT keeps the photos of instances_val.json in a folder called val.
    subset = name.stem.removeprefix("instances_") if name.stem.startswith("instances_") else ""
    for key, image in images.items():
        yield Annotation(
            file,
            (name.parent / subset / name_in(image["file_name"]),),
            tuple(instances[key]),
            recorded_size(image.get("width"), image.get("height")),
            "upright" if is_popouts(content) else None,
        )


def _shapes(segmentation: Any) -> list[Shape]:  # noqa: ANN401
    if not segmentation:
        return []
    if isinstance(segmentation, dict):
        height, width = segmentation["size"]
        if (size := recorded_size(width, height)) is None:
            raise ValueError("run lengths have no size")
        return [partial(_from_runs, segmentation["counts"], size)]
    # Some converters leave out the list around a lone polygon.
    polygons = segmentation if isinstance(segmentation[0], list) else [segmentation]
    return [partial(_polygon, points) for points in map(points_in, polygons) if len(points)]


def _from_runs(counts: str | list[int], own_size: Size, surface: Surface) -> Patch:
    check_size(own_size, surface.max_megapixels)
    runs = (
        run_lengths.decompressed(counts) if isinstance(counts, str) else np.array(counts, np.int64)
    )
    return Patch(0, 0, fitted_mask(run_lengths.mask_from(runs, own_size), surface.size))


def _polygon(points: Points, surface: Surface) -> Patch:
    """The pixels whose centres are inside, as COCO means it. Pillow would add the outline's."""
    left, top, width, height = box_around(points, surface.size)
    starts = points - (left + 0.5, top + 0.5)
    ends = np.roll(starts, -1, axis=0)
    # Going down a column, each edge that is crossed leads in or out.
    crossings = np.zeros((height + 1, width), np.uint8)
    for at in range(0, len(points), _EDGES_AT_ONCE):
        (x0, y0), (x1, y1) = (each[at : at + _EDGES_AT_ONCE].T for each in (starts, ends))
        first, stop = (
            np.floor(x + 1).clip(0, width).astype(int) for x in np.sort([x0, x1], axis=0)
        )
        edge = np.repeat(np.arange(len(first)), stop - first)
        columns = np.arange(len(edge)) - (np.cumsum(stop - first) - stop)[edge]
        y = y0[edge] + (columns - x0[edge]) * (y1 - y0)[edge] / (x1 - x0)[edge]
        np.add.at(crossings, (np.ceil(y).clip(0, height).astype(int), columns), 1)
    return Patch(left, top, np.cumsum(crossings[:-1], axis=0, dtype=np.uint8) % 2 == 1)


def entry_of(mask: BoolArray, box: Window, score: float) -> Json:
    """An object that lies within `box`. Run lengths keep its holes, as polygons cannot."""
    left, top, right, bottom = box
    part, corner, size = mask[top:bottom, left:right], (left, top), (mask.shape[1], mask.shape[0])
    counts = run_lengths.compressed(run_lengths.runs_of(part, corner, size))
    return {
        "segmentation": {"size": [*mask.shape], "counts": counts},
        "area": int(np.count_nonzero(part)),
        "bbox": [left, top, right - left, bottom - top],
        "score": round(score, 3),
    }


class CocoWriter:
    """Collects upright photos and their objects, which are all of one category."""

    def __init__(self) -> None:
        self.images: list[Json] = []
        self._annotations: list[Json] = []

    def add(self, name: str, size: Size, entries: list[Json]) -> None:
        image = len(self.images) + 1
        self.images.append({"id": image, "file_name": name, "width": size[0], "height": size[1]})
        for entry in entries:
            ids = {"id": len(self._annotations) + 1, "image_id": image, "category_id": 1}
            self._annotations.append({**ids, "iscrowd": 0, **entry})

    def content(self) -> bytes:
        labels = {
            "categories": [{"id": 1, "name": CATEGORY, "supercategory": ""}],
            "images": self.images,
            "annotations": self._annotations,
        }
        info = {
            "contributor": _MAKER,
            "description": "Model-labelled subjects",
            "checksum": _checksum(labels),
        }
        whole = {"info": info, "licenses": [], **labels}
        return json.dumps(whole, separators=(",", ":")).encode() + b"\n"
