"""How often a crop keeps a face whole, and how well faces are found, on photos of ECSSD.

`ecssd_faces.json` holds model-labelled boxes (left, top, right, bottom) of the subjects' faces, and
names photos that have none. Statues, insects and people seen from behind are left out.

Run: python -m benchmarks.methods.faces
"""

import argparse
import json
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import popout
from benchmarks import runs
from benchmarks.markdown import print_table
from popout.outputs.geometry import Box, holds, iou

LABELS = Path(__file__).with_name("ecssd_faces.json")
ASPECTS = ("9:16", "4:5", "1:1", "3:2", "16:9")
LEAST_IOU = 0.3


def windows(subject: popout.Subject, aspect: str) -> dict[str, Box]:
    ours = subject.crop_box(aspect)
    left, top = (
        (whole - side) // 2 for whole, side in zip(subject.photo.size, ours.size, strict=True)
    )
    return {
        "popout": ours,
        "popout, favour_top=False": subject.crop_box(aspect, favour_top=False),
        "centre": Box(left, top, left + ours.size[0], top + ours.size[1]),
    }


def fit_together(faces: list[Box], window: Box) -> bool:
    return bool((np.max(faces, 0)[2:] - np.min(faces, 0)[:2] <= window.size).all())


def share(outcomes: list[bool]) -> str:
    return f"{np.mean(outcomes):.1%} ({sum(outcomes)} of {len(outcomes)})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method")
    pipeline = popout.Pipeline(parser.parse_args().method, threads=1)
    photos = {each.first.stem: each.first for each in runs.photos_and_masks("ECSSD")}
    whole, found, seconds = defaultdict(list), defaultdict(list), []
    for kind, labelled in json.loads(LABELS.read_text()).items():
        for name, boxes in labelled.items():
            started = time.process_time()
            subject = pipeline(photos[name])
            subject.mask()
            detected = time.process_time()
            ours, faces = subject.faces, [Box(*box) for box in boxes]
            seconds.append((detected - started, time.process_time() - detected))
            if not faces:
                found["Photos without a face that are given one"].append(bool(ours))
                continue
            found[f"Faces of {kind} found"] += [
                any(iou(face, box) >= LEAST_IOU for box in ours) for face in faces
            ]
            for aspect in ASPECTS:
                for rival, window in windows(subject, aspect).items():
                    if fit_together(faces, window):
                        whole[rival, kind] += [holds(window, face) for face in faces]
    print_table(
        ["Window", "Whole faces of people", "Of animals"],
        (
            [rival, share(whole[rival, "people"]), share(whole[rival, "animals"])]
            for rival in dict.fromkeys(rival for rival, _ in whole)
        ),
    )
    print_table(["Measure", "Share"], ([name, share(each)] for name, each in found.items()))
    for name, summary in (("Median", np.median), ("Mean", np.mean)):
        detect, faces_alone = 1000 * summary(seconds[1:], axis=0)
        print(
            f"{name} CPU time: {detect:.0f} ms to detect, and {faces_alone:.0f} ms more for faces"
        )


if __name__ == "__main__":
    main()
