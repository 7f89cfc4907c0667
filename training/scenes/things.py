"""Drawn products, made of what the networks lose: rings, frames, legs, chains and cables."""

import cv2
import numpy as np

from training.scenes.drawing import (
    Layer,
    Pen,
    Points,
    Random,
    blurred,
    evenly,
    log_uniform,
    oval,
    over,
    pick,
    scaled,
    wander,
)
from training.scenes.graphics import cover, printed
from training.scenes.materials import ANY, solid, whitened
from training.scenes.sources import Sources


def _strung(random: Random, pen: Pen, path: Points) -> None:
    """A chain, beads, a wire or a strap along the path."""
    kind = random.random()
    if kind < 0.3:
        pen.chain(path, log_uniform(random, 0.009, 0.045))
    elif kind < 0.42:
        pen.beads(path, log_uniform(random, 0.006, 0.04))
    else:
        pen.line(path, log_uniform(random, 0.003, 0.035))


def with_thin_parts(random: Random, sources: Sources, thing: Layer) -> Layer:
    """Cables, handles, straps or legs, which start behind the thing."""
    side = len(thing)
    inside = np.argwhere(thing[::4, ::4, 3] > 0.9)[:, ::-1] * 4 / side
    if not len(inside):
        return thing
    pen, centre, kind = Pen(side), inside.mean(0), random.random()
    if kind < 0.25:
        width, splay = log_uniform(random, 0.005, 0.035), random.uniform(0, 0.5)
        for x, y in inside[random.integers(len(inside), size=random.integers(2, 5))]:
            pen.line([(x, y), (x + splay * (x - centre[0]), random.uniform(0.9, 0.98))], width)
    for _ in range(random.integers(1, 4) * (kind >= 0.25)):
        outwards = random.normal(size=2)
        start = inside[(inside @ outwards + random.normal(0, 0.03, len(inside))).argmax()]
        if kind < 0.55:
            radii = random.uniform(0.04, 0.25, 2)
            path = oval(start, radii, random.uniform(2, 4), random.uniform(0, 3))
        else:
            heading = np.arctan2(outwards[1], outwards[0])
            path = wander(random, start, heading, random.uniform(0.15, 0.8), random.uniform(0, 9))
        _strung(random, pen, 0.5 + 0.49 * np.tanh((path - 0.5) * 2.15))
    parts = solid(random, sources, pen.coverage(), pick(random, ("metal", "paint", "paint")))
    return over(parts, thing) if random.random() < 0.2 else over(thing, parts)


def rings(random: Random, sources: Sources, side: int) -> Layer:
    """A ring, bangle, bracelet, necklace or empty frame."""
    pen, flatness = Pen(side), min(1, random.uniform(0.35, 1.3))
    squareness = pick(random, [2, 2, 2, 2, 4, 40])
    path = oval((0.5, 0.5), (0.4, 0.4 * flatness), squareness)
    if random.random() < 0.45:
        width = log_uniform(random, 0.015, 0.15)
        for depth in np.linspace(0, random.uniform(0, 0.2) * (1 - flatness), 5):
            pen.line(path + np.array([0, depth]), width)
    else:
        for _ in range(pick(random, [1, 1, 2, 3])):
            radii = np.array([0.4, 0.4 * flatness]) * random.uniform(0.85, 1.05, 2)
            path = oval(random.normal(0.5, 0.015, 2), radii, squareness, random.normal(0, 0.12))
            _strung(random, pen, path)
    thing = solid(random, sources, pen.coverage(), pick(random, ("metal", "metal", *ANY)))
    if random.random() < 0.5:
        charms = Pen(side)
        for centre in path[random.integers(10, 55, pick(random, [1, 1, 3, 5]))]:
            charms.fill(oval(centre, random.uniform(0.02, 0.09, 2), random.uniform(1, 4)))
        thing = over(solid(random, sources, charms.coverage(), pick(random, ANY)), thing)
    return thing


def dial(random: Random, sources: Sources, side: int) -> Layer:
    """A watch, clock, plate or framed sheet: a ring whose pale inside is no gap."""
    radii = random.uniform(0.17, 0.42) * np.array([1, min(1, random.uniform(0.6, 1.4))])
    rim = oval((0.5, 0.5), radii, pick(random, [2, 2, 2, 5, 40]))
    thing = solid(random, sources, Pen(side).fill(rim).coverage(), "paint")
    thing = whitened(random, thing) if random.random() < 0.8 else thing
    marks, width = Pen(side), radii[0] * log_uniform(random, 0.008, 0.04)
    if random.random() < 0.65:
        for tip in evenly(rim, np.linalg.norm(np.diff(rim, axis=0), axis=1).sum() / 12) - 0.5:
            marks.line(0.5 + tip * np.array([[0.76], [0.9]]), width)
        for tip in rim[random.integers(len(rim), size=3)] - 0.5:
            marks.line([(0.5, 0.5), 0.5 + tip * random.uniform(0.5, 0.8)], width)
    else:
        thing = printed(random, sources, thing)
    marks.line(rim, radii[0] * log_uniform(random, 0.04, 0.25))
    thing = over(solid(random, sources, marks.coverage(), pick(random, ("metal", *ANY))), thing)
    if radii[0] < 0.3:
        strap = Pen(side).fill(oval((0.5, 0.5), (radii[0] * random.uniform(0.4, 0.7), 0.48), 8))
        thing = over(thing, solid(random, sources, strap.coverage(), pick(random, ANY)))
    return thing


def wheels(random: Random, sources: Sources, side: int) -> Layer:
    """One or two spoked wheels, the two joined by a frame."""
    rims, spokes = Pen(side), Pen(side)
    is_pair = random.random() < 0.5
    hubs = np.array([(0.22, 0.6), (0.78, 0.6)] if is_pair else [(0.5, 0.5)])
    radius = 0.19 if is_pair else 0.42
    stride, width = pick(random, [4, 8, 8, 16, 25]), log_uniform(random, 0.001, 0.012)
    for hub in hubs:
        rim = oval(hub, (radius * random.uniform(0.8, 1), radius))
        rims.line(rim, radius * random.uniform(0.06, 0.2)).fill(oval(hub, radius / 9))
        for end in rim[::stride]:
            spokes.line([hub, end], width * stride / 8)
    if is_pair:
        joints = random.normal([(0.38, 0.33), (0.68, 0.3), (0.47, 0.62)], 0.02)
        path = [hubs[0], joints[0], joints[1], joints[2], hubs[0], joints[2], joints[0]]
        spokes.line(path, 0.016).line([hubs[1], joints[1] - (0.02, 0.08), joints[1] - 0.09], 0.014)
    front, back = (solid(random, sources, p.coverage(), pick(random, ANY)) for p in (rims, spokes))
    return over(front, back)


def furniture(random: Random, sources: Sources, side: int) -> Layer:
    """A chair, stool, table or shelf, seen from a little above."""
    turn, pitch = random.uniform(-0.9, 0.9), random.uniform(0.08, 0.45)
    half, height = random.uniform(0.16, 0.33), random.uniform(0.25, 0.5)

    def seen(across: float, deep: float, up: float) -> tuple[float, float]:
        x, z = across * half, deep * 0.18
        away = x * np.sin(turn) + z * np.cos(turn)
        return 0.5 + x * np.cos(turn) - z * np.sin(turn), 0.86 - up - away * pitch

    frame, boards = Pen(side), Pen(side)
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    width, splay = log_uniform(random, 0.006, 0.045), random.uniform(1, 1.25)
    for x, z in corners:
        frame.line([seen(x * splay, z * splay, 0), seen(x * 0.9, z * 0.9, height)], width)
    if random.random() < 0.5:
        frame.line([seen(x, z, height / 3) for x, z in [*corners, corners[0]]], width * 0.6)
    for level in [height, height / 2][: pick(random, [1, 1, 1, 2])]:
        slab = [
            seen(x, z, level + up)
            for x, z in corners
            for up in (0, log_uniform(random, 0.02, 0.05))
        ]
        boards.fill(cv2.convexHull(np.array(slab, np.float32))[:, 0])
    if random.random() < 0.6:
        top = min(0.74, height + random.uniform(0.22, 0.4))
        for x in np.linspace(-0.9, 0.9, pick(random, [2, 2, 4, 6])):
            frame.line([seen(x, 0.9, height), seen(x, 1.1, top)], width * 0.7)
        low = top - random.uniform(0.03, 0.25)
        boards.fill([seen(x, 1.1, up) for x, up in ((-1, low), (1, low), (1, top), (-1, top))])
    legs = solid(
        random, sources, frame.coverage(), pick(random, ("wood", "wood", "metal", "paint"))
    )
    return over(solid(random, sources, boards.coverage(), pick(random, ("cloth", *ANY))), legs)


def vessel(random: Random, sources: Sources, side: int) -> Layer:
    """A bottle, vase, lamp, mug or glass."""
    knots = random.uniform(0.08, 0.3) * np.exp(random.normal(0, 0.12, 7))
    knots[pick(random, [slice(0), slice(0, 2), slice(4, 6)])] *= log_uniform(random, 0.06, 0.5)
    heights = np.linspace(random.uniform(0.05, 0.3), 0.9, 60)
    radii = np.interp(np.arange(60), np.linspace(0, 59, 7), knots).astype(np.float32)
    radii = blurred(radii[None], random.uniform(0.5, 3))[0]
    pen = Pen(side).fill(np.r_[np.c_[0.5 - radii, heights], np.c_[0.5 + radii, heights][::-1]])
    for end in (0, -1):
        pen.fill(oval((0.5, heights[end]), (radii[end], radii[end] * 0.2)))
    if random.random() < 0.3:
        handle = oval((0.5 + radii[30], heights[30]), random.uniform(0.1, 0.17, 2))
        pen.line(handle, random.uniform(0.015, 0.05))
    thing = solid(random, sources, pen.coverage(), pick(random, ("paint", *ANY)))
    return printed(random, sources, thing) if random.random() < 0.6 else thing


def garment(random: Random, sources: Sources, side: int) -> Layer:
    """A shirt, laid flat or on a hanger, usually with a print."""
    sleeve = random.uniform(0, 0.4) * (random.random() < 0.4)
    half = [(0, 0.17), (0.08, 0.12), (0.24, 0.18), (0.41, 0.36 + sleeve), (0.32, 0.44 + sleeve)]
    half = np.array([*half, (0.23, 0.35), (0.23, 0.6), (0.24, 0.9), (0, 0.91)])
    outline = np.r_[half, half[::-1] * (-1, 1)] + (0.5, 0) + random.normal(0, 0.008, (18, 2))
    coverage = ((blurred(Pen(side).fill(outline).coverage(), 3) - 0.5) * 7 + 0.5).clip(0, 1)
    thing = solid(random, sources, coverage, pick(random, ("cloth", "cloth", "cloth", "texture")))
    if random.random() < 0.3:
        hanger = Pen(side).line([(0.3, 0.19), (0.5, 0.11), (0.7, 0.19)], 0.025)
        hanger.line(np.r_[oval((0.5, 0.045), 0.025)[60:], [(0.5, 0.08), (0.5, 0.11)]], 0.005)
        thing = over(thing, solid(random, sources, hanger.coverage(), "wood"))
    return thing


def package(random: Random, sources: Sources, side: int) -> Layer:
    """A printed box, book, card or screen, square on or in perspective."""
    half = random.uniform(0.26, 0.44, 2)
    corners = 0.5 + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * half
    corners += random.normal(0, 0.02, (4, 2)) * (random.random() < 0.5)
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * side
    view = cv2.getPerspectiveTransform(square, (corners * side).astype(np.float32))
    face = cover(random, sources, side)
    if random.random() < 0.3:
        face = scaled(
            face, Pen(side).fill(oval((0.5, 0.5), 0.5, pick(random, [2, 8, 14]))).coverage()
        )
    thing = cv2.warpPerspective(face, view, (side, side))
    if random.random() < 0.4:
        both = np.r_[corners, corners + random.uniform(-0.06, 0.06, 2)].astype(np.float32)
        body = Pen(side).fill(cv2.convexHull(both)[:, 0]).coverage()
        thing = over(thing, solid(random, sources, body, "paint"))
    return thing


def plant(random: Random, sources: Sources, side: int) -> Layer:
    """Leaves on stalks, in a pot."""
    thing = np.zeros((side, side, 4), np.float32)
    leaf = log_uniform(random, 0.025, 0.1) * np.array([1, random.uniform(0.12, 0.6)])
    green = np.array([random.uniform(0.15, 0.6), 0.6, random.uniform(0.05, 0.35), 1], np.float32)
    for light in (0.5, 0.8, 1.1):
        pen = Pen(side)
        for _ in range(random.integers(2, 6)):
            heading = random.normal(-np.pi / 2, 0.55)
            stalk = wander(random, (0.5, 0.72), heading, random.uniform(0.25, 0.58), 1.5)
            pen.line(stalk, 0.004)
            for centre in stalk[63 : 15 : -random.integers(6, 22)]:
                turn = heading + random.normal(0, 0.9)
                tip = leaf[0] * np.array([np.cos(turn), np.sin(turn)])
                pen.fill(oval(centre + 0.8 * tip, leaf, 1.4, turn)[::4])
        leaves = solid(random, sources, pen.coverage(), "metal")
        leaves[..., :3] = cv2.cvtColor(leaves, cv2.COLOR_RGBA2GRAY)[..., None] * green[:3] * light
        thing = over(leaves, thing)
    pot = Pen(side).fill([(0.36, 0.7), (0.64, 0.7), (0.6, 0.96), (0.4, 0.96)]).coverage()
    return over(solid(random, sources, pot, pick(random, ANY)), thing)
