"""Train the network of the `fast` method on DUTS-TR, and ship its backbone for `learn`.

`training.fast_scenes` goes on from here.
"""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from popout.arrays import UInt8Array
from popout.features.maps import resized
from popout.networks.dinov2_tensors import WIDTH
from training import duts
from training.augmentation import random_view, recoloured, warped
from training.blanks import with_blanks
from training.dinov2_cache import GRID, cached_tokens
from training.graphs import BACKBONE_TAPS, WEIGHTS_FOLDER
from training.networks import loop
from training.networks.compact import TEACHER_WIDTH, CompactNetwork, ShippedCompactNetwork
from training.networks.export import export

GRAPH = "fast-duts.onnx"
# Small photos first: early epochs learn as much from them in a third of the time.
SIDE_OF_EPOCH = [160] * 10 + [224] * 6 + [256] * 6
UNTAUGHT_EPOCHS = 10
STEADY_EPOCHS = 10
BACKBONE_RATE = 2e-4
DECODER_RATE = 1.2e-3
COARSE_WEIGHT = 0.3
IMITATION_WEIGHT = 1.0


class Teacher:
    """The main components of DINOv2's last layer, which the network learns to imitate."""

    def __init__(self, tokens: NDArray[np.int8]) -> None:
        self.patches = tokens[:, 1:, -WIDTH:]
        sample = torch.from_numpy(self.patches[::10, ::5].astype(np.float32)).flatten(0, 1)
        self.mean = sample.mean(0)
        self.components = torch.linalg.eigh(sample.T.cov())[1][:, -TEACHER_WIDTH:]

    def loss(self, guess: Tensor, indices: Sequence[int], views: Tensor) -> Tensor:
        features = (torch.from_numpy(self.patches[indices]) - self.mean) @ self.components
        grid = features.transpose(1, 2).unflatten(2, (GRID, GRID))
        places = functional.affine_grid(views, list(guess.shape), align_corners=False)
        seen = functional.grid_sample(grid, places, padding_mode="border", align_corners=False)
        return 1 - functional.cosine_similarity(guess.float(), seen.to(guess.device)).mean()


def write_graph(network: ShippedCompactNetwork, path: Path) -> None:
    photo = torch.zeros((1, 320, 320, 3), dtype=torch.uint8)
    free_axes = {"photo": {1: "height", 2: "width"}}
    free_axes |= {
        tap: {2: f"{tap}_rows", 3: f"{tap}_columns"} for tap in ("logits", *BACKBONE_TAPS)
    }
    network.requires_grad_(False)
    export(network, {"photo": photo}, path, taps=BACKBONE_TAPS, free_axes=free_axes)


def optimiser_of(
    network: CompactNetwork, backbone_rate: float, decoder_rate: float
) -> torch.optim.Optimizer:
    decoder = [value for name, value in network.named_parameters() if "backbone" not in name]
    groups = [
        {"params": list(network.backbone.parameters()), "lr": backbone_rate},
        {"params": decoder, "lr": decoder_rate, "weight_decay": 0.05},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)


def predict(
    network: CompactNetwork, photos: Sequence[UInt8Array], device: str
) -> tuple[Tensor, ...]:
    with loop.mixed_precision(device):
        outputs: tuple[Tensor, ...] = network(torch.from_numpy(np.stack(photos)).to(device))
    return outputs


def validation_loss(network: CompactNetwork, pairs: Sequence[duts.Pair], device: str) -> float:
    losses = []
    for indices in loop.batches(len(pairs)):
        photos, masks = zip(*(pairs[index].load() for index in indices), strict=True)
        squares = [resized(photo, (SIDE_OF_EPOCH[-1],) * 2) for photo in photos]
        losses.append(loop.mask_loss(predict(network, squares, device)[0], masks).item())
    return float(np.mean(losses))


def main() -> None:
    parser = duts.parser(__doc__, output=WEIGHTS_FOLDER / "compact.onnx", work=True)
    arguments = loop.parse_arguments(parser)
    training, validation = duts.split(arguments.duts)
    examples, device = with_blanks(training), arguments.device
    network = CompactNetwork().to(device, memory_format=torch.channels_last)

    @functools.cache
    def teacher() -> Teacher:
        return Teacher(cached_tokens(examples, arguments.work / "tokens-training.npy"))

    def losses(epoch: int, random: np.random.Generator) -> Iterator[Tensor]:
        side = SIDE_OF_EPOCH[epoch]
        for indices in loop.shuffled(len(examples), random):
            photos, masks, views = [], [], []
            for index in indices:
                photo, mask = examples[index].load()
                views.append(random_view(random))
                photos.append(recoloured(warped(photo, views[-1], side), random))
                masks.append(warped(mask, views[-1], side))
            fine, coarse, guess = predict(network, photos, device)
            loss = loop.mask_loss(fine, masks) + COARSE_WEIGHT * loop.mask_loss(coarse, masks)
            if epoch >= UNTAUGHT_EPOCHS:
                imitation = teacher().loss(guess, indices, torch.from_numpy(np.stack(views)))
                loss = loss + IMITATION_WEIGHT * imitation
            yield loss

    loop.train(
        network,
        optimiser_of(network, BACKBONE_RATE, DECODER_RATE),
        losses,
        loop.Schedule(len(SIDE_OF_EPOCH), STEADY_EPOCHS, loop.steps_of_pass(len(examples))),
        functools.partial(validation_loss, network, validation, device),
        arguments.work / "fast-duts.pt",
        arguments.steps,
    )
    shipped = ShippedCompactNetwork()
    shipped.load_state_dict(network.state_dict())
    write_graph(shipped, arguments.work / GRAPH)
    whole = onnx.utils.Extractor(onnx.load(arguments.work / GRAPH))
    onnx.save(whole.extract_model(["photo"], list(BACKBONE_TAPS)), arguments.output)


if __name__ == "__main__":
    main()
