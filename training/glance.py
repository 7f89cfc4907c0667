"""Fits the glance, which places crops: a coarse map and the faces, from one small view of a photo.

Like the face finder it is a head on the frozen backbone `compact`. It learns the masks of DUTS-TR
and of full-length people. Its faces are those of `training.face_teacher` or, in other photos,
those that the shipped face finder sees at a larger size.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from popout.arrays import FloatArray, UInt8Array
from popout.features.maps import resized
from popout.io.limits import Size
from popout.networks.faces import FACE_PLANES, FAINTEST, STRIDE, candidates, joined
from popout.networks.hardware import Hardware
from popout.outputs.faces import around, look
from popout.outputs.geometry import Box, bounds, largest_size
from training import faces, photos
from training.augmentation import recoloured
from training.blanks import with_blanks
from training.duts import Labelled, Pair
from training.face_teacher import Faces
from training.faces import FACE_TARGETS, SURE, FaceHead, Views
from training.graphs import WEIGHTS_FOLDER
from training.networks.layers import GlobalAttention

# The size of a view, and how many each photo gives. One with a face gives twice as many.
VIEWS_OF_SIZE = {(160, 128): 2, (128, 160): 1}
PEOPLE_STRIDE = 2
EPOCHS, BATCH = 5, 32
DROPPED_CHANNELS = 0.08
# What the face finder scores lower counts neither as a face nor as none.
CLEAR_FACE = 0.95
MAP_PLANES = 4
MAP_WEIGHT = 60
SIDE_BY_SIDE_SHARE, CLOSE_SHARE = 0.2, 0.2

Example = tuple[Labelled, Faces]


class GlanceHead(FaceHead):
    """After a cell's face come the logits of the subject in its four quarters."""

    def __init__(self) -> None:
        super().__init__()
        self.context.insert(0, GlobalAttention(64))
        bias = functional.pad(self.answer.bias.detach(), (0, MAP_PLANES), value=-1)
        self.answer = nn.Conv2d(self.answer.in_channels, FACE_PLANES + MAP_PLANES, 1)
        self.answer.bias = nn.Parameter(bias)
        # Without it, the head learns its photos by heart and is sure of its misses.
        self.dropout = nn.Dropout2d(DROPPED_CHANNELS)

    def forward(self, stride8: Tensor, stride16: Tensor, stride32: Tensor) -> Tensor:
        return super().forward(stride8, self.dropout(stride16), self.dropout(stride32))


def _faces_of(rgb: UInt8Array, mask: UInt8Array) -> Faces:
    """From a look at the subject and one at the whole photo."""
    size = (rgb.shape[1], rgb.shape[0])
    find = partial(candidates, hardware=Hardware(), least_score=FAINTEST)
    close, wide = look(find, rgb, around(mask > 127, size), size), find(rgb)
    clear = joined(*(each[each[:, 4] >= CLEAR_FACE] for each in (close, wide)))
    return joined(clear, joined(close, wide) * np.float32([1, 1, 1, 1, SURE / 2]))


def found_faces(pairs: Sequence[Pair], file: Path) -> list[Faces]:
    if not file.exists():
        np.savez(file, *(_faces_of(*pair.load()) for pair in pairs))
    with np.load(file) as found:
        return list(found.values())


def examples_of(data: photos.Photos, work: Path) -> list[Example]:
    taught = faces.taught_examples(data.duts, work)
    untaught = sorted(set(data.duts) - {pair for pair, _ in taught}, key=lambda p: p.image_path)
    others = [*untaught, *data.people[::PEOPLE_STRIDE]]
    faceless = [*data.products, *with_blanks(data.duts)[len(data.duts) :]]
    return [
        *taught,
        *zip(others, found_faces(others, work / "glance-faces.npz"), strict=True),
        *((each, np.zeros((0, 5), np.float32)) for each in faceless),
    ]


@lru_cache(4)
def _with_mask(source: Labelled) -> UInt8Array:
    return np.dstack(source.load())


def _window(mask: UInt8Array, shape: float, random: np.random.Generator) -> Box:
    """Most of the photo, or sometimes a close look at the subject. It is a little squeezed."""
    size, subject = np.array(mask.shape[::-1]), bounds(mask > 127)
    squeeze = np.clip(size[0] / size[1] / shape, 0.8, 1.25) * random.uniform(0.9, 1.1)
    spans = np.array(largest_size(mask.shape[::-1], shape * squeeze))
    close = random.random() < CLOSE_SHARE
    spans = (spans * (random.uniform(0.45, 0.8) if close else random.uniform(0.85, 1))).astype(int)
    # The subject's top stays in view, since that is where its face is likely to be.
    aim = np.array([(subject.left + subject.right) / 2, subject.top])
    corner = aim - spans * random.uniform((0.2, 0), (0.8, 0.5))
    left, top = corner.clip(0, size - spans).astype(int)
    return Box(left, top, left + spans[0], top + spans[1])


def _view(example: Example, size: Size, random: np.random.Generator) -> tuple[UInt8Array, Faces]:
    """The photo with its mask as a fourth channel, and the faces."""
    planes = _with_mask(example[0])
    window = _window(planes[..., 3], size[0] / size[1], random)
    return faces.seen_through(window, planes, example[1], size, mirror=random.random() < 0.5)


def cached_views(examples: Sequence[Example], size: Size, path: Path) -> Views:
    with_faces = [(each[1][:, 4] >= SURE).any() for each in examples]
    order = np.repeat(np.arange(len(examples)), VIEWS_OF_SIZE[size] * np.add(with_faces, 1))
    company = np.flatnonzero(with_faces)

    def make(index: int) -> tuple[UInt8Array, FloatArray]:
        random, (width, height) = np.random.default_rng((index, *size)), size
        if with_faces[order[index]] and random.random() < SIDE_BY_SIDE_SHARE:
            # DUTS has few groups and few small faces.
            pair = (order[index], random.choice(company))
            left, right = (_view(examples[each], (width // 2, height), random) for each in pair)
            planes = np.hstack([left[0], right[0]])
            found = np.vstack([left[1], right[1] + np.float32([width / 2, 0, width / 2, 0, 0])])
        else:
            planes, found = _view(examples[order[index]], size, random)
        quarters = (2 * width // STRIDE, 2 * height // STRIDE)
        shares = torch.from_numpy(resized(planes[..., 3] / np.float32(255), quarters))
        target = [faces.face_target(found, size), functional.pixel_unshuffle(shares[None], 2)]
        return recoloured(np.ascontiguousarray(planes[..., :3]), random), np.concatenate(target)

    return faces.fill(faces.view_file(path, len(order), size, FACE_TARGETS + MAP_PLANES), make)


def _loss(answer: Tensor, target: Tensor) -> Tensor:
    of_map = functional.binary_cross_entropy_with_logits(
        answer[:, FACE_PLANES:], target[:, FACE_TARGETS:]
    )
    return faces.face_loss(answer[:, :FACE_PLANES], target[:, :FACE_TARGETS]) + MAP_WEIGHT * of_map


def main() -> None:
    arguments = photos.parser(__doc__, WEIGHTS_FOLDER / "glance.onnx").parse_args()
    work = arguments.work
    examples = examples_of(photos.load(arguments), work)
    shapes = [
        cached_views(examples, size, work / f"glance-views-{size[0]}.npy") for size in VIEWS_OF_SIZE
    ]
    head = faces.fit(GlanceHead, _loss, shapes, work / "glance.pt", epochs=EPOCHS, batch_size=BATCH)
    faces.export_head(head, arguments.output)


if __name__ == "__main__":
    main()
