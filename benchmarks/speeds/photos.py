"""Photos of a chosen size, each with its mask and a map to refine or score."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

import popout
from benchmarks.enlargements import enlarged
from benchmarks.runs import photos_and_masks, spread_over
from popout.io.photo import Photo

ORIGINAL_MEGAPIXELS = 0.1
PLAIN = "plain"
JPEG_KINDS: dict[str, dict[str, Any]] = {
    PLAIN: {"quality": 92},
    "progressive": {"quality": 92, "progressive": True},
    "finest quality": {"quality": 97, "subsampling": "4:2:2"},
}


class Sample(NamedTuple):
    """Three files, or three folders of them."""

    photo: Path
    mask: Path
    map: Path


def samples(
    folder: Path, megapixels: float, count: int, *, labelled: bool = True, kind: str = PLAIN
) -> tuple[Sample, list[Sample]]:
    """ECSSD's photos, as they are or else enlarged, with grain, as a `kind` of JPEG.

    Their masks and maps are written only if they are to be `labelled`.
    """
    folders = Sample(*(folder / name for name in Sample._fields))
    for each in folders:
        each.mkdir(parents=True)
    random, made = np.random.default_rng(0), []
    for one in spread_over(photos_and_masks("ECSSD"), count):
        photo, mask = one.first, one.second
        files = Sample(folders.photo / photo.name, *(f / f"{photo.stem}.png" for f in folders[1:]))
        if megapixels == ORIGINAL_MEGAPIXELS:
            files.photo.write_bytes(photo.read_bytes())
        else:
            large = enlarged(Photo(photo).pixels().rgb, megapixels, random)
            Image.fromarray(large).save(files.photo, **JPEG_KINDS[kind])
        if labelled:
            size = Photo(files.photo).size
            Image.open(mask).convert("L").resize(size, Image.Resampling.NEAREST).save(files.mask)
            popout.detect(photo, "rc").map_image().resize(size).save(files.map, compress_level=1)
        made.append(files)
    return folders, made
