"""The part that a click adds or removes."""

from collections.abc import Callable

from popout.features.maps import resized
from popout.features.odds import logit, sigmoid
from popout.outputs.geometry import Box
from popout.pointing.parts import Part
from popout.pointing.patches import Edits, Pin
from popout.pointing.shapes import piece_at
from popout.pointing.views import View


def part_under(view_of: Callable[[Box], View], edits: Edits, pin: Pin) -> Part | None:
    if edits.holds(pin.pixel) == pin.inside:
        return None
    view = view_of(Box(0, 0, *edits.base.photo.size))
    before, index = edits.view(view.grid), view.grid.index(pin.pixel)
    assert index is not None
    earlier = logit(resized(before, view.coarse.size), 1e-3)
    masks = view.masks([*edits.pins, pin], None, earlier)
    proposed = sigmoid(resized(masks.log_odds[0], view.grid.size))
    part = piece_at(((proposed > 0.5) == pin.inside) & ((before > 0.5) != pin.inside), index)
    return (
        Part(pin.inside, view.grid, part, before, proposed, view.hardware) if part.any() else None
    )
