"""Fits the chooser among the readings of a click or a box, on simulated clicks.

It uses pairs that the network of `fast` did not learn from, since it must judge that network.

Run: python -m training.pointing DUTS-TR
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from popout.arrays import BoolArray, FloatArray
from popout.features.maps import resized
from popout.features.odds import sigmoid
from popout.features.perceptrons import Perceptron
from popout.io.photo import Photo
from popout.networks.hardware import Hardware
from popout.outputs.geometry import Box, bounds
from popout.outputs.grid import Grid
from popout.outputs.segmentation import Segmentation
from popout.pointing import chooser, editing, selecting
from popout.pointing.parts import Part
from popout.pointing.patches import Edits, Pin
from popout.pointing.pointer import Pointer
from popout.pointing.proposals import Candidates
from popout.pointing.views import View
from training import duts
from training.pointing_cases import (
    GOOD_ENOUGH,
    Case,
    bystander_among,
    cases,
    cut_box,
    deepest_error,
    first_click,
    iou,
    part_among,
)

EDITS = 3
MEMBERS, HIDDEN, STEPS, BATCH = 4, 24, 700, 256


class Example(NamedTuple):
    kind: str
    features: FloatArray
    worth: FloatArray
    """Of each proposal, from 0 to 1."""


def example(candidates: Candidates, truth: BoolArray) -> Example:
    """A selection is worth its IoU. An edit is worth 1/2 plus half of the error that it mends."""
    grid, before = candidates.view.rough, candidates.before > 0.5
    meant = grid.taken(truth * np.uint8(255), Box(0, 0, *truth.shape[::-1])) > 127
    worth = np.array([iou(before ^ each.part, meant) for each in candidates.rough], np.float32)
    if candidates.kind == "edit":
        start = iou(before, meant)
        worth = (1 + np.tanh((worth - start) / (1.01 - start))) / 2
    return Example(candidates.kind, chooser.features(candidates), worth)


def examples(case: Case, random: np.random.Generator) -> Iterator[Example]:
    photo = Photo(case.rgb)
    view_of = Pointer(photo, Hardware()).view
    view = view_of(Box(0, 0, *photo.size))
    for number, truth in enumerate(case.objects):
        middle, anywhere = deepest_error(truth & False, truth), first_click(truth, random)
        clicked = selecting.propose(view, [middle], None)
        yield (first := example(clicked, truth))
        yield example(selecting.propose(view, [anywhere], None), truth)
        found = clicked.blended(_judged(first, 0.05, random), view.rough)
        again = selecting.read_again(view_of, clicked, found)
        yield (second := example(again, truth))
        part = part_among(view.masks([anywhere]), truth)
        yield from _boxes(view, truth, part, random)
        yield from _wishes(view, photo, truth, part, random)
        near = again.view
        start = again.blended(_judged(second, 0.15, random), near.fine)
        nothing = np.zeros_like(start.log_odds)
        chosen = Part(True, near, start.part, nothing, start.log_odds)
        edits = Edits(Segmentation(photo, nothing[:1, :1], 0.5), (chosen,), (middle,))
        yield from _corrections([near, view], edits, truth, random)
        # From what detection finds, with this object or with all of them meant.
        detected = Edits(Segmentation(photo, sigmoid(resized(view.saliency, photo.size)), 0.5))
        meant = np.any(case.objects, axis=0) if number else truth
        yield from _corrections([view], detected, meant, random)


def _wishes(
    view: View, photo: Photo, truth: BoolArray, part: BoolArray | None, random: np.random.Generator
) -> Iterator[Example]:
    """Clicks that mend no mistake: one removes a part, and one adds something of the ground."""
    edits = Edits(Segmentation(photo, truth.astype(np.float32), 0.5))
    anywhere = Pin(tuple(random.integers(photo.size).tolist()), True)
    for thing in (part, bystander_among(view.masks([anywhere]), truth, 0.6)):
        if thing is not None and random.random() < 0.7:
            meant = truth & ~thing if thing is part else truth | thing
            yield example(editing.propose(view, edits, deepest_error(truth, meant, random)), meant)


def _boxes(
    view: View, truth: BoolArray, part: BoolArray | None, random: np.random.Generator
) -> Iterator[Example]:
    """One around the object, and one around a part of it or else through it."""
    yield example(selecting.propose(view, [], bounds(truth)), truth)
    if part is not None and random.random() < 0.6:
        yield example(selecting.propose(view, [], bounds(part)), part)
        return
    box, cut = cut_box(truth, random), np.zeros_like(truth)
    cut[box.window] = truth[box.window]
    if cut.any():
        yield example(selecting.propose(view, [], box), cut)


def _corrections(
    views: Sequence[View], edits: Edits, truth: BoolArray, random: np.random.Generator
) -> Iterator[Example]:
    """Each is made in the first of the views that shows its click."""
    for _ in range(EDITS):
        mask = edits.view(Grid.whole(edits.base.photo.size)) > 0.5
        if iou(mask, truth) > GOOD_ENOUGH:
            return
        pin = deepest_error(mask, truth, random)
        view = next(each for each in views if each.rough.index(pin.pixel))
        candidates = editing.propose(view, edits, pin)
        yield (judged := example(candidates, truth))
        log_odds, part, _ = candidates.blended(_judged(judged, 0.1, random), view.fine)
        edits = edits.pointed(pin, Part(pin.inside, view, part, edits.view(view.fine), log_odds))


def _judged(example: Example, noise: float, random: np.random.Generator) -> FloatArray:
    """Stands in for the chooser, which will make mistakes that later clicks must mend."""
    return example.worth + random.normal(0, noise, len(example.worth)).astype(np.float32)


def fitted(features: FloatArray, worth: FloatArray) -> Perceptron:
    """The mean of an ensemble that predicts each proposal's worth, and above all the best."""
    torch.manual_seed(0)
    mean, deviation = features.mean((0, 1)), features.std((0, 1)) + 0.05
    inputs, wanted = torch.tensor((features - mean) / deviation), torch.tensor(worth)[..., None]
    hidden = torch.nn.Linear(features.shape[2], MEMBERS * HIDDEN)
    output = torch.zeros(MEMBERS, HIDDEN).normal_(0, 0.1).requires_grad_()
    bias = torch.zeros(1, requires_grad=True)
    optimiser = torch.optim.AdamW([*hidden.parameters(), output, bias], 0.01, weight_decay=0.5)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
    for _ in range(STEPS):
        batch = torch.randint(len(inputs), (min(BATCH, len(inputs)),))
        active = torch.dropout(hidden(inputs[batch]).relu(), 0.1, True)
        log_odds = (active.unflatten(2, (MEMBERS, HIDDEN)) * output).sum(3) + bias
        target = wanted[batch].expand_as(log_odds)
        regret = target.amax(1) - ((4 * log_odds).softmax(1) * target).sum(1)
        error = torch.nn.functional.binary_cross_entropy_with_logits(log_odds, target)
        optimiser.zero_grad()
        (error + 2 * regret.mean()).backward()
        optimiser.step()
        schedule.step()
    arrays = (hidden.weight.T, hidden.bias, output.ravel() / MEMBERS, bias)
    return Perceptron(*(each.detach().numpy() for each in arrays)).for_raw_cues(mean, deviation)


def save(found: list[Example], path: Path) -> None:
    arrays = {}
    for kind in ("select", "edit"):
        own = [each for each in found if each.kind == kind]
        features, worth = np.array([e.features for e in own]), np.array([e.worth for e in own])
        arrays |= fitted(features, worth).arrays(kind)
    np.savez(path, **arrays)


def main() -> None:
    parser = duts.parser(__doc__, output=chooser.SHIPPED)
    parser.add_argument("--pairs", type=int, default=240, help="how many to use")
    arguments = parser.parse_args()
    pairs = duts.split(arguments.duts)[1][: arguments.pairs]
    found = [
        each
        for index, case in enumerate(cases(pairs))
        for each in examples(case, np.random.default_rng(index))
    ]
    save(found, arguments.output)


if __name__ == "__main__":
    main()
