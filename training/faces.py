"""Fits the face finder: a small head on the frozen backbone `compact`.

`training.face_teacher` finds the faces of a part of DUTS-TR. The backbone's features of zoomed,
flipped and tiled views of those photos are computed once, and the head learns from them.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from popout.arrays import FloatArray, UInt8Array
from popout.features.maps import resized
from popout.io.limits import Size
from popout.networks.faces import FACE_PLANES, SIDE, STRIDE
from popout.networks.hardware import Hardware
from popout.networks.shipped import shipped_network
from popout.outputs.geometry import Box
from popout.threads import available_threads
from training import duts
from training.dinov2_cache import cached_tokens
from training.duts import Pair
from training.face_teacher import Faces, radii, taught_faces
from training.graphs import WEIGHTS_FOLDER
from training.networks import loop
from training.networks.export import export
from training.networks.layers import dense, doubled, pointwise
from training.networks.muon import Muon

# In name order, these pairs hold nearly all of the animals. Every second one is used.
WITH_ANIMALS = 5200
# ImageNet's classes of hats, sunglasses and the like, which are often portraits.
PORTRAITS = (
    *("n02807133", "n03124170", "n03125729", "n03476991", "n03494278", "n03814639", "n03942813"),
    *("n04209133", "n04259630", "n04356056", "n04357314", "n04371430", "n10148035"),
)
# Its classes of bowls, mugs, purses, appliances and food, which are taken to show no face.
THINGS = ("n037755", "n037973", "n03950", "n04004", "n04026", "n04074", "n04131", "n042546", "n07")
VIEWS_PER_PHOTO = 2.4
EPOCHS, BATCH, RATE = 5, 16, 8e-3
SURE = 0.6
CORE_RADIUS = 0.6
CHANNELS_OF_STRIDE = {8: 40, 16: 112, 32: 160}
FACE_TARGETS = 7

Example = tuple[Pair, Faces]
Views = NDArray[np.void]
"""A record for each view: the backbone's features at three strides, and then the target."""


class FaceHead(nn.Module):
    """For each cell: a face's logit, the offset of its centre and the log of its size, in cells."""

    def __init__(self) -> None:
        super().__init__()
        self.coarse = nn.Sequential(pointwise(160, 256), nn.ReLU(), pointwise(256, 64), nn.ReLU())
        self.context = nn.Sequential(dense(64, 64), pointwise(64, 96))
        self.middle = pointwise(112, 96)
        self.fine = nn.Sequential(nn.Conv2d(40, 96, 2, stride=2, bias=False), nn.BatchNorm2d(96))
        self.merge = nn.Sequential(nn.ReLU(), pointwise(96, 56), nn.ReLU())
        self.blocks = nn.ModuleList(dense(56, 56) for _ in range(3))
        self.answer = nn.Conv2d(56, FACE_PLANES, 1)
        self.answer.bias = nn.Parameter(torch.tensor([-4.0, 0, 0, 1, 1]))

    def forward(self, stride8: Tensor, stride16: Tensor, stride32: Tensor) -> Tensor:
        context = doubled(self.context(self.coarse(stride32)))
        x = self.merge(context + self.middle(stride16) + self.fine(stride8))
        for block in self.blocks:
            x = x + block(x)
        answer: Tensor = self.answer(x)
        return answer


def taught_examples(pairs: list[Pair], work: Path) -> list[Example]:
    animals = pairs[:WITH_ANIMALS:2]
    rest = sorted(set(pairs) - set(animals), key=lambda pair: pair.image_path)
    people = [pair for pair in rest if pair.image_path.name.startswith(PORTRAITS)]
    things = [pair for pair in rest if pair.image_path.name.startswith(THINGS)][::3]
    file = work / "faces-taught.npz"
    if not file.exists():
        tokens = [
            each
            for name, group in {"animals": animals, "people": people}.items()
            if group
            for each in cached_tokens(group, work / f"tokens-faces-{name}.npy")
        ]
        np.savez(file, *taught_faces([*animals, *people], tokens))
    with np.load(file) as taught:
        faces = [*taught.values(), *[np.zeros((0, 5), np.float32)] * len(things)]
    return list(zip([*animals, *people, *things], faces, strict=True))


def _view(example: Example, side: int, random: np.random.Generator) -> tuple[UInt8Array, Faces]:
    """A square of a photo, which is often a close-up of a face, and the faces in it."""
    photo, faces = example[0].load()[0], example[1]
    size = np.array(photo.shape[1::-1])
    span = size.min() * random.uniform(0.6, 1.1)
    centre = size * random.uniform(0.3, 0.7, 2)
    if len(faces):
        face = faces[random.choice(len(faces), p=faces[:, 4] / faces[:, 4].sum())]
        extent = (face[2:4] - face[:2]).max()
        if side == SIDE and random.random() < 0.3:
            span = np.clip(extent * random.uniform(1.15, 3.5), 0.35 * size.min(), size.min())
        centre = (face[:2] + face[2:4]) / 2 + random.uniform(-0.5, 0.5, 2) * max(span - extent, 0)
    spans = np.minimum(span * random.uniform(0.92, 1.08, 2), size).astype(int)
    left, top = np.clip(centre - spans / 2, 0, size - spans).astype(int)
    window = Box(left, top, left + spans[0], top + spans[1])
    photo, faces = seen_through(window, photo, faces, (side, side), mirror=random.random() < 0.5)
    return _recoloured(photo, random), faces


def seen_through(
    window: Box, picture: UInt8Array, faces: Faces, size: Size, *, mirror: bool
) -> tuple[UInt8Array, Faces]:
    """A part of a picture at this size, and the faces in it."""
    picture = resized(np.ascontiguousarray(picture[window.window]), size)
    boxes = (faces[:, :4] - window[:2] * 2) * np.tile(np.divide(size, window.size), 2)
    if mirror:
        picture, boxes = (
            picture[:, ::-1],
            boxes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [size[0], 0] * 2,
        )
    seen = boxes.clip(0, size * 2)
    share = np.prod((seen[:, 2:] - seen[:, :2]) / (boxes[:, 2:] - boxes[:, :2]), axis=1)
    # What is left of a face at the edge counts neither way.
    faces = np.column_stack([seen, faces[:, 4] * (share > 0.6)])[share > 0.1]
    return picture, faces.astype(np.float32)


def _recoloured(photo: UInt8Array, random: np.random.Generator) -> UInt8Array:
    """More often dark or grey than `augmentation.recoloured` makes a photo."""
    saturation = 0 if random.random() < 0.1 else random.uniform(0.7, 1.2)
    mixing = saturation * np.eye(3) + (1 - saturation) / 3
    gains = random.uniform(0.6, 1.15) * random.uniform(0.93, 1.07, (3, 1))
    return np.asarray(cv2.transform(np.ascontiguousarray(photo), mixing * gains))


def _tiled(views: Sequence[tuple[UInt8Array, Faces]]) -> tuple[UInt8Array, Faces]:
    """Four views of half the side as one, since DUTS has few groups and few small faces."""
    photos, faces = zip(*views, strict=True)
    corners = np.array([[x, y, x, y, 0] for y in (0, 1) for x in (0, 1)], np.float32) * SIDE / 2
    moved = [each + corner for each, corner in zip(faces, corners, strict=True)]
    return np.vstack([np.hstack(photos[:2]), np.hstack(photos[2:])]), np.concatenate(moved)


def face_target(faces: Faces, size: Size) -> FloatArray:
    """Planes: whether a cell is in a face's core, its weight in that, its weight in a box, the box.

    The rim of a face, and a face that the teacher doubts, count neither as face nor as none.
    """
    target = np.zeros((FACE_TARGETS, size[1] // STRIDE, size[0] // STRIDE), np.float32)
    target[1] = 1
    if not len(faces):
        return target
    distances = radii(faces, *(np.arange(STRIDE / 2, side, STRIDE, np.float32) for side in size))
    for index, (face, radius) in enumerate(zip(faces, distances, strict=True)):
        own = distances.argmin(axis=0) == index
        core = own & (radius <= max(CORE_RADIUS, radius.min()))
        inside = core | (own & (radius < 1.15))
        target[1, inside] = 0
        if face[4] >= SURE and core.any():
            # A large face has many cells, but should not count for as many small ones.
            target[0, core], target[1, core] = 1, 4 / core.sum() ** 0.5
            nearness = np.exp(-(radius[inside] ** 2 - radius.min() ** 2))
            target[2, inside] = nearness / nearness.sum()
            target[3:, inside] = face[:4, None] / STRIDE
    return target


def view_file(path: Path, count: int, size: Size, targets: int) -> Views:
    """Empty at first, and as it was left afterwards."""
    width, height = size
    fields = [
        (f"stride{stride}", np.float16, (height // stride, width // stride, channels))
        for stride, channels in CHANNELS_OF_STRIDE.items()
    ]
    view = np.dtype([*fields, ("target", np.float16, (targets, height // STRIDE, width // STRIDE))])
    return np.lib.format.open_memmap(path, "r+" if path.exists() else "w+", view, (count,))


def fill(views: Views, make: Callable[[int], tuple[UInt8Array, FloatArray]]) -> Views:
    """`make` gives the picture and target of a view's number, so a run can stop anywhere."""
    backbone = shipped_network("compact", Hardware(threads=available_threads()))
    for index in np.flatnonzero(~views["target"].any(axis=(1, 2, 3))):
        photo, target = make(index)
        stages = [stage[0].transpose(1, 2, 0) for stage in backbone(photo=photo[None])[1:]]
        views[index] = (*(torch.from_numpy(each).half().numpy() for each in stages), target)
    return views


def cached_views(examples: list[Example], path: Path) -> Views:
    count = int(VIEWS_PER_PHOTO * len(examples))
    with_faces = [example for example in examples if (example[1][:, 4] >= SURE).any()]
    # Every photo once, and then those with faces.
    order = [*examples, *(with_faces * count)[: count - len(examples)]]

    def make(index: int) -> tuple[UInt8Array, FloatArray]:
        random = np.random.default_rng(index)
        if index >= len(examples) and random.random() < 0.25:
            chosen = (order[each] for each in random.integers(len(order), size=4))
            photo, faces = _tiled([_view(each, SIDE // 2, random) for each in chosen])
        else:
            photo, faces = _view(order[index], SIDE, random)
        return photo, face_target(faces, (SIDE, SIDE))

    return fill(view_file(path, count, (SIDE, SIDE), FACE_TARGETS), make)


def face_loss(answer: Tensor, target: Tensor) -> Tensor:
    """Cross-entropy of the cores, and the generalised IoU (Rezatofighi et al. 2019) of boxes."""
    presence = functional.binary_cross_entropy_with_logits(
        answer[:, 0], target[:, 0], target[:, 1], reduction="sum"
    )
    view, row, column = torch.nonzero(target[:, 2], as_tuple=True)
    found, true = answer[view, 1:, row, column], target[view, 3:, row, column]
    centre, half = torch.stack([column, row], 1) + 0.5 + found[:, :2], found[:, 2:].exp() / 2
    starts, ends = (
        torch.stack([centre - half, true[:, :2]]),
        torch.stack([centre + half, true[:, 2:]]),
    )
    shared = (ends.amin(0) - starts.amax(0)).clamp(min=0).prod(1)
    union = (ends - starts).prod(2).sum(0) - shared
    hull = (ends.amax(0) - starts.amin(0)).prod(1)
    misfit = (2 - shared / union - union / hull) @ target[view, 2, row, column]
    return (presence + 12 * misfit) / len(answer)


def _batches(
    shapes: Sequence[Views], size: int, epoch: int
) -> list[tuple[Views, NDArray[np.intp]]]:
    random = np.random.default_rng(epoch)
    batches = [
        (views, batch)
        for views in shapes
        for batch in np.array_split(random.permutation(len(views)), -(-len(views) // size))
    ]
    return [batches[index] for index in random.permutation(len(batches))]


def fit(
    kind: type[FaceHead],
    loss_of: Callable[[Tensor, Tensor], Tensor],
    shapes: Sequence[Views],
    checkpoint: Path,
    *,
    epochs: int,
    batch_size: int,
) -> FaceHead:
    """`shapes` holds the views of each shape."""
    torch.manual_seed(0)
    head = kind().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = Muon(head, RATE, weight_decay=0.1)
    for epoch in range(loop.resume(checkpoint, head, optimiser), epochs):
        batches, total = _batches(shapes, batch_size, epoch), 0.0
        for step, (views, batch) in enumerate(batches):
            progress = (epoch + (step + 0.5) / len(batches)) / epochs
            for group in optimiser.param_groups:
                group["lr"] = RATE * min(progress / 0.02, 1 - progress)
            fields = views.dtype.names or ()
            *stages, target = (torch.from_numpy(views[name][batch]).float() for name in fields)
            loss = loss_of(head(*(stage.permute(0, 3, 1, 2) for stage in stages)), target)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            total += loss.item()
        loop.save(checkpoint, head, optimiser, epoch + 1)
        print(f"epoch {epoch + 1}/{epochs}: loss {total / len(batches):.3f}", flush=True)
    fitted: FaceHead = head
    return fitted


def export_head(head: FaceHead, path: Path) -> None:
    inputs = {
        f"stride{stride}": torch.zeros(1, channels, SIDE // stride, SIDE // stride)
        for stride, channels in CHANNELS_OF_STRIDE.items()
    }
    free_axes = {name: {2: f"rows_{name}", 3: f"columns_{name}"} for name in (*inputs, "logits")}
    export(head, inputs, path, free_axes=free_axes)


def main() -> None:
    parser = duts.parser(__doc__, output=WEIGHTS_FOLDER / "faces.onnx", work=True)
    arguments = parser.parse_args()
    work = arguments.work
    work.mkdir(parents=True, exist_ok=True)
    examples = taught_examples(duts.split(arguments.duts)[0], work)
    views = cached_views(examples, work / "faces-views.npy")
    head = fit(FaceHead, face_loss, [views], work / "faces.pt", epochs=EPOCHS, batch_size=BATCH)
    export_head(head, arguments.output)


if __name__ == "__main__":
    main()
