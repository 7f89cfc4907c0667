"""A seeded training loop that resumes from its checkpoint, on CPU or GPU."""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from training.scenes.drawing import Random

SEED = 0
BATCH = 16
WARM_UP_STEPS = 200

Example = TypeVar("Example")
Losses = Callable[[int, Random], Iterator[Tensor]]
"""The loss of each step of an epoch, computed when the step asks for it."""


@dataclass(frozen=True)
class Schedule:
    """The learning rate holds for `steady_epochs`, and then falls linearly to zero."""

    epochs: int
    steady_epochs: int
    steps_per_epoch: int


def parse_arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--steps", type=int, help="as a trial, only so many of the last epoch")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(SEED)
    torch.set_flush_denormal(True)
    return arguments


def mixed_precision(device: str) -> torch.autocast:
    """bfloat16 on a GPU only: most CPUs emulate it, slowly."""
    return torch.autocast(torch.device(device).type, torch.bfloat16, enabled=device != "cpu")


def mask_loss(logits: Tensor, masks: Sequence[NDArray[np.uint8]]) -> Tensor:
    """Cross-entropy plus soft IoU, weighted towards outlines (Wei et al. 2020)."""
    side = logits.shape[-1]
    reach = side // 20 * 2 + 1
    shrunk = [cv2.resize(mask, (side, side), interpolation=cv2.INTER_AREA) for mask in masks]
    around = [cv2.blur(mask, (reach, reach)) for mask in shrunk]
    truth, blurred = torch.from_numpy(np.stack([shrunk, around])).to(logits.device) / 255
    weight = 1 + 4 * (blurred - truth).abs()
    logits = logits[:, 0].float()
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")
    probability = logits.sigmoid()
    common = (probability * truth * weight).sum((1, 2))
    union = ((probability + truth) * weight).sum((1, 2)) - common
    slack = 0.002 * side**2
    overlap = (common + slack) / (union + slack)
    return ((entropy * weight).sum((1, 2)) / weight.sum((1, 2)) + 1 - overlap).mean()


def resume(checkpoint: Path, network: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    """Loads the checkpoint, if there is one, and gives the number of epochs that are done."""
    if not checkpoint.exists():
        return 0
    saved = torch.load(checkpoint, map_location="cpu")
    network.load_state_dict(saved["network"])
    optimiser.load_state_dict(saved["optimiser"])
    return int(saved["epochs"])


def save(
    checkpoint: Path, network: nn.Module, optimiser: torch.optim.Optimizer, epochs: int
) -> None:
    state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "epochs": epochs}
    torch.save(state, checkpoint.with_suffix(".partial"))
    checkpoint.with_suffix(".partial").replace(checkpoint)


def train(
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    losses: Losses,
    schedule: Schedule,
    validate: Callable[[], float],
    checkpoint: Path,
    trial_steps: int | None,
) -> None:
    """A trial neither reads nor writes the checkpoint."""
    rates = [group["lr"] for group in optimiser.param_groups]
    epochs, steady_epochs, steps = schedule.epochs, schedule.steady_epochs, schedule.steps_per_epoch
    first_epoch = epochs - 1 if trial_steps else resume(checkpoint, network, optimiser)
    for epoch in range(first_epoch, epochs):
        started, values = time.monotonic(), []
        network.train()
        of_epoch = islice(losses(epoch, np.random.default_rng([SEED, epoch])), trial_steps or steps)
        for step, loss in enumerate(of_epoch, epoch * steps):
            decay = (epochs - step / steps) / (epochs - steady_epochs)
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * min((step + 1) / WARM_UP_STEPS, 1, decay)
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimiser.step()
            values.append(loss.item())
        if not trial_steps:
            save(checkpoint, network, optimiser, epoch + 1)
        network.eval()
        with torch.no_grad():
            error = validate()
        print(
            f"epoch {epoch + 1}/{epochs}: loss {np.mean(values):.4f}, validation loss {error:.4f}, "
            f"{time.monotonic() - started:.0f} s",
            flush=True,
        )
    network.eval()


def shuffled(count: int, random: Random) -> list[list[int]]:
    """The batches of one pass over so many examples."""
    return np.resize(random.permutation(count), (steps_of_pass(count), BATCH)).tolist()


def steps_of_pass(count: int) -> int:
    return max(1, count // BATCH)


def batches(count: int) -> list[range]:
    return [range(start, min(start + BATCH, count)) for start in range(0, count, BATCH)]


def mixed_batches(
    more: Callable[[], Sequence[Example]], size: int, pool_size: int, random: Random
) -> Iterator[list[Example]]:
    """Endless batches, drawn from a pool so that the crops of one photo are spread over many."""
    pool: list[Example] = []
    while True:
        while len(pool) < pool_size:
            pool.extend(more())
        yield [pool.pop(random.integers(len(pool))) for _ in range(size)]
