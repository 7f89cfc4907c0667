"""The alpha of cut-outs against true mattes, and against the masks of the hard cases.

Run: python -m benchmarks.cutouts.mattes
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_gradient_magnitude

import popout
from benchmarks.markdown import print_table
from benchmarks.overlap import iou
from benchmarks.yardstick import data_folder
from popout.arrays import FloatArray

# In these the question is which object is meant.
AMBIGUOUS = ("GT13", "GT27")
GRADIENT_SIGMA = 1.4


def _alpha(path: Path) -> FloatArray:
    return np.asarray(Image.open(path).convert("L")) / np.float32(255)


def matte_errors(ours: FloatArray, truth: FloatArray) -> tuple[float, float]:
    """The sum of absolute errors in thousands, and of squared errors of the gradient."""
    slopes = [gaussian_gradient_magnitude(one, GRADIENT_SIGMA) for one in (ours, truth)]
    return float(np.abs(ours - truth).sum() / 1000), float((np.subtract(*slopes) ** 2).sum())


def _mattes(pipeline: popout.Pipeline, folder: Path) -> list[str]:
    errors = [
        matte_errors(pipeline(photo).alpha(), _alpha(folder / "masks" / photo.name))
        for photo in sorted((folder / "images").iterdir())
        if photo.stem not in AMBIGUOUS
    ]
    return [f"{error:.1f}" for error in np.mean(errors, axis=0)]


def _overlaps(pipeline: popout.Pipeline, photos: list[Path]) -> Iterator[float]:
    for photo in photos:
        yield iou(pipeline(photo).alpha() > 0.5, _alpha(photo.with_suffix(".true.png")) > 0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=["fast", "best"])
    pipelines = {method: popout.Pipeline(method) for method in parser.parse_args().methods}
    cases = sorted((data_folder() / "hard-cases").iterdir())
    cases = [path for path in cases if ".true" not in path.suffixes]
    print_table(
        ["Method", "SAD", "Gradient", *(f"IoU of {path.stem}" for path in cases)],
        (
            [method, *_mattes(pipeline, data_folder() / "mattes"), *_overlaps(pipeline, cases)]
            for method, pipeline in pipelines.items()
        ),
    )


if __name__ == "__main__":
    main()
