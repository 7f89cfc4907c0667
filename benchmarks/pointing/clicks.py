"""Clicks to 90% IoU, and the IoU from a box, both of `mask()` at the photo's size.

Each click is at the deepest point of the largest error, up to 20. Grey in a true mask is ignored.

Run: python -m benchmarks.pointing.clicks --set GrabCut
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

import popout
from benchmarks.labelled import labelled, parser_with_set
from benchmarks.markdown import print_table
from popout.arrays import BoolArray
from popout.outputs.geometry import bounds
from popout.pointing.patches import Pin
from training.pointing_cases import deepest_error, iou

MOST_CLICKS, GOAL = 20, 0.9

Form = Callable[[popout.Subject, popout.Subject, list[Pin]], popout.Subject]
"""From the detected subject, the last result and all clicks so far, to the next result."""


def _points(pins: list[Pin], inside: bool) -> list[tuple[int, int]]:
    return [pin.pixel for pin in pins if pin.inside == inside]


def chained(detected: popout.Subject, last: popout.Subject, pins: list[Pin]) -> popout.Subject:
    if len(pins) == 1:
        return detected.select(at=[pins[0].pixel])
    return last.edit(add=_points(pins[-1:], True), remove=_points(pins[-1:], False))


def flat(detected: popout.Subject, last: popout.Subject, pins: list[Pin]) -> popout.Subject:
    first, *later = pins
    return detected.select(at=[first.pixel]).edit(_points(later, True), _points(later, False))


def all_at(detected: popout.Subject, last: popout.Subject, pins: list[Pin]) -> popout.Subject:
    return detected.select(at=_points(pins, True)).edit(remove=_points(pins, False))


FORMS: dict[str, Form] = {
    "`select`, then an `edit` for each click": chained,
    "`select`, then one `edit` with all clicks": flat,
    "`select` with all points inside, then `edit`": all_at,
}


def overlaps(
    form: Form, detected: popout.Subject, truth: BoolArray, known: BoolArray
) -> list[float]:
    """The IoU after each click, until it is high enough."""
    subject, mask, pins, found = detected, np.zeros_like(truth), [], [0.0]
    while found[-1] < GOAL and len(pins) < MOST_CLICKS:
        pins.append(deepest_error(mask, truth))
        subject = form(detected, subject, pins)
        mask = subject.mask() & known
        found.append(iou(mask, truth))
    return found[1:]


def truth_in(path: Path) -> tuple[BoolArray, BoolArray]:
    """The object, and the pixels that count."""
    with Image.open(path) as image:
        levels = np.asarray(image.convert("L"))
    return levels > 128, levels != 128


def main() -> None:
    parser = parser_with_set(__doc__)
    parser.set_defaults(set="GrabCut")
    arguments = parser.parse_args()
    runs: dict[str, list[list[float]]] = {name: [] for name in FORMS}
    from_boxes = []
    for photo, mask in labelled(arguments):
        detected, (truth, known) = popout.detect(photo, arguments.method, threads=1), truth_in(mask)
        for name, form in FORMS.items():
            runs[name].append(overlaps(form, detected, truth, known))
        from_boxes.append(iou(detected.select(box=bounds(truth)).mask() & known, truth))
    print_table(
        ["Calls", "Clicks to 90%", "IoU after one click", "Done in one", "Never done"],
        (
            [
                name,
                f"{np.mean([len(run) for run in own]):.2f}",
                np.mean([run[0] for run in own]),
                f"{np.mean([len(run) == 1 for run in own]):.0%}",
                sum(run[-1] < GOAL for run in own),
            ]
            for name, own in runs.items()
        ),
    )
    print(f"\nIoU from the object's box: {np.mean(from_boxes):.3f}, on {len(from_boxes)} photos")


if __name__ == "__main__":
    main()
