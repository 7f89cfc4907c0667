"""Train the network that brings an alpha up to a large photo's size, and ship it."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from popout.arrays import UInt8Array
from popout.detail.enlarging import MARGIN, MOST_ZOOM, TILE
from popout.features.maps import resized
from training import photos
from training.augmentation import crops
from training.duts import Pair
from training.graphs import WEIGHTS_FOLDER
from training.networks import loop
from training.networks.detail import EnlargingNetwork, alpha_loss
from training.networks.export import export
from training.networks.muon import Muon
from training.scenes.drawing import Random, log_uniform, noise, pick

SCHEDULE = loop.Schedule(epochs=5, steady_epochs=1, steps_per_epoch=1000)
RATE = 2e-3
WEIGHT_DECAY = 0.03
CROP = 64
CROPS_PER_PHOTO = 12
CROPS_PER_STEP = 24
POOL = 600
VALIDATION_SCENES = 60


def _examples(random: Random, pair: Pair) -> list[UInt8Array]:
    """RGB, a shrunk and enlarged alpha whose edge is a little off, and the true alpha."""
    photo, alpha = pair.load()
    # Few large photos are sharp to the pixel.
    softening = max(1, random.uniform(0.6, 2))
    photo, alpha = (
        cv2.resize(one, None, fx=softening, fy=softening, interpolation=cv2.INTER_LINEAR)
        for one in (photo, alpha)
    )
    height, width = alpha.shape
    zoom = log_uniform(random, 1.1, MOST_ZOOM)
    size = (int(width / zoom), int(height / zoom))
    small = cv2.resize(alpha, size, interpolation=cv2.INTER_AREA) / np.float32(255)
    small = cv2.GaussianBlur(small, (0, 0), random.uniform(0.2, 0.65))
    interest = (small * (1 - small)).clip(0)
    small += interest * noise(random, small.shape, random.uniform(2, 12)) * random.uniform(0, 0.45)
    smooth = resized(cv2.convertScaleAbs(small.clip(0), alpha=255), (width, height))
    planes = cv2.merge([photo, smooth, alpha])
    cut = np.stack(crops(random, planes, CROP, interest[::2, ::2], CROPS_PER_PHOTO))
    grain = random.standard_normal((*cut.shape[:3], 1), np.float32) * log_uniform(random, 0.3, 4)
    cut[..., :3] = (cut[..., :3] + grain + 0.5).clip(0, 255)
    return list(cut)


def _loss(network: EnlargingNetwork, examples: Sequence[UInt8Array], device: str) -> Tensor:
    batch = torch.from_numpy(np.stack(examples)).to(device)
    guess, truth = network(batch[..., :4].contiguous())[:, 0], batch[..., 4] / 255
    # To overshoot clear or opaque is no error, since the result is clipped.
    guess = torch.where(((truth == 0) & (guess < 0)) | ((truth == 1) & (guess > 1)), truth, guess)
    return 20 * alpha_loss(guess, truth, torch.ones_like(truth)).mean()


def main() -> None:
    arguments = loop.parse_arguments(photos.parser(__doc__, WEIGHTS_FOLDER / "enlarging.onnx"))
    data, device = photos.load(arguments), arguments.device
    network = EnlargingNetwork().to(device, memory_format=torch.channels_last)

    def losses(epoch: int, random: Random) -> Iterator[Tensor]:
        def more() -> list[UInt8Array]:
            return _examples(random, pick(random, data.scenes))

        for batch in loop.mixed_batches(more, CROPS_PER_STEP, POOL, random):
            yield _loss(network, batch, device)

    def validate() -> float:
        random, scenes = np.random.default_rng(1), data.held_out_scenes[:VALIDATION_SCENES]
        batch = [crop for pair in scenes for crop in _examples(random, pair)]
        return _loss(network, batch, device).item()

    optimiser, checkpoint = Muon(network, RATE, WEIGHT_DECAY), arguments.work / "enlarging.pt"
    loop.train(network, optimiser, losses, SCHEDULE, validate, checkpoint, arguments.steps)
    side = TILE + 2 * MARGIN
    planes = torch.zeros((1, side, side, 4), dtype=torch.uint8)
    free_axes = {"planes": {0: "tiles"}, "logits": {0: "tiles"}}
    export(network, {"planes": planes}, arguments.output, free_axes=free_axes)


if __name__ == "__main__":
    main()
