"""Evaluations as text. Each is given with the name of its maps."""

import csv
import io
from collections.abc import Sequence

from rich.cells import cell_len

from popout.evaluation.summary import Evaluation

Named = Sequence[tuple[str, Evaluation]]

_HEADINGS = {
    "count": "n",
    "max_f": "max F",
    "mean_f": "mean F",
    "adaptive_f": "adp F",
    "segment_f": "seg F",
    "weighted_f": "wgt F",
    "mae": "MAE",
    "s_measure": "S",
    "max_e": "max E",
    "iou": "IoU",
    "dice": "Dice",
    "empty_masks": "empty",
}
_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n")


def terminal_table(evaluations: Named) -> str:
    """The main measures, with a row for each evaluation."""
    keys = [key for key in _HEADINGS if getattr(evaluations[0][1], key) is not None]
    rows = [["maps", *(_HEADINGS[key] for key in keys)]]
    for name, evaluation in evaluations:
        values = (getattr(evaluation, key) for key in keys)
        numbers = (f"{value:.3f}" if isinstance(value, float) else str(value) for value in values)
        rows.append([name if name.isprintable() else repr(name), *numbers])
    name_width, *widths = (max(map(cell_len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([name + " " * (name_width - cell_len(name)), *map(str.rjust, cells, widths)])
        for name, *cells in rows
    )


def per_image_csv(evaluations: Named) -> bytes:
    """UTF-8, with a row for each map."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["maps", *evaluations[0][1].rows[0]])
    for name, evaluation in evaluations:
        writer.writerows(map(_cell, [name, *row.values()]) for row in evaluation.rows)
    return text.getvalue().encode(errors="backslashreplace")


def _cell(value: str | bool | float) -> str:
    if isinstance(value, str):
        # The apostrophe keeps a spreadsheet from running a file's name.
        return f"'{value}" if value.lstrip(" ").startswith(_STARTS_A_FORMULA) else value
    return str(int(value)) if isinstance(value, bool) else f"{value:.6f}"
