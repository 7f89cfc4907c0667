"""The CSV of every map's scores."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from popout.evaluation.entry import Entry

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n")


def per_image_csv(entries: Sequence[Entry]) -> Iterator[str]:
    """The lines of a table with a row for each map."""
    yield _csv_line([*entries[0].identity, *next(entries[0].evaluation.each_row())])
    for entry in entries:
        for row in entry.evaluation.each_row():
            yield _csv_line([*entry.identity.values(), *row.values()])


def _csv_line(values: Iterable[str | bool | float]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_csv_cell, values))
    return line.getvalue()


def _csv_cell(value: str | bool | float) -> str:
    if isinstance(value, str):
        # The apostrophe keeps a spreadsheet from running a file's name.
        return f"'{value}" if value.lstrip(" ").startswith(_STARTS_A_FORMULA) else value
    return str(int(value)) if isinstance(value, bool) else f"{value:.6f}"
