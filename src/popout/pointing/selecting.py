"""The object that a point or a box marks."""

from collections.abc import Callable, Sequence

import numpy as np

from popout.arrays import BoolArray, FloatArray
from popout.features.maps import resized
from popout.features.morphology import dilated, distance_to, eroded, piece_at, pieces_touching
from popout.features.odds import sigmoid
from popout.features.pieces import pieces
from popout.io.limits import Size
from popout.outputs.geometry import Box, bounds
from popout.outputs.grid import Grid
from popout.pointing.chooser import merits
from popout.pointing.parts import Part
from popout.pointing.patches import Pin
from popout.pointing.proposals import (
    SALIENCY_LIMIT,
    SALIENCY_SHARE,
    SURE,
    Candidates,
    Outcome,
    Proposal,
    bend,
)
from popout.pointing.views import View, close_up

ViewOf = Callable[[Box], View]

SMALL = 0.55
"""An object that takes less of the photo than this, with its surroundings, gets a closer look."""
_LEAST_SHARE_OF_LARGEST = 0.02
_PIN_RADIUS = 0.01
_BOX_SLACK = "3%"
_ABSENT = np.float32(-SURE)
_OWN_MASKS = 5
# Saliency runs neighbours together. Where SAM is this sure of a mask of its own, a proposal that
# stems from the saliency must overlap one of those this much.
_TRUSTED, _SUPPORTED = 0.85, 0.7
# A thin part sticks out this many times as far as it is deep, and has at most this share of the
# object's area.
_THIN_REACH, _THIN_AREA = 6, 0.15
_ROOM_FOR_HANDLES = "15%"
# In pixels of the fine grid: nearer than this, the saliency only draws the same edge otherwise.
_SAME_EDGE = 3
# In the same pixels: how far the detail network may move an edge, and how much further it sees.
_EDGE_REACH, _EDGE_CONTEXT = 12, 20
# Of its log-odds, which cannot overrule a proposal that is sure.
_DETAIL_SHARE, _DETAIL_LIMIT = 1.4, 4.6


def selected(view_of: ViewOf, photo: Size, pins: Sequence[Pin], box: Box | None) -> Part:
    view = view_of((box and close_up(box, photo, SMALL)) or Box(0, 0, *photo))
    first = propose(view, pins, box)
    candidates, best = (first, _best_of(first, view.fine)) if box else _clicked(view_of, first)
    view = candidates.view
    best = _along_edges(_with_thin_parts(best, view, box), candidates)
    return Part(True, view, best.part, np.zeros_like(best.log_odds), best.log_odds)


def _clicked(view_of: ViewOf, first: Candidates) -> tuple[Candidates, Outcome]:
    """The second reading of a click. It steps back once if its view cuts off a thin part."""
    found = _best_of(first, first.view.rough)
    for room in (0, _ROOM_FOR_HANDLES):
        again = read_again(view_of, first, found, room)
        view, best = again.view, _best_of(again, again.view.fine)
        if not (view.rim.any() and (_thin_parts(best.part, view) & view.rim).any()):
            break
    return again, best


def read_again(
    view_of: ViewOf, first: Candidates, found: Outcome, room: int | str = 0
) -> Candidates:
    """A click, as one in the box of what it first found, and from close up if that is small."""
    whole, box = first.view.box, first.view.rough.in_photo(bounds(found.part))
    view = view_of(close_up(box.grown(room, whole.size), whole.size, SMALL) or whole)
    pins = [first.pin] if first.pin else []
    return propose(view, pins, box, view.rough.taken(found.log_odds, whole))


def _best_of(candidates: Candidates, grid: Grid) -> Outcome:
    merit = merits(candidates)
    if max(each.score for each in candidates.proposals[:_OWN_MASKS]) > _TRUSTED:
        merit *= candidates.overlaps[:, :_OWN_MASKS].max(axis=1) > _SUPPORTED
    return candidates.blended(merit, grid)


def propose(
    view: View, pins: Sequence[Pin], box: Box | None, earlier: FloatArray | None = None
) -> Candidates:
    """SAM's four masks, two tuned ones, a blend of the last with the saliency, and the saliency.

    With the `earlier` log-odds of a first reading, the box is only the one around what those show.
    """
    masks, salient = view.masks(pins, box), _salient_thing(view, pins, box)
    tuned = view.tuned_mask(pins, box)
    if earlier is not None:
        second = view.tuned_mask(pins, None, earlier)
    elif box is None and salient.any():
        second = view.tuned_mask(pins, view.rough.in_photo(bounds(salient)))
    else:
        second = view.tuned_mask(pins, box, tuned.log_odds)
    limited = resized(second.log_odds, view.rough.size).clip(-SALIENCY_LIMIT, SALIENCY_LIMIT)
    elsewhere = _ABSENT * ~dilated(salient, 2)
    proposals = [
        *(
            Proposal(one, score, _saliency_share(view, one))
            for one, score in [*masks, tuned, second]
        ),
        Proposal(limited / 2 + elsewhere * (limited <= 0), second.score, 2 * SALIENCY_SHARE),
        Proposal(elsewhere, 0, 3 * SALIENCY_SHARE),
    ]

    def outcome(proposal: Proposal, grid: Grid) -> Outcome:
        log_odds = proposal.on(grid, view)
        if box and earlier is None:
            log_odds = np.where(_within(box, grid), log_odds, np.minimum(log_odds, _ABSENT))
        bent = sum(bend(log_odds, grid, pin, _PIN_RADIUS) for pin in pins)
        if box and not (log_odds > 0).any():  # Where nothing stands out, the box itself is meant.
            log_odds[grid.window(box).window] = bent = SURE
        return Outcome(log_odds, _without_specks(log_odds > 0, grid, pins), bent)

    nothing = np.zeros(view.rough.size[::-1], np.float32)
    return Candidates("select", view, proposals, outcome, nothing, pins[0] if pins else None, box)


def _within(box: Box, grid: Grid) -> BoolArray:
    within = np.zeros(grid.size[::-1], bool)
    within[grid.window(box).grown(_BOX_SLACK, grid.size).window] = True
    return within


def _salient_thing(view: View, pins: Sequence[Pin], box: Box | None) -> BoolArray:
    """What is salient in the box, or else the salient piece under the pin."""
    salient = resized(view.saliency, view.rough.size) > 0
    if box:
        return salient & _within(box, view.rough)
    return piece_at(salient, view.place(pins[0], view.rough))


def _saliency_share(view: View, log_odds: FloatArray) -> float:
    """The saliency draws finer edges than SAM, but only of what it takes for the subject."""
    inside = resized(view.saliency, (log_odds.shape[1], log_odds.shape[0]))[log_odds > 0]
    agreement = np.count_nonzero(inside > 0) / (len(inside) + 1)
    return SALIENCY_SHARE * float(np.clip(2 * agreement - 0.6, 0, 1))


def _without_specks(mask: BoolArray, grid: Grid, pins: Sequence[Pin]) -> BoolArray:
    labels, areas, _ = pieces(mask)
    kept = areas >= _LEAST_SHARE_OF_LARGEST * areas.max()
    for pin in pins:
        if index := grid.index(pin.pixel):
            kept[labels[index]] = True
    return kept[labels] & mask


def _thin_parts(part: BoolArray, view: View) -> BoolArray:
    """Around the hooks, straps and legs that the saliency shows on an object, and SAM drops."""
    apart = distance_to(part)
    beyond = (resized(view.saliency, view.fine.size) > 0) & (apart > _SAME_EDGE)
    labels, areas, _ = pieces(beyond)
    depths, reaches = np.zeros((2, len(areas)), np.float32)
    np.maximum.at(depths, labels[beyond], distance_to(~beyond)[beyond])
    np.maximum.at(reaches, labels[beyond], apart[beyond] - _SAME_EDGE)
    slender = (reaches > _THIN_REACH * depths) & (areas < _THIN_AREA * part.sum())
    return dilated(pieces_touching(slender[labels], apart < _SAME_EDGE + 2), _SAME_EDGE + 1)


def _with_thin_parts(best: Outcome, view: View, box: Box | None) -> Outcome:
    saliency, thin = resized(view.saliency, view.fine.size), _thin_parts(best.part, view)
    # What runs out of a click's view would end in mid-air.
    thin &= _within(box, view.fine) if box else ~pieces_touching(thin, view.rim)
    log_odds = np.where(thin, np.maximum(best.log_odds, saliency), best.log_odds)
    return best._replace(log_odds=log_odds, part=best.part | (thin & (saliency > 0)))


def _along_edges(best: Outcome, candidates: Candidates) -> Outcome:
    """SAM's masks are coarse, so the detail network moves their edge to the photo's own."""
    view, near = candidates.view, dilated(best.part, _EDGE_REACH)
    window = bounds(near).grown(_EDGE_CONTEXT, view.fine.size)
    detail = view.detail(sigmoid(best.log_odds) * near, window).clip(-_DETAIL_LIMIT, _DETAIL_LIMIT)
    log_odds = best.log_odds.copy()
    band = near & ~eroded(best.part, _EDGE_REACH)
    log_odds[window.window] += _DETAIL_SHARE * detail * band[window.window]
    return candidates.outcome(Proposal(log_odds), view.fine)
