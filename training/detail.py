"""Train the detail network, which turns a coarse map into alpha, and write it into the package."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from popout.arrays import UInt8Array
from popout.detail.evidence import COARSE, PLANES, evidence
from popout.features.maps import with_long_side
from popout.networks.hardware import Hardware
from popout.networks.runtime import Network
from training import fast, photos
from training.augmentation import crops, recoloured
from training.coarse_maps import coarse_map
from training.duts import Pair
from training.graphs import WEIGHTS_FOLDER
from training.networks import loop
from training.networks.detail import DetailNetwork, alpha_loss
from training.networks.export import export
from training.networks.muon import Muon
from training.scenes.drawing import Random, log_uniform, pick

SCHEDULE = loop.Schedule(epochs=33, steady_epochs=12, steps_per_epoch=300)
RATE = 2e-3
WEIGHT_DECAY = 0.03
CROP = 192
CROPS_PER_PHOTO = 4
CROPS_PER_STEP = 12
POOL = 180
VALIDATION_SCENES = 60
FULL_WEIGHT = 40
ALPHA, WEIGHT = PLANES, PLANES + 1


def _weights(alpha: UInt8Array, is_exact: bool) -> UInt8Array:
    """Thin parts and narrow gaps count more. The edge of a drawn mask hardly counts."""
    square = np.ones((7, 7), np.uint8)
    if not is_exact:
        on_edge = cv2.morphologyEx(alpha, cv2.MORPH_GRADIENT, square) > 100
        return np.where(on_edge, FULL_WEIGHT // 8, FULL_WEIGHT * 3 // 4).astype(np.uint8)
    thin = cv2.dilate(cv2.morphologyEx(alpha, cv2.MORPH_TOPHAT, square), None)
    narrow = cv2.morphologyEx(alpha, cv2.MORPH_BLACKHAT, square)
    return cv2.addWeighted(thin, 1.5 * FULL_WEIGHT / 255, narrow, FULL_WEIGHT / 510, FULL_WEIGHT)


def _stack(random: Random, pair: Pair, is_exact: bool, detector: Network) -> UInt8Array:
    """The planes of evidence, the true alpha and the weight of each pixel."""
    photo, alpha = pair.load()
    if random.random() < 0.3:
        side = max(alpha.shape) * log_uniform(random, 0.75, 1.5)
        photo, alpha = (with_long_side(one, side) for one in (photo, alpha))
    if random.random() < 0.5:
        photo = recoloured(photo, random)
    if random.random() < 0.3:
        curve = np.linspace(0, 1, 256) ** random.uniform(0.8, 1.5) * random.uniform(150, 255)
        photo = cv2.LUT(photo, np.rint(curve).astype(np.uint8))
    planes = evidence(photo, coarse_map(random, photo, alpha, detector))
    return cv2.merge([planes, alpha, _weights(alpha, is_exact)])


def _examples(random: Random, pair: Pair, is_exact: bool, detector: Network) -> list[UInt8Array]:
    planes = _stack(random, pair, is_exact, detector)
    coarse, alpha = (planes[::4, ::4, plane].astype(np.float32) for plane in (COARSE, ALPHA))
    interest = np.abs(coarse - alpha) + 0.01 * alpha + 0.3
    return crops(random, planes, CROP, interest, CROPS_PER_PHOTO)


def _loss(network: DetailNetwork, examples: Sequence[UInt8Array], device: str) -> Tensor:
    batch = torch.from_numpy(np.stack(examples)).to(device)
    logits = network(batch[..., :PLANES].contiguous())[:, 0]
    truth, weight = batch[..., ALPHA] / 255, batch[..., WEIGHT] / FULL_WEIGHT
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, weight, reduction="none")
    losses = alpha_loss(logits.sigmoid(), truth, weight) + 0.1 * entropy.mean((1, 2))
    # The root keeps the few crops that cannot be solved from drowning the edges of the rest.
    return 5 * (losses + 0.01).sqrt().mean()


def main() -> None:
    arguments = loop.parse_arguments(photos.parser(__doc__, WEIGHTS_FOLDER / "detail.onnx"))
    data, device = photos.load(arguments), arguments.device
    # Not the shipped network, whose maps of scenes that it was trained on are too good.
    detector = Network((arguments.work / fast.GRAPH).read_bytes(), Hardware())
    network = DetailNetwork().to(device, memory_format=torch.channels_last)
    sources = [
        (0.26, data.scenes_of("portrait"), True),
        (0.60, data.scenes, True),
        (0.09, data.duts, False),
        (0.03, data.products, False),
        (0.02, data.people, False),
    ]

    def losses(epoch: int, random: Random) -> Iterator[Tensor]:
        def more() -> list[UInt8Array]:
            _, pairs, is_exact = sources[random.choice(len(sources), p=[s[0] for s in sources])]
            return _examples(random, pick(random, pairs), is_exact, detector)

        for batch in loop.mixed_batches(more, CROPS_PER_STEP, POOL, random):
            yield _loss(network, batch, device)

    def validate() -> float:
        random, scenes = np.random.default_rng(1), data.held_out_scenes[:VALIDATION_SCENES]
        batches = (_examples(random, pair, True, detector) for pair in scenes)
        return float(np.mean([_loss(network, batch, device).item() for batch in batches]))

    optimiser, checkpoint = Muon(network, RATE, WEIGHT_DECAY), arguments.work / "detail.pt"
    loop.train(network, optimiser, losses, SCHEDULE, validate, checkpoint, arguments.steps)
    planes = torch.zeros((1, CROP, CROP, PLANES), dtype=torch.uint8)
    free_axes = {"planes": {1: "height", 2: "width"}, "logits": {2: "height", 3: "width"}}
    export(network, {"planes": planes}, arguments.output, free_axes=free_axes)


if __name__ == "__main__":
    main()
