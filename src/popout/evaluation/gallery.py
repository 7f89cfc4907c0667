"""The best and worst cases of an entry, as small pictures."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from popout.evaluation.entry import Entry
from popout.features.maps import resized
from popout.io.depth import to_bytes
from popout.io.encode import encode
from popout.io.text import printable

RANKED_BY = "s_measure"
CASES = 3
_SIDE = 160
_QUALITY = 70


@dataclass(frozen=True)
class Exhibit:
    name: str
    score: float
    pictures: dict[str, bytes]
    """JPEGs of the photo, if there is one, the mask and the map."""


def best_and_worst(entry: Entry) -> dict[str, list[Exhibit]]:
    """No case is in both lists. Empty masks are left out, unless there are no others."""
    evaluation = entry.evaluation
    candidates = np.flatnonzero(np.logical_not(evaluation.mask_is_empty))
    if not len(candidates):
        candidates = np.arange(evaluation.count)
    scores = np.take(evaluation.columns[RANKED_BY], candidates)
    ranked = candidates[np.argsort(-scores, kind="stable")].tolist()
    best = ranked[: min(CASES, (len(ranked) + 1) // 2)]
    worst = ranked[len(best) :][-CASES:][::-1]
    return {
        kind: [_exhibit(entry, index) for index in indices]
        for kind, indices in (("Best", best), ("Worst", worst))
        if indices
    }


def _exhibit(entry: Entry, index: int) -> Exhibit:
    case = entry.case(index)
    height, width = (max(1, side * _SIDE // max(case.mask.shape)) for side in case.mask.shape)
    size = (width, height)
    pictures = {} if case.photo is None else {"photo": case.photo.reduced(4 * _SIDE**2)}
    pictures["mask"] = case.mask * np.uint8(255)
    # Stretched, as it is for scoring.
    low, high = float(case.map.min()), float(case.map.max())
    pictures["map"] = to_bytes(resized(case.map, size), (low, high) if low < high else (0, 1))
    return Exhibit(
        printable(entry.evaluation.names[index]),
        entry.evaluation.columns[RANKED_BY][index],
        {
            kind: encode(Image.fromarray(resized(picture, size)), "jpeg", _QUALITY)
            for kind, picture in pictures.items()
        },
    )
