"""Lettering, logos and handwriting: ink alone, and ink printed on things."""

import functools
from collections.abc import Sequence

import cv2
import numpy as np
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

from popout.arrays import FloatArray
from popout.features.maps import with_long_side
from training.scenes.drawing import (
    Layer,
    Pen,
    Random,
    blurred,
    colour,
    flat,
    layer_of,
    log_uniform,
    noise,
    oval,
    over,
    pick,
    scaled,
)
from training.scenes.sources import Sources

LETTERS = list("eeeaaaooiittnnssrrhldcumpgbfwykvzxqj")
SYMBOL_FONTS = ("STIXSiz", "STIXNon", "cmex", "cmsy", "Display", "LastResort")


@functools.cache
def _fonts() -> list[str]:
    """Matplotlib's own and the system's."""
    paths = {font.fname for font in font_manager.fontManager.ttflist}
    return sorted(path for path in paths if not any(name in path for name in SYMBOL_FONTS))


def _words(random: Random, count: int) -> str:
    words = ("".join(random.choice(LETTERS, random.integers(2, 9))) for _ in range(count))
    return pick(random, [str.title, str.upper, str.lower])(" ".join(words))


def _text(random: Random, side: int, left: float, width: float, top: float) -> FloatArray:
    """A heading and some smaller lines, of about this width. All three are shares of the side."""
    canvas = Image.new("L", (side, side))
    path, y = pick(random, _fonts()), top * side
    anchor, x = pick(random, [("la", left), ("ma", left + width / 2)])
    for line in range(pick(random, [1, 1, 2, 2, 3])):
        words = _words(random, random.integers(2, 5) if line else random.integers(1, 3))
        size = 40 * width * side / max(ImageFont.truetype(path, 40).getlength(words), 100)
        size = max(5, size * random.uniform(0.75, 1))
        ImageDraw.Draw(canvas).text(
            (x * side, y), words, 255, ImageFont.truetype(path, size), anchor
        )
        y += size * random.uniform(1.1, 1.4)
    return np.asarray(canvas) * np.float32(1 / 255)


def _emblem(random: Random, side: int, centre: Sequence[float], radius: float) -> FloatArray:
    corners = pick(random, [3, 4, 5, 6, 8, 10, 12, 64, 64])
    angles = np.linspace(0, 2 * np.pi, corners + 1) + random.uniform(0, 7)
    spikes = 1 - pick(random, [0, 0, 0.5]) * (np.arange(corners + 1) % 2) * (corners < 20)
    outline = np.column_stack([np.cos(angles), np.sin(angles)]) * spikes[:, None] * radius
    pen = Pen(side).fill(centre + outline)
    if random.random() < 0.4:
        shift = random.normal(0, radius / 3, 2) * (random.random() < 0.4)
        pen.fill(centre + shift + outline * random.uniform(0.4, 0.9), 0)
    if random.random() < 0.3:
        pen.fill(oval(centre, random.uniform(0.15, 1.1, 2) * radius, turn=random.uniform(0, 3)))
    return pen.coverage()


def _inked(random: Random, coverage: FloatArray, ground: float) -> Layer:
    """In a colour that shows on a ground of this brightness."""
    ink = colour(random)
    while np.abs(ink - ground).max() <= 0.35:
        ink = colour(random)
    return layer_of(flat(ink, coverage.shape), coverage)


def logo(random: Random, side: int, ground: float) -> Layer:
    layout = random.random()
    if layout < 0.25:
        return _inked(random, _text(random, side, 0.03, 0.94, 0.3), ground)
    if layout < 0.65:
        radius = random.uniform(0.08, 0.17)
        emblem = _emblem(random, side, (radius + 0.01, 0.5), radius)
        text = _text(random, side, 2 * radius + 0.05, 0.93 - 2 * radius, 0.38)
    else:
        radius = random.uniform(0.1, 0.25)
        emblem = _emblem(random, side, (0.5, 0.52 - radius), radius)
        text = _text(random, side, 0.1, 0.8, 0.54)
    return over(_inked(random, text, ground), _inked(random, emblem, ground))


def handwriting(random: Random, side: int, ground: float) -> Layer:
    pen, width = Pen(side), log_uniform(random, 0.003, 0.014)
    for y in 0.5 + 0.2 * (np.arange(pick(random, [1, 1, 2, 3])) - 0.5):
        stops = np.sort(np.r_[0.08, random.uniform(0.2, 0.8, random.integers(0, 3)), 0.95])
        for start, stop in zip(stops, stops[1:] - 0.04, strict=False):
            phase = np.linspace(0, (stop - start) * random.uniform(50, 110), 240)
            heights, loops = (noise(random, (1, 240), grain)[0] for grain in (22, 30))
            rise = np.sin(phase) * (0.015 + 0.035 * np.abs(heights))
            x = np.linspace(start, stop, 240) + np.cos(phase) * 0.02 * loops - 0.4 * rise
            pen.line(np.column_stack([x, y + rise]), width)
    return _inked(random, pen.coverage(), ground)


def printed(random: Random, sources: Sources, thing: Layer) -> Layer:
    """With lettering, a figure or a photo on its widest part. The whole thing stays the subject."""
    alpha = np.ascontiguousarray(thing[..., 3])
    inside = cv2.distanceTransform(np.pad(alpha > 0.5, 1).view(np.uint8), cv2.DIST_C, 3)
    _, depth, _, (x, y) = cv2.minMaxLoc(blurred(inside, 3))
    reach = int(min(depth * random.uniform(0.55, 0.97), x, y, len(alpha) - x, len(alpha) - y))
    if reach < 12:
        return thing
    side, window = 2 * reach, np.s_[y - reach : y + reach, x - reach : x + reach]
    kind = random.random()
    if kind < 0.4:
        art = logo(random, side, float(thing[window][..., :3].mean()))
    elif kind < 0.75:
        art = with_long_side(sources.subject(random, sources.photos, max(side, 64)), side)
    else:
        art = layer_of(sources.picture(random, (side, side)), np.ones((side, side), np.float32))
    thing = thing.copy()
    thing[window] = over(scaled(art, alpha[window]), thing[window])
    thing[..., 3] = alpha
    return thing


def cover(random: Random, sources: Sources, side: int) -> Layer:
    """The front of a book, box, card or framed picture, filling the layer."""
    paper = colour(random)
    face = flat([*paper, 1], (side, side))
    margins = random.uniform(0, 0.12) + random.uniform(0, 0.25, 4) * (random.random(4) < 0.3)
    top, bottom, left, right = (margins * side * (random.random() < 0.8)).astype(int)
    if random.random() < 0.8:
        shape = (side - top - bottom, side - left - right)
        face[top : side - bottom, left : side - right, :3] = sources.picture(random, shape)
    else:
        face = printed(random, sources, face)
    for y in (0.02, 0.78)[: random.integers(3)]:
        face = over(_inked(random, _text(random, side, 0.15, 0.7, y), float(paper.mean())), face)
    return face
