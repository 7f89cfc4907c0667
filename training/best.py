"""Train the fitted part of the `best` method on DUTS-TR. `training.best_scenes` follows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from popout.arrays import UInt8Array
from popout.detectors.best import EDGE_PIXELS_PER_PATCH
from training import duts
from training.blanks import with_blanks
from training.dinov2_cache import GRID, LEVELS_PER_UNIT, cached_tokens
from training.graphs.dinov2 import TOKEN_WIDTH
from training.networks import loop
from training.networks.export import export
from training.networks.muon import Muon
from training.networks.transfer_head import TransferHead

GRAPH = "best-duts.onnx"
EPOCHS = 5
STEADY_EPOCHS = 1
RATE = 2e-3
WEIGHT_DECAY = 0.1
SIDE = GRID * EDGE_PIXELS_PER_PATCH
# Edges are local, so the edge stage learns from a piece of each photo, in a quarter of the time.
PIECE_PATCHES = 11


def _piece(corner: Sequence[int], cells_per_patch: int) -> tuple[slice, ...]:
    return tuple(
        slice(at * cells_per_patch, (at + PIECE_PATCHES) * cells_per_patch) for at in corner
    )


def _piece_on_outline(mask: UInt8Array, random: np.random.Generator) -> NDArray[np.int64]:
    """The top left patch of a piece around a random point of the outline."""
    shares = cv2.resize(mask, (GRID, GRID), interpolation=cv2.INTER_AREA)
    outline = np.argwhere((shares > 0) & (shares < 255))
    point = random.choice(outline) if len(outline) else random.integers(GRID, size=2)
    return (point - random.integers(1, PIECE_PATCHES - 1, 2)).clip(0, GRID - PIECE_PATCHES)


def _pieces(grids: Tensor, corners: Sequence[Sequence[int]], cells_per_patch: int) -> Tensor:
    cut = [grid[:, *_piece(at, cells_per_patch)] for grid, at in zip(grids, corners, strict=True)]
    return torch.stack(cut).contiguous(memory_format=torch.channels_last)


@dataclass(frozen=True)
class Example:
    source: duts.Labelled
    tokens: NDArray[np.int8]


def with_tokens(sources: Sequence[duts.Labelled], cache: Path) -> list[Example]:
    return list(map(Example, sources, cached_tokens(sources, cache)))


def _batch(
    examples: Sequence[Example], device: str
) -> tuple[Tensor, Tensor, list[UInt8Array], list[UInt8Array]]:
    """Class tokens, patch tokens, photos and masks."""
    class_tokens, patches = (
        torch.from_numpy(np.stack([one.tokens[part] for one in examples]))
        .to(device)
        .float()
        .div_(LEVELS_PER_UNIT)
        for part in (0, slice(1, None))
    )
    pairs = [
        [cv2.resize(picture, (SIDE, SIDE)) for picture in one.source.load()] for one in examples
    ]
    photos, masks = map(list, zip(*pairs, strict=True))
    return class_tokens, patches.unflatten(1, (GRID, GRID)), photos, masks


def batch_loss(
    network: TransferHead, examples: Sequence[Example], random: np.random.Generator, device: str
) -> Tensor:
    class_tokens, patches, photos, masks = _batch(examples, device)
    descriptors = network.descriptors(class_tokens, patches)
    transferred = network.transfer(descriptors)
    corners = [_piece_on_outline(mask, random).tolist() for mask in masks]
    photo_pieces, mask_pieces = (
        [one[_piece(at, EDGE_PIXELS_PER_PATCH)] for one, at in zip(pictures, corners, strict=True)]
        for pictures in (photos, masks)
    )
    fine = network.with_edges(
        _pieces(descriptors, corners, 1),
        _pieces(transferred, corners, 2),
        torch.from_numpy(np.stack(photo_pieces)).to(device),
    )
    return loop.mask_loss(transferred, masks) + loop.mask_loss(fine, mask_pieces)


def validation_loss(network: TransferHead, examples: Sequence[Example], device: str) -> float:
    losses = []
    for indices in loop.batches(len(examples)):
        *inputs, photos, masks = _batch([examples[index] for index in indices], device)
        logits = network(*inputs, torch.from_numpy(np.stack(photos)).to(device))
        losses.append(loop.mask_loss(logits, masks).item())
    return float(np.mean(losses))


def sample_inputs() -> dict[str, Tensor]:
    return {
        "class_token": torch.zeros(1, TOKEN_WIDTH),
        "patches": torch.zeros(1, GRID, GRID, TOKEN_WIDTH),
        "photo": torch.zeros((1, SIDE, SIDE, 3), dtype=torch.uint8),
    }


def write_graph(network: TransferHead, path: Path) -> None:
    free_axes = {
        "patches": {1: "rows", 2: "columns"},
        "photo": {1: "height", 2: "width"},
        "logits": {2: "half_height", 3: "half_width"},
    }
    export(network, sample_inputs(), path, free_axes=free_axes)


def main() -> None:
    arguments = loop.parse_arguments(duts.parser(__doc__, work=True))
    device, work = arguments.device, arguments.work
    training, validation = duts.split(arguments.duts)
    examples = with_tokens(with_blanks(training), work / "tokens-training.npy")
    held_out = with_tokens(validation, work / "tokens-validation.npy")
    network = TransferHead().to(device, memory_format=torch.channels_last)

    def losses(epoch: int, random: np.random.Generator) -> Iterator[Tensor]:
        for indices in loop.shuffled(len(examples), random):
            yield batch_loss(network, [examples[index] for index in indices], random, device)

    loop.train(
        network,
        Muon(network, RATE, WEIGHT_DECAY),
        losses,
        loop.Schedule(EPOCHS, STEADY_EPOCHS, loop.steps_of_pass(len(examples))),
        lambda: validation_loss(network, held_out, device),
        work / "best-duts.pt",
        arguments.steps,
    )
    write_graph(network, work / GRAPH)


if __name__ == "__main__":
    main()
