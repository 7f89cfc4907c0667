"""The HTML report: one file that loads nothing else and runs no script."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import pairwise

from jinja2 import Environment, StrictUndefined

from popout.evaluation.entry import Entry
from popout.evaluation.gallery import RANKED_BY, best_and_worst
from popout.evaluation.tables import HEADINGS, LOWER_IS_BETTER, Table
from popout.io.text import printable

_CHANGES = ("mean_f", "adaptive_f", "weighted_f", "mae", "s_measure", "mask_dice")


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
