"""Tunes a copy of SAM's decoder to give whole objects and to heed corrections, at our small size.

Each matrix gets a change of low rank (Hu et al. 2022), and each vector a change of its own.

Run: python -m training.sam_tuning DUTS-TR
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor
from torch.nn import functional

from popout.arrays import FloatArray
from popout.networks import hub, sam
from popout.networks.hardware import Hardware
from popout.networks.runtime import Tensors
from popout.networks.sam import MASK_SIDE, Embedding, Prompt, Role
from popout.networks.sam_tensors import decoder_tensors
from popout.networks.shipped import shipped_graph
from popout.outputs.geometry import Box, bounds
from popout.pointing.patches import Pin
from training import duts
from training.pointing_cases import (
    GOOD_ENOUGH,
    cases,
    cut_box,
    deepest_error,
    first_click,
    iou,
    part_among,
)
from training.sam_views import Seen, seen

MOST_VIEWS = 520
RANK, RATE, VECTOR_RATE, BATCH = 8, 1.5e-3, 5e-4, 4
CORRECTIONS, BYSTANDER_SHARE = 2, 0.2
FIRST_PROMPTS = {"click": 0.6, "box": 0.2, "part": 0.13, "cut": 0.07}


def _attention(*inputs: Tensor, num_heads: int) -> Tensor:
    heads = (each.unflatten(2, (num_heads, -1)).transpose(1, 2) for each in inputs)
    return functional.scaled_dot_product_attention(*heads).transpose(1, 2).flatten(2)


_OPERATORS: dict[str, Callable[..., Tensor]] = {
    "Add": torch.add,
    "Concat": lambda *parts, axis: torch.cat(parts, axis),
    "Gelu": functional.gelu,
    "LayerNormalization": lambda x, gain, shift, epsilon: functional.layer_norm(
        x, gain.shape, gain, shift, epsilon
    ),
    "MatMul": torch.matmul,
    "MultiHeadAttention": _attention,
    "Relu": torch.relu,
    "Reshape": torch.reshape,
    "Sigmoid": torch.sigmoid,
    "Slice": lambda x, start, end, axis: x.narrow(axis[0], start[0], end[0] - start[0]),
    "Transpose": lambda x, perm: x.permute(perm),
    "Where": lambda condition, first, second: first if condition else second,
}


class Decoder:
    """The shipped graph, run by PyTorch. `changes` are named as `with_changes` takes them."""

    def __init__(self) -> None:
        self._graph = onnx.load_from_string(shipped_graph("sam-decoder")).graph
        with hub.SAM.opened(hub.SAM.path()) as published:
            tensors = decoder_tensors(published)
        self._constants = {
            each.name: torch.tensor(tensors[each.name])
            if each.name in tensors
            else numpy_helper.to_array(each).tolist()
            for each in self._graph.initializer
        }
        self.changes: dict[str, Tensor] = {}
        for name, tensor in tensors.items():
            if name == "positions" or any(f"mlps.{other}." in name for other in "123"):
                continue
            if name.endswith(".weight"):
                inputs, outputs = tensor.shape
                self.changes[f"{name}.down"] = torch.randn(inputs, RANK) / (3 * inputs) ** 0.5
                self.changes[f"{name}.up"] = torch.zeros(RANK, outputs)
            else:
                self.changes[name] = torch.zeros(tensor.shape)
        for change in self.changes.values():
            change.requires_grad_()

    def __call__(self, inputs: Tensors) -> tuple[Tensor, Tensor]:
        """The log-odds and the score of the first mask."""
        changes = self.changes
        values = self._constants | {name: torch.tensor(each) for name, each in inputs.items()}
        values |= {name: values[name] + changes[name] for name in changes if name in values}
        for node in self._graph.node:
            given = [values[name] for name in node.input]
            settings = {each.name: helper.get_attribute_value(each) for each in node.attribute}
            result = _OPERATORS[node.op_type](*given, **settings)
            if f"{(name := node.input[-1])}.up" in changes:
                result = result + given[0] @ changes[f"{name}.down"] @ changes[f"{name}.up"]
            values[node.output[0]] = result
        masks, scores = (values[each.name] for each in self._graph.output)
        return masks[0], scores.ravel()[0]


def _prompt(pin: Pin) -> Prompt:
    return Prompt(*np.add(pin.pixel, 0.5) / MASK_SIDE, Role(pin.inside))


def _corners(box: Box, random: np.random.Generator) -> list[Prompt]:
    shaken = box + random.normal(0, 0.02, 4) * np.tile(box.size, 2)
    shares = shaken.clip(0, MASK_SIDE) / MASK_SIDE
    return [Prompt(*shares[:2], Role.TOP_LEFT), Prompt(*shares[2:], Role.BOTTOM_RIGHT)]


def _loss(log_odds: Tensor, score: Tensor, shares: FloatArray) -> Tensor:
    wanted, found = torch.tensor(shares), log_odds.sigmoid()
    entropy = functional.binary_cross_entropy_with_logits(log_odds, wanted, reduction="sum")
    shared = (found * wanted).sum()
    union = (found + wanted).sum() - shared
    misjudged = (score - iou(log_odds.detach().numpy() > 0, shares > 0.5)) ** 2
    return 1 - shared / union + 0.5 * entropy / (union.detach() + 100) + misjudged


class _Simulation:
    """A user who prompts for one thing in a view, and then corrects the answers."""

    def __init__(self, view: Seen, random: np.random.Generator) -> None:
        self.view, self.random, self.sam = view, random, sam.load_sam(Hardware())
        self.embedding = Embedding(*(each.astype(np.float32) for each in view.embedding))
        is_bystander = view.bystanders and random.random() < BYSTANDER_SHARE
        self.shares = self._any_of(view.bystanders if is_bystander else view.objects)
        self.truth = self.shares > 0.5

    def losses(self, decoder: Decoder) -> Iterator[Tensor]:
        exact, truth = self.random.random() < 0.5, self.truth
        pin = deepest_error(truth & False, truth) if exact else first_click(truth, self.random)
        clicks = [_prompt(pin)]
        prompts, shares = self._first_prompts(clicks)
        log_odds, score = decoder(self.sam.inputs(self.embedding, prompts, None))
        yield _loss(log_odds, score, shares)
        earlier = self._start(log_odds.detach().numpy(), clicks)
        if self.random.random() < 0.2:  # Detection needed no click.
            clicks = []
        for _ in range(CORRECTIONS):
            if iou(earlier > 0, truth) > GOOD_ENOUGH:
                return
            earlier = (earlier * self.random.uniform(1, 2)).clip(-sam.FIRMEST, sam.FIRMEST)
            clicks.append(_prompt(deepest_error(earlier > 0, truth, self.random)))
            log_odds, score = decoder(self.sam.inputs(self.embedding, clicks, earlier))
            yield _loss(log_odds, score, self.shares)
            earlier = log_odds.detach().numpy()

    def _any_of(self, choices: Sequence[FloatArray]) -> FloatArray:
        return choices[self.random.integers(len(choices))]

    def _first_prompts(self, clicks: list[Prompt]) -> tuple[list[Prompt], FloatArray]:
        """With what they mean."""
        random = self.random
        kind = random.choice(list(FIRST_PROMPTS), p=list(FIRST_PROMPTS.values()))
        if kind == "click":
            return clicks, self.shares
        if kind == "cut":
            return _corners(cut_box(self.truth, random), random), self.shares
        part = (
            part_among(self.sam.masks(self.embedding, clicks), self.truth)
            if kind == "part"
            else None
        )
        shares = self.shares if part is None else part.astype(np.float32)
        return _corners(bounds(shares > 0.5), random) + clicks[: random.integers(2)], shares

    def _start(self, own: FloatArray, clicks: list[Prompt]) -> FloatArray:
        """What is to be corrected may as well stem from another reading, or hold a neighbour."""
        choice = self.random.random()
        if choice < 0.3:
            return self._any_of([each.log_odds for each in self.sam.masks(self.embedding, clicks)])
        if choice < 0.5:
            other = self._any_of([*self.view.objects, *self.view.bystanders])
            return np.maximum(own, sam.FIRMEST * (2 * other - 1))
        return own


def tuned(views: Sequence[Seen], rounds: int) -> Decoder:
    torch.manual_seed(0)
    decoder, random = Decoder(), np.random.default_rng(0)
    groups = [
        [each for name, each in decoder.changes.items() if (".weight." in name) == is_matrix]
        for is_matrix in (True, False)
    ]
    optimiser = torch.optim.AdamW([{"params": each} for each in groups], betas=(0.9, 0.99))
    order = np.concatenate([random.permutation(len(views)) for _ in range(rounds)])
    batches = np.array_split(order, -(-len(order) // BATCH))
    for step, batch in enumerate(batches):
        pace = min((step + 1) / 20, 1 - step / len(batches))
        for group, rate in zip(optimiser.param_groups, (RATE, VECTOR_RATE), strict=True):
            group["lr"] = rate * pace
        for index in batch:
            for loss in _Simulation(views[index], random).losses(decoder):
                loss.backward()
        torch.nn.utils.clip_grad_norm_(decoder.changes.values(), 1)
        optimiser.step()
        optimiser.zero_grad()
    return decoder


def save(decoder: Decoder, path: Path) -> None:
    np.savez(path, **{name: each.detach().half().numpy() for name, each in decoder.changes.items()})


def main() -> None:
    parser = duts.parser(__doc__, stride=15, output=sam.TUNING)
    parser.add_argument("--rounds", type=int, default=4, help="how often each view is used")
    arguments = parser.parse_args()
    pairs = duts.split(arguments.duts)[0][:: arguments.stride]
    save(tuned(list(islice(seen(cases(pairs)), MOST_VIEWS)), arguments.rounds), arguments.output)


if __name__ == "__main__":
    main()
