"""A seeded training loop that resumes from its checkpoint, on CPU or GPU."""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from training import duts

SEED = 0
BATCH = 16
WARM_UP_STEPS = 200

BatchLoss = Callable[[int, Sequence[int], np.random.Generator], Tensor]


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = duts.parser(description)
    parser.add_argument("--work", type=Path, required=True, help="folder for checkpoints")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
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


def train(
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    batch_loss: BatchLoss,
    *,
    examples: int,
    epochs: int,
    steady_epochs: int,
    validate: Callable[[int], float],
    checkpoint: Path,
) -> None:
    """Holds the learning rate for `steady_epochs`, then lowers it linearly to zero."""
    rates = [group["lr"] for group in optimiser.param_groups]
    steps = examples // BATCH
    first_epoch = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        first_epoch = saved["epochs"]
    for epoch in range(first_epoch, epochs):
        started, total = time.monotonic(), 0.0
        random = np.random.default_rng([SEED, epoch])
        order = random.permutation(examples)[: steps * BATCH].reshape(steps, BATCH)
        network.train()
        for step, indices in enumerate(order.tolist(), epoch * steps):
            decay = (epochs - step / steps) / (epochs - steady_epochs)
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * min((step + 1) / WARM_UP_STEPS, 1, decay)
            loss = batch_loss(epoch, indices, random)
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimiser.step()
            total += loss.item()
        state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
        torch.save({**state, "epochs": epoch + 1}, checkpoint.with_suffix(".partial"))
        checkpoint.with_suffix(".partial").replace(checkpoint)
        network.eval()
        with torch.no_grad():
            error = validate(epoch)
        print(
            f"epoch {epoch + 1}/{epochs}: loss {total / steps:.4f}, validation loss {error:.4f}, "
            f"{time.monotonic() - started:.0f} s",
            flush=True,
        )
    network.eval()


def batches(count: int) -> list[range]:
    return [range(start, min(start + BATCH, count)) for start in range(0, count, BATCH)]
