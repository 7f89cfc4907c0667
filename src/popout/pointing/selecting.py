"""The object that a point or a box marks."""

from collections.abc import Callable, Sequence

import numpy as np

from popout.features.maps import resized
from popout.features.odds import sigmoid
from popout.io.limits import Size
from popout.outputs.geometry import Box
from popout.pointing.parts import Part
from popout.pointing.patches import Pin
from popout.pointing.views import View


def selected(
    view_of: Callable[[Box], View], photo: Size, pins: Sequence[Pin], box: Box | None
) -> tuple[Part, float]:
    view = view_of(Box(0, 0, *photo))
    masks = view.masks(pins, box)
    best = 0 if box else 1 + int(masks.scores[1:].argmax())
    log_odds = resized(masks.log_odds[best], view.grid.size)
    proposed = sigmoid(log_odds + max(0, 1 - log_odds.max()))
    part = Part(True, view.grid, proposed > 0.5, np.zeros_like(proposed), proposed, view.hardware)
    return part, float(masks.scores[best])
