"""Train the fitted part of the `best` method and write it into the package."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from popout.arrays import Bytes
from popout.detectors.best import EDGE_PIXELS_PER_PATCH
from training import duts
from training.blanks import Blank, with_blanks
from training.dinov2_cache import GRID, LEVELS_PER_UNIT, cached_tokens
from training.graphs import TOKEN_WIDTH
from training.networks import loop
from training.networks.export import export
from training.networks.muon import Muon
from training.networks.transfer_head import TransferHead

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


def _piece_on_outline(mask: Bytes, random: np.random.Generator) -> NDArray[np.int64]:
    """The top left patch of a piece around a random point of the outline."""
    shares = cv2.resize(mask, (GRID, GRID), interpolation=cv2.INTER_AREA)
    outline = np.argwhere((shares > 0) & (shares < 255))
    point = random.choice(outline) if len(outline) else random.integers(GRID, size=2)
    return (point - random.integers(1, PIECE_PATCHES - 1, 2)).clip(0, GRID - PIECE_PATCHES)


def _pieces(grids: Tensor, corners: Sequence[Sequence[int]], cells_per_patch: int) -> Tensor:
    cut = [grid[:, *_piece(at, cells_per_patch)] for grid, at in zip(grids, corners, strict=True)]
    return torch.stack(cut).contiguous(memory_format=torch.channels_last)


def _batch(
    examples: Sequence[duts.Pair | Blank],
    tokens: NDArray[np.int8],
    indices: Sequence[int],
    device: str,
) -> tuple[Tensor, Tensor, list[Bytes], list[Bytes]]:
    """Class tokens, patch tokens, photos and masks."""
    class_tokens, patches = (
        torch.from_numpy(tokens[indices, part]).to(device).float().div_(LEVELS_PER_UNIT)
        for part in (0, slice(1, None))
    )
    pairs = [[cv2.resize(one, (SIDE, SIDE)) for one in examples[at].load()] for at in indices]
    photos, masks = map(list, zip(*pairs, strict=True))
    return class_tokens, patches.unflatten(1, (GRID, GRID)), photos, masks


def ship(network: TransferHead) -> None:
    inputs = {
        "class_token": torch.zeros(1, TOKEN_WIDTH),
        "patches": torch.zeros(1, GRID, GRID, TOKEN_WIDTH),
        "photo": torch.zeros((1, SIDE, SIDE, 3), dtype=torch.uint8),
    }
    free_axes = {
        "patches": {1: "rows", 2: "columns"},
        "photo": {1: "height", 2: "width"},
        "logits": {2: "half_height", 3: "half_width"},
    }
    export(network, inputs, "best.onnx", free_axes=free_axes)


def main() -> None:
    arguments = loop.parse_arguments(__doc__)
    device = arguments.device
    training, validation = duts.split(arguments.duts)
    examples = with_blanks(training)
    tokens = cached_tokens(examples, arguments.work / "tokens-training.npy")
    validation_tokens = cached_tokens(validation, arguments.work / "tokens-validation.npy")
    network = TransferHead().to(device, memory_format=torch.channels_last)

    def batch_loss(epoch: int, indices: Sequence[int], random: np.random.Generator) -> Tensor:
        class_tokens, patches, photos, masks = _batch(examples, tokens, indices, device)
        descriptors = network.descriptors(class_tokens, patches)
        transferred = network.transfer(descriptors)
        corners = [_piece_on_outline(mask, random).tolist() for mask in masks]
        photo_pieces, mask_pieces = (
            [
                one[_piece(at, EDGE_PIXELS_PER_PATCH)]
                for one, at in zip(pictures, corners, strict=True)
            ]
            for pictures in (photos, masks)
        )
        fine = network.with_edges(
            _pieces(descriptors, corners, 1),
            _pieces(transferred, corners, 2),
            torch.from_numpy(np.stack(photo_pieces)).to(device),
        )
        return loop.mask_loss(transferred, masks) + loop.mask_loss(fine, mask_pieces)

    def validate(epoch: int) -> float:
        losses = []
        for indices in loop.batches(len(validation)):
            *inputs, photos, masks = _batch(validation, validation_tokens, indices, device)
            logits = network(*inputs, torch.from_numpy(np.stack(photos)).to(device))
            losses.append(loop.mask_loss(logits, masks).item())
        return float(np.mean(losses))

    loop.train(
        network,
        Muon(network, RATE, WEIGHT_DECAY),
        batch_loss,
        examples=len(examples),
        epochs=EPOCHS,
        steady_epochs=STEADY_EPOCHS,
        validate=validate,
        checkpoint=arguments.work / "best.pt",
    )
    ship(network)


if __name__ == "__main__":
    main()
