"""Train the network of the `fast` method and write it into the package."""

import functools
from collections.abc import Mapping, Sequence

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from popout.arrays import Bytes
from popout.networks.dinov2_tensors import WIDTH
from training import duts
from training.augmentation import random_view, recoloured, warped
from training.blanks import with_blanks
from training.dinov2_cache import GRID, cached_tokens
from training.graphs import BACKBONE_TAPS
from training.networks import loop
from training.networks.compact import TEACHER_WIDTH, CompactNetwork, ShippedCompactNetwork
from training.networks.export import export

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


def ship(weights: Mapping[str, Tensor]) -> None:
    network = ShippedCompactNetwork().requires_grad_(False)
    network.load_state_dict(weights)
    photo = torch.zeros((1, 320, 320, 3), dtype=torch.uint8)
    free_axes = {"photo": {1: "height", 2: "width"}}
    free_axes |= {
        tap: {2: f"{tap}_rows", 3: f"{tap}_columns"} for tap in ("logits", *BACKBONE_TAPS)
    }
    export(network, {"photo": photo}, "fast.onnx", taps=BACKBONE_TAPS, free_axes=free_axes)


def main() -> None:
    arguments = loop.parse_arguments(__doc__)
    training, validation = duts.split(arguments.duts)
    examples = with_blanks(training)
    network = CompactNetwork().to(arguments.device, memory_format=torch.channels_last)
    decoder = [value for name, value in network.named_parameters() if "backbone" not in name]
    optimiser = torch.optim.AdamW(
        [
            {"params": list(network.backbone.parameters()), "lr": BACKBONE_RATE},
            {"params": decoder, "lr": DECODER_RATE, "weight_decay": 0.05},
        ],
        betas=(0.9, 0.99),
        fused=True,
    )

    @functools.cache
    def teacher() -> Teacher:
        return Teacher(cached_tokens(examples, arguments.work / "tokens-training.npy"))

    def predict(photos: Sequence[Bytes]) -> tuple[Tensor, Tensor, Tensor]:
        batch = torch.from_numpy(np.stack(photos)).to(arguments.device)
        with loop.mixed_precision(arguments.device):
            outputs: tuple[Tensor, Tensor, Tensor] = network(batch)
        return outputs

    def batch_loss(epoch: int, indices: Sequence[int], random: np.random.Generator) -> Tensor:
        side = SIDE_OF_EPOCH[epoch]
        photos, masks, views = [], [], []
        for index in indices:
            photo, mask = examples[index].load()
            views.append(random_view(random))
            photos.append(recoloured(warped(photo, views[-1], side), random))
            masks.append(warped(mask, views[-1], side))
        fine, coarse, guess = predict(photos)
        loss = loop.mask_loss(fine, masks) + COARSE_WEIGHT * loop.mask_loss(coarse, masks)
        if epoch < UNTAUGHT_EPOCHS:
            return loss
        imitation = teacher().loss(guess, indices, torch.from_numpy(np.stack(views)))
        return loss + IMITATION_WEIGHT * imitation

    def validate(epoch: int) -> float:
        size = (SIDE_OF_EPOCH[epoch],) * 2
        losses = []
        for indices in loop.batches(len(validation)):
            photos, masks = zip(*(validation[index].load() for index in indices), strict=True)
            logits = predict([np.asarray(cv2.resize(photo, size)) for photo in photos])[0]
            losses.append(loop.mask_loss(logits, masks).item())
        return float(np.mean(losses))

    loop.train(
        network,
        optimiser,
        batch_loss,
        examples=len(examples),
        epochs=len(SIDE_OF_EPOCH),
        steady_epochs=STEADY_EPOCHS,
        validate=validate,
        checkpoint=arguments.work / "fast.pt",
    )
    ship(network.state_dict())


if __name__ == "__main__":
    main()
