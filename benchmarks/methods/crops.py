"""How much of the labelled object the largest crop keeps, and how often it keeps its top.

Run: python -m benchmarks.methods.crops
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

import popout
from benchmarks.labelled import labelled, parser_with_set
from benchmarks.markdown import print_table
from popout.arrays import BoolArray
from popout.io.masks import read_mask
from popout.outputs.confidence import DOUBTFUL_BELOW
from popout.outputs.geometry import Box, aspect_ratio, bounds, iou
from popout.outputs.window import WindowChoice
from popout.result import window_basis
from popout.tasks import Crop

ASPECTS = ("9:16", "1:1", "16:9")
# The top counts as kept if no more than this share of the object's height is cut from it.
TOP_SLACK = 0.02
LEAST_IOU = 0.7


def best_box(mask: BoolArray, width: int, height: int) -> Box:
    left, top = (
        int(np.convolve(mask.sum(axis), np.ones(side), "valid").argmax())
        for axis, side in enumerate((width, height))
    )
    return Box(left, top, left + width, top + height)


def central_box(mask: BoolArray, width: int, height: int) -> Box:
    left, top = (mask.shape[1] - width) // 2, (mask.shape[0] - height) // 2
    return Box(left, top, left + width, top + height)


def is_misplaced(subject: popout.Subject, mask: BoolArray) -> bool:
    """Whether the true mask, with the same faces, would give quite another window."""
    choice = WindowChoice(ASPECTS[0], False, 0, True, False, False)
    framer = window_basis(subject, choice).framer.placing(choice)
    layout = replace(framer.layout(), mask=mask, weights=mask.astype(np.float32))
    right = layout.largest_window(aspect_ratio(ASPECTS[0]), favour_top=True)
    return iou(right, subject.crop_box(ASPECTS[0])) < LEAST_IOU


def main() -> None:
    arguments = parser_with_set(__doc__).parse_args()
    pipeline = popout.Pipeline(arguments.method)
    misplaced = defaultdict(list)
    kept, tops = defaultdict(list), defaultdict(list)
    for photo, mask_path in labelled(arguments):
        subject = pipeline(photo)
        mask = read_mask(mask_path, subject.photo.size)
        outline = bounds(mask)
        doubtful = Crop(aspects=ASPECTS[:1]).confidence(subject) < DOUBTFUL_BELOW
        misplaced["Doubtful" if doubtful else "Others"].append(is_misplaced(subject, mask))
        for aspect in ASPECTS:
            ours = subject.crop_box(aspect)
            rivals = {
                "popout, favour_top=False": subject.crop_box(aspect, favour_top=False),
                "centre": central_box(mask, *ours.size),
                "most pixels possible": best_box(mask, *ours.size),
            }
            for name, (left, top, right, bottom) in {"popout": ours, **rivals}.items():
                kept[aspect, name].append(mask[top:bottom, left:right].sum() / mask.sum())
                if outline.size[1] > ours.size[1]:
                    tops[aspect, name].append(top - outline.top <= TOP_SLACK * outline.size[1])
    print_table(
        ["Aspect", "Window", "Object pixels kept", "Top kept, of objects too tall"],
        (
            [*key, f"{np.mean(shares):.2%}", f"{sum(tops[key])} of {len(tops[key])}"]
            for key, shares in kept.items()
        ),
    )
    print_table(
        [f"Windows of {ASPECTS[0]}", "Photos", "Misplaced"],
        ([name, len(each), sum(each)] for name, each in misplaced.items()),
    )


if __name__ == "__main__":
    main()
