"""The HTML report: one file that loads nothing else and runs no script."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import pairwise

import numpy as np
from jinja2 import Environment, StrictUndefined
from PIL import Image

from popout.evaluation.entry import Entry
from popout.evaluation.reports.tables import HEADINGS, LOWER_IS_BETTER, Table
from popout.features.maps import resized
from popout.io.depth import to_bytes
from popout.io.encode import encode
from popout.io.text import printable

_CHANGES = ("mean_f", "adaptive_f", "weighted_f", "mae", "s_measure", "mask_dice")
RANKED_BY = "s_measure"
CASES = 3
_SIDE = 160
_QUALITY = 70


def html_report(
    entries: Sequence[Entry], svgs: Mapping[str, bytes], facts: Mapping[str, str]
) -> Iterator[str]:
    """The page, piece by piece. `svgs` are the plots by name, and `facts` say what was scored."""
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    source = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    return environment.from_string(source).generate(
        facts={name: printable(value) for name, value in facts.items()},
        table=Table.of(entries),
        change_headings=[HEADINGS[key] for key in _CHANGES],
        changes=[
            (before.label, [_change(before, after, key) for key in _CHANGES])
            for before, after in pairwise(entries)
            if after.refines(before)
        ],
        svgs=svgs,
        ranked_by=HEADINGS[RANKED_BY],
        galleries=((entry.label, best_and_worst(entry)) for entry in entries),
    )


def _change(before: Entry, after: Entry, key: str) -> dict[str, object]:
    change, margin = after.evaluation.change_from(before.evaluation, key)
    verdict = "better" if (change < 0) == (key in LOWER_IS_BETTER) else "worse"
    clear = margin is not None and abs(change) > margin
    return {"value": change, "margin": margin, "verdict": verdict if clear else "unclear"}


@dataclass(frozen=True)
class Thumbnails:
    name: str
    score: float
    pictures: dict[str, bytes]
    """JPEGs of the photo, if there is one, the mask and the map."""


def best_and_worst(entry: Entry) -> dict[str, list[Thumbnails]]:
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
        kind: [_thumbnails(entry, index) for index in indices]
        for kind, indices in (("Best", best), ("Worst", worst))
        if indices
    }


def _thumbnails(entry: Entry, index: int) -> Thumbnails:
    case = entry.case(index)
    height, width = (max(1, side * _SIDE // max(case.mask.shape)) for side in case.mask.shape)
    size = (width, height)
    pictures = {} if case.photo is None else {"photo": case.photo.reduced(4 * _SIDE**2)}
    pictures["mask"] = case.mask * np.uint8(255)
    # Stretched, as it is for scoring.
    low, high = float(case.map.min()), float(case.map.max())
    pictures["map"] = to_bytes(resized(case.map, size), (low, high) if low < high else (0, 1))
    return Thumbnails(
        printable(entry.evaluation.names[index]),
        entry.evaluation.columns[RANKED_BY][index],
        {
            kind: encode(Image.fromarray(resized(picture, size)), "jpeg", _QUALITY)
            for kind, picture in pictures.items()
        },
    )
