"""Fits the chooser among the readings of a click or a box, on simulated clicks.

It uses pairs that the network of `fast` did not learn from, since it must judge that network.

Run: python -m training.pointing DUTS-TR
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from popout.arrays import BoolArray, FloatArray
from popout.features.maps import resized
from popout.features.morphology import eroded
from popout.features.odds import sigmoid
from popout.features.perceptrons import Perceptron
from popout.io.photo import Photo
from popout.networks.hardware import Hardware
from popout.outputs.geometry import Box, bounds
from popout.outputs.overlay import grey_levels
from popout.outputs.segmentation import Segmentation
from popout.pointing import chooser, editing, selecting
from popout.pointing.parts import Part
from popout.pointing.patches import Edits, Pin
from popout.pointing.proposals import Candidates
from popout.pointing.views import View, close_up
from training import duts
from training.pointing_cases import GOOD_ENOUGH, Case, cases, deepest_error, iou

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


def first_click(truth: BoolArray, random: np.random.Generator) -> Pin:
    """People do not aim at the very middle."""
    inner = eroded(truth, 2)
    pixels = np.argwhere(inner if inner.any() and truth.sum() >= 400 else truth)
    row, column = pixels[random.integers(len(pixels))].tolist()
    return Pin((column, row), True)


def examples(case: Case, random: np.random.Generator) -> Iterator[Example]:
    photo = Photo(case.rgb)
    view = View(photo, Box(0, 0, *photo.size), Hardware())
    for number, truth in enumerate(case.objects):
        middle = deepest_error(np.zeros_like(truth), truth)
        clicked = selecting.propose(view, [middle], None)
        yield (first := example(clicked, truth))
        yield example(selecting.propose(view, [first_click(truth, random)], None), truth)
        yield example(selecting.propose(view, [], bounds(truth)), truth)
        found = clicked.rough[_nearly_best(first, 0.05, random)]
        box = view.rough.in_photo(bounds(found.part))
        if (closer := close_up(box, photo.size, selecting.SMALL)) and random.random() < 0.5:
            near = View(photo, closer, view.hardware)
            earlier = near.fine.taken(found.log_odds, view.box)
            yield example(selecting.propose(near, [middle], box, earlier), truth)
        start = clicked.fine(_nearly_best(first, 0.25, random))
        edits = Edits(Segmentation(photo, sigmoid(start.log_odds), 0.5), pins=(middle,))
        yield from _corrections(view, edits, truth, random, EDITS)
        # From what detection finds, with this object or with all of them meant.
        detected = Edits(Segmentation(photo, sigmoid(resized(view.saliency, photo.size)), 0.5))
        meant = np.any(case.objects, axis=0) if number else truth
        yield from _corrections(view, detected, meant, random, EDITS - 1)


def _corrections(
    view: View, edits: Edits, truth: BoolArray, random: np.random.Generator, count: int
) -> Iterator[Example]:
    for _ in range(count):
        before = edits.view(view.fine)
        mask = resized(grey_levels(before), truth.shape[::-1]) > 127
        if iou(mask, truth) > GOOD_ENOUGH:
            return
        pin = deepest_error(mask, truth, random)
        candidates = editing.propose(view, edits, pin)
        yield (judged := example(candidates, truth))
        log_odds, part, _ = candidates.fine(_nearly_best(judged, 0.1, random))
        edits = edits.pointed(pin, Part(pin.inside, view, part, before, log_odds))


def _nearly_best(example: Example, noise: float, random: np.random.Generator) -> int:
    """Stands in for the chooser, which will make mistakes that later clicks must mend."""
    return int((example.worth + random.normal(0, noise, len(example.worth))).argmax())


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
    parser.add_argument("--pairs", type=int, default=300, help="how many to use")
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
