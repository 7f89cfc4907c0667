"""LabelMe's JSON, with a file for each photo."""

import base64
from collections.abc import Mapping
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import numpy as np

from popout.io.annotations.annotation import (
    Annotation,
    Category,
    Instance,
    Patch,
    Points,
    Shape,
    Surface,
    name_in,
    outlined,
    points_in,
    recorded_size,
)
from popout.io.decode import NamedBytes, decode

_HOLES = ("_background_", "__ignore__")
_WITHOUT_AREA = ("point", "points", "line", "linestrip")
# X-AnyLabeling writes the same format, with the name "rotation" for an oriented rectangle.
_POLYGONS = ("polygon", "rectangle", "oriented_rectangle", "rotation")


def is_labelme(content: object) -> bool:
    return isinstance(content, dict) and "shapes" in content


def read(file: Path, name: PurePosixPath, content: Mapping[str, Any]) -> Annotation:
    """`name` is the file's path within the folder that the user named."""
    instances = []
    for shape in content["shapes"]:
        label = str(shape["label"])
        instances.append(Instance(Category(None, label), _shape(shape), erases=label in _HOLES))
    names: tuple[PurePosixPath, ...] = (name,)
    if path := content.get("imagePath"):
        # The file's own name comes first, since renaming both files leaves the old one inside.
        recorded = name_in(path)
        names = (name.with_name(name.stem + (recorded.suffix or name.suffix)), recorded)
    size = recorded_size(content.get("imageWidth"), content.get("imageHeight"))
    return Annotation(file, names, tuple(instances), size, "upright")


def _shape(shape: Mapping[str, Any]) -> Shape | Literal["line"]:
    kind, points = shape.get("shape_type") or "polygon", points_in(shape["points"])
    if kind == "mask":
        corner, _ = points
        return partial(_from_picture, base64.b64decode(shape["mask"]), corner)
    if kind == "circle":
        centre, on_rim = points
        radius = np.linalg.norm(on_rim - centre)
        return partial(outlined, "ellipse", np.array([centre - radius, centre + radius]))
    if kind == "rectangle" and len(points) == 2:
        (left, top), (right, bottom) = points
        points = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    if kind not in (*_POLYGONS, *_WITHOUT_AREA):
        raise ValueError(f"the shape type {kind!r} is unknown")
    return partial(outlined, "polygon", points) if kind in _POLYGONS and len(points) > 2 else "line"


def _from_picture(content: bytes, corner: Points, surface: Surface) -> Patch:
    values = decode(NamedBytes.of("a mask in it", content), surface.max_megapixels).values
    return Patch(int(corner[0]), int(corner[1]), np.atleast_3d(values).max(axis=2) > 0)
