"""Random views and colours of a training photo."""

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array


def random_view(random: np.random.Generator) -> FloatArray:
    """A 2x3 map from the view to the photo, both spanning -1..1: zoom, shift, turn and flip."""
    zoom = random.uniform(0.72, 1.12) * np.exp(random.uniform(-0.1, 0.1, 2))
    angle = random.normal(0, 0.12) * (random.random() < 0.3)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    shift = random.uniform(-1, 1, 2) * np.abs(1 - zoom)
    linear = turn * zoom * [random.choice([-1, 1]), 1]
    return np.column_stack([linear, shift]).astype(np.float32)


def warped(picture: UInt8Array, view: FloatArray, side: int) -> UInt8Array:
    """The square view of a picture, its border continued outwards."""
    half = np.array(picture.shape[1::-1]) / 2
    linear = view[:, :2] * half[:, None] * 2 / side
    offset = (view[:, 2] + view[:, :2].sum(1) * (1 / side - 1) + 1) * half - 0.5
    seen = cv2.warpAffine(
        picture,
        np.column_stack([linear, offset]),
        (side, side),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return np.asarray(seen, np.uint8)


def recoloured(image: UInt8Array, random: np.random.Generator) -> UInt8Array:
    """Random saturation, white balance, contrast and brightness."""
    saturation = 0.0 if random.random() < 0.05 else random.uniform(0.6, 1.4)
    mix = saturation * np.eye(3) + (1 - saturation) * np.array([0.299, 0.587, 0.114])
    contrast = random.uniform(0.75, 1.25)
    gains = contrast * random.uniform(0.95, 1.05, (3, 1))
    offset = np.full(3, 115 * (1 - contrast) + random.uniform(-25, 25))
    return np.asarray(cv2.transform(image, np.column_stack([mix * gains, offset])), np.uint8)


def crops(
    random: np.random.Generator, planes: UInt8Array, side: int, interest: FloatArray, count: int
) -> list[UInt8Array]:
    """Mirrored at random, around places drawn in proportion to `interest`."""
    short = [(0, max(0, side - length)) for length in planes.shape[:2]]
    planes = np.pad(planes, [*short, (0, 0)], "symmetric") if np.any(short) else planes
    chances = interest.ravel().astype(float) + 1e-9
    cut = []
    for place in random.choice(interest.size, count, p=chances / chances.sum()):
        centre = np.array(np.unravel_index(place, interest.shape)) * len(planes) / len(interest)
        corner = centre - side * random.uniform(0.25, 0.75, 2)
        top, left = corner.clip(0, np.array(planes.shape[:2]) - side).astype(int)
        cut.append(
            planes[top : top + side, left : left + side][:, :: random.choice([-1, 1])].copy()
        )
    return cut
