"""Finds the faces of DUTS-TR with a probe of DINOv2's tokens, for `training.faces` to learn from.

The probe is fitted on `face_labels.json`: model-labelled boxes (left, top, right, bottom) of every
face in some photos. A person's runs from forehead to chin, and an animal's from crown to muzzle.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from popout.arrays import FloatArray
from popout.features.maps import resized
from popout.features.odds import sigmoid
from popout.networks.dinov2_tensors import WIDTH
from training.dinov2_cache import GRID, LEVELS_PER_UNIT
from training.duts import Pair

LABELS = Path(__file__).with_name("face_labels.json")
EPOCHS, BATCH = 16, 8
FINE = 4 * GRID
CORE_RADIUS = 0.55
FAINTEST = 0.25

Tokens = NDArray[np.int8]
Faces = FloatArray
"""A row for each face: left, top, right and bottom in pixels, and how sure it is."""


def labelled_faces() -> dict[str, Faces]:
    return {
        name: np.array([[*box, 1] for box in boxes], np.float32).reshape(-1, 5)
        for name, boxes in json.loads(LABELS.read_text()).items()
    }


def radii(faces: Faces, xs: FloatArray, ys: FloatArray) -> FloatArray:
    """For each face, row and column: 0 at its centre and 1 on the ellipse within its box."""
    left, top, right, bottom = faces.T[:4, :, None, None]
    across = (2 * xs - left - right) / (right - left)
    down = (2 * ys[:, None] - top - bottom) / (bottom - top)
    return np.asarray(np.hypot(across, down), np.float32)


class Probe(nn.Module):
    """The logits of lying in a face, and in its core, which tells apart faces that touch."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(2 * WIDTH, 32)
        self.mix = nn.Sequential(nn.Dropout(0.1), nn.GELU(), nn.Conv2d(32, 2, 3, padding=1))

    def forward(self, tokens: Sequence[Tokens]) -> Tensor:
        last_layers = np.stack([each[1:, -2 * WIDTH :] for each in tokens])
        projected = self.project(torch.from_numpy(last_layers).float()) / LEVELS_PER_UNIT
        logits: Tensor = self.mix(projected.unflatten(1, (GRID, GRID)).permute(0, 3, 1, 2))
        return logits


def _size(pair: Pair) -> tuple[int, int]:
    with Image.open(pair.image_path) as image:
        return image.size


def _target(pair: Pair, faces: Faces) -> Tensor:
    xs, ys = ((np.arange(FINE, dtype=np.float32) + 0.5) * side / FINE for side in _size(pair))
    nearest = torch.from_numpy(radii(faces, xs, ys).min(axis=0, initial=2))
    return functional.avg_pool2d(torch.stack([nearest < 1, nearest < CORE_RADIUS]).float(), 4)


def _fitted(tokens: Sequence[Tokens], targets: Tensor) -> Probe:
    torch.manual_seed(0)
    probe = Probe()
    optimiser = torch.optim.AdamW(probe.parameters(), weight_decay=0.5)
    batches = [each for _ in range(EPOCHS) for each in torch.randperm(len(tokens)).split(BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-2, total_steps=len(batches))
    # Or a small face, of a cell or two, would never reach 1/2.
    emphasis = torch.tensor([1.5, 3])[:, None, None]
    for batch in batches:
        logits = probe([tokens[index] for index in batch.tolist()])
        loss = functional.binary_cross_entropy_with_logits(
            logits, targets[batch], pos_weight=emphasis
        )
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
    return probe.eval()


def _boxes(logits: FloatArray, size: tuple[int, int]) -> Faces:
    """Each piece of the map is a face, or is shared out among its cores if it has several."""
    inside, core = (sigmoid(resized(plane, (FINE, FINE))) for plane in logits)
    count, pieces = cv2.connectedComponents((inside > FAINTEST).view(np.uint8))
    faces = []
    for label in range(1, count):
        piece = pieces == label
        piece &= inside >= 0.5 * inside[piece].max()
        cores = piece & (core >= 0.6 * core[piece].max())
        _, owner = cv2.distanceTransformWithLabels((~cores).view(np.uint8), cv2.DIST_L2, 3)
        for each in np.unique(owner[piece]):
            face = piece & (owner == each)
            left, top, width, height = cv2.boundingRect(face.view(np.uint8))
            faces.append([left, top, left + width, top + height, inside[face].max()])
    scale = np.array([*size, *size, FINE]) / FINE
    return (np.reshape(faces, (-1, 5)) * scale).astype(np.float32)


def taught_faces(pairs: Sequence[Pair], tokens: Sequence[Tokens]) -> list[Faces]:
    """The faces of each photo: its labels if it has any, and otherwise the probe's."""
    labels = labelled_faces()
    names = [pair.image_path.stem for pair in pairs]
    known = [index for index, name in enumerate(names) if name in labels]
    if not known:
        raise SystemExit(f"none of the photos that {LABELS.name} names is in the folder")
    targets = torch.stack([_target(pairs[index], labels[names[index]]) for index in known])
    probe = _fitted([tokens[index] for index in known], targets)
    with torch.no_grad():
        return [
            labels[name] if name in labels else _boxes(probe([each])[0].numpy(), _size(pair))
            for name, pair, each in zip(names, pairs, tokens, strict=True)
        ]
