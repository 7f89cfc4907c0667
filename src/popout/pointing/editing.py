"""The part that a click adds or removes."""

from collections.abc import Iterator
from functools import cache

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray
from popout.features.edge_aware import smoothed_along
from popout.features.maps import resized
from popout.features.morphology import (
    Index,
    dilated,
    distance_to,
    opened,
    piece_at,
    pieces_touching,
)
from popout.features.odds import logit
from popout.features.pieces import pieces
from popout.outputs.geometry import Box, bounds
from popout.outputs.grid import Grid
from popout.pointing.chooser import merits
from popout.pointing.parts import SEAM, Part
from popout.pointing.patches import Edits, Pin
from popout.pointing.proposals import SALIENCY_SHARE, SURE, Candidates, Outcome, Proposal, bend
from popout.pointing.selecting import ViewOf, selected
from popout.pointing.views import View, close_up

# Shares of the photo below which a detected object is edited in a view of its own, and a new one
# is selected in one. Each such view takes as long as a first click.
_SMALL_DETECTED, _TINY = 0.1, 0.01
# Shares of a view's longer side: the half width of a sliver along the outline, how far from the
# click slivers may change, and the least and the most that a click bends a proposal around it.
_SLIVER, _NEAR, _LEAST_BEND, _MOST_BEND = 0.006, 0.12, 0.006, 0.04
# SAM's own log-odds are about this many times those of a map.
_FIRMNESS = 2
# In log-odds: how much further than SAM would go a bold correction goes.
_BOLDER = 1.5
# A proposal that had to be bent further than this is little more than a disc, which shows from this
# share of the view.
_MOST_BENT, _PLAIN_TO_SEE = 4, 0.002
# What a removal leaves is a crumb if it has less than this share of the part, and of the subject.
_CRUMB = 0.03


def part_under(view_of: ViewOf, edits: Edits, pin: Pin) -> Part | None:
    """None if the pixel is as the pin says already."""
    if edits.holds(pin.pixel) == pin.inside:
        return None
    photo = edits.base.photo.size
    for box in (*_close_ups(edits, pin.pixel), Box(0, 0, *photo)):
        view = view_of(box)
        log_odds, part, _ = _best_of(propose(view, edits, pin))
        if not (part & view.rim).any():
            break
    before = edits.view(view.fine)
    if pin.inside and not (dilated(part, 2) & (before > 0.5)).any():
        is_tiny = close_up(view.fine.in_photo(bounds(part)), photo, _TINY)
        if is_tiny or not (before > 0.5).any():
            return selected(view_of, photo, [pin], None)
    rest = (before > 0.5) & ~part
    if pin.inside:
        crack = _crack(rest, part)
        part, log_odds = part | crack, np.where(dilated(crack, 2), np.float32(SURE), log_odds)
    else:
        leftovers = _leftovers(rest, part)
        for index in filter(
            None, (view.fine.index(each.pixel) for each in edits.pins if each.inside)
        ):
            leftovers &= ~piece_at(leftovers, index)
        part = part | leftovers
    return Part(pin.inside, view, part, before, log_odds)


def _best_of(candidates: Candidates) -> Outcome:
    """A drop or a disc is the safest bet, but far from the outline a real part is meant."""
    *_, drop, disc = outcomes = candidates.rough
    merit = merits(candidates)
    if disc.part.mean() > _PLAIN_TO_SEE:
        merit -= [each is drop or each.bent > _MOST_BENT for each in outcomes]
    return candidates.blended(merit, candidates.view.fine)


def _close_ups(edits: Edits, pixel: tuple[int, int]) -> Iterator[Box]:
    """At most one: the view of an earlier click or of a small object, if it shows the pixel."""
    base = edits.base
    working = Grid.whole(base.photo.size, base.working_size)
    earlier = [patch.grid.box for patch in reversed(edits.patches) if isinstance(patch, Part)]
    objects = (working.in_photo(each.box) for each in base.pieces())
    for box in (*earlier, *(close_up(each, base.photo.size, _SMALL_DETECTED) for each in objects)):
        if box and box != working.box and Grid(box, box.size).index(pixel):
            yield box
            return


def propose(view: View, edits: Edits, pin: Pin) -> Candidates:
    """Three forms of SAM's correction, four things at the click, the saliency, a drop, a disc."""
    before, sign = cache(edits.view), 1 if pin.inside else -1
    pins = [*(each for each in edits.pins if each.pixel != pin.pixel), pin]
    index = view.place(pin, view.rough)
    # How far the click is from the outline hints at the size of what is wrong.
    depth = float(distance_to((before(view.rough) > 0.5) == pin.inside)[index])
    radius = float(np.clip(depth / max(view.rough.size), _LEAST_BEND, _MOST_BEND))

    corrected = view.tuned_mask(pins, None, _FIRMNESS * logit(before(view.rough), 1e-3))
    alone = [Pin(pin.pixel, True)]
    things = [*view.masks(alone)[1:], view.tuned_mask(alone)]
    share = SALIENCY_SHARE * (sign * resized(view.saliency, view.rough.size)[index] > 0)
    proposals = [
        Proposal(*corrected),
        Proposal(*corrected, SALIENCY_SHARE),
        Proposal(corrected.log_odds + sign * _BOLDER, corrected.score, share),
        *(Proposal(sign * one, score, share) for one, score in things),
        Proposal(np.zeros((1, 1), np.float32), saliency_share=1),
        Proposal(sign * _same_colour(view, index, radius)),
        Proposal(np.full((1, 1), -sign * 10, np.float32)),
    ]

    def outcome(proposal: Proposal, grid: Grid) -> Outcome:
        log_odds = proposal.on(grid, view)
        spared = [each for each in pins if each.inside != pin.inside]
        bent = sum(bend(log_odds, grid, each, 2 * _LEAST_BEND) for each in spared)
        bent += bend(log_odds, grid, pin, radius)
        part = _changed(before(grid) > 0.5, log_odds > 0, view.place(pin, grid), pin.inside)
        return Outcome(log_odds, part, bent)

    return Candidates("edit", view, proposals, outcome, before(view.rough), pin)


def _same_colour(view: View, index: Index, radius: float) -> FloatArray:
    """Log-odds of what a drop at the click would reach if edges held it back."""
    drop = np.zeros(view.rough.size[::-1], np.float32)
    drop[index] = 1
    spread = smoothed_along(drop, view.colours, 3 * radius * max(view.rough.size), 40)
    return 2 * np.log(spread / spread[index] * 8 + 1e-3)


def _changed(before: BoolArray, after: BoolArray, index: Index, adds: bool) -> BoolArray:
    """The piece under a click of what changes its way, and not the slivers that lead away."""
    changed = (after == adds) & (before != adds)
    changed[index] = True
    width, near = (round(share * max(before.shape)) + 1 for share in (_SLIVER, _NEAR))
    slivers = dilated(before & after, width) & dilated(~(before | after), width)
    cv2.circle(slivers.view(np.uint8), index[::-1], near, (0,), cv2.FILLED)
    return piece_at(changed & dilated(piece_at(changed & ~slivers, index), width), index)


def _crack(rest: BoolArray, part: BoolArray) -> BoolArray:
    """The narrow gap that a part and the rest leave between them, and neither leaves alone."""
    if not (dilated(part, 1) & rest).any():
        return np.zeros_like(part)
    open_to_both, open_to_part, open_to_rest = (
        opened(~each, SEAM // 2) for each in (rest | part, part, rest)
    )
    gaps = ~(open_to_both | rest | part) & open_to_part & open_to_rest
    # The corners of a joint are no crack.
    labels, areas, _ = pieces(gaps)
    return (areas > SEAM**2)[labels] & gaps


def _leftovers(rest: BoolArray, part: BoolArray) -> BoolArray:
    """The rim and the crumbs that a removal leaves, since no two networks draw the same edge."""
    rim = rest & dilated(part, SEAM) & ~dilated(opened(rest, SEAM // 2), 1)
    labels, areas, _ = pieces(rest & ~rim)
    crumbs = (areas < _CRUMB * min(part.sum(), areas.max()))[labels] & rest & ~rim
    return rim | pieces_touching(crumbs, dilated(part | rim, 1))
