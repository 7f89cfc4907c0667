"""One scene: a subject, placed on a backdrop and photographed."""

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from training.scenes import backdrops, graphics, things
from training.scenes.backdrops import Shape
from training.scenes.drawing import Layer, Random, blurred, log_uniform, noise, over, pick, scaled
from training.scenes.hair import with_hair, with_thick_hair
from training.scenes.materials import whitened
from training.scenes.sources import Sources

SHAPES = ((384, 576), (416, 544), (480, 480), (544, 416))
SHARES = {
    "hairy": 0.27,
    "real": 0.14,
    "person": 0.05,
    "product": 0.12,
    "small": 0.04,
    "logo": 0.04,
    "handwriting": 0.015,
    "rings": 0.085,
    "wheels": 0.025,
    "furniture": 0.05,
    "vessel": 0.04,
    "garment": 0.04,
    "package": 0.06,
    "plant": 0.025,
}
DRAWN = {
    "rings": things.rings,
    "dial": things.dial,
    "wheels": things.wheels,
    "furniture": things.furniture,
    "vessel": things.vessel,
    "garment": things.garment,
    "package": things.package,
    "plant": things.plant,
}
INKED = {"logo": graphics.logo, "handwriting": graphics.handwriting}


def _placed(random: Random, layer: Layer, shape: Shape, zoom: float, tilt: float) -> Layer:
    side = len(layer)
    is_cut = layer[-1, :, 3].mean() > 0.05
    angle = 0 if is_cut or random.random() < 0.5 else random.normal(0, tilt)
    matrix = cv2.getRotationMatrix2D((side / 2, side / 2), angle, zoom)
    room = np.array(shape[::-1]) - side * zoom
    shift = random.uniform(-0.45, 0.45, 2) * np.abs(room)
    if is_cut:
        shift[1] = room[1] / 2 + 2
    matrix[:, 2] += (np.array(shape[::-1]) - side) / 2 + shift
    return cv2.warpAffine(layer, matrix, shape[::-1], flags=cv2.INTER_CUBIC).clip(0, 1)


def _shrunk(layer: Layer, share: float) -> Layer:
    """On a layer of the same size, to leave room for what is added."""
    side = len(layer)
    inner = int(side * share)
    before, after = (side - inner) // 2, side - inner - (side - inner) // 2
    small = cv2.resize(layer, (inner, inner), interpolation=cv2.INTER_AREA)
    return cv2.copyMakeBorder(small, before, after, before, after, cv2.BORDER_CONSTANT)


def _subject(random: Random, sources: Sources, kind: str, side: int) -> Layer:
    pairs = {"person": sources.people, "product": sources.products}.get(kind, sources.photos)
    if kind in DRAWN:
        layer = DRAWN[kind](random, sources, side)
    else:
        layer = sources.subject(random, pairs, side)
    if kind == "hairy" or (kind == "person" and random.random() < 0.3):
        return with_hair(random, layer)
    if random.random() < (0.35 if kind in ("garment", "vessel") else 0.12 * (kind != "package")):
        layer = whitened(random, layer)
    if random.random() < {"garment": 0.8, "real": 0.12, "product": 0.2}.get(kind, 0):
        layer = graphics.printed(random, sources, layer)
    if random.random() < {"real": 0.7, "product": 0.4, "vessel": 0.3, "package": 0.15}.get(kind, 0):
        is_whole = layer[-1, :, 3].mean() < 0.05
        layer = _shrunk(layer, random.uniform(0.55, 0.9)) if is_whole else layer
        layer = things.with_thin_parts(random, sources, layer)
    return layer


def _as_glass(random: Random, subject: Layer, backdrop: FloatArray) -> Layer:
    """The backdrop shows through all but the rim. Glass still counts as opaque."""
    alpha = subject[..., 3]
    rim = (2 - 2 * blurred(alpha, random.uniform(1.5, 6))).clip(0, 1)
    clear = (1 - rim) * (random.uniform(0.6, 0.92) + 0.08 * noise(random, alpha.shape, 60, 0.2))
    behind = scaled(cv2.cvtColor(blurred(backdrop, 2), cv2.COLOR_RGB2RGBA), alpha)
    return subject + scaled(behind - subject, clear.clip(0, 1))


def _staged(random: Random, sources: Sources, kind: str, shape: Shape) -> tuple[Layer, FloatArray]:
    short = min(shape)
    if kind in INKED:
        backdrop = backdrops.paper(random, shape)
        side = int(shape[1] * random.uniform(0.55, 1))
        ink = INKED[kind](random, side, float(backdrop.mean()))
        return _placed(random, ink, shape, 1, 2), backdrop
    if kind == "portrait":
        layer = sources.subject(random, sources.photos, int(short * random.uniform(0.9, 1.15)))
        layer = with_thick_hair(random, layer) if random.random() < 0.8 else layer
        setting = pick(random, [backdrops.outdoors] * 4 + [backdrops.studio])
        subject = _placed(random, layer, shape, random.uniform(1.1, 1.75), 6)
        return subject, setting(random, sources, shape)
    is_natural = kind in ("hairy", "person", "small") or (kind == "real" and random.random() < 0.4)
    setting = backdrops.outdoors if random.random() < (0.75 if is_natural else 0.15) else None
    backdrop = (setting or backdrops.studio)(random, sources, shape)
    if kind == "small":
        layer = _subject(random, sources, pick(random, ["real", "product"]), 160)
        side = int(log_uniform(random, 11, 90))
        layer = cv2.resize(layer, (side, side), interpolation=cv2.INTER_AREA)
        layer[-1] = 0
        backdrop = blurred(backdrop, 40) if side < 30 else backdrop
        return _placed(random, layer, shape, 1, 15), backdrop
    side = int(short * random.uniform(*((0.8, 1.3) if kind in ("hairy", "person") else (0.6, 1.1))))
    tilt = 40 if kind in ("rings", "dial", "product") else 6
    if kind not in ("hairy", "person") and random.random() < 0.15:
        layer = _subject(random, sources, kind, int(short * random.uniform(0.4, 0.6)))
        subject = over(*(_placed(random, layer, shape, 1, tilt) for _ in range(2)))
    else:
        zoom = random.uniform(1, 1.5) if random.random() < 0.15 else 1
        subject = _placed(random, _subject(random, sources, kind, side), shape, zoom, tilt)
    if random.random() < 0.15:
        # Camouflage: the backdrop takes on the subject's colour.
        tone = np.array(cv2.sumElems(subject))
        gap = tone[:3] / (tone[3] + 1) - cv2.mean(backdrop)[:3]
        backdrop = backdrop + (gap * random.uniform(0.4, 0.85)).astype(np.float32)
    if random.random() < (0.25 if setting else 0.8):
        backdrop = backdrops.with_shadows(random, backdrop.clip(0, 1.05), subject)
    if kind == "vessel" and random.random() < 0.35:
        subject = _as_glass(random, subject, backdrop)
    return subject, backdrop


def _with_lens(random: Random, subject: Layer, backdrop: FloatArray) -> Layer:
    """Light wraps around the subject's rim, and part of the subject may be out of focus."""
    alpha = subject[..., 3]
    if random.random() < 0.5:
        rim = (1 - blurred(alpha, random.uniform(1.5, 8))) * random.uniform(0.1, 0.55)
        glow = scaled(cv2.cvtColor(blurred(backdrop, 12), cv2.COLOR_RGB2RGBA), alpha)
        subject = subject + scaled(glow - subject, rim)
    if random.random() < 0.3:
        depth = (0.4 + noise(random, alpha.shape, 250)).clip(0, 1)
        subject = subject + scaled(blurred(subject, log_uniform(random, 0.8, 3)) - subject, depth)
    return blurred(subject, log_uniform(random, 0.3, 0.8))


def compose(random: Random, sources: Sources, kind: str) -> tuple[UInt8Array, UInt8Array]:
    """An RGB photo and its alpha."""
    shape = pick(random, SHAPES)
    subject, backdrop = _staged(random, sources, kind, shape)
    backdrop = backdrop.clip(0, 1)
    if kind not in ("logo", "small"):
        subject = _with_lens(random, subject, backdrop)
    alpha = subject[..., 3]
    photo = cv2.cvtColor(subject, cv2.COLOR_RGBA2RGB) + scaled(backdrop, 1 - alpha)
    if random.random() < 0.3:
        photo += (photo - blurred(photo, random.uniform(0.7, 1.6))) * random.uniform(0.2, 0.9)
    if random.random() < 0.55:
        grain = noise(random, shape, random.uniform(1, 1.7)) * log_uniform(random, 0.002, 0.018)
        photo += cv2.merge([grain] * 3)
    return tuple(cv2.convertScaleAbs(one.clip(0, 1), alpha=255) for one in (photo, alpha))
