"""Teach the network of `training.fast` products, people and composed scenes, and ship it."""

from collections.abc import Iterator

import torch
from torch import Tensor

from popout.arrays import UInt8Array
from popout.features.maps import resized
from training import fast, photos
from training.augmentation import random_view, recoloured, warped
from training.blanks import with_blanks
from training.duts import Labelled
from training.graphs import WEIGHTS_FOLDER
from training.networks import loop
from training.networks.compact import ShippedCompactNetwork
from training.networks.restore import restore
from training.scenes.drawing import Random, pick

SCHEDULE = loop.Schedule(epochs=18, steady_epochs=5, steps_per_epoch=300)
BACKBONE_RATE = 1e-4
DECODER_RATE = 4e-4
EARLY_SIDE, LATE_SIDE, LATE_EPOCHS = 256, 288, 8
# Some steps have the size of a cut-out's second view, with half as many photos.
FINE_SIDE, FINE_SHARE = 384, 0.15
CLOSE_UP_SHARE = 0.15
SHARES = {
    "duts": 0.52,
    "scenes": 0.24,
    "package": 0.14,
    "dial": 0.03,
    "products": 0.04,
    "people": 0.03,
}


def _example(
    random: Random, source: Labelled, side: int, is_close: bool
) -> tuple[UInt8Array, UInt8Array]:
    photo, mask = source.load()
    view = random_view(random)
    if is_close:
        view[:, :2] *= random.uniform(0.55, 1)
        view[:, 2] += random.uniform(-0.2, 0.2, 2)
    if max(mask.shape) > 1.7 * side:
        photo, mask = (resized(one, (int(1.5 * side),) * 2) for one in (photo, mask))
    photo = warped(photo, view, side)
    return recoloured(photo, random) if random.random() < 0.7 else photo, warped(mask, view, side)


def main() -> None:
    arguments = loop.parse_arguments(photos.parser(__doc__, WEIGHTS_FOLDER / "fast.onnx"))
    data, device = photos.load(arguments), arguments.device
    sources = {**vars(data), "duts": with_blanks(data.duts)}
    sources |= {kind: data.scenes_of(kind) for kind in ("package", "dial")}
    network = ShippedCompactNetwork()
    blank = torch.zeros((1, 64, 64, 3), dtype=torch.uint8)
    restore(network, arguments.work / fast.GRAPH, {"photo": blank})
    network.to(device, memory_format=torch.channels_last)

    def losses(epoch: int, random: Random) -> Iterator[Tensor]:
        usual_side = LATE_SIDE if epoch >= SCHEDULE.epochs - LATE_EPOCHS else EARLY_SIDE
        while True:
            is_fine = random.random() < FINE_SHARE
            side, count = (FINE_SIDE, loop.BATCH // 2) if is_fine else (usual_side, loop.BATCH)
            examples = []
            for kind in random.choice([*SHARES], count, p=[*SHARES.values()]):
                is_close = kind in ("products", "people") or (
                    kind != "package" and random.random() < CLOSE_UP_SHARE
                )
                examples.append(_example(random, pick(random, sources[kind]), side, is_close))
            pictures, masks = zip(*examples, strict=True)
            yield loop.mask_loss(fast.predict(network, pictures, device)[0], masks)

    held_out = [*data.held_out_duts[::3], *data.held_out_scenes[::10]]
    loop.train(
        network,
        fast.optimiser_of(network, BACKBONE_RATE, DECODER_RATE),
        losses,
        SCHEDULE,
        lambda: fast.validation_loss(network, held_out, device),
        arguments.work / "fast.pt",
        arguments.steps,
    )
    fast.write_graph(network, arguments.output)


if __name__ == "__main__":
    main()
