"""The error of cut-outs on composites with known alpha, as a share of plain upscaling's.

Plain upscaling uses `subject.map` as alpha and leaves the colours alone. The map is either the
true alpha, shrunk to working size and blurred by one pixel, or the one that the method finds.

Run: python -m benchmarks.cutout_edges
"""

from collections import defaultdict
from itertools import cycle

import cv2
import numpy as np

import popout
from benchmarks.composites import Composite, composite, without_subject
from benchmarks.labelled import labelled, parser_with_set
from benchmarks.markdown import print_table
from benchmarks.runs import decoded
from popout.arrays import Floats
from popout.features.maps import resized
from popout.io.masks import read_mask
from popout.io.photo import Photo
from popout.scene import Scene

EDGES = ("sharp", "soft", "hairy")
# Within this many of the original's pixels of the true edge, an error is one of the edge.
EDGE_REACH = 4


def shrunk_truth(made: Composite) -> popout.Subject:
    scene = Scene(Photo(made.photo))
    small = resized(made.alpha, scene.size) / np.float32(255)
    return popout.Subject(scene.photo, cv2.GaussianBlur(small, (0, 0), 1))


def errors(made: Composite, colours: np.ndarray, alpha: Floats, near: np.ndarray) -> list[float]:
    """Of alpha over the whole photo and near the edge, and of the edge's colours on green."""
    truth = made.alpha / np.float32(255)
    green = np.array([0, 200, 0])
    on_green = alpha[near, None] * (colours[near] - green)
    true_on_green = truth[near, None] * (made.foreground[near] - green)
    difference = np.abs(alpha - truth)
    return [difference.sum(), difference[near].sum(), np.abs(on_green - true_on_green).sum()]


def main() -> None:
    parser = parser_with_set(__doc__, limit=30)
    parser.add_argument("--scale", type=int, default=4, help="how much each photo is enlarged")
    arguments = parser.parse_args()
    pipeline, random = popout.Pipeline(arguments.method), np.random.default_rng(0)
    paths = labelled(arguments)
    window = np.ones((2 * EDGE_REACH * arguments.scale + 1,) * 2, np.uint8)
    totals = defaultdict(lambda: np.zeros((2, 3)))
    for index, ((photo, mask), edge) in enumerate(zip(paths, cycle(EDGES))):
        other, other_mask = paths[index - 1]
        scenery = without_subject(decoded(other), read_mask(other_mask))
        rgb = decoded(photo)
        made = composite(rgb, read_mask(mask), scenery, arguments.scale, edge, random)
        near = cv2.morphologyEx(made.alpha, cv2.MORPH_GRADIENT, window) > 0
        subjects = {"shrunk truth": shrunk_truth(made), "detected": pipeline(made.photo)}
        for source, subject in subjects.items():
            plain = errors(made, made.photo, subject.map, near)
            ours = plain
            if subject.found:
                rgba = np.asarray(subject.cutout())
                ours = errors(made, rgba[..., :3], rgba[..., 3] / np.float32(255), near)
            for group in (edge, "all"):
                totals[source, group] += [ours, plain]
    print_table(
        ["Map", "Edge", "Alpha", "Alpha near the edge", "Colour on green near the edge"],
        (
            [source, group, *(totals[source, group][0] / totals[source, group][1])]
            for source in subjects
            for group in (*EDGES, "all")
        ),
    )


if __name__ == "__main__":
    main()
