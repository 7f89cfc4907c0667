"""Teach the network of `training.best` products, people and composed scenes, and ship it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from popout.arrays import UInt8Array
from training import best, photos
from training.augmentation import random_view, recoloured, warped
from training.blanks import with_blanks
from training.duts import Labelled, Pair
from training.graphs import WEIGHTS_FOLDER
from training.networks import loop
from training.networks.muon import Muon
from training.networks.restore import restore
from training.networks.transfer_head import TransferHead
from training.scenes.drawing import Random, pick

SCHEDULE = loop.Schedule(epochs=3, steady_epochs=1, steps_per_epoch=300)
RATE = 6e-4
WEIGHT_DECAY = 0.05
# Each example costs a pass of DINOv2, so only a part of the data is used.
DUTS_PAIRS, SCENES, HAIRY_SCENES, PEOPLE, VIEWS_PER_PRODUCT = 2600, 2000, 150, 100, 5
DIALS, PAIRS_FOR_BLANKS = 120, 2400


@dataclass(frozen=True)
class View:
    """One fixed augmentation, since tokens are cached."""

    seed: int
    source: Pair

    def load(self) -> tuple[UInt8Array, UInt8Array]:
        random = np.random.default_rng(self.seed)
        view = random_view(random)
        photo, mask = (warped(one, view, best.SIDE) for one in self.source.load())
        return recoloured(photo, random), mask


def _new_examples(data: photos.Photos) -> list[Labelled]:
    hairy = data.scenes_of("hairy")
    others = sorted(set(data.scenes) - set(hairy), key=lambda pair: pair.mask_path)
    viewed = data.products * VIEWS_PER_PRODUCT + data.people[:PEOPLE] + hairy[:HAIRY_SCENES]
    pairs = data.duts[:PAIRS_FOR_BLANKS]
    views = (View(*numbered) for numbered in enumerate(viewed))
    blanks = with_blanks(pairs)[len(pairs) :]
    return [*others[:SCENES], *views, *blanks, *data.scenes_of("dial")[:DIALS]]


def main() -> None:
    arguments = loop.parse_arguments(photos.parser(__doc__, WEIGHTS_FOLDER / "best.onnx"))
    data, device, work = photos.load(arguments), arguments.device, arguments.work
    known = best.with_tokens(data.duts[::2][:DUTS_PAIRS], work / "tokens-duts.npy")
    new = best.with_tokens(_new_examples(data), work / "tokens-scenes.npy")
    held_out = best.with_tokens(data.held_out_duts, work / "tokens-validation.npy")
    network = TransferHead()
    restore(network, work / best.GRAPH, best.sample_inputs())
    network.to(device, memory_format=torch.channels_last)

    def losses(epoch: int, random: Random) -> Iterator[Tensor]:
        while True:
            batch = [pick(random, examples) for examples in [known, new] * (loop.BATCH // 2)]
            yield best.batch_loss(network, batch, random, device)

    loop.train(
        network,
        Muon(network, RATE, WEIGHT_DECAY),
        losses,
        SCHEDULE,
        lambda: best.validation_loss(network, held_out, device),
        work / "best.pt",
        arguments.steps,
    )
    best.write_graph(network, arguments.output)


if __name__ == "__main__":
    main()
